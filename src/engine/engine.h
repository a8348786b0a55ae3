/* One interface to real database engines. Each connection has a private, empty database. */
#pragma once

#include "base/deadline.h"
#include "base/error.h"
#include "value/result.h"

typedef struct Engine Engine;

typedef enum {
    ENGINE_DONE,
    ENGINE_REJECTED,  /* the engine refused the SQL or raised an error; it can go on */
    ENGINE_TIMED_OUT, /* the deadline passed; it can go on, perhaps after engine_reset */
    ENGINE_CRASHED,   /* the engine's process died on this SQL; engine_reset starts another */
    ENGINE_LOST,      /* the connection failed, which says nothing about the SQL */
} EngineStatus;

/* One statement. Parameters are bound by name (":a", "$1", "?1") as the SQL spells them. */
typedef struct {
    const char *sql;
    const char *const *parameter_names;
    const Value *parameters;
    int parameter_count;
} Statement;

/* SQLite as linked into this program, in memory. It refuses ATTACH and touches no file. */
Engine *engine_open_embedded(Error *error);

/* `address` is what the user gave to --engine. */
Engine *engine_open(const char *address, Deadline deadline, Error *error);

/* Drops whatever the connection created. */
void engine_close(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_close)

const Dialect *engine_dialect(const Engine *engine);

/* Such as "SQLite 3.40.1". Never holds a password. */
const char *engine_version(const Engine *engine);

/*
 * Runs one statement. `result` may be NULL; else its rows go to `arena`, with booleans as 0 and 1
 * and dates as ISO text. With any status but ENGINE_DONE, `error` has the engine's message, and
 * error->span.start the byte in the SQL that it blames, or -1.
 */
EngineStatus engine_run(Engine *engine, Statement statement, Deadline deadline, Arena *arena,
                        Result *result, Error *error);

/* Empties the private database: no tables, views or types remain. */
EngineStatus engine_reset(Engine *engine, Deadline deadline, Error *error);

/* The CREATE statements of a SQLite database file, which is opened read-only. NULL on failure. */
char *engine_read_sqlite_schema(Arena *arena, const char *path, Error *error);
