#include "data/guard.h"

#include <glib.h>

enum {
    STEPS_BETWEEN_CHECKS = 200, /* instructions of SQLite's virtual machine */
    MOST_PATTERN_BYTES = 1000,  /* LIKE cannot be interrupted, and takes length times this */
};

static bool is_among(const char *name, const char *const *names) {
    for (; *names; names++)
        if (g_ascii_strcasecmp(name, *names) == 0)
            return true;
    return false;
}

static int refuse(Guard *guard, const char *what) {
    if (!guard->refused)
        guard->refused = what;
    return SQLITE_DENY;
}

static int authorize_pragma(Guard *guard, const char *name) {
    /* The full-text modules ask for these on their own behalf. */
    static const char *const HARMLESS[] = {"data_version", "page_size", NULL};
    return guard->trust == TRUST_OWN || is_among(name, HARMLESS) ? SQLITE_OK
                                                                 : refuse(guard, "PRAGMA");
}

/*
 * Writes pass here, since SQLite itself asks for some when a query first meets a virtual table.
 * A query that writes is caught by sqlite3_stmt_readonly, and again by PRAGMA query_only.
 */
static int authorize(void *context, int action, const char *first, const char *second,
                     G_GNUC_UNUSED const char *database, G_GNUC_UNUSED const char *trigger) {
    Guard *guard = context;
    switch (action) {
    case SQLITE_ATTACH: /* VACUUM attaches too */
    case SQLITE_DETACH:
        return refuse(guard, "ATTACH");
    case SQLITE_PRAGMA:
        return authorize_pragma(guard, first);
    case SQLITE_FUNCTION:
        if (is_among(second, (const char *const[]){"load_extension", "fts3_tokenizer", NULL}))
            return refuse(guard, "loading an extension");
        return SQLITE_OK;
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
        return guard->trust == TRUST_QUERY ? refuse(guard, "a transaction") : SQLITE_OK;
    default:
        return SQLITE_OK;
    }
}

static int must_stop(void *context) {
    const Guard *guard = context;
    return deadline_passed(guard->deadline);
}

void guard_install(Guard *guard, sqlite3 *db) {
    *guard = (Guard){TRUST_OWN};
    sqlite3_extended_result_codes(db, true);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MOST_VALUE_MEBIBYTES << 20);
    sqlite3_limit(db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MOST_PATTERN_BYTES);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(db, authorize, guard);
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, must_stop, guard);
}

void guard_begin(Guard *guard, Deadline deadline, int mebibytes) {
    *guard = (Guard){TRUST_OWN, deadline, mebibytes, {(int64_t)mebibytes << 20}};
    allowance_apply(&guard->allowance);
}

void guard_end(Guard *guard) {
    allowance_apply(NULL);
    *guard = (Guard){TRUST_OWN};
}
