/* Reads the schema of a user's SQLite database. */
#include "engine/engine.h"

#include <sqlite3.h>

enum { BUSY_MILLISECONDS = 2000 };

/*
 * In the order of creation, which is one that can be replayed. A virtual table makes its own
 * shadow tables, so they are as internal as those named sqlite_*.
 */
static const char SCHEMA_QUERY[] =
    "SELECT sql FROM sqlite_master"
    " WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"
    "   AND tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"
    " ORDER BY rowid";

static int append_statement(void *context, G_GNUC_UNUSED int width, char **row,
                            G_GNUC_UNUSED char **names) {
    /* The stored text may end in a comment, which would swallow the semicolon. */
    g_autofree char *ended = g_strconcat(row[0], ";", NULL);
    const char *end = ";";
    if (!sqlite3_complete(ended))
        end = strstr(row[0], "--") ? "\n;" : "*/;";
    g_string_append_printf(context, "%s%s\n", row[0], end);
    return SQLITE_OK;
}

char *engine_read_sqlite_schema(Arena *arena, const char *path, Error *error) {
    /* An absolute path cannot be taken for a URI or for ":memory:". */
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *file = g_build_filename(g_path_is_absolute(path) ? "/" : folder, path, NULL);
    g_autoptr(GString) script = g_string_new(NULL);
    sqlite3 *db = NULL;
    bool read = sqlite3_open_v2(file, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
                sqlite3_busy_timeout(db, BUSY_MILLISECONDS) == SQLITE_OK &&
                sqlite3_exec(db, SCHEMA_QUERY, append_statement, script, NULL) == SQLITE_OK;
    if (!read)
        error_set(error, ERROR_INPUT, "cannot read the database %s: %s", path, sqlite3_errmsg(db));
    sqlite3_close(db);
    return read ? arena_strdup(arena, script->str) : NULL;
}
