/* Runs a TAP script or an isolation spec in a jail, and counts only what gcov would see too. */
#pragma once

#include "pgcover/harness/harness.h"

/* For one thread at a time. */
typedef struct TapRunner TapRunner;

/* NULL on failure. */
TapRunner *tap_runner_open(const Build *build, const atomic_bool *cancelled, Error *error);
void tap_runner_close(TapRunner *tap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TapRunner, tap_runner_close)

/* Whether Perl has what PostgreSQL's TAP modules need. */
bool tap_runner_has_perl(TapRunner *tap, Deadline deadline);

typedef enum {
    TAP_QUICK, /* on copies of a data folder; a spec passes if it runs to its end */
    TAP_FULL,  /* through initdb and PostgreSQL's own drivers, as a developer would run it */
} TapMode;

typedef struct {
    bool passed;
    bool cut_short; /* by the deadline */
    const char *output;
    double seconds;
    Coverage *coverage; /* of the processes that exited in good order; good until the next run */
} TapResult;

TapResult tap_runner_run(Arena *arena, TapRunner *tap, const HarnessTest *test, TapMode mode,
                         Deadline deadline);

/* Those of the goals that it reached; none unless it passed. */
IntList tap_result_goals(Arena *arena, const TapResult *result, const TrialSetup *setup,
                         IntList goals);
