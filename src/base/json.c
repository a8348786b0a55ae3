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
