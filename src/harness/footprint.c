#include "harness/footprint.h"

#include "base/files.h"
#include "base/random.h"

/* Part of each file's name: raise it when the format changes. */
enum { FOOTPRINT_VERSION = 1 };

/* A mark is a hash of a function's name, alone or with its shape and one of these or a block. */
enum { ANY_SHAPE = -2, THIS_SHAPE = -1 };

/* The file: this, and then the marks in rising order. */
typedef struct {
    uint32_t build;
    uint32_t milliseconds;
} Header;

struct Footprint {
    const Build *build;
    Header header;
    LIST(uint32_t) marks;
};

static uint32_t mark_of(const Graph *graph, int block) {
    Random mixer = {(uint64_t)g_str_hash(graph->name) << 32 | g_str_hash(graph->file)};
    mixer.state = random_next(&mixer) ^
                  ((uint64_t)(block == ANY_SHAPE ? 0 : graph->shape) << 32 | (uint32_t)block);
    return (uint32_t)random_next(&mixer);
}

static int by_value(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static const Graph *graph_of(const Footprint *footprint, int routine) {
    return footprint->build->atlas->routines.items[routine].graph;
}

static bool has(const Footprint *footprint, int routine, int block) {
    uint32_t mark = mark_of(graph_of(footprint, routine), block);
    return footprint->marks.count > 0 &&
           bsearch(&mark, footprint->marks.items, (size_t)footprint->marks.count, sizeof mark,
                   by_value);
}

static const char *path_of(Arena *arena, const Build *build, const HarnessTest *test) {
    const char *key = arena_printf(arena, "%d\n%s\n%s", FOOTPRINT_VERSION,
                                   test->settings ? test->settings : "", test->text);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
    return arena_printf(arena, "%s/footprints/%s", build->folder, digest);
}

Footprint *footprint_record(Arena *arena, const Build *build, const HarnessTest *test,
                            const Showing *showing) {
    Footprint *footprint = ARENA_NEW(arena, Footprint);
    *footprint = (Footprint){build, {g_str_hash(build->id), (uint32_t)(showing->seconds * 1000)}};
    IntList routines = showing->passed ? tally_routines(showing->tally) : (IntList){0};
    LIST_FOREACH (routine, routines) {
        const int64_t *counts = tally_blocks(showing->tally, *routine);
        const Graph *graph = graph_of(footprint, *routine);
        for (int block = ANY_SHAPE; block < graph->block_count; block++)
            if (block < 0 || counts[block] > 0)
                LIST_PUSH(arena, &footprint->marks, mark_of(graph, block));
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)&footprint->header, sizeof(Header));
    if (footprint->marks.count > 0) {
        qsort(footprint->marks.items, (size_t)footprint->marks.count, sizeof(uint32_t), by_value);
        g_byte_array_append(bytes, (const guint8 *)footprint->marks.items,
                            (guint)footprint->marks.count * sizeof(uint32_t));
    }
    Error ignored = {0};
    if (test)
        file_write_bytes(path_of(arena, build, test), bytes->data, bytes->len, &ignored);
    return footprint;
}

Footprint *footprint_load(Arena *arena, const Build *build, const HarnessTest *test) {
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path_of(arena, build, test), &bytes, &size, NULL) ||
        size < sizeof(Header))
        return NULL;
    Footprint *footprint = ARENA_NEW(arena, Footprint);
    footprint->build = build;
    memcpy(&footprint->header, bytes, sizeof(Header));
    footprint->marks.items = arena_copy(arena, bytes + sizeof(Header), size - sizeof(Header));
    footprint->marks.count = (int)((size - sizeof(Header)) / sizeof(uint32_t));
    /* A failure may have been the fault of the code as it was then. */
    return footprint->marks.count > 0 || footprint->header.build == g_str_hash(build->id)
               ? footprint
               : NULL;
}

double footprint_seconds(const Footprint *footprint) {
    return footprint->header.milliseconds / 1000.0;
}

static bool entered_other_shape(const Footprint *footprint, int routine) {
    return has(footprint, routine, ANY_SHAPE) && !has(footprint, routine, THIS_SHAPE);
}

static bool reached(const Footprint *footprint, const Goal *goal) {
    LIST_FOREACH (spot, goal->spots)
        LIST_FOREACH (block, spot->blocks)
            if (has(footprint, spot->routine, *block))
                return true;
    return false;
}

Distance footprint_distance(const Footprint *footprint, const Goal *goal) {
    Distance nearest = reached(footprint, goal) ? 0 : FAR;
    LIST_FOREACH (approach, goal->approaches) {
        if (approach->handicap >= nearest || !has(footprint, approach->routine, ANY_SHAPE))
            continue;
        if (entered_other_shape(footprint, approach->routine))
            nearest = (Distance)(approach->handicap + 1);
        for (int block = 0; block < graph_of(footprint, approach->routine)->block_count; block++)
            if (approach_distance(approach, block) < nearest &&
                has(footprint, approach->routine, block))
                nearest = approach_distance(approach, block);
    }
    return nearest;
}

bool footprint_may_reach(const Footprint *footprint, const Goal *goal) {
    bool rebuilt = footprint->header.build != g_str_hash(footprint->build->id);
    LIST_FOREACH (approach, goal->approaches)
        if (rebuilt &&
            (approach->handicap == 0 ? has(footprint, approach->routine, ANY_SHAPE)
                                     : entered_other_shape(footprint, approach->routine)))
            return true;
    return reached(footprint, goal);
}
