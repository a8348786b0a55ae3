#include "diagnose/dataset/describe.h"

#include "base/json.h"
#include "base/source.h"
#include "diagnose/dataset/store.h"

static const char *text_of(Value value) {
    return value.kind == VALUE_TEXT ? value.bytes : "";
}

static void describe_columns(DataSet *data, Arena *arena, DataTable *table) {
    Result columns = {0};
    sandbox_select(&data->sandbox, arena, &columns,
                   "SELECT name, type, \"notnull\", pk > 0, name IN ("
                   "  SELECT min(c.name) FROM pragma_index_list(%Q) i, pragma_index_info(i.name) c"
                   "  WHERE i.\"unique\" AND NOT i.partial GROUP BY i.name HAVING count(*) = 1)"
                   " OR (pk AND (SELECT max(pk) FROM pragma_table_info(%Q)) = 1)"
                   " FROM pragma_table_xinfo(%Q) WHERE hidden <> 1",
                   table->name, table->name, table->name);
    LIST_FOREACH (row, columns.rows)
        LIST_PUSH(arena, &table->columns,
                  (DataColumn){.name = text_of((*row)[0]),
                               .type = text_of((*row)[1]),
                               .not_null = value_is_true((*row)[2]),
                               .primary_key = value_is_true((*row)[3]),
                               .unique = value_is_true((*row)[4])});
}

static void describe_references(DataSet *data, Arena *arena, DataTable *table) {
    Result parts = {0};
    sandbox_select(&data->sandbox, arena, &parts,
                   "SELECT seq, \"table\", \"from\", coalesce(\"to\","
                   "  (SELECT name FROM pragma_table_info(k.\"table\") WHERE pk = k.seq + 1))"
                   " FROM pragma_foreign_key_list(%Q) k ORDER BY id DESC, seq",
                   table->name);
    LIST_FOREACH (row, parts.rows) {
        if ((*row)[0].integer == 0 || table->references.count == 0)
            LIST_PUSH(arena, &table->references, (DataReference){.parent = text_of((*row)[1])});
        DataReference *reference = &table->references.items[table->references.count - 1];
        LIST_PUSH(arena, &reference->columns, text_of((*row)[2]));
        LIST_PUSH(arena, &reference->parent_columns, text_of((*row)[3]));
    }
}

static void describe_rows(DataSet *data, Arena *arena, DataTable *table, int sample_rows) {
    Result count = {0};
    sandbox_select(&data->sandbox, arena, &table->sample, "SELECT * FROM \"%w\" LIMIT %d",
                   table->name, sample_rows);
    if (sandbox_select(&data->sandbox, arena, &count, "SELECT count(*) FROM \"%w\"", table->name))
        table->rows = count.rows.items[0][0].integer;
}

static void describe_served_rows(DataSet *data, Arena *arena, DataTable *table, int sample_rows,
                                 Deadline deadline) {
    const char *sql =
        arena_printf(arena, "SELECT * FROM %s", store_sql_name_of(arena, data, table->name));
    Run run = data_run(data, arena, sql, (RunLimits){deadline, MAX(sample_rows, 1), .count = true});
    table->sample = run.result;
    table->sample.rows.count = MIN(run.result.rows.count, sample_rows);
    table->rows = run_has_result(&run) ? run.total : -1;
}

/* A storage table has no types, and holds decimals as text. */
static void describe_foreign(const DataSet *data, Arena *arena, DataTable *table) {
    enum { MOST_TYPE_BYTES = 200 }; /* an ENUM can be far longer */
    const Table *foreign = store_foreign_table(data, table->name);
    for (int i = 0; foreign && i < table->columns.count; i++) {
        const Column *column = &foreign->columns.items[i];
        table->columns.items[i].type = source_quote(
            arena, data->schema, column->definition->syntax.type.span, MOST_TYPE_BYTES);
        LIST_FOREACH (row, table->sample.rows)
            if (!data->is_served)
                store_adopt(data, arena, column, &(*row)[i]);
    }
}

DataDescription data_describe(DataSet *data, Arena *arena, int sample_rows, Deadline deadline) {
    DataDescription description = {data};
    TextList tables = sandbox_tables(&data->sandbox, arena, false);
    TextList names = sandbox_tables(&data->sandbox, arena, true);
    LIST_FOREACH (name, names) {
        DataTable table = {*name, !text_list_has(tables, *name), .rows = -1};
        describe_columns(data, arena, &table);
        describe_references(data, arena, &table);
        sandbox_limit(&data->sandbox, TRUST_OWN, deadline, RUN_USUAL_MEBIBYTES);
        if (data->is_served)
            describe_served_rows(data, arena, &table, MAX(0, sample_rows), deadline);
        else if (!table.is_view && !deadline_passed(deadline))
            describe_rows(data, arena, &table, MAX(0, sample_rows));
        sandbox_unlimit(&data->sandbox);
        describe_foreign(data, arena, &table);
        LIST_PUSH(arena, &description.tables, table);
    }
    return description;
}

static json_t *table_to_json(const DataTable *table) {
    json_t *columns = json_array();
    LIST_FOREACH (column, table->columns)
        json_array_append_new(columns,
                              json_pack("{ss ss sb sb sb}", "name", column->name, "type",
                                        column->type, "not_null", column->not_null, "primary_key",
                                        column->primary_key, "unique", column->unique));
    json_t *references = json_array();
    LIST_FOREACH (reference, table->references)
        json_array_append_new(references, json_pack("{so ss so}", "columns",
                                                    text_list_to_json(reference->columns), "table",
                                                    reference->parent, "references",
                                                    text_list_to_json(reference->parent_columns)));
    return json_pack("{ss sb so so so so}", "name", table->name, "view", table->is_view, "rows",
                     table->rows < 0 ? json_null() : json_integer(table->rows), "columns", columns,
                     "foreign_keys", references, "sample", data_result_to_json(&table->sample));
}

json_t *data_description_to_json(const DataDescription *description) {
    const DataSet *data = description->data;
    json_t *tables = LIST_TO_JSON(description->tables, table_to_json);
    return json_pack("{ss ss so so}", "dialect", data->dialect->name, "ddl", data->schema->text,
                     "notes", text_list_to_json(data->notes), "tables", tables);
}
