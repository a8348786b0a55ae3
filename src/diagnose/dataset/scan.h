/* What can be told of SQL without the lexer, whose rules are stricter than SQLite's. */
#pragma once

#include <stdbool.h>

/* Skips white space, comments, semicolons and Markdown fences. */
const char *sql_skip_filler(const char *sql);

/* SQLite would take a closing Markdown fence for a name. -1 if the text ends with none. */
int sql_length_before_fence(const char *sql);

/* Whether the text begins with one of the keywords, which spaces separate. */
bool sql_starts_with(const char *sql, const char *keywords);
