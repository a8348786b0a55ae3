/* Learns what each statement of a corpus reaches, running as little as the cache allows. */
#pragma once

#include "pgcover/corpus/hit_index.h"
#include "pgcover/trial/runner.h"

typedef struct {
    Corpus *corpus;
    Dependencies *deps;
    HitIndex *hits;
} CorpusProfile;

/*
 * The first call on a build runs every suite. After the build or the tests have changed, only
 * those files run again that are new or entered the goals' functions. `root` NULL means the built
 * tree's own tests. Free the index with corpus_profile_clear, also after a failure.
 */
bool corpus_profile_run(Arena *arena, const TrialSetup *setup, const char *root,
                        CorpusProfile *profile, Error *error);

void corpus_profile_clear(CorpusProfile *profile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CorpusProfile, corpus_profile_clear)
