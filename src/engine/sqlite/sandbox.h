/*
 * A connection to SQLite, with limits on what it may do, for how long, and in how much memory.
 * No statement can open a file, load code or reach another connection. cursor.h runs statements.
 */
#pragma once

#include "base/deadline.h"
#include "engine/sqlite/quota.h"

#include <glib.h>

enum { SANDBOX_VALUE_MEBIBYTES = 16 }; /* the largest text, blob or row */

/* Under TRUST_OWN, `PRAGMA stopped_clock = '2024-03-05T14:30:00Z'` sets what 'now' is. */
#define CLOCK_PRAGMA "stopped_clock"

typedef enum {
    TRUST_QUERY,  /* a user's query: no PRAGMA and no transaction. See cursor_is_read_only. */
    TRUST_SCRIPT, /* a user's script: no PRAGMA */
    TRUST_OWN,    /* our statements: any PRAGMA that stays within the connection */
} Trust;

/* What a statement does, as far as keeping it prepared is concerned. */
typedef enum {
    AFFECTS_ROWS,     /* it reads or writes rows, and can run again */
    AFFECTS_SETTINGS, /* it may act while it is prepared, and not when it runs */
    AFFECTS_SCHEMA,   /* it makes the plans of other statements stale */
} StatementEffect;

/* Start with {TRUST_OWN}. It must stay where it is while it is open, for SQLite's callbacks. */
typedef struct {
    /* Its owner sets these, at any time. They outlast the opening of another database. */
    Trust trust;
    Deadline deadline;
    int mebibytes;      /* as last given to sandbox_limit */
    int heap_mebibytes; /* if not 0, a statement stops when all connections together take so much */
    bool skips_pragmas; /* a PRAGMA is prepared as a statement that does nothing */

    const char *denied;     /* the first thing since sandbox_limit, such as "ATTACH"; or NULL */
    StatementEffect effect; /* of the statement that was prepared last */

    MemoryQuota quota;
    const struct SqliteApi *api;
    struct sqlite3 *db;
    struct SqliteClock *clock;
} Sandbox;

/*
 * Opens an empty database in memory, in place of the one that was open. `api` is a build from 3.9
 * on, and must outlive it. Even after a failure, the sandbox must be closed.
 */
bool sandbox_open(Sandbox *sandbox, const struct SqliteApi *api);

/* The same on the linked SQLite, with further defences, for files and SQL that may be hostile. */
bool sandbox_open_hardened(Sandbox *sandbox);

/* Every cursor must be closed first. Safe on a sandbox that is not open. */
void sandbox_close(Sandbox *sandbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sandbox, sandbox_close)

/* The limits hold until sandbox_unlimit; that on memory, for all SQLite's work on this thread. */
void sandbox_limit(Sandbox *sandbox, Trust trust, Deadline deadline, int mebibytes);
void sandbox_unlimit(Sandbox *sandbox);

/* On the linked SQLite. */
bool sandbox_in_transaction(const Sandbox *sandbox);
/* Whether a commit would fail for a deferred foreign key. */
bool sandbox_breaks_deferred_key(const Sandbox *sandbox);

typedef enum {
    HIT_NO_LIMIT,  /* a failure is the SQL's or the file's own */
    HIT_INTERRUPT, /* by the deadline, or by `heap_mebibytes` */
    HIT_MEMORY_LIMIT,
    HIT_VALUE_LIMIT,
} SqliteLimit;

typedef struct {
    SqliteLimit limit;
    const char *code;    /* SQLite's name for it, such as "SQLITE_ERROR" */
    const char *message; /* lasts until the next call on the sandbox; may be invalid UTF-8 */
    int offset;          /* the byte of the statement that SQLite blames, or -1 */
} SqliteFailure;

/* How the last call failed. */
SqliteFailure sandbox_failure(const Sandbox *sandbox);

/* The halves of sandbox_open_hardened, for this folder to fill a database between them. */
bool sandbox_connect(Sandbox *sandbox, const struct SqliteApi *api);
bool sandbox_harden(Sandbox *sandbox);
