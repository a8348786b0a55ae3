#include "contract.h"

static void test_reads_each_type(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    expect_rows(engine, "SELECT 1 < 2, 7 / 2, 0.1e0 + 0.2e0, 18446744073709551615, x'00ff'",
                "1, 3.5000d, 0.30000000000000004r, 18446744073709551615d, x'00ff'");
    expect_done(engine,
                "CREATE TABLE t (a BIT(9), b DATETIME(6), c FLOAT, d TEXT, e BLOB, f YEAR)");
    expect_done(engine, "INSERT INTO t VALUES (258, '2024-03-05 14:30:00', 0.1, 'é', 'a', 2024)");
    expect_rows(engine, "SELECT * FROM t",
                "x'0102', '2024-03-05 14:30:00.000000', 0.1r, 'é', x'61', 2024");
}

static void test_overrides_the_servers_settings(const void *address) {
    g_autoptr(Engine) owner = expect_open(address);
    expect_done(owner,
                "SET GLOBAL sql_mode = 'ANSI,ONLY_FULL_GROUP_BY', GLOBAL time_zone = '+02:00'");
    g_autoptr(Engine) engine = expect_open(address);
    create_digits(engine);
    expect_rows(engine, "SELECT d, COUNT(*) FROM digit WHERE d = 3", "3, 1");
    expect_rows(engine, "SELECT 0 || 1, 'É' = 'e ', FROM_UNIXTIME(0)",
                "1, 1, '1970-01-01 00:00:00'");
}

static void test_sends_no_local_file(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    create_digits(engine);
    Error error = expect_rejected(engine, "LOAD DATA LOCAL INFILE '/dev/null' INTO TABLE digit");
    expect_contains(error.message, "not allowed");
}

static void test_leaves_other_tables_alone(const void *address) {
    g_autoptr(Engine) observer = expect_open(address);
    expect_done(observer, "CREATE DATABASE shop");
    g_autofree char *shop = g_strconcat(address, "/shop", NULL);
    contract_check_isolation(shop, observer, "shop.digit", COUNT_SCRATCH_SCHEMAS);
}

static void test_clears_up_after_a_kill(const void *address) {
    contract_check_sweep(address, address, COUNT_SCRATCH_SCHEMAS, "KILL CONNECTION_ID()");
}

static void test_needs_one_privilege(const void *address) {
    g_autoptr(Engine) owner = expect_open(address);
    expect_done(owner, "CREATE USER ann@'127.0.0.1' IDENTIFIED BY 'hush'");
    g_autofree char *limited = g_strconcat("mysql://ann:hush", strchr(address, '@'), NULL);
    expect_contains(expect_no_open(limited).hint, "CREATE DATABASE");
    expect_done(owner, "GRANT ALL ON `sqlattest\\_%`.* TO ann@'127.0.0.1'");
    g_autoptr(Engine) engine = expect_open(limited);
    expect_status(engine, "SELECT SLEEP(1000)", deadline_after(0.2, NULL), ENGINE_TIMED_OUT);
    create_digits(engine);
}

static void test_mends_a_lost_session(const void *address) {
    contract_check_lost_session(address, "KILL CONNECTION_ID()");
}

static void test_finds_the_password(const void *address) {
    contract_check_password_variable(address, "MYSQL_PWD");
    contract_check_password_file(address, "HOME", ".my.cnf", "[client]\npassword=");
}

static void test_refuses_an_unknown_option(const void *address) {
    g_autofree char *misspelt = g_strconcat(address, "/?sslca=authority.pem", NULL);
    expect_contains(expect_no_open(misspelt).hint, "ssl-ca");
    g_autofree char *no_mode = g_strconcat(address, "?ssl-mode=on", NULL);
    expect_contains(expect_no_open(no_mode).hint, "VERIFY_IDENTITY");
    g_autofree char *no_authority = g_strconcat(address, "?ssl-mode=VERIFY_CA", NULL);
    expect_contains(expect_no_open(no_authority).message, "needs ssl-ca");
}

static void test_refuses_a_server_without_tls(const void *address) {
    static const char *const OPTIONS[] = {"?ssl-mode=REQUIRED", "?ssl-ca=authority.pem",
                                          "?ssl-mode=VERIFY_IDENTITY"};
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        g_autofree char *strict = g_strconcat(address, OPTIONS[i], NULL);
        expect_contains(expect_no_open(strict).message, "SSL is required");
    }
}

static void test_refusals_have_codes(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    contract_check_error_codes(engine, "42000 42S02 42S22 42000 23000 HY000 23000", false);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(TestServer) server = test_server_start("mariadb");
    const char *address = test_server_address(server);
    contract_add_server("mariadb", address);
    g_test_add_data_func("/mariadb/reads-each-type", address, test_reads_each_type);
    g_test_add_data_func("/mariadb/overrides-the-servers-settings", address,
                         test_overrides_the_servers_settings);
    g_test_add_data_func("/mariadb/sends-no-local-file", address, test_sends_no_local_file);
    g_test_add_data_func("/mariadb/leaves-other-tables-alone", address,
                         test_leaves_other_tables_alone);
    g_test_add_data_func("/mariadb/clears-up-after-a-kill", address, test_clears_up_after_a_kill);
    g_test_add_data_func("/mariadb/needs-one-privilege", address, test_needs_one_privilege);
    g_test_add_data_func("/mariadb/mends-a-lost-session", address, test_mends_a_lost_session);
    g_test_add_data_func("/mariadb/finds-the-password", address, test_finds_the_password);
    g_test_add_data_func("/mariadb/refuses-an-unknown-option", address,
                         test_refuses_an_unknown_option);
    g_test_add_data_func("/mariadb/refuses-a-server-without-tls", address,
                         test_refuses_a_server_without_tls);
    g_test_add_data_func("/mariadb/refusals-have-codes", address, test_refusals_have_codes);
    return g_test_run();
}
