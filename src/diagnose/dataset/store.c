#include "diagnose/dataset/store.h"

const char *store_find_table(DataSet *data, Arena *arena, const char *name) {
    TextList tables = sandbox_tables(&data->sandbox, arena, false);
    LIST_FOREACH (table, tables)
        if (g_ascii_strcasecmp(*table, name) == 0)
            return *table;
    return NULL;
}

TextList store_column_names(Sandbox *sandbox, Arena *arena, const char *table) {
    return sandbox_texts(sandbox, arena, "SELECT lower(name) FROM pragma_table_xinfo(%Q)", table);
}

const char *store_name_of(Arena *arena, const Table *table) {
    return table->definition->qualifier
               ? arena_printf(arena, "%s.%s", table->definition->qualifier, table->name)
               : table->name;
}

const char *store_ddl(DataSet *data, Arena *arena) {
    return text_valid(arena, sandbox_ddl(&data->sandbox, arena) ?: "", -1);
}

bool store_refuse_row(DataSet *data, const Source *source, Span span, Error *error) {
    return !store_hit_limit(data, source->name, error) &&
           error_at(error, ERROR_INPUT, source, span, "this row is refused: %s",
                    sandbox_failure(&data->sandbox).message);
}

bool store_fail_for_memory(const DataSet *data, const char *name, Error *error) {
    return error_set(error, ERROR_SYSTEM, "%s needs more than the limit of %d MiB of memory", name,
                     data->sandbox.mebibytes);
}

bool store_hit_limit(DataSet *data, const char *name, Error *error) {
    SqliteLimit limit = sandbox_failure(&data->sandbox).limit;
    if (deadline_cancelled(data->sandbox.deadline))
        return !error_set(error, ERROR_SYSTEM, "loading %s was cancelled", name);
    if (deadline_passed(data->sandbox.deadline))
        return !error_set(error, ERROR_SYSTEM, "time ran out while %s was loading", name);
    if (limit == HIT_MEMORY_LIMIT)
        return !store_fail_for_memory(data, name, error);
    if (limit == HIT_VALUE_LIMIT)
        return !error_set(error, ERROR_SYSTEM, "%s has a value over the limit of %d MiB", name,
                          SANDBOX_VALUE_MEBIBYTES);
    return false;
}

bool store_fail(DataSet *data, const char *name, Error *error) {
    return !store_hit_limit(data, name, error) &&
           error_set(error, ERROR_INPUT, "cannot load %s: %s", name,
                     sandbox_failure(&data->sandbox).message);
}

void store_note(DataSet *data, const char *format, ...) {
    g_autofree char *note = FORMAT_ARGUMENTS(format);
    if (!text_list_has(data->notes, note))
        LIST_PUSH(data->arena, &data->notes, text_valid(data->arena, note, -1));
}
