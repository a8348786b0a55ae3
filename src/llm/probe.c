#include "llm/probe.h"

#include "base/json.h"
#include "llm/api_error.h"
#include "llm/transport.h"

/* The list is only a hint after a failure, so it gets little room and time. */
enum { MOST_LISTED_MODELS = 20, MOST_LIST_BYTES = 4 << 20, LIST_SECONDS = 10 };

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

static void judge_answer(Arena *arena, const ModelSettings *settings, const ModelReply *reply,
                         ModelProbe *probe) {
    if (reply->calls.count > 0) {
        probe->message = arena_printf(arena, "%s answers, and calls tools", settings->model);
        return;
    }
    probe->outcome = MODEL_NO_TOOL_CALLING;
    probe->message =
        arena_printf(arena, "%s answers, but did not call the tool it was given", settings->model);
    probe->hint = reply->truncated
                      ? "its reply was cut short: allow more output tokens"
                      : "it can still diagnose, from the rules' findings alone; for more, choose "
                        "a model with tool calling";
}

/* Forcing the call with tool_choice would fail on servers that do call tools. */
bool model_probe(Arena *arena, const ModelSettings *settings, Deadline deadline, ModelProbe *probe,
                 Error *error) {
    ModelSettings once = *settings;
    once.retries = 0;
    g_autoptr(Model) model = model_open(&once, error);
    if (!model)
        return false;
    json_auto_t *messages = json_pack(
        "[o]", model_message("user", "Call the tool execute_sql with the query SELECT 1."));
    json_auto_t *tools =
        json_pack("[o]", model_tool("execute_sql", "Runs a SQL query.",
                                    json_pack("{ss s{s{ss}} s[s]}", "type", "object", "properties",
                                              "sql", "type", "string", "required", "sql")));
    int64_t start = g_get_monotonic_time();
    ModelReply reply;
    Error problem = {0};
    bool answered = model_chat(model, arena, &(ModelRequest){messages, tools, .deadline = deadline},
                               &reply, &problem);
    *probe = (ModelProbe){
        .outcome = reply.outcome,
        .message = arena_strdup(arena, problem.message),
        .hint = *problem.hint ? arena_strdup(arena, problem.hint) : NULL,
        .seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC,
        .usage = reply.usage,
    };
    if (answered)
        judge_answer(arena, settings, &reply, probe);
    if (reply.outcome == MODEL_UNKNOWN_MODEL)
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
