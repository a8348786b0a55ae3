/*
 * The choices that SQL leaves to an engine: which of several tied rows comes first, and which row
 * of a group stands for it.
 *
 * A run asks `choose` at each such point. The answers form a path in a tree, and running again
 * after `choices_advance` walks that tree depth first, until every allowed result has been seen.
 */
#include "sql/evaluator/evaluator.h"

#include <stdlib.h>

/* Which of `count` alternatives this run takes. */
static int choose(Evaluator *evaluator, int count) {
    if (count <= 1)
        return 0;
    if (evaluator->next_choice == evaluator->choices->len) {
        /* A repeat may stray from the path, but must not extend it. */
        if (evaluator->keeping || evaluator->stand_in != STAND_IN_NULL)
            return 0;
        Choice first = {0, count};
        g_array_append_val(evaluator->choices, first);
    }
    return g_array_index(evaluator->choices, Choice, evaluator->next_choice++).taken % count;
}

bool choices_advance(Evaluator *evaluator) {
    for (GArray *path = evaluator->choices; path->len > 0; path->len--) {
        Choice *last = &g_array_index(path, Choice, path->len - 1);
        if (++last->taken < last->count)
            return true;
    }
    return false;
}

static bool records_alike(const Value *a, const Value *b, int width) {
    for (int i = 0; i < width; i++)
        if (!value_identical(a[i], b[i]))
            return false;
    return width >= 0;
}

int choose_among(Evaluator *evaluator, const Value *const *records, int count, int width) {
    IntList unlike = {0};
    for (int i = 0; i < count; i++) {
        bool is_new = true;
        for (int j = 0; is_new && j < unlike.count && eval_step(evaluator); j++)
            is_new = !records_alike(records[i], records[unlike.items[j]], width);
        if (is_new)
            LIST_PUSH(evaluator->arena, &unlike, i);
    }
    return unlike.count > 1 ? unlike.items[choose(evaluator, unlike.count)] : 0;
}

int compare_by_key(Evaluator *evaluator, Value a, Value b, const SortKey *key) {
    if (value_is_null(a) != value_is_null(b))
        return value_is_null(a) == key->nulls_first ? -1 : 1;
    int order = value_compare(a, b, eval_collation(evaluator, expr_sort_collation(key->expr)));
    return key->descending ? -order : order;
}

int compare_by_keys(Evaluator *evaluator, const Value *a, const Value *b, SortKeyList keys) {
    for (int i = 0; i < keys.count; i++) {
        int order = compare_by_key(evaluator, a[i], b[i], &keys.items[i]);
        if (order != 0)
            return order;
    }
    return 0;
}

Value *eval_sort_keys(Evaluator *evaluator, SortKeyList keys) {
    Value *values = ARENA_ARRAY(evaluator->arena, Value, keys.count);
    for (int i = 0; i < keys.count; i++)
        values[i] = value_settle(eval_known(evaluator, eval_expr(evaluator, keys.items[i].expr)));
    return values;
}

static int compare_entries(const void *left, const void *right, void *context) {
    const Entry *a = left;
    const Entry *b = right;
    const Sorting *sorting = context;
    int order = compare_by_keys(sorting->evaluator, a->keys, b->keys, sorting->order);
    return order != 0 ? order : a->index - b->index;
}

void sorting_sort(Sorting *sorting) {
    if (sorting->order.count > 0 && sorting->count > 1)
        qsort_r(sorting->items, (size_t)sorting->count, sizeof(Entry), compare_entries, sorting);
}

static bool tied(const Sorting *sorting, int a, int b) {
    return compare_by_keys(sorting->evaluator, sorting->items[a].keys, sorting->items[b].keys,
                           sorting->order) == 0;
}

/* Moves the entries that look like the one at `from` next to it; gives how many there are. */
static int gather_alike(Evaluator *evaluator, Sorting *sorting, int from, int to) {
    Entry *items = sorting->items;
    int end = from + 1;
    for (int i = end; i < to && eval_step(evaluator); i++) {
        if (records_alike(items[from].looks, items[i].looks, sorting->look_count)) {
            Entry moved = items[i];
            items[i] = items[end];
            items[end++] = moved;
        }
    }
    return end - from;
}

void sorting_cut(Evaluator *evaluator, Sorting *sorting, int settled, int cut) {
    if (cut <= settled || cut >= sorting->count || !tied(sorting, cut - 1, cut))
        return;
    int from = cut - 1;
    int to = cut + 1;
    while (from > settled && tied(sorting, from - 1, cut))
        from--;
    while (to < sorting->count && tied(sorting, to, cut))
        to++;

    /* For each kind of entry, choose how many go before the cut. */
    Entry *arranged = ARENA_ARRAY(evaluator->arena, Entry, to - from);
    int before = 0;
    int after = cut - from;
    for (int kind = from; kind < to;) {
        int size = gather_alike(evaluator, sorting, kind, to);
        int wanted = cut - from - before;
        int most = MIN(size, wanted);
        int least = MAX(0, wanted - (to - kind - size));
        int taken = most - choose(evaluator, most - least + 1);
        for (int i = 0; i < size; i++)
            arranged[i < taken ? before++ : after++] = sorting->items[kind + i];
        kind += size;
    }
    for (int i = from; i < to; i++)
        sorting->items[i] = arranged[i - from];
}

void sorting_settle(Evaluator *evaluator, Sorting *sorting, int from, int to) {
    Sorting part = *sorting;
    part.count = to;
    for (int cut = from + 1; cut < to && eval_step(evaluator); cut++)
        sorting_cut(evaluator, &part, cut - 1, cut);
}
