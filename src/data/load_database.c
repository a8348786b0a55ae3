/* SQLite database files. */
#include "data/load.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    BUSY_MILLISECONDS = 2000,
    FORMAT_VERSION_AT = 18, /* two bytes of the header: 1 with a journal, 2 with a log (WAL) */
};

static bool has_companion(const char *path, const char *suffix) {
    g_autofree char *companion = g_strconcat(path, suffix, NULL);
    return g_file_test(companion, G_FILE_TEST_EXISTS);
}

static bool uses_log(const char *path) {
    unsigned char header[FORMAT_VERSION_AT + 1] = {0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool read = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    return read && header[FORMAT_VERSION_AT] == 2;
}

/* Even a reader of a database in WAL mode makes -wal and -shm files, unless it is told not to. */
static const char *reading_options(const char *path) {
    if (!uses_log(path))
        return "";
    if (!has_companion(path, "-wal"))
        return "immutable=1";
    return has_companion(path, "-shm") ? "readonly_shm=1" : "vfs=unix-none";
}

static bool open_path(DataSet *data, const char *name) {
    g_autofree char *real = realpath(name, NULL);
    const char *path = real ? real : name;
    const char *options = reading_options(path);
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    g_autofree char *uri = g_strdup_printf("file:%s?%s", escaped, options);
    sqlite3 *db = NULL;
    int code = sqlite3_open_v2(uri, &db,
                               SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    /* Alone with the file, SQLite keeps the log's index in memory. */
    if (g_str_has_prefix(options, "vfs="))
        sqlite3_exec(db, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    sqlite3_busy_timeout(db, BUSY_MILLISECONDS);
    store_adopt(data, db);
    data->is_users_file = true;
    return code == SQLITE_OK;
}

static bool open_in_place(DataSet *data, const DataFile *file) {
    sqlite3 *db = store_new_database();
    sqlite3_int64 size = (sqlite3_int64)file->size;
    int code = sqlite3_deserialize(db, "main", (unsigned char *)file->bytes, size, size,
                                   SQLITE_DESERIALIZE_READONLY);
    store_adopt(data, db);
    data->is_users_file = true;
    return code == SQLITE_OK;
}

static bool open_bytes(DataSet *data, const DataFile *file, Error *error) {
    bool logged = file->size > FORMAT_VERSION_AT + 1 && file->bytes[FORMAT_VERSION_AT] == 2;
    if (file->lasting && !logged)
        return open_in_place(data, file);
    unsigned char *image = sqlite3_malloc64(file->size);
    if (!image)
        return error_set(error, ERROR_SYSTEM, "%s needs more than the limit of %d MiB of memory",
                         file->name, data->guard.mebibytes);
    memcpy(image, file->bytes, file->size);
    if (logged) {
        image[FORMAT_VERSION_AT] = image[FORMAT_VERSION_AT + 1] = 1;
        store_note(data, "%s is in WAL mode: changes that are still in its -wal file are missing.",
                   file->name);
    }
    sqlite3 *db = store_new_database();
    sqlite3_int64 size = (sqlite3_int64)file->size;
    int code = sqlite3_deserialize(db, "main", image, size, size,
                                   SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    store_adopt(data, db);
    return code == SQLITE_OK;
}

/* SQLite notices missing pages, but fills a part of one with zeros. */
static bool check_whole(DataSet *data, const DataFile *file, Error *error) {
    struct stat status = {.st_size = (off_t)file->size};
    g_autoptr(sqlite3_stmt) pages =
        store_prepare(data, "SELECT * FROM pragma_page_size, pragma_page_count");
    if (sqlite3_step(pages) != SQLITE_ROW || (!file->bytes && stat(file->name, &status) != 0))
        return store_fail(data, file->name, error);
    int64_t page_size = sqlite3_column_int64(pages, 0);
    int64_t missing = page_size * sqlite3_column_int64(pages, 1) - status.st_size;
    /* Whole pages may still be in the log. */
    if (missing <= 0 || missing % page_size == 0)
        return true;
    error_set(error, ERROR_INPUT, "%s is cut short: the end of its last page is missing",
              file->name);
    return error_hint(error, "copy or download it again");
}

bool load_database(DataSet *data, const DataFile *file, Error *error) {
    bool opened = file->bytes ? open_bytes(data, file, error) : open_path(data, file->name);
    if (!opened || !store_execute(data, "PRAGMA cell_size_check = ON") ||
        !store_execute(data, "SELECT count(*) FROM sqlite_master"))
        return store_fail(data, file->name, error);
    return check_whole(data, file, error);
}

bool load_detach(DataSet *data, const char *name, Error *error) {
    if (!data->is_users_file)
        return true;
    g_autoptr(sqlite3) copy = store_new_database();
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", data->db, "main");
    int code = backup ? SQLITE_OK : SQLITE_NOMEM;
    while (code == SQLITE_OK && !deadline_passed(data->guard.deadline))
        code = sqlite3_backup_step(backup, 1000);
    sqlite3_backup_finish(backup);
    if (code != SQLITE_DONE)
        return !store_hit_limit(data, name, error) &&
               error_set(error, ERROR_SYSTEM, "cannot copy %s into memory to add to it: %s", name,
                         sqlite3_errstr(code));
    store_adopt(data, g_steal_pointer(&copy));
    data->is_users_file = false;
    return true;
}

bool load_check_schema(DataSet *data, DataSet *schema, const char *name, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    TextList tables = store_tables(schema, arena, true);
    LIST_FOREACH (table, tables) {
        TextList declared = store_column_names(schema, arena, *table);
        TextList found = store_column_names(data, arena, *table);
        if (found.count == 0 && declared.count > 0)
            error_set(error, ERROR_INPUT, "%s has no `%s`, which the schema declares", name,
                      *table);
        LIST_FOREACH (column, declared)
            if (!text_list_has(found, *column))
                error_set(error, ERROR_INPUT, "`%s` in %s has no column `%s`", *table, name,
                          *column);
    }
    return error->kind == ERROR_NONE ||
           error_hint(error, "give the database as the schema, to use its own tables");
}

GBytes *data_to_image(DataSet *data) {
    sqlite3_int64 size = 0;
    unsigned char *image =
        data->dialect->id == SQLITE ? sqlite3_serialize(data->db, "main", &size, 0) : NULL;
    if (!image)
        return NULL;
    /* The image has all that the log had. */
    image[FORMAT_VERSION_AT] = image[FORMAT_VERSION_AT + 1] = 1;
    return g_bytes_new_with_free_func(image, size, sqlite3_free, image);
}
