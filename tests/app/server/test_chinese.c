/* A request in Chinese is answered in Chinese, and with the same findings as one in English. */
#include "served.h"

#define SCHEMA                                                                    \
    "CREATE TABLE team (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL UNIQUE);"   \
    "CREATE TABLE staff (id INT PRIMARY KEY, pay INT CHECK (pay > 0), name TEXT," \
    " team INT REFERENCES team (id) ON DELETE CASCADE);"

/* Members that hold SQL or its values. */
static const char *const NOT_PROSE[] = {"inserts", "rows", "schema", "query", "tables", NULL};

/* Returns how many of the texts are Chinese. */
static int expect_no_english(json_t *json) {
    int chinese = 0;
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(json, key, member) {
        chinese += g_strv_contains(NOT_PROSE, key) ? 0 : expect_no_english(member);
    }
    for (size_t i = 0; i < json_array_size(json); i++)
        chinese += expect_no_english(json_array_get(json, i));
    const char *text = json_string_value(json);
    if (text && g_regex_match_simple("`[^`]*`(*SKIP)(*FAIL)|\\b[a-z]+ [a-z]+\\b", text, 0, 0))
        g_test_fail_printf("this is English: %s", text);
    return chinese + (text && g_regex_match_simple("\\p{Han}", text, 0, 0));
}

/* The same request in both languages, whose replies must agree at `path`. */
static void expect_translated(const Served *served, const char *route, const char *members,
                              const char *path) {
    g_autoptr(Reply) data =
        served_post(served, "/api/data", "{`files`: [{`name`: `s.sql`, `text`: `" SCHEMA "`}]}");
    const char *id = reply_text(data, "id");
    g_autoptr(Reply) english = served_post(served, route, "{`data`: `%s`, %s}", id, members);
    g_autoptr(Reply) chinese =
        served_post(served, route, "{`data`: `%s`, `lang`: `zh`, %s}", id, members);
    g_test_message("%s", members);
    g_assert_cmpint(chinese->status, ==, english->status);
    g_assert_cmpint(expect_no_english(chinese->json), >, 0);
    g_assert_true(json_equal(reply_at(chinese, path), reply_at(english, path)));
    g_assert_false(g_regex_match_simple("\\p{Han}", english->body, 0, 0));
}

static void expect_each(const char *route, const char *const *requests, const char *path) {
    g_autoptr(Served) served = served_start("--timeout 100");
    for (; *requests; requests++)
        expect_translated(served, route, *requests, path);
}

static void test_gen(void) {
    static const char *const REQUESTS[] = {
        ("`sql`: `SELECT t.name, sum(pay) FROM team t LEFT JOIN staff s ON s.team = t.id "
         "GROUP BY t.name`"),
        "`sql`: `SELECT DISTINCT coalesce(pay, 0) FROM staff WHERE name LIKE 'a_%' OR pay > 3`",
        "`sql`: `SELECT id FROM team EXCEPT SELECT team FROM staff`",
        "`sql`: `DELETE FROM team WHERE id IN (SELECT pay FROM staff)`",
        "`sql`: `INSERT INTO staff (id, pay) SELECT id, id FROM team`",
        NULL,
    };
    expect_each("/api/gen", REQUESTS, "cases/0/inserts");
}

static void test_diff(void) {
    static const char *const REQUESTS[] = {
        ("`left`: `SELECT DISTINCT id FROM staff WHERE pay > 0`, "
         "`right`: `SELECT id FROM staff WHERE pay IS NOT NULL`"),
        "`left`: `SELECT pay FROM staff`, `right`: `SELECT DISTINCT pay FROM staff`",
        "`left`: `SELECT pay + 1 - 1 FROM staff`, `right`: `SELECT pay FROM staff`",
        "`left`: `DELETE FROM staff WHERE pay > 1`, `right`: `DELETE FROM staff`",
        NULL,
    };
    expect_each("/api/diff", REQUESTS, "verdict");
}

static void test_errors(void) {
    static const char *const REQUESTS[] = {
        "`sql`: `SELECT nme FROM staff`",
        "`sql`: `SELECT id, FROM staff`",
        "`sql`: `SELECT id FROM staff, team`",
        "`sql`: `SELECT id FROM staff WHERE sum(pay) > 1`",
        "`sql`: `SELECT 'a`",
        "`sql`: `INSERT INTO team VALUES (1)`",
        NULL,
    };
    expect_each("/api/gen", REQUESTS, "error/start");
}

static void test_the_sandbox(void) {
    static const char *const REQUESTS[] = {"`sql`: `DROP TABLE staff`", "`sql`: `BEGIN`",
                                           "`sql`: `SELECT 1; SELECT 2`", NULL};
    expect_each("/api/run", REQUESTS, "status");
}

static void test_a_refusal_goes_by_the_address(void) {
    static const char TOO_LARGE[] =
        "Content-Type: application/json\r\nContent-Length: 999999999\r\nExpect: 100-continue\r\n";
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) chinese = served_ask(served, "POST /api/run?lang=zh", TOO_LARGE, NULL);
    reply_expect(chinese, "error/message", "`一个请求最多 48 MB`");
    g_autoptr(Reply) english = served_ask(served, "POST /api/run", TOO_LARGE, NULL);
    reply_expect(english, "error/message", "`a request may have at most 48 MB`");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/chinese/gen", test_gen);
    g_test_add_func("/chinese/diff", test_diff);
    g_test_add_func("/chinese/errors", test_errors);
    g_test_add_func("/chinese/sandbox", test_the_sandbox);
    g_test_add_func("/chinese/refusal", test_a_refusal_goes_by_the_address);
    return g_test_run();
}
