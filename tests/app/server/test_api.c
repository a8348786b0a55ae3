/* Each route, as docs/api.md describes it. */
#include "served.h"

#include <glib/gstdio.h>

#define PETS "{`files`: [{`name`: `pets.csv`, `text`: `name,legs\\n猫,4\\nhen,2\\n`}]}"

static void test_page(void) {
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) page = served_ask(served, "GET /", "", NULL);
    g_assert_nonnull(strstr(page->head, "text/html"));
    g_assert_nonnull(strstr(page->head, "default-src 'none'"));
    g_assert_null(strstr(page->head, "unsafe"));
    g_autofree char *nonce = g_strndup(strstr(page->head, "'nonce-") + strlen("'nonce-"), 32);
    g_assert_nonnull(strstr(page->body, nonce));
    g_autoptr(Reply) again = served_ask(served, "GET /", "", NULL);
    g_assert_null(strstr(again->body, nonce));

    g_autoptr(Reply) script = served_ask(served, "HEAD /app.js", "", NULL);
    g_assert_nonnull(strstr(script->head, "text/javascript"));
    g_assert_cmpstr(script->body, ==, "");
    g_autoptr(Reply) config = served_ask(served, "GET /api/config", "", NULL);
    reply_expect(config, "limits/jobs", "64");
    reply_expect(config, "endpoints", "null");
}

static void expect_verdict(const Served *served, json_t *set, const char *query,
                           const char *verdict) {
    json_t *example = json_object_get(set, "example");
    g_autoptr(json_t) request = json_pack("{s:O, s:O, s:O}", "data", json_object_get(set, "id"),
                                          "sql", json_object_get(example, query), "reference",
                                          json_object_get(example, "reference"));
    g_autofree char *body = json_dumps(request, 0);
    g_autoptr(Reply) reply = served_post(served, "/api/verify", "%s", body);
    g_assert_cmpstr(reply_text(reply, "verdict"), ==, verdict);
}

static void test_each_example_is_faulty_and_its_reference_right(void) {
    g_autoptr(Served) served = served_start("--timeout 100");
    g_autoptr(Reply) reply = served_ask(served, "GET /api/datasets", "", NULL);
    json_t *sets = reply_at(reply, "datasets");
    g_assert_cmpuint(json_array_size(sets), ==, 3);
    for (size_t i = 0; i < json_array_size(sets); i++) {
        expect_verdict(served, json_array_get(sets, i), "sql", "problems");
        expect_verdict(served, json_array_get(sets, i), "reference", "verified");
    }
}

static void test_run(void) {
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) schema = served_post(served, "/api/schema", "{`data`: `school`}");
    reply_expect(schema, "tables/0/name", "`classes`");
    reply_expect(schema, "tables/0/rows", "4");

    static const struct {
        const char *sql, *path, *expected;
    } CASES[] = {
        {"SELECT name, NULL FROM students WHERE id = 8", "rows", "[[`王芳`, null]]"},
        {"SELECT 9007199254740993", "rows", "[[{`integer`: `9007199254740993`}]]"},
        {"SELECT * FROM students", "status", "`cut_short`"},
        {"SELEC 1", "status", "`rejected`"},
        {"DROP TABLE scores", "status", "`forbidden`"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Reply) reply = served_post(
            served, "/api/run", "{`data`: `school`, `sql`: `%s`, `max_rows`: 2}", CASES[i].sql);
        reply_expect(reply, CASES[i].path, CASES[i].expected);
    }
}

static Reply *count_legs(const Served *served, const char *id) {
    return served_post(served, "/api/run", "{`data`: `%s`, `sql`: `SELECT sum(legs) FROM pets`}",
                       id);
}

static void test_data_survives_a_restart(void) {
    Served *first = served_start("");
    g_autoptr(Reply) upload = served_post(first, "/api/data", PETS);
    const char *id = reply_text(upload, "id");
    reply_expect(upload, "tables/0/sample/rows/0", "[`猫`, 4]");
    expect_rows(count_legs(first, id), "[[6]]");
    g_autoptr(Reply) schema = served_post(first, "/api/schema", "{`data`: `%s`}", id);
    g_assert_true(json_equal(schema->json, upload->json));
    served_stop(first);

    g_autoptr(Served) second = served_start("");
    expect_refusal(count_legs(second, id), 409, "data_missing");
    g_autofree char *base64 = g_base64_encode((const guchar *)"name,legs\n猫,4\nhen,2\n", 22);
    expect_status(served_post(second, "/api/data",
                              "{`files`: [{`name`: `pets.csv`, `base64`: `%s`}]}", base64),
                  200);
    expect_rows(count_legs(second, id), "[[6]]");
}

static void test_data_with_no_tables(void) {
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) upload =
        served_post(served, "/api/data", "{`files`: [{`name`: `a.sql`, `text`: `-- empty`}]}");
    const char *id = reply_text(upload, "id");
    expect_rows(served_post(served, "/api/run", "{`data`: `%s`, `sql`: `SELECT 1`}", id), "[[1]]");
}

static void test_byte_order_mark(void) {
    g_autoptr(Served) served = served_start("");
    expect_rows(served_post(served, "/api/run", "\uFEFF{`data`: `shop`, `sql`: `SELECT 1`}"),
                "[[1]]");
}

static void test_jobs(void) {
    static const struct {
        const char *route, *members, *path, *expected;
    } CASES[] = {
        {"findings", "`sql`: `SELECT 1 FROM loans WHERE returned_on = NULL`", "findings/0/fix",
         "`SELECT 1 FROM loans WHERE returned_on IS NULL`"},
        {"verify", "`sql`: `SELECT count(*) AS n FROM books`, `expected`: `n\\n9\\n`", "verdict",
         "`verified`"},
        {"trace", "`sql`: `SELECT id FROM books WHERE year < 1816`", "steps/1/rows", "3"},
        {"trace", "`sql`: `SELECT id FROM books WHERE year < 1816`, `why_not`: `id = 9`",
         "why_not/verdict", "`lost`"},
        {"gen", "`sql`: `SELECT name FROM members WHERE id > 3`", "cases/-1/tables/0/title",
         "`members`"},
        {"diff",
         "`left`: `SELECT count(*) FROM authors`, `right`: `SELECT count(country) FROM authors`",
         "tables/0/rows/0/2", "null"},
        {"diff",
         "`left`: `SELECT year FROM books`, `right`: `SELECT DISTINCT year FROM books`, "
         "`compare`: `set`",
         "verdict", "`same`"},
        {"diagnose", "`sql`: `SELECT titel FROM books`", "-1/status", "`complete`"},
    };
    g_autoptr(Served) served = served_start("--timeout 100");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = g_strconcat("/api/", CASES[i].route, NULL);
        g_autoptr(Reply) reply =
            served_post(served, path, "{`data`: `library`, %s}", CASES[i].members);
        reply_expect(reply, CASES[i].path, CASES[i].expected);
    }
}

static void test_knowledge(void) {
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) entry = served_ask(served, "GET /api/knowledge/SQL-014", "", NULL);
    reply_expect(entry, "id", "`SQL-014`");
    g_autoptr(Reply) all = served_ask(served, "GET /api/knowledge", "", NULL);
    reply_expect(all, "entries/0/id", "`SQL-001`");
    g_autoptr(Reply) found = served_ask(served, "GET /api/knowledge?q=about%20SQL-014", "", NULL);
    reply_expect(found, "entries/0/id", "`SQL-014`");
    expect_refusal(served_ask(served, "GET /api/knowledge/SQL-%FF", "", NULL), 404, "not_found");
}

static void test_knowledge_folder(void) {
    static const char ENTRY[] =
        "---\nformat: 1\nid: COURSE-001\ntitle: Count from one\nkind: rule\ntopic: style\n"
        "scope: This course\nkeywords: count\nsource: Lecture notes\nplace: Week 1\n---\n\nDo.\n\n"
        "## Wrong\n\n```sql\nSELECT 0;\n```\n\n```text\n0\n```\n\n"
        "## Right\n\n```sql\nSELECT 1;\n```\n\n```text\n1\n```\n";
    g_autofree char *folder = g_dir_make_tmp("sqlattest-XXXXXX", NULL);
    g_autofree char *file = g_build_filename(folder, "count.md", NULL);
    g_assert_true(g_file_set_contents(file, ENTRY, -1, NULL));
    g_autofree char *options = g_strconcat("--knowledge ", folder, NULL);
    g_autoptr(Served) served = served_start(options);
    expect_status(served_ask(served, "GET /api/knowledge/COURSE-001", "", NULL), 200);

    g_assert_no_errno(g_unlink(file));
    g_assert_no_errno(g_rmdir(folder));
    Reply *reply = served_ask(served, "GET /api/knowledge/COURSE-001", "", NULL);
    g_assert_null(strstr(reply->body, folder));
    expect_refusal(reply, 500, "system");
}

static void test_bad_requests(void) {
    static const struct {
        const char *line, *body;
        int status;
        const char *code;
    } CASES[] = {
        {"GET /missing", NULL, 404, "not_found"},
        {"GET /api/run", NULL, 405, "method"},
        {"POST /api/config", "{}", 405, "method"},
        {"POST /api/run", "", 400, "bad_request"},
        {"POST /api/run", "{`data`: ", 400, "bad_request"},
        {"POST /api/run", "[]", 400, "bad_request"},
        {"POST /api/run", "{`data`: `shop`}", 400, "bad_request"},
        {"POST /api/run", "{`data`: `shop`, `sql`: 1}", 400, "bad_request"},
        {"POST /api/run", "{`data`: `shop`, `sql`: `SELECT 1\\u0000 x`}", 400, "bad_request"},
        {"POST /api/run", "{`data`: `shop`, `sql`: ``, `max_rows`: 0}", 400, "bad_request"},
        {"POST /api/run", "{`data`: `zoo`, `sql`: `SELECT 1`}", 400, "bad_request"},
        {"POST /api/model/test", "{`model`: {}}", 400, "bad_request"},
        {"POST /api/gen", "{`data`: `shop`}", 400, "bad_request"},
        {"POST /api/data", "{`files`: []}", 400, "bad_request"},
        {"POST /api/data", "{`files`: [{`name`: `a.csv`, `base64`: `a,b`}]}", 400, "bad_request"},
        {"POST /api/data", "{`files`: [{`name`: `a.sql`, `text`: `CREATE x`}]}", 422, "input"},
        {"POST /api/diagnose", "{`data`: `shop`, `sql`: ``, `history`: [1]}", 400, "bad_request"},
    };
    g_autoptr(Served) served = served_start("");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        expect_refusal(served_ask(served, CASES[i].line, "", CASES[i].body), CASES[i].status,
                       CASES[i].code);

    g_autoptr(Reply) placed =
        served_post(served, "/api/diff",
                    "{`data`: `shop`, `left`: `SELECT 1`, `right`: `SELECT x FROM orders`}");
    reply_expect(placed, "error/file", "`right`");
    reply_expect(placed, "error/start", "7");
}

static void test_requests_name_no_files(void) {
    g_autofree char *folder = g_dir_make_tmp("sqlattest-XXXXXX", NULL);
    g_autofree char *secret = g_build_filename(folder, "secret.csv", NULL);
    g_assert_true(g_file_set_contents(secret, "word\nswordfish\n", -1, NULL));
    g_autoptr(Served) served = served_start("");
    Reply *replies[] = {
        served_post(served, "/api/schema", "{`data`: `%s`}", secret),
        served_post(served, "/api/data", "{`files`: [{`name`: `%s`}]}", secret),
        served_post(served, "/api/data", "{`files`: [{`name`: `%s`, `text`: ``}]}", secret),
        served_post(served, "/api/data", "{`files`: [{`name`: `%s`, `base64`: ``}]}", secret),
        served_post(served, "/api/data",
                    "{`files`: [{`name`: `a.sql`, `text`: `ATTACH '%s/new.db' AS a`}]}", folder),
        served_post(served, "/api/run", "{`data`: `shop`, `sql`: `VACUUM INTO '%s/new.db'`}",
                    folder),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        g_assert_null(strstr(replies[i]->body, "swordfish"));
        reply_free(replies[i]);
    }
    g_assert_no_errno(g_unlink(secret));
    g_assert_no_errno(g_rmdir(folder));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/api/page", test_page);
    g_test_add_func("/api/run", test_run);
    g_test_add_func("/api/data-survives-a-restart", test_data_survives_a_restart);
    g_test_add_func("/api/data-with-no-tables", test_data_with_no_tables);
    g_test_add_func("/api/byte-order-mark", test_byte_order_mark);
    g_test_add_func("/api/knowledge", test_knowledge);
    g_test_add_func("/api/knowledge-folder", test_knowledge_folder);
    g_test_add_func("/api/bad-requests", test_bad_requests);
    g_test_add_func("/api/requests-name-no-files", test_requests_name_no_files);
    g_test_add_func("/api/jobs", test_jobs);
    g_test_add_func("/api/examples", test_each_example_is_faulty_and_its_reference_right);
    return g_test_run();
}
