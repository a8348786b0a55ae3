/* The sandbox: what it refuses, its limits, and its JSON. */
#include "sample.h"

static const char SCHEMA[] = "CREATE TABLE t (a INTEGER PRIMARY KEY, b TEXT);"
                             "INSERT INTO t VALUES (1, 'NULL'), (2, NULL), (3, 'c');";
#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

static DataSet *open_sample(Arena *arena) {
    return sample_open(arena, SQLITE, SCHEMA, NULL, NULL, &(Error){0});
}

static void test_only_reading_is_allowed(void) {
    static const char *const FORBIDDEN[] = {
        "DELETE FROM t",
        "WITH x AS (SELECT 1) DELETE FROM t",
        "WITH x AS (SELECT 9) INSERT INTO t (a) SELECT * FROM x RETURNING a",
        "SELECT 1; DELETE FROM t",
        "ATTACH ':memory:' AS other",
        "/* why not */ PRAGMA query_only = OFF",
        "EXPLAIN PRAGMA query_only = OFF",
        "SELECT * FROM pragma_database_list",
        "VACUUM INTO 'copy.db'",
        "SELECT load_extension('none')",
        "CREATE TEMP TABLE u (a)",
        "BEGIN",
    };
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DataSet) data = open_sample(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(FORBIDDEN); i++) {
        g_test_message("%s", FORBIDDEN[i]);
        g_assert_cmpint(data_run(data, arena, FORBIDDEN[i], (RunLimits){0}).status, ==,
                        RUN_FORBIDDEN);
    }
    g_assert_cmpstr(sample_rows(data, arena, "```sql\nSELECT count(*) FROM t\n```\n"), ==, "3");
    g_assert_cmpstr(sample_rows(data, arena, "SELECT value FROM json_each('[4]');; -- end"), ==,
                    "4");
}

static void test_errors_have_a_place(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DataSet) data = open_sample(arena);
    Run run = data_prepare(data, arena, "-- x\nSELECT nope FROM t");
    g_assert_cmpint(run.status, ==, RUN_REJECTED);
    g_assert_cmpstr(run.message, ==, "no such column: nope");
    g_assert_cmpstr(run.code, ==, "SQLITE_ERROR");
    g_assert_cmpint(run.offset, ==, 12);

    const char *overflow = "SELECT abs(-9223372036854775807 - a) AS big FROM t";
    g_assert_cmpstr(data_prepare(data, arena, overflow).result.names[0], ==, "big");
    g_assert_cmpint(data_run(data, arena, overflow, (RunLimits){0}).status, ==, RUN_FAILED);
    g_assert_cmpint(data_run(data, arena, "SELECT :x", (RunLimits){0}).status, ==, RUN_UNSUPPORTED);
    g_assert_cmpint(data_run(data, arena, " -- none", (RunLimits){0}).status, ==, RUN_REJECTED);
}

static void test_each_limit_has_its_status(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DataSet) data = open_sample(arena);
    Run run = data_run(data, arena, ENDLESS "SELECT i FROM n", (RunLimits){.rows = 7});
    g_assert_cmpint(run.status, ==, RUN_CUT_SHORT);
    g_assert_cmpint(run.result.rows.count, ==, 7);
    g_assert_cmpint(run.total, ==, -1);
    g_assert_cmpint(
        data_run(data, arena, "SELECT a FROM t", (RunLimits){.rows = 1, .count = true}).total, ==,
        3);
    g_assert_cmpint(data_run(data, arena, "SELECT a FROM t", (RunLimits){.rows = 3}).status, ==,
                    RUN_DONE);

    run = data_run(data, arena, ENDLESS "SELECT count(*) FROM n",
                   (RunLimits){deadline_after(0.05, NULL)});
    g_assert_cmpint(run.status, ==, RUN_TIMED_OUT);
    atomic_bool cancelled = true;
    run = data_run(data, arena, ENDLESS "SELECT count(*) FROM n",
                   (RunLimits){{.cancelled = &cancelled}});
    g_assert_cmpint(run.status, ==, RUN_CANCELLED);

    static const char *const GREEDY[] = {ENDLESS "SELECT i, randomblob(9999) FROM n ORDER BY 2",
                                         ENDLESS "SELECT randomblob(99999) FROM n",
                                         "SELECT randomblob(99999999)"};
    for (size_t i = 0; i < G_N_ELEMENTS(GREEDY); i++)
        g_assert_cmpint(data_run(data, arena, GREEDY[i], (RunLimits){.mebibytes = 4}).status, ==,
                        RUN_OUT_OF_MEMORY);
    g_assert_cmpstr(sample_rows(data, arena, "SELECT count(*) FROM t"), ==, "3");
}

static void *run_greedily(void *mebibytes) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DataSet) data = open_sample(arena);
    const char *sql = ENDLESS "SELECT length(max(b)) FROM"
                              " (SELECT DISTINCT randomblob(9999) b FROM n LIMIT 1000)";
    RunLimits limits = {.mebibytes = GPOINTER_TO_INT(mebibytes)};
    return GINT_TO_POINTER(data_run(data, arena, sql, limits).status);
}

static void test_threads_have_their_own_limits(void) {
    GThread *threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = g_thread_new("query", run_greedily, GINT_TO_POINTER(i % 2 ? 2 : 24));
    for (int i = 0; i < 4; i++)
        g_assert_cmpint(GPOINTER_TO_INT(g_thread_join(threads[i])), ==,
                        i % 2 ? RUN_OUT_OF_MEMORY : RUN_DONE);
}

static void test_json_keeps_values_apart(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DataSet) data = open_sample(arena);
    Run run = data_run(data, arena,
                       "SELECT 'NULL', NULL, 9007199254740991, -9007199254740993, x'00ff', ''",
                       (RunLimits){0});
    json_auto_t *json = run_to_json(&run);
    g_autofree char *rows = json_dumps(json_object_get(json, "rows"), JSON_COMPACT);
    g_assert_cmpstr(rows, ==,
                    "[[\"NULL\",null,9007199254740991,{\"integer\":\"-9007199254740993\"},{"
                    "\"blob\":\"00ff\"},\"\"]]");
    g_assert_cmpstr(json_string_value(json_object_get(json, "status")), ==, "done");
}

static void test_other_dialects_run_on_the_evaluator(void) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    g_autoptr(DataSet) postgres = sample_open(
        arena, POSTGRES,
        "CREATE TABLE T (id serial PRIMARY KEY, price numeric(5,2), ok boolean, day date);\n"
        "INSERT INTO t (price, ok, day) VALUES (1.50, TRUE, DATE '2024-03-05'), (-2, 'f', NULL);",
        NULL, NULL, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_null(strstr(data_schema(postgres)->text, "1.50"));
    g_assert_cmpstr(sample_rows(postgres, arena, "SELECT id, price, day + 1 FROM t WHERE ok"), ==,
                    "1,1.50,'2024-03-06'");
    g_assert_cmpstr(sample_rows(postgres, arena, "SELECT id FROM t ORDER BY day DESC"), ==, "2;1");
    g_assert_cmpint(data_run(postgres, arena, "SELECT 1 / (id - 1) FROM t", (RunLimits){0}).status,
                    ==, RUN_FAILED);
    g_assert_cmpint(data_prepare(postgres, arena, "SELECT nope FROM t").offset, ==, 7);

    g_autoptr(DataSet) mysql = sample_open(arena, MYSQL, NULL, "t.csv", "a,b\n7,Ann\n", &error);
    g_assert_cmpstr(sample_rows(mysql, arena, "SELECT a / 2 FROM t WHERE b = 'ANN'"), ==, "3.5000");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/run/only-reading-is-allowed", test_only_reading_is_allowed);
    g_test_add_func("/run/errors-have-a-place", test_errors_have_a_place);
    g_test_add_func("/run/each-limit-has-its-status", test_each_limit_has_its_status);
    g_test_add_func("/run/threads-have-their-own-limits", test_threads_have_their_own_limits);
    g_test_add_func("/run/json-keeps-values-apart", test_json_keeps_values_apart);
    g_test_add_func("/run/other-dialects-run-on-the-evaluator",
                    test_other_dialects_run_on_the_evaluator);
    return g_test_run();
}
