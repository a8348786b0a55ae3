/* The routes that call a model, against scripted ones. */
#include "scripted.h"
#include "served.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define KEY "sk-the-users-own-key"
#define MODEL "`model`: {`endpoint`: `%s`, `model`: `m`, `api_key`: `" KEY "`}"
#define TASK "`data`: `school`, `sql`: `SELECT count(*) FROM students`, `goal`: `数一数学生`"
#define CALLS_A_TOOL "{`calls`: [{`name`: `execute_sql`, `arguments`: {`sql`: `SELECT 6 * 7`}}]}"
#define SUBMITS                                                                               \
    "{`calls`: [{`name`: `submit_diagnosis`, `arguments`: {`verdict`: `correct`, `summary`: " \
    "`Fine.`}}]}"

static size_t count_requests(const Scripted *model) {
    g_autoptr(json_t) requests = scripted_requests(model);
    return json_array_size(requests);
}

static char *requests_as_text(const Scripted *model) {
    g_autoptr(json_t) requests = scripted_requests(model);
    return json_dumps(requests, 0);
}

static int count_events(const Reply *reply, const char *type) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(reply->json); i++)
        count += g_str_equal(
            json_string_value(json_object_get(json_array_get(reply->json, i), "type")), type);
    return count;
}

static void test_diagnosis_streams_and_keeps_no_key(void) {
    g_autoptr(Scripted) model =
        scripted_start("{`key`: `" KEY "`, `replies`: [" CALLS_A_TOOL ", " SUBMITS "]}");
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) reply =
        served_post(served, "/api/diagnose",
                    "{" TASK ", " MODEL
                    ", `notes`: `my-note`, `attachments`: [{`name`: `a`, `text`: `my-file`}],"
                    "`history`: [{`role`: `user`, `content`: `my-question`}, "
                    "{`role`: `assistant`, `content`: `my-answer`}]}",
                    model->endpoint);
    reply_expect(reply, "-1/status", "`complete`");
    g_assert_cmpint(count_events(reply, "done"), ==, 1);
    g_assert_cmpint(count_events(reply, "diagnosis"), ==, 1);
    reply_expect(reply, "2/type", "`findings`");
    g_assert_nonnull(strstr(reply->body, "[[42]]"));

    g_autofree char *sent = requests_as_text(model);
    const char *const parts[] = {"数一数学生", "my-note", "my-file", "my-question", "my-answer"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_assert_nonnull(strstr(sent, parts[i]));
    g_autofree char *log = NULL;
    g_assert_true(g_file_get_contents(served->log, &log, NULL, NULL));
    g_assert_cmpstr(log, ==, "");
    g_assert_null(strstr(reply->body, KEY));
    g_autoptr(Reply) garbled = served_post(served, "/api/model/test", "{`api_key` `" KEY "`}");
    g_assert_null(strstr(garbled->body, KEY));
}

static void test_operators_key_is_not_lent(void) {
    g_autoptr(Scripted) model = scripted_start("[" CALLS_A_TOOL ", {`text`: `42`}]");
    g_setenv("SQLATTEST_API_KEY", "sk-the-operators-key", true);
    g_autoptr(Served) served = served_start("");
    g_unsetenv("SQLATTEST_API_KEY");
    g_autoptr(Reply) reply = served_post(
        served, "/api/model/test", "{`model`: {`endpoint`: `%s`, `model`: `m`}}", model->endpoint);
    reply_expect(reply, "status", "`ok`");
    g_autofree char *sent = requests_as_text(model);
    g_assert_null(strstr(sent, "operators-key"));
}

static void test_unreachable(void) {
    /* A port that is bound and not listened on refuses, and is nobody else's. */
    int bound = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    g_assert_no_errno(bind(bound, (struct sockaddr *)&address, size));
    g_assert_no_errno(getsockname(bound, (struct sockaddr *)&address, &size));
    g_autofree char *endpoint = g_strdup_printf("http://127.0.0.1:%d/v1", ntohs(address.sin_port));
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) reply = served_post(served, "/api/model/test", "{" MODEL "}", endpoint);
    reply_expect(reply, "status", "`unreachable`");
    close(bound);
}

static void test_only_listed_endpoints(void) {
    g_autoptr(Scripted) listed = scripted_start("[" CALLS_A_TOOL ", {`text`: `42`}]");
    g_autoptr(Scripted) other = scripted_start("[" CALLS_A_TOOL "]");
    g_autofree char *options = g_strdup_printf("--allow-endpoint %s/", listed->endpoint);
    g_autoptr(Served) served = served_start(options);
    g_autofree char *below = g_strconcat(listed->endpoint, "/../admin", NULL);
    expect_refusal(served_post(served, "/api/model/test", "{" MODEL "}", below), 403, "endpoint");
    expect_refusal(served_post(served, "/api/diagnose", "{" TASK ", " MODEL "}", other->endpoint),
                   403, "endpoint");
    g_assert_cmpuint(count_requests(listed) + count_requests(other), ==, 0);
    g_autoptr(Reply) reply =
        served_post(served, "/api/model/test", "{" MODEL "}", listed->endpoint);
    reply_expect(reply, "status", "`ok`");
}

static void test_no_endpoint_beyond_loopback(void) {
    g_autoptr(Scripted) model = scripted_start("[" CALLS_A_TOOL "]");
    g_autoptr(Served) served = served_start("--host 0.0.0.0");
    g_autofree char *bearer = g_strdup_printf("Authorization: Bearer %s\r\n", served->token);
    g_autofree char *body = g_strdup_printf("{" MODEL "}", model->endpoint);
    expect_refusal(served_ask(served, "POST /api/model/test", bearer, body), 403, "endpoint");
    g_assert_cmpuint(count_requests(model), ==, 0);
}

/* Returns the client's socket, once the stream has begun and the job waits for the model. */
static int start_hanging(const Served *served, const Scripted *model) {
    g_autofree char *body = g_strdup_printf("{" TASK ", " MODEL "}", model->endpoint);
    size_t before = count_requests(model);
    int client = served_send(served, "POST /api/diagnose", "", body);
    while (count_requests(model) == before)
        g_usleep(G_USEC_PER_SEC / 20);
    return client;
}

static void test_streams_that_end_early(void) {
    g_autoptr(Scripted) model = scripted_start("[{`events`: [], `hang`: true, `repeat`: true}]");
    g_autoptr(Served) served = served_start("");
    close(start_hanging(served, model));
    served_await_jobs(served, 0);

    int client = start_hanging(served, model);
    kill(served_await_jobs(served, 1), SIGKILL);
    g_autoptr(Reply) reply = reply_receive(client);
    g_assert_cmpint(count_events(reply, "done"), ==, 1);
    reply_expect(reply, "-1/status", "`failed`");
    reply_expect(reply, "-1/error/code", "`crashed`");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/model/operators-key-is-not-lent", test_operators_key_is_not_lent);
    g_test_add_func("/model/unreachable", test_unreachable);
    g_test_add_func("/model/only-listed-endpoints", test_only_listed_endpoints);
    g_test_add_func("/model/no-endpoint-beyond-loopback", test_no_endpoint_beyond_loopback);
    g_test_add_func("/model/diagnosis", test_diagnosis_streams_and_keeps_no_key);
    g_test_add_func("/model/streams-that-end-early", test_streams_that_end_early);
    return g_test_run();
}
