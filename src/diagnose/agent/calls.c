#include "diagnose/agent/calls.h"

#include "base/json.h"
#include "base/source.h"
#include "diagnose/agent/fit.h"

enum { TITLE_BYTES = 70 };

ToolCall *calls_start(Calls *calls, const char *name, json_t *arguments) {
    ToolCall *call = ARENA_MAKE(
        calls->arena, ToolCall, arena_printf(calls->arena, "t%d", calls->list.count + 1), name,
        arena_own_json(calls->arena, arguments), .started = g_get_monotonic_time());
    LIST_PUSH(calls->arena, &calls->list, call);
    event_emit(calls->sink,
               (Event){EVENT_TOOL_STARTED, .id = call->id, .name = name, .json = arguments});
    return call;
}

void calls_finish(Calls *calls, ToolCall *call, json_t *result, const Error *error) {
    call->result = arena_own_json(calls->arena, result);
    if (!result)
        call->failure = arena_printf(calls->arena, "%s%s%s", error->message,
                                     *error->hint ? "; " : "", error->hint);
    event_emit(calls->sink,
               (Event){result ? EVENT_TOOL_FINISHED : EVENT_TOOL_FAILED, call->failure, call->id,
                       call->name, result,
                       (double)(g_get_monotonic_time() - call->started) / G_USEC_PER_SEC});
}

const ToolCall *calls_run(Calls *calls, const Toolbox *box, const Tool *tool, json_t *arguments) {
    ToolCall *call = calls_start(calls, tool->name, arguments);
    g_autoptr(Arena) scratch = arena_new();
    Error error = {0};
    calls_finish(calls, call, tool_call(scratch, box, tool, arguments, &error), &error);
    return call;
}

const ToolCall *calls_find(const Calls *calls, const char *id) {
    LIST_FOREACH (call, calls->list)
        if (id && g_ascii_strcasecmp((*call)->id, id) == 0)
            return *call;
    return NULL;
}

/* `key` leads from an item of the list to what has the id; NULL if the item itself has. */
static bool lists_entry(const json_t *list, const char *key, const KnowledgeEntry *entry) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const json_t *id = json_object_get(key ? json_object_get(item, key) : item, "id");
        if (g_strcmp0(json_string_value(id), entry->id) == 0)
            return true;
    }
    return false;
}

bool calls_retrieved(const Calls *calls, const KnowledgeEntry *entry) {
    return LIST_ANY(
        call, calls->list,
        lists_entry(json_object_get((*call)->result, "entries"), NULL, entry) ||
            lists_entry(json_object_get((*call)->result, "findings"), "citation", entry));
}

const char *call_report(Arena *arena, const ToolCall *call, int room) {
    json_auto_t *report = call->result
                              ? json_pack("{ss sO}", "call", call->id, "result", call->result)
                              : json_pack("{ss ss}", "call", call->id, "error", call->failure);
    return fit_json(arena, report, room);
}

static Value value_of(Arena *arena, const json_t *cell) {
    const char *digits = member_text(cell, "integer");
    if (json_is_integer(cell) || digits)
        return value_integer(digits ? g_ascii_strtoll(digits, NULL, 10) : json_integer_value(cell));
    if (json_is_real(cell))
        return value_real(json_real_value(cell));
    if (json_is_null(cell))
        return value_null();
    g_autofree char *dumped = json_is_string(cell) ? NULL : json_dumps(cell, JSON_ENCODE_ANY);
    return value_text(arena_strdup(arena, dumped ? dumped : json_string_value(cell)));
}

Excerpt call_excerpt(Arena *arena, const ToolCall *call) {
    const json_t *columns = json_object_get(call->result, "columns");
    const json_t *rows = json_object_get(call->result, "rows");
    const char *sql = member_text(call->arguments, "sql");
    if (!columns || !sql)
        return (Excerpt){0};
    Result result = {(int)json_array_size(columns)};
    result.names = ARENA_ARRAY(arena, const char *, result.width);
    for (int i = 0; i < result.width; i++)
        result.names[i] = value_of(arena, json_array_get(columns, i)).bytes;
    for (size_t r = 0; r < json_array_size(rows); r++) {
        Value *row = ARENA_ARRAY(arena, Value, result.width);
        for (int i = 0; i < result.width; i++)
            row[i] = value_of(arena, json_array_get(json_array_get(rows, r), i));
        LIST_PUSH(arena, &result.rows, row);
    }
    const Source *source = source_from_text(arena, call->id, sql);
    bool on_test_rows = json_string_length(json_object_get(call->arguments, "inserts")) > 0;
    bool cut_short = member_is_true(call->result, "cut_short");
    const char *title = arena_printf(
        arena, "%s: %s%s%s", call->id,
        source_quote(arena, source, (Span){0, source->length}, TITLE_BYTES),
        on_test_rows ? ", on rows that the model made up" : "", cut_short ? ", cut short" : "");
    return excerpt_of(arena, title, &result, NULL, COMPARE_BAG);
}
