#include "engine/sqlite/sandbox.h"

#include "base/language.h"
#include "base/words.h"
#include "engine/sqlite/clock.h"

enum {
    /*
     * Instructions of SQLite's virtual machine between looks at the clock. Fewer stop a statement
     * sooner and cost more; on a user's data, one instruction can be slow.
     */
    STEPS_BETWEEN_CHECKS = 500,
    HARDENED_STEPS_BETWEEN_CHECKS = 200,
    MOST_PATTERN_BYTES = 1000, /* LIKE cannot be interrupted, and takes length times this */
};

/* These reach files, raw memory, or the other connections of this process. */
static const char BARRED_FUNCTIONS[] = "fts3_tokenizer load_extension";
static const char BARRED_PRAGMAS[] = "data_store_directory hard_heap_limit soft_heap_limit "
                                     "temp_store temp_store_directory writable_schema";

/* The full-text modules ask for these on their own behalf. */
static const char HARMLESS_PRAGMAS[] = "data_version page_size";

static int deny(Sandbox *sandbox, const char *what) {
    if (!sandbox->denied)
        sandbox->denied = what;
    return SQLITE_DENY;
}

static int authorize_pragma(Sandbox *sandbox, const char *name, const char *value) {
    sandbox->effect = MAX(sandbox->effect, AFFECTS_SETTINGS);
    if (sandbox->trust == TRUST_OWN ? keyword_in(name, BARRED_PRAGMAS)
                                    : !keyword_in(name, HARMLESS_PRAGMAS))
        return deny(sandbox, "PRAGMA");
    if (value && sandbox->clock && !sandbox->skips_pragmas && strcmp(name, CLOCK_PRAGMA) == 0)
        sqlite_clock_stop(sandbox->clock, value);
    return sandbox->skips_pragmas ? SQLITE_IGNORE : SQLITE_OK;
}

/* Writes pass, since SQLite itself asks for some when a query first meets a virtual table. */
static int authorize(void *context, int action, const char *first, const char *second,
                     G_GNUC_UNUSED const char *database, G_GNUC_UNUSED const char *trigger) {
    Sandbox *sandbox = context;
    switch (action) {
    case SQLITE_ATTACH: /* VACUUM attaches too */
    case SQLITE_DETACH:
        return deny(sandbox, "ATTACH");
    case SQLITE_FUNCTION:
        return keyword_in(second, BARRED_FUNCTIONS) ? deny(sandbox, N_("loading an extension"))
                                                    : SQLITE_OK;
    case SQLITE_PRAGMA:
        return authorize_pragma(sandbox, first, second);
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
        return sandbox->trust == TRUST_QUERY ? deny(sandbox, N_("a transaction")) : SQLITE_OK;
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
        return SQLITE_OK;
    default:
        sandbox->effect = AFFECTS_SCHEMA;
        return SQLITE_OK;
    }
}

static int must_stop(void *context) {
    const Sandbox *sandbox = context;
    return deadline_passed(sandbox->deadline) ||
           (sandbox->heap_mebibytes > 0 &&
            sandbox->api->sqlite3_memory_used() >> 20 >= sandbox->heap_mebibytes);
}

static bool confine(Sandbox *sandbox, int steps_between_checks) {
    const SqliteApi *api = sandbox->api;
    sqlite3 *db = sandbox->db;
    int code = api->sqlite3_exec(db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    api->sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    api->sqlite3_limit(db, SQLITE_LIMIT_LENGTH, SANDBOX_VALUE_MEBIBYTES << 20);
    api->sqlite3_set_authorizer(db, authorize, sandbox);
    api->sqlite3_progress_handler(db, steps_between_checks, must_stop, sandbox);
    return code == SQLITE_OK;
}

bool sandbox_connect(Sandbox *sandbox, const SqliteApi *api) {
    sandbox_close(sandbox);
    sandbox->api = api;
    sandbox->clock = sqlite_clock_new(api);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    return api->sqlite3_open_v2(":memory:", &sandbox->db, flags,
                                sqlite_clock_vfs(sandbox->clock)) == SQLITE_OK;
}

bool sandbox_harden(Sandbox *sandbox) {
    sqlite3_db_config(sandbox->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(sandbox->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_limit(sandbox->db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MOST_PATTERN_BYTES);
    return confine(sandbox, HARDENED_STEPS_BETWEEN_CHECKS);
}

bool sandbox_open(Sandbox *sandbox, const SqliteApi *api) {
    return sandbox_connect(sandbox, api) && confine(sandbox, STEPS_BETWEEN_CHECKS);
}

bool sandbox_open_hardened(Sandbox *sandbox) {
    return sandbox_connect(sandbox, &SQLITE_LINKED) && sandbox_harden(sandbox);
}

void sandbox_close(Sandbox *sandbox) {
    if (sandbox->db)
        sandbox->api->sqlite3_close(g_steal_pointer(&sandbox->db));
    g_clear_pointer(&sandbox->clock, sqlite_clock_free);
}

void sandbox_limit(Sandbox *sandbox, Trust trust, Deadline deadline, int mebibytes) {
    sandbox->trust = trust;
    sandbox->deadline = deadline;
    sandbox->mebibytes = mebibytes;
    sandbox->denied = NULL;
    sandbox->quota = (MemoryQuota){(int64_t)mebibytes << 20};
    quota_apply(&sandbox->quota);
}

void sandbox_unlimit(Sandbox *sandbox) {
    quota_apply(NULL);
    sandbox->trust = TRUST_OWN;
    sandbox->deadline = (Deadline){0};
}

bool sandbox_in_transaction(const Sandbox *sandbox) {
    return !sqlite3_get_autocommit(sandbox->db);
}

bool sandbox_breaks_deferred_key(const Sandbox *sandbox) {
    int breaks = 0;
    sqlite3_db_status(sandbox->db, SQLITE_DBSTATUS_DEFERRED_FKS, &breaks, &(int){0}, false);
    return breaks != 0;
}

static const char *code_name(int code) {
#define CODE(name) [name] = #name
    static const char *const NAMES[] = {
        CODE(SQLITE_BUSY),      CODE(SQLITE_LOCKED), CODE(SQLITE_NOMEM),   CODE(SQLITE_READONLY),
        CODE(SQLITE_INTERRUPT), CODE(SQLITE_IOERR),  CODE(SQLITE_CORRUPT), CODE(SQLITE_FULL),
        CODE(SQLITE_CANTOPEN),  CODE(SQLITE_SCHEMA), CODE(SQLITE_TOOBIG),  CODE(SQLITE_CONSTRAINT),
        CODE(SQLITE_MISMATCH),  CODE(SQLITE_AUTH),   CODE(SQLITE_RANGE),   CODE(SQLITE_NOTADB),
    };
#undef CODE
    size_t primary = code & 0xFF;
    return primary < G_N_ELEMENTS(NAMES) && NAMES[primary] ? NAMES[primary] : "SQLITE_ERROR";
}

SqliteFailure sandbox_failure(const Sandbox *sandbox) {
    const SqliteApi *api = sandbox->api;
    int code = api->sqlite3_extended_errcode(sandbox->db);
    SqliteLimit limit = code == SQLITE_INTERRUPT                             ? HIT_INTERRUPT
                        : code == SQLITE_NOMEM || code == SQLITE_IOERR_NOMEM ? HIT_MEMORY_LIMIT
                        : code == SQLITE_TOOBIG                              ? HIT_VALUE_LIMIT
                                                                             : HIT_NO_LIMIT;
    return (SqliteFailure){limit, code_name(code), api->sqlite3_errmsg(sandbox->db),
                           api->sqlite3_error_offset ? api->sqlite3_error_offset(sandbox->db) : -1};
}
