/* Texts as JSON. */
#include "base/json.h"

static void test_a_list_keeps_text_that_is_not_utf8(void) {
    json_auto_t *json = text_list_to_json((TextList){(const char *[]){"caf\xE9", "tea"}, 2});
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    g_assert_cmpstr(text, ==, "[\"caf\uFFFD\",\"tea\"]");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/json/a-list-keeps-text-that-is-not-utf8",
                    test_a_list_keeps_text_that_is_not_utf8);
    return g_test_run();
}
