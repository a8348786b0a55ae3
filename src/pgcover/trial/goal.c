#include "pgcover/trial/goal.h"

#include <limits.h>

/* Guesses. Each trial is measured against every route, and costs are in branches. */
enum {
    MOST_ROUTES = 24,
    MOST_CALLERS_SEEN = 60,
    CALL_COST = 4,
    POINTER_COST = 12, /* taking a function's address says little about whether it is called */
    LONGEST_CALL = 8,  /* in lines: only its first has a counter */
};

typedef struct {
    const CodeFunction *function;
    int remaining; /* for a run that has entered it */
} Callee;

/* Returns the distance of a run that has only just entered the function; -1 with no site. */
static int add_routes(Arena *arena, const CounterMap *map, LineGoal *goal, GoalRoute route,
                      LineSiteList sites) {
    int from_entry = -1;
    LIST_FOREACH (site, sites) {
        route.routine = site->routine;
        route.distances =
            graph_distances(arena, map->routines.items[site->routine].graph, site->blocks);
        if (route.distances[ENTRY_BLOCK] != INT_MAX)
            from_entry = route.remaining + route.distances[ENTRY_BLOCK];
        if (goal->routes.count < MOST_ROUTES)
            LIST_PUSH(arena, &goal->routes, route);
    }
    return from_entry;
}

static int route_by_call(Arena *arena, const CounterMap *map, LineGoal *goal, const CodeCall *call,
                         int remaining) {
    GoalRoute route = {call->caller, call->caller->file, call->line,
                       .remaining = remaining + (call->by_pointer ? POINTER_COST : CALL_COST)};
    if (call->caller->kind != CODE_FUNCTION)
        return route.remaining;
    for (int line = call->line; line > call->line - LONGEST_CALL; line--) {
        LineSiteList sites = counter_map_sites(arena, map, route.file, line);
        if (sites.count > 0)
            return add_routes(arena, map, goal, route, sites);
    }
    return -1;
}

static int by_remaining(const void *left, const void *right) {
    return ((const GoalRoute *)left)->remaining - ((const GoalRoute *)right)->remaining;
}

/* Breadth first up the call graph, adding the branches from each entry to its call. */
LineGoal goal_of_sites(Arena *arena, const CounterMap *map, const CodeIndex *index,
                       const char *file, int line, LineSiteList sites) {
    LineGoal goal = {file, line, sites};
    const CodeFunction *own = index ? code_function_at(index, file, line) : NULL;
    int from_entry = add_routes(arena, map, &goal, (GoalRoute){own, file, line}, goal.sites);

    Callee callees[MOST_CALLERS_SEEN] = {{own, MAX(from_entry, 0)}};
    for (int next = 0, count = own != NULL; next < count; next++) {
        LIST_FOREACH (call, callees[next].function->callers) {
            if (goal.routes.count == MOST_ROUTES || call->caller == own)
                continue;
            int remaining = route_by_call(arena, map, &goal, call, callees[next].remaining);
            bool seen = false;
            for (int i = 0; i < count; i++)
                seen |= callees[i].function == call->caller;
            if (remaining >= 0 && !seen && count < MOST_CALLERS_SEEN)
                callees[count++] = (Callee){call->caller, remaining};
        }
    }
    LIST_SORT(goal.routes, by_remaining);
    return goal;
}

LineGoal goal_new(Arena *arena, const CounterMap *map, const CodeIndex *index, const char *file,
                  int line) {
    return goal_of_sites(arena, map, index, file, line, counter_map_sites(arena, map, file, line));
}

const Graph *goal_function(const LineGoal *goal, const CounterMap *map) {
    return map->routines.items[goal->sites.items[0].routine].graph;
}

Distance route_distance(const GoalRoute *route, int block) {
    int distance = route->distances[block];
    return distance == INT_MAX ? FAR : (Distance)CLAMP(route->remaining + distance, 1, FAR - 1);
}

Distance goal_distance(const LineGoal *goal, const CounterMap *map, Coverage *coverage) {
    if (coverage_reaches(coverage, goal->sites))
        return 0;
    Distance nearest = FAR;
    LIST_FOREACH (route, goal->routes) {
        if (route->remaining >= nearest)
            break;
        const int64_t *counts = coverage_blocks(coverage, route->routine);
        int blocks = counts ? map->routines.items[route->routine].graph->block_count : 0;
        for (int block = 0; block < blocks; block++)
            if (counts[block] > 0)
                nearest = MIN(nearest, route_distance(route, block));
    }
    return nearest;
}
