#include "mine/reach.h"

#include "base/files.h"

/* Raise the version when the format or the way of splitting scripts changes. */
enum { INDEX_VERSION = 2, SLOTS = 6, MOST_FROM_ONE_FILE = 2, NOT_PORTABLE = 100000 };

/* A version, a build's id, the files and the routines. */
#define FILE_TYPE "(ssay)"      /* a path, a digest, and for each statement whether it failed */
#define ROUTINE_TYPE "(suaiai)" /* a key, a shape, the files that enter it, and its slots */
#define INDEX_TYPE "(usa" FILE_TYPE "a" ROUTINE_TYPE ")"

struct Reach {
    const Atlas *atlas;
    Corpus *corpus;
    int *slots;       /* for each block, SLOTS statements, each plus one, the lightest first */
    int *weights;     /* for each statement */
    uint8_t *entered; /* a bit for each routine and file */
    bool *known_files;
    bool *known_routines;
    GMutex lock;
};

static size_t row_size(const Reach *reach) {
    return (size_t)reach->corpus->files.count / 8 + 1;
}

Reach *reach_new(const Atlas *atlas, Corpus *corpus) {
    Reach *reach = g_new0(Reach, 1);
    *reach = (Reach){
        .atlas = atlas,
        .corpus = corpus,
        .slots = g_new0(int, (size_t)atlas->block_count *SLOTS),
        .weights = g_new0(int, corpus->statements.count),
        .known_files = g_new0(bool, corpus->files.count),
        .known_routines = g_new0(bool, atlas->routines.count),
    };
    reach->entered = g_new0(uint8_t, row_size(reach) * (size_t)atlas->routines.count);
    return reach;
}

void reach_free(Reach *reach) {
    if (!reach)
        return;
    g_free(reach->slots);
    g_free(reach->weights);
    g_free(reach->entered);
    g_free(reach->known_files);
    g_free(reach->known_routines);
    g_free(reach);
}

static int weight_of(const CorpusStatement *statement) {
    enum { EACH = 4, BYTES_A_POINT = 100, MISSING = 40, LOAD = 20, COMMAND = 10 };
    if (!statement->portable)
        return MISSING;
    return EACH + (int)strlen(statement->portable) / BYTES_A_POINT +
           (statement->portable != statement->text) * LOAD + (statement->text[0] == '\\') * COMMAND;
}

void reach_weigh(Reach *reach, const Lineage *lineage) {
    enum { NEEDS_SETTINGS = 5000, NEEDS_CONTRIB = 500 };
    const Corpus *corpus = reach->corpus;
    g_autoptr(Arena) scratch = arena_new();
    g_autofree int *own = g_new(int, corpus->statements.count);
    for (int i = 0; i < corpus->statements.count; i++) {
        own[i] = weight_of(&corpus->statements.items[i]);
        const Suite *suite = corpus_suite_of(corpus, i);
        int weight = (corpus->statements.items[i].portable ? 0 : NOT_PORTABLE) +
                     (suite->settings ? NEEDS_SETTINGS : 0) +
                     (g_str_has_prefix(suite->folder, "contrib") ? NEEDS_CONTRIB : 0);
        IntList slice = lineage_slice(scratch, lineage, i, i);
        LIST_FOREACH (needed, slice)
            weight += own[*needed];
        reach->weights[i] = weight;
        arena_clear(scratch);
    }
}

int reach_weight(const Reach *reach, int statement) {
    return reach->weights[statement];
}

static bool is_lighter(const Reach *reach, int statement, int other) {
    int difference = reach->weights[statement] - reach->weights[other];
    return difference < 0 || (difference == 0 && statement < other);
}

/* Statements of one file tend to fail to be cut out for the same reason, so no file fills the
 * slots. */
static void offer(Reach *reach, int *slots, int statement) {
    if (slots[SLOTS - 1] && !is_lighter(reach, statement, slots[SLOTS - 1] - 1))
        return;
    const CorpusStatement *statements = reach->corpus->statements.items;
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
    if (slots[given_up] && !is_lighter(reach, statement, slots[given_up] - 1))
        return;
    for (; given_up > 0 && is_lighter(reach, statement, slots[given_up - 1] - 1); given_up--)
        slots[given_up] = slots[given_up - 1];
    slots[given_up] = statement + 1;
}

static int *slots_of(const Reach *reach, int routine, int block) {
    return reach->slots +
           (size_t)(reach->atlas->routines.items[routine].first_block + block) * SLOTS;
}

static int blocks_in(const Reach *reach, int routine) {
    return reach->atlas->routines.items[routine].graph->block_count;
}

static void mark_entered(Reach *reach, int file, int routine) {
    reach->entered[row_size(reach) * (size_t)routine + (size_t)file / 8] |= 1U << (file % 8);
}

void reach_record(Reach *reach, int statement, Tally *tally) {
    IntList routines = tally_routines(tally);
    LIST_FOREACH (routine, routines)
        tally_blocks(tally, *routine); /* the slow part, outside the lock */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reach->lock);
    LIST_FOREACH (routine, routines) {
        const int64_t *counts = tally_blocks(tally, *routine);
        mark_entered(reach, reach->corpus->statements.items[statement].file, *routine);
        for (int block = 0, end = blocks_in(reach, *routine); block < end; block++)
            if (counts[block] > 0)
                offer(reach, slots_of(reach, *routine, block), statement);
    }
}

static int by_promise(const void *left, const void *right, void *context) {
    const Lead *a = left;
    const Lead *b = right;
    if (a->distance != b->distance)
        return a->distance - b->distance;
    return a->statement == b->statement                      ? 0
           : is_lighter(context, a->statement, b->statement) ? -1
                                                             : 1;
}

static void add_leads(Arena *arena, const Reach *reach, const int *slots, Distance distance,
                      LeadList *leads) {
    for (int i = 0; i < SLOTS && slots[i] && distance != FAR; i++)
        if (reach->corpus->statements.items[slots[i] - 1].portable)
            LIST_PUSH(arena, leads, (Lead){slots[i] - 1, distance});
}

LeadList reach_leads(Arena *arena, const Reach *reach, const Goal *goal, int most) {
    g_autoptr(Arena) scratch = arena_new();
    LeadList all = {0};
    LIST_FOREACH (spot, goal->spots)
        LIST_FOREACH (block, spot->blocks)
            add_leads(scratch, reach, slots_of(reach, spot->routine, *block), 0, &all);
    LIST_FOREACH (approach, goal->approaches)
        for (int block = 0; block < blocks_in(reach, approach->routine); block++)
            add_leads(scratch, reach, slots_of(reach, approach->routine, block),
                      approach_distance(approach, block), &all);
    if (all.count > 1)
        qsort_r(all.items, (size_t)all.count, sizeof(Lead), by_promise, (void *)reach);
    LeadList best = {0};
    LIST_FOREACH (lead, all) {
        bool wanted = best.count < most;
        LIST_FOREACH (taken, best)
            wanted &= taken->statement != lead->statement;
        if (wanted)
            LIST_PUSH(arena, &best, *lead);
    }
    return best;
}

bool reach_has(const Reach *reach, SpotList spots) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new((GMutex *)&reach->lock);
    LIST_FOREACH (spot, spots)
        LIST_FOREACH (block, spot->blocks)
            if (*slots_of(reach, spot->routine, *block))
                return true;
    return false;
}

bool reach_knows_file(const Reach *reach, int file) {
    return reach->known_files[file];
}

void reach_mark_file(Reach *reach, int file) {
    reach->known_files[file] = true;
}

bool reach_file_enters(const Reach *reach, int file, int routine) {
    return reach->entered[row_size(reach) * (size_t)routine + (size_t)file / 8] >> (file % 8) & 1;
}

bool reach_knew_routine(const Reach *reach, int routine) {
    return reach->known_routines[routine];
}

void reach_forget(Reach *reach, int routine) {
    memset(slots_of(reach, routine, 0), 0, sizeof(int) * SLOTS * (size_t)blocks_in(reach, routine));
}

/* Names for the routines that hold across builds. Copies of an inline function are numbered. */
static const char **routine_keys(Arena *arena, const Atlas *atlas) {
    const char **keys = ARENA_ARRAY(arena, const char *, atlas->routines.count);
    g_autoptr(GHashTable) copies = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < atlas->routines.count; i++) {
        const Routine *routine = &atlas->routines.items[i];
        char *name = arena_printf(arena, "%s %s %s", atlas->binaries.items[routine->binary].name,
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

static GVariant *file_variant(Arena *arena, const Reach *reach, int index) {
    const CorpusFile *file = &reach->corpus->files.items[index];
    int count = file->end_statement - file->first_statement;
    uint8_t *failed = ARENA_ARRAY(arena, uint8_t, count);
    for (int i = 0; i < count; i++)
        failed[i] = reach->corpus->statements.items[file->first_statement + i].failed;
    return g_variant_new(
        "(ss@ay)", file->path, reach->known_files[index] ? file->digest : "",
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, failed, (size_t)count, sizeof *failed));
}

static GVariant *routine_variant(const Reach *reach, int routine, const char *key) {
    g_autofree int *files = g_new(int, reach->corpus->files.count + 1);
    size_t count = 0;
    for (int file = 0; file < reach->corpus->files.count; file++)
        if (reach_file_enters(reach, file, routine))
            files[count++] = file;
    size_t slots = count > 0 ? (size_t)blocks_in(reach, routine) * SLOTS : 0;
    return g_variant_new("(su@ai@ai)", key, reach->atlas->routines.items[routine].graph->shape,
                         ints_variant(files, count),
                         ints_variant(slots_of(reach, routine, 0), slots));
}

bool reach_save(const Reach *reach, const char *path, const char *build_id, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const char **keys = routine_keys(arena, reach->atlas);
    GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" FILE_TYPE));
    GVariantBuilder routines = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" ROUTINE_TYPE));
    for (int i = 0; i < reach->corpus->files.count; i++)
        g_variant_builder_add_value(&files, file_variant(arena, reach, i));
    for (int i = 0; i < reach->atlas->routines.count; i++)
        g_variant_builder_add_value(&routines, routine_variant(reach, i, keys[i]));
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

static void load_file(Arena *arena, Reach *reach, GVariant *saved, Renumbering *numbers) {
    const char *path = NULL;
    const char *digest = NULL;
    g_autoptr(GVariant) array = NULL;
    g_variant_get(saved, "(&s&s@ay)", &path, &digest, &array);
    size_t count = 0;
    const uint8_t *failed = g_variant_get_fixed_array(array, &count, sizeof *failed);
    const CorpusFile *same = NULL;
    LIST_FOREACH (file, reach->corpus->files)
        if (strcmp(file->path, path) == 0 && strcmp(file->digest, digest) == 0 &&
            (size_t)(file->end_statement - file->first_statement) == count)
            same = file;
    LIST_PUSH(arena, &numbers->files, same ? (int)(same - reach->corpus->files.items) : -1);
    if (same)
        reach_mark_file(reach, (int)(same - reach->corpus->files.items));
    for (int i = 0; i < (int)count; i++) {
        LIST_PUSH(arena, &numbers->statements, same ? same->first_statement + i : -1);
        if (same)
            reach->corpus->statements.items[same->first_statement + i].failed = failed[i];
    }
}

static void load_routine(Reach *reach, GVariant *saved, GHashTable *by_key,
                         const Renumbering *numbers) {
    const char *key = NULL;
    uint32_t shape = 0;
    g_autoptr(GVariant) file_array = NULL;
    g_autoptr(GVariant) slot_array = NULL;
    g_variant_get(saved, "(&su@ai@ai)", &key, &shape, &file_array, &slot_array);
    int routine = GPOINTER_TO_INT(g_hash_table_lookup(by_key, key)) - 1;
    if (routine < 0)
        return;
    reach->known_routines[routine] = true;
    size_t count = 0;
    const int *files = g_variant_get_fixed_array(file_array, &count, sizeof(int));
    for (size_t i = 0; i < count; i++)
        if (renumbered(numbers->files, files[i]) >= 0)
            mark_entered(reach, renumbered(numbers->files, files[i]), routine);
    const int *slots = g_variant_get_fixed_array(slot_array, &count, sizeof(int));
    if (shape != reach->atlas->routines.items[routine].graph->shape ||
        count != (size_t)blocks_in(reach, routine) * SLOTS)
        return;
    for (int block = 0; block < blocks_in(reach, routine); block++) {
        int *own = slots_of(reach, routine, block);
        for (int i = 0; i < SLOTS; i++) {
            int statement = renumbered(numbers->statements, slots[block * SLOTS + i] - 1);
            if (statement >= 0)
                *own++ = statement + 1;
        }
    }
}

const char *reach_load(Arena *arena, Reach *reach, const char *path) {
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
        load_file(scratch, reach, saved, &numbers);
    }
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    const char **keys = routine_keys(scratch, reach->atlas);
    for (int i = 0; i < reach->atlas->routines.count; i++)
        g_hash_table_insert(by_key, (char *)keys[i], GINT_TO_POINTER(i + 1));
    for (size_t i = 0; i < g_variant_n_children(routines); i++) {
        g_autoptr(GVariant) saved = g_variant_get_child_value(routines, i);
        load_routine(reach, saved, by_key, &numbers);
    }
    return arena_strdup(arena, build_id);
}
