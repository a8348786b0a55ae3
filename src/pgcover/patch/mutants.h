/*
 * Small wrong edits of C. All those of a file go into one text, each behind a test of a number, so
 * that a single build serves as any of them.
 */
#pragma once

#include "pgcover/patch/tree.h"

typedef struct {
    const char *file;
    int line;
    const char *edit; /* in words */
} SourceMutant;

typedef LIST(SourceMutant) SourceMutantList;

/*
 * Adds the mutants of these lines of a C file, and gives its text with them all. The one at index N
 * of the list takes effect where the int named `variable` is N + 1.
 */
OverlayFile mutants_write(Arena *arena, Tree *tree, const char *file, IntList lines,
                          const char *variable, SourceMutantList *mutants);
