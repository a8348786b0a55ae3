/* `check` and `hunt` as users run them, on real servers. */
#include "engine/drivers/engine.h"
#include "support/server.h"

#include <arpa/inet.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARGUMENTS(...) ((const char *const[]){g_getenv("SQLATTEST"), __VA_ARGS__, NULL})

typedef struct {
    const char *kind;
    const char *schema; /* as a dump has it, in the namespace `shop`, with references forward */
    const char *query;
    const char *create_namespace;
    const char *count_scratch;
    const char *demand_keys; /* makes the server refuse tables with no primary key; may be NULL */
    const char *address;
} Target;

typedef struct {
    int status;
    char *out;
    char *err;
} Run;

static void run_clear(Run *run) {
    g_free(run->out);
    g_free(run->err);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static Run run_program(const char *const *arguments) {
    Run run = {0};
    int status = 0;
    g_assert_true(g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                               &run.out, &run.err, &status, NULL));
    g_assert_true(WIFEXITED(status));
    run.status = WEXITSTATUS(status);
    return run;
}

static void assert_has(const char *text, const char *part) {
    if (!strstr(text, part))
        g_error("no `%s` in: %s", part, text);
}

static void write_inputs(const char *schema, const char *query) {
    g_assert_true(g_file_set_contents("schema.sql", schema, -1, NULL));
    g_assert_true(g_file_set_contents("query.sql", query, -1, NULL));
}

/* The first value of the result, or 0. */
static int64_t ask(Engine *engine, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    Result result = {0};
    Error error = {0};
    engine_run(engine, (Statement){sql}, (Deadline){0}, arena, &result, &error);
    g_assert_cmpstr(error.message, ==, "");
    return result.rows.count > 0 ? result.rows.items[0][0].integer : 0;
}

/* With no right to create databases, PostgreSQL's scratch space is a schema beside the user's. */
static char *limit_user(const char *address) {
    if (!g_str_has_prefix(address, "postgresql"))
        return g_strdup(address);
    g_autoptr(Engine) owner = engine_open(address, (Deadline){0}, &(Error){0});
    ask(owner, "CREATE USER ann PASSWORD 'hush'");
    ask(owner, "GRANT CREATE ON DATABASE postgres TO ann");
    return g_strconcat("postgresql://ann:hush", strchr(address, '@'), NULL);
}

static void test_keeps_to_the_scratch_space(const void *data) {
    const Target *target = data;
    g_autofree char *address = limit_user(target->address);
    g_autoptr(Engine) observer = engine_open(address, (Deadline){0}, &(Error){0});
    ask(observer, target->create_namespace);
    ask(observer, "CREATE TABLE shop.staff (id INT)");
    ask(observer, "INSERT INTO shop.staff VALUES (77)");
    write_inputs(target->schema, target->query);

    g_auto(Run) gen = run_program(ARGUMENTS("gen", "schema.sql", "query.sql", "--dialect",
                                            engine_dialect(observer)->name, "--timeout", "2",
                                            "--format", "json", "-o", "suite.json"));
    g_assert_cmpstr(gen.err, ==, "");
    g_auto(Run) check =
        run_program(ARGUMENTS("check", "suite.json", "--engine", address, "--format", "json"));
    assert_has(check.out, "\"verdict\": \"ok\"");
    assert_has(check.out, "\"rejected\": 0");
    g_assert_cmpint(check.status, ==, 0);
    g_assert_cmpint(ask(observer, "SELECT SUM(id) FROM shop.staff"), ==, 77);
    g_assert_cmpint(ask(observer, target->count_scratch), ==, 1);
}

static void test_a_suite_of_extremes_runs_again(const void *data) {
    const Target *target = data;
    g_autoptr(Engine) engine = engine_open(target->address, (Deadline){0}, &(Error){0});
    write_inputs("CREATE TABLE t (a BIGINT, d DOUBLE PRECISION, c CHAR(3), s VARCHAR(9))",
                 "SELECT a * a, d * d, c FROM t WHERE s < 'b' ORDER BY s");
    g_auto(Run) gen = run_program(ARGUMENTS("gen", "schema.sql", "query.sql", "--dialect",
                                            engine_dialect(engine)->name, "--timeout", "2",
                                            "--format", "json", "-o", "suite.json"));
    g_autofree char *suite = NULL;
    g_assert_true(g_file_get_contents("suite.json", &suite, NULL, NULL));
    assert_has(suite, "\"sqlstate\": \"22003\"");
    g_auto(Run) check = run_program(
        ARGUMENTS("check", "suite.json", "--engine", target->address, "--format", "json"));
    assert_has(check.out, "\"verdict\": \"ok\"");
    assert_has(check.out, "\"rejected\": 0");
}

static void assert_suite_runs_again(const char *dialect, const char *address, const char *part) {
    g_auto(Run) gen =
        run_program(ARGUMENTS("gen", "schema.sql", "query.sql", "--dialect", dialect, "--timeout",
                              "60", "--format", "json", "-o", "suite.json"));
    g_autofree char *suite = NULL;
    g_assert_true(g_file_get_contents("suite.json", &suite, NULL, NULL));
    assert_has(suite, part);
    g_auto(Run) check =
        run_program(ARGUMENTS("check", "suite.json", "--engine", address, "--format", "json"));
    assert_has(check.out, "\"verdict\": \"ok\"");
    assert_has(check.out, "\"undecided\": 0, \"rejected\": 0");
}

static void test_a_suite_of_a_write_runs_again(const void *address) {
    g_autoptr(Engine) engine = engine_open(address, (Deadline){0}, &(Error){0});
    const Dialect *dialect = engine_dialect(engine);
    g_autofree char *schema =
        g_strdup_printf("CREATE TABLE t (id %s PRIMARY KEY, n INT NOT NULL UNIQUE, made TIMESTAMP)",
                        dialect->id == POSTGRES ? "SERIAL"
                        : dialect->id == MYSQL  ? "INT AUTO_INCREMENT"
                                                : "INTEGER");
    write_inputs(schema, "INSERT INTO t (n, made) VALUES (7, CURRENT_TIMESTAMP)");
    assert_suite_runs_again(dialect->name, address, "{\"any\": true}");
}

static void test_a_recorded_write_is_compared(void) {
    write_inputs(
        "CREATE TABLE t (a INT); CREATE TABLE log (a INT);"
        "CREATE TRIGGER g AFTER DELETE ON t BEGIN INSERT INTO log VALUES (old.a + 40); END",
        "DELETE FROM t WHERE a = 2");
    assert_suite_runs_again("sqlite", "sqlite", "\"oracle\": \"engine\"");
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("suite.json", &text, NULL, NULL));
    g_autoptr(GString) suite = g_string_new(text);
    g_assert_cmpint(g_string_replace(suite, "old.a + 40", "old.a + 41", 0), ==, 1);
    g_assert_true(g_file_set_contents("suite.json", suite->str, -1, NULL));
    g_auto(Run) check = run_program(ARGUMENTS("check", "suite.json", "--engine", "sqlite"));
    g_assert_cmpint(check.status, ==, 1);
    assert_has(check.out, "43");
}

static void interrupt(const Target *target, const char *const *arguments, int scratch_spaces) {
    g_autoptr(Engine) observer = engine_open(target->address, (Deadline){0}, &(Error){0});
    GPid pid = 0;
    g_assert_true(g_spawn_async(NULL, (char **)arguments, NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                                &pid, NULL));
    int status = 0;
    while (ask(observer, target->count_scratch) <= scratch_spaces) {
        g_assert_cmpint(waitpid(pid, &status, WNOHANG), ==, 0);
        g_usleep(5000);
    }
    g_usleep(200000); /* lets it get to work, though any moment must do */
    kill(pid, SIGINT);
    waitpid(pid, &status, 0);
    g_assert_true(WIFEXITED(status));
    g_assert_cmpint(ask(observer, target->count_scratch), ==, 1);
}

static void test_cleans_up_after_an_interrupt(const void *data) {
    const Target *target = data;
    write_inputs(target->schema, target->query);
    interrupt(target,
              ARGUMENTS("check", "schema.sql", "query.sql", "--engine", target->address, "--all",
                        "--rows", "4", "--ints", "0..9"),
              1);
    interrupt(target,
              ARGUMENTS("hunt", "--engine", target->address, "--budget", "999", "--jobs", "2"), 2);
}

static void test_meets_a_demand_for_keys(const void *data) {
    const Target *target = data;
    g_autoptr(Engine) owner = engine_open(target->address, (Deadline){0}, &(Error){0});
    ask(owner, target->demand_keys);
    write_inputs("CREATE TABLE t (a INT); CREATE TABLE u (a INT, b INT); "
                 "CREATE TABLE v (a INT PRIMARY KEY)",
                 "SELECT * FROM t NATURAL JOIN u NATURAL LEFT JOIN v");
    g_auto(Run) check =
        run_program(ARGUMENTS("check", "schema.sql", "query.sql", "--engine", target->address,
                              "--all", "--rows", "1", "--ints", "0..1", "--format", "json"));
    assert_has(check.out, "\"verdict\": \"ok\"");
    assert_has(check.out, "\"rejected\": 0");
}

static void test_interrupted_hunt_is_undecided(void) {
    /* No process but a worker has a child, which is the engine for a query. */
    static const char SCRIPT[] =
        "\"$0\" hunt --engine sqlite --budget 999 --jobs 1 & hunt=$!\n"
        "until for worker in $(pgrep -P $hunt); do pgrep -P $worker; done | grep -q .\n"
        "do sleep 0.05; done\n"
        "kill $hunt; wait $hunt";
    g_auto(Run) hunt =
        run_program((const char *[]){"/bin/sh", "-c", SCRIPT, g_getenv("SQLATTEST"), NULL});
    assert_has(hunt.out, ": interrupted, with nothing found.");
    g_assert_cmpint(hunt.status, ==, 3);
}

static void test_refused_connection_is_an_error(void) {
    /* While this socket is bound and does not listen, its port refuses everyone. */
    struct sockaddr_in port = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    g_assert_cmpint(bind(holder, (struct sockaddr *)&port, sizeof port), ==, 0);
    getsockname(holder, (struct sockaddr *)&port, &(socklen_t){sizeof port});
    write_inputs("CREATE TABLE t (a INT)", "SELECT a FROM t");
    static const char *const SCHEMES[] = {"postgresql", "mysql", "hsqldb"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(SCHEMES); i++) {
        g_autofree char *address =
            g_strdup_printf("%s://ann:hush@127.0.0.1:%d/x", SCHEMES[i / 2], ntohs(port.sin_port));
        g_auto(Run) run =
            run_program(i % 2 ? ARGUMENTS("hunt", "--engine", address)
                              : ARGUMENTS("check", "schema.sql", "query.sql", "--engine", address));
        g_assert_cmpint(run.status, ==, 2);
        g_assert_cmpstr(run.out, ==, "");
        assert_has(run.err, "127.0.0.1");
        g_assert_null(strstr(run.err, "hush"));
    }
    close(holder);
}

static void test_explains_bad_options(void) {
    write_inputs("CREATE TABLE t (a INT)", "SELECT a FROM t");
    const struct {
        const char *const *arguments;
        const char *message;
    } cases[] = {
        {ARGUMENTS("check", "schema.sql", "query.sql"), "needs an engine"},
        {ARGUMENTS("check", "--engine", "sqlite"), "or a suite"},
        {ARGUMENTS("check", "query.sql", "--engine", "sqlite"), "not a suite"},
        {ARGUMENTS("check", "schema.sql", "query.sql", "--engine", "sqlite", "--dialect", "mysql"),
         "does not speak"},
        {ARGUMENTS("hunt"), "needs an engine"},
        {ARGUMENTS("hunt", "--engine", "sqlite", "--budget", "soon"), "--budget takes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = run_program(cases[i].arguments);
        g_assert_cmpint(run.status, ==, 2);
        assert_has(run.err, cases[i].message);
    }
}

static void test_hunt_groups_saves_and_replays(void) {
    const char *engine = "sqlite:" BRITTLE_SQLITE;
    g_auto(Run) hunt = run_program(ARGUMENTS("hunt", "--engine", engine, "--queries", "12",
                                             "--jobs", "1", "--budget", "999", "--format", "json"));
    g_assert_cmpint(hunt.status, ==, 1);
    json_t *json = json_loads(hunt.out, 0, NULL);
    const json_t *group = json_array_get(json_object_get(json, "findings"), 0);
    g_assert_cmpstr(json_string_value(json_object_get(group, "symptom")), ==, "crash");
    const json_t *seeds = json_object_get(group, "seeds");
    g_assert_cmpuint(json_array_size(seeds), >, 1);

    g_autofree char *path = g_strdup_printf(
        "findings/%lld.json", (long long)json_integer_value(json_array_get(seeds, 0)));
    json_t *saved = json_load_file(path, 0, NULL);
    g_assert_true(json_equal(saved, group));
    g_assert_cmpint(json_integer_value(json_object_get(saved, "format")), ==, 1);

    g_autofree char *seed =
        g_strdup_printf("%lld", (long long)json_integer_value(json_object_get(saved, "seed")));
    g_auto(Run) replay = run_program(ARGUMENTS("hunt", "--engine", engine, "--replay", seed));
    g_assert_cmpint(replay.status, ==, 1);
    assert_has(replay.out, json_string_value(json_object_get(saved, "script")));
    assert_has(replay.out, "-- Replay: sqlattest hunt --engine ");
    assert_has(strstr(replay.out, "-- Replay: "), engine);
    json_decref(saved);
    json_decref(json);
}

static void test_hunt_takes_a_schema(void) {
    const char *engine = "sqlite:" BRITTLE_SQLITE;
    write_inputs("CREATE TABLE \"order\" (\"Sum due\" INT PRIMARY KEY, note TEXT, scan BLOB)", "");
    g_auto(Run) sound = run_program(ARGUMENTS("hunt", "--engine", "sqlite", "--schema",
                                              "schema.sql", "--queries", "10", "--budget", "999"));
    assert_has(sound.out, " 0 rejected by the engine");
    g_assert_cmpint(sound.status, ==, 0);
    g_auto(Run) hunt =
        run_program(ARGUMENTS("hunt", "--engine", engine, "--schema", "schema.sql", "--queries",
                              "12", "--budget", "999", "--save", "own"));
    assert_has(hunt.out, " --schema schema.sql --replay ");
    g_autoptr(GDir) folder = g_dir_open("own", 0, NULL);
    g_autofree char *path =
        g_strdup_printf("own/%lld.json", strtoll(g_dir_read_name(folder), NULL, 10));
    json_auto_t *saved = json_load_file(path, 0, NULL);
    assert_has(json_string_value(json_object_get(saved, "query")), "\"order\"");

    write_inputs("CREATE VIEW v AS SELECT 1", "");
    g_auto(Run) bare =
        run_program(ARGUMENTS("hunt", "--engine", "sqlite", "--schema", "schema.sql"));
    assert_has(bare.err, "schema.sql has no table");
    g_assert_cmpint(bare.status, ==, 2);
}

#define MYSQL_TARGET                                                                           \
    "CREATE TABLE shop.`staff` (\"ID\" INT NOT NULL AUTO_INCREMENT PRIMARY KEY, \"Team\" INT," \
    "  code VARCHAR(9) COLLATE utf8mb4_bin, kind ENUM('a.b', 'c'), KEY by_code (code(3)),"     \
    "  CHECK (\"Team\" > 2), FOREIGN KEY (\"Team\") REFERENCES \"TEAM\" (id)) ENGINE=InnoDB;"  \
    "CREATE TABLE \"TEAM\" (id INT PRIMARY KEY, name VARCHAR);",                               \
        "SELECT S.code, s.kind FROM shop.Staff s JOIN team ON shop.TEAM.id = s.team"           \
        " WHERE name = \"x\" AND s.team > ?",                                                  \
        "CREATE DATABASE shop",                                                                \
        "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name LIKE 'sqlattest%'"

static const Target TARGETS[] = {
    {"postgres",
     "CREATE TYPE shop.mood AS ENUM ('sad', 'glad');"
     "CREATE DOMAIN shop.count AS integer CHECK (VALUE > 0);"
     "CREATE TABLE shop.staff (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,"
     "  boss integer REFERENCES shop.staff, team integer NOT NULL REFERENCES shop.team,"
     "  code character(4), mood shop.mood, n shop.count, photo bytea NOT NULL,"
     "  twice integer GENERATED ALWAYS AS (id * 2) STORED, place gis.geometry NOT NULL DEFAULT '');"
     "CREATE TABLE shop.team (id integer PRIMARY KEY);"
     "CREATE INDEX ON shop.staff USING btree (team DESC, lower(code)) WHERE n > 1;"
     "CREATE VIEW shop.glad AS SELECT shop.staff.code, twice, boss FROM shop.staff"
     "  WHERE mood = 'glad';",
     "SELECT code, boss FROM shop.glad WHERE twice > $1", "CREATE SCHEMA shop",
     "SELECT (SELECT COUNT(*) FROM pg_database WHERE datname ~ '^sqlattest') +"
     " (SELECT COUNT(*) FROM pg_namespace WHERE nspname ~ '^sqlattest')"},
    {"mariadb", MYSQL_TARGET, "SET GLOBAL innodb_force_primary_key = ON"},
    {"mysql", MYSQL_TARGET, "SET GLOBAL sql_require_primary_key = ON"},
    {"hsqldb",
     "CREATE TABLE shop.staff (id integer PRIMARY KEY, team integer REFERENCES shop.team,"
     "  pay numeric CHECK (pay > 0), twice integer GENERATED ALWAYS AS (id * 2) STORED);"
     "CREATE TABLE shop.team (id integer PRIMARY KEY, name text);",
     "SELECT name, twice FROM shop.staff JOIN shop.team ON team = team.id WHERE pay > 1.5",
     "CREATE SCHEMA shop",
     "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name LIKE 'SQLATTEST%'"},
};

static int run_without_server(void) {
    g_test_add_func("/commands/refused-connection-is-an-error",
                    test_refused_connection_is_an_error);
    g_test_add_func("/commands/interrupted-hunt-is-undecided", test_interrupted_hunt_is_undecided);
    g_test_add_func("/commands/explains-bad-options", test_explains_bad_options);
    g_test_add_func("/commands/hunt-groups-saves-and-replays", test_hunt_groups_saves_and_replays);
    g_test_add_func("/commands/hunt-takes-a-schema", test_hunt_takes_a_schema);
    g_test_add_data_func("/commands/a-suite-of-a-write-runs-again", "sqlite",
                         test_a_suite_of_a_write_runs_again);
    g_test_add_func("/commands/a-recorded-write-is-compared", test_a_recorded_write_is_compared);
    return g_test_run();
}

static int run_with_server(const char *kind) {
    if (strcmp(kind, "mysql") == 0 && !test_server_have_mysql("/commands"))
        return g_test_run();
    Target target = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(TARGETS); i++)
        if (strcmp(TARGETS[i].kind, kind) == 0)
            target = TARGETS[i];
    g_autoptr(TestServer) server = test_server_start(kind);
    target.address = test_server_address(server);
    g_test_add_data_func("/commands/keeps-to-the-scratch-space", &target,
                         test_keeps_to_the_scratch_space);
    g_test_add_data_func("/commands/cleans-up-after-an-interrupt", &target,
                         test_cleans_up_after_an_interrupt);
    if (strcmp(kind, "hsqldb") != 0) /* its integers grow rather than overflow */
        g_test_add_data_func("/commands/a-suite-of-extremes-runs-again", &target,
                             test_a_suite_of_extremes_runs_again);
    if (strcmp(kind, "hsqldb") != 0) /* it has no confined accounts */
        g_test_add_data_func("/commands/a-suite-of-a-write-runs-again", target.address,
                             test_a_suite_of_a_write_runs_again);
    /* Last, since the server stays so. */
    if (target.demand_keys)
        g_test_add_data_func("/commands/meets-a-demand-for-keys", &target,
                             test_meets_a_demand_for_keys);
    return g_test_run();
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *walk) {
    return remove(path);
}

/* The one argument, if there is any, is the kind of server. */
int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = g_dir_make_tmp("sqlattest-commands-XXXXXX", NULL);
    g_assert_cmpint(chdir(folder), ==, 0);
    int status = argc == 1 ? run_without_server() : run_with_server(argv[1]);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return status;
}
