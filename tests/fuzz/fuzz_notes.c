/* gcc's coverage notes (.gcno), and all that is worked out from their graphs. */
#include "fuzz.h"
#include "pgcover/counters/graph.h"

enum { MOST_WALKED_BLOCKS = 1000 };

static void walk(Arena *arena, const Graph *graph) {
    int64_t *counters = ARENA_ARRAY(arena, int64_t, graph->counter_count);
    int64_t *arcs = ARENA_ARRAY(arena, int64_t, graph->arcs.count);
    int64_t *blocks = ARENA_ARRAY(arena, int64_t, graph->block_count);
    for (int i = 0; i < graph->counter_count; i++)
        counters[i] = i % 3;
    graph_flow(graph, graph_flow_order(arena, graph), counters, arcs, blocks);
    IntList mentioned = {0};
    LIST_FOREACH (mention, graph->mentions)
        if (!LIST_HAS(mentioned, mention->block))
            LIST_PUSH(arena, &mentioned, mention->block);
    graph_line_count(graph, mentioned, arcs);
    const int *distances = graph_distances(arena, graph, mentioned);
    LIST_FOREACH (block, mentioned)
        g_assert_cmpint(distances[*block], ==, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    GraphList graphs = {0};
    Error error = {0};
    fuzz_check_outcome(graphs_parse(arena, bytes, size, "src", &graphs, &error), &error);
    LIST_FOREACH (graph, graphs)
        if (error.kind == ERROR_NONE && graph->block_count <= MOST_WALKED_BLOCKS)
            walk(arena, graph);
    return 0;
}
