/* From an outline to the conditions that guard a line. */
#pragma once

#include "pgcover/patch/context.h"
#include "pgcover/patch/outline.h"

typedef struct {
    GuardList guards;
    const char *statement; /* the text of the one at the line, or of its condition; may be NULL */
} LineGuards;

LineGuards guards_of_line(Arena *arena, const COutline *outline, int line);
