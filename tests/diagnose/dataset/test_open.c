/* Opening scripts and databases, and describing them. */
#include "sample.h"

#include "base/source.h"
#include "diagnose/dataset/describe.h"
#include "engine/drivers/engine.h"
#include "sql/evaluator/eval.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

static const char SCHEMA[] = "-- Pets\nCREATE TABLE t (a INTEGER PRIMARY KEY, b TEXT UNIQUE);";
static const char DUMP[] =
    "PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n"
    "CREATE TABLE t (a INTEGER PRIMARY KEY AUTOINCREMENT, b TEXT);\n"
    "INSERT INTO t VALUES(1,replace('x;\\ny','\\n',char(10)));\n"
    "DELETE FROM sqlite_sequence;\nINSERT INTO sqlite_sequence VALUES('t',1);\n"
    "ANALYZE sqlite_schema;\nINSERT INTO sqlite_stat1 VALUES('t',NULL,'1');\n"
    "CREATE VIEW v AS SELECT a FROM t;\nCOMMIT;\n";

static void test_a_dump_is_schema_and_data(void) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    g_autoptr(DataSet) alone = sample_open(arena, SQLITE, DUMP, NULL, NULL, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_true(data_has_rows(alone));
    g_assert_cmpstr(sample_rows(alone, arena, "SELECT * FROM v"), ==, "1");
    g_assert_null(strstr(data_schema(alone)->text, "INSERT"));

    g_autoptr(DataSet) both = sample_open(arena, SQLITE, SCHEMA, "dump", DUMP, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_cmpstr(sample_rows(both, arena, "SELECT * FROM v"), ==, "1");
    assert_contains(data_schema(both)->text, "UNIQUE");

    g_autoptr(DataSet) bare = sample_open(arena, SQLITE, SCHEMA, NULL, NULL, &error);
    g_assert_false(data_has_rows(bare));
    g_assert_cmpstr(data_schema(bare)->text, ==, SCHEMA);
}

static void test_bad_scripts_are_refused(void) {
    static const char *const CASES[][2] = {
        {"ATTACH ':memory:' AS other;", "ATTACH is not allowed"},
        {"VACUUM INTO 'copy.db';", "VACUUM is not allowed"},
        {"PRAGMA writable_schema = ON;", "PRAGMA is not allowed"},
        {"INSERT INTO t VALUES (1, load_extension('none'));", "extension is not allowed"},
        {".import pets.csv t", "sqlite3 shell"},
        {"INSERT INTO t VALUES (1, 'a');\nINSERT INTO t VALUES (1, 'b');", "UNIQUE constraint"},
        {"CREATE TABLE t (b TEXT, a INTEGER);", "in another order"},
        {"INSERT INTO t VALUES (1, 'a'", "incomplete input"},
        {"INSERT INTO t\u00A0VALUES (1, 'a');", "not an ordinary space"},
        {"INSERT INTO t VALUES (1, \u2018a b\u2019);", "punctuation"},
        {"```INSERT INTO t VALUES (1, 'a')```", "unrecognized token"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        Error error = {0};
        g_assert_null(sample_open(arena, SQLITE, SCHEMA, "rows.sql", CASES[i][0], &error));
        assert_contains(error.message, CASES[i][1]);
        g_assert_cmpstr(error.source->name, ==, "rows.sql");
    }
}

static void test_loading_has_limits(void) {
    g_autoptr(Arena) arena = arena_new();
    DataSetup setup = {.schema = data_file_of_text(
                           "big.sql", "CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL"
                                      " SELECT i + 1 FROM n) SELECT randomblob(999) FROM n"),
                       .mebibytes = 4};
    Error memory = {0};
    g_assert_null(data_open(arena, &setup, &memory));
    assert_contains(memory.message, "4 MiB");
    setup.mebibytes = 0;
    setup.deadline = deadline_after(0.02, NULL);
    Error time = {0};
    g_assert_null(data_open(arena, &setup, &time));
    assert_contains(time.message, "time ran out");
}

static void test_a_huge_value_is_refused(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *text = g_strnfill((16 << 20) + 1, 'x');
    const char *rows = arena_printf(arena, "INSERT INTO t VALUES ('%s', 1)", text);
    Error error = {0};
    g_assert_null(
        sample_open(arena, POSTGRES, "CREATE TABLE t (a text, b int)", "rows.sql", rows, &error));
    assert_contains(error.message, "a value over the limit of 16 MiB");
}

static void test_a_later_foreign_script_is_blamed(void) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    g_assert_null(sample_open(arena, POSTGRES, "CREATE TABLE t (a int);\n", "more.sql",
                              "INSERT INTO t\nVALUES (1);\nCREATE TABLE (b int);", &error));
    g_assert_cmpstr(error.source->name, ==, "more.sql");
    g_assert_cmpint(source_position(error.source, error.span.start).line, ==, 3);
}

/* The name and checksum of each file. */
static char *fingerprint(const char *folder) {
    GString *out = g_string_new(NULL);
    static const char *const ENDINGS[] = {"", "-wal", "-shm", "-journal"};
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        g_autofree char *path = g_strconcat(folder, "/my pets?.db", ENDINGS[i], NULL);
        g_autofree char *bytes = NULL;
        size_t size = 0;
        g_autofree char *sum =
            g_file_get_contents(path, &bytes, &size, NULL)
                ? g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)bytes, size)
                : NULL;
        g_string_append_printf(out, "%s=%s ", ENDINGS[i], sum ? sum : "none");
    }
    return g_string_free(out, false);
}

/* `left` is what a crash or a copy left beside the database. */
static void check_database_is_untouched(const char *mode, const char *left) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *folder = g_dir_make_tmp("data-XXXXXX", NULL);
    const char *path = arena_printf(arena, "%s/my pets?.db", folder);
    sqlite3 *db = NULL;
    sqlite3_open(path, &db);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, *left != '\0', NULL);
    sqlite3_exec(db,
                 arena_printf(arena, "PRAGMA journal_mode = %s; %s INSERT INTO t VALUES (1, 'a')",
                              mode, SCHEMA),
                 NULL, NULL, NULL);
    sqlite3_close(db);
    if (!strstr(left, "-shm"))
        g_remove(arena_printf(arena, "%s-shm", path));
    g_autofree char *before = fingerprint(folder);

    for (int adds = 0; adds < 2; adds++) {
        DataSetup setup = {.schema = {path}};
        if (adds)
            LIST_PUSH(arena, &setup.files, data_file_of_text("t.csv", "a,b\n2,b\n"));
        Error error = {0};
        g_autoptr(DataSet) data = data_open(arena, &setup, &error);
        g_assert_cmpstr(error.message, ==, "");
        g_assert_cmpstr(sample_rows(data, arena, "SELECT a FROM t ORDER BY b"), ==,
                        adds ? "1;2" : "1");
    }
    assert_contains(engine_read_sqlite_schema(arena, path, &(Error){0}), "CREATE TABLE t");
    g_autofree char *after = fingerprint(folder);
    g_assert_cmpstr(after, ==, before);
    g_remove(arena_printf(arena, "%s-shm", path));
    g_remove(arena_printf(arena, "%s-wal", path));
    g_remove(path);
    g_assert_cmpint(g_rmdir(folder), ==, 0);
}

static void test_databases_are_untouched(void) {
    check_database_is_untouched("DELETE", "");
    check_database_is_untouched("WAL", "");
    check_database_is_untouched("WAL", "-wal");
    check_database_is_untouched("WAL", "-wal -shm");
}

static void test_a_database_in_memory(void) {
    g_autoptr(Arena) arena = arena_new();
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    sqlite3_exec(db, DUMP, NULL, NULL, NULL);
    sqlite3_exec(db, "CREATE VIRTUAL TABLE f USING fts5(x); INSERT INTO f VALUES ('cat')", NULL,
                 NULL, NULL);
    sqlite3_int64 size = 0;
    unsigned char *image = sqlite3_serialize(db, "main", &size, 0);
    DataFile file = {"pets.db", arena_copy(arena, image, size), size};
    sqlite3_free(image);
    sqlite3_close(db);

    Error error = {0};
    DataSetup setup = {.schema = data_file_of_text("schema.sql", SCHEMA), .files = {&file, 1}};
    g_autoptr(DataSet) data = data_open(arena, &setup, &error);
    g_assert_cmpstr(sample_rows(data, arena, "SELECT a, x FROM t, f('cat')"), ==, "1,'cat'");
    g_assert_cmpstr(data_schema(data)->text, ==, SCHEMA);

    g_autoptr(GBytes) saved = data_to_image(data);
    DataSetup in_place = {
        .schema = {"saved", g_bytes_get_data(saved, NULL), g_bytes_get_size(saved), true}};
    for (int adds = 0; adds < 2; adds++) {
        g_autoptr(DataSet) again = data_open(arena, &in_place, &error);
        g_assert_cmpstr(sample_rows(again, arena, "SELECT a FROM v"), ==, adds ? "1;2" : "1");
        LIST_PUSH(arena, &in_place.files, data_file_of_text("t.csv", "a\n2\n"));
    }

    setup.schema = data_file_of_text("schema.sql", "CREATE TABLE t (a, c)");
    g_assert_null(data_open(arena, &setup, &error));
    assert_contains(error.message, "no column `c`");
    file.size -= 100;
    error = (Error){0};
    g_assert_null(data_open(arena, &(DataSetup){.schema = file}, &error));
    assert_contains(error.message, "cut short");
    file.size = 200;
    error = (Error){0};
    g_assert_null(data_open(arena, &(DataSetup){.schema = file}, &error));
    assert_contains(error.message, "malformed");
}

static void test_description(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DataSet) data = sample_open(
        arena, SQLITE, SCHEMA, "rows.sql",
        "CREATE TABLE u (x INT NOT NULL REFERENCES t); CREATE VIEW v AS SELECT 1 AS one;"
        "INSERT INTO u VALUES (4), (5), (6)",
        &(Error){0});
    DataDescription description = data_describe(data, arena, 2, (Deadline){0});
    g_assert_true(description.tables.items[0].columns.items[0].primary_key);
    g_assert_true(description.tables.items[0].columns.items[1].unique);
    g_assert_true(description.tables.items[2].is_view);
    json_auto_t *json = data_description_to_json(&description);
    g_autofree char *text =
        json_dumps(json_array_get(json_object_get(json, "tables"), 1), JSON_COMPACT);
    g_assert_cmpstr(
        g_strdelimit(text, "\"", '\''), ==,
        "{'name':'u','view':false,'rows':3,'columns':[{'name':'x','type':'INT',"
        "'not_null':true,'primary_key':false,'unique':false}],'foreign_keys':[{'columns':"
        "['x'],'table':'t','references':['a']}],'sample':{'columns':['x'],'rows':[[4],[5]]}}");
}

static void test_to_a_database_and_back(void) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    g_autoptr(DataSet) data = sample_open(arena, SQLITE, SCHEMA, "t.csv", "a,b\n1,x\n2,\n", &error);
    Schema *schema = schema_load(arena, data_dialect(data), data_schema(data), &error);
    bind_source(schema, source_from_text(arena, "q", "SELECT b FROM t WHERE a = :id"), &error);
    g_assert_true(schema_close(schema, &error));
    Database database = {0};
    g_assert_false(data_to_database(data, arena, schema, 1, &database, &(Error){0}));
    g_assert_true(data_to_database(data, arena, schema, 2, &database, &error));
    database_rows(&database, schema->parameters).items[0][0] = value_integer(2);
    g_autoptr(DataSet) again = data_of_database(arena, &database, NULL, &error);
    g_assert_cmpstr(sample_rows(again, arena, "SELECT * FROM t WHERE a <= :id"), ==,
                    "1,'x';2,NULL");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/open/a-dump-is-schema-and-data", test_a_dump_is_schema_and_data);
    g_test_add_func("/open/bad-scripts-are-refused", test_bad_scripts_are_refused);
    g_test_add_func("/open/loading-has-limits", test_loading_has_limits);
    g_test_add_func("/open/a-huge-value-is-refused", test_a_huge_value_is_refused);
    g_test_add_func("/open/a-later-foreign-script-is-blamed",
                    test_a_later_foreign_script_is_blamed);
    g_test_add_func("/open/databases-are-untouched", test_databases_are_untouched);
    g_test_add_func("/open/a-database-in-memory", test_a_database_in_memory);
    g_test_add_func("/open/description", test_description);
    g_test_add_func("/open/to-a-database-and-back", test_to_a_database_and_back);
    return g_test_run();
}
