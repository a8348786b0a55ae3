#include "llm/model.h"

#include "base/language.h"
#include "llm/api_error.h"
#include "llm/extras.h"
#include "llm/reply_builder.h"
#include "llm/sse.h"
#include "llm/transport.h"

/* Seconds before a retry. All three are guesses at what a person at a terminal will bear. */
static const double FIRST_WAIT = 0.5;
static const double LONGEST_OWN_WAIT = 8;
static const double LONGEST_ASKED_WAIT = 120;

enum {
    MOST_KEPT_BYTES = 4 << 20,   /* of a body that is no stream */
    MOST_ERROR_BYTES = 16 << 10, /* of a body that is searched with patterns */
    POLL_MICROSECONDS = 10000,   /* how soon a cancellation ends a wait */
};

struct Model {
    ModelSettings settings;
    Transport *transport;
    Quirks quirks;
    json_t *refused; /* its keys are the extras that the server does not take back */
};

/* One request and its reply. */
typedef struct {
    ReplyBuilder *builder;
    Sse sse;
    GString *body; /* until an event shows that it is a stream */
    bool is_stream;
} Exchange;

/* How it went. */
typedef struct {
    ModelOutcome outcome;
    const char *message;
    bool may_pass;
    double retry_after;
    Quirks quirks;
    const char *complaint; /* as in ApiError */
    const char *hint;      /* in place of the outcome's usual one */
} Attempt;

Model *model_open(const ModelSettings *settings, Error *error) {
    Transport *transport = model_settings_check(settings, error) ? transport_open(error) : NULL;
    if (!transport)
        return NULL;
    return g_memdup2(&(Model){*settings, transport, .refused = json_object()}, sizeof(Model));
}

void model_close(Model *model) {
    transport_close(model->transport);
    json_decref(model->refused);
    g_free(model);
}

const ModelSettings *model_settings(const Model *model) {
    return &model->settings;
}

/* One attempt */

static void on_event(void *opaque, const char *data, size_t size) {
    Exchange *exchange = opaque;
    exchange->is_stream = true;
    reply_builder_add(exchange->builder, data, size);
}

static bool on_bytes(void *opaque, const char *bytes, size_t size) {
    Exchange *exchange = opaque;
    if (!exchange->is_stream)
        g_string_append_len(exchange->body, bytes, (gssize)size);
    return sse_feed(&exchange->sse, bytes, size) && !reply_builder_is_over(exchange->builder) &&
           exchange->body->len <= MOST_KEPT_BYTES;
}

static Attempt refused(const Model *model, Arena *arena, const TransportReply *http,
                       const char *body) {
    static const char *const LEADS[MODEL_CANCELLED + 1] = {
        [MODEL_UNREACHABLE] = N_("there is no chat API at this endpoint"),
        [MODEL_BAD_KEY] = N_("the server refused the key"),
        [MODEL_UNKNOWN_MODEL] = N_("the server does not know this model"),
        [MODEL_NO_TOOL_CALLING] = N_("this model or server has no tool calling"),
        [MODEL_NO_QUOTA] = N_("the account is out of credit"),
        [MODEL_TOO_LONG] = N_("the prompt is too long for the model"),
        [MODEL_REFUSED] = N_("the server reported an error"),
    };
    const char *key = model->settings.api_key;
    ApiError failure = api_error_read(
        arena, http->status, arena_strndup(arena, body, strnlen(body, MOST_ERROR_BYTES)), key);
    const char *hint = NULL;
    if (failure.quirks & QUIRK_TOOLS_WITHOUT_THOUGHT &&
        model_settings_ask_for_thought(&model->settings)) {
        failure.outcome = MODEL_REFUSED;
        hint = N_("this model calls tools only without thinking, so leave thinking and the "
                  "reasoning effort unset");
    }
    const char *lead = failure.outcome == MODEL_BAD_KEY && !key ? N_("the server wants a key")
                                                                : LEADS[failure.outcome];
    const char *message =
        http->status == 200
            ? arena_printf(arena, "%s: %s", _(lead), failure.message)
            : arena_printf(arena, _("%s (HTTP %d): %s"), _(lead), http->status, failure.message);
    return (Attempt){failure.outcome,
                     message,
                     failure.may_pass,
                     MAX(http->retry_after, failure.retry_after),
                     failure.quirks,
                     failure.complaint,
                     hint};
}

/* `fault` is what reply_builder_finish found. */
static Attempt judge(const Model *model, Arena *arena, const TransportReply *http,
                     const Exchange *exchange, const char *fault) {
    const char *endpoint = model->settings.endpoint;
    const char *server_error = reply_builder_server_error(exchange->builder);
    if (!fault && http->status == 200)
        return (Attempt){MODEL_ANSWERED};
    if (http->end == TRANSPORT_STOPPED)
        return (Attempt){MODEL_TIMED_OUT, _("the model did not answer in time")};
    if (http->status == 0)
        return (Attempt){MODEL_UNREACHABLE,
                         arena_printf(arena, _("cannot reach %s: %s"), endpoint, http->problem),
                         http->end == TRANSPORT_DROPPED, -1};
    if (http->status / 100 == 3)
        return (Attempt){MODEL_UNREACHABLE,
                         arena_printf(arena,
                                      _("%s redirects to %s, and redirects are not followed"),
                                      endpoint, *http->problem ? http->problem : _("no address"))};
    if (http->status != 200 || server_error)
        return refused(model, arena, http, server_error ? server_error : exchange->body->str);
    if (!exchange->is_stream && exchange->body->str[strspn(exchange->body->str, " \t\r\n")] == '<')
        return (Attempt){
            MODEL_UNREACHABLE,
            arena_printf(arena, _("%s answers with a web page, not as a chat API"), endpoint)};
    return (Attempt){MODEL_BROKEN,
                     arena_printf(arena, _("the model's reply is broken: %s"), _(fault)), true, -1};
}

static void count_usage(ModelReply *reply, const char *body, bool answered) {
    ModelUsage *usage = &reply->usage;
    usage->requests = 1;
    if (usage->prompt_tokens > 0 || (!answered && !*reply->text && !*reply->reasoning))
        return;
    usage->estimated = true;
    usage->prompt_tokens = model_estimate_tokens(body);
    usage->completion_tokens =
        model_estimate_tokens(reply->text) + model_estimate_tokens(reply->reasoning);
    LIST_FOREACH (call, reply->calls)
        usage->completion_tokens += model_estimate_tokens(call->arguments);
}

static Attempt attempt_once(Model *model, Arena *arena, const ModelRequest *request,
                            const char *body, ModelReply *reply) {
    const char *key = model->settings.api_key;
    g_autoptr(Arena) scratch = arena_new();
    ReplyBuilder *builder = reply_builder_new(scratch, request->listener, key);
    g_autoptr(GString) kept = g_string_new(NULL);
    Exchange exchange = {builder, sse_start(on_event, &exchange), kept};
    g_autofree char *url = g_strconcat(model->settings.endpoint, "/chat/completions", NULL);
    TransportReply http =
        transport_send(model->transport,
                       &(TransportRequest){url, key, body, request->deadline, on_bytes, &exchange});
    sse_finish(&exchange.sse);
    sse_clear(&exchange.sse);
    /* Some servers do not stream when they are given tools. */
    if (!exchange.is_stream && http.status == 200 &&
        strspn(kept->str + strspn(kept->str, " \t\r\n"), "{[") > 0)
        reply_builder_add(builder, kept->str, kept->len);

    Attempt attempt =
        judge(model, arena, &http, &exchange, reply_builder_finish(builder, arena, reply));
    if (attempt.outcome != MODEL_ANSWERED && reply_builder_has_delivered(builder) &&
        !(request->listener.restart && request->listener.restart(request->listener.context)))
        attempt = (Attempt){attempt.outcome, attempt.message, .hint = attempt.hint};
    count_usage(reply, body, attempt.outcome == MODEL_ANSWERED);
    return attempt;
}

/* Trying again */

static bool changes(const Model *model, const ModelRequest *request, const char *body,
                    Quirk quirk) {
    g_autofree char *changed =
        request_body(&model->settings, request, model->quirks | quirk, model->refused);
    return strcmp(changed, body) != 0;
}

/* Takes on the first of the quirks that changes the request, or else drops the extras named. */
static bool adapt(Model *model, const ModelRequest *request, const char *body,
                  const Attempt *attempt) {
    for (Quirks quirk = 1; quirk <= attempt->quirks; quirk <<= 1) {
        if (quirk & attempt->quirks && changes(model, request, body, quirk)) {
            model->quirks |= quirk;
            return true;
        }
    }
    if (!attempt->complaint)
        return false;
    json_auto_t *sent = json_loads(body, 0, NULL);
    size_t before = json_object_size(model->refused);
    extras_find_named(json_object_get(sent, "messages"), attempt->complaint, model->refused);
    return json_object_size(model->refused) > before;
}

/*
 * Waits as the server asks, or else twice as long after each failure. A random part keeps clients
 * that failed together from coming back together. False if it is no use waiting.
 */
static bool wait_to_retry(const Attempt *attempt, int failures, Deadline deadline) {
    double own = MIN(FIRST_WAIT * (1 << failures), LONGEST_OWN_WAIT);
    double seconds =
        attempt->retry_after >= 0 ? attempt->retry_after : own * g_random_double_range(0.75, 1);
    if (seconds > LONGEST_ASKED_WAIT || seconds >= deadline_seconds_left(deadline))
        return false;
    for (Deadline end = deadline_within(deadline, seconds); !deadline_passed(end);)
        g_usleep(POLL_MICROSECONDS);
    return !deadline_passed(deadline);
}

/* Whoever sent the settings in a request has no command line. */
static const char *usual_hint(ModelOutcome outcome, bool from_request) {
    switch (outcome) {
    case MODEL_UNREACHABLE:
        return N_("check the address, which mostly ends in /v1, and that the server runs");
    case MODEL_BAD_KEY:
        return from_request ? N_("check the API key")
                            : N_("check the API key, which is read from SQLATTEST_API_KEY");
    case MODEL_UNKNOWN_MODEL:
        return N_("check the model's ID");
    case MODEL_NO_TOOL_CALLING:
        return from_request ? N_("choose a model with tool calling")
                            : N_("choose a model with tool calling; llama.cpp needs --jinja");
    case MODEL_TOO_LONG:
        return N_("set the context length to the server's");
    default:
        return NULL;
    }
}

static bool fail(const Model *model, Arena *arena, const Attempt *attempt, Error *error) {
    const char *hint = attempt->hint ?: usual_hint(attempt->outcome, model->settings.from_request);
    g_autofree char *valid = g_utf8_make_valid(attempt->message, -1);
    error_set(error, ERROR_SYSTEM, "%s", redact_key(arena, valid, model->settings.api_key));
    return hint && error_hint(error, "%s", _(hint));
}

bool model_chat(Model *model, Arena *arena, const ModelRequest *given, ModelReply *reply,
                Error *error) {
    ModelRequest request = *given;
    request.deadline = deadline_within(given->deadline, model->settings.timeout);
    ModelUsage usage = {0};
    Attempt attempt;
    for (int failures = 0;;) {
        g_autofree char *body =
            request_body(&model->settings, &request, model->quirks, model->refused);
        attempt = attempt_once(model, arena, &request, body, reply);
        model_usage_add(&usage, reply->usage);
        if (adapt(model, &request, body, &attempt))
            continue;
        if (!attempt.may_pass || failures == model->settings.retries ||
            !wait_to_retry(&attempt, failures++, request.deadline))
            break;
    }
    if (attempt.outcome != MODEL_ANSWERED && deadline_cancelled(request.deadline))
        attempt = (Attempt){MODEL_CANCELLED, _("the request was cancelled")};

    const char *key = model->settings.api_key;
    reply->outcome = attempt.outcome;
    reply->usage = usage;
    reply->text = redact_key(arena, reply->text, key);
    reply->reasoning = redact_key(arena, reply->reasoning, key);
    LIST_FOREACH (call, reply->calls)
        *call = (ModelCall){redact_key(arena, call->id, key), redact_key(arena, call->name, key),
                            redact_key(arena, call->arguments, key), call->extras};
    if (attempt.outcome == MODEL_ANSWERED)
        return true;
    reply->calls.count = 0;
    return fail(model, arena, &attempt, error);
}
