/* A clock that can be stopped for one connection. SQLite reads the time from its VFS. */
#pragma once

#include "engine/sqlite/api.h"

typedef struct SqliteClock SqliteClock;

/* It runs until it is stopped. It must outlive the connections that use it. */
SqliteClock *sqlite_clock_new(const SqliteApi *api);
void sqlite_clock_free(SqliteClock *clock);

/* For sqlite3_open_v2. */
const char *sqlite_clock_vfs(const SqliteClock *clock);

/* `instant` is as in Settings. Any other text lets it run. */
void sqlite_clock_stop(SqliteClock *clock, const char *instant);
