/* What the linked SQLite knows of text, with no connection. */
#pragma once

#include "base/arena.h"

/* Such as "3.40.1". */
const char *sqlite_linked_version(void);

bool sqlite_is_keyword(const char *word);

/* Whether the text ends with the semicolon that ends a statement. */
bool sqlite_is_complete(const char *sql);

/* Skips white space, comments and semicolons. */
const char *sqlite_skip_filler(const char *sql);

/* By SQLite's printf, which rounds ties its own way. `format` has one conversion, of a double. */
char *sqlite_format_real(Arena *arena, const char *format, double real);
