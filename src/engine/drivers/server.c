#include "engine/drivers/server.h"

#include "base/language.h"
#include "engine/drivers/account.h"
#include "engine/drivers/address.h"
#include "engine/drivers/lease.h"

/* All are guesses, long for a server in good order and short for one who waits. */
enum {
    CONNECT_SECONDS = 10,
    CANCEL_SECONDS = 2, /* for a statement to stop when asked, before its link is cut */
    CLEANUP_SECONDS = 20,
};

/* Failures */

/* Client libraries spread their messages over indented lines. */
static char *first_line(const char *text) {
    return g_strchomp(g_strndup(text, strcspn(text, "\n")));
}

void server_refused(const char *address, const char *reason, Error *error) {
    g_autofree char *safe = address_hide_passwords(address, reason);
    g_autofree char *line = first_line(safe);
    driver_fail(error, ENGINE_LOST, _("cannot connect to the engine: %s"), line);
}

EngineStatus server_lost(const char *reason, Error *error) {
    g_autofree char *line = first_line(reason);
    return driver_fail(error, ENGINE_LOST, _("lost the connection to the engine: %s"), line);
}

/* The link */

unsigned server_connect_seconds(Deadline deadline) {
    return (unsigned)MIN(deadline_seconds_left(deadline) + 1, CONNECT_SECONDS);
}

void server_disconnect(ServerEngine *server) {
    if (server->link)
        server->client->disconnect(g_steal_pointer(&server->link));
    g_clear_pointer(&server->cancel, g_free);
}

bool server_reconnect(ServerEngine *server, Error *error) {
    Deadline deadline = deadline_within(server->deadline, CONNECT_SECONDS);
    void *link = server->client->connect(server, deadline, error);
    if (!link)
        return false;
    server_disconnect(server);
    server->link = link;
    return true;
}

/* Asks over a second connection, which keeps the session and its tables, before using force. */
static void interrupt(void *context, double seconds_overdue) {
    const ServerEngine *server = context;
    const Client *client = server->client;
    if (!server->cancel || seconds_overdue >= CANCEL_SECONDS) {
        client->abort(server->link);
        return;
    }
    Error ignored = {0};
    void *link = client->connect(server, deadline_after(CANCEL_SECONDS, NULL), &ignored);
    if (link) {
        client->query(link, server->cancel, &(Collector){0}, &ignored);
        client->disconnect(link);
    }
}

static EngineStatus query(ServerEngine *server, Statement statement, Collector *collector,
                          Error *error) {
    if (!server->link)
        return server_lost(_("it ended during an earlier statement"), error);
    Error failure = {0};
    watchdog_arm(server->watchdog, server->deadline, &collector->full);
    EngineStatus status =
        statement.input && server->client->copy
            ? server->client->copy(server->link, statement.sql, statement.input, &failure)
            : server->client->query(server->link, statement.sql, collector, &failure);
    bool interrupted = watchdog_disarm(server->watchdog);
    if (status == ENGINE_LOST)
        server_disconnect(server);

    if (collector->full)
        return driver_overflow(error);
    /* MySQL can report success for a statement that it cut short. */
    if (interrupted)
        return driver_time_out(error, server->deadline);
    if (status != ENGINE_DONE)
        error_copy(error, &failure);
    return status;
}

/* The profile */

void server_set_profile(ServerEngine *server, const ServerProfile *profile, const char *version) {
    Engine *engine = &server->engine;
    server->profile = profile;
    engine->traits = profile->traits;
    g_autofree char *valid = g_utf8_make_valid(version, -1);
    g_snprintf(engine->version, sizeof engine->version, "%s %s", profile->traits.name, valid);
}

EngineStatus server_execute(ServerEngine *server, const char *sql, Arena *arena, Result *result,
                            Error *error) {
    if (deadline_passed(server->deadline))
        return driver_time_out(error, server->deadline);
    g_autoptr(GString) text = g_string_new(sql);
    g_string_replace(text, "{scratch}", server->scratch, 0);
    g_string_replace(text, "{space}", server->engine.options.shared ?: server->scratch, 0);
    if (server->locale) {
        g_autoptr(GString) zone = g_string_new(NULL);
        value_write_literal(zone, value_text(server->engine.time_zone),
                            engine_dialect(&server->engine));
        g_string_replace(text, "{time_zone}", zone->str, 0);
        g_string_replace(text, "{locale}", server->locale, 0);
    }
    return query(server, (Statement){text->str}, &(Collector){arena, result}, error);
}

EngineStatus server_create(ServerEngine *server, const char *sql, Error *error) {
    Deadline callers = server->deadline;
    if (deadline_passed(callers))
        return driver_time_out(error, callers);
    server->deadline = deadline_after(CLEANUP_SECONDS, NULL);
    EngineStatus status = server_execute(server, sql, NULL, NULL, error);
    server->deadline = callers;
    return status;
}

char *server_query_text(ServerEngine *server, const char *sql, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Result result = {0};
    if (server_execute(server, sql, arena, &result, error) != ENGINE_DONE)
        return NULL;
    if (result.rows.count > 0 && result.width > 0 && result.rows.items[0]->kind == VALUE_TEXT)
        return g_strdup(result.rows.items[0]->bytes);
    driver_fail(error, ENGINE_LOST, "the engine gave no text for: %s", sql);
    return NULL;
}

bool server_execute_all(ServerEngine *server, const char *const *statements, Error *error) {
    for (; statements && *statements; statements++)
        if (server_execute(server, *statements, NULL, NULL, error) != ENGINE_DONE)
            return false;
    return true;
}

static bool learn_cancel(ServerEngine *server, Error *error) {
    const char *sql = server->profile->cancel_query;
    if (!server->cancel && sql)
        server->cancel = server_query_text(server, sql, error);
    return server->cancel || !sql;
}

bool server_enter(ServerEngine *server, Error *error) {
    return learn_cancel(server, error) &&
           server_execute_all(server, server->profile->enter, error) &&
           (!server->engine.options.shared ||
            server_execute_all(server, server->profile->account->only_read, error));
}

/* Takes a session in its first state into a new, empty scratch space. */
static bool enter_scratch(ServerEngine *server, Error *error) {
    const ServerProfile *profile = server->profile;
    if (!learn_cancel(server, error))
        return false;
    if (profile->create) {
        if (server->cleanup &&
            !server_execute_all(server, (const char *[]){profile->drop, NULL}, error))
            return false;
        EngineStatus status = server_create(server, profile->create, error);
        /* Only a refusal is sure to have made nothing. */
        if (!server->cleanup && status != ENGINE_REJECTED)
            server->cleanup = profile->drop;
        if (status == ENGINE_REJECTED)
            error_hint(error, "the user must be allowed to run: %s", profile->create);
        if (status != ENGINE_DONE)
            return false;
    }
    return server_enter(server, error);
}

static bool start_session(ServerEngine *server, Error *error) {
    const char *const *reset_session = server->profile->reset_session;
    if (server->link && reset_session && server_execute_all(server, reset_session, &(Error){0}))
        return true;
    server_disconnect(server);
    return server_reconnect(server, error);
}

/* The driver */

static EngineStatus server_run(Engine *engine, Statement statement, Deadline deadline, Arena *arena,
                               Result *result, Error *error) {
    ServerEngine *server = (ServerEngine *)engine;
    if (statement.parameter_count > 0)
        return driver_fail(error, ENGINE_REJECTED, "parameters are not supported on %s",
                           engine->version);
    server->deadline = deadline;
    return query(server, statement, &(Collector){arena, result}, error);
}

static EngineStatus server_reset(Engine *engine, Deadline deadline, Error *error) {
    g_assert(!engine->options.is_confined && !engine->options.is_visitor);
    ServerEngine *server = (ServerEngine *)engine;
    server->deadline = deadline;
    if (server->holder)
        lease_renew(server->holder, deadline);
    if (start_session(server, error) && enter_scratch(server, error))
        return ENGINE_DONE;
    /* A session that is not in the scratch space must never run a caller's statement. */
    server_disconnect(server);
    return deadline_passed(deadline) ? ENGINE_TIMED_OUT : ENGINE_LOST;
}

/* The old link may be broken or in a transaction, and the caller's deadline may have passed. */
static void clean_up(ServerEngine *server) {
    Error error = {0};
    server->deadline = deadline_after(CLEANUP_SECONDS, NULL);
    server->database = server->account_password = NULL;
    const char *drops[] = {server->cleanup,
                           server->has_account ? server->profile->account->drop : NULL, NULL};
    if ((!server_reconnect(server, &error) || !server_execute_all(server, drops, &error)) &&
        !server->engine.options.is_throwaway)
        g_printerr("warning: %s may be left on the server: %s\n", server->scratch, error.message);
    server_disconnect(server);
}

static void server_close(Engine *engine) {
    ServerEngine *server = (ServerEngine *)engine;
    server_disconnect(server);
    if (server->holder)
        server_close(&server->holder->engine);
    /* The first on a throwaway server is mostly the last, and its space goes with the server. */
    if (server->cleanup && !engine->options.is_first)
        clean_up(server);
    watchdog_free(server->watchdog);
    arena_free(server->arena);
}

static ServerEngine *server_new(const Client *client, const char *address, Deadline deadline) {
    static const Driver driver = {.run = server_run, .reset = server_reset, .close = server_close};

    Arena *arena = arena_new();
    ServerEngine *server = ARENA_NEW(arena, ServerEngine);
    *server = (ServerEngine){
        .engine = {&driver, .address = arena_strdup(arena, address)},
        .client = client,
        .arena = arena,
        .scratch = lease_random_name(arena),
        .deadline = deadline,
        .watchdog = watchdog_new(interrupt, server),
    };
    return server;
}

ServerEngine *server_new_session(const ServerEngine *server) {
    ServerEngine *other = server_new(server->client, server->engine.address, server->deadline);
    other->profile = server->profile;
    other->keywords = server->keywords;
    return other;
}

static bool learn_key_rule(ServerEngine *server, Error *error) {
    const char *sql = server->profile->key_rule;
    Result result = {0};
    if (sql && server_execute(server, sql, server->arena, &result, error) != ENGINE_DONE)
        return false;
    server->engine.traits.needs_primary_keys = result.rows.count > 0;
    return true;
}

static bool learn_settings(ServerEngine *server, Error *error) {
    const char *sql = server->engine.options.other_collation ? server->profile->other_settings_query
                                                             : server->profile->settings_query;
    Result result = {0};
    if (!sql)
        return true;
    if (server_execute(server, sql, server->arena, &result, error) != ENGINE_DONE)
        return false;
    const Value *row = result.rows.count == 1 ? result.rows.items[0] : NULL;
    if (!row || ARRAY_ANY(cell, row, result.width, cell->kind != VALUE_TEXT))
        return error_set(error, ERROR_SYSTEM,
                         "the engine does not tell its collation and time zone");
    server->engine.collation = row[0].bytes;
    server->engine.time_zone = row[1].bytes;
    server->locale = row[2].bytes;
    return true;
}

static bool set_up(ServerEngine *server, Error *error) {
    const Client *client = server->client;
    EngineOptions options = server->engine.options;
    if (!server_reconnect(server, error) || !client->identify(server, error))
        return false;
    if (options.is_visitor)
        return server_execute_all(server, server->profile->visit, error);
    if (!learn_settings(server, error))
        return false;
    /* What a killed run leaves on a throwaway server goes with the server. */
    server->holder = options.is_throwaway ? NULL : lease_take(server);
    return (!client->improve || client->improve(server, error)) &&
           (options.shared || enter_scratch(server, error)) && learn_key_rule(server, error) &&
           (!options.is_confined || account_confine(server, error));
}

Engine *server_open(const Client *client, const char *address, EngineOptions options,
                    Deadline deadline, Error *error) {
    ServerEngine *server = server_new(client, address, deadline);
    server->engine.options = options;
    if (options.tag)
        server->scratch = arena_printf(server->arena, "%s_%d", server->scratch, options.tag);
    if (set_up(server, error))
        return &server->engine;
    server_close(&server->engine);
    return NULL;
}
