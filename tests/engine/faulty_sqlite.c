/* A build of SQLite that crashes or hangs on request. The rest comes from the real library. */
#include <dlfcn.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

const char *sqlite3_sourceid(void) {
    return "3.99.faulty";
}

/* Were this call to reach the SQLite that the program links, the version would show it. */
const char *sqlite3_libversion(void) {
    return sqlite3_sourceid();
}

int sqlite3_step(sqlite3_stmt *statement) {
    const char *sql = sqlite3_sql(statement);
    if (sql && strstr(sql, "'crash'"))
        raise(SIGSEGV);
    if (sql && strstr(sql, "'be killed'"))
        raise(SIGKILL);
    while (sql && strstr(sql, "'hang'"))
        pause();
    int (*real_step)(sqlite3_stmt *) = dlsym(RTLD_NEXT, "sqlite3_step");
    return real_step(statement);
}
