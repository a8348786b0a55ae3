/* The inside of a DataSet, for this folder alone. */
#pragma once

#include "data/guard.h"
#include "data/run.h"

typedef struct {
    const char *name;
    Value value;
} Parameter;

/* In a foreign dialect, which is any but SQLite's, `db` only stores the rows. */
struct DataSet {
    Arena *arena;
    const Dialect *dialect;
    sqlite3 *db;
    Guard guard;
    bool is_users_file; /* `db` is not our copy, and is read-only */
    const Source *schema;
    bool has_rows;
    TextList notes;
    LIST(Parameter) parameters;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Takes `db` in place of the connection that the data set had, and guards it. */
void store_adopt(DataSet *data, sqlite3 *db);

/* An empty database in memory. */
sqlite3 *store_new_database(void);

/* The format is SQLite's: "%w" for a name and %Q for text. NULL on failure. */
sqlite3_stmt *store_prepare(DataSet *data, const char *format, ...);
bool store_execute(DataSet *data, const char *format, ...);

/* Every row of one of our own statements, which is finalized. False if it failed or is NULL. */
bool store_rows(sqlite3_stmt *statement, Arena *arena, Result *result);

/* The first column of those rows, as text. Empty on failure. */
TextList store_texts(sqlite3_stmt *statement, Arena *arena);

/* The user's tables in the order of their creation, with or without views. */
TextList store_tables(DataSet *data, Arena *arena, bool views);

/* The table of that name in any case, as it was declared; or NULL. */
const char *store_find_table(DataSet *data, Arena *arena, const char *name);

/* In lower case, generated columns included. Empty if there is no such table. */
TextList store_column_names(DataSet *data, Arena *arena, const char *table);

/* What holds the rows of a table of the planner's. */
const char *store_name_of(Arena *arena, const Table *table);

/* The statements that create what the database holds. */
const char *store_ddl(DataSet *data, Arena *arena);

void store_bind(sqlite3_stmt *statement, int index, Value value);
Result store_columns(sqlite3_stmt *statement, Arena *arena);

/* Appends the statement's current row, and returns the bytes that it takes. */
size_t store_take_row(sqlite3_stmt *statement, Arena *arena, Result *result);

/* If the last failure was that of a limit, says so of the file `name` and returns true. */
bool store_hit_limit(DataSet *data, const char *name, Error *error);

/* Sets `error` from the last failure, of a limit or not. Returns false. */
bool store_fail(DataSet *data, const char *name, Error *error);

void store_note(DataSet *data, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* data_run in a foreign dialect. */
Run run_foreign(DataSet *data, Arena *arena, const char *sql, bool only_prepare);
