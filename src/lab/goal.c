#include "lab/goal.h"

#include <limits.h>

enum {
    MOST_APPROACHES = 24,
    MOST_CALLERS_SEEN = 60,
    CALL_COST = 4,
    POINTER_COST = 12, /* taking a function's address says little about whether it is called */
    LONGEST_CALL = 8,  /* in lines: only its first has a counter */
};

typedef struct {
    const CodeFunction *function;
    int handicap; /* for a run that has entered it */
} Callee;

/* Returns the distance of a run that has only just entered the function; -1 with no spot. */
static int add_approaches(Arena *arena, const Atlas *atlas, Goal *goal, Approach approach,
                          SpotList spots) {
    int from_entry = -1;
    LIST_FOREACH (spot, spots) {
        approach.routine = spot->routine;
        approach.distances =
            graph_distances(arena, atlas->routines.items[spot->routine].graph, spot->blocks);
        if (approach.distances[ENTRY_BLOCK] != INT_MAX)
            from_entry = approach.handicap + approach.distances[ENTRY_BLOCK];
        if (goal->approaches.count < MOST_APPROACHES)
            LIST_PUSH(arena, &goal->approaches, approach);
    }
    return from_entry;
}

static int approach_by_call(Arena *arena, const Atlas *atlas, Goal *goal, const CodeCall *call,
                            int handicap) {
    Approach approach = {call->caller, call->caller->file, call->line,
                         .handicap = handicap + (call->by_pointer ? POINTER_COST : CALL_COST)};
    if (call->caller->kind != CODE_FUNCTION)
        return approach.handicap;
    for (int line = call->line; line > call->line - LONGEST_CALL; line--) {
        SpotList spots = atlas_spots(arena, atlas, approach.file, line);
        if (spots.count > 0)
            return add_approaches(arena, atlas, goal, approach, spots);
    }
    return -1;
}

static int by_handicap(const void *left, const void *right) {
    return ((const Approach *)left)->handicap - ((const Approach *)right)->handicap;
}

Goal goal_new(Arena *arena, const Atlas *atlas, const CodeIndex *index, const char *file,
              int line) {
    Goal goal = {file, line, atlas_spots(arena, atlas, file, line)};
    const CodeFunction *own = index ? code_function_at(index, file, line) : NULL;
    int from_entry = add_approaches(arena, atlas, &goal, (Approach){own, file, line}, goal.spots);

    Callee callees[MOST_CALLERS_SEEN] = {{own, MAX(from_entry, 0)}};
    for (int next = 0, count = own != NULL; next < count; next++) {
        LIST_FOREACH (call, callees[next].function->callers) {
            if (goal.approaches.count == MOST_APPROACHES || call->caller == own)
                continue;
            int handicap = approach_by_call(arena, atlas, &goal, call, callees[next].handicap);
            bool seen = false;
            for (int i = 0; i < count; i++)
                seen |= callees[i].function == call->caller;
            if (handicap >= 0 && !seen && count < MOST_CALLERS_SEEN)
                callees[count++] = (Callee){call->caller, handicap};
        }
    }
    if (goal.approaches.count > 1)
        qsort(goal.approaches.items, (size_t)goal.approaches.count, sizeof(Approach), by_handicap);
    return goal;
}

const Graph *goal_function(const Goal *goal, const Atlas *atlas) {
    return atlas->routines.items[goal->spots.items[0].routine].graph;
}

Distance approach_distance(const Approach *approach, int block) {
    int distance = approach->distances[block];
    return distance == INT_MAX ? FAR : (Distance)CLAMP(approach->handicap + distance, 1, FAR - 1);
}

Distance goal_distance(const Goal *goal, const Atlas *atlas, Tally *tally) {
    if (tally_reaches(tally, goal->spots))
        return 0;
    Distance nearest = FAR;
    LIST_FOREACH (approach, goal->approaches) {
        if (approach->handicap >= nearest)
            break;
        const int64_t *counts = tally_blocks(tally, approach->routine);
        int blocks = counts ? atlas->routines.items[approach->routine].graph->block_count : 0;
        for (int block = 0; block < blocks; block++)
            if (counts[block] > 0)
                nearest = MIN(nearest, approach_distance(approach, block));
    }
    return nearest;
}
