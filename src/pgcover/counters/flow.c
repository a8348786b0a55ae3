/*
 * gcc counts only the arcs outside a spanning tree of each graph. What flows into a block flows out
 * of it, so the others follow, from the leaves inwards. The entry and the exit count as one block.
 */
#include "pgcover/counters/graph.h"

#include <limits.h>

static int node_of(int block) {
    return block == EXIT_BLOCK ? ENTRY_BLOCK : block;
}

FlowOrder graph_flow_order(Arena *arena, const Graph *graph) {
    /* With one unknown arc left at a node, the XOR of their numbers names it. */
    g_autofree int *unknown = g_new0(int, graph->block_count);
    g_autofree int *which = g_new0(int, graph->block_count);
    for (int i = 0; i < graph->arcs.count; i++) {
        const Arc *arc = &graph->arcs.items[i];
        if (arc->counter >= 0)
            continue;
        unknown[node_of(arc->from)]++;
        unknown[node_of(arc->to)]++;
        which[node_of(arc->from)] ^= i;
        which[node_of(arc->to)] ^= i;
    }
    FlowOrder order = {0};
    for (int leaf = 0; leaf < graph->block_count; leaf++) {
        for (int node = leaf; node != ENTRY_BLOCK && unknown[node] == 1;) {
            int index = which[node];
            const Arc *arc = &graph->arcs.items[index];
            LIST_PUSH(arena, &order, (FlowStep){index, arc->from == node});
            unknown[node] = 0;
            node = node_of(arc->from == node ? arc->to : arc->from);
            unknown[node]--;
            which[node] ^= index;
        }
    }
    return order;
}

void graph_flow(const Graph *graph, FlowOrder order, const int64_t *counters, int64_t *arcs,
                int64_t *blocks) {
    int64_t *surplus = blocks; /* what is known to flow in, less what is known to flow out */
    memset(surplus, 0, sizeof *surplus * (size_t)graph->block_count);
    for (int i = 0; i < graph->arcs.count; i++) {
        const Arc *arc = &graph->arcs.items[i];
        arcs[i] = arc->counter >= 0 ? counters[arc->counter] : 0;
        surplus[arc->to] += arcs[i];
        surplus[arc->from] -= arcs[i];
    }
    LIST_FOREACH (step, order) {
        const Arc *arc = &graph->arcs.items[step->arc];
        int64_t count = step->at_source ? surplus[arc->from] : -surplus[arc->to];
        arcs[step->arc] = count;
        surplus[arc->to] += count;
        surplus[arc->from] -= count;
    }
    memset(blocks, 0, sizeof *blocks * (size_t)graph->block_count);
    for (int i = 0; i < graph->arcs.count; i++) {
        blocks[graph->arcs.items[i].to] += arcs[i];
        if (graph->arcs.items[i].from == ENTRY_BLOCK)
            blocks[ENTRY_BLOCK] += arcs[i];
    }
}

typedef struct {
    const Graph *graph;
    bool *unseen;  /* the line's blocks that this walk has not been through */
    int64_t *left; /* of each arc's count */
    int start;
} Round;

/* Takes up to `most` off the arcs of one way back to the start, and says how much. */
static int64_t take_round(Round *round, int block, int64_t most) {
    for (int i = 0; i < round->graph->arcs.count; i++) {
        const Arc *arc = &round->graph->arcs.items[i];
        if (arc->from != block || round->left[i] <= 0)
            continue;
        int64_t taken = MIN(most, round->left[i]);
        if (arc->to != round->start) {
            if (!round->unseen[arc->to])
                continue;
            round->unseen[arc->to] = false;
            taken = take_round(round, arc->to, taken);
        }
        round->left[i] -= taken;
        if (taken > 0)
            return taken;
    }
    return 0;
}

/*
 * As gcov does: the arcs into the line's blocks, and then the cycles among them, taken one by one.
 */
int64_t graph_line_count(const Graph *graph, IntList own, const int64_t *arcs) {
    g_autoptr(Arena) arena = arena_new();
    IntList blocks = {0};
    LIST_APPEND(arena, &blocks, own);
    LIST_FOREACH (arc, graph->arcs)
        if (arc->to >= graph->first_added_block && LIST_HAS(own, arc->from))
            LIST_PUSH(arena, &blocks, arc->to);
    int64_t count = 0;
    for (int i = 0; i < graph->arcs.count; i++) {
        const Arc *arc = &graph->arcs.items[i];
        if (LIST_HAS(blocks, arc->to) && !LIST_HAS(blocks, arc->from))
            count += arcs[i];
    }
    g_autofree bool *unseen = g_new0(bool, graph->block_count);
    g_autofree int64_t *left = g_memdup2(arcs, sizeof *arcs * (size_t)graph->arcs.count);
    LIST_FOREACH (start, blocks) {
        for (int64_t taken = 1; taken > 0; count += taken) {
            LIST_FOREACH (block, blocks)
                unseen[*block] = true;
            taken = take_round(&(Round){graph, unseen, left, *start}, *start, INT64_MAX);
        }
    }
    return count;
}

int *graph_distances(Arena *arena, const Graph *graph, IntList goals) {
    int *distances = ARENA_ARRAY(arena, int, graph->block_count);
    for (int i = 0; i < graph->block_count; i++)
        distances[i] = INT_MAX;
    LIST_FOREACH (goal, goals)
        distances[*goal] = 0;
    /* Arcs are in source order, so a backward pass settles all but loops. */
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = graph->arcs.count - 1; i >= 0; i--) {
            const Arc *arc = &graph->arcs.items[i];
            if (distances[arc->to] == INT_MAX)
                continue;
            int distance = distances[arc->to] + (arc->decided || arc->fake);
            changed |= distance < distances[arc->from];
            distances[arc->from] = MIN(distances[arc->from], distance);
        }
    }
    return distances;
}
