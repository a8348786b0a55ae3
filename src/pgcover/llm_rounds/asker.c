#include "pgcover/llm_rounds/asker.h"

#include "pgcover/llm_rounds/cache.h"

#include <inttypes.h>

typedef struct {
    Model *model;
    Error lasting_failure;
} Endpoint;

struct Asker {
    const RoundSettings *settings;
    const RoundHost *host;
    Endpoint first;
    Endpoint later;
    int64_t spent;
};

static bool endpoint_open(Arena *arena, Endpoint *endpoint, const ModelSettings *settings,
                          Error *error) {
    endpoint->model = model_open(settings, error);
    return endpoint->model && arena_own(arena, endpoint->model, (GDestroyNotify)model_close);
}

Asker *asker_open(Arena *arena, const RoundSettings *settings, const RoundHost *host,
                  Error *error) {
    Asker *asker = ARENA_MAKE(arena, Asker, settings, host);
    const ModelSettings *later = settings->later.endpoint ? &settings->later : &settings->first;
    bool opened = endpoint_open(arena, &asker->first, &settings->first, error) &&
                  endpoint_open(arena, &asker->later, later, error);
    return opened ? asker : NULL;
}

static void digest_text(GChecksum *digest, const char *text) {
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* All that shapes the prompt, but not what is missed or was tried: that differs on resuming. */
static const char *digest_of(Arena *arena, const RoundSettings *settings,
                             const RoundQuestion *question, const char *instructions) {
    const Change *change = question->task->change;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_text(digest, instructions);
    digest_text(digest, arena_printf(arena, "%d %d %d %d %d", settings->context_lines,
                                     settings->case_per_line, settings->group_slack,
                                     settings->line_slack, settings->later_slack));
    digest_text(digest, change->subject);
    digest_text(digest, change->message);
    digest_text(digest, diff_format(arena, change->files));
    LIST_FOREACH (example, question->examples)
        digest_text(digest, example->subject);
    for (int group = question->first_group; group < question->end_group; group++)
        LIST_FOREACH (index, change->groups.items[group].targets) {
            const Target *target = &change->targets.items[*index];
            digest_text(digest,
                        arena_printf(arena, "%s:%d %s", target->file, target->line, target->code));
        }
    return arena_strdup(arena, g_checksum_get_string(digest));
}

/* Without the address, as a local server may come back on another port. */
static json_t *key_of(const RoundQuestion *question, int round, const ModelSettings *model,
                      const char *digest) {
    return json_pack("{ss si ss ss ss? si sf si}", "change", question->task->change->id, "round",
                     round, "question", digest, "model", model->model, "reasoning_effort",
                     model->reasoning_effort, "thinking", (int)model->thinking, "temperature",
                     model->temperature, "max_output_tokens", model->max_output_tokens);
}

static bool lasts(ModelOutcome outcome) {
    return outcome == MODEL_UNREACHABLE || outcome == MODEL_BAD_KEY ||
           outcome == MODEL_UNKNOWN_MODEL || outcome == MODEL_NO_QUOTA;
}

/* One request, unless it could pass the cap. */
static bool request_reply(Asker *asker, Arena *arena, Endpoint *endpoint, const char *instructions,
                          const char *prompt, ModelReply *reply, Error *failure) {
    int64_t cap = asker->settings->max_tokens;
    int most = model_estimate_tokens(instructions) + model_estimate_tokens(prompt) +
               model_settings(endpoint->model)->max_output_tokens;
    *reply = (ModelReply){MODEL_CANCELLED, ""};
    if (cap > 0 && asker->spent + most > cap)
        return error_set(failure, ERROR_INPUT,
                         "the cap of %" PRId64 " tokens has no room for a request of up to %d", cap,
                         most);
    json_auto_t *messages =
        json_pack("[oo]", model_message("system", instructions), model_message("user", prompt));
    ModelRequest request = {messages, .deadline = asker->host->deadline};
    bool answered = model_chat(endpoint->model, arena, &request, reply, failure);
    asker->spent += reply->usage.prompt_tokens + reply->usage.completion_tokens;
    if (lasts(reply->outcome))
        endpoint->lasting_failure = *failure;
    return answered;
}

bool asker_ask(Asker *asker, Arena *arena, const RoundQuestion *question, int round,
               RoundAnswer *answer, Error *error) {
    const RoundSettings *settings = asker->settings;
    const char *folder = settings->cache_folder;
    Endpoint *endpoint = round == 0 ? &asker->first : &asker->later;
    const ModelSettings *model = model_settings(endpoint->model);
    const char *instructions = prompt_instructions(arena, settings, asker->host->server_version);
    json_auto_t *key =
        key_of(question, round, model, digest_of(arena, settings, question, instructions));
    const char *cached = folder ? reply_cache_load(arena, folder, key) : NULL;
    *answer = (RoundAnswer){cached ?: "", .cached = cached != NULL};
    if (cached)
        return true;

    int room =
        model->context_length - model->max_output_tokens - model_estimate_tokens(instructions);
    Error failure = endpoint->lasting_failure;
    for (int brevity = 0; brevity <= PROMPT_BRIEFEST && !endpoint->lasting_failure.kind;
         brevity++) {
        const char *prompt = prompt_question(arena, settings, asker->host->tree, question, brevity);
        if (brevity < PROMPT_BRIEFEST && model_estimate_tokens(prompt) > room)
            continue;
        ModelReply reply;
        failure = (Error){0};
        bool answered =
            request_reply(asker, arena, endpoint, instructions, prompt, &reply, &failure);
        model_usage_add(&answer->usage, reply.usage);
        answer->text = reply.text;
        if (answered)
            return !folder || reply_cache_save(folder, key, prompt, &reply, error);
        if (reply.outcome != MODEL_TOO_LONG)
            break;
    }
    answer->problem = arena_strdup(arena, failure.message);
    return true;
}
