/* A patch that only adds text at the ends of files. */
#pragma once

#include "pgcover/patch/tree.h"

typedef struct {
    const char *path; /* within the tree, which need not have it */
    const char *text; /* whole lines */
} Addition;

typedef LIST(Addition) AdditionList;

/* Joins the text to what the list adds to that file already. */
void additions_add(Arena *arena, AdditionList *additions, const char *path, const char *text);

/* As git would write it, with `folder` and its slash taken off the paths. That may be NULL. */
const char *additions_to_diff(Arena *arena, AdditionList additions, Tree *tree, const char *folder);
