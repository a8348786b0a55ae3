#include "llm/extras.h"

#include "base/json.h"
#include "base/words.h"

static json_t *members_but(const json_t *object, const char *known) {
    json_t *others = json_object();
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value) {
        if (!json_is_null(value) && !word_in(name, known))
            json_object_set(others, name, value);
    }
    return others;
}

json_t *extras_of_delta(const json_t *delta) {
    return members_but(delta, "role content refusal tool_calls tool_call_id");
}

json_t *extras_of_call(const json_t *call) {
    json_t *extras = members_but(call, "index id type function");
    json_auto_t *inner = members_but(json_object_get(call, "function"), "name arguments");
    if (json_object_size(inner) > 0)
        json_object_set(extras, "function", inner);
    return extras;
}

/* Joining. Each function takes the values that one place had in the course of the stream. */

static json_t *join(const json_t *pieces);

/* A text that is the same in every piece is a label, such as a format's name, and not a part. */
static json_t *join_texts(const json_t *pieces) {
    g_autoptr(GString) whole = g_string_new(NULL);
    const char *first = NULL;
    bool varies = false;
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        const char *text = json_string_value(json_array_get(pieces, i));
        if (!text || !*text)
            continue;
        first = first ?: text;
        varies |= strcmp(text, first) != 0;
        g_string_append(whole, text);
    }
    return json_string(first && !varies ? first : whole->str);
}

json_t *extras_join(const json_t *pieces) {
    json_auto_t *histories = json_object();
    const char *name;
    json_t *value;
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        json_object_foreach(json_array_get(pieces, i), name, value) {
            if (!json_object_get(histories, name))
                json_object_set_new(histories, name, json_array());
            json_array_append(json_object_get(histories, name), value);
        }
    }
    json_t *whole = json_object();
    json_object_foreach(histories, name, value) json_object_set_new(whole, name, join(value));
    return whole;
}

static bool disagree(const json_t *a, const json_t *b, const char *name) {
    const char *first = member_text_or_empty(a, name);
    const char *second = member_text_or_empty(b, name);
    return *first && *second && strcmp(first, second) != 0;
}

/* As with tool calls, the index says so. OpenRouter may give different items the same one. */
static bool continues(const json_t *item, const json_t *start) {
    const json_t *index = json_object_get(item, "index");
    return json_is_integer(index) && json_equal(index, json_object_get(start, "index")) &&
           !disagree(item, start, "type") && !disagree(item, start, "id");
}

/* The arrays end to end, with each run of the parts of one item made into that item. */
static json_t *join_arrays(const json_t *pieces) {
    json_auto_t *items = json_array();
    for (size_t i = 0; i < json_array_size(pieces); i++)
        json_array_extend(items, json_array_get(pieces, i));
    json_t *whole = json_array();
    for (size_t i = 0; i < json_array_size(items);) {
        json_t *start = json_array_get(items, i++);
        json_auto_t *run = json_pack("[O]", start);
        while (continues(json_array_get(items, i), start))
            json_array_append(run, json_array_get(items, i++));
        json_array_append_new(whole, join(run));
    }
    return whole;
}

static json_t *join(const json_t *pieces) {
    json_t *last = json_null();
    for (size_t i = json_array_size(pieces); i > 0 && json_is_null(last); i--)
        last = json_array_get(pieces, i - 1);
    if (json_array_size(pieces) == 1)
        return json_incref(last);
    switch (json_typeof(last)) {
    case JSON_STRING:
        return join_texts(pieces);
    case JSON_OBJECT:
        return extras_join(pieces);
    case JSON_ARRAY:
        return join_arrays(pieces);
    default:
        return json_incref(last);
    }
}

/* For a server that refuses what it has sent */

static bool mentions(const char *words, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", escaped);
    return g_regex_match_simple(pattern, words, 0, 0);
}

void extras_find_named(const json_t *messages, const char *words, json_t *names) {
    json_auto_t *all = json_object();
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        const json_t *calls = json_object_get(message, "tool_calls");
        json_object_update_new(all, extras_of_delta(message));
        for (size_t j = 0; j < json_array_size(calls); j++)
            json_object_update_new(all, extras_of_call(json_array_get(calls, j)));
    }
    json_object_del(all, "function"); /* no call can do without it */
    const char *name;
    json_t *value;
    json_object_foreach(all, name, value) {
        if (mentions(words, name))
            json_object_set_new(names, name, json_true());
    }
}

void extras_remove(json_t *message, const json_t *names) {
    const json_t *calls = json_object_get(message, "tool_calls");
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)names, name, value) {
        json_object_del(message, name);
        for (size_t i = 0; i < json_array_size(calls); i++)
            json_object_del(json_array_get(calls, i), name);
    }
}
