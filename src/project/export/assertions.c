/* A result is kept in a temporary table, in its order, where a query counts the rows that fit. */
#include "project/export/cases.h"

enum { COLUMNS_NEED_TYPES = MYSQL }; /* as bytes, each value is the text that a client sees */

static const char *cell_condition(Arena *arena, const Dialect *dialect, int column, Value value) {
    g_autoptr(GString) literal = g_string_new(NULL);
    value_write_literal(literal, value, dialect);
    if (value_is_null(value) || value_is_fresh(value))
        return arena_printf(arena, "c%d IS %sNULL", column, value_is_null(value) ? "" : "NOT ");
    if (value_is_number(value) && value.kind != VALUE_INTEGER && !value_is_outsize(value))
        return arena_printf(arena, "ABS(c%d - (%s)) <= ABS(%s) * 1e-9", column, literal->str,
                            literal->str);
    return arena_printf(arena,
                        value_is_number(value) && dialect_has(dialect, COLUMNS_NEED_TYPES)
                            ? "CAST(c%d AS DECIMAL(65, 20)) = %s"
                            : "c%d = %s",
                        column, literal->str);
}

static const char *row_condition(Arena *arena, const Dialect *dialect, const Result *expected,
                                 int row, bool is_ordered) {
    TextList parts = {0};
    int first = row, last = row;
    while (expected->tied && expected->tied[first])
        first--;
    while (expected->tied && last + 1 < expected->rows.count && expected->tied[last + 1])
        last++;
    if (is_ordered)
        LIST_PUSH(arena, &parts,
                  first == last
                      ? arena_printf(arena, "place = %d", row + 1)
                      : arena_printf(arena, "place BETWEEN %d AND %d", first + 1, last + 1));
    for (int i = 0; i < expected->width; i++)
        LIST_PUSH(arena, &parts,
                  cell_condition(arena, dialect, i + 1, expected->rows.items[row][i]));
    return text_list_join(arena, parts, " AND ");
}

Assertion assertion_of(Arena *arena, const Dialect *dialect, int number, const char *query,
                       const Result *expected, bool is_ordered) {
    bool has_types = dialect_has(dialect, COLUMNS_NEED_TYPES);
    const char *table = arena_printf(arena, "sqlattest_actual_%d", number);
    TextList columns = {0}, rows = {0}, counts = {0};
    for (int i = 1; i <= expected->width; i++)
        LIST_PUSH(arena, &columns, arena_printf(arena, "c%d", i));
    Assertion assertion = {0};
    if (has_types)
        LIST_PUSH(arena, &assertion.statements,
                  arena_printf(arena, "DROP TEMPORARY TABLE IF EXISTS %s", table));
    LIST_PUSH(arena, &assertion.statements,
              arena_printf(arena,
                           has_types ? "CREATE TEMPORARY TABLE %s (place INTEGER AUTO_INCREMENT "
                                       "PRIMARY KEY, %s LONGBLOB)"
                                     : "CREATE TEMPORARY TABLE %s (place INTEGER PRIMARY KEY, %s)",
                           table,
                           text_list_join(arena, columns, has_types ? " LONGBLOB, " : ", ")));
    /* Without IGNORE, MySQL makes an error of what a query only warns of. */
    LIST_PUSH(arena, &assertion.statements,
              arena_printf(arena, "INSERT %sINTO %s (%s) %s", has_types ? "IGNORE " : "", table,
                           text_list_join(arena, columns, ", "), query));
    LIST_PUSH(arena, &counts, arena_printf(arena, "COUNT(*) = %d", expected->rows.count));
    for (int row = 0; row < expected->rows.count; row++)
        LIST_PUSH(arena, &rows, row_condition(arena, dialect, expected, row, is_ordered));
    text_list_sort(rows);
    for (int first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && strcmp(rows.items[end], rows.items[first]) == 0)
            end++;
        LIST_PUSH(arena, &counts,
                  arena_printf(arena, "COUNT(CASE WHEN %s THEN 1 END) >= %d", rows.items[first],
                               end - first));
    }
    assertion.query =
        arena_printf(arena, "SELECT %s FROM %s", text_list_join(arena, counts, "\n  AND "), table);
    return assertion;
}
