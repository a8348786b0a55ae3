#include "diagnose/dataset/store.h"

#include "base/language.h"
#include "diagnose/dataset/foreign.h"
#include "sql/syntax/print.h"

const char *store_find_table(DataSet *data, Arena *arena, const char *name) {
    TextList tables = sandbox_tables(&data->sandbox, arena, false);
    LIST_FOREACH (table, tables)
        if (g_ascii_strcasecmp(*table, name) == 0)
            return *table;
    return NULL;
}

bool store_has_rows(DataSet *data, const char *table) {
    if (data->is_served) {
        g_autoptr(Arena) arena = arena_new();
        const char *sql =
            arena_printf(arena, "SELECT 1 FROM %s LIMIT 1", store_sql_name_of(arena, data, table));
        return data_run(data, arena, sql, (RunLimits){0}).result.rows.count > 0;
    }
    g_auto(Cursor) first = cursor_format(&data->sandbox, "SELECT 1 FROM \"%w\"", table);
    return cursor_step(&first);
}

const Table *store_foreign_table(const DataSet *data, const char *name) {
    if (!data->session)
        return NULL;
    g_autoptr(Arena) arena = arena_new();
    Table **found = LIST_FIND(table, data->session->schema->tables,
                              strcmp(store_name_of(arena, *table), name) == 0);
    return found ? *found : NULL;
}

TextList store_column_names(Sandbox *sandbox, Arena *arena, const char *table) {
    return sandbox_texts(sandbox, arena, "SELECT lower(name) FROM pragma_table_xinfo(%Q)", table);
}

const char *store_name_of(Arena *arena, const Table *table) {
    return table->definition->qualifier
               ? arena_printf(arena, "%s.%s", table->definition->qualifier, table->name)
               : table->name;
}

const Schema *store_schema(DataSet *data) {
    if (!data->catalog && data->catalog_error.kind == ERROR_NONE)
        data->catalog =
            catalog_load(data->arena, data->dialect, data->schema, &data->catalog_error);
    if (data->catalog && (!data->tables || data->tables->catalog != data->catalog))
        data->tables = schema_new(data->arena, data->catalog);
    return data->catalog ? data->tables : NULL;
}

static const char *sql_name(Arena *arena, const DataSet *data, const char *qualifier,
                            const char *name) {
    g_autoptr(GString) text = g_string_new(NULL);
    /* MySQL's qualifier is a database, for which the data set stands. */
    if (qualifier && dialect_has(data->dialect, FOLDS_NAMES)) {
        print_name(text, qualifier, data->dialect);
        g_string_append_c(text, '.');
    }
    print_name(text, name, data->dialect);
    return arena_strdup(arena, text->str);
}

const char *store_sql_name(Arena *arena, const DataSet *data, const Table *table) {
    return sql_name(arena, data, table->definition->qualifier, table->name);
}

const char *store_sql_name_of(Arena *arena, const DataSet *data, const char *stored) {
    const Table *table = store_foreign_table(data, stored);
    return table ? store_sql_name(arena, data, table) : sql_name(arena, data, NULL, stored);
}

const char *store_ddl(DataSet *data, Arena *arena) {
    return text_valid(arena, sandbox_ddl(&data->sandbox, arena) ?: "", -1);
}

bool store_hint_at_counters(DataSet *data, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    data->sandbox.trust = TRUST_OWN;
    return g_regex_match_simple(
               "\\w\\W? +(int\\w* +)?((small|big)?serial|auto_increment|identity)\\b",
               store_ddl(data, arena), G_REGEX_CASELESS, 0) &&
           error_hint(error, "%s", dialect_advice());
}

bool store_refuse_row(DataSet *data, const Source *source, Span span, Error *error) {
    if (store_hit_limit(data, source->name, error))
        return false;
    const char *message = sandbox_failure(&data->sandbox).message;
    error_at(error, ERROR_INPUT, source, span, _("this row is refused: %s"), message);
    return g_str_has_prefix(message, "NOT NULL") && store_hint_at_counters(data, error);
}

bool store_fail_for_memory(const DataSet *data, const char *name, Error *error) {
    return error_set(error, ERROR_SYSTEM, _("%s needs more than the limit of %d MiB of memory"),
                     name, data->sandbox.mebibytes);
}

bool store_hit_limit(DataSet *data, const char *name, Error *error) {
    SqliteLimit limit = sandbox_failure(&data->sandbox).limit;
    if (deadline_cancelled(data->sandbox.deadline))
        return !error_set(error, ERROR_SYSTEM, _("loading %s was cancelled"), name);
    if (deadline_passed(data->sandbox.deadline))
        return !error_set(error, ERROR_SYSTEM, _("time ran out while %s was loading"), name);
    if (limit == HIT_MEMORY_LIMIT)
        return !store_fail_for_memory(data, name, error);
    if (limit == HIT_VALUE_LIMIT)
        return !error_set(error, ERROR_SYSTEM, _("%s has a value over the limit of %d MiB"), name,
                          SANDBOX_VALUE_MEBIBYTES);
    return false;
}

bool store_fail(DataSet *data, const char *name, Error *error) {
    return !store_hit_limit(data, name, error) &&
           error_set(error, ERROR_INPUT, _("cannot load %s: %s"), name,
                     sandbox_failure(&data->sandbox).message);
}

void store_note(DataSet *data, const char *format, ...) {
    g_autofree char *note = FORMAT_ARGUMENTS(format);
    if (!text_list_has(data->notes, note))
        LIST_PUSH(data->arena, &data->notes, text_valid(data->arena, note, -1));
}
