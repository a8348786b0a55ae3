#include "llm/transport.h"

#include "base/library.h"
#include "llm/loopback.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <time.h>

/* These macros would hide the members of the same names. */
#undef curl_easy_getinfo
#undef curl_easy_setopt

/* The first is a guess. libcurl would wait for 300 s. */
enum { CONNECT_SECONDS = 15, POLL_MILLISECONDS = 20 };

#define FUNCTIONS(X)                 \
    X(Api, curl_easy_cleanup)        \
    X(Api, curl_easy_getinfo)        \
    X(Api, curl_easy_init)           \
    X(Api, curl_easy_setopt)         \
    X(Api, curl_easy_strerror)       \
    X(Api, curl_getdate)             \
    X(Api, curl_global_init)         \
    X(Api, curl_multi_add_handle)    \
    X(Api, curl_multi_cleanup)       \
    X(Api, curl_multi_info_read)     \
    X(Api, curl_multi_init)          \
    X(Api, curl_multi_perform)       \
    X(Api, curl_multi_poll)          \
    X(Api, curl_multi_remove_handle) \
    X(Api, curl_slist_append)        \
    X(Api, curl_slist_free_all)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Api;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libcurl.so.4", "libcurl4", SYMBOLS, G_N_ELEMENTS(SYMBOLS)};

struct Transport {
    Api api;
    CURLM *multi; /* holds the connection between requests */
};

typedef struct {
    const Api *api;
    const TransportRequest *request;
    TransportReply reply;
    bool has_milliseconds;
    bool had_enough;
} Transfer;

Transport *transport_open(Error *error) {
    Transport transport = {0};
    if (!library_load(&LIBRARY, &transport.api, error))
        return NULL;
    /* Since libcurl 7.84 this may be called from any thread, and more than once. */
    if (transport.api.curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        transport.multi = transport.api.curl_multi_init();
    if (transport.multi)
        return g_memdup2(&transport, sizeof transport);
    error_set(error, ERROR_SYSTEM, "libcurl failed to start");
    return NULL;
}

void transport_close(Transport *transport) {
    transport->api.curl_multi_cleanup(transport->multi);
    g_free(transport);
}

static size_t on_body(const char *bytes, size_t size, size_t count, void *opaque) {
    Transfer *transfer = opaque;
    const TransportRequest *request = transfer->request;
    transfer->had_enough = !request->receive(request->context, bytes, size * count);
    return transfer->had_enough ? 0 : size * count;
}

/* Seconds or a date; -1 if it is neither. */
static double read_wait(const Api *api, const char *text) {
    char *rest = NULL;
    double seconds = g_ascii_strtod(text, &rest);
    if (rest != text && !*rest)
        return seconds >= 0 ? seconds : -1;
    time_t date = api->curl_getdate(text, NULL);
    return date < 0 ? -1 : MAX(0, difftime(date, time(NULL)));
}

static size_t on_header(const char *bytes, size_t size, size_t count, void *opaque) {
    Transfer *transfer = opaque;
    g_autofree char *line = g_strndup(bytes, size * count);
    char *colon = strchr(line, ':');
    if (!colon)
        return size * count;
    *colon = '\0';
    const char *value = g_strstrip(colon + 1);
    if (g_ascii_strcasecmp(line, "retry-after-ms") == 0 && read_wait(transfer->api, value) >= 0) {
        transfer->reply.retry_after = read_wait(transfer->api, value) / 1000;
        transfer->has_milliseconds = true;
    } else if (g_ascii_strcasecmp(line, "retry-after") == 0 && !transfer->has_milliseconds) {
        transfer->reply.retry_after = read_wait(transfer->api, value);
    }
    return size * count;
}

static struct curl_slist *make_headers(const Api *api, const TransportRequest *request) {
    struct curl_slist *headers = api->curl_slist_append(NULL, "Expect:");
    if (request->body)
        headers = api->curl_slist_append(headers, "Content-Type: application/json");
    if (request->key) {
        g_autofree char *bearer = g_strconcat("Authorization: Bearer ", request->key, NULL);
        headers = api->curl_slist_append(headers, bearer);
    }
    return headers;
}

/* A proxy's loopback is not ours, and it would see the key. */
static bool is_loopback(const char *url) {
    g_autofree char *host = NULL;
    g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
    return host && host_is_loopback(host);
}

static void configure(const Api *api, CURL *easy, Transfer *transfer) {
    const TransportRequest *request = transfer->request;
    api->curl_easy_setopt(easy, CURLOPT_URL, request->url);
    api->curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 0L);
    api->curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 1L);
    api->curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 2L);
    api->curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    api->curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    api->curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    api->curl_easy_setopt(easy, CURLOPT_USERAGENT, "sqlattest/" SQLATTEST_VERSION);
    api->curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    api->curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    api->curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    api->curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    if (request->body)
        api->curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
    if (is_loopback(request->url))
        api->curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
    const char *authorities = g_getenv("SSL_CERT_FILE");
    if (authorities && *authorities)
        api->curl_easy_setopt(easy, CURLOPT_CAINFO, authorities);
}

/* Runs the transfer in short waits, so that a cancellation is seen at once. */
static CURLcode perform(const Transport *transport, Deadline deadline) {
    const Api *api = &transport->api;
    while (!deadline_passed(deadline)) {
        int count = 0;
        if (api->curl_multi_perform(transport->multi, &count) != CURLM_OK)
            return CURLE_FAILED_INIT;
        const CURLMsg *ending = api->curl_multi_info_read(transport->multi, &count);
        if (ending)
            return ending->data.result;
        api->curl_multi_poll(transport->multi, NULL, 0, POLL_MILLISECONDS, NULL);
    }
    return CURLE_ABORTED_BY_CALLBACK;
}

static TransportEnd end_of(CURLcode code) {
    switch (code) {
    case CURLE_OK:
        return TRANSPORT_ANSWERED;
    case CURLE_ABORTED_BY_CALLBACK:
        return TRANSPORT_STOPPED;
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
        return TRANSPORT_DROPPED;
    default:
        return TRANSPORT_NO_CONNECTION;
    }
}

TransportReply transport_send(Transport *transport, const TransportRequest *request) {
    const Api *api = &transport->api;
    CURL *easy = api->curl_easy_init();
    if (!easy)
        return (TransportReply){TRANSPORT_NO_CONNECTION, .problem = "libcurl failed to start"};
    Transfer transfer = {api, request, {.retry_after = -1}};
    TransportReply *reply = &transfer.reply;
    G_STATIC_ASSERT(sizeof reply->problem >= CURL_ERROR_SIZE);
    struct curl_slist *headers = make_headers(api, request);
    configure(api, easy, &transfer);
    api->curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    api->curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, reply->problem);

    api->curl_multi_add_handle(transport->multi, easy);
    CURLcode code = perform(transport, request->deadline);
    long status = 0;
    const char *elsewhere = NULL;
    api->curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    api->curl_easy_getinfo(easy, CURLINFO_REDIRECT_URL, &elsewhere);
    reply->status = (int)status;
    reply->end = transfer.had_enough ? TRANSPORT_ANSWERED : end_of(code);
    if (elsewhere || (code != CURLE_OK && !*reply->problem))
        g_strlcpy(reply->problem, elsewhere ? elsewhere : api->curl_easy_strerror(code),
                  sizeof reply->problem);

    api->curl_multi_remove_handle(transport->multi, easy);
    api->curl_easy_cleanup(easy);
    api->curl_slist_free_all(headers);
    return *reply;
}
