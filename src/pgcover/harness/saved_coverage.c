#include "pgcover/harness/saved_coverage.h"

#include "base/files.h"
#include "base/random.h"

/* Part of each file's name: raise it when the format changes. */
enum { FORMAT_VERSION = 1 };

/* A mark is a hash of a function's name, alone or with its shape and one of these or a block. */
enum { ANY_SHAPE = -2, THIS_SHAPE = -1 };

/* The file: this, and then the marks in rising order. */
typedef struct {
    uint32_t build;
    uint32_t milliseconds;
} Header;

struct SavedCoverage {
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

static const Graph *graph_of(const SavedCoverage *saved, int routine) {
    return saved->build->map->routines.items[routine].graph;
}

static bool has(const SavedCoverage *saved, int routine, int block) {
    uint32_t mark = mark_of(graph_of(saved, routine), block);
    return saved->marks.count > 0 &&
           bsearch(&mark, saved->marks.items, (size_t)saved->marks.count, sizeof mark, by_value);
}

static const char *path_of(Arena *arena, const Build *build, const HarnessTest *test) {
    const char *key =
        arena_printf(arena, "%d\n%s\n%s", FORMAT_VERSION, test->settings ?: "", test->text);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
    return arena_printf(arena, "%s/footprints/%s", build->folder, digest);
}

SavedCoverage *saved_coverage_record(Arena *arena, const Build *build, const HarnessTest *test,
                                     const TapResult *result) {
    SavedCoverage *saved = ARENA_MAKE(arena, SavedCoverage, build,
                                      {g_str_hash(build->id), (uint32_t)(result->seconds * 1000)});
    IntList routines = result->passed ? coverage_routines(result->coverage) : (IntList){0};
    LIST_FOREACH (routine, routines) {
        const int64_t *counts = coverage_blocks(result->coverage, *routine);
        const Graph *graph = graph_of(saved, *routine);
        for (int block = ANY_SHAPE; block < graph->block_count; block++)
            if (block < 0 || counts[block] > 0)
                LIST_PUSH(arena, &saved->marks, mark_of(graph, block));
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)&saved->header, sizeof(Header));
    if (saved->marks.count > 0) {
        LIST_SORT(saved->marks, by_value);
        g_byte_array_append(bytes, (const guint8 *)saved->marks.items,
                            (guint)saved->marks.count * sizeof(uint32_t));
    }
    Error ignored = {0};
    if (test)
        file_write_bytes(path_of(arena, build, test), bytes->data, bytes->len, &ignored);
    return saved;
}

SavedCoverage *saved_coverage_load(Arena *arena, const Build *build, const HarnessTest *test) {
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path_of(arena, build, test), &bytes, &size, NULL) ||
        size < sizeof(Header))
        return NULL;
    SavedCoverage *saved = ARENA_NEW(arena, SavedCoverage);
    saved->build = build;
    memcpy(&saved->header, bytes, sizeof(Header));
    saved->marks.items = arena_copy(arena, bytes + sizeof(Header), size - sizeof(Header));
    saved->marks.count = (int)((size - sizeof(Header)) / sizeof(uint32_t));
    /* A failure may have been the fault of the code as it was then. */
    return saved->marks.count > 0 || saved->header.build == g_str_hash(build->id) ? saved : NULL;
}

double saved_coverage_seconds(const SavedCoverage *saved) {
    return saved->header.milliseconds / 1000.0;
}

static bool entered_other_shape(const SavedCoverage *saved, int routine) {
    return has(saved, routine, ANY_SHAPE) && !has(saved, routine, THIS_SHAPE);
}

static bool reached(const SavedCoverage *saved, const LineGoal *goal) {
    return LIST_ANY(site, goal->sites,
                    LIST_ANY(block, site->blocks, has(saved, site->routine, *block)));
}

Distance saved_coverage_distance(const SavedCoverage *saved, const LineGoal *goal) {
    Distance nearest = reached(saved, goal) ? 0 : FAR;
    LIST_FOREACH (route, goal->routes) {
        if (route->remaining >= nearest || !has(saved, route->routine, ANY_SHAPE))
            continue;
        if (entered_other_shape(saved, route->routine))
            nearest = (Distance)(route->remaining + 1);
        for (int block = 0; block < graph_of(saved, route->routine)->block_count; block++)
            if (route_distance(route, block) < nearest && has(saved, route->routine, block))
                nearest = route_distance(route, block);
    }
    return nearest;
}

bool saved_coverage_may_reach(const SavedCoverage *saved, const LineGoal *goal) {
    bool rebuilt = saved->header.build != g_str_hash(saved->build->id);
    return LIST_ANY(route, goal->routes,
                    rebuilt &&
                        (route->remaining == 0 ? has(saved, route->routine, ANY_SHAPE)
                                               : entered_other_shape(saved, route->routine))) ||
           reached(saved, goal);
}
