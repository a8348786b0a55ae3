#include "base/arena.h"

#include <stdalign.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { RED_ZONE = 0 };
#endif

enum { FIRST_BLOCK_SIZE = 16 << 10, LARGEST_BLOCK_SIZE = 1 << 20 };

typedef struct Block {
    struct Block *previous;
    size_t size;
    size_t used;
    alignas(max_align_t) char bytes[];
} Block;

typedef struct Owned {
    struct Owned *previous;
    void *object;
    GDestroyNotify cleanup;
} Owned;

struct Arena {
    Block *block;
    Owned *owned;
};

static Block *block_new(Block *previous, size_t size) {
    Block *block = g_malloc(sizeof(Block) + size);
    *block = (Block){.previous = previous, .size = size};
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    return block;
}

static void blocks_free(Block *block) {
    while (block) {
        Block *previous = block->previous;
        g_free(block);
        block = previous;
    }
}

Arena *arena_new(void) {
    Arena *arena = g_new0(Arena, 1);
    arena->block = block_new(NULL, FIRST_BLOCK_SIZE);
    return arena;
}

static void release_owned(Arena *arena) {
    for (; arena->owned; arena->owned = arena->owned->previous)
        arena->owned->cleanup(arena->owned->object);
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    release_owned(arena);
    blocks_free(arena->block);
    g_free(arena);
}

size_t arena_size(const Arena *arena) {
    size_t size = 0;
    for (const Block *block = arena->block; block; block = block->previous)
        size += block->size;
    return size;
}

void arena_clear(Arena *arena) {
    release_owned(arena);
    Block *block = arena->block;
    blocks_free(block->previous);
    block->previous = NULL;
    block->used = 0;
    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
}

void *arena_own(Arena *arena, void *object, GDestroyNotify cleanup) {
    arena->owned = ARENA_MAKE(arena, Owned, arena->owned, object, cleanup);
    return object;
}

Arena *arena_new_child(Arena *parent) {
    return arena_own(parent, arena_new(), (GDestroyNotify)arena_free);
}

GHashTable *arena_new_table(Arena *parent, GHashFunc hash, GEqualFunc equal) {
    return arena_own(parent, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}

void *arena_alloc(Arena *arena, size_t size) {
    size_t padded = (size + RED_ZONE + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    Block *block = arena->block;
    if (padded > block->size - block->used) {
        size_t doubled = MIN(block->size * 2, (size_t)LARGEST_BLOCK_SIZE);
        block = arena->block = block_new(block, MAX(padded, doubled));
    }
    char *start = block->bytes + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return memset(start, 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(Arena *arena, const char *text) {
    return arena_strndup(arena, text, strlen(text));
}

char *arena_take(Arena *arena, char *text) {
    g_autofree char *owned = text;
    return owned ? arena_strdup(arena, owned) : NULL;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    return arena_take(arena, FORMAT_ARGUMENTS(format));
}

void *arena_make_room(Arena *arena, void *items, int count, int *capacity, size_t item_size) {
    if (items && count < *capacity)
        return items;
    *capacity = MAX(4, count * 2);
    void *larger = arena_alloc(arena, (size_t)*capacity * item_size);
    return items ? memcpy(larger, items, (size_t)count * item_size) : larger;
}

bool text_list_has(TextList list, const char *wanted) {
    return text_list_index(list, wanted) >= 0;
}

int text_list_index(TextList list, const char *wanted) {
    const char **found = LIST_FIND(each, list, strcmp(*each, wanted) == 0);
    return found ? (int)(found - list.items) : -1;
}

void int_list_add(Arena *arena, IntList *list, int number) {
    if (!LIST_HAS(*list, number))
        LIST_PUSH(arena, list, number);
}

void text_list_add(Arena *arena, TextList *list, const char *text) {
    if (!text_list_has(*list, text))
        LIST_PUSH(arena, list, text);
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int by_number(const void *left, const void *right) {
    int a = *(const int *)left;
    int b = *(const int *)right;
    return (a > b) - (a < b);
}

void int_list_sort(IntList list) {
    LIST_SORT(list, by_number);
}

void text_list_sort(TextList list) {
    LIST_SORT(list, compare_texts);
}

char *text_list_join(Arena *arena, TextList list, const char *separator) {
    g_autoptr(GString) joined = g_string_new(NULL);
    for (int i = 0; i < list.count; i++)
        g_string_append(g_string_append(joined, i > 0 ? separator : ""), list.items[i]);
    return arena_strndup(arena, joined->str, joined->len);
}
