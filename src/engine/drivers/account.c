#include "engine/drivers/account.h"

static bool refuse(const ServerEngine *server, const char *why, Error *error) {
    error_set(error, ERROR_UNMODELLED,
              "SQL that is not modelled runs on your server only under an account that can change "
              "nothing else, and %s",
              why);
    return error_hint(error, "give --engine %s for a throwaway server",
                      engine_dialect(&server->engine)->name);
}

static bool log_in(ServerEngine *server, Error *error) {
    const AccountSql *sql = server->profile->account;
    EngineOptions options = server->engine.options;
    /* The start is for servers that want each kind of character. */
    const char *password =
        arena_printf(server->arena, "Aa1-%s", arena_take(server->arena, g_uuid_string_random()));
    g_autoptr(GString) create = g_string_new(sql->create);
    g_string_replace(create, "{password}", password, 0);
    EngineStatus status = server_create(server, create->str, error);
    server->has_account = status != ENGINE_REJECTED && !options.is_throwaway;
    if (status != ENGINE_DONE ||
        !server_execute_all(server, options.shared ? sql->grant_reading : sql->grant, error) ||
        (options.is_jailed && !server_execute_all(server, sql->grant_in_jail, error)))
        return false;
    server->account_password = password;
    return server_reconnect(server, error) && server_enter(server, error);
}

static bool yields_at_most(ServerEngine *server, const char *sql, int rows) {
    Result result = {0};
    return !sql ||
           (server_execute(server, sql, server->arena, &result, &(Error){0}) == ENGINE_DONE &&
            result.rows.count <= rows);
}

bool account_confine(ServerEngine *server, Error *error) {
    Arena *arena = server->arena;
    const AccountSql *sql = server->profile->account;
    if (!sql)
        return refuse(server, "that needs a database of its own on PostgreSQL, MariaDB or MySQL",
                      error);
    if (server->engine.options.is_throwaway)
        return log_in(server, error);
    Error failure = {0};
    if (!log_in(server, &failure))
        return refuse(server, arena_printf(arena, "none can be made: %s", failure.message), error);
    return (yields_at_most(server, sql->other_rights, 0) &&
            yields_at_most(server, sql->grants_query, 2)) ||
           refuse(server, "this server gives every account further rights", error);
}

bool engine_restart(Engine *engine, Deadline deadline, Error *error) {
    g_assert(engine->options.is_confined);
    ServerEngine *server = (ServerEngine *)engine;
    server->deadline = deadline;
    server_disconnect(server);
    if (server_reconnect(server, error) &&
        (!engine->options.is_jailed ||
         server_execute_all(server, server->profile->account->demote, error)) &&
        server_enter(server, error))
        return true;
    server_disconnect(server);
    return false;
}

const char *engine_share(Engine *engine, Deadline deadline, int64_t *bytes, Error *error) {
    g_assert(engine->options.is_confined && engine->options.is_throwaway);
    ServerEngine *server = (ServerEngine *)engine;
    const AccountSql *sql = server->profile->account;
    server->deadline = deadline;
    g_autofree char *size = server_execute_all(server, sql->share, error)
                                ? server_query_text(server, sql->size_query, error)
                                : NULL;
    /* A script may have left traps in its space, so the administrator stays out of that. */
    server->database = server->account_password = NULL;
    bool is_sealed =
        size && server_reconnect(server, error) && server_execute_all(server, sql->seal, error);
    server_disconnect(server);
    if (!is_sealed)
        return NULL;
    server->cleanup = NULL;
    *bytes = g_ascii_strtoll(size, NULL, 10);
    return server->scratch;
}
