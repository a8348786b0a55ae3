/* One file's hunks applied to its text, forwards or backwards. */
#pragma once

#include "pgcover/patch/diff.h"

typedef enum {
    FIT_EXACT,
    FIT_SPACING, /* white space may differ */
    FIT_FUZZY,   /* and a hunk's outermost lines of context, if it then fits in one place only */
    FIT_COUNT,
} Strictness;

typedef struct {
    const char *text; /* NULL if a hunk does not fit */
    size_t size;
    const Hunk *misfit;
    int64_t evidence; /* grows with the lines that matched, and shrinks a little with offsets */
} Applied;

/* Lines that stay keep their bytes, and new ones end as the file's first does. */
Applied hunks_apply(Arena *arena, const FileDiff *file, const char *text, size_t size,
                    bool backwards, Strictness strictness);
