#include "llm/reply_builder.h"

#include "base/json.h"
#include "base/language.h"
#include "base/words.h"
#include "llm/api_error.h"
#include "llm/extras.h"

/* Far beyond any real reply. They bound what a broken server can make us hold. */
enum { MOST_CALLS = 128, MOST_BYTES = 16 << 20 };

typedef struct {
    json_int_t index;
    GString *id;
    GString *name;
    GString *arguments;
    json_t *extras; /* an array, with those of each piece */
} PartialCall;

/* The text, or the reasoning. */
typedef struct {
    void (*deliver)(void *context, const char *piece);
    GString *whole;
    GString *held; /* back from the listener, since it may be the start of the key */
} TextStream;

struct ReplyBuilder {
    Arena *arena;
    void *context;
    const char *key;
    TextStream text;
    TextStream reasoning;
    json_t *extras; /* an array, with those of each delta */
    PartialCall calls[MOST_CALLS];
    int call_count;
    size_t bytes; /* of all those texts and extras */
    ModelUsage usage;
    char *finish_reason;
    char *server_error;
    const char *fault;
    bool done;
    bool delivered;
};

static void string_free(void *string) {
    g_string_free(string, true);
}

static GString *string_new(Arena *arena) {
    return arena_own(arena, g_string_new(NULL), string_free);
}

ReplyBuilder *reply_builder_new(Arena *arena, ModelListener listener, const char *key) {
    return ARENA_MAKE(arena, ReplyBuilder, arena, listener.context, key,
                      {listener.text, string_new(arena), string_new(arena)},
                      {listener.reasoning, string_new(arena), string_new(arena)},
                      arena_own_json(arena, json_array()));
}

/* NULL for an empty text too. */
static const char *text_of(const json_t *object, const char *key) {
    const char *text = member_text(object, key);
    return text && *text ? text : NULL;
}

static bool make_room(ReplyBuilder *builder, size_t size) {
    builder->bytes += size;
    if (builder->bytes > MOST_BYTES)
        builder->fault = N_("it is too large");
    return builder->bytes <= MOST_BYTES;
}

static void append(ReplyBuilder *builder, GString *whole, const char *piece) {
    if (make_room(builder, strlen(piece)))
        g_string_append(whole, piece);
}

static void add_extras(ReplyBuilder *builder, json_t *pieces, json_t *stolen) {
    json_auto_t *extras = stolen;
    if (json_object_size(extras) > 0 && make_room(builder, json_dumpb(extras, NULL, 0, 0)))
        json_array_append(pieces, extras);
}

/* Delivers the first `size` bytes of what is held. */
static void release(const ReplyBuilder *builder, TextStream *stream, size_t size) {
    g_autofree char *piece = g_strndup(stream->held->str, size);
    g_string_erase(stream->held, 0, (gssize)size);
    if (size > 0)
        stream->deliver(builder->context, piece);
}

static void add_piece(ReplyBuilder *builder, TextStream *stream, const char *piece) {
    if (!piece)
        return;
    append(builder, stream->whole, piece);
    if (stream->deliver && !builder->fault) {
        builder->delivered = true;
        release(builder, stream,
                redact_key_in_piece(g_string_append(stream->held, piece), builder->key));
    }
}

/* Pieces belong together by their index. Some servers give whole calls one index, or none, so a
 * new id begins a new call. */
static PartialCall *call_for(ReplyBuilder *builder, const json_t *piece) {
    json_int_t index = member_integer(piece, "index");
    const char *id = text_of(piece, "id");
    for (int i = builder->call_count - 1; i >= 0; i--) {
        PartialCall *call = &builder->calls[i];
        if (call->index == index && (!id || !call->id->len || strcmp(id, call->id->str) == 0))
            return call;
    }
    if (builder->call_count == MOST_CALLS) {
        builder->fault = N_("it has too many tool calls");
        return NULL;
    }
    PartialCall *call = &builder->calls[builder->call_count++];
    *call = (PartialCall){index, string_new(builder->arena), string_new(builder->arena),
                          string_new(builder->arena), arena_own_json(builder->arena, json_array())};
    return call;
}

static void add_call_piece(ReplyBuilder *builder, const json_t *piece) {
    PartialCall *call = json_is_object(piece) ? call_for(builder, piece) : NULL;
    if (!call)
        return;
    const json_t *function = json_object_get(piece, "function");
    const char *id = text_of(piece, "id");
    const char *name = text_of(function, "name");
    if (id && !call->id->len)
        append(builder, call->id, id);
    if (name && strcmp(name, call->name->str) != 0)
        append(builder, call->name, name);
    const json_t *arguments = json_object_get(function, "arguments");
    g_autofree char *dumped = json_is_object(arguments) ? json_dumps(arguments, 0) : NULL;
    if (dumped || json_is_string(arguments))
        append(builder, call->arguments, dumped ? dumped : json_string_value(arguments));
    add_extras(builder, call->extras, extras_of_call(piece));
}

static void add_choice(ReplyBuilder *builder, const json_t *choice) {
    const json_t *delta = json_object_get(choice, "delta");
    if (!delta)
        delta = json_object_get(choice, "message");
    add_piece(builder, &builder->reasoning,
              text_of(delta, "reasoning_content") ?: text_of(delta, "reasoning"));
    add_piece(builder, &builder->text, text_of(delta, "content") ?: text_of(delta, "refusal"));
    add_extras(builder, builder->extras, extras_of_delta(delta));
    const json_t *pieces = json_object_get(delta, "tool_calls");
    for (size_t i = 0; i < json_array_size(pieces); i++)
        add_call_piece(builder, json_array_get(pieces, i));
    const char *reason = text_of(choice, "finish_reason");
    if (reason && !builder->finish_reason)
        builder->finish_reason = arena_strdup(builder->arena, reason);
}

static int64_t tokens_of(const json_t *object, const char *key) {
    json_int_t count = member_integer(object, key);
    return CLAMP(count, 0, INT32_MAX);
}

static void add_usage(ReplyBuilder *builder, const json_t *usage) {
    if (!json_is_object(usage))
        return;
    int64_t cached = tokens_of(json_object_get(usage, "prompt_tokens_details"), "cached_tokens");
    builder->usage = (ModelUsage){
        .prompt_tokens = tokens_of(usage, "prompt_tokens"),
        .completion_tokens = tokens_of(usage, "completion_tokens"),
        .cached_tokens = cached ? cached : tokens_of(usage, "prompt_cache_hit_tokens"),
    };
}

void reply_builder_add(ReplyBuilder *builder, const char *data, size_t size) {
    if (reply_builder_is_over(builder))
        return;
    if (size >= strlen("[DONE]") && memcmp(data, "[DONE]", strlen("[DONE]")) == 0) {
        builder->done = true;
        return;
    }
    json_auto_t *chunk = json_loadb(data, size, 0, NULL);
    if (api_error_find(chunk)) {
        builder->server_error = arena_take(builder->arena, g_strndup(data, size));
        builder->fault = N_("it holds an error");
    } else if (!json_is_object(chunk)) {
        builder->fault = N_("a part of it is not valid JSON");
    } else {
        add_choice(builder, json_array_get(json_object_get(chunk, "choices"), 0));
        add_usage(builder, json_object_get(chunk, "usage"));
    }
}

bool reply_builder_is_over(const ReplyBuilder *builder) {
    return builder->done || builder->fault;
}

bool reply_builder_has_delivered(const ReplyBuilder *builder) {
    return builder->delivered;
}

const char *reply_builder_server_error(const ReplyBuilder *builder) {
    return builder->server_error;
}

const char *reply_builder_finish(ReplyBuilder *builder, Arena *arena, ModelReply *reply) {
    release(builder, &builder->reasoning, builder->reasoning.held->len);
    release(builder, &builder->text, builder->text.held->len);
    const char *reason = builder->finish_reason;
    *reply = (ModelReply){
        .text = arena_strdup(arena, builder->text.whole->str),
        .reasoning = arena_strdup(arena, builder->reasoning.whole->str),
        .truncated = g_strcmp0(reason, "length") == 0,
        .usage = builder->usage,
        .extras = arena_own_json(arena, extras_join(builder->extras)),
    };
    if (builder->fault)
        return builder->fault;
    if (!reason)
        return N_("it ended before it was finished");
    if (strcmp(reason, "content_filter") == 0)
        return N_("the server's content filter stopped it");
    if (word_in(reason, "error insufficient_system_resource"))
        return N_("the server could not finish it");
    for (int i = 0; i < builder->call_count && !reply->truncated; i++) {
        const PartialCall *call = &builder->calls[i];
        LIST_PUSH(arena, &reply->calls,
                  (ModelCall){call->id->len ? arena_strdup(arena, call->id->str)
                                            : arena_printf(arena, "call_%d", i),
                              arena_strdup(arena, call->name->str),
                              arena_strdup(arena, call->arguments->str),
                              arena_own_json(arena, extras_join(call->extras))});
    }
    return NULL;
}
