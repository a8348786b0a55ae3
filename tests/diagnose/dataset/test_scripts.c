/* Several scripts together: in any order, given twice, or of another dialect. */
#include "sample.h"

#define CREATE "CREATE TABLE t (a INT, b TEXT);\n"
#define IF_NEEDED "CREATE TABLE IF NOT EXISTS t (a INT, b TEXT);\n"
#define ROWS "INSERT INTO t VALUES (1, 'x'), (2, 'y');\n"
#define MORE "INSERT INTO t VALUES (4, 'z');\n"

static const DialectId DIALECTS[] = {SQLITE, POSTGRES, MYSQL};

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the scripts are joined from these pieces */
static void test_rows_are_loaded_once_in_any_order(void) {
    const struct {
        const char *const *files;
        const char *sum;
    } CASES[] = {
        {FILES("a.sql", ROWS, "b.sql", CREATE), "3"},
        {FILES("schema.sql", ROWS, "b.sql", CREATE), "3"},
        {FILES("a.sql", ROWS "DROP TABLE IF EXISTS t;" CREATE), "3"},
        {FILES("a.sql", "CREATE INDEX i ON t (a);", "b.sql", ROWS, "c.sql", CREATE), "3"},
        {FILES("a.sql", "UPDATE t SET a = a * 10;", "b.sql", ROWS, "c.sql", CREATE), "30"},
        {FILES("a.sql", "INSERT INTO t SELECT n, 'x' FROM u;", "b.sql", "INSERT INTO u VALUES (5);",
               "c.sql", CREATE "CREATE TABLE u (n INT);"),
         "5"},
        {FILES("schema.sql", CREATE MORE, "a.sql", "DELETE FROM t;", "b.sql", ROWS), "3"},
        {FILES("a.sql", CREATE ROWS, "b.sql", CREATE ROWS), "3"},
        {FILES("schema.sql", CREATE, "a.sql", ROWS, "b.sql", MORE, "c.sql", ROWS), "7"},
        {FILES("a.sql", IF_NEEDED ROWS, "b.sql", IF_NEEDED MORE), "7"},
        {FILES("a.sql", CREATE ROWS, "b.sql",
               "DROP TABLE t; CREATE TABLE t (a INT); INSERT INTO t VALUES (9);"),
         "9"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        for (size_t d = 0; d < G_N_ELEMENTS(DIALECTS); d++) {
            g_autoptr(Arena) arena = arena_new();
            g_test_message("case %zu in %s", i, dialect_get(DIALECTS[d])->name);
            g_assert_cmpstr(sample_load(arena, DIALECTS[d], CASES[i].files, "SELECT sum(a) FROM t"),
                            ==, CASES[i].sum);
        }
    }
}

static void test_two_versions_are_refused(void) {
    const struct {
        const char *const *files;
        const char *message;
    } CASES[] = {
        {FILES("a.sql", CREATE ROWS, "b.sql", "CREATE TABLE t (a TEXT, b TEXT);" ROWS),
         "different definitions of `t`"},
        {FILES("schema.sql", CREATE ROWS, "b.sql",
               "CREATE TABLE IF NOT EXISTS t (a INT NOT NULL, b TEXT);" MORE),
         "different definitions of `t`"},
        {FILES("schema.sql", CREATE "CREATE VIEW v AS SELECT a FROM t;", "b.sql",
               "CREATE VIEW v AS SELECT b FROM t;"),
         "different definitions of `v`"},
        {FILES("a.sql", CREATE ROWS, "b.sql", CREATE MORE), "both create and fill `t`"},
        {FILES("a.sql", IF_NEEDED ROWS, "b.sql", IF_NEEDED ROWS MORE), "mostly the same rows"},
        {FILES("schema.sql", CREATE, "a.sql", ROWS, "b.sql",
               "insert into t values (1,'x'); insert into t values (2,'Y');"),
         "mostly the same rows"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        for (size_t d = 0; d < G_N_ELEMENTS(DIALECTS); d++) {
            g_autoptr(Arena) arena = arena_new();
            g_test_message("case %zu in %s", i, dialect_get(DIALECTS[d])->name);
            assert_contains(sample_refusal(arena, DIALECTS[d], CASES[i].files), CASES[i].message);
        }
    }
}

static void test_a_dump_must_agree_with_the_schema(void) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_cmpstr(
        sample_load(arena, SQLITE,
                    FILES("schema.sql", CREATE, "a.sql",
                          "CREATE TABLE IF NOT EXISTS \"t\" (a INTEGER, b VARCHAR(9));" ROWS),
                    "SELECT sum(a) FROM t"),
        ==, "3");
    static const char *const OTHERS[] = {"CREATE TABLE t (a TEXT, b TEXT);",
                                         "CREATE TABLE t (a INT, b TEXT DEFAULT 'x');",
                                         "CREATE TABLE IF NOT EXISTS t (b TEXT, a INT);"};
    for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++)
        assert_contains(
            sample_refusal(arena, SQLITE, FILES("schema.sql", CREATE, "a.sql", OTHERS[i])),
            "was created before");
}

static void test_another_dialect_is_named(void) {
    static const char *const KEYS[] = {"SERIAL PRIMARY KEY", "bigserial NOT NULL",
                                       "INT AUTO_INCREMENT PRIMARY KEY", "INT IDENTITY(1, 1)",
                                       "INT NOT NULL AUTO_INCREMENT"};
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        const char *schema = arena_printf(arena, "CREATE TABLE t (id %s, b TEXT);", KEYS[i]);
        assert_contains(
            sample_refusal(arena, SQLITE,
                           FILES("schema.sql", schema, "a.sql", "INSERT INTO t (b) VALUES ('x')")),
            "--dialect");
        assert_contains(
            sample_refusal(arena, SQLITE, FILES("schema.sql", schema, "t.csv", "b\nx\n")),
            "--dialect");
    }
    g_assert_cmpstr(sample_load(arena, SQLITE,
                                FILES("a.sql", "CREATE TABLE t (a SERIAL, b TEXT);" ROWS),
                                "SELECT sum(a) FROM t"),
                    ==, "3");
    assert_contains(
        sample_refusal(arena, SQLITE, FILES("a.sql", "-- MySQL dump 10.13\n" CREATE ROWS)),
        "--dialect mysql");
    assert_contains(
        sample_refusal(arena, MYSQL, FILES("a.sql", "--\n-- PostgreSQL database dump\n" CREATE)),
        "--dialect postgres");
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scripts/rows-are-loaded-once-in-any-order",
                    test_rows_are_loaded_once_in_any_order);
    g_test_add_func("/scripts/two-versions-are-refused", test_two_versions_are_refused);
    g_test_add_func("/scripts/a-dump-must-agree-with-the-schema",
                    test_a_dump_must_agree_with_the_schema);
    g_test_add_func("/scripts/another-dialect-is-named", test_another_dialect_is_named);
    return g_test_run();
}
