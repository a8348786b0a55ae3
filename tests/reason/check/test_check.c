#include "base/source.h"
#include "faulty_engine.h"
#include "reason/check/check.h"
#include "reason/gen/gen.h"

enum { DATABASES = 1500 };

static const char SCHEMA[] = "CREATE TABLE t (id INTEGER NOT NULL UNIQUE, a INTEGER, s TEXT);\n"
                             "CREATE TABLE u (b INTEGER, r REAL);\n"
                             "CREATE INDEX u_b ON u (b);\n";

static Setup setup_for(Arena *arena, Engine *engine, const char *schema, const char *query) {
    return (Setup){{{dialect_get(SQLITE), source_from_text(arena, "schema", schema),
                     source_from_text(arena, "query", query), engine}},
                   .seed = 1};
}

static Check check_with(Arena *arena, Fault fault, const char *query, CheckOptions options) {
    g_autoptr(Engine) engine = faulty_engine_open(fault);
    Setup setup = setup_for(arena, engine, SCHEMA, query);
    Check check = {0};
    Error error = {0};
    check_run(arena, &setup, &options, &check, &error);
    g_assert_cmpstr(error.message, ==, "");
    return check;
}

static Check check_on(Arena *arena, Fault fault, const char *query) {
    return check_with(arena, fault, query, (CheckOptions){.databases = DATABASES});
}

static void assert_has(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        g_error("no `%s` in: %s", part, text ? text : "nothing");
}

/* What the last statement of a script returns. Each line is a statement or a comment. */
static Result replay(Arena *arena, Fault fault, const char *script) {
    g_autoptr(Engine) engine = faulty_engine_open(fault);
    g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
    Result result = {0};
    for (char **line = lines; *line; line++)
        if (**line && !g_str_has_prefix(*line, "--"))
            g_assert_cmpint(
                engine_run(engine, (Statement){*line}, (Deadline){0}, arena, &result, &(Error){0}),
                ==, ENGINE_DONE);
    return result;
}

static Value to_32_bits(Value value) {
    return value.kind == VALUE_INTEGER ? value_integer((int32_t)value.integer) : value;
}

static Value empty_as_null(Value value) {
    return value.kind == VALUE_TEXT && value.length == 0 ? value_null() : value;
}

static Value nudge(Value value) {
    return value.kind == VALUE_REAL ? value_real(value.real * (1 + 3e-10)) : value;
}

typedef struct {
    const char *name;
    const char *query;
    Fault fault;
    int rows;          /* of the smallest database that shows it */
    const char *needs; /* besides rows; may be NULL */
} Injection;

static const Injection INJECTIONS[] = {
    {"join-drops-unmatched-rows",
     "SELECT a, b FROM t LEFT JOIN u ON a = b",
     {"LEFT JOIN", "JOIN"},
     1},
    {"null-equals-null", "SELECT id FROM t JOIN u ON a = b", {" = ", " IS "}, 2},
    {"boundary-is-off-by-one", "SELECT id FROM t WHERE a <= 41", {"<=", "<"}, 1},
    {"distinct-keeps-repeats", "SELECT DISTINCT a FROM t", {"DISTINCT", ""}, 2},
    {"count-takes-nulls", "SELECT COUNT(a) FROM t", {"COUNT(a)", "COUNT(*)"}, 1},
    {"sum-of-nothing-is-zero", "SELECT SUM(a) FROM t", {"SUM", "TOTAL"}, 0},
    {"union-keeps-repeats", "SELECT a FROM t UNION SELECT b FROM u", {"UNION", "UNION ALL"}, 2},
    /* With a bare column, the sound engine may have a fault of its own; see docs/findings.md. */
    {"not-in-skips-nulls",
     "SELECT id FROM t WHERE a NOT IN (SELECT b + 0 FROM u)",
     {"FROM u", "FROM u WHERE b NOTNULL"},
     2},
    {"boundary-is-off-by-one-deep-in-a-join",
     "SELECT t.id FROM t, u AS p, u AS q, u AS r, u AS s WHERE t.s = 'kiwi' AND p.b = t.a + 17"
     " AND q.b = p.b * 3 AND r.b = q.b + 29 AND s.b = r.b + 400 AND t.a > 0 AND s.r <= 41",
     {"<=", "<"},
     5},
    {"offset-is-ignored", "SELECT id FROM t ORDER BY id LIMIT 2 OFFSET 1", {"OFFSET 1", ""}, 1},
    {"descending-is-ignored", "SELECT id FROM t ORDER BY id DESC", {"DESC", ""}, 2},
    {"rank-leaves-no-gaps", "SELECT RANK() OVER (ORDER BY a) FROM t", {"RANK", "DENSE_RANK"}, 3},
    {"like-minds-case", "SELECT id FROM t WHERE s LIKE 'a%'", {"LIKE 'a%'", "GLOB 'a*'"}, 1},
    {"sort-keeps-insertion-order",
     "SELECT id FROM t ORDER BY id LIMIT 1",
     {"BY id", "BY rowid"},
     2},
    {"integers-wrap", "SELECT a FROM t", {.distort = to_32_bits}, 1},
    {"empty-text-is-null", "SELECT s FROM t", {.distort = empty_as_null}, 1},
    {"index-loses-nulls",
     "SELECT a FROM t",
     {"FROM t", "FROM t WHERE a NOTNULL", .after = "INDEX extra"},
     1,
     "CREATE INDEX"},
    {"scan-loses-nulls",
     "SELECT b FROM u",
     {"FROM u", "FROM u WHERE b NOTNULL", .after = "DROP INDEX"},
     1,
     "DROP INDEX u_b"},
    {"a-setting-misleads",
     "SELECT a FROM t",
     {"SELECT", "SELECT DISTINCT", .after = "automatic_index"},
     2,
     "PRAGMA automatic_index=OFF"},
    {"statistics-mislead",
     "SELECT a FROM t",
     {"SELECT", "SELECT DISTINCT", .after = "ANALYZE", .least_rows = 30},
     30,
     "ANALYZE"},
};

static void test_catches(const void *data) {
    const Injection *injection = data;
    g_autoptr(Arena) arena = arena_new();
    Check check = check_on(arena, injection->fault, injection->query);
    g_assert_cmpint(check.verdict, ==, CHECK_WRONG);
    const Defect *finding = check.finding;
    g_assert_cmpint(database_size(&finding->example.database), ==, injection->rows);
    if (injection->needs)
        assert_has(finding->example.inserts, injection->needs);
    else
        g_assert_false(
            g_regex_match_simple("INDEX|ANALYZE|PRAGMA", finding->example.inserts, 0, 0));

    Comparison how = finding->discrepancy == DISCREPANCY_ORDER ? COMPARE_LIST : COMPARE_BAG;
    const char *whole =
        arena_printf(arena, "%s%s%s", SCHEMA, finding->example.inserts, injection->query);
    Result sound = replay(arena, (Fault){0}, whole);
    Result faulty = replay(arena, injection->fault, whole);
    g_assert_true(result_equal(&sound, &finding->expected, how));
    g_assert_true(result_equal(&faulty, &finding->actual, how));
    g_assert_false(result_equal(&sound, &faulty, how));

    check = check_with(arena, (Fault){0}, injection->query, (CheckOptions){.databases = 300});
    g_assert_cmpint(check.verdict, ==, CHECK_OK);
}

static void test_shrinks_query_and_schema(void) {
    g_autoptr(Arena) arena = arena_new();
    Check check = check_on(arena, (Fault){"<=", "<"},
                           "SELECT DISTINCT s, COUNT(*) AS n FROM t JOIN u ON b = id"
                           " WHERE r IS NULL OR (a <= 41 AND s <> 'x') GROUP BY s ORDER BY n");
    g_assert_cmpint(check.verdict, ==, CHECK_WRONG);
    const char *script = check.finding->script;
    g_assert_true(g_str_has_prefix(script, "-- Faulty 1.0: wrong rows\n"));
    g_assert_false(
        g_regex_match_simple("DISTINCT|JOIN|GROUP|ORDER|INDEX|UNIQUE|REAL", script, 0, 0));
    g_assert_cmpstr(check.finding->signature, ==, "wrong rows");
    Result sound = replay(arena, (Fault){0}, script);
    Result faulty = replay(arena, (Fault){"<=", "<"}, script);
    g_assert_false(result_equal(&sound, &faulty, COMPARE_BAG));
}

static void test_catches_and_shrinks_a_write(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *write = "UPDATE t SET s = 'x', a = a + 1 WHERE a <= 41 AND id > 0 RETURNING id";
    Check check = check_on(arena, (Fault){"<=", "<"}, write);
    g_assert_cmpint(check.verdict, ==, CHECK_WRONG);
    g_assert_cmpint(database_size(&check.finding->example.database), ==, 1);
    g_assert_nonnull(result_find_change(&check.finding->expected, "t"));
    assert_has(check.finding->script, "-- Expected in t:\n");
    assert_has(check.finding->script, "-- Actual: no table changes\n");
    g_assert_cmpstr(check.finding->signature, ==, "wrong rows: UPDATE");
    g_assert_false(g_regex_match_simple("TABLE u| AND |SET.*,", check.finding->script, 0, 0));
    g_assert_cmpint(check_on(arena, (Fault){0}, write).verdict, ==, CHECK_OK);
}

static void test_minds_whether_a_write_is_refused(void) {
    static const Fault FAULTS[] = {{"UPDATE", "UPDATE OR IGNORE"}, {"= 7", "= NULL"}};
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++) {
        Check check = check_on(arena, FAULTS[i], "UPDATE t SET id = 7 WHERE a > 0");
        g_assert_cmpint(check.verdict, ==, CHECK_WRONG);
        g_assert_true(result_fails(i == 0 ? &check.finding->expected : &check.finding->actual));
    }
}

static void test_reports_crashes_and_hangs(void) {
    g_autoptr(Arena) arena = arena_new();
    for (int hangs = 0; hangs < 2; hangs++) {
        Fault fault = {"MAX", .status = hangs ? ENGINE_TIMED_OUT : ENGINE_CRASHED, .least_rows = 2};
        Check check = check_on(arena, fault, "SELECT id, MAX(a) FROM t WHERE a > 1 GROUP BY id");
        g_assert_cmpint(check.verdict, ==, CHECK_WRONG);
        g_assert_cmpint(check.finding->discrepancy, ==,
                        hangs ? DISCREPANCY_HANG : DISCREPANCY_CRASH);
        g_assert_cmpint(database_size(&check.finding->example.database), ==, 2);
        assert_has(check.finding->script, "-- Actual: an injected failure");
    }
}

static void test_lets_hard_work_take_long(void) {
    g_autoptr(Arena) arena = arena_new();
    Check check = check_on(arena, (Fault){.status = ENGINE_TIMED_OUT, .least_rows = 30},
                           "SELECT COUNT(*) FROM t a, t b, t c");
    g_assert_cmpint(check.verdict, ==, CHECK_OK);
    g_assert_cmpint(check.counts.undecided, >, 0);
}

static void test_allows_what_is_open(void) {
    g_autoptr(Arena) arena = arena_new();
    Check check =
        check_on(arena, (Fault){"BY a", "BY a, rowid DESC"}, "SELECT id FROM t ORDER BY a LIMIT 2");
    g_assert_cmpint(check.verdict, ==, CHECK_OK);
    g_assert_cmpint(check.counts.undecided, >, 0);
}

static void test_allows_rounding(void) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_cmpint(check_on(arena, (Fault){.distort = nudge}, "SELECT r / 7 FROM u").verdict, ==,
                    CHECK_OK);
}

static void test_says_why_it_is_unknown(void) {
    g_autoptr(Arena) arena = arena_new();
    Check check = check_on(arena, (Fault){"SELECT a", "SELECT nope"}, "SELECT a FROM t");
    g_assert_cmpint(check.verdict, ==, CHECK_UNKNOWN);
    assert_has(check.reason, "rejects the SQL: no such column");
    check = check_on(arena, (Fault){0}, "SELECT random() FROM t");
    g_assert_cmpint(check.verdict, ==, CHECK_UNKNOWN);
    assert_has(check.reason, "query:1:8");
    check = check_on(arena, (Fault){"COUNT(a)", "7", .once = true}, "SELECT COUNT(a) FROM t");
    g_assert_cmpint(check.verdict, ==, CHECK_UNKNOWN);
    assert_has(check.reason, "did not show a second time");
}

static void test_fails_on_a_lost_connection(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Engine) engine = faulty_engine_open((Fault){.status = ENGINE_LOST, .least_rows = 2});
    Setup setup = setup_for(arena, engine, SCHEMA, "SELECT a FROM t");
    Check check = {0};
    Error error = {0};
    g_assert_false(
        check_run(arena, &setup, &(CheckOptions){.databases = DATABASES}, &check, &error));
    g_assert_cmpint(error.kind, ==, ERROR_SYSTEM);
    g_assert_null(check.finding);
}

static void test_binds_parameters(void) {
    g_autoptr(Arena) arena = arena_new();
    Check check = check_on(arena, (Fault){"<=", "<"}, "SELECT id FROM t WHERE a <= :most");
    g_assert_cmpint(check.verdict, ==, CHECK_WRONG);
    const Database *database = &check.finding->example.database;
    g_assert_cmpint(database_rows(database, database->schema->parameters).count, ==, 1);
}

static void test_takes_a_whole_scope(void) {
    g_autoptr(Arena) arena = arena_new();
    EnumerationScope scope = {0, 2, 0, 1, 1};
    for (int faulty = 0; faulty < 2; faulty++) {
        g_autoptr(Engine) engine =
            faulty_engine_open(faulty ? (Fault){"DISTINCT", ""} : (Fault){0});
        Setup setup =
            setup_for(arena, engine, "CREATE TABLE t (a INT)", "SELECT DISTINCT a FROM t");
        Check check = {0};
        g_assert_true(check_run(arena, &setup, &(CheckOptions){&scope}, &check, &(Error){0}));
        g_assert_cmpint(check.verdict, ==, faulty ? CHECK_WRONG : CHECK_OK);
        g_assert_cmpint(check.exhaustive, ==, !faulty);
        /* The bags of up to two of NULL, 0 and 1. */
        g_assert_true(faulty || check.counts.compared == 10);
    }
}

static bool rerun(Arena *arena, Fault fault, const char *suite, Check *check, Error *error) {
    g_autoptr(Engine) engine = faulty_engine_open(fault);
    return check_suite(arena, &(Setup){{{dialect_get(SQLITE), .engine = engine}}},
                       source_from_text(arena, "suite.json", suite), check, error);
}

static void test_reruns_a_suite(void) {
    g_autoptr(Arena) arena = arena_new();
    Setup setup = setup_for(arena, NULL, SCHEMA, "SELECT s, r FROM t, u WHERE a <= :most");
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    Suite suite = {0};
    g_assert_true(gen_run(workspace, &(GenOptions){0}, &suite, &(Error){0}));
    json_t *json = suite_to_json(workspace, &suite);
    g_autofree char *text = json_dumps(json, 0);
    json_decref(json);

    Check check = {0};
    g_assert_true(rerun(arena, (Fault){0}, text, &check, &(Error){0}));
    g_assert_cmpint(check.verdict, ==, CHECK_OK);
    g_assert_cmpint(check.counts.compared, ==, suite.cases.count);
    g_assert_true(rerun(arena, (Fault){"<=", "<"}, text, &check, &(Error){0}));
    g_assert_cmpint(check.verdict, ==, CHECK_WRONG);
}

/* The file was saved by the first version, and must never be made again. */
static void test_reads_the_first_format(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "suite-v1.json", NULL);
    const Source *saved = source_read(arena, path, &(Error){0});
    g_assert_nonnull(saved);
    Check check = {0};
    g_assert_true(rerun(arena, (Fault){0}, saved->text, &check, &(Error){0}));
    g_assert_cmpint(check.verdict, ==, CHECK_OK);
    g_assert_cmpint(check.counts.compared, ==, 4);
    g_assert_true(rerun(arena, (Fault){"<=", "<"}, saved->text, &check, &(Error){0}));
    g_assert_cmpint(check.verdict, ==, CHECK_WRONG);
}

static const char *stored_suite(Arena *arena, int format, const char *inserts, const char *rows) {
    return arena_printf(
        arena,
        "{\"format\": %d, \"dialect\": \"sqlite\", \"query\": \"SELECT a FROM t\","
        " \"schema\": \"CREATE TABLE t (a INT NOT NULL)\", \"cases\": [{\"inserts\":"
        " \"%s\", \"expected\": {\"columns\": [\"a\"], \"rows\": %s}}]}",
        format, inserts, rows);
}

static void test_doubts_a_bad_suite(void) {
    static const char *const CASES[][3] = {
        {"INSERT INTO t (a) VALUES (-1);", "[[1]]", "expects a result"},
        {"INSERT INTO t (a) VALUES (NULL);", "[[null]]", "not a valid database"},
        {"INSERT INTO t (z) VALUES (1);", "[[1]]", "not a valid database"},
        {"INSERT INTO t (a) VALUES (1", "[[1]]", "not a valid database"},
        {"INSERT INTO", "[]", "not a valid database"},
    };
    g_autoptr(Arena) arena = arena_new();
    Check check = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const char *suite = stored_suite(arena, SUITE_FORMAT, CASES[i][0], CASES[i][1]);
        g_assert_true(rerun(arena, (Fault){0}, suite, &check, &(Error){0}));
        g_assert_cmpint(check.verdict, ==, CHECK_UNKNOWN);
        assert_has(check.reason, CASES[i][2]);
    }
    Error error = {0};
    g_assert_false(rerun(arena, (Fault){0}, stored_suite(arena, 99, "", "[]"), &check, &error));
    assert_has(error.message, "format 99");
    error = (Error){0};
    g_assert_false(rerun(arena, (Fault){0}, "SELECT 1", &check, &error));
    assert_has(error.message, "not a suite");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(INJECTIONS); i++) {
        g_autofree char *path = g_strconcat("/check/catches/", INJECTIONS[i].name, NULL);
        g_test_add_data_func(path, &INJECTIONS[i], test_catches);
    }
    g_test_add_func("/check/shrinks-query-and-schema", test_shrinks_query_and_schema);
    g_test_add_func("/check/catches-and-shrinks-a-write", test_catches_and_shrinks_a_write);
    g_test_add_func("/check/minds-whether-a-write-is-refused",
                    test_minds_whether_a_write_is_refused);
    g_test_add_func("/check/reports-crashes-and-hangs", test_reports_crashes_and_hangs);
    g_test_add_func("/check/lets-hard-work-take-long", test_lets_hard_work_take_long);
    g_test_add_func("/check/allows-what-is-open", test_allows_what_is_open);
    g_test_add_func("/check/allows-rounding", test_allows_rounding);
    g_test_add_func("/check/says-why-it-is-unknown", test_says_why_it_is_unknown);
    g_test_add_func("/check/fails-on-a-lost-connection", test_fails_on_a_lost_connection);
    g_test_add_func("/check/binds-parameters", test_binds_parameters);
    g_test_add_func("/check/takes-a-whole-scope", test_takes_a_whole_scope);
    g_test_add_func("/check/reruns-a-suite", test_reruns_a_suite);
    g_test_add_func("/check/reads-the-first-format", test_reads_the_first_format);
    g_test_add_func("/check/doubts-a-bad-suite", test_doubts_a_bad_suite);
    return g_test_run();
}
