#include "sql/value/result.h"

/* Up to this many rows, trying every pair is quicker than sorting. */
enum { FEW_ROWS = 32 };

static int compare_cells(Value a, Value b) {
    if (value_is_fresh(a) || value_is_fresh(b))
        return value_is_null(b) - value_is_null(a);
    if (!value_is_number(a) || !value_is_number(b) ||
        (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER))
        return value_compare(a, b, COLLATION_BINARY);
    double x = value_to_double(value_settle(a)), y = value_to_double(value_settle(b));
    /* Rounding can only bring together numbers that agree to about nine digits. */
    if (x != y && fabs(x - y) <= 2e-9 * fabs(x)) {
        x = real_to_digits(x, 10);
        y = real_to_digits(y, 10);
    }
    return value_compare(value_real(x), value_real(y), COLLATION_BINARY);
}

int result_compare_rows(const Value *a, const Value *b, int width) {
    for (int i = 0; i < width; i++) {
        int order = compare_cells(a[i], b[i]);
        if (order != 0)
            return order;
    }
    return 0;
}

static int compare_at(const Result *a, int i, const Result *b, int j) {
    return result_compare_rows(a->rows.items[i], b->rows.items[j], a->width);
}

static int compare_indexes(const void *a, const void *b, void *result) {
    return compare_at(result, *(const int *)a, result, *(const int *)b);
}

/* The row numbers in ascending order of their rows, and equal rows as they came. */
static int *sorted_indexes(const Result *result) {
    int *indexes = g_new(int, result->rows.count + 1);
    for (int i = 0; i < result->rows.count; i++)
        indexes[i] = i;
    g_qsort_with_data(indexes, result->rows.count, sizeof(int), compare_indexes, (void *)result);
    return indexes;
}

/* Counts the rows of `a` that have no partner in `b`, and marks them if `unmatched` is given. */
static int match_by_sorting(const Result *a, const Result *b, bool reuse, bool *unmatched) {
    g_autofree int *left = sorted_indexes(a);
    g_autofree int *right = sorted_indexes(b);
    int missing = 0;
    for (int i = 0, j = 0; i < a->rows.count; i++) {
        int order = -1;
        while (j < b->rows.count && (order = compare_at(a, left[i], b, right[j])) > 0)
            j++;
        if (order == 0 && !reuse)
            j++;
        missing += order != 0;
        if (unmatched)
            unmatched[left[i]] = order != 0;
    }
    return missing;
}

/* Whether each row of `a` has a partner in `b`; with `reuse`, one may serve several. */
static bool is_covered(const Result *a, const Result *b, bool reuse) {
    if (b->rows.count > FEW_ROWS)
        return match_by_sorting(a, b, reuse, NULL) == 0;
    bool taken[FEW_ROWS] = {false};
    for (int i = 0; i < a->rows.count; i++) {
        int j = 0;
        while (j < b->rows.count && (taken[j] || compare_at(a, i, b, j) != 0))
            j++;
        if (j == b->rows.count)
            return false;
        taken[j] = !reuse;
    }
    return true;
}

/* Finds a partner for the row of `a`, if need be by moving other rows on to other partners. */
static bool find_partner(const Result *a, const Result *b, int row, int *partners, bool *tried) {
    for (int j = 0; j < b->rows.count; j++) {
        if (tried[j] || compare_at(a, row, b, j) != 0)
            continue;
        tried[j] = true;
        if (partners[j] == 0 || find_partner(a, b, partners[j] - 1, partners, tried)) {
            partners[j] = row + 1;
            return true;
        }
    }
    return false;
}

bool result_has_fresh_value(const Result *result) {
    return LIST_ANY(row, result->rows, ARRAY_ANY(cell, *row, result->width, value_is_fresh(*cell)));
}

/* A fresh value equals unlike ones, so the first partner of a row may be the wrong one. */
static bool bags_equal(const Result *a, const Result *b) {
    if (is_covered(a, b, false))
        return true;
    if (!result_has_fresh_value(a) && !result_has_fresh_value(b))
        return false;
    g_autofree int *partners = g_new0(int, b->rows.count);
    for (int row = 0; row < a->rows.count; row++) {
        g_autofree bool *tried = g_new0(bool, b->rows.count);
        if (!find_partner(a, b, row, partners, tried))
            return false;
    }
    return true;
}

static bool changes_equal(const Result *a, const Result *b) {
    LIST_FOREACH (change, a->changes) {
        const TableChange *other = result_find_change(b, change->name);
        if (!other || !result_equal(change->after, other->after, COMPARE_BAG))
            return false;
    }
    return a->changes.count == b->changes.count;
}

static bool lists_equal(const Result *a, const Result *b) {
    for (int i = 0; i < a->rows.count; i++)
        if (compare_at(a, i, b, i) != 0)
            return false;
    return true;
}

/* Whether a run of tied rows starts at this position, or the rows end there. */
static bool is_boundary(const Result *result, int at) {
    return !result->tied || at == result->rows.count || !result->tied[at];
}

static int end_of_ties(const Result *result, int at) {
    do
        at++;
    while (!is_boundary(result, at));
    return at;
}

/* Puts the rows of `fixed` from `from` to `to` in the same places of `loose`, out of its ties. */
static bool arrange_like(const Result *fixed, Result *loose, int from, int to) {
    int end = end_of_ties(loose, to - 1);
    Value **rows = loose->rows.items;
    for (int i = from; i < to; i++) {
        int j = i;
        while (j < end && compare_at(fixed, i, loose, j) != 0)
            j++;
        if (j == end)
            return false;
        Value *moved = rows[j];
        rows[j] = rows[i];
        rows[i] = moved;
    }
    return true;
}

/* Of the two runs of ties at a position, the one that ends first must fit into the other. */
static bool orders_can_agree(const Result *a, const Result *b) {
    size_t size = sizeof(Value *) * (size_t)a->rows.count;
    g_autofree Value **a_rows = g_memdup2((const void *)a->rows.items, size);
    g_autofree Value **b_rows = g_memdup2((const void *)b->rows.items, size);
    Result sides[] = {*a, *b};
    sides[0].rows.items = a_rows;
    sides[1].rows.items = b_rows;
    for (int from = 0, to = 1; to <= a->rows.count; to++) {
        if (!is_boundary(a, to) && !is_boundary(b, to))
            continue;
        int fixed = !is_boundary(a, to);
        if (!arrange_like(&sides[fixed], &sides[!fixed], from, to))
            return false;
        from = to;
    }
    return true;
}

static bool are_alike(const Result *result, int from, int to) {
    for (int i = from + 1; i < to; i++)
        if (compare_at(result, from, result, i) != 0)
            return false;
    return true;
}

/* Whether unlike rows of `result` can trade places across a boundary of `model`. */
static bool ties_cross(const Result *model, const Result *result) {
    for (int from = 0, to; from < result->rows.count; from = to) {
        to = end_of_ties(result, from);
        if (end_of_ties(model, from) < to && !are_alike(result, from, to))
            return true;
    }
    return false;
}

bool result_keeps_order(const Result *model, const Result *result) {
    return result_equal(model, result, COMPARE_LIST) && !ties_cross(model, result);
}

bool result_has_ties(const Result *result) {
    return ties_cross(&(Result){.rows = result->rows}, result);
}

Result result_reverse_ties(Arena *arena, const Result *result) {
    Result other = *result;
    other.rows = (RowList){0};
    for (int from = 0, to; from < result->rows.count; from = to) {
        to = end_of_ties(result, from);
        for (int i = to - 1; i >= from; i--)
            LIST_PUSH(arena, &other.rows, result->rows.items[i]);
    }
    return other;
}

bool result_equal(const Result *a, const Result *b, Comparison comparison) {
    if (result_fails(a) || result_fails(b))
        return result_fails(a) && result_fails(b);
    if (a->width != b->width || !changes_equal(a, b))
        return false;
    if (comparison == COMPARE_SET)
        return is_covered(a, b, true) && is_covered(b, a, true);
    if (a->rows.count != b->rows.count)
        return false;
    return lists_equal(a, b) ||
           (comparison == COMPARE_BAG ? bags_equal(a, b) : orders_can_agree(a, b));
}

bool *result_unmatched(Arena *arena, const Result *result, const Result *other,
                       Comparison comparison) {
    bool *unmatched = ARENA_ARRAY(arena, bool, result->rows.count);
    bool comparable = result->width == other->width;
    /* Where the rows themselves differ, their order is the lesser matter. */
    if (comparable && (comparison != COMPARE_LIST || !result_equal(result, other, COMPARE_BAG))) {
        match_by_sorting(result, other, comparison == COMPARE_SET, unmatched);
        return unmatched;
    }
    for (int i = 0; i < result->rows.count; i++)
        unmatched[i] = !comparable || i >= other->rows.count || compare_at(result, i, other, i);
    return unmatched;
}

Result result_copy(Arena *arena, const Result *result) {
    Result copy = {.width = result->width, .is_of_write = result->is_of_write};
    if (result->tied)
        copy.tied = arena_copy(arena, result->tied, sizeof(bool) * (size_t)result->rows.count);
    if (result_fails(result))
        copy.failure = (Failure){arena_strdup(arena, result->failure.sqlstate),
                                 arena_strdup(arena, result->failure.message)};
    if (result->names) {
        copy.names = ARENA_ARRAY(arena, const char *, copy.width);
        for (int i = 0; i < copy.width; i++)
            copy.names[i] = result->names[i] ? arena_strdup(arena, result->names[i]) : NULL;
    }
    LIST_FOREACH (row, result->rows) {
        Value *cells = ARENA_ARRAY(arena, Value, copy.width);
        for (int i = 0; i < copy.width; i++)
            cells[i] = value_copy(arena, (*row)[i]);
        LIST_PUSH(arena, &copy.rows, cells);
    }
    LIST_FOREACH (change, result->changes) {
        Result before = result_copy(arena, &(Result){change->after->width, .rows = change->before});
        Result after = result_copy(arena, change->after);
        LIST_PUSH(arena, &copy.changes,
                  (TableChange){arena_strdup(arena, change->name),
                                arena_copy(arena, &after, sizeof after), before.rows});
    }
    return copy;
}

Result result_with_columns(Arena *arena, const Result *result, IntList columns) {
    Result kept = *result;
    kept.width = columns.count;
    kept.names = result->names ? ARENA_ARRAY(arena, const char *, columns.count) : NULL;
    kept.rows = (RowList){0};
    for (int i = 0; result->names && i < columns.count; i++)
        kept.names[i] = result->names[columns.items[i]];
    LIST_FOREACH (row, result->rows) {
        Value *values = ARENA_ARRAY(arena, Value, columns.count);
        for (int i = 0; i < columns.count; i++)
            values[i] = (*row)[columns.items[i]];
        LIST_PUSH(arena, &kept.rows, values);
    }
    return kept;
}
