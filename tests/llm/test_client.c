/*
 * The client against the scripted server, over real HTTP on loopback.
 *
 * Each case of streams.json has the server's `replies`, the `outcome`, the number of `requests`,
 * and perhaps what the last request has. `expected` is a part of the error; or the text, then
 * "|name arguments" for each call, then "..." if it was cut short.
 *
 * Each case of providers.json is a connection test, with `replies`, `requests` and the `status`.
 * It may have `settings`, a part of what the test `says`, and the model's message as `sent_back`.
 */
#include "base/json.h"
#include "base/language.h"
#include "llm/probe.h"
#include "scripted.h"

#include <netinet/in.h>
#include <unistd.h>

#define KEY "sk-secret-0123456789"

static ModelSettings settings_for(const char *endpoint) {
    ModelSettings settings = model_settings_default();
    settings.endpoint = endpoint;
    settings.model = "m";
    settings.api_key = KEY;
    settings.retries = 1;
    return settings;
}

static void collect(void *heard, const char *piece) {
    g_string_append(heard, piece);
}

static ModelReply chat(Arena *arena, const ModelSettings *settings, ModelRequest request,
                       Error *error) {
    g_autoptr(Model) model = model_open(settings, error);
    g_assert_nonnull(model);
    json_auto_t *messages = json_pack("[ooo]", model_message("user", "a"),
                                      model_message("assistant", "b"), model_message("user", "c"));
    request.messages = messages;
    ModelReply reply;
    bool answered = model_chat(model, arena, &request, &reply, error);
    g_assert_true(answered == (reply.outcome == MODEL_ANSWERED));
    return reply;
}

static int count_requests(const Scripted *server) {
    json_auto_t *requests = scripted_requests(server);
    return (int)json_array_size(requests);
}

static const char *last_body(Arena *arena, const Scripted *server) {
    json_auto_t *requests = scripted_requests(server);
    const json_t *last = json_array_get(requests, json_array_size(requests) - 1);
    g_autofree char *body = json_dumps(json_object_get(last, "body"), 0);
    return arena_strdup(arena, body);
}

static void assert_has(const char *text, const char *part) {
    if (!strstr(text, part))
        g_error("`%s` is not in `%s`", part, text);
}

static void test_stream(const void *test) {
    json_t *replies = NULL;
    const char *outcome = NULL;
    const char *expected = NULL;
    const char *last_has = "";
    int requests = 0;
    g_assert_cmpint(json_unpack((json_t *)test, "{so ss ss si s?s !}", "replies", &replies,
                                "outcome", &outcome, "expected", &expected, "requests", &requests,
                                "last_has", &last_has),
                    ==, 0);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Scripted) server =
        scripted_start_json(json_pack("{ss sO}", "key", KEY, "replies", replies));
    ModelSettings settings = settings_for(server->endpoint);
    g_autoptr(GString) heard = g_string_new(NULL);
    Error error = {0};
    ModelReply reply =
        chat(arena, &settings, (ModelRequest){.listener = {collect, NULL, heard}}, &error);

    g_assert_cmpstr(model_outcome_name(reply.outcome), ==, outcome);
    g_assert_cmpstr(heard->str, ==, reply.text);
    LIST_FOREACH (call, reply.calls)
        g_string_append_printf(heard, "|%s %s", call->name, call->arguments);
    g_string_append(heard, reply.truncated ? "..." : "");
    if (reply.outcome == MODEL_ANSWERED)
        g_assert_cmpstr(heard->str, ==, expected);
    else
        assert_has(error.message, expected);
    g_assert_cmpint(count_requests(server), ==, requests);
    g_assert_cmpint(reply.usage.requests, ==, requests);
    assert_has(last_body(arena, server), last_has);
}

static void test_waits_as_asked(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Scripted) server = scripted_start(
        "[{`status`: 429, `body`: ``, `headers`: {`Retry-After`: `1`}}, {`text`: `fine`}]");
    ModelSettings settings = settings_for(server->endpoint);
    int64_t start = g_get_monotonic_time();
    g_assert_cmpstr(chat(arena, &settings, (ModelRequest){0}, &(Error){0}).text, ==, "fine");
    g_assert_cmpint(g_get_monotonic_time() - start, >=, G_USEC_PER_SEC);
}

static void test_settings_and_usage(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Scripted) server = scripted_start(
        "[{`text`: `x`, `reasoning`: `let me see`, `usage`: [7, 3]},"
        " {`status`: 400, `body`: {`error`: `Unrecognized request argument: thinking`}},"
        " {`events`: [{`choices`: [{`delta`: {`reasoning`: `hm`}, `finish_reason`: `stop`}]}]}]");
    ModelSettings settings = settings_for(server->endpoint);
    settings.temperature = 0.2;
    settings.thinking = THINKING_ON;
    settings.reasoning_effort = "high";
    ModelReply reply = chat(arena, &settings, (ModelRequest){0}, &(Error){0});
    assert_has(last_body(arena, server),
               "\"thinking\": {\"type\": \"enabled\"}, \"reasoning_effort\": \"high\"");
    assert_has(last_body(arena, server), "\"temperature\": 0.2");
    g_assert_cmpint(reply.usage.prompt_tokens, ==, 7);
    g_assert_cmpint(reply.usage.completion_tokens, ==, 3);
    g_assert_false(reply.usage.estimated);
    json_auto_t *message = model_reply_message(&reply);
    g_assert_cmpstr(json_string_value(json_object_get(message, "reasoning_content")), ==,
                    "let me see");

    settings.thinking = THINKING_OFF;
    reply = chat(arena, &settings, (ModelRequest){0}, &(Error){0});
    assert_has(last_body(arena, server), "\"reasoning_effort\": \"none\"");
    g_assert_null(strstr(last_body(arena, server), "thinking"));
    g_assert_cmpstr(reply.reasoning, ==, "hm");
    g_assert_true(reply.usage.estimated);
}

static void test_redirect(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Scripted) other = scripted_start("[{`text`: `x`}]");
    g_autoptr(Scripted) server = scripted_start(arena_printf(
        arena, "[{`status`: 307, `body`: ``, `headers`: {`Location`: `%s/chat/completions`}}]",
        other->endpoint));
    ModelSettings settings = settings_for(server->endpoint);
    Error error = {0};
    g_assert_cmpint(chat(arena, &settings, (ModelRequest){0}, &error).outcome, ==,
                    MODEL_UNREACHABLE);
    assert_has(error.message, other->endpoint);
    g_assert_cmpint(count_requests(other), ==, 0);
}

static void cancel(void *flag, G_GNUC_UNUSED const char *piece) {
    atomic_store((atomic_bool *)flag, true);
}

static void test_stopping(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Scripted) server = scripted_start("[{`text`: `so`, `hang`: true, `repeat`: true}]");
    ModelSettings settings = settings_for(server->endpoint);
    atomic_bool flag = false;
    ModelRequest request = {.listener = {cancel, NULL, &flag}, .deadline = {.cancelled = &flag}};
    ModelReply reply = chat(arena, &settings, request, &(Error){0});
    g_assert_cmpint(reply.outcome, ==, MODEL_CANCELLED);
    g_assert_cmpstr(reply.text, ==, "so");

    settings.timeout = 0.1;
    g_assert_cmpint(chat(arena, &settings, (ModelRequest){0}, &(Error){0}).outcome, ==,
                    MODEL_TIMED_OUT);
}

static ModelProbe probe_of(Arena *arena, ModelSettings settings) {
    ModelProbe probe;
    g_assert_true(model_probe(arena, &settings, (Deadline){0}, &probe, &(Error){0}));
    return probe;
}

static void test_provider(const void *test) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Scripted) server = scripted_start_json(json_incref(json_object_get(test, "replies")));
    ModelSettings settings = settings_for(server->endpoint);
    g_assert_true(model_settings_apply_json(arena, json_object_get(test, "settings"), &settings,
                                            &(Error){0}));
    ModelProbe probe = probe_of(arena, settings);
    g_assert_cmpstr(model_outcome_name(probe.outcome), ==, member_text(test, "status"));
    g_assert_cmpint(probe.usage.requests, ==, member_integer(test, "requests"));
    assert_has(arena_printf(arena, "%s; %s", probe.message, probe.hint ?: ""),
               member_text_or_empty(test, "says"));
    g_assert_null(strstr(probe.hint ?: "", "--"));

    const json_t *expected = json_object_get(test, "sent_back");
    if (!expected)
        return;
    json_auto_t *body = json_loads(last_body(arena, server), 0, NULL);
    g_autofree char *sent =
        json_dumps(json_array_get(json_object_get(body, "messages"), 1), JSON_SORT_KEYS);
    g_autofree char *wanted = json_dumps(expected, JSON_SORT_KEYS);
    g_assert_cmpstr(sent, ==, wanted);
}

static void test_probe(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Scripted) server = scripted_start(
        "{`key`: `" KEY "`, `models`: [`m`], `replies`: [{`calls`: [{`name`: `execute_sql`}]},"
        " {`last`: `tool_call_id`, `text`: `1`}]}");
    ModelSettings good = settings_for(server->endpoint);
    g_assert_cmpint(probe_of(arena, good).outcome, ==, MODEL_ANSWERED);

    ModelSettings settings = good;
    settings.api_key = NULL;
    g_assert_cmpint(probe_of(arena, settings).outcome, ==, MODEL_BAD_KEY);
    settings = good;
    settings.model = "other";
    ModelProbe probe = probe_of(arena, settings);
    g_assert_cmpint(probe.outcome, ==, MODEL_UNKNOWN_MODEL);
    g_assert_true(text_list_has(probe.models, "m"));
    settings = settings_for(arena_printf(arena, "%s/wrong", server->endpoint));
    g_assert_cmpint(probe_of(arena, settings).outcome, ==, MODEL_UNREACHABLE);
}

static void test_hints_suit_the_reader(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Scripted) server = scripted_start("{`key`: `another`, `replies`: []}");
    ModelSettings settings = settings_for(server->endpoint);
    assert_has(probe_of(arena, settings).hint, "SQLATTEST_API_KEY");

    json_auto_t *request = json_pack("{ss}", "endpoint", "http://me:secret@127.0.0.1/v1");
    Error error = {0};
    g_assert_false(model_settings_apply_json(arena, request, &settings, &error));
    g_assert_cmpstr(error.hint, ==, "give the key apart, as the API key");
    g_assert_cmpstr(probe_of(arena, settings).hint, ==, "check the API key");

    language_use(language_find("zh"));
    ModelProbe probe = probe_of(arena, settings);
    language_use(language_find("en"));
    assert_has(probe.message, "密钥");
    assert_has(probe.hint, "密钥");
}

/* The port is ours, and nothing listens on it. */
static void test_unreachable(void) {
    g_autoptr(Arena) arena = arena_new();
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int bound = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_cmpint(bind(bound, (struct sockaddr *)&address, size), ==, 0);
    g_assert_cmpint(getsockname(bound, (struct sockaddr *)&address, &size), ==, 0);
    ModelProbe probe = probe_of(arena, settings_for(arena_printf(arena, "http://127.0.0.1:%d/v1",
                                                                 ntohs(address.sin_port))));
    close(bound);
    json_auto_t *json = model_probe_to_json(&probe);
    g_assert_cmpstr(json_string_value(json_object_get(json, "status")), ==, "unreachable");
}

static json_t *add_cases(const char *file, const char *prefix, GTestDataFunc run) {
    json_t *cases = json_load_file(file, JSON_REJECT_DUPLICATES, NULL);
    g_assert_nonnull(cases);
    const char *name;
    json_t *test;
    json_object_foreach(cases, name, test) {
        g_autofree char *path = g_strconcat(prefix, name, NULL);
        g_test_add_data_func(path, test, run);
    }
    return cases;
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    G_GNUC_UNUSED json_auto_t *streams = add_cases(STREAMS, "/client/", test_stream);
    G_GNUC_UNUSED json_auto_t *providers = add_cases(PROVIDERS, "/provider/", test_provider);
    g_test_add_func("/client/429-seconds", test_waits_as_asked);
    g_test_add_func("/client/settings-and-usage", test_settings_and_usage);
    g_test_add_func("/client/redirect", test_redirect);
    g_test_add_func("/client/stopping", test_stopping);
    g_test_add_func("/probe/outcomes", test_probe);
    g_test_add_func("/probe/hints", test_hints_suit_the_reader);
    g_test_add_func("/probe/unreachable", test_unreachable);
    return g_test_run();
}
