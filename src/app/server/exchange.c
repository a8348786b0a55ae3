#include "app/server/exchange.h"

#include "app/server/assets.h"
#include "app/server/channel.h"
#include "app/server/guard.h"
#include "base/json.h"
#include "base/language.h"

#include <errno.h>

enum {
    MOST_HELD_BYTES = 2 * MOST_BODY_BYTES,
    SMALL_BODY_BYTES = 64 << 10, /* is taken in even while uploads fill the room for bodies */

    /* A browser reads no response until it has sent its request, so a refused one is read too. */
    MOST_IGNORED_BYTES = 8 * MOST_BODY_BYTES,
};

typedef struct {
    Site *site;
    const Route *route; /* NULL if the server has the answer itself */
    Refusal refusal;
    size_t received;
    size_t held;
    int body; /* a file in memory, or -1 */
    Relay relay;
} Exchange;

/* Headers */

static const EmbeddedFile *asset_at(const char *path) {
    if (g_str_equal(path, "/api/datasets"))
        return asset_find("datasets.json");
    return path[0] == '/' ? asset_find(path[1] ? path + 1 : "index.html") : NULL;
}

static bool is_config(const char *path) {
    return g_str_equal(path, "/api/config");
}

/* No other site can send this type without the browser first asking, and being refused. */
static bool is_json(const char *type) {
    static const char JSON[] = "application/json";
    return type && strcspn(type, "; ") == strlen(JSON) &&
           g_ascii_strncasecmp(type, JSON, strlen(JSON)) == 0;
}

static uint64_t declared_size(const Http *http) {
    const char *length = http_header(http, "Content-Length");
    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

static bool check_size(uint64_t size, Refusal *refusal) {
    return size <= MOST_BODY_BYTES ||
           refuse(refusal, REFUSAL_TOO_LARGE, _("a request may have at most %d MB"),
                  MOST_BODY_BYTES >> 20);
}

static bool check_headers(const Http *http, const Route *route, Refusal *refusal) {
    const char *method = route ? route->method : "GET";
    bool posts = g_str_equal(method, "POST");
    if (!route && !asset_at(http->path) && !is_config(http->path))
        return refuse(refusal, REFUSAL_NOT_FOUND, "there is nothing at this address");
    if (!g_str_equal(http->method, method) && (posts || !g_str_equal(http->method, "HEAD")))
        return refuse(refusal, REFUSAL_METHOD, "this address takes %s", method);
    if (posts && !is_json(http_header(http, "Content-Type")))
        return refuse(refusal, REFUSAL_MEDIA_TYPE, "the Content-Type must be application/json");
    return check_size(declared_size(http), refusal);
}

/* Only a job reads the body, so the server's own refusals go by the address. */
static void choose_language(const Http *http) {
    language_use(language_find(http_argument(http, "lang") ?: "en") ?: language_find("en"));
}

static bool begin(Exchange *exchange, const Http *http) {
    Refusal *refusal = &exchange->refusal;
    choose_language(http);
    if (!guard_admit(http, exchange->site->token, refusal))
        return http_refuse(http, refusal);
    exchange->route = route_find(http->path);
    if (!check_headers(http, exchange->route, refusal))
        return http_header(http, "Expect") || declared_size(http) > MOST_IGNORED_BYTES
                   ? http_refuse(http, refusal)
                   : true;
    if (exchange->route && (exchange->body = memory_file_new()) < 0)
        refuse(refusal, REFUSAL_SYSTEM, "cannot hold the request: %s", g_strerror(errno));
    return true;
}

/* The body */

static void release_body(Exchange *exchange) {
    descriptor_close(&exchange->body);
    atomic_fetch_sub(&exchange->site->held_bytes, exchange->held);
    exchange->held = 0;
}

static bool hold(Exchange *exchange, const char *bytes, size_t size) {
    Refusal *refusal = &exchange->refusal;
    exchange->held += size;
    size_t total = atomic_fetch_add(&exchange->site->held_bytes, size) + size;
    if (!check_size(exchange->held, refusal))
        return false;
    if (total > MOST_HELD_BYTES && exchange->held > SMALL_BODY_BYTES)
        return refuse(refusal, REFUSAL_BUSY, _("the server is busy with other large requests"));
    return write_fully(exchange->body, bytes, size) ||
           refuse(refusal, REFUSAL_SYSTEM, "cannot hold the request: %s", g_strerror(errno));
}

static bool receive(Exchange *exchange, const char *bytes, size_t size) {
    if (exchange->body >= 0 && !hold(exchange, bytes, size))
        release_body(exchange);
    exchange->received += size;
    return exchange->received <= MOST_IGNORED_BYTES;
}

/* A job reads all its input from a body, so a GET is given one. */
static void hold_arguments(Exchange *exchange, const Http *http) {
    static const char *const NAMES[] = {"q", "dialect", "lang"};
    const char *id = http->path + strlen(exchange->route->path);
    json_auto_t *arguments = json_pack("{s:o}", "id", text_to_json(id));
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (http_argument(http, NAMES[i]))
            json_object_set_new(arguments, NAMES[i], text_to_json(http_argument(http, NAMES[i])));
    g_autofree char *text = json_dumps(arguments, JSON_COMPACT);
    hold(exchange, text, strlen(text));
}

/* The response */

static bool answer(Exchange *exchange, const Http *http) {
    const Site *site = exchange->site;
    if (!refused(&exchange->refusal) && exchange->route && !g_str_equal(http->method, "POST"))
        hold_arguments(exchange, http);
    if (refused(&exchange->refusal))
        return http_refuse(http, &exchange->refusal);
    if (exchange->route)
        return relay_start(&exchange->relay, http, exchange->route, exchange->body);
    if (guard_has_token_in_url(http, site->token))
        return guard_move_token_to_cookie(http, site->token);
    if (is_config(http->path))
        return http_reply(http, (Head){MHD_HTTP_OK, "application/json"}, site->config,
                          strlen(site->config));
    return asset_send(http, asset_at(http->path));
}

/* It is called for the headers, then for each piece of the body, and then once more. */
enum MHD_Result exchange_advance(void *site, struct MHD_Connection *connection, const char *path,
                                 const char *method, G_GNUC_UNUSED const char *version,
                                 const char *bytes, size_t *size, void **state) {
    Site *shared = site;
    Http http = {&shared->mhd, connection, method, path};
    bool goes_on = false;
    if (!*state) {
        Exchange fresh = {.site = shared, .body = -1, .relay = {&shared->backend}};
        *state = g_memdup2(&fresh, sizeof fresh);
        goes_on = begin(*state, &http);
    } else if (*size > 0) {
        goes_on = receive(*state, bytes, *size);
        *size = 0;
    } else {
        goes_on = answer(*state, &http);
    }
    return goes_on ? MHD_YES : MHD_NO;
}

void exchange_complete(G_GNUC_UNUSED void *site, G_GNUC_UNUSED struct MHD_Connection *connection,
                       void **state, G_GNUC_UNUSED enum MHD_RequestTerminationCode reason) {
    g_autofree Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    relay_finish(&exchange->relay);
    release_body(exchange);
}
