#include "base/json.h"
#include "llm/model.h"

enum { MOST_OBJECT_STARTS = 64 }; /* each may cost a pass over the text */

void model_usage_add(ModelUsage *total, ModelUsage more) {
    total->prompt_tokens += more.prompt_tokens;
    total->completion_tokens += more.completion_tokens;
    total->cached_tokens += more.cached_tokens;
    total->requests += more.requests;
    total->estimated |= more.estimated;
}

json_t *model_usage_to_json(ModelUsage usage) {
    return json_pack("{sI sI sI si sb}", "prompt_tokens", (json_int_t)usage.prompt_tokens,
                     "completion_tokens", (json_int_t)usage.completion_tokens, "cached_tokens",
                     (json_int_t)usage.cached_tokens, "requests", usage.requests, "estimated",
                     usage.estimated);
}

/* In twelfths of a token. Words take few tokens; some tokenizers spend one on each digit. */
static int weight_of(char byte) {
    if (g_ascii_isalpha(byte) || byte == ' ')
        return 3;
    if (g_ascii_isdigit(byte))
        return 12;
    return byte & 0x80 ? 6 : 9;
}

int model_estimate_tokens(const char *text) {
    int64_t twelfths = 11; /* to round up */
    for (; *text; text++)
        twelfths += weight_of(*text);
    return (int)MIN(twelfths / 12, INT32_MAX);
}

const char *model_outcome_name(ModelOutcome outcome) {
    static const char *const NAMES[] = {
        [MODEL_ANSWERED] = "ok",
        [MODEL_UNREACHABLE] = "unreachable",
        [MODEL_BAD_KEY] = "bad_key",
        [MODEL_UNKNOWN_MODEL] = "unknown_model",
        [MODEL_NO_TOOL_CALLING] = "no_tool_calling",
        [MODEL_NO_QUOTA] = "no_quota",
        [MODEL_TOO_LONG] = "too_long",
        [MODEL_REFUSED] = "refused",
        [MODEL_BROKEN] = "broken",
        [MODEL_TIMED_OUT] = "timed_out",
        [MODEL_CANCELLED] = "cancelled",
    };
    return NAMES[outcome];
}

json_t *model_message(const char *role, const char *text) {
    return json_pack("{ss so}", "role", role, "content", text_to_json(text));
}

/* Servers parse the arguments of earlier calls, and fail the whole request on broken ones. */
static json_t *call_to_json(const ModelCall *call) {
    json_auto_t *parsed = json_loads(call->arguments, 0, NULL);
    json_t *json =
        json_pack("{ss ss s{ss ss}}", "id", call->id, "type", "function", "function", "name",
                  call->name, "arguments", json_is_object(parsed) ? call->arguments : "{}");
    json_object_update_recursive(json, call->extras);
    return json;
}

json_t *model_reply_message(const ModelReply *reply) {
    json_t *message = model_message("assistant", reply->text);
    json_object_update(message, reply->extras);
    if (reply->calls.count > 0)
        json_object_set_new(message, "tool_calls", LIST_TO_JSON(reply->calls, call_to_json));
    return message;
}

json_t *model_result_message(const ModelCall *call, const char *text) {
    json_t *message = model_message("tool", text);
    json_object_set_new(message, "tool_call_id", json_string(call->id));
    return message;
}

json_t *model_tool(const char *name, const char *description, json_t *parameters) {
    return json_pack("{ss s{ss ss so}}", "type", "function", "function", "name", name,
                     "description", description, "parameters", parameters);
}

json_t *model_find_object(const char *text) {
    const char *start = strchr(text, '{');
    for (int i = 0; start && i < MOST_OBJECT_STARTS; i++) {
        json_error_t problem;
        json_t *object = json_loads(start, JSON_DISABLE_EOF_CHECK, &problem);
        if (object)
            return object;
        /* Past the broken object, so that a part of it is not taken for the whole. */
        start = strchr(start + MAX(problem.position - 1, 1), '{');
    }
    return NULL;
}
