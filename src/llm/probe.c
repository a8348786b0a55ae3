#include "llm/probe.h"

#include "base/json.h"
#include "base/language.h"
#include "llm/api_error.h"
#include "llm/transport.h"

/* The list is only a hint after a failure, so it gets little room and time. */
enum { MOST_LISTED_MODELS = 20, MOST_LIST_BYTES = 4 << 20, LIST_SECONDS = 10 };

/* A small model may call the tool again. The last request offers none, as the agent's does. */
enum { MOST_REQUESTS = 3 };

static bool keep(void *body, const char *bytes, size_t size) {
    return g_string_append_len(body, bytes, (gssize)size)->len <= MOST_LIST_BYTES;
}

static TextList list_models(Arena *arena, const ModelSettings *settings, Deadline deadline) {
    TextList ids = {0};
    g_autoptr(Transport) transport = transport_open(&(Error){0});
    if (!transport)
        return ids;
    g_autoptr(GString) body = g_string_new(NULL);
    transport_send(transport,
                   &(TransportRequest){.url = arena_printf(arena, "%s/models", settings->endpoint),
                                       .key = settings->api_key,
                                       .deadline = deadline_within(deadline, LIST_SECONDS),
                                       .receive = keep,
                                       .context = body});
    json_auto_t *list = json_loads(body->str, 0, NULL);
    const json_t *models = json_object_get(list, "data");
    for (size_t i = 0; i < MIN(json_array_size(models), MOST_LISTED_MODELS); i++) {
        const char *id = member_text(json_array_get(models, i), "id");
        if (id)
            LIST_PUSH(arena, &ids, redact_key(arena, id, settings->api_key));
    }
    return ids;
}

static json_t *offered_tools(void) {
    return json_pack("[o]",
                     model_tool("execute_sql", "Runs a SQL query.",
                                json_pack("{ss s{s{ss}} s[s]}", "type", "object", "properties",
                                          "sql", "type", "string", "required", "sql")));
}

static void judge_failure(Arena *arena, const Error *problem, bool has_called, ModelProbe *probe) {
    probe->message =
        has_called
            ? arena_printf(arena,
                           _("the model called a tool, but sending it the result failed: %s"),
                           problem->message)
            : arena_strdup(arena, problem->message);
    probe->hint = *problem->hint ? arena_strdup(arena, problem->hint) : NULL;
}

static void judge_answer(Arena *arena, const char *model, const ModelReply *reply, bool has_called,
                         ModelProbe *probe) {
    if (has_called && reply->text[strspn(reply->text, " \t\r\n")]) {
        probe->message = arena_printf(arena, _("%s answers, and calls tools"), model);
        return;
    }
    probe->outcome = has_called ? MODEL_BROKEN : MODEL_NO_TOOL_CALLING;
    probe->message =
        arena_printf(arena,
                     has_called ? _("%s called a tool, but gave no answer after its result")
                                : _("%s answers, but did not call the tool it was given"),
                     model);
    if (reply->truncated)
        probe->hint = _("its reply was cut short: allow more output tokens");
    else if (!has_called)
        probe->hint = _("it can still diagnose, from the rules' findings alone; for more, choose "
                        "a model with tool calling");
}

/* Forcing the call with tool_choice would fail on servers that do call tools. */
static void run_round(Arena *arena, Model *model, Deadline deadline, ModelProbe *probe) {
    json_auto_t *tools = offered_tools();
    json_auto_t *messages = json_pack(
        "[o]",
        model_message("user",
                      "Call the tool execute_sql with the query SELECT 1. Then say what it gave."));
    for (int count = 1;; count++) {
        bool is_last = count == MOST_REQUESTS;
        ModelRequest request = {messages, is_last ? NULL : tools, .deadline = deadline};
        ModelReply reply;
        Error problem = {0};
        bool answered = model_chat(model, arena, &request, &reply, &problem);
        model_usage_add(&probe->usage, reply.usage);
        probe->outcome = reply.outcome;
        if (!answered) {
            judge_failure(arena, &problem, count > 1, probe);
            return;
        }
        if (reply.calls.count == 0 || is_last) {
            judge_answer(arena, model_settings(model)->model, &reply, count > 1, probe);
            return;
        }
        json_array_append_new(messages, model_reply_message(&reply));
        LIST_FOREACH (call, reply.calls)
            json_array_append_new(messages, model_result_message(call, "{\"rows\": [[1]]}"));
    }
}

bool model_probe(Arena *arena, const ModelSettings *settings, Deadline deadline, ModelProbe *probe,
                 Error *error) {
    ModelSettings once = *settings;
    once.retries = 0;
    g_autoptr(Model) model = model_open(&once, error);
    if (!model)
        return false;
    *probe = (ModelProbe){0};
    int64_t start = g_get_monotonic_time();
    run_round(arena, model, deadline, probe);
    probe->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (probe->outcome == MODEL_UNKNOWN_MODEL)
        probe->models = list_models(arena, settings, deadline);
    return true;
}

json_t *model_probe_to_json(const ModelProbe *probe) {
    return json_pack("{ss ss ss? so sI so}", "status", model_outcome_name(probe->outcome),
                     "message", probe->message, "hint", probe->hint, "models",
                     text_list_to_json(probe->models), "elapsed_ms",
                     (json_int_t)(probe->seconds * 1000), "usage",
                     model_usage_to_json(probe->usage));
}
