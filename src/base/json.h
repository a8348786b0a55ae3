/* What Jansson lacks: members by type, and the containers of arena.h as JSON. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

/* A member that is missing or of another type is NULL, 0 or false. `object` may be anything. */

static inline const char *member_text(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static inline const char *member_text_or_empty(const json_t *object, const char *name) {
    return member_text(object, name) ?: "";
}

static inline int64_t member_integer(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

static inline bool member_is_true(const json_t *object, const char *name) {
    return json_is_true(json_object_get(object, name));
}

/* Gives `json`, which may be NULL, and releases it when the arena dies. */
static inline json_t *arena_own_json(Arena *arena, json_t *json) {
    return arena_own(arena, json, (GDestroyNotify)json_decref);
}

/* An array of what `convert` makes of a pointer to each item. */
#define LIST_TO_JSON(list, convert)                        \
    ({                                                     \
        json_t *array_ = json_array();                     \
        LIST_FOREACH (item_, list)                         \
            json_array_append_new(array_, convert(item_)); \
        array_;                                            \
    })

/* Any bytes as a string, and NULL as null. */
json_t *text_to_json(const char *text);
json_t *text_list_to_json(TextList list);

/* A member that is one text or a list of them. */
TextList member_texts(Arena *arena, const json_t *object, const char *name);
