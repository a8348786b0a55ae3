#include "counters/tally.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { UNTOUCHED, COUNTED, SOLVED } State;

struct Tally {
    Arena *arena;
    const Atlas *atlas;
    int64_t *counters;
    int64_t *arcs;
    int64_t *blocks;
    uint8_t *states;
    IntList touched;
};

Tally *tally_new(const Atlas *atlas) {
    Arena *arena = arena_new();
    Tally *tally = ARENA_NEW(arena, Tally);
    /* Most of these pages are never touched, and calloc leaves them unmapped. */
    *tally = (Tally){
        .arena = arena,
        .atlas = atlas,
        .counters = g_new0(int64_t, atlas->counter_count),
        .arcs = g_new0(int64_t, atlas->arc_count),
        .blocks = g_new0(int64_t, atlas->block_count),
        .states = ARENA_ARRAY(arena, uint8_t, atlas->routines.count),
    };
    return tally;
}

void tally_free(Tally *tally) {
    if (!tally)
        return;
    g_free(tally->counters);
    g_free(tally->arcs);
    g_free(tally->blocks);
    arena_free(tally->arena);
}

void tally_clear(Tally *tally) {
    LIST_FOREACH (index, tally->touched) {
        const Routine *routine = &tally->atlas->routines.items[*index];
        memset(tally->counters + routine->first_counter, 0,
               sizeof(int64_t) * (size_t)routine->graph->counter_count);
        tally->states[*index] = UNTOUCHED;
    }
    tally->touched.count = 0;
}

static void count(Tally *tally, int counter, int64_t amount) {
    int routine = tally->atlas->owners[counter];
    if (amount == 0 || routine < 0)
        return;
    if (tally->states[routine] == UNTOUCHED)
        LIST_PUSH(tally->arena, &tally->touched, routine);
    tally->states[routine] = COUNTED;
    tally->counters[counter] += amount;
}

void tally_add(Tally *tally, const Tally *other) {
    LIST_FOREACH (index, other->touched) {
        const Routine *routine = &tally->atlas->routines.items[*index];
        for (int i = 0; i < routine->graph->counter_count; i++)
            count(tally, routine->first_counter + i, other->counters[routine->first_counter + i]);
    }
}

IntList tally_routines(const Tally *tally) {
    return tally->touched;
}

const int64_t *tally_blocks(Tally *tally, int routine) {
    const Routine *own = &tally->atlas->routines.items[routine];
    if (tally->states[routine] == UNTOUCHED)
        return NULL;
    if (tally->states[routine] == COUNTED)
        graph_flow(own->graph, own->order, tally->counters + own->first_counter,
                   tally->arcs + own->first_arc, tally->blocks + own->first_block);
    tally->states[routine] = SOLVED;
    return tally->blocks + own->first_block;
}

bool tally_reaches(Tally *tally, SpotList spots) {
    LIST_FOREACH (spot, spots) {
        const int64_t *blocks = tally_blocks(tally, spot->routine);
        for (int i = 0; blocks && i < spot->blocks.count; i++)
            if (blocks[spot->blocks.items[i]] > 0)
                return true;
    }
    return false;
}

int64_t tally_line_count(Tally *tally, SpotList spots) {
    int64_t total = 0;
    LIST_FOREACH (spot, spots) {
        const Routine *routine = &tally->atlas->routines.items[spot->routine];
        const int64_t *blocks = tally_blocks(tally, spot->routine);
        if (blocks && spot->whole)
            total +=
                graph_line_count(routine->graph, spot->blocks, tally->arcs + routine->first_arc);
        for (int i = 0; blocks && !spot->whole && i < spot->blocks.count; i++)
            total += blocks[spot->blocks.items[i]];
    }
    return MAX(total, 0);
}

bool tally_save(const Tally *tally, const char *path, Error *error) {
    return file_write_bytes(path, tally->counters,
                            sizeof(int64_t) * (size_t)tally->atlas->counter_count, error);
}

bool tally_load(Tally *tally, const char *path, Error *error) {
    g_autofree int64_t *counters = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, (char **)&counters, &size, NULL) ||
        size != sizeof(int64_t) * (size_t)tally->atlas->counter_count)
        return error_set(error, ERROR_SYSTEM, "%s does not hold this build's counters", path);
    for (int i = 0; i < tally->atlas->counter_count; i++)
        count(tally, i, counters[i]);
    return true;
}

struct Meter {
    const Atlas *atlas;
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

Meter *meter_open(const Atlas *atlas, const char *folder, Error *error) {
    if (!folder_make(folder, error))
        return NULL;
    g_autoptr(Meter) meter = g_new0(Meter, 1);
    *meter = (Meter){atlas, g_new0(int64_t *, atlas->binaries.count)};
    for (int i = 0; i < atlas->binaries.count; i++) {
        g_autofree char *path = g_build_filename(folder, atlas->binaries.items[i].name, NULL);
        if (!(meter->counters[i] = map_new_file(path, atlas->binaries.items[i].size, error)))
            return NULL;
    }
    return g_steal_pointer(&meter);
}

void meter_close(Meter *meter) {
    if (!meter)
        return;
    for (int i = 0; i < meter->atlas->binaries.count; i++)
        if (meter->counters[i])
            munmap(meter->counters[i], meter->atlas->binaries.items[i].size);
    g_free(meter->counters);
    g_free(meter);
}

void meter_drain(Meter *meter, Tally *tally) {
    enum { STRIDE = 32 }; /* files are whole pages, so a stride never passes the end */
    static const int64_t ZEROES[STRIDE];
    for (int b = 0; b < meter->atlas->binaries.count; b++) {
        const Binary *binary = &meter->atlas->binaries.items[b];
        int64_t *counters = meter->counters[b];
        for (int start = 0; start < binary->counter_count; start += STRIDE) {
            if (memcmp(counters + start, ZEROES, sizeof ZEROES) == 0)
                continue;
            for (int i = start; i < MIN(start + STRIDE, binary->counter_count); i++) {
                if (__atomic_load_n(&counters[i], __ATOMIC_RELAXED) == 0)
                    continue;
                int64_t amount = __atomic_exchange_n(&counters[i], 0, __ATOMIC_RELAXED);
                if (tally)
                    count(tally, binary->first_counter + i, amount);
            }
        }
    }
}
