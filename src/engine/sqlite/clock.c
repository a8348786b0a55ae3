#include "engine/sqlite/clock.h"

/* The Julian day of 1970-01-01, in milliseconds. */
static const sqlite3_int64 UNIX_EPOCH = 210866760000000;

struct SqliteClock {
    sqlite3_vfs vfs; /* a copy of the default one, but for its name and its time */
    const SqliteApi *api;
    char name[32];
    sqlite3_int64 stopped_at; /* 0 while it runs */
};

static int read_time(sqlite3_vfs *vfs, sqlite3_int64 *now) {
    *now = ((SqliteClock *)vfs)->stopped_at ?: UNIX_EPOCH + g_get_real_time() / 1000;
    return SQLITE_OK;
}

SqliteClock *sqlite_clock_new(const SqliteApi *api) {
    SqliteClock *clock = g_new(SqliteClock, 1);
    *clock = (SqliteClock){*api->sqlite3_vfs_find(NULL), api};
    g_snprintf(clock->name, sizeof clock->name, "clock %p", (void *)clock);
    clock->vfs.zName = clock->name;
    clock->vfs.xCurrentTimeInt64 = read_time;
    api->sqlite3_vfs_register(&clock->vfs, false);
    return clock;
}

void sqlite_clock_free(SqliteClock *clock) {
    clock->api->sqlite3_vfs_unregister(&clock->vfs);
    g_free(clock);
}

const char *sqlite_clock_vfs(const SqliteClock *clock) {
    return clock->name;
}

void sqlite_clock_stop(SqliteClock *clock, const char *instant) {
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(instant, NULL);
    clock->stopped_at = time ? UNIX_EPOCH + g_date_time_to_unix(time) * 1000 +
                                   g_date_time_get_microsecond(time) / 1000
                             : 0;
}
