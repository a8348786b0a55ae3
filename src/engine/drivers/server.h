/*
 * What all engines on a server share: a scratch space that is made on opening and dropped on
 * closing, statements that can be interrupted, and a new connection when one is lost.
 *
 * Such an engine supplies a Client, which talks to the server, and a ServerProfile with the SQL.
 */
#pragma once

#include "base/watchdog.h"
#include "engine/collector.h"
#include "engine/drivers/driver.h"

typedef struct ServerEngine ServerEngine;

/* The SQL for lease.h, written as in a profile. */
typedef struct {
    /* Show other sessions, as long as this one lasts, that the name is taken. */
    const char *const *mark;
    /* Each yields the spaces or accounts with no mark and no session, and SQL to drop them. */
    const char *const *unused;
} LeaseSql;

/* The SQL for account.h, written likewise. The account is named as the scratch space is. */
typedef struct {
    const char *create; /* with {password} */
    const char *const *grant;
    const char *const *grant_in_jail; /* further rights, while a schema's script runs */
    const char *const *demote;        /* run by the account, to give up those */
    const char *drop;

    /* For engine_share */
    const char *const *share;         /* run by the account */
    const char *size_query;           /* likewise; it yields bytes, as text */
    const char *const *seal;          /* takes the account's rights to write */
    const char *const *grant_reading; /* in place of `grant`, for one who reads such a space */
    const char *const *only_read;     /* run by that one */

    /* Run by the account, these show what the server gives to everyone. Either may be NULL. */
    const char *other_rights; /* yields no row if that is nothing */
    const char *grants_query; /* then yields two: the right to log in, and our grant */
} AccountSql;

/* In each statement, {scratch} stands for the name of the scratch space, {space} for the one in
 * use, which may be a shared one, and {time_zone} and {locale} for what `settings_query` gave.
 * Lists end in NULL. */
typedef struct {
    EngineTraits traits;
    const char *create;
    const char *drop;         /* it may fail only if the space is left standing */
    const char *const *enter; /* make the space the default, and choose the session's settings */
    const char *const *reset_session; /* undo what a session did to itself; NULL to reconnect */
    const char *cancel_query;         /* yields SQL by which another session stops this one */
    const LeaseSql *lease;            /* without one, the space of a killed run stays */
    const char *key_rule; /* yields a row if the trait `needs_primary_keys` holds; may be NULL */
    /* Yields the default collation, the time zone, and SQL that asks for that collation. May be
     * NULL. */
    const char *settings_query;
    const char *other_settings_query; /* the same, for a collation that is unlike the default */
    const AccountSql *account;        /* without one, a session cannot be confined */
    const char *const *visit;         /* set up a session that only reads */
} ServerProfile;

/* Its calls block. A link is one connection, in whatever form the client likes. */
typedef struct {
    /* NULL on failure. It only reads `server`, since the watchdog's thread calls it too. */
    void *(*connect)(const ServerEngine *server, Deadline deadline, Error *error);
    void (*disconnect)(void *link);
    EngineStatus (*query)(void *link, const char *sql, Collector *collector, Error *error);

    /* From another thread, makes `query` return, even at the price of the link. */
    void (*abort)(void *link);

    /* Runs on the first connection, to learn what the server is, and calls server_set_profile. */
    bool (*identify)(ServerEngine *server, Error *error);
    /* May be NULL. Runs once the name is final, to make a better space and change the profile. */
    bool (*improve)(ServerEngine *server, Error *error);
    /* May be NULL. As `query`, for a statement that reads rows from the client. */
    EngineStatus (*copy)(void *link, const char *sql, const char *input, Error *error);
} Client;

struct ServerEngine {
    Engine engine;
    const Client *client;
    const ServerProfile *profile;
    Arena *arena;
    const char *scratch; /* a random name */
    const char *locale;  /* for {locale} */
    void *link;          /* NULL while the connection is lost */
    Deadline deadline;   /* of the call in progress */
    Watchdog *watchdog;
    ServerEngine *holder; /* of the lease on the name; may be NULL */
    char *cancel;         /* what the profile's cancel_query gave for this link */
    const char *cleanup;  /* removes all that was made, over a new link; NULL while nothing was */

    /* If `identify` sets these, later links use them instead of what the address says. */
    const char *database;
    const char *password;
    const char *keywords; /* of an ODBC connection string */

    bool has_account;             /* it must be dropped after the scratch space */
    const char *account_password; /* while it is set, new links are the account's */
};

Engine *server_open(const Client *client, const char *address, EngineOptions options,
                    Deadline deadline, Error *error);

/* For `identify`: */

void server_set_profile(ServerEngine *server, const ServerProfile *profile, const char *version);

/* Runs a statement that is written as in a profile. `result` may be NULL. */
EngineStatus server_execute(ServerEngine *server, const char *sql, Arena *arena, Result *result,
                            Error *error);

/*
 * The same for one that makes what must be dropped later. Once begun it has time of its own, since
 * a server whose client has left may yet finish it, after the drop has found nothing.
 */
EngineStatus server_create(ServerEngine *server, const char *sql, Error *error);

bool server_execute_all(ServerEngine *server, const char *const *statements, Error *error);

/* The text in the first row and column of a query's result, or NULL. Free with g_free. */
char *server_query_text(ServerEngine *server, const char *sql, Error *error);

/* Takes a new session into the scratch space that is there. */
bool server_enter(ServerEngine *server, Error *error);

/* Replaces the link, and leaves the old one if that fails. */
bool server_reconnect(ServerEngine *server, Error *error);
void server_disconnect(ServerEngine *server);

/* For a second session on the same server. It has no link yet, and no scratch space. */
ServerEngine *server_new_session(const ServerEngine *server);

/* For a Client: the failures of `connect` and `query`, given the library's words for them. */
void server_refused(const char *address, const char *reason, Error *error);
EngineStatus server_lost(const char *reason, Error *error);

/* For a client library's own time limit on connecting. */
unsigned server_connect_seconds(Deadline deadline);

/* The engines, and the profiles that they lend to ODBC. */
extern const Client POSTGRES_CLIENT, MARIADB_CLIENT, HSQLDB_CLIENT, ODBC_CLIENT;
extern const ServerProfile POSTGRES_PROFILE, MYSQL_PROFILE, MARIADB_PROFILE;
