/*
 * Tests for the lines that one connection to a plain server cannot reach: cases under other
 * settings, isolation specs, and TAP scripts that restart, recover and replicate.
 */
#pragma once

#include "pgcover/corpus/profile.h"
#include "pgcover/trial/case_store.h"

/* It runs in a new cluster, from a folder that holds nothing else. */
typedef struct {
    TestKind kind;        /* TEST_ISOLATION: specs/NAME.spec. TEST_TAP: t/NAME.pl */
    const char *text;     /* starts with a comment on what it reaches and where it came from */
    const char *expected; /* of a spec: expected/NAME.out */
    const char *settings; /* of a spec: conf/NAME.conf; or NULL */
    CaseOrigin origin;
    const char *source;
    IntList goals; /* those that it reaches and the store does not */
    int statements;
} HarnessTest;

typedef LIST(HarnessTest) HarnessTestList;

typedef struct {
    const TrialSetup *setup;
    const CorpusProfile *profile; /* its corpus is NULL if there was no profile */
    const char *corpus; /* the tree whose specs and scripts are mined; NULL for the built one */
    CaseStore *store;   /* cases that need nothing but settings are put here */

    const TargetContext **contexts; /* for each goal; any may be NULL, or the whole */

    HarnessTestList earlier; /* measured again before any search; their goals are not read */
    Deadline deadline;       /* of the search. Confirming what it found takes a few seconds more. */

    /* These are called on one thread at a time, and may be NULL. */
    void (*found)(void *context, const HarnessTest *test); /* a new one, without its comment */
    void (*tick)(void *context);                           /* after each run */
    void *context;

    const CodeIndex *index; /* without it, no workload is chosen for the WAL that it writes */
    TextList *warnings;     /* gets sentences for the user, in the arena; may be NULL */
} HarnessRequest;

/* Adds the fewest tests that hold what it reached. It returns early when nothing more can help. */
bool harness_explore(Arena *arena, const HarnessRequest *request, HarnessTestList *tests,
                     Error *error);

/* On any build. NOT_KNOWN if it could not be run, or the run was cancelled. */
Known harness_test_fails(const Build *build, const HarnessTest *test, const atomic_bool *cancelled);

/* A copy that owns all its parts. */
HarnessTest harness_test_keep(Arena *arena, const HarnessTest *test);

/* For keeping a test between runs, without its goals. A new reference. */
json_t *harness_test_to_json(const HarnessTest *test);

/* False if the value is not of that form. */
bool harness_test_from_json(Arena *arena, const json_t *value, HarnessTest *test);
