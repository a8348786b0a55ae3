#include "check/defect.h"

#include "check/reduce.h"
#include "check/report.h"
#include "eval/script.h"

/* While a hang is shrunk, a query gets this share of the usual patience. */
static const double HASTE = 0.05;

const char *symptom_name(Symptom symptom) {
    static const char *const NAMES[] = {[SYMPTOM_ROWS] = "wrong rows",
                                        [SYMPTOM_ORDER] = "wrong order",
                                        [SYMPTOM_CRASH] = "crash",
                                        [SYMPTOM_HANG] = "hang"};
    g_assert(symptom_is_fault(symptom));
    return NAMES[symptom];
}

bool repro_shows(Rig *rig, const Repro *repro) {
    g_autoptr(Arena) arena = arena_new();
    double patience = rig->patience;
    rig->patience *= repro->symptom == SYMPTOM_HANG ? HASTE : 1;
    Trial trial = rig_try(rig, repro->specimen, &repro->scene, arena, &repro->database);
    rig->patience = patience;
    return trial.symptom == repro->symptom;
}

static bool try_scene(Rig *rig, Repro *repro, Scene scene) {
    Repro simpler = *repro;
    simpler.scene = scene;
    bool shows = repro_shows(rig, &simpler);
    if (shows)
        *repro = simpler;
    return shows;
}

static void shrink_scene(Rig *rig, Arena *arena, Repro *repro) {
    const Scene *scene = &repro->scene;
    if (scene->analyzes)
        try_scene(rig, repro, (Scene){scene->bare, scene->indexes, false});
    if (scene->bare)
        try_scene(rig, repro, (Scene){false, scene->indexes, scene->analyzes});
    for (int gone = scene->indexes.count - 1; gone >= 0; gone--) {
        TextList fewer = {0};
        for (int i = 0; i < scene->indexes.count; i++)
            if (i != gone)
                LIST_PUSH(arena, &fewer, scene->indexes.items[i]);
        try_scene(rig, repro, (Scene){scene->bare, fewer, scene->analyzes});
    }
}

typedef struct {
    Rig *rig;
    Repro repro;
} Subjection;

static bool shows_with(G_GNUC_UNUSED Arena *arena, const Database *database, void *context) {
    Subjection *subjection = context;
    subjection->repro.database = *database;
    return repro_shows(subjection->rig, &subjection->repro);
}

void repro_shrink(Rig *rig, Arena *arena, Repro *repro, Deadline deadline) {
    shrink_scene(rig, arena, repro);
    Shrinker shrinker = {specimen_domains(repro->specimen), repro->specimen->evaluator, deadline,
                         shows_with, &(Subjection){rig, *repro}};
    Database small = shrink_rows(&shrinker, arena, &repro->database);
    repro->database = shrink_values(&shrinker, arena, &small);
}

/* What earlier statements left in the engine must have no part in a defect. */
static bool confirm(Rig *rig, Arena *arena, const Repro *repro, Trial *trial) {
    rig_forget(rig);
    Trial fresh = rig_try(rig, repro->specimen, &repro->scene, arena, &repro->database);
    if (fresh.symptom == repro->symptom)
        *trial = fresh;
    return fresh.symptom == repro->symptom;
}

static const char *write_inserts(Arena *arena, const Repro *repro, const Database *database) {
    g_autoptr(GString) out = g_string_new(NULL);
    report_add_statements(out, scene_changes(&repro->scene, repro->specimen, arena));
    g_string_append(out, database_script(repro->specimen->evaluator, arena, database));
    report_add_statements(out, scene_analysis(&repro->scene, repro->specimen, arena));
    return arena_strdup(arena, out->str);
}

static void write_up(Defect *defect, Arena *arena, const Repro *repro, const Trial *trial) {
    defect->script = report_script(arena, repro, trial);
    defect->signature = report_signature(arena, repro);
}

Defect *defect_make(Rig *rig, Arena *arena, Repro repro, Deadline deadline) {
    Trial trial = {0};
    repro.database = database_copy(arena, &repro.database);
    if (!confirm(rig, arena, &repro, &trial)) {
        /* A server may have gathered statistics of its own accord. */
        repro.scene.analyzes = true;
        if (!confirm(rig, arena, &repro, &trial))
            return NULL;
    }
    Repro small = repro;
    repro_shrink(rig, arena, &small, deadline);
    if (confirm(rig, arena, &small, &trial))
        repro = small;

    Defect *defect = ARENA_NEW(arena, Defect);
    *defect = (Defect){repro.symptom,
                       {trial.database, write_inserts(arena, &repro, &trial.database)},
                       trial.expectation.result,
                       trial.actual,
                       trial.message};
    write_up(defect, arena, &repro, &trial);
    g_auto(Reduction) reduction = reduce(rig, &repro, deadline);
    if (reduction.arena && confirm(rig, reduction.arena, &reduction.repro, &trial))
        write_up(defect, arena, &reduction.repro, &trial);
    return defect;
}

void defect_to_json(const Defect *defect, json_t *object) {
    json_object_set_new(object, "symptom", json_string(symptom_name(defect->symptom)));
    exhibit_to_json(&defect->exhibit, object);
    json_object_set_new(object, "expected", result_to_json(&defect->expected));
    json_object_set_new(object, "actual",
                        defect->message ? json_null() : result_to_json(&defect->actual));
    if (defect->message)
        json_object_set_new(object, "message", json_string(defect->message));
    json_object_set_new(object, "script", json_string(defect->script));
    json_object_set_new(object, "signature", json_string(defect->signature));
}
