#include "reason/check/defect.h"

#include "reason/check/reduce.h"
#include "reason/check/report.h"
#include "sql/evaluator/script.h"

/* While a hang is shrunk, a query gets this share of the usual patience. */
static const double HASTE = 0.05;

const char *discrepancy_name(Discrepancy discrepancy) {
    static const char *const NAMES[] = {[DISCREPANCY_ROWS] = "wrong rows",
                                        [DISCREPANCY_ORDER] = "wrong order",
                                        [DISCREPANCY_CRASH] = "crash",
                                        [DISCREPANCY_HANG] = "hang"};
    g_assert(discrepancy_is_fault(discrepancy));
    return NAMES[discrepancy];
}

bool repro_shows(Runner *runner, const Repro *repro) {
    g_autoptr(Arena) arena = arena_new();
    double patience = runner->patience;
    runner->patience *= repro->discrepancy == DISCREPANCY_HANG ? HASTE : 1;
    DatabaseRun trial = runner_try(runner, repro->checked, &repro->design, arena, &repro->database);
    runner->patience = patience;
    return trial.discrepancy == repro->discrepancy;
}

static void drop_flag(Runner *runner, Repro *repro, bool *flag) {
    if (!*flag)
        return;
    *flag = false;
    *flag = !repro_shows(runner, repro);
}

static void drop_statements(Runner *runner, Arena *arena, Repro *repro, TextList *statements) {
    for (int gone = statements->count - 1; gone >= 0; gone--) {
        TextList all = *statements;
        *statements = (TextList){0};
        for (int i = 0; i < all.count; i++)
            if (i != gone)
                LIST_PUSH(arena, statements, all.items[i]);
        if (!repro_shows(runner, repro))
            *statements = all;
    }
}

static void shrink_design(Runner *runner, Arena *arena, Repro *repro) {
    drop_statements(runner, arena, repro, &repro->design.planner);
    drop_flag(runner, repro, &repro->design.analyzes);
    drop_flag(runner, repro, &repro->design.bare);
    drop_statements(runner, arena, repro, &repro->design.indexes);
}

typedef struct {
    Runner *runner;
    Repro repro;
} ShrinkContext;

static bool shows_with(G_GNUC_UNUSED Arena *arena, const Database *database, void *context) {
    ShrinkContext *shrinking = context;
    shrinking->repro.database = *database;
    return repro_shows(shrinking->runner, &shrinking->repro);
}

void repro_shrink(Runner *runner, Arena *arena, Repro *repro, Deadline deadline) {
    shrink_design(runner, arena, repro);
    Shrinker shrinker = {checked_query_domains(repro->checked), repro->checked->evaluator, deadline,
                         shows_with, &(ShrinkContext){runner, *repro}};
    Database small = shrink_rows(&shrinker, arena, &repro->database);
    repro->database = shrink_values(&shrinker, arena, &small);
}

/* What earlier statements left in the engine must have no part in a defect. */
static bool confirm(Runner *runner, Arena *arena, const Repro *repro, DatabaseRun *trial) {
    runner_forget(runner);
    DatabaseRun fresh = runner_try(runner, repro->checked, &repro->design, arena, &repro->database);
    if (fresh.discrepancy == repro->discrepancy)
        *trial = fresh;
    return fresh.discrepancy == repro->discrepancy;
}

static const char *write_inserts(Arena *arena, const Repro *repro, const Database *database) {
    g_autoptr(GString) out = g_string_new(NULL);
    report_add_statements(out, design_changes(&repro->design, repro->checked, arena));
    g_string_append(out, database_script(repro->checked->evaluator, arena, database));
    report_add_statements(out, design_analysis(&repro->design, repro->checked, arena));
    return arena_strdup(arena, out->str);
}

static void write_up(Defect *defect, Arena *arena, const Repro *repro, const DatabaseRun *trial) {
    defect->script = report_script(arena, repro, trial);
    defect->signature = report_signature(arena, repro);
}

Defect *defect_make(Runner *runner, Arena *arena, Repro repro, Deadline deadline) {
    DatabaseRun trial = {0};
    repro.database = database_copy(arena, &repro.database);
    if (!confirm(runner, arena, &repro, &trial)) {
        /* A server may have gathered statistics of its own accord. */
        repro.design.analyzes = true;
        if (!repro.checked->stage || !confirm(runner, arena, &repro, &trial))
            return NULL;
    }
    Repro small = repro;
    repro_shrink(runner, arena, &small, deadline);
    if (confirm(runner, arena, &small, &trial))
        repro = small;

    Defect *defect = ARENA_MAKE(arena, Defect, repro.discrepancy,
                                {trial.database, write_inserts(arena, &repro, &trial.database)},
                                trial.expectation.result, trial.actual, trial.message);
    write_up(defect, arena, &repro, &trial);
    g_auto(Reduction) reduction = reduce(runner, &repro, deadline);
    if (reduction.arena && confirm(runner, reduction.arena, &reduction.repro, &trial))
        write_up(defect, arena, &reduction.repro, &trial);
    return defect;
}

void defect_to_json(const Defect *defect, json_t *object) {
    json_object_set_new(object, "symptom", json_string(discrepancy_name(defect->discrepancy)));
    example_to_json(&defect->example, object);
    json_object_set_new(object, "expected", result_to_json(&defect->expected));
    json_object_set_new(object, "actual",
                        defect->message ? json_null() : result_to_json(&defect->actual));
    if (defect->message)
        json_object_set_new(object, "message", json_string(defect->message));
    json_object_set_new(object, "script", json_string(defect->script));
    json_object_set_new(object, "signature", json_string(defect->signature));
}
