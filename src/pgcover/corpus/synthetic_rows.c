#include "pgcover/corpus/synthetic_rows.h"

#include "base/files.h"
#include "base/regex.h"
#include "pgcover/psql/quote.h"

#include <stdint.h>

enum { SAMPLES = 7, LONGEST_SAMPLE = 120, SCATTER = 7919 /* a prime, so it permutes */ };

typedef struct {
    GHashTable *values;
    TextList samples;
    bool has_text;
    bool unsorted;
    bool has_null;
    int64_t least;
    int64_t latest;
} Column;

static void note_value(Arena *arena, Column *column, const char *value) {
    if (strcmp(value, "\\N") == 0) {
        column->has_null = true;
        return;
    }
    int64_t number = 0;
    bool first = g_hash_table_size(column->values) == 0;
    column->has_text |= !g_ascii_string_to_signed(value, 10, INT32_MIN, INT32_MAX, &number, NULL);
    column->unsorted |= !first && number < column->latest;
    column->least = first ? number : MIN(column->least, number);
    column->latest = number;
    if (g_hash_table_add(column->values, g_strdup(value)) && column->samples.count < SAMPLES &&
        strlen(value) <= LONGEST_SAMPLE && !strchr(value, '\\') && g_utf8_validate(value, -1, NULL))
        LIST_PUSH(arena, &column->samples, psql_quote_literal(arena, value));
}

/* The value of the column in row `i`. */
static const char *expression_for(Arena *arena, const Column *column, int rows) {
    int distinct = (int)g_hash_table_size(column->values);
    if (column->samples.count == 0)
        return "NULL";
    if (column->has_text || column->has_null)
        return arena_printf(arena, "(ARRAY[%s])[i %% %d + 1]",
                            text_list_join(arena, column->samples, ", "),
                            column->samples.count + column->has_null);
    const char *offset =
        column->least ? arena_printf(arena, " + %" G_GINT64_FORMAT, column->least) : "";
    if (distinct < rows)
        return arena_printf(arena, "i %% %d%s", distinct, offset);
    return column->unsorted ? arena_printf(arena, "i * %d %% %d%s", SCATTER, rows, offset)
                            : arena_printf(arena, "i%s", offset);
}

static const char *insert_like(Arena *arena, const char *table, const char *data) {
    g_auto(GStrv) lines = g_strsplit(data, "\n", -1);
    LIST(Column) columns = {0};
    int rows = 0;
    for (char **line = lines; *line && (**line || line[1]); line++, rows++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        for (int i = 0; fields[i]; i++) {
            if (i == columns.count)
                LIST_PUSH(arena, &columns,
                          (Column){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)});
            note_value(arena, &columns.items[i], fields[i]);
        }
    }
    TextList values = {0};
    LIST_FOREACH (column, columns) {
        LIST_PUSH(arena, &values, expression_for(arena, column, rows));
        g_hash_table_unref(column->values);
    }
    /* A cast of the whole row converts each value to its column's type, whatever that is. */
    return arena_printf(
        arena,
        "INSERT INTO %s SELECT r.* FROM generate_series(0, %d) AS i,\n  CAST(ROW(%s) AS %s) AS r;",
        table, rows - 1, text_list_join(arena, values, ", "), table);
}

const char *synthetic_rows_for_load(Arena *arena, const char *suite_folder, const char *statement,
                                    const char *previous) {
    static const char DATA_FILE[] = "\\b(data/[\\w.-]+)";
    g_autoptr(Arena) scratch = arena_new();
    const char *table =
        regex_find(scratch, statement, "(?i)\\A\\\\?copy\\s+(\\w+)\\s+from\\s+\\S+\\Z");
    const char *name = table ? regex_find(scratch, statement, DATA_FILE) : NULL;
    if (table && !name)
        name = regex_find(scratch, previous, DATA_FILE);
    const char *data = name ? file_read(scratch, path_join(scratch, suite_folder, name)) : NULL;
    return data && *data ? arena_strdup(arena, insert_like(scratch, table, data)) : NULL;
}
