/* Runs candidate cases on one cluster, each from an empty database, and says how near they came. */
#pragma once

#include "pgcover/trial/setup.h"

typedef enum {
    /* As it would run in a test: a new session, each statement committed. */
    TRIAL_EXACT,
    /* The same in a session that has run others, whose caches are therefore filled. */
    TRIAL_WARM,
    /*
     * Many times faster: in a transaction that is rolled back, and without running again the first
     * statements if the trial before had them too. It can be wrong both ways, so confirm it.
     */
    TRIAL_ROLLBACK,
} TrialMode;

typedef struct {
    bool ran;            /* false if it was refused, or the session or the server did not survive */
    const char *refusal; /* the reason, if screening refused it */
    Distance *distances; /* for each goal of the setup */
    Distance **steps;    /* the same for each statement alone, in a rollback trial; else NULL */
    Reply *replies;      /* for each statement */
    int failures;
    bool novel; /* see trial_runner_watch_for_novelty */

    /* Except for TRIAL_ROLLBACK: what undoes it, and whether that undoes all. */
    TextList cleanup;
    bool clean;
} TrialResult;

typedef struct TrialRunner TrialRunner;

/* Use it from the thread that opened it. The cluster starts with the first trial. */
TrialRunner *trial_runner_new(const TrialSetup *setup);
void trial_runner_free(TrialRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialRunner, trial_runner_free)

const TrialSetup *trial_runner_setup(const TrialRunner *runner);

/* Lines of postgresql.conf for the trials that follow; NULL for none. A change costs a restart. */
void trial_runner_use_settings(TrialRunner *runner, const char *settings);
const char *trial_runner_settings(const TrialRunner *runner);

/* The next trials start on new clusters, on the other build too. */
void trial_runner_start_afresh(TrialRunner *runner);

/* Statements are screened first. A server that crashed or hung is replaced. */
TrialResult trial_run(Arena *arena, TrialRunner *runner, TextList statements, TrialMode mode);

/*
 * The same on another build, under the same settings. It measures nothing, and a crash there is no
 * incident. A change of build costs a restart.
 */
TrialResult trial_run_on(Arena *arena, TrialRunner *runner, const Build *build, TextList statements,
                         TrialMode mode);

/* Whether a rollback trial could run them at all. If not, it is a warm one. */
bool can_roll_back(Arena *arena, TextList statements);

/* From now on a trial is novel if it is this runner's first to enter some block of these routines.
 * The list must outlive the trials. */
void trial_runner_watch_for_novelty(TrialRunner *runner, IntList routines);

/* What ran in the latest trial that committed. */
Coverage *trial_runner_coverage(TrialRunner *runner);

/* Fails once no cluster can be started. No trial runs after that. */
bool trial_runner_check(const TrialRunner *runner, Error *error);

/* Whether it is worth going on: no such error, and not cancelled. */
bool trial_runner_works(const TrialRunner *runner);

bool trial_reaches_all(const TrialResult *trial, IntList goals);
bool trial_reaches_any(const TrialResult *trial, IntList goals);
IntList trial_goals_reached(Arena *arena, const TrialResult *trial, IntList goals);

/*
 * Runs `work` on a thread for each core, or for each task if they are fewer, each with a runner of
 * its own. Fails if a runner did.
 */
bool run_in_parallel(const TrialSetup *setup, int tasks,
                     void (*work)(TrialRunner *runner, void *context), void *context, Error *error);

/* For that work: takes the next of the tasks, counted from 0. False if none is left. */
bool trial_runner_take_task(TrialRunner *runner, int *task);
