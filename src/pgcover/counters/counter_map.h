/* Where each function of an instrumented build keeps its counters, and which lines they tell of. */
#pragma once

#include "pgcover/counters/graph.h"

/* A program or shared library. */
typedef struct {
    const char *name; /* of its file of counters */
    size_t size;      /* of that file */
    int first_counter;
    int counter_count;
    const char *path; /* relative to the tree */
} Binary;

/* A function as linked into one binary. Counters, arcs and blocks are numbered across the map. */
typedef struct {
    const Graph *graph;
    FlowOrder order;
    int binary;
    int first_counter;
    int first_arc;
    int first_block;
} Routine;

/* Never changes once loaded, so threads may share it. */
typedef struct {
    LIST(Binary) binaries;
    LIST(Routine) routines;
    int *owners; /* for each counter its routine, or -1 */
    int counter_count;
    int arc_count;
    int block_count;
    GHashTable *by_file; /* from an interned path to an IntList of the routines with lines there */
    Arena *arena;
} CounterMap;

/* Reads the link maps and notes under the root of a built tree. NULL on failure. */
CounterMap *counter_map_load(Arena *parent, const char *root, Error *error);

/* The routines with code from a file; none if the file was not compiled. */
IntList counter_map_routines(const CounterMap *map, const char *file);

/* The blocks of one routine that decide whether a line ran. */
typedef struct {
    int routine;
    IntList blocks;
    bool whole; /* the blocks end on this line, rather than pass through it */
} LineSite;

typedef LIST(LineSite) LineSiteList;

/* None if the line is not executable. */
LineSiteList counter_map_sites(Arena *arena, const CounterMap *map, const char *file, int line);

typedef LIST(LineSiteList) BranchSitesList;

/* For each way out of each decision that ends on the line, the blocks entered by it alone. */
BranchSitesList counter_map_branches(Arena *arena, const CounterMap *map, const char *file,
                                     int line);
