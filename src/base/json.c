#include "base/json.h"

json_t *text_list_to_json(TextList list) {
    json_t *array = json_array();
    LIST_FOREACH (text, list)
        json_array_append_new(array, json_string(*text));
    return array;
}
