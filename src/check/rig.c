#include "check/rig.h"

#include "eval/script.h"

/* Emptying a busy server may take far longer than a query should. */
static const double RESET_SECONDS = 60;

void rig_forget(Rig *rig) {
    g_clear_pointer(&rig->state, g_free);
}

bool rig_stopped(const Rig *rig) {
    return rig->error->kind != ERROR_NONE ||
           deadline_cancelled((Deadline){.cancelled = rig->cancelled});
}

static Deadline patient(const Rig *rig) {
    return deadline_after(rig->patience, rig->cancelled);
}

bool trial_start(Trial *trial, const Specimen *specimen, Arena *arena, Database database) {
    database_fill_idle(arena, &database);
    *trial = (Trial){database, .symptom = SYMPTOM_UNDECIDED};
    return oracle_expect(specimen, arena, &trial->database, &trial->expectation);
}

static void note_failure(Rig *rig, Arena *arena, EngineStatus status, const Error *problem,
                         Trial *trial) {
    if (status == ENGINE_LOST)
        error_set(rig->error, ERROR_SYSTEM, "%s", problem->message);
    if (status != ENGINE_REJECTED)
        rig_forget(rig);
    trial->message = arena_strdup(arena, problem->message);
    bool is_merely_slow = status == ENGINE_TIMED_OUT && !trial->expectation.is_easy;
    trial->symptom = rig_stopped(rig) || is_merely_slow ? SYMPTOM_UNDECIDED
                     : status == ENGINE_CRASHED         ? SYMPTOM_CRASH
                     : status == ENGINE_TIMED_OUT       ? SYMPTOM_HANG
                                                        : SYMPTOM_REJECTED;
}

static char *describe_state(const Specimen *specimen, const Scene *scene, TextList changes) {
    GString *state = g_string_new(scene->analyzes ? "with statistics;" : "");
    StageSteps steps = stage_steps(specimen->stage);
    LIST_FOREACH (step, steps)
        g_string_append_printf(state, "%s;", step->sql);
    LIST_FOREACH (change, changes)
        g_string_append_printf(state, "%s;", *change);
    return g_string_free(state, false);
}

static EngineStatus set_scene(Rig *rig, const Specimen *specimen, const Scene *scene, Arena *arena,
                              Error *problem) {
    TextList changes = scene_changes(scene, specimen, arena);
    g_autofree char *state = describe_state(specimen, scene, changes);
    if (g_strcmp0(state, rig->state) == 0)
        return ENGINE_DONE;
    rig_forget(rig);
    if (engine_reset(rig->engine, deadline_after(RESET_SECONDS, rig->cancelled), problem) !=
        ENGINE_DONE)
        return deadline_cancelled(patient(rig)) ? ENGINE_TIMED_OUT : ENGINE_LOST;
    EngineStatus status = stage_build(specimen->stage, patient(rig), problem);
    for (int i = 0; status == ENGINE_DONE && i < changes.count; i++) {
        status = engine_run(rig->engine, (Statement){changes.items[i]}, patient(rig), arena, NULL,
                            problem);
        if (status == ENGINE_REJECTED) {
            status = ENGINE_DONE;
            *problem = (Error){0};
        }
    }
    if (status == ENGINE_DONE)
        rig->state = g_steal_pointer(&state);
    return status;
}

/* The statements of several trials. Each trial's end with its query. */
typedef struct {
    StatementList statements;
    int *ends;
    Result *results;
} Programme;

static bool write_programme(const Specimen *specimen, const Scene *scene, Arena *arena,
                            const Trial *trials, int count, Programme *programme, Error *problem) {
    TextList analysis = scene_analysis(scene, specimen, arena);
    Statement query = {0};
    programme->ends = ARENA_ARRAY(arena, int, count);
    for (int i = 0; i < count; i++) {
        const Database *database = &trials[i].database;
        if ((i == 0 || specimen->schema->parameters) &&
            !stage_query(specimen->stage, arena, database, specimen->query->sql, &query, problem))
            return false;
        stage_add_load(specimen->stage, specimen->evaluator, arena, database,
                       &programme->statements);
        LIST_FOREACH (sql, analysis)
            LIST_PUSH(arena, &programme->statements, (Statement){*sql});
        LIST_PUSH(arena, &programme->statements, query);
        programme->ends[i] = programme->statements.count;
    }
    programme->results = ARENA_ARRAY(arena, Result, programme->statements.count);
    return true;
}

static void judge(const Specimen *specimen, Arena *arena, Result actual, Trial *trial) {
    trial->actual = actual;
    trial->symptom =
        oracle_judge(specimen, arena, &trial->database, &trial->expectation, &trial->actual);
}

void rig_run(Rig *rig, const Specimen *specimen, const Scene *scene, Arena *arena, Trial *trials,
             int count) {
    Programme programme = {0};
    Error problem = {0};
    if (count == 0 || rig_stopped(rig))
        return;
    EngineStatus status =
        write_programme(specimen, scene, arena, trials, count, &programme, &problem)
            ? set_scene(rig, specimen, scene, arena, &problem)
            : ENGINE_REJECTED;
    if (status != ENGINE_DONE) {
        for (int i = 0; i < (status == ENGINE_REJECTED ? count : 1); i++)
            note_failure(rig, arena, status, &problem, &trials[i]);
        return;
    }
    for (int next = 0; next < count && rig->state;) {
        int start = next > 0 ? programme.ends[next - 1] : 0;
        Batch batch = {programme.statements.items + start, programme.statements.count - start,
                       programme.results + start};
        problem.kind = ERROR_NONE;
        status = engine_run_batch(rig->engine, &batch, patient(rig), arena, &problem);
        for (; next < count && programme.ends[next] <= start + batch.done; next++)
            judge(specimen, arena, programme.results[programme.ends[next] - 1], &trials[next]);
        if (status != ENGINE_DONE)
            note_failure(rig, arena, status, &problem, &trials[next++]);
    }
}

Trial rig_try(Rig *rig, const Specimen *specimen, const Scene *scene, Arena *arena,
              const Database *database) {
    Trial trial = {0};
    if (trial_start(&trial, specimen, arena, database_clone(arena, database)))
        rig_run(rig, specimen, scene, arena, &trial, 1);
    return trial;
}
