#include "app/server/http.h"

#include <inttypes.h>
#include <unistd.h>

enum { STREAM_BLOCK = 32 << 10 };

static const LibrarySymbol SYMBOLS[] = {MHD_FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libmicrohttpd.so.12", "libmicrohttpd12", SYMBOLS,
                                G_N_ELEMENTS(SYMBOLS)};

static const char POLICY[] = "default-src 'none'; script-src 'self'; connect-src 'self'; "
                             "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; "
                             "frame-ancestors 'none'; style-src 'self'";

static const Header ALWAYS[] = {
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

bool mhd_load(Mhd *mhd, Error *error) {
    return library_load(&LIBRARY, mhd, error);
}

const char *http_header(const Http *http, const char *name) {
    return http->mhd->MHD_lookup_connection_value(http->connection, MHD_HEADER_KIND, name);
}

const char *http_argument(const Http *http, const char *name) {
    return http->mhd->MHD_lookup_connection_value(http->connection, MHD_GET_ARGUMENT_KIND, name);
}

const char *http_cookie(const Http *http, const char *name) {
    return http->mhd->MHD_lookup_connection_value(http->connection, MHD_COOKIE_KIND, name);
}

int http_socket(const Http *http) {
    return http->mhd->MHD_get_connection_info(http->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

static bool queue(const Http *http, Head head, struct MHD_Response *response) {
    const Mhd *mhd = http->mhd;
    if (!response)
        return false;
    g_autofree char *policy =
        head.nonce ? g_strdup_printf("%s 'nonce-%s'", POLICY, head.nonce) : g_strdup(POLICY);
    mhd->MHD_add_response_header(response, "Content-Security-Policy", policy);
    mhd->MHD_add_response_header(response, "Content-Type", head.type);
    for (size_t i = 0; i < G_N_ELEMENTS(ALWAYS); i++)
        mhd->MHD_add_response_header(response, ALWAYS[i].name, ALWAYS[i].value);
    for (size_t i = 0; i < G_N_ELEMENTS(head.extra) && head.extra[i].name; i++)
        mhd->MHD_add_response_header(response, head.extra[i].name, head.extra[i].value);
    bool queued = mhd->MHD_queue_response(http->connection, head.status, response) == MHD_YES;
    mhd->MHD_destroy_response(response);
    return queued;
}

bool http_reply(const Http *http, Head head, const char *bytes, size_t size) {
    return queue(
        http, head,
        http->mhd->MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY));
}

bool http_refuse(const Http *http, const Refusal *refusal) {
    Head head = {refusal_status(refusal), "application/json"};
    if (refusal->code == REFUSAL_BUSY)
        head.extra[0] = (Header){"Retry-After", "1"};
    if (refusal->code == REFUSAL_TOKEN)
        head.extra[0] = (Header){"WWW-Authenticate", "Bearer"};
    json_auto_t *json = refusal_to_json(refusal);
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    return text && http_reply(http, head, text, strlen(text));
}

bool http_stream(const Http *http, Head head, MHD_ContentReaderCallback read, void *context) {
    return queue(http, head,
                 http->mhd->MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK, read,
                                                              context, NULL));
}

char *http_new_secret(void) {
    uint64_t random[2];
    if (getentropy(random, sizeof random) != 0)
        g_error("the system has no source of randomness");
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, random[0], random[1]);
}
