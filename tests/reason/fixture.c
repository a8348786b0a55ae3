#include "reason/fixture.h"

#include "base/source.h"

#include <sqlite3.h>

/* Long enough that no answer depends on the speed of the machine. */
static const double PATIENCE_SECONDS = 120;

Workspace *fixture_open(Arena *arena, const char *dialect, const char *schema, const char *left,
                        const char *right, bool whole_schema) {
    Setup setup = {{{dialect_find(dialect), source_from_text(arena, "schema", schema),
                     source_from_text(arena, "left", left)},
                    {.query = right ? source_from_text(arena, "right", right) : NULL}},
                   deadline_after(PATIENCE_SECONDS, NULL),
                   1,
                   .whole_schema = whole_schema};
    Error error = {0};
    Workspace *workspace = workspace_open(arena, &setup, &error);
    g_assert_cmpstr(error.message, ==, "");
    return workspace;
}

static Value read_cell(Arena *arena, sqlite3_stmt *statement, int column) {
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
        return value_null();
    case SQLITE_INTEGER:
        return value_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return value_real(sqlite3_column_double(statement, column));
    default:
        return value_text(
            arena_strdup(arena, (const char *)sqlite3_column_text(statement, column)));
    }
}

Result fixture_replay(Arena *arena, const char *schema, const char *inserts, const char *query) {
    sqlite3 *database = NULL;
    sqlite3_stmt *statement = NULL;
    g_assert_cmpint(sqlite3_open(":memory:", &database), ==, SQLITE_OK);
    g_autofree char *script = g_strdup_printf("PRAGMA foreign_keys = ON; %s; %s", schema, inserts);
    if (sqlite3_exec(database, script, NULL, NULL, NULL) != SQLITE_OK ||
        sqlite3_prepare_v2(database, query, -1, &statement, NULL) != SQLITE_OK)
        g_error("%s in: %s", sqlite3_errmsg(database), script);
    Result result = {sqlite3_column_count(statement)};
    while (sqlite3_step(statement) == SQLITE_ROW) {
        Value *row = ARENA_ARRAY(arena, Value, result.width);
        for (int i = 0; i < result.width; i++)
            row[i] = read_cell(arena, statement, i);
        LIST_PUSH(arena, &result.rows, row);
    }
    g_assert_cmpint(sqlite3_finalize(statement), ==, SQLITE_OK);
    sqlite3_close(database);
    return result;
}
