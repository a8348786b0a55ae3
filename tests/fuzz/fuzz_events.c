/* The body of a chat server's response: a stream of events, a whole completion, or an error. */
#include "fuzz.h"
#include "llm/model.h"
#include "llm/sse.h"
#include "wire.h"

static const char KEY[] = "sk-secret";

static void keep_event(void *events, const char *data, size_t size) {
    g_string_append_len(events, data, (gssize)size + 1);
}

static GString *split_events(const char *bytes, size_t size, size_t step) {
    GString *events = g_string_new(NULL);
    g_auto(Sse) sse = sse_start(keep_event, events);
    for (size_t at = 0; at < size; at += step)
        sse_feed(&sse, bytes + at, MIN(step, size - at));
    sse_finish(&sse);
    return events;
}

static void keep_piece(void *heard, const char *piece) {
    g_assert_true(g_utf8_validate(piece, -1, NULL));
    g_string_append(heard, piece);
}

static void chat(int status, const char *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    ModelSettings settings = model_settings_default();
    settings.endpoint = "http://model.invalid/v1";
    settings.model = "any";
    settings.api_key = KEY;
    settings.retries = 0;
    Error error = {0};
    g_autoptr(Model) model = model_open(&settings, &error);
    g_autoptr(GString) heard = g_string_new(NULL);
    json_auto_t *messages = json_pack("[o]", model_message("user", "Hello."));
    ModelRequest request = {messages, .listener = {.text = keep_piece, .context = heard}};
    ModelReply reply;
    wire_answer(status, bytes, size);
    fuzz_check_outcome(model_chat(model, arena, &request, &reply, &error), &error);

    g_assert_cmpstr(heard->str, ==, reply.text);
    g_assert_null(strstr(reply.text, KEY));
    g_assert_null(strstr(reply.reasoning, KEY));
    g_assert_null(strstr(error.message, KEY));
    LIST_FOREACH (call, reply.calls) {
        g_assert_null(strstr(call->id, KEY));
        g_assert_null(strstr(call->name, KEY));
        g_assert_null(strstr(call->arguments, KEY));
    }
    fuzz_check_json(model_reply_message(&reply));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *body = (const char *)bytes;
    g_autoptr(GString) at_once = split_events(body, size, size);
    g_autoptr(GString) bit_by_bit = split_events(body, size, 1);
    g_assert_true(g_string_equal(at_once, bit_by_bit));
    chat(200, body, size);
    if (at_once->len == 0)
        chat(400, body, size);
    return 0;
}
