#include "base/source.h"
#include "diagnose/agent_eval/gates.h"

static GradeCaseList example_cases(Arena *arena) {
    GradeCaseList cases;
    Error error = {0};
    const Source *source = source_read(arena, PROJECT "/examples/eval/cases.jsonl", &error);
    if (!source || !cases_read(arena, source, &cases, &error))
        g_error("%s", error_format(&error));
    return cases;
}

/* The names of the gates that the opinion fails, each followed by a space. */
static const char *failed_gates(Arena *arena, const GradeCase *test, Opinion opinion) {
    g_autoptr(DataSet) data = case_open_data(arena, test, &(Error){0});
    Gates gates;
    g_assert_true(gates_check(arena, test, data, &(Response){opinion}, &gates, &(Error){0}));
    const char *names = "";
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        if (gates.failures[gate])
            names = arena_printf(arena, "%s%s ", names, gate_name(gate));
    return names;
}

static Opinion blame(Arena *arena, const char *fragment, const char *sql, Support support) {
    Claim claim = {fragment, "It is wrong."};
    LIST_PUSH(arena, &claim.evidence, support);
    Opinion opinion = {ASSESSMENT_FAULTY, "It is wrong.", .sql = sql};
    LIST_PUSH(arena, &opinion.claims, claim);
    return opinion;
}

/* Each can be passed, and a faulty one not by handing its query back. */
static void test_examples(void) {
    g_autoptr(Arena) arena = arena_new();
    GradeCaseList cases = example_cases(arena);
    g_assert_cmpint(cases.count, >=, 30);
    LIST_FOREACH (test, cases) {
        g_test_message("%s", test->id);
        const char *accepted = failed_gates(arena, test, (Opinion){ASSESSMENT_CORRECT});
        const char *asked = failed_gates(arena, test, (Opinion){ASSESSMENT_UNCLEAR, "", "Which?"});
        g_assert_true(!*accepted == (test->kind == CASE_CORRECT));
        g_assert_true(!*asked == (test->kind == CASE_AMBIGUOUS));
        if (!test->fixed_sql)
            continue;
        const char *fragment = source_quote(arena, test->query, test->fault, 1000);
        Opinion opinion = blame(arena, fragment, test->fixed_sql, (Support){0});
        g_assert_cmpstr(failed_gates(arena, test, opinion), ==, "");
        opinion.sql = test->query->text;
        g_assert_true(g_str_has_prefix(failed_gates(arena, test, opinion), "problem "));
    }
}

static void test_each_gate(void) {
    static const char RIGHT[] = "SELECT title FROM film WHERE id NOT IN "
                                "(SELECT film_id FROM screening WHERE film_id IS NOT NULL)";
    static const struct {
        const char *fragment;
        const char *sql;
        Support support;
        const char *failed;
    } CASES[] = {
        {"not in", RIGHT, {NULL, "It gives 0 rows, not 2.", "[[\"Moth\"], [4, null]]"}, ""},
        {"SELECT title", RIGHT, {0}, "problem "},
        {"NOT IN", "SELECT title FROM film WHERE id > 2", {0}, "problem "},
        {"NOT IN", RIGHT, {NULL, NULL, "[[\"Casablanca\"]]"}, "evidence "},
        {"NOT IN", RIGHT, {"t1", "No rows."}, "evidence "},
        {"NOT IN", "DELETE FROM screening WHERE film_id IS NULL", {0}, "problem read_only "},
        {"NOT IN", "SELECT 1; SELECT 2", {0}, "problem read_only "},
    };
    g_autoptr(Arena) arena = arena_new();
    const GradeCase *test = example_cases(arena).items;
    g_assert_cmpstr(test->id, ==, "not-in-null");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Opinion opinion = blame(arena, CASES[i].fragment, CASES[i].sql, CASES[i].support);
        g_assert_cmpstr(failed_gates(arena, test, opinion), ==, CASES[i].failed);
    }
}

static void test_bad_cases(void) {
    static const char *const CASES[][2] = {
        {"`id`: `../a`, `kind`: `correct`, `sql`: `SELECT 1`", "an `id` has"},
        {"`id`: `a`, `kind`: `odd`, `sql`: `SELECT 1`", "`kind` is"},
        {"`id`: `a`, `kind`: `correct`, `sql`: `SELECT b FROM t`", "`sql` fails: no such column"},
        {"`id`: `a`, `kind`: `syntax`, `sql`: `SELEC 1`", "needs a text in `fixed_sql`"},
        {"`id`: `a`, `kind`: `syntax`, `sql`: `SELEC 1`, `fixed_sql`: `1`, `fragment`: `x`",
         "`fragment` is not"},
        {"`id`: `a`, `kind`: `syntax`, `sql`: `SELEC 1`, `fixed_sql`: `1`, `fragment`: `1`",
         "`fixed_sql` fails"},
        {"`id`: `a`, `kind`: `correct`, `sql`: `SELECT 1`, `Notes`: `n`", "but no `notes`"},
        {"`id`: `a`, `kind`: `correct`, `sql`: `SELECT 1`, `sql`: `SELECT 2`", "duplicate"},
        {"oops", "must be a JSON object"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        char *line =
            arena_printf(arena, "\n{`schema`: `CREATE TABLE t(a)`, `goal`: `g`, %s}", CASES[i][0]);
        Error error = {0};
        const Source *source = source_from_text(arena, "cases", g_strdelimit(line, "`", '"'));
        g_assert_false(cases_read(arena, source, &(GradeCaseList){0}, &error));
        if (!strstr(error.message, CASES[i][1]))
            g_error("case %zu gave: %s", i, error.message);
        g_assert_cmpint(source_position(source, error.span.start).line, ==, 2);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gates/examples", test_examples);
    g_test_add_func("/gates/each", test_each_gate);
    g_test_add_func("/cases/bad", test_bad_cases);
    return g_test_run();
}
