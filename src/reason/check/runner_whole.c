/*
 * A write needs the schema's defaults, keys and actions, and a server's clock can be stopped only
 * from within. So these run on the schema's own script, on a server under an account of their own.
 */
#include "base/source.h"
#include "reason/check/runner_parts.h"
#include "reason/workspace/fallback.h"

/* The stage outlives the query that asked for it, so it has a catalog of its own. */
static EngineStatus open_whole(Runner *runner, const CheckedQuery *checked, Error *problem) {
    Arena *arena = runner->whole_arena = arena_new();
    const Dialect *dialect = checked->schema->dialect;
    const Source *source = source_from_text(
        arena, "schema", arena_strdup(arena, checked->schema->catalog->source->text));
    const Catalog *catalog = catalog_load(arena, dialect, source, problem);
    if (!catalog)
        return ENGINE_REJECTED;
    if (engine_address(runner->engine)) {
        Setup setup = {{{dialect, .engine = runner->engine}}, runner_patience(runner)};
        runner->whole = fallback_open_whole(setup.sides, arena, &setup, catalog, problem);
    } else {
        EngineStatus status = runner_reset(runner, problem);
        if (status != ENGINE_DONE)
            return status;
        runner->whole = whole_open(arena, catalog, runner->engine, runner->cancelled, problem);
    }
    /* The place would point into an arena that may go before the error does. */
    problem->source = NULL;
    return runner->whole ? ENGINE_DONE : ENGINE_REJECTED;
}

static EngineStatus set_design(Runner *runner, const CheckedQuery *checked,
                               const PhysicalDesign *design, Arena *arena, Error *problem) {
    TextList changes = design_changes(design, checked, arena);
    g_autofree char *state = g_strconcat("whole: ", checked->schema->catalog->source->text,
                                         text_list_join(arena, changes, ";"), NULL);
    if (g_strcmp0(state, runner->state) == 0)
        return ENGINE_DONE;
    runner_forget(runner);
    EngineStatus status = open_whole(runner, checked, problem);
    if (status == ENGINE_DONE)
        status = runner_apply(runner, whole_engine(runner->whole), changes, problem);
    if (status == ENGINE_DONE)
        runner->state = g_steal_pointer(&state);
    return status;
}

/* An engine may raise other errors than the evaluator, as it reorders its work, but not this one.
 */
static bool is_an_outcome(const CheckedQuery *checked, const DatabaseRun *trial,
                          const Error *problem) {
    if (problem->kind != ERROR_INPUT)
        return false;
    return result_fails(&trial->expectation.result)
               ? checked->query->write || error_is_raised_by_data(problem)
               : problem->code == ERROR_CONSTRAINT;
}

static void run_one(Runner *runner, const CheckedQuery *checked, Stage *stage, const char *sql,
                    Arena *arena, DatabaseRun *trial) {
    const Database *database = &trial->database;
    Error problem = {0};
    Statement statement = {0};
    stage_query(stage, arena, database, sql, &statement, &problem);
    trial->statement = statement.sql;
    EngineStatus status =
        stage_load(stage, checked->evaluator, arena, database, runner_patience(runner), &problem);
    bool is_loaded = status == ENGINE_DONE;
    if (is_loaded)
        status = stage_run(stage, arena, database, sql, runner_patience(runner), &trial->actual,
                           &problem);
    if (is_loaded && status == ENGINE_REJECTED && is_an_outcome(checked, trial, &problem)) {
        trial->actual = (Result){.failure = {arena_strdup(arena, problem.sqlstate),
                                             arena_strdup(arena, problem.message)}};
        status = ENGINE_DONE;
    }
    if (status == ENGINE_DONE)
        trial->discrepancy =
            oracle_judge(checked, arena, database, &trial->expectation, &trial->actual);
    else
        runner_note_failure(runner, arena, status, &problem, trial);
}

void runner_run_whole(Runner *runner, const CheckedQuery *checked, const PhysicalDesign *design,
                      Arena *arena, DatabaseRun *trials, int count) {
    Error problem = {0};
    Prepared prepared = {0};
    EngineStatus status = set_design(runner, checked, design, arena, &problem);
    if (status == ENGINE_DONE &&
        !whole_prepare(runner->whole, arena, checked->query->sql, &prepared, &problem))
        status = ENGINE_REJECTED;
    if (status != ENGINE_DONE) {
        runner_note_failures(runner, arena, status, &problem, trials, count);
        return;
    }
    Stage *stage = stage_of_whole(checked->schema, runner->whole);
    for (int i = 0; i < count && runner->state && !runner_stopped(runner); i++)
        run_one(runner, checked, stage, prepared.sql, arena, &trials[i]);
}
