/* Regular expressions over any bytes, with results in an arena. ^ and $ match at each line. */
#pragma once

#include "base/arena.h"

bool regex_matches(const char *text, const char *pattern);

/* For each match in turn, its groups; or the whole match if the pattern has none. */
TextList regex_find_all(Arena *arena, const char *text, const char *pattern);

/* The first of those; NULL if there is none. */
const char *regex_find(Arena *arena, const char *text, const char *pattern);

/* \1 and its like in the replacement stand for the groups. */
const char *regex_replace_all(Arena *arena, const char *text, const char *pattern,
                              const char *replacement);
