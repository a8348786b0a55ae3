/* Who is let in. Every request goes to the test's own server, whatever its headers say. */
#include "served.h"

#define QUERY "{`data`: `shop`, `sql`: `SELECT 1`}"

static void test_loopback_by_default(void) {
    g_autoptr(Served) served = served_start("");
    g_autofree char *address = g_strdup_printf("http://127.0.0.1:%d/", served->port);
    g_assert_cmpstr(served->address, ==, address);
}

static void test_host_and_origin(void) {
    static const struct {
        const char *headers;
        int status;
    } CASES[] = {
        {"Host: localhost:8000\r\n", 200},
        {"Host: [::1]:8000\r\nOrigin: http://[::1]:8000\r\n", 200},
        {"Host: LOCALHOST\r\nOrigin: http://localhost\r\nSec-Fetch-Site: same-origin\r\n", 200},
        {"Host: site.example\r\n", 403},
        {"Host: site.example\r\nOrigin: http://site.example\r\n", 403},
        {"Host: 127.0.0.1.site.example\r\n", 403},
        {"Host: site.example@localhost\r\n", 403},
        {"Host: localhost:8000\r\nOrigin: http://localhost:8001\r\n", 403},
        {"Origin: http://site.example\r\n", 403},
        {"Origin: null\r\n", 403},
        {"Sec-Fetch-Site: cross-site\r\n", 403},
        {"Sec-Fetch-Site: same-site\r\n", 403},
    };
    g_autoptr(Served) served = served_start("");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        expect_status(served_ask(served, "GET /api/config", CASES[i].headers, NULL),
                      CASES[i].status);
    expect_refusal(served_ask(served, "POST /api/run", "Origin: http://site.example\r\n", QUERY),
                   403, "origin");
    /* A link from another site may lead to the page. */
    expect_status(served_ask(served, "GET /", "Sec-Fetch-Site: cross-site\r\n", NULL), 200);
}

static void test_forms_cannot_post(void) {
    g_autoptr(Served) served = served_start("");
    expect_refusal(served_ask(served, "POST /api/run", "Content-Type: text/plain\r\n", QUERY), 415,
                   "media_type");
    expect_rows(served_ask(served, "POST /api/run",
                           "Content-Type: Application/JSON; charset=utf-8\r\n", QUERY),
                "[[1]]");
}

static void test_token_beyond_loopback(void) {
    g_autoptr(Served) served = served_start("--host 0.0.0.0");
    g_assert_cmpuint(strlen(served->token), ==, 32);
    expect_refusal(served_ask(served, "GET /", "", NULL), 401, "token");
    expect_refusal(served_ask(served, "GET /?token=guess", "", NULL), 401, "token");
    expect_refusal(served_ask(served, "POST /api/run", "Authorization: Bearer \r\n", QUERY), 401,
                   "token");

    g_autofree char *bearer =
        g_strdup_printf("Host: class.example\r\nAuthorization: Bearer %s\r\n", served->token);
    expect_rows(served_ask(served, "POST /api/run", bearer, QUERY), "[[1]]");
    g_autofree char *foreign = g_strconcat(bearer, "Origin: http://site.example\r\n", NULL);
    expect_refusal(served_ask(served, "POST /api/run", foreign, QUERY), 403, "origin");
    g_autoptr(Reply) config = served_ask(served, "GET /api/config", bearer, NULL);
    reply_expect(config, "endpoints", "[]");
}

static void test_address_sets_a_cookie(void) {
    g_setenv("SQLATTEST_TOKEN", "a-token-of-my-own-choice", true);
    g_autoptr(Served) served = served_start("");
    g_unsetenv("SQLATTEST_TOKEN");
    g_assert_cmpstr(served->token, ==, "a-token-of-my-own-choice");
    g_autoptr(Reply) arrival = served_ask(served, "GET /?token=a-token-of-my-own-choice", "", NULL);
    g_assert_cmpint(arrival->status, ==, 303);
    g_assert_nonnull(strstr(arrival->head, "Location: /\r\n"));
    g_assert_nonnull(strstr(arrival->head, "HttpOnly"));
    const char *set = strstr(arrival->head, "Set-Cookie: ") + strlen("Set-");
    g_autofree char *cookie = g_strdup_printf("%.*s\r\n", (int)strcspn(set, ";"), set);
    expect_rows(served_ask(served, "POST /api/run", cookie, QUERY), "[[1]]");
}

static void expect_no_start(const char *options, const char *words) {
    g_autofree char *errors = served_refusal(options);
    if (!strstr(errors, words))
        g_error("`%s` is not in: %s", words, errors);
}

static void test_bad_options(void) {
    g_autoptr(Served) served = served_start("");
    g_autofree char *taken = g_strdup_printf("--port %d", served->port);
    expect_no_start(taken, "may be running already");
    expect_no_start("--port 70000", "--port takes");
    expect_no_start("--allow-endpoint models", "http://");
    expect_no_start("--knowledge no-such-folder", "no-such-folder");
    expect_no_start("schema.sql", "only options");
    g_setenv("SQLATTEST_TOKEN", "short", true);
    expect_no_start("", "at least 16");
    g_unsetenv("SQLATTEST_TOKEN");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/guard/loopback-by-default", test_loopback_by_default);
    g_test_add_func("/guard/host-and-origin", test_host_and_origin);
    g_test_add_func("/guard/forms-cannot-post", test_forms_cannot_post);
    g_test_add_func("/guard/token-beyond-loopback", test_token_beyond_loopback);
    g_test_add_func("/guard/address-sets-a-cookie", test_address_sets_a_cookie);
    g_test_add_func("/guard/bad-options", test_bad_options);
    return g_test_run();
}
