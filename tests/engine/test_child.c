#include "contract.h"
#include "engine/drivers/child.h"

static const char FAULTY[] = "sqlite:" FAULTY_SQLITE;

static void test_a_build_calls_its_own_functions(void) {
    g_autoptr(Engine) engine = expect_open(FAULTY);
    g_assert_cmpstr(engine_version(engine), ==, "SQLite 3.99.faulty");
}

static void test_values_cross_unchanged(void) {
    g_autoptr(Engine) engine = expect_open("sqlite");
    g_autoptr(Arena) arena = arena_new();
    Value values[] = {value_real(0.1 + 0.2),
                      value_text("é"),
                      value_null(),
                      {.kind = VALUE_BLOB, .length = 2, .bytes = "\0\xff"}};
    Statement echo = {"SELECT ?1, ?2, ?3, ?4", (const char *[]){"?1", "?2", "?3", "?4"}, values, 4};
    Result result = {0};
    engine_run(engine, echo, NO_DEADLINE, arena, &result, &(Error){0});
    g_assert_cmpstr(show_rows(arena, &result), ==, "0.30000000000000004r, 'é', NULL, x'00ff'");
    g_assert_cmpint(expect_rejected(engine, "SELECT 1; SELECT 2").span.start, ==, 10);
}

/* The failure is pinned on its statement, the results before it survive, and so does the engine. */
static Error fail_in_a_batch(const char *sql, EngineStatus status) {
    g_autoptr(Engine) engine = expect_open(FAULTY);
    g_autoptr(Arena) arena = arena_new();
    const Statement statements[] = {{"SELECT 1"}, {"SELECT 2"}, {sql}, {"SELECT 4"}};
    Result results[G_N_ELEMENTS(statements)];
    Batch batch = {statements, G_N_ELEMENTS(statements), results};
    Error error = {0};
    g_assert_cmpint(engine_run_batch(engine, &batch, NO_DEADLINE, arena, &error), ==, status);
    g_assert_cmpint(batch.done, ==, 2);
    g_assert_cmpstr(show_rows(arena, &results[1]), ==, "2");
    expect_status(engine, "SELECT 5", NO_DEADLINE, ENGINE_LOST);
    expect_reset(engine);
    expect_rows(engine, "SELECT 6", "6");
    return error;
}

static void test_survives_a_crash(void) {
    Error error = fail_in_a_batch("SELECT 'crash'", ENGINE_CRASHED);
    expect_contains(error.message, "Segmentation fault");
}

static void test_a_kill_is_no_crash(void) {
    Error error = fail_in_a_batch("SELECT 'be killed'", ENGINE_LOST);
    expect_contains(error.message, "from outside");
}

static void test_survives_a_hang(void) {
    g_autoptr(Engine) engine = expect_open(FAULTY);
    expect_status(engine, "SELECT 'hang'", deadline_after(0.2, NULL), ENGINE_TIMED_OUT);
    expect_reset(engine);
    expect_rows(engine, "SELECT 1", "1");
}

static void test_refuses_other_files(void) {
    expect_contains(expect_no_open("sqlite:" FAULTY_SQLITE ".missing").message, "cannot load");
    expect_contains(expect_no_open("sqlite:libm.so.6").message, "not a full SQLite");
}

static void test_refusals_have_codes(void) {
    g_autoptr(Engine) engine = expect_open("sqlite");
    contract_check_error_codes(engine, "42601 42P01 42703 42883 42702 42803 23000", true);
    g_assert_cmpint(expect_rejected(engine, "SELECT 1; SELECT 2").code, ==, ERROR_SECOND_STATEMENT);
}

int main(int argc, char **argv) {
    /* A child that got this far would run the tests too, and start children without end. */
    if (strcmp(argv[0], CHILD_NAME) == 0)
        return 1;
    g_test_init(&argc, &argv, NULL);
    contract_add("/child/linked", "sqlite");
    contract_add("/child/loaded", FAULTY);
    g_test_add_func("/child/a-build-calls-its-own-functions", test_a_build_calls_its_own_functions);
    g_test_add_func("/child/values-cross-unchanged", test_values_cross_unchanged);
    g_test_add_func("/child/survives-a-crash", test_survives_a_crash);
    g_test_add_func("/child/a-kill-is-no-crash", test_a_kill_is_no_crash);
    g_test_add_func("/child/survives-a-hang", test_survives_a_hang);
    g_test_add_func("/child/refuses-other-files", test_refuses_other_files);
    g_test_add_func("/child/refusals-have-codes", test_refusals_have_codes);
    return g_test_run();
}
