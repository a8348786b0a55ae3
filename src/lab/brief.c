#include "lab/brief.h"

enum { MOST_LINES_TOGETHER = 8 };

bool brief_cancelled(const Brief *brief) {
    return deadline_cancelled((Deadline){.cancelled = brief->cancelled});
}

const char *goals_describe(Arena *arena, const Brief *brief, IntList goals, const char *gap) {
    g_autoptr(GString) text = g_string_new("Reaches ");
    const Graph *previous = NULL;
    int together = 0;
    LIST_FOREACH (index, goals) {
        const Goal *goal = &brief->goals.items[*index];
        const Graph *function = goal_function(goal, brief->build->atlas);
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
