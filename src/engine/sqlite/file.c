#include "engine/sqlite/file.h"

#include "engine/sqlite/api.h"
#include "engine/sqlite/cursor.h"
#include "engine/sqlite/text.h"

#include <stdio.h>

enum {
    BUSY_MILLISECONDS = 2000,    /* how long a writer may keep us waiting; a guess */
    PAGES_BETWEEN_CHECKS = 1000, /* of a copy, between looks at the clock */

    /* Two bytes of the header, for writers and for readers, tell how changes are recorded. */
    FORMAT_VERSION_AT = 18,
    FORMAT_JOURNAL = 1,
    FORMAT_LOG = 2,
};

/* Files */

bool image_uses_log(const char *bytes, size_t size) {
    return size > FORMAT_VERSION_AT + 1 && bytes[FORMAT_VERSION_AT] == FORMAT_LOG;
}

static bool file_uses_log(const char *path) {
    char header[FORMAT_VERSION_AT + 2];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    size_t size = fread(header, 1, sizeof header, file);
    fclose(file);
    return image_uses_log(header, size);
}

static bool has_companion(const char *path, const char *suffix) {
    g_autofree char *companion = g_strconcat(path, suffix, NULL);
    return g_file_test(companion, G_FILE_TEST_EXISTS);
}

/* Even a reader of a database in WAL mode makes -wal and -shm files, unless it is told not to. */
static const char *reading_options(const char *path) {
    if (!file_uses_log(path))
        return "";
    if (!has_companion(path, "-wal"))
        return "immutable=1";
    return has_companion(path, "-shm") ? "readonly_shm=1" : "vfs=unix-none";
}

bool sandbox_open_file(Sandbox *sandbox, const char *path) {
    /* The companions lie beside the real file. And an absolute path is never ":memory:". */
    g_autofree char *real = realpath(path, NULL) ?: g_canonicalize_filename(path, NULL);
    const char *options = reading_options(real);
    g_autofree char *escaped = g_uri_escape_string(real, "/", false);
    g_autofree char *uri = g_strdup_printf("file:%s?%s", escaped, options);
    sandbox_close(sandbox);
    sandbox->api = &SQLITE_LINKED;
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(uri, &sandbox->db, flags, NULL) != SQLITE_OK)
        return false;
    /* Alone with the file, SQLite keeps the log's index in memory. */
    if (g_str_has_prefix(options, "vfs="))
        sqlite3_exec(sandbox->db, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    sqlite3_busy_timeout(sandbox->db, BUSY_MILLISECONDS);
    return sandbox_harden(sandbox);
}

/* Images */

/* A database in memory can have no log. */
static unsigned char *without_log(unsigned char *image) {
    image[FORMAT_VERSION_AT] = image[FORMAT_VERSION_AT + 1] = FORMAT_JOURNAL;
    return image;
}

/* SQLite attaches the image, so this must come before the sandbox forbids that. */
static bool deserialize(Sandbox *sandbox, unsigned char *image, size_t size, unsigned flags) {
    sqlite3_int64 length = (sqlite3_int64)size;
    sandbox_connect(sandbox, &SQLITE_LINKED);
    return sqlite3_deserialize(sandbox->db, "main", image, length, length, flags) == SQLITE_OK &&
           sandbox_harden(sandbox);
}

bool sandbox_open_image(Sandbox *sandbox, const char *bytes, size_t size) {
    g_assert(!image_uses_log(bytes, size));
    return deserialize(sandbox, (unsigned char *)bytes, size, SQLITE_DESERIALIZE_READONLY);
}

bool sandbox_open_image_copy(Sandbox *sandbox, const char *bytes, size_t size) {
    unsigned char *image = sqlite3_malloc64(size);
    if (!image)
        return false;
    memcpy(image, bytes, size);
    return deserialize(sandbox, image_uses_log(bytes, size) ? without_log(image) : image, size,
                       SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
}

const char *sandbox_copy_to_memory(Sandbox *sandbox) {
    g_auto(Sandbox) copy = {TRUST_OWN};
    sqlite3_backup *backup = sandbox_connect(&copy, &SQLITE_LINKED)
                                 ? sqlite3_backup_init(copy.db, "main", sandbox->db, "main")
                                 : NULL;
    int code = backup ? SQLITE_OK : SQLITE_NOMEM;
    while (code == SQLITE_OK && !deadline_passed(sandbox->deadline))
        code = sqlite3_backup_step(backup, PAGES_BETWEEN_CHECKS);
    sqlite3_backup_finish(backup);
    if (code != SQLITE_DONE)
        return sqlite3_errstr(code);
    sandbox_close(sandbox);
    sandbox->db = g_steal_pointer(&copy.db);
    return sandbox_harden(sandbox) ? NULL : sandbox_failure(sandbox).message;
}

GBytes *sandbox_to_image(Sandbox *sandbox) {
    sqlite3_int64 size = 0;
    unsigned char *image = sqlite3_serialize(sandbox->db, "main", &size, 0);
    return image ? g_bytes_new_with_free_func(without_log(image), size, sqlite3_free, image) : NULL;
}

/* The schema */

/*
 * A virtual table makes its own shadow tables, so they are as internal as those named sqlite_*.
 * The order of rowids is that of creation, which is one that can be replayed.
 */
#define USERS_OBJECTS                              \
    " FROM sqlite_master WHERE sql IS NOT NULL"    \
    " AND name NOT LIKE 'sqlite\\_%%' ESCAPE '\\'" \
    " AND tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"

TextList sandbox_tables(Sandbox *sandbox, Arena *arena, bool views) {
    return sandbox_texts(sandbox, arena,
                         "SELECT name" USERS_OBJECTS " AND type IN ('table', %Q) ORDER BY rowid",
                         views ? "view" : "table");
}

char *sandbox_ddl(Sandbox *sandbox, Arena *arena) {
    Result statements = {0};
    if (!sandbox_select(sandbox, arena, &statements,
                        "SELECT CAST(sql AS TEXT)" USERS_OBJECTS " ORDER BY rowid"))
        return NULL;
    g_autoptr(GString) ddl = g_string_new(NULL);
    LIST_FOREACH (row, statements.rows) {
        /* The stored text may end in a comment, which would swallow the semicolon. */
        const char *sql = (*row)->bytes;
        bool ends = sqlite_is_complete(arena_printf(arena, "%s;", sql));
        g_string_append_printf(ddl, "%s%s;\n", sql, ends ? "" : strstr(sql, "--") ? "\n" : "*/");
    }
    return arena_strdup(arena, ddl->str);
}
