/* Users' text on its way to people and programs. */
#pragma once

#include "base/arena.h"

/* With U+FFFD for a zero, and for each byte that is not UTF-8. A size of -1 is up to the zero. */
char *text_valid(Arena *arena, const char *bytes, gssize size);

/*
 * Valid, and with each control character spelt as \x1b is, so that it can neither command a
 * terminal nor break XML. A line break becomes `newline`, or is spelt so too if that is NULL.
 */
char *text_printable(Arena *arena, const char *text, const char *newline);

/* "1 row", "2 rows" */
const char *counted(Arena *arena, int64_t count, const char *noun);
