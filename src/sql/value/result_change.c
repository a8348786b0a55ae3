/* The tables that a write changes. Rows are the same here only if their values are, exactly. */
#include "sql/value/result.h"

static int compare_exactly(const void *left, const void *right, void *width) {
    const Value *a = *(Value *const *)left, *b = *(Value *const *)right;
    int order = 0;
    for (int i = 0; order == 0 && i < *(const int *)width; i++)
        order = value_compare(a[i], b[i], COLLATION_BINARY);
    return order;
}

static bool are_same_lists(RowList a, RowList b, int width) {
    for (int i = 0; i < a.count; i++)
        if (compare_exactly((const void *)&a.items[i], (const void *)&b.items[i], &width) != 0)
            return false;
    return true;
}

static RowList sorted_rows(Arena *arena, RowList rows, int width) {
    LIST_KEEP(arena, &rows);
    LIST_SORT_WITH(rows, compare_exactly, &width);
    return rows;
}

void result_note_table(Arena *arena, Result *result, const char *name, RowList before,
                       Result after) {
    int width = after.width;
    if (before.count != after.rows.count ||
        !(are_same_lists(before, after.rows, width) ||
          are_same_lists(sorted_rows(arena, before, width), sorted_rows(arena, after.rows, width),
                         width)))
        LIST_PUSH(arena, &result->changes,
                  (TableChange){name, arena_copy(arena, &after, sizeof after), before});
}

const TableChange *result_find_change(const Result *result, const char *name) {
    return LIST_FIND(change, result->changes, strcmp(change->name, name) == 0);
}

typedef struct {
    Value *const *rows;
    int width;
} Sorting;

static int compare_places(const void *left, const void *right, void *context) {
    Sorting *sorting = context;
    return compare_exactly((const void *)&sorting->rows[*(const int *)left],
                           (const void *)&sorting->rows[*(const int *)right], &sorting->width);
}

static IntList sorted_places(Arena *arena, RowList rows, int width) {
    IntList places = {0};
    while (places.count < rows.count)
        LIST_PUSH(arena, &places, places.count);
    LIST_SORT_WITH(places, compare_places, (&(Sorting){rows.items, width}));
    return places;
}

static Result rows_without(Arena *arena, const Result *like, RowList rows, const bool *stays) {
    Result others = {like->width, like->names};
    for (int i = 0; i < rows.count; i++)
        if (!stays[i])
            LIST_PUSH(arena, &others.rows, rows.items[i]);
    return others;
}

void change_split(Arena *arena, const TableChange *change, Result *removed, Result *added) {
    g_autoptr(Arena) scratch = arena_new();
    int width = change->after->width;
    RowList before = change->before, after = change->after->rows;
    IntList old = sorted_places(scratch, before, width), new = sorted_places(scratch, after, width);
    bool *old_stays = ARENA_ARRAY(scratch, bool, before.count);
    bool *new_stays = ARENA_ARRAY(scratch, bool, after.count);
    for (int i = 0, j = 0; i < old.count && j < new.count;) {
        int order = compare_exactly((const void *)&before.items[old.items[i]],
                                    (const void *)&after.items[new.items[j]], &width);
        old_stays[old.items[i]] = new_stays[new.items[j]] = order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    *removed = rows_without(arena, change->after, before, old_stays);
    *added = rows_without(arena, change->after, after, new_stays);
}

static bool row_comes_again(const Value *row, const Value *other, int width) {
    for (int i = 0; i < width; i++)
        if (!value_is_fresh(row[i]) && value_is_fresh(other[i]))
            return false;
    return result_compare_rows(row, other, width) == 0;
}

bool result_keeps_fixed_values(const Result *result, const Result *again) {
    LIST_FOREACH (change, result->changes) {
        const TableChange *other = result_find_change(again, change->name);
        if (!other || !LIST_ALL(row, change->after->rows,
                                LIST_ANY(same, other->after->rows,
                                         row_comes_again(*row, *same, change->after->width))))
            return false;
    }
    return true;
}

static void mark_rows(const Result *result, const Result *again) {
    for (int column = 0; result->width == again->width && column < result->width; column++)
        LIST_FOREACH (row, result->rows)
            if (!value_is_null((*row)[column]) &&
                !LIST_ANY(other, again->rows, value_identical((*other)[column], (*row)[column])))
                (*row)[column] = value_fresh(0, 0);
}

void result_mark_fresh(Result *result, const Result *again) {
    if (result->rows.count == again->rows.count)
        mark_rows(result, again);
    LIST_FOREACH (change, result->changes) {
        const TableChange *other = result_find_change(again, change->name);
        if (other && other->after->rows.count == change->after->rows.count)
            mark_rows(change->after, other->after);
    }
}
