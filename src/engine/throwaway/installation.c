#include "engine/throwaway/installation.h"

#include "base/files.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { OLDEST_POSTGRES = 13, NEWEST_POSTGRES = 30 };

static const char POSTGRES_SETTING[] = "SQLATTEST_POSTGRES_BIN";
static const char MYSQL_SETTING[] = "SQLATTEST_MYSQL_BIN";

static void add_folders(Arena *arena, TextList *folders, const char *list) {
    g_auto(GStrv) parts = g_strsplit(list ?: "", ":", -1);
    for (char **part = parts; *part; part++)
        if (**part)
            LIST_PUSH(arena, folders, arena_strdup(arena, *part));
}

/* With a version, only folders that are known to hold it. */
static TextList postgres_folders(Arena *arena, int version) {
    TextList folders = {0};
    add_folders(arena, &folders, g_getenv(POSTGRES_SETTING));
    if (folders.count > 0)
        return folders;
    for (int v = version ?: NEWEST_POSTGRES; v >= (version ?: OLDEST_POSTGRES); v--)
        add_folders(arena, &folders,
                    arena_printf(arena, "/usr/lib/postgresql/%d/bin:/usr/pgsql-%d/bin", v, v));
    if (!version) {
        add_folders(arena, &folders, g_getenv("PATH"));
        add_folders(arena, &folders, "/usr/local/pgsql/bin");
    }
    return folders;
}

static TextList mysql_folders(Arena *arena) {
    TextList folders = {0};
    add_folders(arena, &folders, g_getenv(MYSQL_SETTING));
    if (folders.count == 0) {
        add_folders(arena, &folders, g_getenv("PATH"));
        add_folders(arena, &folders, "/usr/sbin:/usr/libexec");
    }
    return folders;
}

/* Its real path, or NULL. */
static const char *program_in(Arena *arena, const char *folder, const char *name) {
    const char *path = path_join(arena, folder, name);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? arena_take(arena, realpath(path, NULL))
                                                        : NULL;
}

static bool describe(Arena *arena, const char *kind, const char *program, Installation *found) {
    struct stat status;
    if (!program || stat(program, &status) != 0)
        return false;
    g_autofree char *folder = g_path_get_dirname(program);
    *found = (Installation){kind, program, arena_take(arena, g_path_get_dirname(folder)),
                            arena_printf(arena, "%s %jd %jd", program, (intmax_t)status.st_size,
                                         (intmax_t)status.st_mtime)};
    return true;
}

static bool refuse(const char *what, const char *package, const char *setting, Error *error) {
    const char *folder = g_getenv(setting);
    if (folder && *folder)
        return error_set(error, ERROR_SYSTEM,
                         "%s is not in %s, which %s names; the package %s has it", what, folder,
                         setting, package);
    return error_set(error, ERROR_SYSTEM,
                     "%s is not installed: install the package %s, or set %s to its folder", what,
                     package, setting);
}

static bool find_postgres(Arena *arena, const Dialect *dialect, Installation *found, Error *error) {
    const char *digits = dialect->full_name + strlen(dialect->name);
    found->package = arena_printf(arena, "postgresql%s%s", *digits ? "-" : "", digits);
    TextList folders = postgres_folders(arena, (int)g_ascii_strtoll(digits, NULL, 10));
    return LIST_ANY(folder, folders,
                    describe(arena, "postgres", program_in(arena, *folder, "postgres"), found)) ||
           refuse("PostgreSQL's server", found->package, POSTGRES_SETTING, error);
}

/* MariaDB installs a `mysqld` too. */
static bool find_mysql(Arena *arena, const Dialect *dialect, Installation *found, Error *error) {
    bool takes_mariadb = dialect->releases & ON_MARIADB;
    TextList folders = mysql_folders(arena);
    LIST_FOREACH (folder, folders) {
        const char *mariadbd = program_in(arena, *folder, "mariadbd");
        if (mariadbd ? takes_mariadb && describe(arena, "mariadb", mariadbd, found)
                     : (dialect->releases & ON_MYSQL_8) &&
                           describe(arena, "mysql", program_in(arena, *folder, "mysqld"), found))
            return true;
    }
    found->package = takes_mariadb ? "mariadb-server" : "mysql-server";
    return refuse(takes_mariadb ? "MariaDB's or MySQL's server" : "MySQL's server", found->package,
                  MYSQL_SETTING, error);
}

bool installation_find(Arena *arena, const Dialect *dialect, Installation *found, Error *error) {
    switch (dialect->id) {
    case POSTGRES:
        return find_postgres(arena, dialect, found, error);
    case MYSQL:
        return find_mysql(arena, dialect, found, error);
    case SQLITE:
        break;
    }
    g_assert_not_reached();
}

const char *installation_find_pg_dump(Arena *arena, Error *error) {
    TextList folders = postgres_folders(arena, 0);
    /* By this path, since Debian's in PATH is a link to a script that goes by its own name. */
    const char **folder = LIST_FIND(each, folders, program_in(arena, *each, "pg_dump"));
    if (!folder)
        refuse("pg_dump", "postgresql-client", POSTGRES_SETTING, error);
    return folder ? path_join(arena, *folder, "pg_dump") : NULL;
}
