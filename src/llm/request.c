#include "llm/request.h"

#include "base/json.h"
#include "llm/extras.h"

static json_t *messages_for(const json_t *given, Quirks quirks, const json_t *refused) {
    json_t *messages = json_deep_copy(given);
    for (size_t i = 0; i < json_array_size(messages); i++) {
        json_t *message = json_array_get(messages, i);
        const char *role = member_text(message, "role");
        if (quirks & QUIRK_ALWAYS_REASONING && g_strcmp0(role, "assistant") == 0 &&
            !json_object_get(message, "reasoning_content"))
            json_object_set_new(message, "reasoning_content", json_string(""));
        extras_remove(message, refused);
    }
    return messages;
}

/* DeepSeek has a switch for thinking; the others take an effort of "none" for off. */
static void add_thinking(json_t *body, const ModelSettings *settings, Quirks quirks) {
    bool off = settings->thinking == THINKING_OFF;
    if (settings->thinking != THINKING_DEFAULT && !(quirks & QUIRK_NO_THINKING))
        json_object_set_new(body, "thinking",
                            json_pack("{ss}", "type", off ? "disabled" : "enabled"));
    off |= quirks & QUIRK_TOOLS_WITHOUT_THOUGHT && json_object_get(body, "tools") &&
           !model_settings_ask_for_thought(settings);
    /* An effort that the user chose is never dropped: they should learn that it is refused. */
    if (off ? !(quirks & QUIRK_NO_EFFORT) : settings->reasoning_effort != NULL)
        json_object_set_new(body, "reasoning_effort",
                            json_string(off ? "none" : settings->reasoning_effort));
}

char *request_body(const ModelSettings *settings, const ModelRequest *request, Quirks quirks,
                   const json_t *refused) {
    json_auto_t *body =
        json_pack("{ss so sb si}", "model", settings->model, "messages",
                  messages_for(request->messages, quirks, refused), "stream", true,
                  quirks & QUIRK_COMPLETION_TOKENS ? "max_completion_tokens" : "max_tokens",
                  settings->max_output_tokens);
    if (!(quirks & QUIRK_NO_USAGE))
        json_object_set_new(body, "stream_options", json_pack("{sb}", "include_usage", true));
    if (settings->temperature >= 0 && !(quirks & QUIRK_NO_TEMPERATURE))
        json_object_set_new(body, "temperature", json_real(settings->temperature));
    if (json_array_size(request->tools) > 0)
        json_object_set(body, "tools", request->tools);
    if (request->schema && !(quirks & QUIRK_NO_SCHEMA))
        json_object_set_new(body, "response_format",
                            json_pack("{ss s{ss sO}}", "type", "json_schema", "json_schema", "name",
                                      "answer", "schema", request->schema));
    add_thinking(body, settings, quirks);
    return json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(15));
}
