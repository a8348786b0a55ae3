/* Writing names and strings in PostgreSQL's SQL. */
#pragma once

#include "base/arena.h"

/* Whether a word, in any case, is a keyword that cannot name a table or column without quotes. */
bool psql_is_reserved(const char *word);

/* The name as it is, or in double quotes if it needs them. */
char *psql_quote_name(Arena *arena, const char *name);

/* A string constant that means `text` whatever standard_conforming_strings is. */
char *psql_quote_literal(Arena *arena, const char *text);
