/* SQLite database files. */
#include "base/language.h"
#include "diagnose/dataset/load.h"

#include <sys/stat.h>

static bool open_database(DataSet *data, const DataFile *file, Error *error) {
    Sandbox *sandbox = &data->sandbox;
    bool logged = file->bytes && image_uses_log(file->bytes, file->size);
    data->is_users_file = !file->bytes || (file->lasting && !logged);
    if (data->is_users_file)
        return (file->bytes ? sandbox_open_image(sandbox, file->bytes, file->size)
                            : sandbox_open_file(sandbox, file->name)) ||
               store_fail(data, file->name, error);
    if (logged)
        store_note(data,
                   _("%s is in WAL mode: changes that are still in its -wal file are missing."),
                   file->name);
    return sandbox_open_image_copy(sandbox, file->bytes, file->size) ||
           store_fail_for_memory(data, file->name, error);
}

/* SQLite notices missing pages, but fills a part of one with zeros. */
static bool check_whole(DataSet *data, const DataFile *file, Error *error) {
    struct stat status = {.st_size = (off_t)file->size};
    g_autoptr(Arena) arena = arena_new();
    Result pages = {0};
    if (!sandbox_select(&data->sandbox, arena, &pages,
                        "SELECT * FROM pragma_page_size, pragma_page_count") ||
        pages.rows.count == 0 || (!file->bytes && stat(file->name, &status) != 0))
        return store_fail(data, file->name, error);
    int64_t page_size = pages.rows.items[0][0].integer;
    int64_t missing = page_size * pages.rows.items[0][1].integer - status.st_size;
    /* Whole pages may still be in the log. */
    if (missing <= 0 || missing % page_size == 0)
        return true;
    error_set(error, ERROR_INPUT, _("%s is cut short: the end of its last page is missing"),
              file->name);
    return error_hint(error, _("copy or download it again"));
}

bool load_database(DataSet *data, const DataFile *file, Error *error) {
    if (!open_database(data, file, error))
        return false;
    if (!sandbox_execute(&data->sandbox, "PRAGMA cell_size_check = ON") ||
        !sandbox_execute(&data->sandbox, "SELECT count(*) FROM sqlite_master"))
        return store_fail(data, file->name, error);
    return check_whole(data, file, error);
}

bool load_detach(DataSet *data, const char *name, Error *error) {
    const char *problem = data->is_users_file ? sandbox_copy_to_memory(&data->sandbox) : NULL;
    data->is_users_file = problem != NULL;
    return !problem || (!store_hit_limit(data, name, error) &&
                        error_set(error, ERROR_SYSTEM,
                                  _("cannot copy %s into memory to add to it: %s"), name, problem));
}

bool load_check_schema(DataSet *data, DataSet *schema, const char *name, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    TextList tables = sandbox_tables(&schema->sandbox, arena, true);
    LIST_FOREACH (table, tables) {
        TextList declared = store_column_names(&schema->sandbox, arena, *table);
        TextList found = store_column_names(&data->sandbox, arena, *table);
        if (found.count == 0 && declared.count > 0)
            error_set(error, ERROR_INPUT, _("%s has no `%s`, which the schema declares"), name,
                      *table);
        LIST_FOREACH (column, declared)
            if (!text_list_has(found, *column))
                error_set(error, ERROR_INPUT, _("`%s` in %s has no column `%s`"), *table, name,
                          *column);
    }
    return error->kind == ERROR_NONE ||
           error_hint(error, _("give the database as the schema, to use its own tables"));
}

GBytes *data_to_image(DataSet *data) {
    return dialect_has(data->dialect, IS_EMBEDDED) ? sandbox_to_image(&data->sandbox) : NULL;
}
