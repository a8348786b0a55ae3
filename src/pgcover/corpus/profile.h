/* Learns what each statement of a corpus reaches, running as little as the cache allows. */
#pragma once

#include "pgcover/corpus/hit_index.h"
#include "pgcover/trial/runner.h"

typedef struct {
    Corpus *corpus;
    Dependencies *deps;
    HitIndex *hits;
    bool cut_short; /* so the suites may reach more than the index has */
} CorpusProfile;

typedef enum {
    /* No module that holds no goal, and only the files that are likeliest to matter. */
    PROFILE_QUICK,
    PROFILE_THOROUGH,
    /* No file without all before it, which a file may need in ways that its names do not show. */
    PROFILE_EXACT,
} ProfileDepth;

typedef struct {
    const char *root; /* NULL for the built tree's own tests */
    ProfileDepth depth;
    const char *about; /* the changes, in words */
} ProfileRequest;

/*
 * Runs the files that the cached index lacks, and, after the build has changed, those that entered
 * the goals' functions. Free the index with corpus_profile_clear, also after a failure.
 */
bool corpus_profile_run(Arena *arena, const TrialSetup *setup, const ProfileRequest *request,
                        CorpusProfile *profile, Error *error);

void corpus_profile_clear(CorpusProfile *profile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CorpusProfile, corpus_profile_clear)

/* psql's commands for what pg_regress and the makefiles give a test of the suite. */
const char *suite_preamble(Arena *arena, const CorpusSuite *suite);
