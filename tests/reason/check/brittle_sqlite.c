/* A build of SQLite that dies on any query with a WHERE. The rest comes from the real library. */
#include <dlfcn.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>

int sqlite3_step(sqlite3_stmt *statement) {
    const char *sql = sqlite3_sql(statement);
    if (sql && sqlite3_column_count(statement) > 0 && strstr(sql, "WHERE"))
        raise(SIGSEGV);
    int (*real_step)(sqlite3_stmt *) = dlsym(RTLD_NEXT, "sqlite3_step");
    return real_step(statement);
}
