/* Puts cases together as a test for pg_regress, and records what it prints and reaches. */
#pragma once

#include "pgcover/cover/choose.h"

typedef struct {
    const char *title;
    ChoiceList choices; /* all with the same settings; those that will not behave are removed */
    const char *settings;
    const char *base; /* see base_in_words */

    const char *script;
    const char *expected;
    const char *expected_in_utf8; /* NULL if it is the same */
    IntList goals;                /* counted after the server had stopped, so exact */
} SqlTest;

/* Each run is in a new cluster. `cluster` is opened if it is NULL, and is the caller's to close. */
bool test_record(Arena *arena, const TrialSetup *setup, Cluster **cluster, SqlTest *test,
                 Error *error);

/* Whether a recorded test fails in a new cluster of another build. */
Known test_fails_on(const Build *build, const SqlTest *test, const atomic_bool *cancelled);
