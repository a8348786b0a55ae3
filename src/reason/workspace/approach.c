#include "reason/workspace/approach.h"

#include "base/source.h"
#include "reason/workspace/observe.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/outline.h"

enum {
    MOST_STEPS = 40,
    TRIES_A_STEP = 500,
};

typedef struct {
    const char *sql;
    Result on_empty;
} Step;

typedef LIST(Step) StepList;

/* Inner conditions come first, so an outer one is never back before those inside it. */
static const char *with_first_conditions(Arena *arena, const Source *source,
                                         OutlinePartList conditions, int count) {
    EditList edits = {0};
    for (int i = conditions.count - 1; i >= count; i--) {
        Span span = outline_span(&conditions.items[i]);
        if (!LIST_ANY(outer, edits, span_contains(outer->span, span)))
            edits_replace(arena, &edits, span, "1 = 1");
    }
    return edits_apply(arena, source, edits);
}

static StepList list_steps(Workspace *workspace, const Subject *subject, Arena *arena) {
    const Source *source = source_from_text(arena, "", subject->staged);
    OutlinePartList conditions = outline_conditions(arena, subject->schema->dialect, source);
    StepList steps = {0};
    for (int i = 0; i < TRIES_FOR_PARAMETERS && steps.count == 0; i++) {
        Database empty = generator_empty(workspace->generator, arena);
        bool is_loaded = observe_loads(workspace, &empty);
        for (int count = MAX(conditions.count - MOST_STEPS, 0);
             is_loaded && count <= conditions.count; count++) {
            Step step = {with_first_conditions(arena, source, conditions, count)};
            if (observe_variant(workspace, subject, arena, &empty, step.sql, &step.on_empty) &&
                !result_fails(&step.on_empty))
                LIST_PUSH(arena, &steps, step);
        }
    }
    return steps;
}

/* The last step from `from` on at which the loaded database does something, or -1. */
static int furthest_step(Workspace *workspace, const Subject *subject, Arena *arena, StepList steps,
                         const Database *database, int from) {
    int furthest = -1;
    for (int i = from; i < steps.count; i++) {
        Result result = {0};
        if (observe_variant(workspace, subject, arena, database, steps.items[i].sql, &result) &&
            !result_fails(&result) && !result_equal(&result, &steps.items[i].on_empty, COMPARE_BAG))
            furthest = i;
        else if (i > MAX(furthest, from) + 1) /* a condition under OR or NOT may undo a step */
            break;
    }
    return furthest;
}

static bool draw(Generator *generator, Arena *arena, DatabaseList bases, int turn,
                 const Database *best, Database *trial) {
    if (turn < bases.count) {
        *trial = bases.items[turn];
        return true;
    }
    if (!best->schema || turn % 8 == 0)
        return generator_next(generator, arena, turn / 4, trial);
    return (turn % 4 == 0 ? generator_vary : generator_vary_loose)(generator, arena, best, trial);
}

bool approach_result(Workspace *workspace, const Subject *subject, DatabaseList bases,
                     Deadline deadline, Database *nearest) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    StepList steps = list_steps(workspace, subject, arena);
    Database best = {0};
    int reached = -1;
    for (int turn = 0, end = TRIES_A_STEP;
         turn < end && reached < steps.count - 1 && !deadline_passed(deadline) &&
         workspace->loss.kind == ERROR_NONE;
         turn++, arena_clear(scratch)) {
        Database trial = {0};
        if (!draw(workspace->generator, scratch, bases, turn, &best, &trial) ||
            !observe_loads(workspace, &trial))
            continue;
        int step = furthest_step(workspace, subject, scratch, steps, &trial, reached + 1);
        if (step < 0)
            continue;
        best = database_copy(arena, &trial);
        reached = step;
        end = turn + TRIES_A_STEP;
    }
    if (best.schema)
        *nearest = database_copy(workspace->arena, &best);
    return best.schema != NULL;
}
