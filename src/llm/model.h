/*
 * A client of OpenAI-compatible chat completions. It keeps no global state, so any number of
 * threads may each use a Model of their own. TLS is verified and redirects are never followed.
 */
#pragma once

#include "base/deadline.h"
#include "llm/settings.h"

typedef struct {
    int64_t prompt_tokens;
    int64_t completion_tokens;
    int64_t cached_tokens; /* those of the prompt that the server had already read */
    int requests;
    bool estimated; /* some server gave no counts, so they were guessed from the text */
} ModelUsage;

void model_usage_add(ModelUsage *total, ModelUsage more);

/* {"prompt_tokens", "completion_tokens", "cached_tokens", "requests", "estimated"} */
json_t *model_usage_to_json(ModelUsage usage);

/* Rather too many than too few, for any tokenizer in common use. */
int model_estimate_tokens(const char *text);

typedef struct {
    const char *id;
    const char *name;
    const char *arguments; /* as the model wrote them: they may not be valid JSON */
    json_t *extras;        /* as in ModelReply */
} ModelCall;

typedef enum {
    MODEL_ANSWERED,
    MODEL_UNREACHABLE, /* no connection, no libcurl, or nothing there speaks the protocol */
    MODEL_BAD_KEY,
    MODEL_UNKNOWN_MODEL,
    MODEL_NO_TOOL_CALLING,
    MODEL_NO_QUOTA,
    MODEL_TOO_LONG, /* the prompt does not fit the server's context */
    MODEL_REFUSED,  /* any other error from the server */
    MODEL_BROKEN,   /* the reply was malformed or ended early */
    MODEL_TIMED_OUT,
    MODEL_CANCELLED,
} ModelOutcome;

/* "ok", "unreachable", "bad_key", "unknown_model", "no_tool_calling", "no_quota", "too_long",
 * "refused", "broken", "timed_out" or "cancelled". */
const char *model_outcome_name(ModelOutcome outcome);

typedef struct {
    ModelOutcome outcome;
    const char *text;      /* valid UTF-8, never NULL; after a failure, what had arrived */
    const char *reasoning; /* the same */
    LIST(ModelCall) calls; /* empty after a failure and when `truncated` */
    bool truncated;        /* the output limit cut it short */
    ModelUsage usage;
    json_t *extras; /* the server's own members, only for sending back to it; the arena's */
} ModelReply;

/* Gets each piece as it arrives, on the caller's thread. Any function may be NULL. */
typedef struct {
    void (*text)(void *context, const char *piece);
    void (*reasoning)(void *context, const char *piece);
    void *context;
    /* After a reply has broken off: whether the listener can bear its starting again. */
    bool (*restart)(void *context);
} ModelListener;

typedef struct {
    json_t *messages; /* an array of the messages below; borrowed, as are the next two */
    json_t *tools;    /* an array of model_tool; may be NULL */
    json_t *schema;   /* a JSON schema that the text should obey, where the server can; or NULL */
    ModelListener listener;
    Deadline deadline; /* the settings' timeout applies as well */
} ModelRequest;

/* `role` is "system", "user" or "assistant". Invalid UTF-8 is replaced. */
json_t *model_message(const char *role, const char *text);

/* The reply as the assistant's message, with its calls and all that the server attached to them. */
json_t *model_reply_message(const ModelReply *reply);

/* What a call gave. Each call of a reply needs one, right after the reply's message. */
json_t *model_result_message(const ModelCall *call, const char *text);

/* Takes over `parameters`, a JSON schema. */
json_t *model_tool(const char *name, const char *description, json_t *parameters);

/* Keeps its connection open, and remembers which optional fields the server refuses. */
typedef struct Model Model;

/* Makes no request. The settings' texts must outlive it. NULL if model_settings_check fails, or
 * libcurl is missing. */
Model *model_open(const ModelSettings *settings, Error *error);
void model_close(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_close)

const ModelSettings *model_settings(const Model *model);

/*
 * Asks, and retries what may pass, unless the listener has had a piece and cannot restart. `reply`
 * is filled either way. On failure `reply->outcome` gives the kind and `error` the words, in the
 * thread's language. The key is in neither, unless the server put it in the extras.
 */
bool model_chat(Model *model, Arena *arena, const ModelRequest *request, ModelReply *reply,
                Error *error);

/* The first JSON object in a model's text, whatever prose or fences surround it; or NULL. */
json_t *model_find_object(const char *text);
