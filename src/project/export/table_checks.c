#include "project/export/table_checks.h"

#include "engine/staging/stage_text.h"
#include "sql/evaluator/script.h"

/* A column with a fresh value is left out. If all are, the rows are counted. */
static TableCheck check_of(Arena *arena, const Schema *schema, const Table *table,
                           const Result *contents) {
    Result known = {0};
    TextList names = {0};
    LIST_FOREACH (row, contents->rows)
        LIST_PUSH(arena, &known.rows, ARENA_ARRAY(arena, Value, contents->width));
    for (int i = 0; i < contents->width; i++) {
        if (LIST_ANY(row, contents->rows, value_is_fresh((*row)[i])))
            continue;
        for (int r = 0; r < known.rows.count; r++)
            known.rows.items[r][known.width] = contents->rows.items[r][i];
        LIST_PUSH(arena, &names, respell_name(arena, schema->dialect, contents->names[i]));
        known.width++;
    }
    if (known.width == 0) {
        known = (Result){1};
        LIST_PUSH(arena, &known.rows,
                  arena_copy(arena, (Value[]){value_integer(contents->rows.count)}, sizeof(Value)));
        LIST_PUSH(arena, &names, "COUNT(*)");
    }
    return (TableCheck){arena_printf(arena, "SELECT %s FROM %s", text_list_join(arena, names, ", "),
                                     table_sql_name(arena, schema, table)),
                        known};
}

TableChecks list_table_checks(const Workspace *workspace, Arena *arena, const Database *database,
                              const Result *expected) {
    const Schema *schema = workspace->schema;
    const Write *write = workspace->is_observed ? NULL : workspace->subjects[0].query->write;
    TableChecks checks = {0};
    LIST_FOREACH (table, schema->tables) {
        const TableChange *change = result_find_change(expected, table_full_name(arena, *table));
        if (change) {
            LIST_PUSH(arena, &checks, check_of(arena, schema, *table, change->after));
        } else if (write && expected->is_of_write &&
                   LIST_ANY(each, write->changes, each->table == *table && each->syntax)) {
            Result same = table_show(arena, schema, *table, database_rows(database, *table));
            LIST_PUSH(arena, &checks, check_of(arena, schema, *table, &same));
        }
    }
    return checks;
}
