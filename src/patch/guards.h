/* From an outline to the conditions that guard a line. */
#pragma once

#include "patch/context.h"
#include "patch/outline.h"

typedef struct {
    GuardList guards;
    const char *statement; /* the text of the one at the line, or of its condition; may be NULL */
} Approach;

Approach guards_of_line(Arena *arena, const Outline *outline, int line);
