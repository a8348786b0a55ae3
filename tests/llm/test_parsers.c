#include "base/random.h"
#include "llm/api_error.h"
#include "llm/reply_builder.h"
#include "llm/sse.h"

static const char STREAM[] =
    "\xEF\xBB\xBF"
    "data: {\"choices\":[{\"delta\":{\"content\":\"hé\"}}]}\r\n\r\n"
    ": comment\revent: message\rdata:{\"choices\":\rdata: "
    "[{\"delta\":{\"tool_calls\":[{\"index\":7,"
    "\"function\":{\"name\":\"f\",\"arguments\":\"{}\"}}]}}]}\r\r"
    "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}],\"usage\":{\"prompt_tokens\":9,"
    "\"prompt_tokens_details\":{\"cached_tokens\":4}}}";

static void deliver(void *builder, const char *data, size_t size) {
    reply_builder_add(builder, data, size);
}

static const char *parse(Arena *arena, const char *bytes, size_t size, size_t cut,
                         ModelReply *reply) {
    ReplyBuilder *builder = reply_builder_new(arena, (ModelListener){0}, NULL);
    g_auto(Sse) sse = sse_start(deliver, builder);
    g_assert_true(sse_feed(&sse, bytes, cut));
    g_assert_true(sse_feed(&sse, bytes + cut, size - cut));
    sse_finish(&sse);
    return reply_builder_finish(builder, arena, reply);
}

static void test_any_cut(void) {
    g_autoptr(Arena) arena = arena_new();
    for (size_t cut = 0; cut < sizeof STREAM; cut++) {
        ModelReply reply;
        g_assert_null(parse(arena, STREAM, sizeof STREAM - 1, cut, &reply));
        g_assert_cmpstr(reply.text, ==, "hé");
        g_assert_cmpint(reply.calls.count, ==, 1);
        g_assert_cmpstr(reply.calls.items[0].id, ==, "call_0");
        g_assert_cmpint(reply.usage.cached_tokens, ==, 4);
    }
}

static void test_damage(void) {
    Random random = {1};
    for (int round = 0; round < (g_test_thorough() ? 200000 : 2000); round++) {
        g_autoptr(Arena) arena = arena_new();
        char *bytes = arena_strdup(arena, STREAM);
        int size = (int)strlen(bytes);
        for (int i = random_between(&random, 1, 4); i > 0; i--)
            bytes[random_below(&random, size)] = random_percent(&random, 50)
                                                     ? STREAM[random_below(&random, size)]
                                                     : (char)random_below(&random, 256);
        ModelReply reply;
        const char *fault = parse(arena, bytes, size, random_below(&random, size), &reply);
        g_assert_true(g_utf8_validate(reply.text, -1, NULL));
        g_assert_true(!fault || reply.calls.count == 0);
        g_assert_true(g_utf8_validate(api_error_read(arena, 400, bytes, NULL).message, -1, NULL));
    }
}

static void test_endless_line(void) {
    g_auto(Sse) sse = sse_start(deliver, NULL);
    g_autofree char *line = g_strnfill(SSE_MOST_BYTES + 1, 'x');
    g_assert_false(sse_feed(&sse, line, SSE_MOST_BYTES + 1));
}

static void test_find_object(void) {
    json_auto_t *found =
        model_find_object("Use {braces}:\n```json\n{\"a\": {\"b\": \"}\"}}\n``` ok");
    g_assert_nonnull(json_object_get(found, "a"));
    g_assert_null(model_find_object("{\"cut\": [{\"inner\": 1}, "));
    g_assert_null(model_find_object("{"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stream/any-cut", test_any_cut);
    g_test_add_func("/stream/damage", test_damage);
    g_test_add_func("/stream/endless-line", test_endless_line);
    g_test_add_func("/text/find-object", test_find_object);
    return g_test_run();
}
