/* The user's rows as a Database, for the evaluator. */
#include "diagnose/dataset/store.h"

#include "base/language.h"
#include "diagnose/dataset/foreign.h"
#include "sql/evaluator/validity.h"
#include "sql/syntax/print.h"

bool store_adopt(const DataSet *data, Arena *arena, const Column *column, Value *value) {
    if (dialect_has(data->dialect, IS_EMBEDDED))
        return type_admits(&column->type, *value);
    return storage_adopt(arena, data->dialect, column, value);
}

static bool read_served_table(DataSet *data, Arena *arena, const Table *table, int most_rows,
                              Result *rows, Error *error) {
    enum { READ_SECONDS = 2 };
    g_autoptr(GString) sql = g_string_new(NULL);
    LIST_FOREACH (column, table->columns)
        print_name(g_string_append(sql, sql->len == 0 ? "SELECT " : ", "), column->name,
                   data->dialect);
    g_string_append_printf(sql, " FROM %s", store_sql_name(arena, data, table));
    Run run = data_run(data, arena, sql->str,
                       (RunLimits){deadline_after(READ_SECONDS, data->cancelled), most_rows + 1});
    *rows = run.result;
    return run_has_result(&run) ||
           error_set(error, ERROR_UNMODELLED, _("cannot read `%s`: %s"), table->name, run.message);
}

static bool read_table(DataSet *data, Arena *arena, const Table *table, int most_rows, Result *rows,
                       Error *error) {
    if (data->is_served)
        return read_served_table(data, arena, table, most_rows, rows, error);
    g_autoptr(GString) list = g_string_new(NULL);
    LIST_FOREACH (column, table->columns) {
        g_autoptr(GString) name = g_string_new(column->name);
        g_string_replace(name, "`", "``", 0);
        g_string_append_printf(list, "%s`%s`", list->len > 0 ? ", " : "", name->str);
    }
    /* An index that covers the columns would give the rows in its own order. */
    return sandbox_select(&data->sandbox, arena, rows,
                          "SELECT %s FROM \"%w\" NOT INDEXED LIMIT %lld", list->str,
                          store_name_of(arena, table), most_rows + 1LL) ||
           error_set(error, ERROR_UNMODELLED, _("cannot read `%s`: %s"), table->name,
                     sandbox_failure(&data->sandbox).message);
}

static bool adopt_row(const DataSet *data, Arena *arena, const Table *table, Value *row,
                      Error *error) {
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!store_adopt(data, arena, column, &row[i]) && column_matters(column))
            return error_set(error, ERROR_UNMODELLED,
                             _("`%s.%s` holds a value that is not modelled for its type, %s"),
                             table->name, column->name, column->definition->syntax.type.name);
    }
    return true;
}

bool data_to_database(DataSet *data, Arena *arena, const Schema *schema, int most_rows,
                      Database *database, Error *error) {
    *database = database_new(arena, schema);
    Evaluator *evaluator = dialect_has(data->dialect, IS_EMBEDDED) ? NULL : evaluator_new(schema);
    int left = most_rows;
    LIST_FOREACH (table, schema->used) {
        Result rows = {0};
        if (*table == schema->parameters) {
            database_add_row(arena, database, *table);
            continue;
        }
        if (!read_table(data, arena, *table, left, &rows, error))
            return false;
        left -= rows.rows.count;
        if (left < 0)
            return error_set(error, ERROR_UNMODELLED, _("the tables have more than %d rows"),
                             most_rows);
        LIST_FOREACH (row, rows.rows) {
            if (!adopt_row(data, arena, *table, *row, error))
                return false;
            if (evaluator) /* the table that holds the rows has no generated columns */
                row_complete(evaluator, arena, database, *table, *row);
        }
        database->tables[(*table)->slot] = rows.rows;
    }
    return true;
}
