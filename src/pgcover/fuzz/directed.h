/* Searches for cases that reach the missed goals, by mutating those that come nearest. */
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
    TemplateList starts;            /* tried first, in order, whatever the deadline */
    uint64_t seed;
    Deadline deadline;

    void (*tick)(void *context); /* called about once a second, on any thread */
    void *context;
} FuzzRequest;

/* `trials` is raised by the number of mutants that ran. */
bool fuzz_goals(const FuzzRequest *request, int64_t *trials, Error *error);
