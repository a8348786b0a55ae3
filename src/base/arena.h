/* Memory by lifetime: whatever an arena hands out is zeroed and dies with the arena. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* The bytes that it holds, used or not. */
size_t arena_size(const Arena *arena);

/* Ends the life of everything allocated so far, and keeps some memory for reuse. */
void arena_clear(Arena *arena);

/* Gives `object`, and cleans it up when the arena is cleared or freed, the latest first. */
void *arena_own(Arena *arena, void *object, GDestroyNotify cleanup);

/* These die with `parent`. A child serves an object that allocates under a lock of its own. */
Arena *arena_new_child(Arena *parent);
GHashTable *arena_new_table(Arena *parent, GHashFunc hash, GEqualFunc equal);

void *arena_alloc(Arena *arena, size_t size) G_GNUC_MALLOC __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Moves a text that g_free frees into the arena. NULL stays NULL. */
char *arena_take(Arena *arena, char *text);

/* In a function whose `...` follows `format`: what they format to, which g_free frees. */
#define FORMAT_ARGUMENTS(format)                                 \
    ({                                                           \
        va_list arguments_;                                      \
        va_start(arguments_, format);                            \
        char *formatted_ = g_strdup_vprintf(format, arguments_); \
        va_end(arguments_);                                      \
        formatted_;                                              \
    })

#define ARENA_MAKE(arena, Type, ...) ((Type *)arena_copy(arena, &(Type){__VA_ARGS__}, sizeof(Type)))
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

/* Removes each `item` for which the condition holds, and keeps the order of the others. */
#define LIST_REMOVE_IF(item, list, condition)   \
    do {                                        \
        int kept_ = 0;                          \
        LIST_FOREACH (item, *(list))            \
            if (!(condition))                   \
                (list)->items[kept_++] = *item; \
        (list)->count = kept_;                  \
    } while (0)

/* `compare` takes two items; with a context, that too. The second keeps equal items in order. */
#define LIST_SORT(list, compare)                                                                 \
    ((list).count > 1 ? qsort((void *)(list).items, (list).count, sizeof *(list).items, compare) \
                      : (void)0)
#define LIST_SORT_WITH(list, compare, context)                                                 \
    g_qsort_with_data((const void *)(list).items, (list).count, sizeof *(list).items, compare, \
                      (void *)(context))

/* Points `item` at each element until the condition holds, and gives that pointer; or NULL. */
#define ARRAY_FIND(item, array, length, condition)             \
    ({                                                         \
        __typeof__(*(array)) *item = (array);                  \
        int left_##item = (int)(length);                       \
        for (; left_##item > 0 && !(condition); left_##item--) \
            item++;                                            \
        left_##item > 0 ? item : NULL;                         \
    })
#define TABLE_FIND(item, table, condition) ARRAY_FIND(item, table, G_N_ELEMENTS(table), condition)
#define LIST_FIND(item, list, condition) ARRAY_FIND(item, (list).items, (list).count, condition)

#define ARRAY_ANY(item, array, length, condition) \
    (ARRAY_FIND(item, array, length, condition) != NULL)
#define LIST_ANY(item, list, condition) (LIST_FIND(item, list, condition) != NULL)
#define LIST_ALL(item, list, condition) (LIST_FIND(item, list, !(condition)) == NULL)
#define LIST_HAS(list, wanted) LIST_ANY(listed_, list, *listed_ == (wanted))

typedef LIST(int) IntList;
typedef LIST(const char *) TextList;

/* For LIST_PUSH: `items`, or a larger copy if it is full. */
void *arena_make_room(Arena *arena, void *items, int count, int *capacity, size_t item_size)
    __attribute__((returns_nonnull));

bool text_list_has(TextList list, const char *wanted);
int text_list_index(TextList list, const char *wanted); /* -1 if it has none */

/* These do nothing if the list has it. */
void int_list_add(Arena *arena, IntList *list, int number);
void text_list_add(Arena *arena, TextList *list, const char *text);

void int_list_sort(IntList list);
void text_list_sort(TextList list);
char *text_list_join(Arena *arena, TextList list, const char *separator);
