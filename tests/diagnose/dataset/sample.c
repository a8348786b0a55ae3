#include "sample.h"

DataSet *sample_open(Arena *arena, DialectId dialect, const char *schema, const char *name,
                     const char *text, Error *error) {
    DataSetup setup = {dialect_get(dialect)};
    if (schema)
        setup.schema = data_file_of_text("schema.sql", schema);
    if (name)
        LIST_PUSH(arena, &setup.files, data_file_of_text(name, text));
    return data_open(arena, &setup, error);
}

const char *sample_rows(DataSet *data, Arena *arena, const char *sql) {
    g_assert_nonnull(data);
    Run run = data_run(data, arena, sql, (RunLimits){0});
    g_assert_cmpstr(run.message, ==, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    LIST_FOREACH (row, run.result.rows) {
        for (int i = 0; i < run.result.width; i++) {
            g_string_append(out, i > 0 ? "," : out->len > 0 ? ";" : "");
            value_write_literal(out, (*row)[i], data_dialect(data));
        }
    }
    return arena_strdup(arena, out->str);
}
