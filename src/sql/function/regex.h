/* The regular expressions that PostgreSQL, MySQL and MariaDB all read as PCRE does. */
#pragma once

#include "sql/function/function.h"

/* Whether the pattern is valid, and keeps to that part of the syntax. */
bool regex_is_portable(const char *pattern);

/* The regular expression that the pattern of an OPERATION_REGEX stands for. */
const char *regex_of_pattern(Arena *arena, const Function *function, const char *pattern);
