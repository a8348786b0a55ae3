#include "reason/check/runner_parts.h"
#include "sql/evaluator/script.h"

/* Emptying a busy server may take far longer than a query should. */
static const double RESET_SECONDS = 60;

void runner_forget(Runner *runner) {
    g_clear_pointer(&runner->state, g_free);
    g_clear_pointer(&runner->whole, whole_close);
    g_clear_pointer(&runner->whole_arena, arena_free);
}

bool runner_stopped(const Runner *runner) {
    return runner->error->kind != ERROR_NONE ||
           deadline_cancelled((Deadline){.cancelled = runner->cancelled});
}

Deadline runner_patience(const Runner *runner) {
    return deadline_after(runner->patience, runner->cancelled);
}

bool database_run_start(DatabaseRun *trial, const CheckedQuery *checked, Arena *arena,
                        Database database) {
    database_fill_idle(arena, &database);
    *trial = (DatabaseRun){database, .discrepancy = DISCREPANCY_UNDECIDED};
    return oracle_expect(checked, arena, &trial->database, &trial->expectation);
}

void runner_note_failure(Runner *runner, Arena *arena, EngineStatus status, const Error *problem,
                         DatabaseRun *trial) {
    if (status == ENGINE_LOST)
        error_set(runner->error, ERROR_SYSTEM, "%s", problem->message);
    if (status != ENGINE_REJECTED)
        runner_forget(runner);
    trial->message = arena_strdup(arena, problem->message);
    bool is_merely_slow = status == ENGINE_TIMED_OUT && !trial->expectation.is_easy;
    trial->discrepancy = runner_stopped(runner) || is_merely_slow ? DISCREPANCY_UNDECIDED
                         : status == ENGINE_CRASHED               ? DISCREPANCY_CRASH
                         : status == ENGINE_TIMED_OUT             ? DISCREPANCY_HANG
                                                                  : DISCREPANCY_REJECTED;
}

void runner_note_failures(Runner *runner, Arena *arena, EngineStatus status, const Error *problem,
                          DatabaseRun *trials, int count) {
    for (int i = 0; i < (status == ENGINE_REJECTED ? count : 1); i++)
        runner_note_failure(runner, arena, status, problem, &trials[i]);
}

EngineStatus runner_reset(Runner *runner, Error *problem) {
    if (engine_reset(runner->engine, deadline_after(RESET_SECONDS, runner->cancelled), problem) ==
        ENGINE_DONE)
        return ENGINE_DONE;
    return deadline_cancelled(runner_patience(runner)) ? ENGINE_TIMED_OUT : ENGINE_LOST;
}

EngineStatus runner_apply(Runner *runner, Engine *engine, TextList changes, Error *problem) {
    g_autoptr(Arena) arena = arena_new();
    LIST_FOREACH (sql, changes) {
        EngineStatus status =
            engine_run(engine, (Statement){*sql}, runner_patience(runner), arena, NULL, problem);
        if (status != ENGINE_DONE && status != ENGINE_REJECTED)
            return status;
        *problem = (Error){0};
    }
    return ENGINE_DONE;
}

static char *describe_state(const CheckedQuery *checked, const PhysicalDesign *design,
                            TextList changes) {
    GString *state = g_string_new(design->analyzes ? "with statistics;" : "");
    StageSteps steps = stage_steps(checked->stage);
    LIST_FOREACH (step, steps)
        g_string_append_printf(state, "%s;", step->sql);
    LIST_FOREACH (change, changes)
        g_string_append_printf(state, "%s;", *change);
    return g_string_free(state, false);
}

static EngineStatus set_design(Runner *runner, const CheckedQuery *checked,
                               const PhysicalDesign *design, Arena *arena, Error *problem) {
    TextList changes = design_changes(design, checked, arena);
    g_autofree char *state = describe_state(checked, design, changes);
    if (g_strcmp0(state, runner->state) == 0)
        return ENGINE_DONE;
    runner_forget(runner);
    EngineStatus status = runner_reset(runner, problem);
    if (status == ENGINE_DONE)
        status = stage_build(checked->stage, runner_patience(runner), problem);
    if (status == ENGINE_DONE)
        status = runner_apply(runner, runner->engine, changes, problem);
    if (status == ENGINE_DONE)
        runner->state = g_steal_pointer(&state);
    return status;
}

/* The statements of several trials. Each trial's end with its query. */
typedef struct {
    StatementList statements;
    int *ends;
    Result *results;
} BatchScript;

static bool write_script(const CheckedQuery *checked, const PhysicalDesign *design, Arena *arena,
                         const DatabaseRun *trials, int count, BatchScript *script,
                         Error *problem) {
    TextList analysis = design_analysis(design, checked, arena);
    Statement query = {0};
    script->ends = ARENA_ARRAY(arena, int, count);
    for (int i = 0; i < count; i++) {
        const Database *database = &trials[i].database;
        if ((i == 0 || checked->schema->parameters) &&
            !stage_query(checked->stage, arena, database, checked->query->sql, &query, problem))
            return false;
        stage_add_load(checked->stage, checked->evaluator, arena, database, &script->statements);
        LIST_FOREACH (sql, analysis)
            LIST_PUSH(arena, &script->statements, (Statement){*sql});
        LIST_PUSH(arena, &script->statements, query);
        script->ends[i] = script->statements.count;
    }
    script->results = ARENA_ARRAY(arena, Result, script->statements.count);
    return true;
}

static void run_in_batches(Runner *runner, const CheckedQuery *checked,
                           const PhysicalDesign *design, Arena *arena, DatabaseRun *trials,
                           int count) {
    BatchScript script = {0};
    Error problem = {0};
    EngineStatus status = write_script(checked, design, arena, trials, count, &script, &problem)
                              ? set_design(runner, checked, design, arena, &problem)
                              : ENGINE_REJECTED;
    if (status != ENGINE_DONE) {
        runner_note_failures(runner, arena, status, &problem, trials, count);
        return;
    }
    for (int next = 0; next < count && runner->state;) {
        int start = next > 0 ? script.ends[next - 1] : 0;
        Batch batch = {script.statements.items + start, script.statements.count - start,
                       script.results + start};
        problem.kind = ERROR_NONE;
        status = engine_run_batch(runner->engine, &batch, runner_patience(runner), arena, &problem);
        for (; next < count && script.ends[next] <= start + batch.done; next++) {
            DatabaseRun *trial = &trials[next];
            trial->actual = script.results[script.ends[next] - 1];
            trial->discrepancy =
                oracle_judge(checked, arena, &trial->database, &trial->expectation, &trial->actual);
        }
        if (status == ENGINE_DONE)
            break;
        DatabaseRun *trial = &trials[next];
        bool query_failed =
            script.ends[next++] == start + batch.done + 1 && status == ENGINE_REJECTED;
        if (query_failed && result_fails(&trial->expectation.result) &&
            error_is_raised_by_data(&problem))
            trial->discrepancy = DISCREPANCY_NONE;
        else
            runner_note_failure(runner, arena, status, &problem, trial);
    }
}

void runner_run(Runner *runner, const CheckedQuery *checked, const PhysicalDesign *design,
                Arena *arena, DatabaseRun *trials, int count) {
    if (count > 0 && !runner_stopped(runner))
        (checked->stage ? run_in_batches : runner_run_whole)(runner, checked, design, arena, trials,
                                                             count);
}

DatabaseRun runner_try(Runner *runner, const CheckedQuery *checked, const PhysicalDesign *design,
                       Arena *arena, const Database *database) {
    DatabaseRun trial = {0};
    if (database_run_start(&trial, checked, arena, database_clone(arena, database)))
        runner_run(runner, checked, design, arena, &trial, 1);
    return trial;
}
