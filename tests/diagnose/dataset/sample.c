#include "sample.h"

DataSet *sample_open(Arena *arena, DialectId dialect, const char *schema, const char *name,
                     const char *text, Error *error) {
    return sample_open_files(arena, dialect, FILES("schema.sql", schema, name, text), error);
}

DataSet *sample_open_files(Arena *arena, DialectId dialect, const char *const *files,
                           Error *error) {
    DataSetup setup = {dialect_get(dialect)};
    for (; *files; files += 2) {
        if (!files[1])
            continue;
        if (strcmp(*files, "schema.sql") == 0)
            setup.schema = data_file_of_text(files[0], files[1]);
        else
            LIST_PUSH(arena, &setup.files, data_file_of_text(files[0], files[1]));
    }
    return data_open(arena, &setup, error);
}

const char *sample_load(Arena *arena, DialectId dialect, const char *const *files,
                        const char *sql) {
    Error error = {0};
    g_autoptr(DataSet) data = sample_open_files(arena, dialect, files, &error);
    g_assert_cmpstr(error.message, ==, "");
    return sample_rows(data, arena, sql);
}

const char *sample_refusal(Arena *arena, DialectId dialect, const char *const *files) {
    Error error = {0};
    g_assert_null(sample_open_files(arena, dialect, files, &error));
    return arena_take(arena, error_format(&error));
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
