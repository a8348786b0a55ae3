/* The schema in SQLDelight's .sq files: the statements that have no label. */
#pragma once

#include "engine/schemas/assembly.h"
#include "sql/syntax/dialect.h"

typedef LIST(const Source *) SourceList;

/* Copies them without their Kotlin types, and the tables before all that may need them. */
void sqldelight_copy_schema(Assembly *assembly, const Dialect *dialect, SourceList files);
