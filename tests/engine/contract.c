#include "contract.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* It takes hours, and no planner finds a short cut. */
static const char SLOW_QUERY[] =
    "SELECT COUNT(*) FROM digit a, digit b, digit c, digit d, digit e, digit f, digit g, digit h,"
    " digit i, digit j, digit k, digit l"
    " WHERE a.d + b.d + c.d + d.d + e.d + f.d + g.d + h.d + i.d + j.d + k.d + l.d = 50";

void create_digits(Engine *engine) {
    expect_done(engine, "CREATE TABLE digit (d INT)");
    expect_done(engine,
                "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
}

static void test_returns_rows_and_names(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    g_autoptr(Arena) arena = arena_new();
    expect_contains(engine_version(engine), engine_traits(engine)->name);
    expect_done(engine, "CREATE TABLE t (id BIGINT, word VARCHAR(20), born DATE);");
    expect_done(engine, "INSERT INTO t VALUES (-9223372036854775807, 'é''s; 😀', '2024-02-29'),"
                        " (2, '', NULL)");
    expect_rows(engine, "SELECT * FROM t ORDER BY id -- it's a comment",
                "-9223372036854775807, 'é's; 😀', '2024-02-29'; 2, '', NULL");

    Result result = {0};
    Statement empty = {"SELECT id, word AS other FROM t WHERE id = 0"};
    g_assert_cmpint(engine_run(engine, empty, NO_DEADLINE, arena, &result, &(Error){0}), ==,
                    ENGINE_DONE);
    g_assert_cmpint(result.rows.count, ==, 0);
    g_assert_cmpint(result.width, ==, 2);
    g_assert_cmpstr(result.names[1], ==, "other");
}

static void test_goes_on_after_a_rejection(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    expect_done(engine, "CREATE TABLE t (id INT PRIMARY KEY)");
    expect_done(engine, "INSERT INTO t VALUES (1)");
    g_assert_cmpint(expect_rejected(engine, "INSERT INTO t VALUES (1)").kind, ==, ERROR_INPUT);
    expect_rejected(engine, "SELECT missing FROM t");
    expect_rows(engine, "SELECT id FROM t", "1");
}

static void test_rejects_a_second_statement(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    create_digits(engine);
    expect_rejected(engine, "DELETE FROM digit WHERE d = 1; DELETE FROM digit");
    expect_rows(engine, "SELECT COUNT(*) FROM digit", "10");
}

static void test_batch_stops_at_a_failure(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    g_autoptr(Arena) arena = arena_new();
    const Statement statements[] = {{"CREATE TABLE t (a INT)"},
                                    {"INSERT INTO t VALUES (7)"},
                                    {"SELECT a FROM t"},
                                    {"SELECT b FROM t"},
                                    {"DELETE FROM t"}};
    Result results[G_N_ELEMENTS(statements)];
    Batch batch = {statements, G_N_ELEMENTS(statements), results};
    g_assert_cmpint(engine_run_batch(engine, &batch, NO_DEADLINE, arena, &(Error){0}), ==,
                    ENGINE_REJECTED);
    g_assert_cmpint(batch.done, ==, 3);
    g_assert_cmpstr(show_rows(arena, &results[2]), ==, "7");
    expect_rows(engine, "SELECT a FROM t", "7");
}

static void test_reset_empties_the_database(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    for (int round = 0; round < 3; round++) {
        create_digits(engine);
        expect_done(engine, "CREATE VIEW v AS SELECT d FROM digit");
        expect_done(engine, engine_dialect(engine)->id == SQLITE ? "BEGIN"
                                                                 : "START TRANSACTION READ WRITE");
        expect_done(engine, "DELETE FROM digit");
        expect_reset(engine);
        expect_rejected(engine, "SELECT * FROM v");
    }
}

static void test_connections_do_not_share_tables(const void *address) {
    g_autoptr(Engine) first = expect_open(address);
    create_digits(first);
    Engine *second = expect_open(address);
    create_digits(second);
    expect_done(second, "DELETE FROM digit");
    engine_close(second);
    expect_rows(first, "SELECT COUNT(*) FROM digit", "10");
}

static void test_traits_are_true(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    const EngineTraits *traits = engine_traits(engine);
    create_digits(engine);
    if (traits->analyze) {
        g_autofree char *sql = g_strconcat(traits->analyze, " digit", NULL);
        expect_done(engine, sql);
    }
    expect_status(engine, "CREATE INDEX few ON digit (d) WHERE d > 5", NO_DEADLINE,
                  traits->partial_indexes ? ENGINE_DONE : ENGINE_REJECTED);
    expect_status(engine, "CREATE INDEX shifted ON digit ((d + 1))", NO_DEADLINE,
                  traits->expression_indexes ? ENGINE_DONE : ENGINE_REJECTED);
    Statement lookup = {"SELECT d FROM digit WHERE d = $1", (const char *[]){"$1"},
                        (Value[]){value_integer(1)}, 1};
    g_assert_cmpint(engine_run(engine, lookup, NO_DEADLINE, NULL, NULL, &(Error){0}), ==,
                    traits->parameters ? ENGINE_DONE : ENGINE_REJECTED);
}

static void test_deadline_stops_a_statement(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    create_digits(engine);
    expect_status(engine, SLOW_QUERY, deadline_after(0.2, NULL), ENGINE_TIMED_OUT);
    expect_reset(engine);
    create_digits(engine);
}

static void *cancel_soon(void *cancelled) {
    g_usleep(200 * G_TIME_SPAN_MILLISECOND);
    *(atomic_bool *)cancelled = true;
    return NULL;
}

static void cancel_slow_query(Engine *engine) {
    atomic_bool cancelled = false;
    GThread *thread = g_thread_new("cancel", cancel_soon, &cancelled);
    Error error =
        expect_status(engine, SLOW_QUERY, (Deadline){.cancelled = &cancelled}, ENGINE_TIMED_OUT);
    g_assert_cmpstr(error.message, ==, "interrupted");
    g_thread_join(thread);
}

static void test_cancellation_stops_a_statement(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    create_digits(engine);
    cancel_slow_query(engine);
}

static void test_caps_the_result(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    create_digits(engine);
    Error error = expect_rejected(engine, "SELECT a.d FROM digit a, digit b, digit c, digit d,"
                                          " digit e, digit f, digit g WHERE g.d < 2");
    expect_contains(error.message, "too large");
    g_assert_cmpint(error.kind, ==, ERROR_SYSTEM);
    expect_reset(engine);
}

static void test_hides_a_wrong_password(const void *address) {
    g_autoptr(GString) wrong = g_string_new(address);
    g_string_replace(wrong, "tester:", "tester:hush", 1);
    Error error = expect_no_open(wrong->str);
    expect_contains(error.message, "cannot connect");
    g_assert_null(strstr(error.message, "hush"));
}

/* The address keeps its host and port, and loses its password. */
static char *take_password(GString *address) {
    const char *start = strstr(address->str, "tester:") + strlen("tester:");
    char *password = g_strndup(start, strcspn(start, "@"));
    g_string_erase(address, start - address->str - 1, (gssize)strlen(password) + 1);
    return password;
}

void contract_check_error_codes(Engine *engine, const char *sqlstates, bool has_subjects) {
    static const struct {
        const char *sql;
        ErrorCode code;
        const char *subject;
    } REFUSALS[] = {
        {"SELECT FROM FROM t", ERROR_SYNTAX, ""},
        {"SELECT a FROM nowhere", ERROR_NO_TABLE, "nowhere"},
        {"SELECT t.nope FROM t", ERROR_NO_COLUMN, "t.nope"},
        {"SELECT nope(a) FROM t", ERROR_NO_FUNCTION, "nope"},
        {"SELECT a FROM t x, t y", ERROR_AMBIGUOUS_COLUMN, "a"},
        {"SELECT a FROM t WHERE MAX(a) > 1", ERROR_MISPLACED_AGGREGATE, ""},
        {"INSERT INTO t VALUES (1), (1)", ERROR_CONSTRAINT, ""},
    };
    g_auto(GStrv) states = g_strsplit(sqlstates, " ", 0);
    g_assert_cmpuint(g_strv_length(states), ==, G_N_ELEMENTS(REFUSALS));
    expect_done(engine, "CREATE TABLE t (a INT UNIQUE)");
    for (size_t i = 0; i < G_N_ELEMENTS(REFUSALS); i++) {
        g_test_message("%s", REFUSALS[i].sql);
        Error error = expect_rejected(engine, REFUSALS[i].sql);
        g_assert_cmpint(error.kind, ==, ERROR_INPUT);
        g_assert_cmpint(error.code, ==, REFUSALS[i].code);
        g_assert_cmpstr(error.sqlstate, ==, states[i]);
        g_assert_cmpstr(error.subject, ==, has_subjects ? REFUSALS[i].subject : "");
    }
}

void contract_check_password_variable(const char *address, const char *variable) {
    g_autoptr(GString) bare = g_string_new(address);
    g_autofree char *password = take_password(bare);
    g_setenv(variable, password, true);
    engine_close(expect_open(bare->str));
    g_unsetenv(variable);
}

void contract_check_password_file(const char *address, const char *variable, const char *name,
                                  const char *prefix) {
    g_autoptr(GString) bare = g_string_new(address);
    g_autofree char *password = take_password(bare);
    g_autofree char *contents = g_strconcat(prefix, password, "\n", NULL);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, name ? name : "passwords", NULL);
    g_assert_true(g_file_set_contents_full(path, contents, -1, 0, 0600, NULL));
    g_setenv(variable, name ? folder : path, true);
    engine_close(expect_open(bare->str));
    g_unsetenv(variable);
    g_remove(path);
    g_rmdir(folder);
}

void contract_check_isolation(const char *address, Engine *observer, const char *outside,
                              const char *count_scratch) {
    g_autoptr(Arena) arena = arena_new();
    expect_done(observer, arena_printf(arena, "CREATE TABLE %s (d INT)", outside));
    expect_done(observer, arena_printf(arena, "INSERT INTO %s VALUES (42)", outside));
    expect_rows(observer, count_scratch, "1");

    Engine *engine = expect_open(address);
    expect_rows(observer, count_scratch, "2");
    expect_rejected(engine, "DELETE FROM digit");
    create_digits(engine);
    expect_done(engine, "DROP TABLE digit");
    expect_rejected(engine, "DROP TABLE digit");
    expect_reset(engine);
    create_digits(engine);
    cancel_slow_query(engine);
    engine_close(engine);

    expect_rows(observer, count_scratch, "1");
    expect_rows(observer, arena_printf(arena, "SELECT d FROM %s", outside), "42");
    expect_done(observer, arena_printf(arena, "DROP TABLE %s", outside));
}

void contract_check_lost_session(const char *address, const char *end_session) {
    g_autoptr(Engine) engine = expect_open(address);
    create_digits(engine);
    engine_run(engine, (Statement){end_session}, NO_DEADLINE, NULL, NULL, &(Error){0});
    Error error = expect_status(engine, "DELETE FROM digit", NO_DEADLINE, ENGINE_LOST);
    expect_contains(error.message, "lost the connection");
    expect_reset(engine);
    create_digits(engine);
}

/* A process that has a table at the address. It ends if `*bell` is closed. */
static pid_t start_victim(const char *address, int *bell) {
    int ends[2];
    char ring = 0;
    g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    pid_t pid = fork();
    g_assert_cmpint(pid, >=, 0);
    close(ends[pid == 0 ? 0 : 1]);
    if (pid == 0) {
        create_digits(expect_open(address));
        _exit(write(ends[1], &ring, 1) != 1 || read(ends[1], &ring, 1) != 0);
    }
    *bell = ends[0];
    g_assert_cmpint(read(*bell, &ring, 1), ==, 1);
    return pid;
}

static int64_t count_with(Engine *engine, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    Result result = {0};
    g_assert_cmpint(engine_run(engine, (Statement){sql}, NO_DEADLINE, arena, &result, &(Error){0}),
                    ==, ENGINE_DONE);
    return result.rows.items[0]->integer;
}

void contract_check_sweep(const char *address, const char *watch, const char *count_scratch,
                          const char *end_session) {
    int bell = -1;
    pid_t victim = start_victim(address, &bell);
    g_autoptr(Engine) observer = expect_open(watch);
    expect_done(observer, "CREATE SCHEMA sqlattest_12345678901212345678");
    g_autoptr(Engine) live = expect_open(address);
    engine_run(live, (Statement){end_session}, NO_DEADLINE, NULL, NULL, &(Error){0});
    engine_close(expect_open(address));
    expect_rows(observer, count_scratch, "4");

    g_assert_no_errno(kill(victim, SIGKILL));
    g_assert_no_errno(waitpid(victim, NULL, 0));
    close(bell);
    expect_rows(observer, count_scratch, "4");
    /* The server takes a moment to see that the sessions have ended. */
    for (int tries = 0; tries < 100 && count_with(observer, count_scratch) == 4; tries++)
        engine_close(expect_open(address));
    expect_rows(observer, count_scratch, "3");
    expect_reset(live);
    create_digits(live);
    expect_done(observer, "DROP SCHEMA sqlattest_12345678901212345678");
}

static void test_reports_a_stopped_server(const void *kind) {
    TestServer *server = test_server_start(kind);
    g_autofree char *address = g_strdup(test_server_address(server));
    g_autoptr(Engine) engine = expect_open(address);
    test_server_stop(server);
    expect_status(engine, "CREATE TABLE t (a INT)", NO_DEADLINE, ENGINE_LOST);
    g_assert_cmpint(engine_reset(engine, NO_DEADLINE, &(Error){0}), ==, ENGINE_LOST);
    Error error = expect_no_open(address);
    g_assert_cmpint(error.kind, ==, ERROR_SYSTEM);
    expect_contains(error.message, "cannot connect");
}

static void add(const char *path, const char *name, const char *data, GTestDataFunc test) {
    g_autofree char *full = g_strconcat(path, "/", name, NULL);
    g_test_add_data_func(full, data, test);
}

void contract_add(const char *path, const char *address) {
    add(path, "returns-rows-and-names", address, test_returns_rows_and_names);
    add(path, "goes-on-after-a-rejection", address, test_goes_on_after_a_rejection);
    add(path, "batch-stops-at-a-failure", address, test_batch_stops_at_a_failure);
    add(path, "reset-empties-the-database", address, test_reset_empties_the_database);
    add(path, "connections-do-not-share-tables", address, test_connections_do_not_share_tables);
    add(path, "traits-are-true", address, test_traits_are_true);
    if (!g_str_has_prefix(address, "odbc:"))
        add(path, "rejects-a-second-statement", address, test_rejects_a_second_statement);
    add(path, "deadline-stops-a-statement", address, test_deadline_stops_a_statement);
    add(path, "cancellation-stops-a-statement", address, test_cancellation_stops_a_statement);
    add(path, "caps-the-result", address, test_caps_the_result);
}

void contract_add_server(const char *kind, const char *address) {
    g_autofree char *path = g_strconcat("/", kind, NULL);
    contract_add(path, address);
    add(path, "reports-a-stopped-server", kind, test_reports_a_stopped_server);
    add(path, "hides-a-wrong-password", address, test_hides_a_wrong_password);
}
