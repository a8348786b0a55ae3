/* The loop that every kind of check feeds with databases. Private to this folder. */
#pragma once

#include "base/progress.h"
#include "reason/check/check.h"

/* One exchange with the engine serves this many databases. */
enum { BATCH_SIZE = 32 };

typedef struct {
    Arena *arena;
    Check *check;
    CheckedQuery *checked;
    Runner runner;
    Deadline deadline;
    Progress progress;

    PhysicalDesign design; /* may change only between batches */
    Arena *batch;          /* for the databases that wait; emptied when they have run */
    DatabaseRun waiting[BATCH_SIZE];
    int waiting_count;

    const char *rejection; /* the engine's first */
    const char *doubt;     /* a reason why the verdict cannot be ok */
} Checker;

/* False if the check is over already, with `error` set or else with the verdict unknown. */
bool checker_start(Checker *checker, Arena *arena, const Setup *setup, const CheckOptions *options,
                   Check *check, Error *error);
void checker_clear(Checker *checker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checker, checker_clear)

/*
 * Queues a valid database that lives in `checker->batch`. Gives the result that it should have,
 * which lives there too, or NULL if there is no telling.
 */
const Result *checker_add(Checker *checker, Database database);

/* Runs the databases that wait. */
void checker_flush(Checker *checker);

/* Runs them if they fill a batch. Then says whether more are wanted. */
bool checker_goes_on(Checker *checker);

/* Runs the rest and gives the verdict. False if the connection was lost. */
bool checker_finish(Checker *checker);
