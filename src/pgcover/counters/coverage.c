#include "pgcover/counters/coverage.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { UNTOUCHED, COUNTED, SOLVED } State;

struct Coverage {
    Arena *arena;
    const CounterMap *map;
    int64_t *counters;
    int64_t *arcs;
    int64_t *blocks;
    uint8_t *states;
    IntList touched;
};

/* Most of these pages are never touched, and calloc leaves them unmapped. */
static int64_t *counts_new(Arena *arena, int count) {
    return arena_own(arena, g_new0(int64_t, count), g_free);
}

Coverage *coverage_new(const CounterMap *map) {
    Arena *arena = arena_new();
    return ARENA_MAKE(arena, Coverage, arena, map, counts_new(arena, map->counter_count),
                      counts_new(arena, map->arc_count), counts_new(arena, map->block_count),
                      ARENA_ARRAY(arena, uint8_t, map->routines.count));
}

void coverage_free(Coverage *coverage) {
    if (coverage)
        arena_free(coverage->arena);
}

void coverage_clear(Coverage *coverage) {
    LIST_FOREACH (index, coverage->touched) {
        const Routine *routine = &coverage->map->routines.items[*index];
        memset(coverage->counters + routine->first_counter, 0,
               sizeof(int64_t) * (size_t)routine->graph->counter_count);
        coverage->states[*index] = UNTOUCHED;
    }
    coverage->touched.count = 0;
}

static void count(Coverage *coverage, int counter, int64_t amount) {
    int routine = coverage->map->owners[counter];
    if (amount == 0 || routine < 0)
        return;
    if (coverage->states[routine] == UNTOUCHED)
        LIST_PUSH(coverage->arena, &coverage->touched, routine);
    coverage->states[routine] = COUNTED;
    coverage->counters[counter] += amount;
}

void coverage_add(Coverage *coverage, const Coverage *other) {
    LIST_FOREACH (index, other->touched) {
        const Routine *routine = &coverage->map->routines.items[*index];
        for (int i = 0; i < routine->graph->counter_count; i++)
            count(coverage, routine->first_counter + i,
                  other->counters[routine->first_counter + i]);
    }
}

IntList coverage_routines(const Coverage *coverage) {
    return coverage->touched;
}

const int64_t *coverage_blocks(Coverage *coverage, int routine) {
    const Routine *own = &coverage->map->routines.items[routine];
    if (coverage->states[routine] == UNTOUCHED)
        return NULL;
    if (coverage->states[routine] == COUNTED)
        graph_flow(own->graph, own->order, coverage->counters + own->first_counter,
                   coverage->arcs + own->first_arc, coverage->blocks + own->first_block);
    coverage->states[routine] = SOLVED;
    return coverage->blocks + own->first_block;
}

bool coverage_reaches(Coverage *coverage, LineSiteList sites) {
    LIST_FOREACH (site, sites) {
        const int64_t *blocks = coverage_blocks(coverage, site->routine);
        for (int i = 0; blocks && i < site->blocks.count; i++)
            if (blocks[site->blocks.items[i]] > 0)
                return true;
    }
    return false;
}

int64_t coverage_line_count(Coverage *coverage, LineSiteList sites) {
    int64_t total = 0;
    LIST_FOREACH (site, sites) {
        const Routine *routine = &coverage->map->routines.items[site->routine];
        const int64_t *blocks = coverage_blocks(coverage, site->routine);
        if (blocks && site->whole)
            total +=
                graph_line_count(routine->graph, site->blocks, coverage->arcs + routine->first_arc);
        for (int i = 0; blocks && !site->whole && i < site->blocks.count; i++)
            total += blocks[site->blocks.items[i]];
    }
    return MAX(total, 0);
}

bool coverage_save(const Coverage *coverage, const char *path, Error *error) {
    return file_write_bytes(path, coverage->counters,
                            sizeof(int64_t) * (size_t)coverage->map->counter_count, error);
}

bool coverage_load(Coverage *coverage, const char *path, Error *error) {
    g_autofree int64_t *counters = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, (char **)&counters, &size, NULL) ||
        size != sizeof(int64_t) * (size_t)coverage->map->counter_count)
        return error_set(error, ERROR_SYSTEM, "%s does not hold this build's counters", path);
    for (int i = 0; i < coverage->map->counter_count; i++)
        count(coverage, i, counters[i]);
    return true;
}

struct CounterFiles {
    const CounterMap *map;
    int64_t **counters; /* for each binary */
};

static int64_t *map_new_file(const char *path, size_t size, Error *error) {
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    /* The programs may run as another user. The folders above keep everyone else out. */
    bool ready = file >= 0 && fchmod(file, 0666) == 0;
    /* On a full disk, a store into a sparse file would kill the program that counts. */
    if (ready) {
        errno = posix_fallocate(file, 0, (off_t)size);
        ready = errno == 0;
    }
    void *mapped = ready ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : NULL;
    if (!mapped || mapped == MAP_FAILED)
        error_set(error, ERROR_SYSTEM, "cannot make %s: %s", path, g_strerror(errno));
    if (file >= 0)
        close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

CounterFiles *counter_files_open(const CounterMap *map, const char *folder, Error *error) {
    if (!folder_make(folder, error))
        return NULL;
    g_autoptr(CounterFiles) files = g_new0(CounterFiles, 1);
    *files = (CounterFiles){map, g_new0(int64_t *, map->binaries.count)};
    for (int i = 0; i < map->binaries.count; i++) {
        g_autofree char *path = g_build_filename(folder, map->binaries.items[i].name, NULL);
        if (!(files->counters[i] = map_new_file(path, map->binaries.items[i].size, error)))
            return NULL;
    }
    return g_steal_pointer(&files);
}

void counter_files_close(CounterFiles *files) {
    if (!files)
        return;
    for (int i = 0; i < files->map->binaries.count; i++)
        if (files->counters[i])
            munmap(files->counters[i], files->map->binaries.items[i].size);
    g_free(files->counters);
    g_free(files);
}

void counter_files_drain(CounterFiles *files, Coverage *coverage) {
    enum { STRIDE = 32 }; /* files are whole pages, so a stride never passes the end */
    static const int64_t ZEROES[STRIDE];
    for (int b = 0; b < files->map->binaries.count; b++) {
        const Binary *binary = &files->map->binaries.items[b];
        int64_t *counters = files->counters[b];
        for (int start = 0; start < binary->counter_count; start += STRIDE) {
            if (memcmp(counters + start, ZEROES, sizeof ZEROES) == 0)
                continue;
            for (int i = start; i < MIN(start + STRIDE, binary->counter_count); i++) {
                if (__atomic_load_n(&counters[i], __ATOMIC_RELAXED) == 0)
                    continue;
                int64_t amount = __atomic_exchange_n(&counters[i], 0, __ATOMIC_RELAXED);
                if (coverage)
                    count(coverage, binary->first_counter + i, amount);
            }
        }
    }
}
