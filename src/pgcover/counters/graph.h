/* The flow graphs that gcc writes beside an object file (.gcno), and what their counters mean. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

enum { ENTRY_BLOCK = 0, EXIT_BLOCK = 1 };

typedef struct {
    int from;
    int to;
    int counter;  /* -1 if its count follows from the others */
    bool fake;    /* stands for a call that does not return */
    bool decided; /* one of several ways on from its block, and the only way into the next */
} Arc;

/* A block holds code of a line. */
typedef struct {
    const char *file; /* interned, and relative to the tree where it lies inside */
    int line;
    int block;
    bool ends_block;
} Mention;

typedef struct {
    const char *name;
    const char *file; /* as in Mention */
    int first_line;
    int last_line;
    uint32_t shape; /* a checksum of the arcs */
    int block_count;
    int first_added_block; /* those from here on hold no code, and only stand for an arc */
    int counter_count;
    LIST(Arc) arcs;
    LIST(Mention) mentions;
} Graph;

typedef LIST(Graph) GraphList;

/* Reads the notes of gcc 9 or later. `folder` is where they lie, relative to the tree. */
bool graphs_parse(Arena *arena, const uint8_t *bytes, size_t size, const char *folder,
                  GraphList *graphs, Error *error);

/* The order in which the arcs without a counter can be worked out. */
typedef struct {
    int arc;
    bool at_source; /* the other arcs of its source are known by then; else those of its end */
} FlowStep;

typedef LIST(FlowStep) FlowOrder;

FlowOrder graph_flow_order(Arena *arena, const Graph *graph);

/* Fills in how often each arc was taken and each block entered. */
void graph_flow(const Graph *graph, FlowOrder order, const int64_t *counters, int64_t *arcs,
                int64_t *blocks);

/* How often control came to the line that these blocks make up, or went round within it. */
int64_t graph_line_count(const Graph *graph, IntList own, const int64_t *arcs);

/* For each block, the fewest decisions between it and one of `goals`; INT_MAX for no way. */
int *graph_distances(Arena *arena, const Graph *graph, IntList goals);
