/*
 * One interface to real database engines. Each connection has a private, empty database.
 * On a server that is a scratch schema or database, so never send it a qualified table name.
 * An Engine serves one thread at a time; open several to work in parallel.
 */
#pragma once

#include "base/deadline.h"
#include "base/error.h"
#include "sql/value/result.h"
#include "sql/value/settings.h"

typedef struct Engine Engine;

typedef enum {
    ENGINE_DONE,
    ENGINE_REJECTED,  /* the engine refused the SQL or raised an error; it can go on */
    ENGINE_TIMED_OUT, /* the deadline passed; it can go on, perhaps after engine_reset */
    ENGINE_CRASHED,   /* the engine's process died on this SQL; engine_reset starts another */
    ENGINE_LOST,      /* the connection failed, through no fault of the SQL; a reset retries */
} EngineStatus;

/*
 * One statement; a second is rejected, unless an ODBC driver runs it. Parameters are bound by name
 * (":a", "$1", "?1") as the SQL spells them, and those that it does not have are ignored.
 */
typedef struct {
    const char *sql;
    const char *const *parameter_names;
    const Value *parameters;
    int parameter_count;
    const char *input; /* the rows of PostgreSQL's COPY ... FROM STDIN; else NULL */
} Statement;

/* What a caller must know to write SQL for an engine, beyond its dialect. */
typedef struct {
    const char *name; /* such as "MariaDB" */
    DialectId dialect;
    const char *analyze; /* with a table's name after it, gathers statistics; may be NULL */
    bool partial_indexes;
    bool expression_indexes;
    bool omits_stored;       /* a generated column is declared without STORED */
    bool lacks_collations;   /* those of its dialect */
    bool parameters;         /* else a Statement that has any is rejected */
    bool needs_primary_keys; /* it refuses a table without one, but takes an INVISIBLE one */

    /* Where it differs from its dialect by design, so that a difference is no bug. */
    bool truncates_quotients; /* AVG and decimal division keep only their operands' places */
    bool pads_literals;       /* comparing a literal may ignore trailing spaces */
    bool totals_empty_rollup; /* a ROLLUP of no rows may have a grand total, as in the standard */
    bool blurs_types;         /* a number may come back as text, or cut to its column's type */
} EngineTraits;

/* SQLite as linked into this program, in memory. It refuses ATTACH and touches no file. */
Engine *engine_open_embedded(Error *error);

/* `address` is what the user gave to --engine. Here even "sqlite" runs in a child process. */
Engine *engine_open(const char *address, Deadline deadline, Error *error);

/* Other ways to use a server of PostgreSQL, MariaDB or MySQL. */
typedef struct {
    /*
     * The session has an account of its own, with no right outside the scratch space, so it may be
     * sent any SQL. Opening fails where that cannot be ensured. It cannot be reset.
     */
    bool is_confined;
    bool other_collation; /* the scratch space has one that is unlike the server's */
    bool is_visitor;      /* no scratch space: it only reads, in the database of the address */
    bool is_throwaway;    /* the server is this program's own */
    bool is_jailed;       /* so a confined account may start as a superuser; see engine_restart */
    bool is_first; /* on it; unless confined, it may take the address's database for its own */
    int tag;       /* if not 0, the names of its space and its account end in `_` and this */
    /* For a confined session with no space of its own: one from engine_share, which it only reads.
     */
    const char *shared;
} EngineOptions;

Engine *engine_open_as(const char *address, EngineOptions options, Deadline deadline, Error *error);

/* As it was opened. The address may hold a password, and is NULL unless it is a server's. */
const char *engine_address(const Engine *engine);
EngineOptions engine_options(const Engine *engine);

/* Starts a new session in the same scratch space, as no superuser. For a confined engine. */
bool engine_restart(Engine *engine, Deadline deadline, Error *error);

/*
 * Gives up the space of a confined engine on a throwaway server, for others to read. Nothing can
 * change it any more, and closing does not drop it. Returns its name, and sets its size. NULL on
 * failure. Either way the engine can then only be closed.
 */
const char *engine_share(Engine *engine, Deadline deadline, int64_t *bytes, Error *error);

/*
 * Drops whatever the connection created, even after a cancellation or a lost connection. If the
 * server cannot be reached, it names what is left there on standard error.
 */
void engine_close(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_close)

const Dialect *engine_dialect(const Engine *engine);
const EngineTraits *engine_traits(const Engine *engine);

/* Those of the database that the address names, which the private one shares. They live in `arena`.
 */
SettingsRange engine_settings(const Engine *engine, Arena *arena);

/* Such as "SQLite 3.40.1". Never holds a password. */
const char *engine_version(const Engine *engine);

/*
 * Runs one statement. `result` may be NULL; else its rows go to `arena`, with booleans as 0 and 1
 * and all else as type_show gives it. With any status but ENGINE_DONE, `error` has the engine's
 * message, and error->span.start the byte in the SQL that it blames, or -1. A statement that needs
 * too many rows or too much memory is ENGINE_REJECTED with ERROR_SYSTEM, where the engine's own
 * refusals are of the kind ERROR_INPUT, with a code and a SQLSTATE where it gives or implies them.
 */
EngineStatus engine_run(Engine *engine, Statement statement, Deadline deadline, Arena *arena,
                        Result *result, Error *error);

/* The same for SQL with no parameters and no wanted result. False with any status but the first. */
bool engine_execute(Engine *engine, const char *sql, Deadline deadline, Error *error);

/* The same for a query, whose first column must be text. It is appended to `texts`. */
bool engine_select_texts(Engine *engine, const char *sql, Deadline deadline, Arena *arena,
                         TextList *texts, Error *error);

/* Statements to run in order, as one exchange with the engine where it allows that. */
typedef struct {
    const Statement *statements;
    int count;
    Result *results; /* one for each statement, or NULL */
    int done;        /* set to how many succeeded */
} Batch;

/* Stops at the first failure, so the status and `error` are those of statement `batch->done`. */
EngineStatus engine_run_batch(Engine *engine, Batch *batch, Deadline deadline, Arena *arena,
                              Error *error);

typedef struct {
    bool is_query; /* it returns rows and changes nothing */
    int width;
    const char **names;
} Description;

/* Prepares a statement without running it, on an embedded engine. Errors are as in engine_run. */
bool engine_describe(Engine *engine, const char *sql, Arena *arena, Description *description,
                     Error *error);

/* Empties the private database: no tables, views or types remain, and settings are as new. */
EngineStatus engine_reset(Engine *engine, Deadline deadline, Error *error);

#define SQLITE_FILE_MAGIC "SQLite format 3"

/* The CREATE statements of a SQLite database file, which is opened read-only. NULL on failure. */
char *engine_read_sqlite_schema(Arena *arena, const char *path, Error *error);

/* The same for what an embedded engine holds. */
char *engine_embedded_schema(Engine *engine, Arena *arena);
