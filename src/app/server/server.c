#include "app/server/server.h"

#include "app/server/channel.h"
#include "app/server/exchange.h"
#include "app/server/job_gen.h"
#include "app/server/listener.h"
#include "diagnose/knowledge/knowledge.h"
#include "engine/throwaway/installation.h"
#include "llm/loopback.h"
#include "llm/settings.h"

#include <errno.h>
#include <sys/resource.h>

enum {
    CACHE_BYTES = 128 << 20,
    CACHE_ENTRIES = 128,     /* each holds a file open */
    SPARE_CONNECTIONS = 512, /* beyond one for each job */
    IDLE_SECONDS = 120,
    LEAST_TOKEN_LENGTH = 16, /* since wrong guesses are not slowed */
};

struct Server {
    Arena *arena;
    Listener listener;
    const char *address;
    Site site;
    struct MHD_Daemon *daemon;
};

/* Options */

static bool check_token(const char *token, Error *error) {
    static const char ALPHABET[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-._~";
    return !token || (strlen(token) >= LEAST_TOKEN_LENGTH && !token[strspn(token, ALPHABET)]) ||
           error_set(error, ERROR_INPUT,
                     "a token needs at least %d characters, each a letter, a digit or one of -._~",
                     LEAST_TOKEN_LENGTH);
}

static bool check_knowledge(const char *folder, Error *error) {
    if (folder && !g_utf8_validate(folder, -1, NULL))
        return error_set(error, ERROR_INPUT, "the name of the knowledge folder is not UTF-8");
    g_autoptr(Knowledge) knowledge = knowledge_open(folder, error);
    return knowledge != NULL;
}

/* Each as the model's settings spell it, which is how a job compares them. NULL on failure. */
static json_t *endpoints_to_json(Arena *arena, TextList endpoints, Error *error) {
    json_auto_t *json = json_array();
    LIST_FOREACH (endpoint, endpoints) {
        ModelSettings settings = model_settings_default();
        if (!model_settings_set(arena, &settings, "endpoint", *endpoint, error))
            return NULL;
        json_array_append_new(json, json_string(settings.endpoint));
    }
    return json_incref(json);
}

static json_t *engine_to_json(Arena *arena, const Dialect *dialect) {
    Installation found = {0};
    bool available =
        dialect_has(dialect, IS_EMBEDDED) || installation_find(arena, dialect, &found, &(Error){0});
    return json_pack("{s:s, s:s, s:b, s:s*}", "dialect", dialect->name, "name",
                     g_strcmp0(found.kind, "mariadb") == 0 ? "MariaDB" : dialect->title,
                     "available", available, "install", found.package);
}

static json_t *dialects_to_json(Arena *arena) {
    static const DialectId IDS[] = {SQLITE, POSTGRES, MYSQL};
    json_t *engines = json_array(), *formats = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(IDS); i++) {
        const Dialect *dialect = dialect_get(IDS[i]);
        json_array_append_new(engines, engine_to_json(arena, dialect));
        json_object_set_new(formats, dialect->name,
                            text_list_to_json(job_gen_formats(arena, dialect)));
    }
    return json_pack("{s:o, s:o}", "engines", engines, "gen_formats", formats);
}

/* Clients are told the configuration, and jobs that and the folders. */
static bool publish_settings(Server *server, const ServerOptions *options, Error *error) {
    Site *site = &server->site;
    json_t *endpoints = server->listener.local && options->endpoints.count == 0
                            ? json_null()
                            : endpoints_to_json(server->arena, options->endpoints, error);
    if (!endpoints)
        return false;
    json_t *limits = json_pack("{s:i, s:i, s:I, s:f, s:i}", "body_bytes", MOST_BODY_BYTES, "jobs",
                               options->jobs, "memory_bytes", (json_int_t)options->mebibytes << 20,
                               "seconds", options->seconds, "rows", MOST_RESULT_ROWS);
    json_auto_t *json = json_pack("{s:s, s:o, s:o}", "version", SQLATTEST_VERSION, "limits", limits,
                                  "endpoints", endpoints);
    json_object_update_new(json, dialects_to_json(server->arena));
    site->config = arena_take(server->arena, json_dumps(json, JSON_COMPACT));
    if (options->knowledge_folder)
        json_object_set_new(json, "knowledge", json_string(options->knowledge_folder));
    if (options->exercise_folder)
        json_object_set_new(json, "exercises", json_string(options->exercise_folder));
    site->backend.settings = memory_file_new();
    return json_dumpfd(json, site->backend.settings, JSON_COMPACT) == 0 ||
           error_set(error, ERROR_SYSTEM, "cannot make a file in memory: %s", g_strerror(errno));
}

static void choose_address(Server *server, const ServerOptions *options) {
    const char *token = options->token;
    if (!token && !server->listener.local)
        token = arena_take(server->arena, http_new_secret());
    const char *host = options->host;
    if (server->listener.everywhere)
        host = g_get_host_name();
    else if (server->listener.local)
        host = host_is_loopback(host) ? host : server->listener.address;
    g_autofree char *query = token ? g_strconcat("token=", token, NULL) : NULL;
    g_autofree char *address =
        g_uri_join(G_URI_FLAGS_NONE, "http", NULL, host, server->listener.port, "/", query, NULL);
    server->address = arena_strdup(server->arena, address);
    server->site.token = token;
}

/* Starting and stopping */

/* Connections, jobs and the cache can together need more files than the usual soft limit. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static bool start_daemon(Server *server, const ServerOptions *options, Error *error) {
    Site *site = &server->site;
    allow_many_files();
    site->backend.seconds = options->seconds;
    site->backend.cache = cache_new(CACHE_BYTES, CACHE_ENTRIES);
    site->backend.engines = engines_new(options->jobs, options->mebibytes);
    site->backend.pool =
        pool_new(options->job_command, options->jobs, options->mebibytes, site->backend.engines);
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, server->listener.socket},
        {MHD_OPTION_CONNECTION_LIMIT, options->jobs + SPARE_CONNECTIONS},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_complete},
        {MHD_OPTION_END},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    server->daemon = site->mhd.MHD_start_daemon(flags, 0, NULL, NULL, exchange_advance, site,
                                                MHD_OPTION_ARRAY, settings, MHD_OPTION_END);
    if (!server->daemon)
        return error_set(error, ERROR_SYSTEM, "libmicrohttpd did not start: %s", g_strerror(errno));
    server->listener.socket = -1; /* which is now the daemon's to close */
    return true;
}

Server *server_start(const ServerOptions *options, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(Server) server = ARENA_MAKE(arena, Server, arena);
    server->listener.socket = server->site.backend.settings = -1;
    if (!check_token(options->token, error) || !check_knowledge(options->knowledge_folder, error) ||
        !mhd_load(&server->site.mhd, error) ||
        !listener_open(options->host, options->port, &server->listener, error) ||
        !publish_settings(server, options, error))
        return NULL;
    choose_address(server, options);
    return start_daemon(server, options, error) ? g_steal_pointer(&server) : NULL;
}

void server_stop(Server *server) {
    Site *site = &server->site;
    if (site->backend.engines)
        engines_interrupt(site->backend.engines);
    /* This shuts each connection down, which its relay takes for the client's leaving. */
    if (server->daemon)
        site->mhd.MHD_stop_daemon(server->daemon);
    g_clear_pointer(&site->backend.pool, pool_free);
    g_clear_pointer(&site->backend.engines, engines_free);
    g_clear_pointer(&site->backend.cache, cache_free);
    descriptor_close(&site->backend.settings);
    descriptor_close(&server->listener.socket);
    arena_free(server->arena);
}

const char *server_address(const Server *server) {
    return server->address;
}

bool server_is_local(const Server *server) {
    return server->listener.local;
}
