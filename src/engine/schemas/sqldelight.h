/* The schema in SQLDelight's .sq files: the statements that have no label. */
#pragma once

#include "base/assembly.h"
#include "base/source.h"
#include "sql/syntax/lexer.h"

/* The last token of what follows AS in a column, such as `@Json(x = 1) kotlin.List<String>`. */
const Token *sqldelight_end_of_type(const Token *token);

/* Copies them without their Kotlin types, and the tables before all that may need them. */
void sqldelight_copy_schema(Assembly *assembly, const Dialect *dialect, SourceList files);

/* An .sqm file as plain SQL. */
const Source *sqldelight_migration(Arena *arena, const Dialect *dialect, const Source *file);
