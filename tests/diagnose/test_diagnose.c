#include "base/source.h"
#include "diagnose/diagnose.h"
#include "reason/querygen/invent.h"

static const char SCHEMA[] =
    "CREATE TABLE team (id INTEGER PRIMARY KEY, city TEXT);"
    "CREATE TABLE player (id INTEGER PRIMARY KEY, team_id INTEGER REFERENCES team, age INTEGER);"
    "INSERT INTO team VALUES (1, 'Oslo'), (2, NULL);"
    "INSERT INTO player VALUES (1, 1, 19), (2, 1, 30);";

static DiagnoseRequest request_for(Arena *arena, const char *schema, const char *sql) {
    return (DiagnoseRequest){.dialect = dialect_get(SQLITE),
                             .schema = source_from_text(arena, "schema", schema),
                             .query = source_from_text(arena, "query", sql),
                             .seed = 1};
}

static Diagnosis diagnose(Arena *arena, const DiagnoseRequest *request) {
    Diagnosis diagnosis = {0};
    Error error = {0};
    bool done = diagnose_run(arena, request, &diagnosis, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_true(done);
    return diagnosis;
}

static void test_verdicts(void) {
    static const struct {
        const char *sql;
        const char *reference;
        Standing standing;
        int findings;
    } CASES[] = {
        {"SELECT id FROM team", NULL, STANDING_UNCHECKED, 0},
        {"SELECT id FROM team WHERE city <> 'Oslo'", NULL, STANDING_UNCHECKED, 1},
        {"SELECT id FROM team WHERE city = NULL", NULL, STANDING_PROBLEMS, 1},
        {"SELECT id FROM team WHERE city = ?", NULL, STANDING_UNCHECKED, 0},
        {"SELECT id FROM team WHERE id = :id AND city = NULL", NULL, STANDING_PROBLEMS, 1},
        {"SELECT id FORM team", NULL, STANDING_PROBLEMS, 1},
        {"SELECT id FROM team WHERE city <> 'Oslo'", "SELECT id FROM team WHERE NOT city = 'Oslo'",
         STANDING_VERIFIED, 0},
        {"SELECT id FROM player WHERE age > 20", "SELECT id FROM player WHERE age >= 20",
         STANDING_PROBLEMS, 1},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        DiagnoseRequest request = request_for(arena, SCHEMA, CASES[i].sql);
        if (CASES[i].reference)
            request.reference = source_from_text(arena, "reference", CASES[i].reference);
        Diagnosis diagnosis = diagnose(arena, &request);
        g_assert_cmpstr(standing_name(diagnosis.standing), ==, standing_name(CASES[i].standing));
        g_assert_cmpint(diagnosis.findings.count, ==, CASES[i].findings);
        g_assert_cmpint(diagnosis.against != NULL, ==, CASES[i].standing == STANDING_VERIFIED);
    }
}

static void test_rules_go_on_after_a_repair(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    DiagnoseRequest request =
        request_for(arena, SCHEMA, "SELCT id /* é */ FROM team WHERE city = NULL");
    request.knowledge = knowledge;
    FindingList findings = diagnose(arena, &request).findings;
    g_assert_cmpint(findings.count, ==, 2);
    g_assert_cmpstr(findings.items[0].fragment, ==, "SELCT");
    g_assert_cmpstr(findings.items[1].fragment, ==, "city = NULL");
    g_assert_cmpstr(findings.items[1].fix, ==, "SELECT id /* é */ FROM team WHERE city IS NULL");
    g_assert_cmpstr(findings.items[1].citation->id, ==, "SQL-025");
}

static void test_hints_withhold_the_fix(void) {
    g_autoptr(Arena) arena = arena_new();
    DiagnoseRequest request = request_for(arena, SCHEMA, "SELECT id FROM team WHERE city = NULL");
    request.hints = true;
    Diagnosis diagnosis = diagnose(arena, &request);
    json_t *json = diagnosis_to_json(&diagnosis);
    g_autofree char *text = json_dumps(json, 0);
    json_decref(json);
    g_assert_nonnull(strstr(text, "city = NULL"));
    g_assert_null(strstr(text, "IS NULL"));
}

static void test_empty_result(void) {
    static const struct {
        const char *sql, *rule, *fragment;
    } CASES[] = {
        {"SELECT id FROM player WHERE team_id = 1 AND age > 40", "SQL-161", "age > 40"},
        {"SELECT p.id FROM player p JOIN team t ON t.id = p.team_id AND t.id > 1", "SQL-161",
         "t.id > 1"},
        {"SELECT team_id FROM player GROUP BY team_id HAVING count(*) > 2", "SQL-161",
         "count(*) > 2"},
        {"SELECT id FROM (SELECT id FROM player WHERE age > 40) AS old", "SQL-161", "age > 40"},
        {"SELECT id FROM team WHERE city = NULL", "SQL-025", "city = NULL"},
    };
    static const char TYPED[] = "CREATE TABLE team (id INT PRIMARY KEY, city VARCHAR(9));"
                                "CREATE TABLE player (id INT PRIMARY KEY, team_id INT, age INT);"
                                "INSERT INTO team VALUES (1, 'Oslo'), (2, NULL);"
                                "INSERT INTO player VALUES (1, 1, 19), (2, 1, 30);";
    g_autoptr(Arena) arena = arena_new();
    for (DialectId id = SQLITE; id <= MYSQL; id <<= 1)
        for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
            DiagnoseRequest request = request_for(arena, TYPED, CASES[i].sql);
            request.dialect = dialect_get(id);
            Diagnosis diagnosis = diagnose(arena, &request);
            g_assert_cmpint(diagnosis.findings.count, ==, 1);
            g_assert_cmpstr(diagnosis.findings.items[0].rule, ==, CASES[i].rule);
            g_assert_cmpstr(diagnosis.findings.items[0].fragment, ==, CASES[i].fragment);
            g_assert_nonnull(strstr(diagnosis.emptied, CASES[i].fragment));
            g_assert_false(g_str_has_prefix(diagnosis.summary, "No "));
        }
}

static void test_cancelled_is_not_clean(void) {
    g_autoptr(Arena) arena = arena_new();
    atomic_bool cancelled = false;
    DataSetup setup = {.schema = data_file_of_text("schema", SCHEMA)};
    g_autoptr(DataSet) data = data_open(arena, &setup, &(Error){0});
    DiagnoseRequest request = request_for(arena, SCHEMA, "SELECT id FROM team WHERE city = NULL");
    request.data = data;
    request.deadline.cancelled = &cancelled;
    cancelled = true;
    g_assert_cmpstr(standing_name(diagnose(arena, &request).standing), ==, "undecided");
}

static void test_too_slow_on_the_users_rows(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *schema =
        arena_printf(arena,
                     "%s INSERT INTO player WITH RECURSIVE n (i) AS (SELECT 3 UNION ALL SELECT i + "
                     "1 FROM n WHERE i < 9000) SELECT i, 1, i FROM n;",
                     SCHEMA);
    DiagnoseRequest request = request_for(
        arena, schema, "SELECT max(a.age + b.age + c.age) FROM player a, player b, player c");
    request.deadline = deadline_after(4, NULL);
    Diagnosis diagnosis = diagnose(arena, &request);
    g_assert_cmpstr(standing_name(diagnosis.standing), ==, "undecided");
    g_assert_true(diagnosis.runs);
    g_assert_cmpint(diagnosis.findings.count, >=, 1);
    g_assert_cmpstr(diagnosis.findings.items[0].rule, ==, "SQL-012");
}

static gpointer diagnose_in_thread(gpointer quick) {
    g_autoptr(Arena) arena = arena_new();
    DiagnoseRequest request =
        request_for(arena, SCHEMA, "SELECT id FROM player WHERE age < 18 AND age > 40");
    request.quick = quick != NULL;
    int problems = 0;
    FindingList findings = diagnose(arena, &request).findings;
    LIST_FOREACH (finding, findings)
        problems += strcmp(finding->rule, "SQL-019") == 0;
    return GINT_TO_POINTER(problems);
}

/* The contradiction takes the solver, which a quick diagnosis does without. */
static void test_threads(void) {
    GThread *threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = g_thread_new(NULL, diagnose_in_thread, GINT_TO_POINTER(i % 2));
    for (int i = 0; i < 4; i++)
        g_assert_cmpint(GPOINTER_TO_INT(g_thread_join(threads[i])), ==, i % 2 == 0);
}

/* Odd but valid SQL must not upset a rule, and whatever is offered must run. */
static void test_invented_queries(void) {
    int findings = 0;
    for (uint64_t seed = 1; seed <= (g_test_thorough() ? 300U : 12U); seed++) {
        g_autoptr(Arena) arena = arena_new();
        const Dialect *dialect = dialect_get((DialectId)(1 << seed % 3));
        Inventor *inventor = inventor_new(arena, (InventOptions){dialect}, seed);
        for (int i = 0; i < 10; i++) {
            DiagnoseRequest request =
                request_for(arena, inventor_schema(inventor), inventor_query(inventor));
            request.dialect = dialect;
            request.quick = true;
            request.goal = "Every different row with no partner, even if that is 0.";
            g_test_message("%s", request.query->text);
            Diagnosis diagnosis = diagnose(arena, &request);
            LIST_FOREACH (finding, diagnosis.findings) {
                findings++;
                g_assert_cmpint(finding->span.start, <=, finding->span.end);
                if (!finding->fix)
                    continue;
                AnalysisSetup setup = {dialect, request.schema,
                                       source_from_text(arena, "fix", finding->fix)};
                g_autoptr(Analysis) fixed = analysis_open(arena, &setup, &(Error){0});
                g_assert_cmpstr(fixed->refusal.message, ==, "");
            }
        }
    }
    g_assert_cmpint(findings, >, 10);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/diagnose/verdicts", test_verdicts);
    g_test_add_func("/diagnose/the rules go on after a repair", test_rules_go_on_after_a_repair);
    g_test_add_func("/diagnose/hints withhold the fix", test_hints_withhold_the_fix);
    g_test_add_func("/diagnose/an empty result", test_empty_result);
    g_test_add_func("/diagnose/what was cancelled is not clean", test_cancelled_is_not_clean);
    g_test_add_func("/diagnose/too slow on the user's rows", test_too_slow_on_the_users_rows);
    g_test_add_func("/diagnose/threads", test_threads);
    g_test_add_func("/diagnose/invented queries", test_invented_queries);
    return g_test_run();
}
