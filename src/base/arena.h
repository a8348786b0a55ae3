/* Memory by lifetime: whatever an arena hands out is zeroed and dies with the arena. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Ends the life of everything allocated so far, and keeps some memory for reuse. */
void arena_clear(Arena *arena);

void *arena_alloc(Arena *arena, size_t size) G_GNUC_MALLOC __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

/* A growing array in an arena. All zeroes is the empty list; a push may move the items. */
#define LIST(Type)    \
    struct {          \
        Type *items;  \
        int count;    \
        int capacity; \
    }

#define LIST_PUSH(arena, list, ...)                                                             \
    do {                                                                                        \
        __typeof__(*(list)->items) pushed_ = __VA_ARGS__;                                       \
        (list)->items = arena_make_room(arena, (list)->items, (list)->count, &(list)->capacity, \
                                        sizeof(__typeof__(pushed_)));                           \
        (list)->items[(list)->count++] = pushed_;                                               \
    } while (0)

/* Moves the items into an arena, with no room to spare. */
#define LIST_KEEP(arena, list)                                                               \
    ((list)->items = arena_copy(arena, (list)->items,                                        \
                                sizeof(__typeof__(*(list)->items)) * (size_t)(list)->count), \
     (list)->capacity = (list)->count)

#define LIST_APPEND(arena, list, others) \
    LIST_FOREACH (appended_, others)     \
    LIST_PUSH(arena, list, *appended_)

/* `item` points at each element in turn. */
#define LIST_FOREACH(item, list)                         \
    for (__typeof__(*(list).items) *item = (list).items; \
         (list).count > 0 && item < (list).items + (list).count; item++)

typedef LIST(int) IntList;
typedef LIST(const char *) TextList;

/* For LIST_PUSH: `items`, or a larger copy if it is full. */
void *arena_make_room(Arena *arena, void *items, int count, int *capacity, size_t item_size)
    __attribute__((returns_nonnull));

bool int_list_has(IntList list, int wanted);
bool text_list_has(TextList list, const char *wanted);
void text_list_sort(TextList list);
char *text_list_join(Arena *arena, TextList list, const char *separator);
