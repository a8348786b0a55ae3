#include "contract.h"

static void test_reads_each_type(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    expect_rows(engine, "SELECT 1 < 2, 1.50, 0.1e0 + 0.2e0, x'5c4100ff', CAST('a' AS CHAR(3))",
                "1, 1.50d, 0.30000000000000004r, x'5c4100ff', 'a  '");
    expect_rows(engine, "SELECT CAST('2024-03-05 14:30:00' AS TIMESTAMP WITH TIME ZONE)",
                "'2024-03-05 14:30:00+00'");
}

static void test_behaves_like_postgres(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    expect_done(engine, "CREATE TABLE t (\"word\" TEXT, \"Word\" INT)");
    expect_contains(expect_rejected(engine, "SELECT 1 AS \"é\"").message, "ASCII");
    expect_done(engine, "INSERT INTO t (word) VALUES ('a '), (NULL), ('a'), ('é\\')");
    expect_rows(engine, "SELECT DISTINCT word FROM t ORDER BY 1", "'a'; 'a '; 'é\\'; NULL");
    expect_rows(engine, "SELECT word FROM t ORDER BY 1 DESC LIMIT 1", "NULL");
    expect_rows(engine, "SELECT 7 / 2, CASE WHEN TRUE THEN 'a' ELSE 'bbb' END || '|'", "3, 'a|'");
}

static void test_leaves_other_tables_alone(const void *address) {
    g_autoptr(Engine) observer = expect_open(address);
    contract_check_isolation(address, observer, "public.digit", COUNT_SCRATCH_SCHEMAS);
}

static void test_leaves_the_settings_of_a_used_database(const void *address) {
    g_autoptr(Engine) owner = expect_open(address);
    expect_done(owner, "CREATE TABLE public.t (a INT)");
    expect_done(owner, "SET DATABASE SQL NULLS FIRST TRUE");
    expect_contains(expect_no_open(address).hint, "SET DATABASE SQL NULLS FIRST FALSE");
    expect_done(owner, "DROP TABLE public.t");
    engine_close(expect_open(address));
}

static void test_clears_up_after_a_kill(const void *address) {
    contract_check_sweep(address, address, COUNT_SCRATCH_SCHEMAS, "DISCONNECT");
}

static void test_mends_a_lost_session(const void *address) {
    contract_check_lost_session(address, "DISCONNECT");
}

static void test_finds_the_password(const void *address) {
    contract_check_password_variable(address, "PGPASSWORD");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(TestServer) server = test_server_start("hsqldb");
    const char *address = test_server_address(server);
    contract_add_server("hsqldb", address);
    g_test_add_data_func("/hsqldb/reads-each-type", address, test_reads_each_type);
    g_test_add_data_func("/hsqldb/behaves-like-postgres", address, test_behaves_like_postgres);
    g_test_add_data_func("/hsqldb/leaves-other-tables-alone", address,
                         test_leaves_other_tables_alone);
    g_test_add_data_func("/hsqldb/leaves-the-settings-of-a-used-database", address,
                         test_leaves_the_settings_of_a_used_database);
    g_test_add_data_func("/hsqldb/clears-up-after-a-kill", address, test_clears_up_after_a_kill);
    g_test_add_data_func("/hsqldb/mends-a-lost-session", address, test_mends_a_lost_session);
    g_test_add_data_func("/hsqldb/finds-the-password", address, test_finds_the_password);
    return g_test_run();
}
