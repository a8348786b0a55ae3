#include "reason/workspace/observe.h"

#include "sql/evaluator/script.h"

enum {
    SURE_ROTATIONS = 12,  /* every one of a table of up to twelve rows */
    LIKELY_ROTATIONS = 3, /* each run with random ties shows a tie with an even chance */
};

/* For one run of SQL that may never end. A server must share the machine, and is slower to stop. */
static const double EMBEDDED_RUN_SECONDS = 0.25, SERVER_RUN_SECONDS = 2;

/* To finish with the database at hand when time is up. */
static const double GRACE_SECONDS = 3;

static bool is_done(Workspace *workspace, EngineStatus status, const Error *problem) {
    if (status == ENGINE_LOST)
        error_copy(&workspace->loss, problem);
    return status == ENGINE_DONE;
}

static EngineStatus load_and_migrate(Workspace *workspace, Arena *arena, const Database *database,
                                     Deadline deadline, Error *problem) {
    EngineStatus status = stage_load(workspace->subjects[1].stage, workspace->evaluator, arena,
                                     database, deadline, problem);
    workspace->failed_migrations += status == ENGINE_REJECTED && problem->source;
    return status;
}

EngineStatus observe_load(Workspace *workspace, Arena *arena, const Database *database,
                          Deadline deadline, Database *loaded, Error *problem) {
    const Subject *subjects = workspace->subjects;
    EngineStatus status = ENGINE_DONE;
    for (int i = 0; status == ENGINE_DONE && i < workspace->subject_count; i++) {
        if (!subject_database(&subjects[i], arena, database, &loaded[i]))
            status = ENGINE_REJECTED;
        else if (subjects[i].is_migrated)
            status = load_and_migrate(workspace, arena, database, deadline, problem);
        else if (subjects[i].stage && (i == 0 || subjects[i].stage != subjects[0].stage))
            status = stage_load(subjects[i].stage, subjects[i].evaluator, arena, &loaded[i],
                                deadline, problem);
    }
    return status;
}

/* A trigger may never end either. */
static bool load(Workspace *workspace, Arena *arena, const Database *database, Database *loaded) {
    Database rows = database_clone(arena, database);
    database_fill_idle(arena, &rows);
    Error problem = {0};
    Deadline deadline = deadline_after(SERVER_RUN_SECONDS, workspace->deadline.cancelled);
    return is_done(workspace, observe_load(workspace, arena, &rows, deadline, loaded, &problem),
                   &problem);
}

bool observe_loads(Workspace *workspace, const Database *database) {
    g_autoptr(Arena) arena = arena_new();
    Database loaded[MOST_SUBJECTS];
    return load(workspace, arena, database, loaded);
}

bool observe_rows_load(Workspace *workspace, const Database *database) {
    return !workspace->subjects[0].stage ||
           !schema_has_rules(workspace->schema, RULE_LEFT_TO_ENGINE) ||
           observe_loads(workspace, database);
}

typedef struct {
    Workspace *workspace;
    const Subject *subject;
    Arena *arena;
    const Database *loaded;
    const char *sql;
    bool migrates; /* The tables of two schemas compare only once both have been through it. */
} Run;

static EngineStatus migrate_changes(const Run *run, Deadline deadline, Result *result,
                                    Error *problem) {
    Workspace *workspace = run->workspace;
    Statement statement = {0};
    result->changes.count = 0;
    return stage_query(run->subject->stage, run->arena, run->loaded, run->sql, &statement, problem)
               ? whole_write_before_migration(workspace->second_whole,
                                              workspace->subjects[1].schema, statement.sql,
                                              deadline, run->arena, result, problem)
               : ENGINE_REJECTED;
}

static bool run_once(const Run *run, Result *result) {
    Workspace *workspace = run->workspace;
    const Subject *subject = run->subject;
    if (!subject->stage) {
        EvalStatus status = eval_first(subject->evaluator, run->arena, run->loaded, subject->query,
                                       result, &(bool){false});
        return status == EVAL_DONE || (status == EVAL_FAILS && !subject->schema->lenient);
    }
    bool is_whole = workspace_whole_of(workspace, (int)(subject - workspace->subjects)) != NULL;
    Deadline deadline = deadline_within(deadline_extended(workspace->deadline, GRACE_SECONDS),
                                        is_whole ? SERVER_RUN_SECONDS : EMBEDDED_RUN_SECONDS);
    bool may_fail = (is_whole || subject->schema->is_written) && !subject->schema->lenient;
    Error problem = {0};
    EngineStatus status = (may_fail ? stage_outcome : stage_run)(
        subject->stage, run->arena, run->loaded, run->sql, deadline, result, &problem);
    if (status == ENGINE_DONE && run->migrates && result->changes.count > 0)
        status = migrate_changes(run, deadline, result, &problem);
    if (status == ENGINE_DONE)
        subject_narrow_result(subject, run->arena, result);
    return is_done(workspace, status, &problem);
}

static bool mark_by_rerun(const Run *run, Result *result) {
    Result again = {0};
    if (!run_once(run, &again))
        return false;
    result_mark_fresh(result, &again);
    return true;
}

static bool loading_fires_trigger(const Database *database) {
    return LIST_ANY(table, database->schema->used,
                    database_rows(database, *table).count > 0 &&
                        table_has_trigger((*table)->definition));
}

static bool reload(const Run *run) {
    Error problem = {0};
    Deadline deadline = deadline_after(SERVER_RUN_SECONDS, run->workspace->deadline.cancelled);
    return is_done(run->workspace,
                   stage_load(run->subject->stage, run->subject->evaluator, run->arena, run->loaded,
                              deadline, &problem),
                   &problem);
}

/* What a write draws afresh shows when it is run again, and what a trigger drew for the old rows
 * when those are loaded again. */
static bool observe(const Run *run, Result *result) {
    if (!run_once(run, result))
        return false;
    if (!run->subject->stage || result->changes.count == 0)
        return true;
    return mark_by_rerun(run, result) &&
           (!loading_fires_trigger(run->loaded) || (reload(run) && mark_by_rerun(run, result)));
}

bool observe_variant(Workspace *workspace, const Subject *subject, Arena *arena,
                     const Database *loaded, const char *sql, Result *result) {
    return observe(&(Run){workspace, subject, arena, loaded, sql}, result);
}

/* The last first: if it fails, the migration need not take what the other wrote. */
static bool run_all(Workspace *workspace, Arena *arena, const Database *loaded, bool shuffled,
                    Result *results) {
    for (int i = workspace->subject_count - 1; i >= 0; i--) {
        const Subject *subject = &workspace->subjects[i];
        Run run = {workspace,
                   subject,
                   arena,
                   &loaded[i],
                   shuffled && subject->shuffled ? subject->shuffled : subject->staged,
                   workspace->setup.migration && i == 0 && !result_fails(&results[1])};
        if (!observe(&run, &results[i]))
            return false;
    }
    return true;
}

bool observe_outcomes(Workspace *workspace, Arena *arena, const Database *database,
                      Result *results) {
    Database loaded[MOST_SUBJECTS];
    return load(workspace, arena, database, loaded) &&
           run_all(workspace, arena, loaded, false, results);
}

/* Steadiness */

static void vary_plans(Workspace *workspace, int variation) {
    for (int i = 0; i < workspace->subject_count; i++)
        if (workspace->subjects[i].stage)
            stage_vary_plans(workspace->subjects[i].stage, variation);
}

static void rotate_rows(Database *database) {
    LIST_FOREACH (table, database->schema->used) {
        RowList rows = database_rows(database, *table);
        for (int i = 1; i < rows.count; i++) {
            Value *row = rows.items[i - 1];
            rows.items[i - 1] = rows.items[i];
            rows.items[i] = row;
        }
    }
}

static bool is_settled(const Subject *subject, Arena *arena, const Database *database) {
    if (!subject->query)
        return true;
    Outcome outcome = eval_query(subject->evaluator, arena, database, subject->query);
    return outcome.status != EVAL_DONE || outcome.results.count == 1;
}

static bool repeats(Workspace *workspace, Arena *arena, const Database *loaded, bool shuffled,
                    const Result *first, Comparison comparison) {
    Result again[MOST_SUBJECTS] = {0};
    if (!run_all(workspace, arena, loaded, shuffled, again))
        return false;
    for (int i = 0; i < workspace->subject_count; i++)
        if (!result_equal(&again[i], &first[i], comparison) ||
            !result_keeps_fixed_values(&first[i], &again[i]))
            return false;
    return true;
}

bool observe_is_steady(Workspace *workspace, const Database *database, const Result *results,
                       Comparison comparison, Steadiness wanted) {
    g_autoptr(Arena) arena = arena_new();
    Database rows = database_clone(arena, database), loaded[MOST_SUBJECTS];
    /* Or each row's filler would follow its place. */
    database_fill_idle(arena, &rows);
    int rotations = (wanted == STEADY_LIKELY && (workspace->whole || workspace->second_whole)) ||
                            workspace->setup.migration
                        ? LIKELY_ROTATIONS
                        : SURE_ROTATIONS;
    bool is_steady = true;
    for (int i = 0; is_steady && i < rotations; i++) {
        rotate_rows(&rows);
        Deadline deadline = deadline_after(SERVER_RUN_SECONDS, workspace->deadline.cancelled);
        is_steady =
            observe_load(workspace, arena, &rows, deadline, loaded, &(Error){0}) == ENGINE_DONE;
        for (int run = 0; is_steady && run < 3; run++) {
            vary_plans(workspace, i + run);
            is_steady = repeats(workspace, arena, loaded, run > 0, results, comparison);
        }
    }
    vary_plans(workspace, 0);
    for (int i = 0; i < workspace->subject_count; i++)
        is_steady = is_steady && is_settled(&workspace->subjects[i], arena, &loaded[i]);
    return is_steady;
}

/* Settings */

static bool holds_under(Workspace *workspace, Arena *arena, const Database *database,
                        Settings settings, const Result *results) {
    Database other = *database;
    other.settings = settings;
    Result again[MOST_SUBJECTS] = {0};
    if (!observe_outcomes(workspace, arena, &other, again))
        return false;
    for (int i = 0; i < workspace->subject_count; i++)
        if (!result_equal(&again[i], &results[i],
                          workspace->subjects[i].sorts ? COMPARE_LIST : COMPARE_BAG))
            return false;
    return true;
}

bool observe_needs_collation(Workspace *workspace, const Database *database,
                             const Result *results) {
    Settings other = database->settings;
    other.collation = workspace->whole && workspace_has_one_schema(workspace)
                          ? whole_other_collation(workspace->whole)
                          : NULL;
    if (!other.collation)
        return false;
    g_autoptr(Arena) arena = arena_new();
    if (strcmp(other.collation->name, database->settings.collation->name) == 0)
        other.collation = engine_settings(whole_engine(workspace->whole), arena).collations;
    return !holds_under(workspace, arena, database, other, results);
}

unsigned observe_settings_needed(Workspace *workspace, const Database *database) {
    bool reads_clock = workspace->is_observed && workspace->schema->reads_clock;
    if (!workspace->whole && !reads_clock)
        return 0;
    /* A few other clocks could all miss the span of time in which a row counts. */
    unsigned needed = reads_clock && (database_size(database) > 0 || workspace->schema->is_written)
                          ? SETTING_CLOCK
                          : 0;
    g_autoptr(Arena) arena = arena_new();
    Result results[MOST_SUBJECTS] = {0};
    if (!observe_outcomes(workspace, arena, database, results))
        return needed;
    for (unsigned varied = SETTING_TIME_ZONE; varied <= SETTING_CLOCK; varied <<= 1) {
        SettingsList others =
            settings_unlike(arena, workspace->schema->dialect, database->settings, varied);
        if (!(needed & varied) &&
            !LIST_ALL(other, others, holds_under(workspace, arena, database, *other, results)))
            needed |= varied;
    }
    return needed | (observe_needs_collation(workspace, database, results) ? SETTING_COLLATION : 0);
}
