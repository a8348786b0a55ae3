#include "contract.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

/* The ODBC address of a test server. It ends with the password. */
static char *through_driver(const char *driver, const TestServer *server) {
    g_autoptr(GUri) uri = g_uri_parse(test_server_address(server), G_URI_FLAGS_HAS_PASSWORD, NULL);
    return g_strdup_printf("odbc:%s;Server=%s;Port=%d;UID=%s;PWD=%s", driver, g_uri_get_host(uri),
                           g_uri_get_port(uri), g_uri_get_user(uri), g_uri_get_password(uri));
}

static void test_leaves_a_sqlite_file_alone(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const char *path = arena_printf(arena, "%s/shop.db", folder);
    sqlite3 *db = NULL;
    sqlite3_open(path, &db);
    sqlite3_exec(db, "CREATE TABLE digit (other)", NULL, NULL, NULL);
    sqlite3_close(db);

    Engine *engine = expect_open(arena_printf(arena, "odbc:Driver=SQLite3;Database=%s", path));
    g_assert_cmpint(engine_dialect(engine)->id, ==, SQLITE);
    create_digits(engine);
    expect_reset(engine);
    engine_close(engine);
    g_assert_cmpstr(engine_read_sqlite_schema(arena, path, &(Error){0}), ==,
                    "CREATE TABLE digit (other);\n");
    g_remove(path);
    g_assert_no_errno(g_rmdir(folder));
}

static void test_names_a_missing_driver(void) {
    Error error = expect_no_open("odbc:Driver=NoSuchDriver;PWD=hush");
    expect_contains(error.message, "NoSuchDriver");
    g_assert_null(strstr(error.message, "hush"));
}

static void test_reads_each_type(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    expect_rows(engine,
                "SELECT 1 < 2, 1.50, 0.1::float8 + 0.2, '\\x00ff'::bytea, NULL, 'a'::char(2)",
                "1, 1.50d, 0.30000000000000004r, x'00ff', NULL, 'a '");
    g_autofree char *letters = g_strnfill(10000, 'a');
    g_autofree char *quoted = g_strdup_printf("'%s'", letters);
    expect_rows(engine, "SELECT repeat('a', 10000)", quoted);
}

static void test_leaves_other_tables_alone(const void *address) {
    g_autoptr(Engine) observer = expect_open(address);
    contract_check_isolation(address, observer, "public.digit", COUNT_SCRATCH_SCHEMAS);
}

static void test_mends_a_lost_session(const void *address) {
    contract_check_lost_session(address, "SELECT pg_terminate_backend(pg_backend_pid())");
}

static void test_clears_up_on_postgres(const void *address) {
    contract_check_sweep(address, address, COUNT_SCRATCH_SCHEMAS,
                         "SELECT pg_terminate_backend(pg_backend_pid())");
}

static void test_clears_up_on_mariadb(const void *address) {
    contract_check_sweep(address, address, COUNT_SCRATCH_SCHEMAS, "KILL CONNECTION_ID()");
}

static void test_finds_the_password(const void *address) {
    g_auto(GStrv) parts = g_strsplit(address, ";PWD=", 2);
    g_setenv("SQLATTEST_ODBC_PASSWORD", parts[1], true);
    engine_close(expect_open(parts[0]));
    g_unsetenv("SQLATTEST_ODBC_PASSWORD");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(TestServer) postgres_server = test_server_start("postgres");
    g_autoptr(TestServer) mariadb_server = test_server_start("mariadb");
    g_autofree char *postgres =
        through_driver("Driver=PostgreSQL Unicode;Database=postgres", postgres_server);
    g_autofree char *mariadb = through_driver("Driver=MariaDB Unicode", mariadb_server);

    contract_add("/odbc/sqlite", "odbc:Driver=SQLite3;Database=:memory:");
    contract_add("/odbc/postgres", postgres);
    contract_add("/odbc/mariadb", mariadb);
    g_test_add_func("/odbc/leaves-a-sqlite-file-alone", test_leaves_a_sqlite_file_alone);
    g_test_add_func("/odbc/names-a-missing-driver", test_names_a_missing_driver);
    g_test_add_data_func("/odbc/reads-each-type", postgres, test_reads_each_type);
    g_test_add_data_func("/odbc/leaves-other-tables-alone", postgres,
                         test_leaves_other_tables_alone);
    g_test_add_data_func("/odbc/mends-a-lost-session", postgres, test_mends_a_lost_session);
    g_test_add_data_func("/odbc/postgres/clears-up-after-a-kill", postgres,
                         test_clears_up_on_postgres);
    g_test_add_data_func("/odbc/mariadb/clears-up-after-a-kill", mariadb,
                         test_clears_up_on_mariadb);
    g_test_add_data_func("/odbc/finds-the-password", postgres, test_finds_the_password);
    return g_test_run();
}
