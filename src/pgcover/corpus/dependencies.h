/*
 * Which earlier statements each statement of a corpus needs. It goes by the names that they create
 * and mention, so it can be wrong both ways: whatever it proposes is run before it is believed.
 */
#pragma once

#include "pgcover/corpus/corpus.h"

typedef struct Dependencies Dependencies;

/* Statements that are known to fail create nothing. Threads may share the result. */
Dependencies *dependencies_trace(Arena *arena, const Corpus *corpus);

/* The statements from `first` to `last`, of one file, with all that they need, in order. */
IntList dependencies_slice(Arena *arena, const Dependencies *deps, int first, int last);

/* The statements of earlier files that a file needs, in order. */
IntList dependencies_of_file(Arena *arena, const Dependencies *deps, int file);

/* Those of the statements that a case can use, in their portable forms. */
TextList corpus_portable(Arena *arena, const Corpus *corpus, IntList statements);
