#include "pgcover/corpus/hit_index.h"

#include "base/files.h"

/* Raise the version when the format or the way of splitting scripts changes. */
enum { INDEX_VERSION = 3, SLOTS = 6, MOST_FROM_ONE_FILE = 2, NOT_PORTABLE = 100000 };

/* A version, a build's id, the files and the routines. */
#define FILE_TYPE "(ssay)"      /* a path, a digest, and for each statement its flags */
#define ROUTINE_TYPE "(suaiai)" /* a key, a shape, the files that enter it, and its slots */
#define INDEX_TYPE "(usa" FILE_TYPE "a" ROUTINE_TYPE ")"

enum { FAILED = 1, SURPRISES = 2 };

struct HitIndex {
    const CounterMap *map;
    Corpus *corpus;
    int *slots;       /* for each block, SLOTS statements, each plus one, the lightest first */
    int *weights;     /* for each statement */
    uint8_t *entered; /* a bit for each routine and file */
    bool *known_files;
    bool *known_routines;
    GMutex lock;
};

static size_t row_size(const HitIndex *hits) {
    return (size_t)hits->corpus->files.count / 8 + 1;
}

HitIndex *hit_index_new(const CounterMap *map, Corpus *corpus) {
    HitIndex *hits = g_new0(HitIndex, 1);
    *hits = (HitIndex){
        .map = map,
        .corpus = corpus,
        .slots = g_new0(int, (size_t)map->block_count *SLOTS),
        .weights = g_new0(int, corpus->statements.count),
        .known_files = g_new0(bool, corpus->files.count),
        .known_routines = g_new0(bool, map->routines.count),
    };
    hits->entered = g_new0(uint8_t, row_size(hits) * (size_t)map->routines.count);
    return hits;
}

void hit_index_free(HitIndex *hits) {
    if (!hits)
        return;
    g_free(hits->slots);
    g_free(hits->weights);
    g_free(hits->entered);
    g_free(hits->known_files);
    g_free(hits->known_routines);
    g_free(hits);
}

/* A guess at what a statement costs in a case. Only the order of the sums matters. */
static int weight_of(const CorpusStatement *statement) {
    enum { EACH = 4, BYTES_A_POINT = 100, MISSING = 40, LOAD = 20, COMMAND = 10 };
    if (!statement->portable)
        return MISSING;
    return EACH + (int)strlen(statement->portable) / BYTES_A_POINT +
           (statement->portable != statement->text) * LOAD + (statement->text[0] == '\\') * COMMAND;
}

void hit_index_weigh(HitIndex *hits, const Dependencies *deps) {
    /* Far apart, so that almost any plain set-up beats contrib, and that beats other settings. */
    enum { NEEDS_SETTINGS = 5000, NEEDS_CONTRIB = 500 };
    const Corpus *corpus = hits->corpus;
    g_autoptr(Arena) scratch = arena_new();
    g_autofree int *own = g_new(int, corpus->statements.count);
    for (int i = 0; i < corpus->statements.count; i++) {
        own[i] = weight_of(&corpus->statements.items[i]);
        const CorpusSuite *suite = corpus_suite_of(corpus, i);
        int weight = (corpus->statements.items[i].portable ? 0 : NOT_PORTABLE) +
                     (suite->settings ? NEEDS_SETTINGS : 0) +
                     (g_str_has_prefix(suite->folder, "contrib") ? NEEDS_CONTRIB : 0);
        IntList slice = dependencies_slice(scratch, deps, i, i);
        LIST_FOREACH (needed, slice)
            weight += own[*needed];
        hits->weights[i] = weight;
        arena_clear(scratch);
    }
}

int hit_index_weight(const HitIndex *hits, int statement) {
    enum { RAISES_AN_ERROR = 20 }; /* which is most likely beside the point of a case */
    return hits->weights[statement] +
           hits->corpus->statements.items[statement].failed * RAISES_AN_ERROR;
}

static bool is_lighter(const HitIndex *hits, int statement, int other) {
    int difference = hit_index_weight(hits, statement) - hit_index_weight(hits, other);
    return difference < 0 || (difference == 0 && statement < other);
}

/* Statements of one file tend to fail to be cut out for the same reason, so no file fills the
 * slots. */
static void offer(HitIndex *hits, int *slots, int statement) {
    if (slots[SLOTS - 1] && !is_lighter(hits, statement, slots[SLOTS - 1] - 1))
        return;
    const CorpusStatement *statements = hits->corpus->statements.items;
    int given_up = SLOTS - 1;
    for (int i = 0, alike = 0; i < SLOTS; i++) {
        if (slots[i] == statement + 1)
            return;
        if (!slots[i] || (statements[slots[i] - 1].file == statements[statement].file &&
                          ++alike == MOST_FROM_ONE_FILE)) {
            given_up = i;
            break;
        }
    }
    if (slots[given_up] && !is_lighter(hits, statement, slots[given_up] - 1))
        return;
    for (; given_up > 0 && is_lighter(hits, statement, slots[given_up - 1] - 1); given_up--)
        slots[given_up] = slots[given_up - 1];
    slots[given_up] = statement + 1;
}

static int *slots_of(const HitIndex *hits, int routine, int block) {
    return hits->slots + (size_t)(hits->map->routines.items[routine].first_block + block) * SLOTS;
}

static int blocks_in(const HitIndex *hits, int routine) {
    return hits->map->routines.items[routine].graph->block_count;
}

static void mark_entered(HitIndex *hits, int file, int routine) {
    hits->entered[row_size(hits) * (size_t)routine + (size_t)file / 8] |= 1U << (file % 8);
}

void hit_index_record(HitIndex *hits, int statement, Coverage *coverage) {
    IntList routines = coverage_routines(coverage);
    LIST_FOREACH (routine, routines)
        coverage_blocks(coverage, *routine); /* the slow part, outside the lock */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&hits->lock);
    LIST_FOREACH (routine, routines) {
        const int64_t *counts = coverage_blocks(coverage, *routine);
        mark_entered(hits, hits->corpus->statements.items[statement].file, *routine);
        for (int block = 0, end = blocks_in(hits, *routine); block < end; block++)
            if (counts[block] > 0)
                offer(hits, slots_of(hits, *routine, block), statement);
    }
}

static int by_nearness(const void *left, const void *right, void *context) {
    const CorpusMatch *a = left;
    const CorpusMatch *b = right;
    if (a->distance != b->distance)
        return a->distance - b->distance;
    return a->statement == b->statement                      ? 0
           : is_lighter(context, a->statement, b->statement) ? -1
                                                             : 1;
}

static void add_matches(Arena *arena, const HitIndex *hits, const int *slots, Distance distance,
                        CorpusMatchList *matches) {
    for (int i = 0; i < SLOTS && slots[i] && distance != FAR; i++)
        if (hits->corpus->statements.items[slots[i] - 1].portable)
            LIST_PUSH(arena, matches, (CorpusMatch){slots[i] - 1, distance});
}

CorpusMatchList hit_index_nearest(Arena *arena, const HitIndex *hits, const LineGoal *goal,
                                  int most) {
    g_autoptr(Arena) scratch = arena_new();
    CorpusMatchList all = {0};
    LIST_FOREACH (site, goal->sites)
        LIST_FOREACH (block, site->blocks)
            add_matches(scratch, hits, slots_of(hits, site->routine, *block), 0, &all);
    LIST_FOREACH (route, goal->routes)
        for (int block = 0; block < blocks_in(hits, route->routine); block++)
            add_matches(scratch, hits, slots_of(hits, route->routine, block),
                        route_distance(route, block), &all);
    LIST_SORT_WITH(all, by_nearness, hits);
    CorpusMatchList best = {0};
    LIST_FOREACH (match, all) {
        bool wanted = best.count < most;
        LIST_FOREACH (taken, best)
            wanted &= taken->statement != match->statement;
        if (wanted)
            LIST_PUSH(arena, &best, *match);
    }
    return best;
}

bool hit_index_has(const HitIndex *hits, LineSiteList sites) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new((GMutex *)&hits->lock);
    return LIST_ANY(site, sites,
                    LIST_ANY(block, site->blocks, *slots_of(hits, site->routine, *block)));
}

bool hit_index_enters(const HitIndex *hits, int routine) {
    LineSite entry = {routine, {(int[]){ENTRY_BLOCK}, 1}};
    return hit_index_has(hits, (LineSiteList){&entry, 1});
}

bool hit_index_knows_file(const HitIndex *hits, int file) {
    return hits->known_files[file];
}

void hit_index_mark_file(HitIndex *hits, int file) {
    hits->known_files[file] = true;
}

bool hit_index_file_enters(const HitIndex *hits, int file, int routine) {
    return hits->entered[row_size(hits) * (size_t)routine + (size_t)file / 8] >> (file % 8) & 1;
}

bool hit_index_knew_routine(const HitIndex *hits, int routine) {
    return hits->known_routines[routine];
}

void hit_index_forget(HitIndex *hits, int routine) {
    memset(slots_of(hits, routine, 0), 0, sizeof(int) * SLOTS * (size_t)blocks_in(hits, routine));
}

/* Names for the routines that hold across builds. Copies of an inline function are numbered. */
static const char **routine_keys(Arena *arena, const CounterMap *map) {
    const char **keys = ARENA_ARRAY(arena, const char *, map->routines.count);
    g_autoptr(GHashTable) copies = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < map->routines.count; i++) {
        const Routine *routine = &map->routines.items[i];
        char *name = arena_printf(arena, "%s %s %s", map->binaries.items[routine->binary].name,
                                  routine->graph->file, routine->graph->name);
        int copy = GPOINTER_TO_INT(g_hash_table_lookup(copies, name));
        g_hash_table_insert(copies, name, GINT_TO_POINTER(copy + 1));
        keys[i] = arena_printf(arena, "%s %d", name, copy);
    }
    return keys;
}

static GVariant *ints_variant(const int *items, size_t count) {
    return g_variant_new_fixed_array(G_VARIANT_TYPE_INT32, items, count, sizeof(int));
}

static GVariant *file_variant(Arena *arena, const HitIndex *hits, int index) {
    const CorpusFile *file = &hits->corpus->files.items[index];
    int count = file->end_statement - file->first_statement;
    uint8_t *flags = ARENA_ARRAY(arena, uint8_t, count);
    for (int i = 0; i < count; i++) {
        const CorpusStatement *statement =
            &hits->corpus->statements.items[file->first_statement + i];
        flags[i] = statement->failed * FAILED | statement->surprises * SURPRISES;
    }
    return g_variant_new(
        "(ss@ay)", file->path, hits->known_files[index] ? file->digest : "",
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, flags, (size_t)count, sizeof *flags));
}

static GVariant *routine_variant(const HitIndex *hits, int routine, const char *key) {
    g_autofree int *files = g_new(int, hits->corpus->files.count + 1);
    size_t count = 0;
    for (int file = 0; file < hits->corpus->files.count; file++)
        if (hit_index_file_enters(hits, file, routine))
            files[count++] = file;
    size_t slots = count > 0 ? (size_t)blocks_in(hits, routine) * SLOTS : 0;
    return g_variant_new("(su@ai@ai)", key, hits->map->routines.items[routine].graph->shape,
                         ints_variant(files, count),
                         ints_variant(slots_of(hits, routine, 0), slots));
}

bool hit_index_save(const HitIndex *hits, const char *path, const char *build_id, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const char **keys = routine_keys(arena, hits->map);
    GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" FILE_TYPE));
    GVariantBuilder routines = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" ROUTINE_TYPE));
    for (int i = 0; i < hits->corpus->files.count; i++)
        g_variant_builder_add_value(&files, file_variant(arena, hits, i));
    for (int i = 0; i < hits->map->routines.count; i++)
        g_variant_builder_add_value(&routines, routine_variant(hits, i, keys[i]));
    g_autoptr(GVariant) index =
        g_variant_ref_sink(g_variant_new(INDEX_TYPE, INDEX_VERSION, build_id, &files, &routines));
    return file_write_bytes(path, g_variant_get_data(index), g_variant_get_size(index), error);
}

/* From the numbers in a saved index to today's, or to -1. */
typedef struct {
    IntList files;
    IntList statements;
} Renumbering;

static int renumbered(IntList numbers, int saved) {
    return saved >= 0 && saved < numbers.count ? numbers.items[saved] : -1;
}

static void load_file(Arena *arena, HitIndex *hits, GVariant *saved, Renumbering *numbers) {
    const char *path = NULL;
    const char *digest = NULL;
    g_autoptr(GVariant) array = NULL;
    g_variant_get(saved, "(&s&s@ay)", &path, &digest, &array);
    size_t count = 0;
    const uint8_t *flags = g_variant_get_fixed_array(array, &count, sizeof *flags);
    const CorpusFile *same = NULL;
    LIST_FOREACH (file, hits->corpus->files)
        if (strcmp(file->path, path) == 0 && strcmp(file->digest, digest) == 0 &&
            (size_t)(file->end_statement - file->first_statement) == count)
            same = file;
    LIST_PUSH(arena, &numbers->files, same ? (int)(same - hits->corpus->files.items) : -1);
    if (same)
        hit_index_mark_file(hits, (int)(same - hits->corpus->files.items));
    for (int i = 0; i < (int)count; i++) {
        LIST_PUSH(arena, &numbers->statements, same ? same->first_statement + i : -1);
        if (!same)
            continue;
        CorpusStatement *statement = &hits->corpus->statements.items[same->first_statement + i];
        statement->failed = flags[i] & FAILED;
        statement->surprises = flags[i] & SURPRISES;
    }
}

static void load_routine(HitIndex *hits, GVariant *saved, GHashTable *by_key,
                         const Renumbering *numbers) {
    const char *key = NULL;
    uint32_t shape = 0;
    g_autoptr(GVariant) file_array = NULL;
    g_autoptr(GVariant) slot_array = NULL;
    g_variant_get(saved, "(&su@ai@ai)", &key, &shape, &file_array, &slot_array);
    int routine = GPOINTER_TO_INT(g_hash_table_lookup(by_key, key)) - 1;
    if (routine < 0)
        return;
    hits->known_routines[routine] = true;
    size_t count = 0;
    const int *files = g_variant_get_fixed_array(file_array, &count, sizeof(int));
    for (size_t i = 0; i < count; i++)
        if (renumbered(numbers->files, files[i]) >= 0)
            mark_entered(hits, renumbered(numbers->files, files[i]), routine);
    const int *slots = g_variant_get_fixed_array(slot_array, &count, sizeof(int));
    if (shape != hits->map->routines.items[routine].graph->shape ||
        count != (size_t)blocks_in(hits, routine) * SLOTS)
        return;
    for (int block = 0; block < blocks_in(hits, routine); block++) {
        int *own = slots_of(hits, routine, block);
        for (int i = 0; i < SLOTS; i++) {
            int statement = renumbered(numbers->statements, slots[block * SLOTS + i] - 1);
            if (statement >= 0)
                *own++ = statement + 1;
        }
    }
}

const char *hit_index_load(Arena *arena, HitIndex *hits, const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    g_autoptr(GVariant) index =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(INDEX_TYPE), bytes, false));
    uint32_t version = 0;
    const char *build_id = NULL;
    g_autoptr(GVariant) files = NULL;
    g_autoptr(GVariant) routines = NULL;
    g_variant_get(index, "(u&s@a" FILE_TYPE "@a" ROUTINE_TYPE ")", &version, &build_id, &files,
                  &routines);
    if (version != INDEX_VERSION)
        return NULL;

    g_autoptr(Arena) scratch = arena_new();
    Renumbering numbers = {0};
    for (size_t i = 0; i < g_variant_n_children(files); i++) {
        g_autoptr(GVariant) saved = g_variant_get_child_value(files, i);
        load_file(scratch, hits, saved, &numbers);
    }
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    const char **keys = routine_keys(scratch, hits->map);
    for (int i = 0; i < hits->map->routines.count; i++)
        g_hash_table_insert(by_key, (char *)keys[i], GINT_TO_POINTER(i + 1));
    for (size_t i = 0; i < g_variant_n_children(routines); i++) {
        g_autoptr(GVariant) saved = g_variant_get_child_value(routines, i);
        load_routine(hits, saved, by_key, &numbers);
    }
    return arena_strdup(arena, build_id);
}
