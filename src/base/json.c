#include "base/json.h"

json_t *text_to_json(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *text_list_to_json(TextList list) {
    json_t *array = json_array();
    LIST_FOREACH (text, list)
        json_array_append_new(array, text_to_json(*text));
    return array;
}

TextList member_texts(Arena *arena, const json_t *object, const char *name) {
    const json_t *member = json_object_get(object, name);
    TextList texts = {0};
    if (json_string_length(member) > 0)
        LIST_PUSH(arena, &texts, json_string_value(member));
    for (size_t i = 0; i < json_array_size(member); i++)
        if (json_is_string(json_array_get(member, i)))
            LIST_PUSH(arena, &texts, json_string_value(json_array_get(member, i)));
    return texts;
}
