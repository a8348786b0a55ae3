/* Statements in a sandbox. After any failure here, sandbox_failure says why. */
#pragma once

#include "engine/collector.h"
#include "engine/sqlite/sandbox.h"

/* A prepared statement. Start with {0}. */
typedef struct {
    const struct SqliteApi *api;
    struct sqlite3_stmt *statement; /* NULL if the SQL holds none, or is refused */
    bool failed;                    /* it then does nothing more, until cursor_run has reset it */
} Cursor;

/* The first statement in `length` bytes, or with -1 in all. `rest`, unless NULL, gets its end. */
Cursor cursor_open(Sandbox *sandbox, const char *sql, int length, const char **rest);

/* One of our own. The format is SQLite's printf's, with "%w" for a name and %Q for text. */
Cursor cursor_format(Sandbox *sandbox, const char *format, ...);

void cursor_close(Cursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cursor, cursor_close)

/* These two need the linked SQLite. The authorizer lets writes pass, so a query needs the first. */
bool cursor_is_read_only(const Cursor *cursor);
bool cursor_is_explain(const Cursor *cursor);

/* `index` counts from 1. The value's bytes must last while the statement runs. */
void cursor_bind(Cursor *cursor, int index, Value value);

/*
 * Gives each parameter the value of its name, where a bare question mark is "?1", "?2" and so on.
 * The others get NULL. Returns the name of the first of those, to free with g_free; or NULL.
 */
char *cursor_bind_names(Cursor *cursor, const char *const *names, const Value *values, int count);

/* Moves to the next row. False after the last, or on failure. */
bool cursor_step(Cursor *cursor);

/* The collector gets the names of the columns, or the current row. */
void cursor_read_names(const Cursor *cursor, Collector *collector);
void cursor_read_row(const Cursor *cursor, Collector *collector);

/*
 * Collects the whole result, or as much as fits, and rewinds the cursor, whose bindings stay.
 * `collector` may be NULL. False on failure, which a full collector is not.
 */
bool cursor_run(Cursor *cursor, Collector *collector);

/* Our own statements in one call, each formatted as for cursor_format. */

bool sandbox_execute(Sandbox *sandbox, const char *format, ...);
bool sandbox_select(Sandbox *sandbox, Arena *arena, Result *result, const char *format, ...);

/* The first column of each row as valid UTF-8, and empty where it holds no text. */
TextList sandbox_texts(Sandbox *sandbox, Arena *arena, const char *format, ...);
