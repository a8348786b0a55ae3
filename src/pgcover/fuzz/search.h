/* Searches for cases that differ on the setup's other builds, and for those that reach missed
 * goals. */
#pragma once

#include "pgcover/corpus/profile.h"
#include "pgcover/fuzz/dictionary.h"
#include "pgcover/trial/case_store.h"

typedef struct {
    const TrialSetup *setup;
    CaseStore *store; /* gets the cases and the near misses */
    const CorpusProfile *profile;
    const FuzzDictionary *dict;     /* NULL to try only the starts */
    const TargetContext **contexts; /* for each goal; any may be NULL */
    const CodeIndex *index;
    ChangeList changes;
    const TemplateList *examples; /* for each change, the SQL that came with it */
    TemplateList starts;          /* tried first, in order, whatever the deadline */
    uint64_t seed;
    Deadline deadline;

    void (*tick)(void *context); /* called about once a second, on any thread */
    void *context;
} FuzzRequest;

typedef struct {
    int64_t trials;
    int64_t mutants;
    int64_t failed_mutants; /* those with an error that no repair took away */
} FuzzTally;

bool fuzz_search(const FuzzRequest *request, FuzzTally *tally, Error *error);
