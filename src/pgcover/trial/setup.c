#include "pgcover/trial/setup.h"

enum { MOST_LINES_TOGETHER = 8 };

bool setup_cancelled(const TrialSetup *setup) {
    return deadline_cancelled((Deadline){.cancelled = setup->cancelled});
}

const char *goals_describe(Arena *arena, const TrialSetup *setup, IntList goals, const char *gap) {
    g_autoptr(GString) text = g_string_new("Reaches ");
    const Graph *previous = NULL;
    int together = 0;
    IntList lines = {0};
    LIST_FOREACH (index, goals) {
        const LineGoal *goal = &setup->goals.items[*index];
        const Graph *function = goal_function(goal, setup->build->map);
        if (function != previous)
            lines.count = 0;
        if (LIST_HAS(lines, goal->line))
            continue;
        LIST_PUSH(arena, &lines, goal->line);
        if (function == previous && ++together < MOST_LINES_TOGETHER) {
            g_string_append_printf(text, ",%d", goal->line);
            continue;
        }
        if (previous)
            g_string_append_printf(text, ";%s", gap);
        g_autofree char *file = g_path_get_basename(goal->file);
        g_string_append_printf(text, "%s at %s:%d", function->name, file, goal->line);
        previous = function;
        together = 0;
    }
    return arena_printf(arena, "%s.", text->str);
}

IntList goals_reached(Arena *arena, const TrialSetup *setup, Coverage *coverage, IntList goals) {
    IntList reached = {0};
    LIST_FOREACH (goal, goals)
        if (coverage_reaches(coverage, setup->goals.items[*goal].sites))
            LIST_PUSH(arena, &reached, *goal);
    return reached;
}
