/* JSON-RPC 2.0, a message a line. This thread reads, so a call can be cancelled while it runs. */
#include "app/mcp/mcp.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    MOST_MESSAGE_BYTES = 64 << 20,
    POLL_MILLISECONDS = 100,          /* how soon an interrupt is seen */
    FRESH_MILLISECONDS = 3600 * 1000, /* a guess: the tools change only when the program restarts */

    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_SUCH_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_UNSUPPORTED_VERSION = -32022,
};

/*
 * The newest first. From 2026-07-28 there is no handshake, and each request names its version.
 * Otherwise what is used of the protocol here is the same in all.
 */
static const char *const VERSIONS[] = {"2026-07-28", "2025-11-25", "2025-06-18",
                                       "2025-03-26", "2024-11-05", NULL};
static const char *const *const HANDSHAKE_VERSIONS = VERSIONS + 1;

#define META(name) "io.modelcontextprotocol/" name

typedef struct {
    json_t *id;
    const json_t *params;
    bool is_stateless; /* of a version without the handshake */
} RpcRequest;

typedef struct {
    json_t *id;
    bool is_stateless;
    const char *name;
    json_t *arguments;
    atomic_bool cancelled;
} Pending;

typedef struct {
    McpTools tools;
    const atomic_bool *interrupted;
    GThreadPool *workers;

    GMutex lock;
    FILE *output;
    GPtrArray *calls;         /* those that wait or run */
    atomic_int write_failure; /* an errno */
} Session;

/* Answering */

static void send_message(Session *session, json_t *id, const char *member, json_t *stolen) {
    json_auto_t *message =
        json_pack("{s:s, s:O?, s:o}", "jsonrpc", "2.0", "id", id, member, stolen);
    g_mutex_lock(&session->lock);
    if (json_dumpf(message, session->output, JSON_COMPACT) != 0 ||
        fputc('\n', session->output) == EOF || fflush(session->output) == EOF)
        session->write_failure = errno ? errno : EIO;
    g_mutex_unlock(&session->lock);
}

G_GNUC_PRINTF(4, 5)
static void send_error(Session *session, json_t *id, int code, const char *format, ...) {
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    send_message(session, id, "error",
                 json_pack("{s:i, s:o}", "code", code, "message", text_to_json(text)));
}

static json_t *server_info(void) {
    return json_pack("{s:s, s:s}", "name", "sqlattest", "version", SQLATTEST_VERSION);
}

static void send_result(Session *session, const RpcRequest *request, json_t *stolen) {
    if (request->is_stateless)
        json_object_update_new(stolen, json_pack("{s:s, s:{s:o}}", "resultType", "complete",
                                                 "_meta", META("serverInfo"), server_info()));
    send_message(session, request->id, "result", stolen);
}

/* Private, since what is offered depends on this process's arguments. */
static void send_cacheable(Session *session, const RpcRequest *request, json_t *stolen) {
    if (request->is_stateless)
        json_object_update_new(
            stolen, json_pack("{s:i, s:s}", "ttlMs", FRESH_MILLISECONDS, "cacheScope", "private"));
    send_result(session, request, stolen);
}

/* Calls */

/* A tool's failure is a result too. */
static json_t *result_of(const Session *session, const Pending *call) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    json_t *answer = session->tools.call(arena, session->tools.context, call->name, call->arguments,
                                         &call->cancelled, &error);
    g_autofree char *text = answer ? json_dumps(answer, JSON_COMPACT) : error_format(&error);
    return json_pack("{s:[{s:s, s:o}], s:b, s:o*}", "content", "type", "text", "text",
                     text_to_json(text), "isError", !answer, "structuredContent", answer);
}

static void perform(void *task, void *context) {
    g_autofree Pending *call = task;
    Session *session = context;
    json_t *result = call->cancelled ? NULL : result_of(session, call);
    g_mutex_lock(&session->lock);
    g_ptr_array_remove_fast(session->calls, call);
    g_mutex_unlock(&session->lock);
    if (call->cancelled)
        json_decref(result);
    else
        send_result(session, &(RpcRequest){call->id, .is_stateless = call->is_stateless}, result);
    json_decref(call->id);
    json_decref(call->arguments);
}

/* With no `id`, all of them. */
static void cancel_calls(Session *session, const json_t *id) {
    g_mutex_lock(&session->lock);
    for (unsigned i = 0; i < session->calls->len; i++) {
        Pending *call = session->calls->pdata[i];
        if (!id || json_equal(call->id, id))
            call->cancelled = true;
    }
    g_mutex_unlock(&session->lock);
}

/* Methods */

static json_t *versions_to_json(void) {
    return text_list_to_json((TextList){(const char **)VERSIONS, G_N_ELEMENTS(VERSIONS) - 1});
}

static json_t *initialize(const Session *session, const json_t *params) {
    const char *wanted = member_text_or_empty(params, "protocolVersion");
    const char *version =
        g_strv_contains(HANDSHAKE_VERSIONS, wanted) ? wanted : HANDSHAKE_VERSIONS[0];
    return json_pack("{s:s, s:{s:{}}, s:o, s:s}", "protocolVersion", version, "capabilities",
                     "tools", "serverInfo", server_info(), "instructions",
                     session->tools.instructions);
}

static json_t *discover(const Session *session) {
    return json_pack("{s:o, s:{s:{}}, s:s}", "supportedVersions", versions_to_json(),
                     "capabilities", "tools", "instructions", session->tools.instructions);
}

static void start_call(Session *session, const RpcRequest *request) {
    const char *name = member_text(request->params, "name");
    const char *tool = NULL;
    for (size_t i = 0; i < json_array_size(session->tools.tools); i++) {
        const char *offered = member_text(json_array_get(session->tools.tools, i), "name");
        tool = g_strcmp0(offered, name) == 0 ? offered : tool;
    }
    json_t *arguments = json_object_get(request->params, "arguments");
    if (!tool) {
        send_error(session, request->id, RPC_INVALID_PARAMS, "there is no tool `%s`",
                   name ? name : "");
        return;
    }
    Pending *call = g_new(Pending, 1);
    *call =
        (Pending){json_incref(request->id), request->is_stateless, tool,
                  arguments && !json_is_null(arguments) ? json_incref(arguments) : json_object()};
    g_mutex_lock(&session->lock);
    g_ptr_array_add(session->calls, call);
    g_mutex_unlock(&session->lock);
    g_thread_pool_push(session->workers, call, NULL);
}

/* Sets `is_stateless`, or answers with an error. */
static bool read_version(Session *session, const char *method, RpcRequest *request) {
    const json_t *meta = json_object_get(request->params, "_meta");
    const char *version = member_text(meta, META("protocolVersion"));
    if (version && !g_strv_contains(VERSIONS, version)) {
        send_message(session, request->id, "error",
                     json_pack("{s:i, s:s, s:{s:o, s:s}}", "code", RPC_UNSUPPORTED_VERSION,
                               "message", "this version of the protocol is not supported", "data",
                               "supported", versions_to_json(), "requested", version));
        return false;
    }
    request->is_stateless = g_str_equal(method, "server/discover") ||
                            (version && !g_strv_contains(HANDSHAKE_VERSIONS, version));
    if (!request->is_stateless ||
        (version && json_is_object(json_object_get(meta, META("clientCapabilities")))))
        return true;
    send_error(session, request->id, RPC_INVALID_PARAMS, "`_meta` needs `%s` and `%s`",
               META("protocolVersion"), META("clientCapabilities"));
    return false;
}

static void handle_request(Session *session, const char *method, RpcRequest *request) {
    if (!read_version(session, method, request))
        return;
    if (g_str_equal(method, "server/discover"))
        send_cacheable(session, request, discover(session));
    else if (g_str_equal(method, "initialize"))
        send_result(session, request, initialize(session, request->params));
    else if (g_str_equal(method, "ping"))
        send_result(session, request, json_object());
    else if (g_str_equal(method, "tools/list"))
        send_cacheable(session, request, json_pack("{s:O}", "tools", session->tools.tools));
    else if (g_str_equal(method, "tools/call"))
        start_call(session, request);
    else
        send_error(session, request->id, RPC_NO_SUCH_METHOD, "there is no method `%s`", method);
}

static void handle_message(Session *session, const json_t *message) {
    const char *method = member_text(message, "method");
    const json_t *params = json_object_get(message, "params");
    const json_t *cancelled = json_object_get(params, "requestId");
    json_t *id = json_object_get(message, "id");
    bool is_response = json_object_get(message, "result") || json_object_get(message, "error");
    if (method && id)
        handle_request(session, method, &(RpcRequest){id, params});
    else if (method && cancelled && g_str_equal(method, "notifications/cancelled"))
        cancel_calls(session, cancelled);
    else if (!method && !is_response)
        send_error(session, id, RPC_INVALID_REQUEST, "a message must be an object with a method");
}

/* Reading */

typedef struct {
    GString *text;
    bool too_long; /* then the text is not kept */
} Line;

static void end_line(Session *session, Line *line) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF"; /* which .NET's writers add */
    GString *text = line->text;
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, (gssize)strlen(BYTE_ORDER_MARK));
    json_error_t problem = {0};
    json_auto_t *message = json_loadb(text->str, text->len, JSON_DECODE_ANY, &problem);
    if (line->too_long)
        send_error(session, NULL, RPC_INVALID_REQUEST, "a message may have at most 64 MB");
    else if (message)
        handle_message(session, message);
    else if (strspn(text->str, " \t\r") < text->len)
        send_error(session, NULL, RPC_PARSE_ERROR, "%s", problem.text);
    g_string_truncate(line->text, 0);
    line->too_long = false;
}

static void take_bytes(Session *session, Line *line, const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        g_string_append_len(line->text, bytes, (newline ? newline : end) - bytes);
        line->too_long |= line->text->len > MOST_MESSAGE_BYTES;
        if (line->too_long)
            g_string_truncate(line->text, 0);
        if (!newline)
            return;
        end_line(session, line);
        bytes = newline + 1;
    }
}

static bool must_stop(const Session *session) {
    return session->write_failure || atomic_load(session->interrupted);
}

static bool read_messages(Session *session, int input, Error *error) {
    g_autoptr(GString) text = g_string_new(NULL);
    Line line = {text};
    char bytes[1 << 16];
    while (!must_stop(session)) {
        if (poll(&(struct pollfd){input, POLLIN}, 1, POLL_MILLISECONDS) < 1)
            continue;
        ssize_t size = read(input, bytes, sizeof bytes);
        if (size < 0 && errno != EINTR && errno != EAGAIN)
            return error_set(error, ERROR_SYSTEM, "cannot read a message: %s", g_strerror(errno));
        if (size == 0) {
            end_line(session, &line);
            break;
        }
        take_bytes(session, &line, bytes, (size_t)MAX(size, 0));
    }
    return true;
}

static bool has_calls(Session *session) {
    g_mutex_lock(&session->lock);
    bool any = session->calls->len > 0;
    g_mutex_unlock(&session->lock);
    return any;
}

bool mcp_serve(McpTools tools, int input, FILE *output, const atomic_bool *interrupted,
               Error *error) {
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    Session session = {tools, interrupted, .output = output, .calls = calls};
    g_mutex_init(&session.lock);
    session.workers = g_thread_pool_new(perform, &session, tools.calls_at_once, false, NULL);
    read_messages(&session, input, error);
    while (has_calls(&session) && !must_stop(&session))
        g_usleep(G_USEC_PER_SEC / 100);
    cancel_calls(&session, NULL);
    g_thread_pool_free(session.workers, false, true);
    g_mutex_clear(&session.lock);
    json_decref(tools.tools);
    if (session.write_failure)
        error_set(error, ERROR_SYSTEM, "cannot write a message: %s",
                  g_strerror(session.write_failure));
    return error->kind == ERROR_NONE;
}
