/* Comparisons whose sides have their own schema, dialect or engine. */
#include "base/source.h"
#include "reason/diff/diff.h"

#define TABLE "CREATE TABLE t (a int NOT NULL, b int);"

static Side side(Arena *arena, DialectId dialect, const char *schema, const char *query) {
    return (Side){dialect_get(dialect), source_from_text(arena, "schema", schema),
                  source_from_text(arena, "query", query)};
}

static Diff compare(Arena *arena, Side left, Side right) {
    Error error = {0};
    g_autoptr(Workspace) workspace =
        workspace_open(arena, &(Setup){{left, right}, .seed = 1}, &error);
    g_assert_cmpstr(error.message, ==, "");
    Diff diff = {0};
    g_assert_true(diff_run(workspace, &(DiffOptions){.databases = 600}, &diff, &error));
    return diff;
}

static void test_a_view_that_changed(void) {
    g_autoptr(Arena) arena = arena_new();
    Diff diff = compare(
        arena, side(arena, SQLITE, TABLE "CREATE VIEW v AS SELECT a FROM t", "SELECT a FROM v"),
        side(arena, SQLITE, TABLE "CREATE VIEW v AS SELECT a FROM t WHERE b IS NOT 731",
             "SELECT a FROM v"));
    g_assert_cmpint(diff.verdict, ==, VERDICT_DIFFER);
    g_assert_nonnull(strstr(diff.example.inserts, "731"));
    g_assert_cmpint(diff.results[0].rows.count, ==, 1);
    g_assert_cmpint(diff.results[1].rows.count, ==, 0);
    g_assert_true(g_str_has_prefix(diff.replayed_on, "SQLite"));
}

static void test_two_dialects(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *halves = "SELECT a / 2 FROM t";
    Diff diff =
        compare(arena, side(arena, SQLITE, TABLE, halves), side(arena, MYSQL, TABLE, halves));
    g_assert_cmpint(diff.verdict, ==, VERDICT_DIFFER);
    g_assert_cmpint(database_size(&diff.example.database), ==, 1);
    g_assert_null(diff.replayed_on);
    diff = compare(arena, side(arena, SQLITE, TABLE, halves), side(arena, POSTGRES, TABLE, halves));
    g_assert_cmpint(diff.verdict, ==, VERDICT_UNKNOWN);
}

static void test_only_rows_that_both_schemas_take(void) {
    g_autoptr(Arena) arena = arena_new();
    Diff diff = compare(
        arena, side(arena, SQLITE, TABLE, "SELECT a FROM t"),
        side(arena, SQLITE, "CREATE TABLE t (a int CHECK (a > 0))", "SELECT a FROM t WHERE a > 0"));
    g_assert_cmpint(diff.verdict, ==, VERDICT_UNKNOWN);
}

static void test_a_side_with_no_plan(void) {
    g_autoptr(Arena) arena = arena_new();
    Diff diff = compare(arena, side(arena, POSTGRES, TABLE, "SELECT a FROM t WHERE a > $1"),
                        side(arena, SQLITE, TABLE,
                             "SELECT json_extract(json_array(b), '$[0]') FROM t WHERE a > $1"));
    g_assert_cmpint(diff.verdict, ==, VERDICT_DIFFER);
    g_assert_cmpint(database_size(&diff.example.database), ==, 1);
}

static void test_an_engine_for_each(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Engine) engine = engine_open_embedded(&(Error){0});
    Side right = {.query = source_from_text(arena, "right", "SELECT b FROM t"), .engine = engine};
    Diff diff = compare(arena, side(arena, SQLITE, TABLE, "SELECT a FROM t"), right);
    g_assert_cmpint(diff.verdict, ==, VERDICT_DIFFER);
    Result loaded = {0};
    g_assert_cmpint(engine_run(engine, (Statement){"SELECT b FROM t"}, (Deadline){0}, arena,
                               &loaded, &(Error){0}),
                    ==, ENGINE_DONE);
    g_assert_cmpint(loaded.rows.count, ==, 1);
    g_assert_true(result_equal(&loaded, &diff.results[1], COMPARE_BAG));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sides/a-view-that-changed", test_a_view_that_changed);
    g_test_add_func("/sides/two-dialects", test_two_dialects);
    g_test_add_func("/sides/only-rows-that-both-schemas-take",
                    test_only_rows_that_both_schemas_take);
    g_test_add_func("/sides/a-side-with-no-plan", test_a_side_with_no_plan);
    g_test_add_func("/sides/an-engine-for-each", test_an_engine_for_each);
    return g_test_run();
}
