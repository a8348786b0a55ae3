#include "model/assembly.h"

typedef struct {
    json_int_t index;
    GString *id;
    GString *name;
    GString *arguments;
} Draft;

struct Assembly {
    ModelListener listener;
    GString *text;
    GString *reasoning;
    Draft calls[ASSEMBLY_MOST_CALLS];
    int call_count;
    size_t bytes; /* of all those texts */
    ModelUsage usage;
    char *finish_reason;
    char *server_error;
    const char *fault;
    bool done;
    bool heard;
};

Assembly *assembly_new(ModelListener listener) {
    Assembly *assembly = g_new0(Assembly, 1);
    assembly->listener = listener;
    assembly->text = g_string_new(NULL);
    assembly->reasoning = g_string_new(NULL);
    return assembly;
}

void assembly_free(Assembly *assembly) {
    for (Draft *call = assembly->calls; call < assembly->calls + assembly->call_count; call++) {
        g_string_free(call->id, true);
        g_string_free(call->name, true);
        g_string_free(call->arguments, true);
    }
    g_string_free(assembly->text, true);
    g_string_free(assembly->reasoning, true);
    g_free(assembly->finish_reason);
    g_free(assembly->server_error);
    g_free(assembly);
}

/* NULL for an empty text too. */
static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? text : NULL;
}

static void append(Assembly *assembly, GString *whole, const char *piece) {
    assembly->bytes += strlen(piece);
    if (assembly->bytes > ASSEMBLY_MOST_BYTES)
        assembly->fault = "it is too large";
    else
        g_string_append(whole, piece);
}

static void add_piece(Assembly *assembly, GString *whole, const char *piece,
                      void (*hear)(void *context, const char *piece)) {
    if (!piece)
        return;
    append(assembly, whole, piece);
    if (hear && !assembly->fault) {
        assembly->heard = true;
        hear(assembly->listener.context, piece);
    }
}

/* Pieces belong together by their index. Some servers give whole calls one index, or none, so a
 * new id begins a new call. */
static Draft *draft_for(Assembly *assembly, const json_t *piece) {
    json_int_t index = json_integer_value(json_object_get(piece, "index"));
    const char *id = text_of(piece, "id");
    for (int i = assembly->call_count - 1; i >= 0; i--) {
        Draft *call = &assembly->calls[i];
        if (call->index == index && (!id || !call->id->len || strcmp(id, call->id->str) == 0))
            return call;
    }
    if (assembly->call_count == ASSEMBLY_MOST_CALLS) {
        assembly->fault = "it has too many tool calls";
        return NULL;
    }
    Draft *call = &assembly->calls[assembly->call_count++];
    *call = (Draft){index, g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
    return call;
}

static void add_call_piece(Assembly *assembly, const json_t *piece) {
    Draft *call = json_is_object(piece) ? draft_for(assembly, piece) : NULL;
    if (!call)
        return;
    const json_t *function = json_object_get(piece, "function");
    const char *id = text_of(piece, "id");
    const char *name = text_of(function, "name");
    if (id && !call->id->len)
        append(assembly, call->id, id);
    if (name && strcmp(name, call->name->str) != 0)
        append(assembly, call->name, name);
    const json_t *arguments = json_object_get(function, "arguments");
    g_autofree char *dumped = json_is_object(arguments) ? json_dumps(arguments, 0) : NULL;
    if (dumped || json_is_string(arguments))
        append(assembly, call->arguments, dumped ? dumped : json_string_value(arguments));
}

static void add_choice(Assembly *assembly, const json_t *choice) {
    const json_t *delta = json_object_get(choice, "delta");
    if (!delta)
        delta = json_object_get(choice, "message");
    const char *reasoning = text_of(delta, "reasoning_content");
    const char *content = text_of(delta, "content");
    add_piece(assembly, assembly->reasoning, reasoning ? reasoning : text_of(delta, "reasoning"),
              assembly->listener.reasoning);
    add_piece(assembly, assembly->text, content ? content : text_of(delta, "refusal"),
              assembly->listener.text);
    const json_t *pieces = json_object_get(delta, "tool_calls");
    for (size_t i = 0; i < json_array_size(pieces); i++)
        add_call_piece(assembly, json_array_get(pieces, i));
    const char *reason = text_of(choice, "finish_reason");
    if (reason && !assembly->finish_reason)
        assembly->finish_reason = g_strdup(reason);
}

static int64_t count_of(const json_t *object, const char *key) {
    json_int_t count = json_integer_value(json_object_get(object, key));
    return CLAMP(count, 0, INT32_MAX);
}

static void add_usage(Assembly *assembly, const json_t *usage) {
    if (!json_is_object(usage))
        return;
    int64_t cached = count_of(json_object_get(usage, "prompt_tokens_details"), "cached_tokens");
    assembly->usage = (ModelUsage){
        .prompt_tokens = count_of(usage, "prompt_tokens"),
        .completion_tokens = count_of(usage, "completion_tokens"),
        .cached_tokens = cached ? cached : count_of(usage, "prompt_cache_hit_tokens"),
    };
}

void assembly_add(Assembly *assembly, const char *data, size_t size) {
    if (assembly_is_over(assembly))
        return;
    if (size >= strlen("[DONE]") && memcmp(data, "[DONE]", strlen("[DONE]")) == 0) {
        assembly->done = true;
        return;
    }
    json_auto_t *chunk = json_loadb(data, size, 0, NULL);
    const json_t *error = json_object_get(chunk, "error");
    if (!json_is_object(chunk)) {
        assembly->fault = "a part of it is not valid JSON";
    } else if (error && !json_is_null(error)) {
        assembly->server_error = g_strndup(data, size);
        assembly->fault = "it holds an error";
    } else {
        add_choice(assembly, json_array_get(json_object_get(chunk, "choices"), 0));
        add_usage(assembly, json_object_get(chunk, "usage"));
    }
}

bool assembly_is_over(const Assembly *assembly) {
    return assembly->done || assembly->fault;
}

bool assembly_was_heard(const Assembly *assembly) {
    return assembly->heard;
}

const char *assembly_server_error(const Assembly *assembly) {
    return assembly->server_error;
}

const char *assembly_finish(const Assembly *assembly, Arena *arena, ModelReply *reply) {
    const char *reason = assembly->finish_reason;
    *reply = (ModelReply){
        .text = arena_strdup(arena, assembly->text->str),
        .reasoning = arena_strdup(arena, assembly->reasoning->str),
        .truncated = g_strcmp0(reason, "length") == 0,
        .usage = assembly->usage,
    };
    if (assembly->fault)
        return assembly->fault;
    if (!reason)
        return "it ended before it was finished";
    if (strcmp(reason, "content_filter") == 0)
        return "the server's content filter stopped it";
    if (strcmp(reason, "error") == 0 || strcmp(reason, "insufficient_system_resource") == 0)
        return "the server could not finish it";
    for (int i = 0; i < assembly->call_count && !reply->truncated; i++) {
        const Draft *call = &assembly->calls[i];
        LIST_PUSH(arena, &reply->calls,
                  (ModelCall){call->id->len ? arena_strdup(arena, call->id->str)
                                            : arena_printf(arena, "call_%d", i),
                              arena_strdup(arena, call->name->str),
                              arena_strdup(arena, call->arguments->str)});
    }
    return NULL;
}
