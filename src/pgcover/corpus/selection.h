/* Which files of a corpus to run, so that the index knows what reaches the goals. */
#pragma once

#include "pgcover/corpus/hit_index.h"
#include "pgcover/trial/setup.h"

typedef struct {
    const TrialSetup *setup;
    const Corpus *corpus;
    const HitIndex *hits;
    bool build_changed; /* since the index was made */
    bool all_modules;   /* and not only those that hold a goal */
    const char *about;  /* the changes, in words */
} FileSelection;

/* The likeliest to matter first. The index has no say in it, so that each run mines the same. */
IntList files_by_relevance(Arena *arena, const FileSelection *selection);

/* Whether the index lacks it, or it enters a function that has changed. */
bool file_needs_running(const FileSelection *selection, int file);
