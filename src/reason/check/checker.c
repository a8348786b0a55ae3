#include "reason/check/checker.h"

#include "base/source.h"

/* An engine that rejects this many databases and answers on none will not change its mind. */
enum { MOST_REJECTIONS = 3 * BATCH_SIZE };

/* Seconds. Far more than any engine needs for a few rows, also on a busy machine. */
static const double USUAL_PATIENCE = 5;

/* Shrinking a fault takes so long at most, and ends so long after the deadline at the latest. */
static const double SHRINKING_SECONDS = 30;
static const double GRACE_SECONDS = 2;

static const char *describe(Arena *arena, const Error *problem) {
    if (!problem->source)
        return arena_strdup(arena, problem->message);
    return arena_printf(arena, "%s (%s)", problem->message,
                        source_place(arena, problem->source, problem->span.start));
}

bool checker_start(Checker *checker, Arena *arena, const Setup *setup, const CheckOptions *options,
                   Check *check, Error *error) {
    *check = (Check){CHECK_UNKNOWN,
                     .engine = arena_strdup(arena, engine_version(setup->sides[0].engine))};
    Error problem = {0};
    CheckedQuery *checked = checked_query_open(arena, setup, &problem);
    if (problem.kind == ERROR_UNMODELLED)
        check->reason = describe(arena, &problem);
    else if (!checked)
        *error = problem;
    if (!checked)
        return false;
    *checker = (Checker){arena,
                         check,
                         checked,
                         {setup->sides[0].engine, setup->deadline.cancelled,
                          options->patience > 0 ? options->patience : USUAL_PATIENCE, error},
                         setup->deadline,
                         options->shows_progress ? progress_start("databases", 0, setup->deadline)
                                                 : (Progress){0},
                         .batch = arena_new()};
    check->warnings = checked->schema->warnings;
    return true;
}

void checker_clear(Checker *checker) {
    progress_clear(&checker->progress);
    runner_forget(&checker->runner);
    g_clear_pointer(&checker->batch, arena_free);
}

const Result *checker_add(Checker *checker, Database database) {
    g_assert(checker->waiting_count < BATCH_SIZE);
    DatabaseRun *trial = &checker->waiting[checker->waiting_count];
    if (!database_run_start(trial, checker->checked, checker->batch, database)) {
        checker->check->counts.undecided++;
        return NULL;
    }
    checker->waiting_count++;
    return &trial->expectation.result;
}

/* A trial whose fault does not show again is left undecided. */
static void confirm_fault(Checker *checker, DatabaseRun *trial) {
    Repro repro = {checker->checked, checker->design, trial->database, trial->discrepancy};
    double seconds =
        MIN(SHRINKING_SECONDS, deadline_seconds_left(checker->deadline) + GRACE_SECONDS);
    checker->check->finding = defect_make(&checker->runner, checker->arena, repro,
                                          deadline_after(seconds, checker->deadline.cancelled));
    if (checker->check->finding)
        return;
    /* A busy machine can stall a sound engine. */
    if (trial->discrepancy != DISCREPANCY_HANG)
        checker->doubt = arena_printf(checker->arena, "a fault (%s) did not show a second time",
                                      discrepancy_name(trial->discrepancy));
    trial->discrepancy = DISCREPANCY_UNDECIDED;
}

static void count(Checker *checker, const DatabaseRun *trial) {
    CheckCounts *counts = &checker->check->counts;
    if (trial->discrepancy == DISCREPANCY_UNDECIDED)
        counts->undecided++;
    else if (trial->discrepancy != DISCREPANCY_REJECTED)
        counts->compared++;
    else if (counts->rejected++ == 0)
        checker->rejection = arena_strdup(checker->arena, trial->message);
}

void checker_flush(Checker *checker) {
    Check *check = checker->check;
    runner_run(&checker->runner, checker->checked, &checker->design, checker->batch,
               checker->waiting, checker->waiting_count);
    for (int i = 0; i < checker->waiting_count && !check->finding; i++) {
        if (discrepancy_is_fault(checker->waiting[i].discrepancy))
            confirm_fault(checker, &checker->waiting[i]);
        count(checker, &checker->waiting[i]);
    }
    checker->waiting_count = 0;
    arena_clear(checker->batch);
    progress_update(&checker->progress, check->counts.compared, "on %s", check->engine);
}

bool checker_goes_on(Checker *checker) {
    const CheckCounts *counts = &checker->check->counts;
    if (checker->waiting_count == BATCH_SIZE || checker->waiting_count == 0)
        checker_flush(checker);
    return !checker->check->finding && !runner_stopped(&checker->runner) &&
           !deadline_passed(checker->deadline) &&
           (counts->compared > 0 || counts->rejected < MOST_REJECTIONS);
}

static const char *why_unknown(const Checker *checker) {
    const CheckCounts *counts = &checker->check->counts;
    if (checker->doubt)
        return checker->doubt;
    if (deadline_cancelled(checker->deadline))
        return "it was interrupted";
    if (counts->compared > 0)
        return NULL;
    if (checker->rejection)
        return arena_printf(checker->arena, "the engine rejects the SQL: %s", checker->rejection);
    return counts->undecided > 0 ? "on no database does the query have one sure result"
                                 : "no database was tried";
}

bool checker_finish(Checker *checker) {
    Check *check = checker->check;
    checker_flush(checker);
    check->reason = check->finding ? NULL : why_unknown(checker);
    check->verdict = check->finding ? CHECK_WRONG : check->reason ? CHECK_UNKNOWN : CHECK_OK;
    check->exhaustive = check->exhaustive && check->verdict == CHECK_OK;
    if (check->verdict == CHECK_OK && checker->rejection)
        LIST_PUSH(checker->arena, &check->warnings,
                  arena_printf(checker->arena, "the engine rejected some databases: %s",
                               checker->rejection));
    /* A fault that was confirmed stands, even if the server then went down. */
    if (check->finding)
        *checker->runner.error = (Error){0};
    return checker->runner.error->kind == ERROR_NONE;
}
