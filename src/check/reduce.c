#include "check/reduce.h"

#include "base/source.h"
#include "check/cuts.h"
#include "check/report.h"
#include "sql/parse.h"
#include "sql/print.h"

typedef enum { PART_QUERY, PART_SCHEMA, PART_COUNT } Part;

typedef struct {
    Rig *rig;
    Deadline deadline;
    Reduction best;
} Reducer;

void reduction_clear(Reduction *reduction) {
    if (!reduction->arena)
        return;
    specimen_close(reduction->repro.specimen);
    arena_free(reduction->arena);
    *reduction = (Reduction){0};
}

static size_t text_size(const Repro *repro) {
    g_autoptr(Arena) arena = arena_new();
    return strlen(report_schema(arena, repro)) + strlen(repro->specimen->query->sql);
}

/* A cut may be undone when the schema is written anew for a server. */
static bool is_shorter(const Reducer *reducer, const Repro *repro) {
    return !reducer->best.arena || text_size(repro) < text_size(&reducer->best.repro);
}

/* Makes these texts the best so far, if they show the symptom with the rows of `base`. */
static bool try_texts(Reducer *reducer, const Repro *base, const char *const *texts) {
    g_auto(Reduction)
        trial = {arena_new(), {.scene.analyzes = base->scene.analyzes, .symptom = base->symptom}};
    Setup setup = {
        base->specimen->schema->dialect,
        source_from_text(trial.arena, "schema", arena_strdup(trial.arena, texts[PART_SCHEMA])),
        {source_from_text(trial.arena, "query", arena_strdup(trial.arena, texts[PART_QUERY]))},
        .engine = reducer->rig->engine};
    trial.repro.specimen = specimen_open(trial.arena, &setup, &(Error){0});
    if (!trial.repro.specimen || !is_shorter(reducer, &trial.repro) ||
        !specimen_adopt(trial.repro.specimen, trial.arena, &base->database,
                        &trial.repro.database) ||
        !repro_shows(reducer->rig, &trial.repro))
        return false;
    reduction_clear(&reducer->best);
    reducer->best = (Reduction){g_steal_pointer(&trial.arena), trial.repro};
    return true;
}

static bool is_over(const Reducer *reducer) {
    return deadline_passed(reducer->deadline) || rig_stopped(reducer->rig);
}

/*
 * Tries the part's cuts from number `*next` on, and stops at one that holds. The cuts of the new
 * text come in much the same order, so the next call can go on from there.
 */
static bool cut_once(Reducer *reducer, Part part, int *next) {
    g_autoptr(Arena) arena = arena_new();
    const Repro *best = &reducer->best.repro;
    const char *texts[PART_COUNT] = {
        [PART_QUERY] = best->specimen->query->sql, [PART_SCHEMA] = report_schema(arena, best)};
    const Source *source = source_from_text(arena, "part", texts[part]);
    CutList cuts = (part == PART_QUERY ? cuts_of_query : cuts_of_schema)(
        arena, best->specimen->schema->dialect, source);
    for (; *next < cuts.count && !is_over(reducer); ++*next) {
        const Cut *cut = &cuts.items[*next];
        texts[part] = print_edited(arena, source, source_span(source), cut->span, cut->replacement);
        if (try_texts(reducer, best, texts))
            return true;
    }
    return false;
}

Reduction reduce(Rig *rig, const Repro *repro, Deadline deadline) {
    g_autoptr(Arena) arena = arena_new();
    Reducer reducer = {rig, deadline};
    const char *texts[PART_COUNT] = {
        [PART_QUERY] = repro->specimen->query->sql, [PART_SCHEMA] = report_schema(arena, repro)};
    if (!try_texts(&reducer, repro, texts))
        return reducer.best;
    for (size_t before = SIZE_MAX; text_size(&reducer.best.repro) < before && !is_over(&reducer);) {
        before = text_size(&reducer.best.repro);
        for (Part part = 0; part < PART_COUNT; part++)
            for (int next = 0; cut_once(&reducer, part, &next);)
                continue;
        repro_shrink(rig, reducer.best.arena, &reducer.best.repro, deadline);
    }
    return reducer.best;
}
