#include "check/checker.h"

/* An engine that rejects this many databases and answers on none will not change its mind. */
enum { MOST_REJECTIONS = 3 * BATCH_SIZE };

static const double USUAL_PATIENCE = 5;

/* Shrinking a fault takes so long at most, and ends so long after the deadline at the latest. */
static const double SHRINKING_SECONDS = 30;
static const double GRACE_SECONDS = 2;

static const char *describe(Arena *arena, const Error *problem) {
    if (!problem->source)
        return arena_strdup(arena, problem->message);
    Position place = source_position(problem->source, problem->span.start);
    return arena_printf(arena, "%s (%s:%d:%d)", problem->message, problem->source->name, place.line,
                        place.column);
}

bool checker_start(Checker *checker, Arena *arena, const Setup *setup, const CheckOptions *options,
                   Check *check, Error *error) {
    *check = (Check){CHECK_UNKNOWN, .engine = arena_strdup(arena, engine_version(setup->engine))};
    Error problem = {0};
    Specimen *specimen = specimen_open(arena, setup, &problem);
    if (problem.kind == ERROR_UNMODELLED)
        check->reason = describe(arena, &problem);
    else if (!specimen)
        *error = problem;
    if (!specimen)
        return false;
    *checker = (Checker){arena,
                         check,
                         specimen,
                         {setup->engine, setup->deadline.cancelled,
                          options->patience > 0 ? options->patience : USUAL_PATIENCE, error},
                         setup->deadline,

                         options->shows_progress ? progress_start("databases", 0, setup->deadline)
                                                 : (Progress){0},
                         .batch = arena_new()};
    check->warnings = specimen->schema->warnings;
    return true;
}

void checker_clear(Checker *checker) {
    progress_clear(&checker->progress);
    rig_forget(&checker->rig);
    g_clear_pointer(&checker->specimen, specimen_close);
    g_clear_pointer(&checker->batch, arena_free);
}

const Result *checker_add(Checker *checker, Database database) {
    g_assert(checker->waiting_count < BATCH_SIZE);
    Trial *trial = &checker->waiting[checker->waiting_count];
    if (!trial_start(trial, checker->specimen, checker->batch, database)) {
        checker->check->tally.undecided++;
        return NULL;
    }
    checker->waiting_count++;
    return &trial->expectation.result;
}

/* A trial whose fault does not show again is left undecided. */
static void investigate(Checker *checker, Trial *trial) {
    Repro repro = {checker->specimen, checker->scene, trial->database, trial->symptom};
    double seconds =
        MIN(SHRINKING_SECONDS, deadline_seconds_left(checker->deadline) + GRACE_SECONDS);
    checker->check->finding = defect_make(&checker->rig, checker->arena, repro,
                                          deadline_after(seconds, checker->deadline.cancelled));
    if (checker->check->finding)
        return;
    /* A busy machine can stall a sound engine. */
    if (trial->symptom != SYMPTOM_HANG)
        checker->doubt = arena_printf(checker->arena, "a fault (%s) did not show a second time",
                                      symptom_name(trial->symptom));
    trial->symptom = SYMPTOM_UNDECIDED;
}

static void count(Checker *checker, const Trial *trial) {
    Tally *tally = &checker->check->tally;
    if (trial->symptom == SYMPTOM_UNDECIDED)
        tally->undecided++;
    else if (trial->symptom != SYMPTOM_REJECTED)
        tally->compared++;
    else if (tally->rejected++ == 0)
        checker->rejection = arena_strdup(checker->arena, trial->message);
}

void checker_flush(Checker *checker) {
    Check *check = checker->check;
    rig_run(&checker->rig, checker->specimen, &checker->scene, checker->batch, checker->waiting,
            checker->waiting_count);
    for (int i = 0; i < checker->waiting_count && !check->finding; i++) {
        if (symptom_is_fault(checker->waiting[i].symptom))
            investigate(checker, &checker->waiting[i]);
        count(checker, &checker->waiting[i]);
    }
    checker->waiting_count = 0;
    arena_clear(checker->batch);
    progress_update(&checker->progress, check->tally.compared, "on %s", check->engine);
}

bool checker_goes_on(Checker *checker) {
    const Tally *tally = &checker->check->tally;
    if (checker->waiting_count == BATCH_SIZE || checker->waiting_count == 0)
        checker_flush(checker);
    return !checker->check->finding && !rig_stopped(&checker->rig) &&
           !deadline_passed(checker->deadline) &&
           (tally->compared > 0 || tally->rejected < MOST_REJECTIONS);
}

static const char *why_unknown(const Checker *checker) {
    const Tally *tally = &checker->check->tally;
    if (checker->doubt)
        return checker->doubt;
    if (deadline_cancelled(checker->deadline))
        return "it was interrupted";
    if (tally->compared > 0)
        return NULL;
    if (checker->rejection)
        return arena_printf(checker->arena, "the engine rejects the SQL: %s", checker->rejection);
    return tally->undecided > 0 ? "on no database does the query have one sure result"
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
        *checker->rig.error = (Error){0};
    return checker->rig.error->kind == ERROR_NONE;
}
