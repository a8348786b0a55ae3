/* An engine under test: gives it tables and indexes, runs databases in batches, and sees what goes
 * wrong. */
#pragma once

#include "reason/check/oracle.h"
#include "reason/check/physical_design.h"

typedef struct {
    Engine *engine;
    const atomic_bool *cancelled;
    double patience;    /* the seconds after which the engine counts as hung */
    Error *error;       /* set if the connection fails, after which nothing runs */
    char *state;        /* the statements that made the tables it has now; NULL if not known */
    WholeSchema *whole; /* those tables, if they were made for a query that has no stage */
    Arena *whole_arena;
} Runner;

/* The next run starts with an empty engine. Also frees what the runner holds. */
void runner_forget(Runner *runner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runner, runner_forget)

/* Whether it was cancelled or lost its connection. */
bool runner_stopped(const Runner *runner);

typedef struct {
    Database database;
    Expectation expectation;
    Discrepancy discrepancy;
    Result actual;
    const char *message;   /* the engine's, if it gave no result */
    const char *statement; /* as it was sent, if the query has no stage */
} DatabaseRun;

/* Fills the idle columns and evaluates. False if the run must stay undecided. */
bool database_run_start(DatabaseRun *trial, const CheckedQuery *checked, Arena *arena,
                        Database database);

/*
 * Runs started trials in order, and gives each its discrepancy. It ends after a crash or a hang, or
 * when stopped, and the rest stay undecided.
 */
void runner_run(Runner *runner, const CheckedQuery *checked, const PhysicalDesign *design,
                Arena *arena, DatabaseRun *trials, int count);

/* One database from start to end. */
DatabaseRun runner_try(Runner *runner, const CheckedQuery *checked, const PhysicalDesign *design,
                       Arena *arena, const Database *database);
