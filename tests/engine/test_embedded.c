#include "contract.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

static Engine *open_embedded(void) {
    Engine *engine = engine_open_embedded(&(Error){0});
    g_assert_nonnull(engine);
    return engine;
}

static void test_keeps_the_kind_of_each_value(void) {
    g_autoptr(Engine) engine = open_embedded();
    expect_rows(engine, "SELECT 1, 0.1 + 0.2, '', x'', NULL, CAST(x'ff41' AS TEXT), char(97, 0)",
                "1, 0.30000000000000004r, '', x'', NULL, x'ff41', x'6100'");
}

static void test_binds_parameters_by_name(void) {
    g_autoptr(Engine) engine = open_embedded();
    g_autoptr(Arena) arena = arena_new();
    const char *names[] = {"?1", ":a", "$1", ":absent", "?2", "?9"};
    Value values[] = {value_integer(1), value_text("a"),  value_decimal(25, 1),
                      value_integer(4), value_integer(5), value_integer(6)};
    Statement statement = {"SELECT ?, :a, $1, :unbound", names, values, G_N_ELEMENTS(names)};
    Result result = {0};
    engine_run(engine, statement, NO_DEADLINE, arena, &result, &(Error){0});
    g_assert_cmpstr(show_rows(arena, &result), ==, "1, 'a', 2.5r, NULL");
    expect_rows(engine, statement.sql, "NULL, NULL, NULL, NULL");
}

static void test_blames_a_byte(void) {
    g_autoptr(Engine) engine = open_embedded();
    if (sqlite3_libversion_number() >= 3038000)
        g_assert_cmpint(expect_rejected(engine, " /* é */ SELECT nope").span.start, ==, 17);
    g_assert_cmpint(expect_rejected(engine, "SELECT 1; SELECT 2").span.start, ==, 10);
    g_assert_cmpint(expect_rejected(engine, "SELECT abs(1 << 63)").span.start, ==, -1);
    expect_rows(engine, "SELECT 1;; -- the end\n/* really", "1");
    expect_rows(engine, "-- nothing", "");
}

static void test_repeated_statements_see_changes(void) {
    g_autoptr(Engine) engine = open_embedded();
    expect_done(engine, "CREATE TABLE t (a)");
    expect_done(engine, "INSERT INTO t VALUES (1), (2)");
    for (int round = 0; round < 2; round++) {
        expect_rows(engine, "SELECT * FROM t", "1; 2");
        expect_done(engine, "PRAGMA reverse_unordered_selects = ON");
        expect_rows(engine, "SELECT * FROM t", "2; 1");
        expect_done(engine, "PRAGMA reverse_unordered_selects = OFF");
    }
    expect_done(engine, "ALTER TABLE t ADD b DEFAULT 0");
    for (int i = 0; i < 200; i++) {
        g_autofree char *number = g_strdup_printf("%d", i);
        g_autofree char *sql = g_strconcat("SELECT ", number, NULL);
        expect_rows(engine, sql, number);
        expect_rows(engine, "SELECT * FROM t", "1, 0; 2, 0");
    }
}

static void test_enforces_keys_on_request(void) {
    g_autoptr(Engine) engine = open_embedded();
    expect_done(engine, "CREATE TABLE t (id INTEGER PRIMARY KEY, boss REFERENCES t)");
    expect_done(engine, "PRAGMA foreign_keys = ON");
    for (int round = 0; round < 2; round++) {
        expect_rejected(engine, "INSERT INTO t VALUES (1, 2)");
        expect_done(engine, "BEGIN");
        expect_done(engine, "PRAGMA defer_foreign_keys = ON");
        expect_done(engine, "INSERT INTO t VALUES (1, 2)");
        expect_rows(engine, "PRAGMA foreign_key_check", "'t', 1, 't', 0");
        expect_done(engine, "ROLLBACK");
    }
}

static void test_touches_no_file(void) {
    g_autoptr(Engine) engine = open_embedded();
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    expect_rejected(engine, arena_printf(arena, "ATTACH '%s/a.db' AS a", folder));
    expect_rejected(engine, arena_printf(arena, "VACUUM INTO '%s/b.db'", folder));
    expect_rejected(engine, arena_printf(arena, "SELECT load_extension('%s/c')", folder));
    expect_rejected(engine, arena_printf(arena, "PRAGMA temp_store_directory = '%s'", folder));
    expect_rejected(engine, "PRAGMA TEMP_STORE = FILE");
    expect_rejected(engine, "SELECT fts3_tokenizer('simple')");
    g_assert_no_errno(g_rmdir(folder));
}

static void test_caps_memory(void) {
    g_autoptr(Engine) engine = open_embedded();
    expect_contains(expect_rejected(engine, "SELECT zeroblob(1e8)").message, "too large");
    Error error = expect_rejected(engine, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL"
                                          " SELECT i + 1 FROM n)"
                                          " SELECT i, zeroblob(1e6) FROM n ORDER BY -i");
    expect_contains(error.message, "too much memory");
    expect_rows(engine, "SELECT 1", "1");
}

static void test_describes_without_running(void) {
    g_autoptr(Engine) engine = open_embedded();
    g_autoptr(Arena) arena = arena_new();
    create_digits(engine);
    Description description;
    Error error = {0};
    g_assert_true(
        engine_describe(engine, "SELECT d, 1 AS one FROM digit", arena, &description, &error));
    g_assert_true(description.is_query);
    g_assert_cmpint(description.width, ==, 2);
    g_assert_cmpstr(description.names[1], ==, "one");

    const char *others[] = {"DELETE FROM digit RETURNING d",
                            "PRAGMA foreign_keys = ON",
                            "PRAGMA foreign_keys",
                            "EXPLAIN SELECT 1",
                            "BEGIN",
                            ""};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_assert_true(engine_describe(engine, others[i], arena, &description, &error));
        g_assert_false(description.is_query);
    }
    expect_rows(engine, "SELECT COUNT(*) FROM digit", "10");
    expect_rows(engine, "PRAGMA foreign_keys", "0");
    g_assert_false(engine_describe(engine, "SELECT e FROM digit", arena, &description, &error));
    expect_contains(error.message, "no such column");
}

static void test_reads_the_schema_of_a_file(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "shop?.db", NULL);
    Error missing = {0};
    g_assert_null(engine_read_sqlite_schema(arena, path, &missing));
    expect_contains(missing.message, path);

    sqlite3 *db = NULL;
    sqlite3_open(path, &db);
    const char *script = "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, a UNIQUE);"
                         "CREATE VIRTUAL TABLE words USING fts5(word);"
                         "ANALYZE;"
                         "CREATE VIEW v AS SELECT a FROM t -- a remark";
    g_assert_cmpint(sqlite3_exec(db, script, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(db);
    g_assert_cmpstr(engine_read_sqlite_schema(arena, path, &(Error){0}), ==,
                    "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, a UNIQUE);\n"
                    "CREATE VIRTUAL TABLE words USING fts5(word);\n"
                    "CREATE VIEW v AS SELECT a FROM t -- a remark\n;\n");

    Error garbled = {0};
    g_assert_true(g_file_set_contents(path, script, -1, NULL));
    g_assert_null(engine_read_sqlite_schema(arena, path, &garbled));
    expect_contains(garbled.message, "not a database");
    g_remove(path);
    g_assert_no_errno(g_rmdir(folder));
}

static void test_refusals_have_codes(void) {
    g_autoptr(Engine) engine = open_embedded();
    contract_check_error_codes(engine, "42601 42P01 42703 42883 42702 42803 23000", true);
    g_assert_cmpint(expect_rejected(engine, "SELECT 1; SELECT 2").code, ==, ERROR_SECOND_STATEMENT);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/embedded/keeps-the-kind-of-each-value", test_keeps_the_kind_of_each_value);
    g_test_add_func("/embedded/binds-parameters-by-name", test_binds_parameters_by_name);
    g_test_add_func("/embedded/blames-a-byte", test_blames_a_byte);
    g_test_add_func("/embedded/repeated-statements-see-changes",
                    test_repeated_statements_see_changes);
    g_test_add_func("/embedded/enforces-keys-on-request", test_enforces_keys_on_request);
    g_test_add_func("/embedded/touches-no-file", test_touches_no_file);
    g_test_add_func("/embedded/caps-memory", test_caps_memory);
    g_test_add_func("/embedded/describes-without-running", test_describes_without_running);
    g_test_add_func("/embedded/reads-the-schema-of-a-file", test_reads_the_schema_of_a_file);
    g_test_add_func("/embedded/refusals-have-codes", test_refusals_have_codes);
    return g_test_run();
}
