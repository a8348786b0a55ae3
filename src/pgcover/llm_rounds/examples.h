/* Solved commits that are like a change, to show a model. */
#pragma once

#include "pgcover/patch/context.h"

typedef struct Examples Examples;

/* Indexes the changes that have reference tests. They must outlive the result. */
Examples *examples_new(Arena *parent, ChangeList changes);

int examples_count(const Examples *examples);

/*
 * At most `most`, the likest first: by BM25 over the words of messages and diffs, favouring the
 * same file, module and function. The change itself is never among them. `context` may be NULL.
 */
ChangeList examples_like(Arena *arena, const Examples *examples, const Change *change,
                         const ChangeContext *context, int most);
