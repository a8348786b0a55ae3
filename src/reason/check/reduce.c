#include "reason/check/reduce.h"

#include "base/source.h"
#include "reason/check/cuts.h"
#include "reason/check/report.h"
#include "sql/evaluator/transfer.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/parse.h"

typedef enum { PART_QUERY, PART_SCHEMA, PART_COUNT } Part;

typedef struct {
    Runner *runner;
    Deadline deadline;
    Reduction best;
} Reducer;

void reduction_clear(Reduction *reduction) {
    arena_free(reduction->arena);
    *reduction = (Reduction){0};
}

static size_t text_size(const Repro *repro) {
    g_autoptr(Arena) arena = arena_new();
    return strlen(report_schema(arena, repro)) + strlen(repro->checked->query->sql);
}

/* A cut may be undone when the schema is written anew for a server. */
static bool is_shorter(const Reducer *reducer, const Repro *repro) {
    return !reducer->best.arena || text_size(repro) < text_size(&reducer->best.repro);
}

/* Makes these texts the best so far, if they show the discrepancy with the rows of `base`. */
static bool try_texts(Reducer *reducer, const Repro *base, const char *const *texts) {
    g_auto(Reduction) trial = {
        arena_new(), {.design.analyzes = base->design.analyzes, .discrepancy = base->discrepancy}};
    LIST_FOREACH (setting, base->design.planner)
        LIST_PUSH(trial.arena, &trial.repro.design.planner, arena_strdup(trial.arena, *setting));
    Side side = {
        base->checked->schema->dialect,
        source_from_text(trial.arena, "schema", arena_strdup(trial.arena, texts[PART_SCHEMA])),
        source_from_text(trial.arena, "query", arena_strdup(trial.arena, texts[PART_QUERY])),
        reducer->runner->engine};
    trial.repro.checked = checked_query_open(trial.arena, &(Setup){{side}}, &(Error){0});
    if (!trial.repro.checked || !is_shorter(reducer, &trial.repro) ||
        !database_transfer(trial.repro.checked->evaluator, trial.arena, &base->database,
                           &trial.repro.database) ||
        !repro_shows(reducer->runner, &trial.repro))
        return false;
    reduction_clear(&reducer->best);
    reducer->best = (Reduction){g_steal_pointer(&trial.arena), trial.repro};
    return true;
}

static bool is_over(const Reducer *reducer) {
    return deadline_passed(reducer->deadline) || runner_stopped(reducer->runner);
}

/*
 * Tries the part's cuts from number `*next` on, and stops at one that holds. The cuts of the new
 * text come in much the same order, so the next call can go on from there.
 */
static bool cut_once(Reducer *reducer, Part part, int *next) {
    g_autoptr(Arena) arena = arena_new();
    const Repro *best = &reducer->best.repro;
    const char *texts[PART_COUNT] = {
        [PART_QUERY] = best->checked->query->sql, [PART_SCHEMA] = report_schema(arena, best)};
    const Source *source = source_from_text(arena, "part", texts[part]);
    EditList cuts = (part == PART_QUERY ? cuts_of_query : cuts_of_schema)(
        arena, best->checked->schema->dialect, source);
    for (; *next < cuts.count && !is_over(reducer); ++*next) {
        const Edit *cut = &cuts.items[*next];
        texts[part] = edit_apply_one(arena, source, source_span(source), *cut);
        if (try_texts(reducer, best, texts))
            return true;
    }
    return false;
}

Reduction reduce(Runner *runner, const Repro *repro, Deadline deadline) {
    g_autoptr(Arena) arena = arena_new();
    Reducer reducer = {runner, deadline};
    const char *texts[PART_COUNT] = {
        [PART_QUERY] = repro->checked->query->sql, [PART_SCHEMA] = report_schema(arena, repro)};
    if (!try_texts(&reducer, repro, texts))
        return reducer.best;
    for (size_t before = SIZE_MAX; text_size(&reducer.best.repro) < before && !is_over(&reducer);) {
        before = text_size(&reducer.best.repro);
        for (Part part = 0; part < PART_COUNT; part++)
            for (int next = 0; cut_once(&reducer, part, &next);)
                continue;
        repro_shrink(runner, reducer.best.arena, &reducer.best.repro, deadline);
    }
    return reducer.best;
}
