/* Writing SQL: names that read back as themselves. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/syntax/dialect.h"

/* Appends the name, in quotes if any of the engines could take it for something else. */
void print_name(GString *out, const char *name, const Dialect *dialect);

/* The text of a span, exactly. */
char *print_span(Arena *arena, const Source *source, Span span);
