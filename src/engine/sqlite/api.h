/* SQLite's functions as a table, so that one driver serves the linked build and any other. */
#pragma once

#include "base/library.h"

#include <sqlite3.h>

/* Every build from 3.9 on has these. */
#define SQLITE_FUNCTIONS(X)                    \
    X(SqliteApi, sqlite3_bind_blob)            \
    X(SqliteApi, sqlite3_bind_double)          \
    X(SqliteApi, sqlite3_bind_int64)           \
    X(SqliteApi, sqlite3_bind_null)            \
    X(SqliteApi, sqlite3_bind_parameter_count) \
    X(SqliteApi, sqlite3_bind_parameter_name)  \
    X(SqliteApi, sqlite3_bind_text)            \
    X(SqliteApi, sqlite3_close)                \
    X(SqliteApi, sqlite3_column_blob)          \
    X(SqliteApi, sqlite3_column_bytes)         \
    X(SqliteApi, sqlite3_column_count)         \
    X(SqliteApi, sqlite3_column_double)        \
    X(SqliteApi, sqlite3_column_int64)         \
    X(SqliteApi, sqlite3_column_name)          \
    X(SqliteApi, sqlite3_column_text)          \
    X(SqliteApi, sqlite3_column_type)          \
    X(SqliteApi, sqlite3_errmsg)               \
    X(SqliteApi, sqlite3_exec)                 \
    X(SqliteApi, sqlite3_extended_errcode)     \
    X(SqliteApi, sqlite3_finalize)             \
    X(SqliteApi, sqlite3_libversion)           \
    X(SqliteApi, sqlite3_libversion_number)    \
    X(SqliteApi, sqlite3_limit)                \
    X(SqliteApi, sqlite3_memory_used)          \
    X(SqliteApi, sqlite3_open_v2)              \
    X(SqliteApi, sqlite3_prepare_v2)           \
    X(SqliteApi, sqlite3_progress_handler)     \
    X(SqliteApi, sqlite3_reset)                \
    X(SqliteApi, sqlite3_set_authorizer)       \
    X(SqliteApi, sqlite3_step)                 \
    X(SqliteApi, sqlite3_vfs_find)             \
    X(SqliteApi, sqlite3_vfs_register)         \
    X(SqliteApi, sqlite3_vfs_unregister)

typedef struct SqliteApi {
    SQLITE_FUNCTIONS(LIBRARY_FIELD)
    int (*sqlite3_error_offset)(sqlite3 *); /* NULL before 3.38 */
} SqliteApi;

extern const SqliteApi SQLITE_LINKED;

bool sqlite_api_load(const char *path, SqliteApi *api, Error *error);
