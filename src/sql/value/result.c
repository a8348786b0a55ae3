#include "sql/value/result.h"

#include <math.h>

/* Up to this many rows, trying every pair is quicker than sorting. */
enum { FEW_ROWS = 32 };

static double to_ten_digits(double real) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.10g", real), NULL);
}

static int compare_cells(Value a, Value b) {
    if (!value_is_number(a) || !value_is_number(b) ||
        (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER))
        return value_compare(a, b, COLLATION_BINARY);
    double x = value_to_double(value_settle(a)), y = value_to_double(value_settle(b));
    /* Rounding can only bring together numbers that agree to about nine digits. */
    if (x != y && fabs(x - y) <= 2e-9 * fabs(x)) {
        x = to_ten_digits(x);
        y = to_ten_digits(y);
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

static bool lists_equal(const Result *a, const Result *b) {
    for (int i = 0; i < a->rows.count; i++)
        if (compare_at(a, i, b, i) != 0)
            return false;
    return true;
}

bool result_equal(const Result *a, const Result *b, Comparison comparison) {
    if (a->width != b->width)
        return false;
    if (comparison == COMPARE_SET)
        return is_covered(a, b, true) && is_covered(b, a, true);
    if (a->rows.count != b->rows.count)
        return false;
    return lists_equal(a, b) || (comparison == COMPARE_BAG && is_covered(a, b, false));
}

bool *result_unmatched(Arena *arena, const Result *result, const Result *other,
                       Comparison comparison) {
    bool *unmatched = ARENA_ARRAY(arena, bool, result->rows.count);
    bool comparable = result->width == other->width;
    if (comparable && comparison != COMPARE_LIST) {
        match_by_sorting(result, other, comparison == COMPARE_SET, unmatched);
        return unmatched;
    }
    for (int i = 0; i < result->rows.count; i++)
        unmatched[i] = !comparable || i >= other->rows.count || compare_at(result, i, other, i);
    return unmatched;
}

Result result_copy(Arena *arena, const Result *result) {
    Result copy = {.width = result->width};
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
    return copy;
}

static json_t *blob_to_json(Value blob) {
    g_autoptr(GString) hex = g_string_new(NULL);
    for (int i = 0; i < blob.length; i++)
        g_string_append_printf(hex, "%02x", (guchar)blob.bytes[i]);
    return json_pack("{ss}", "blob", hex->str);
}

static json_t *real_to_json(double real) {
    if (isfinite(real))
        return json_real(real);
    return json_pack("{ss}", "real", isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
}

json_t *value_to_json(Value value) {
    value = value_settle(value);
    if (value_is_null(value))
        return json_null();
    if (value_is_number(value))
        return value.kind == VALUE_REAL || value.scale > 0 ? real_to_json(value_to_double(value))
                                                           : json_integer(value.integer);
    json_t *text =
        value.kind == VALUE_TEXT ? json_stringn(value.bytes, (size_t)value.length) : NULL;
    return text ? text : blob_to_json(value);
}

json_t *result_to_json(const Result *result) {
    json_t *columns = json_array(), *rows = json_array();
    for (int i = 0; i < result->width; i++) {
        const char *name = result->names ? result->names[i] : NULL;
        json_array_append_new(columns, json_string(name ? name : ""));
    }
    LIST_FOREACH (row, result->rows) {
        json_t *cells = json_array();
        for (int i = 0; i < result->width; i++)
            json_array_append_new(cells, value_to_json((*row)[i]));
        json_array_append_new(rows, cells);
    }
    return json_pack("{soso}", "columns", columns, "rows", rows);
}
