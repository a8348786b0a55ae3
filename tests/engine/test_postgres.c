#include "contract.h"

static const char COUNT_SCRATCH[] =
    "SELECT (SELECT COUNT(*) FROM pg_database WHERE datname ~ '^sqlattest') +"
    " (SELECT COUNT(*) FROM pg_namespace WHERE nspname ~ '^sqlattest')";
static const char END_SESSION[] = "SELECT pg_terminate_backend(pg_backend_pid())";

/* The address of a new user who may create schemas in `database`, but no databases. */
static char *add_user(const char *address, const char *name, const char *database) {
    g_autoptr(Engine) owner = expect_open(address);
    g_autoptr(Arena) arena = arena_new();
    expect_done(owner, arena_printf(arena, "CREATE USER %s PASSWORD 'hush'", name));
    expect_done(owner, arena_printf(arena, "GRANT CREATE ON DATABASE %s TO %s", database, name));
    const char *host = strchr(address, '@');
    return g_strdup_printf("postgresql://%s:hush%.*s/%s", name, (int)strcspn(host, "/"), host,
                           database);
}

static void test_reads_each_type(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    expect_rows(engine, "SELECT 1::int2, 1.50, -9223372036854775808::numeric, 1e30, 1.0 / 3, 1 < 2",
                "1, 1.50d, -9223372036854775808d, 1e+30r, 0.3333333333333333r, 1");
    expect_rows(engine, "SELECT 0.1::float8 + 0.2, 0.1::real, 'NaN'::float8, '\\x00ff'::bytea",
                "0.30000000000000004r, 0.1r, NaNr, x'00ff'");
    expect_rows(engine, "SELECT 'a'::char(3), '2024-03-05 14:30+02'::timestamptz, '1:20'::time",
                "'a  ', '2024-03-05 12:30:00+00', '01:20:00'");
    expect_done(engine, "SET TIME ZONE 'Asia/Kolkata'");
    expect_rows(engine, "SELECT '2024-03-05 01:00:00.50'::timestamptz",
                "'2024-03-04 19:30:00.5+00'");
    expect_rows(engine, "SELECT 'B' < 'a'", "1");
}

static void test_blames_a_byte(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    g_assert_cmpint(expect_rejected(engine, "SELECT 'é', nope").span.start, ==, 13);
    g_assert_cmpint(expect_rejected(engine, "SELECT 1 / 0").span.start, ==, -1);
    g_assert_cmpint(expect_rejected(engine, "SELECT $1::int").span.start, ==, -1);
}

static void test_reset_forgets_everything(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    for (int round = 0; round < 2; round++) {
        expect_rows(engine, "SHOW enable_seqscan", "'on'");
        expect_done(engine, "SET enable_seqscan = off");
        expect_done(engine, "CREATE TYPE mood AS ENUM ('glad')");
        expect_done(engine, "CREATE SCHEMA other");
        expect_done(engine, "CREATE TEMPORARY TABLE t (a INT)");
        expect_reset(engine);
    }
}

static void test_leaves_other_tables_alone(const void *address) {
    g_autofree char *limited = add_user(address, "ann", "postgres");
    g_autoptr(Engine) observer = expect_open(limited);
    /* A user's default schema is the one with the user's name. */
    expect_done(observer, "CREATE SCHEMA ann");
    expect_done(observer, "CREATE SCHEMA tester");
    contract_check_isolation(limited, observer, "ann.digit", COUNT_SCRATCH);
    contract_check_isolation(address, observer, "tester.digit", COUNT_SCRATCH);
}

static void test_clears_up_after_a_kill(const void *address) {
    g_autofree char *limited = add_user(address, "cy", "postgres");
    contract_check_sweep(limited, limited, COUNT_SCRATCH, END_SESSION);
    contract_check_sweep(address, limited, COUNT_SCRATCH, END_SESSION);
}

static void test_renews_its_lease(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    const char *end_holder = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE"
                             " application_name = current_database() AND pid <> pg_backend_pid()";
    expect_rows(engine, end_holder, "1");
    expect_reset(engine);
    expect_rows(engine, end_holder, "1");
}

static void test_works_without_a_lease(const void *address) {
    g_autofree char *limited = add_user(address, "di", "postgres");
    g_autoptr(Engine) owner = expect_open(address);
    expect_done(owner, "ALTER USER di CONNECTION LIMIT 1");
    g_autoptr(Engine) engine = expect_open(limited);
    expect_rows(engine, "SELECT current_schema() ~ '^sqlattest_\\d{12}$'", "1");
    expect_done(owner, "ALTER USER di CONNECTION LIMIT -1");
}

static void test_refuses_another_encoding(const void *address) {
    g_autoptr(Engine) owner = expect_open(address);
    expect_done(owner, "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'");
    g_autofree char *limited = add_user(address, "bob", "latin");
    expect_contains(expect_no_open(limited).message, "CREATEDB");
}

static void test_mends_a_lost_session(const void *address) {
    contract_check_lost_session(address, END_SESSION);
}

static void test_gives_up_on_a_stubborn_statement(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    expect_status(engine,
                  "DO $$ BEGIN FOR i IN 1..100 LOOP BEGIN PERFORM pg_sleep(1);"
                  " EXCEPTION WHEN query_canceled THEN END; END LOOP; END $$",
                  deadline_after(0.2, NULL), ENGINE_TIMED_OUT);
    expect_reset(engine);
}

static void test_finds_the_password(const void *address) {
    contract_check_password_variable(address, "PGPASSWORD");
    contract_check_password_file(address, "PGPASSFILE", NULL, "*:*:postgres:tester:");
}

static void test_never_quotes_a_bad_address(const void *address) {
    g_autoptr(GString) bad = g_string_new(address);
    g_string_replace(bad, "tester:", "tester:hush%zz", 1);
    Error error = expect_no_open(bad->str);
    g_assert_cmpint(error.kind, ==, ERROR_INPUT);
    g_assert_null(strstr(error.message, "hush"));
}

static void test_refusals_have_codes(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    contract_check_error_codes(engine, "42601 42P01 42703 42883 42702 42803 23505", false);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(TestServer) server = test_server_start("postgres");
    const char *address = test_server_address(server);
    contract_add_server("postgres", address);
    g_test_add_data_func("/postgres/reads-each-type", address, test_reads_each_type);
    g_test_add_data_func("/postgres/blames-a-byte", address, test_blames_a_byte);
    g_test_add_data_func("/postgres/reset-forgets-everything", address,
                         test_reset_forgets_everything);
    g_test_add_data_func("/postgres/leaves-other-tables-alone", address,
                         test_leaves_other_tables_alone);
    g_test_add_data_func("/postgres/clears-up-after-a-kill", address, test_clears_up_after_a_kill);
    g_test_add_data_func("/postgres/renews-its-lease", address, test_renews_its_lease);
    g_test_add_data_func("/postgres/works-without-a-lease", address, test_works_without_a_lease);
    g_test_add_data_func("/postgres/refuses-another-encoding", address,
                         test_refuses_another_encoding);
    g_test_add_data_func("/postgres/mends-a-lost-session", address, test_mends_a_lost_session);
    g_test_add_data_func("/postgres/gives-up-on-a-stubborn-statement", address,
                         test_gives_up_on_a_stubborn_statement);
    g_test_add_data_func("/postgres/finds-the-password", address, test_finds_the_password);
    g_test_add_data_func("/postgres/never-quotes-a-bad-address", address,
                         test_never_quotes_a_bad_address);
    g_test_add_data_func("/postgres/refusals-have-codes", address, test_refusals_have_codes);
    return g_test_run();
}
