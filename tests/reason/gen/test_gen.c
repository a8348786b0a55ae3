#include "reason/fixture.h"
#include "reason/gen/gen.h"

static const char SCHEMA[] =
    "CREATE TABLE team (id INTEGER PRIMARY KEY, name TEXT NOT NULL, founded DATE);"
    "CREATE TABLE player (id INTEGER PRIMARY KEY, team_id INTEGER REFERENCES team (id),"
    "                     age INTEGER CHECK (age >= 16), goals INTEGER NOT NULL)";

typedef struct {
    const char *name;
    const char *query;
    const char *covered[8];
    const char *impossible[3];
} Scenario;

static const Scenario SCENARIOS[] = {
    {"conditions",
     "SELECT id FROM player WHERE age > 30 OR goals BETWEEN 5 AND 9",
     {"`age > 30` is NULL", "`age > 30` is true and decides the outcome",
      "`age` is exactly `30` and decides the outcome",
      "`age` is just above `30` and decides the outcome",
      "`goals` is just below `5` and decides the outcome",
      "`goals` is exactly `9` and decides the outcome"},
     {"`goals BETWEEN 5 AND 9` is NULL"}},
    {"a boundary that another condition hides",
     "SELECT id FROM player WHERE age < goals OR age > goals",
     {"`age` is just below `goals` and decides the outcome"},
     {"`age` is just above `goals` and decides the outcome"}},
    {"a boundary that an earlier branch takes",
     "SELECT COUNT(CASE WHEN age > goals THEN 1 WHEN age < goals THEN 2 END) FROM player",
     {"`age` is just above `goals`"},
     {"`age` is just above `goals`, where that branch is reached"}},
    {"a CHECK rules out a boundary",
     "SELECT id FROM player WHERE age >= 16",
     {"`age` is exactly `16`"},
     {"`age >= 16` is false", "`age` is just below `16`"}},
    {"dates",
     "SELECT name FROM team WHERE founded < '1900-03-01'",
     {"`founded` is just below `'1900-03-01'`"}},
    {"joins",
     "SELECT name, age FROM team t, player p WHERE p.team_id = t.id",
     {"a row of t has no match in p", "a row of t has several matches in p",
      "a row of p has no match in t"},
     {"a row of p has several matches in t"}},
    {"groups",
     "SELECT team_id, AVG(age) FROM player GROUP BY team_id HAVING COUNT(*) > 4",
     {"there are no rows to aggregate", "a group has one row", "a group has only NULL in `age`",
      "a group has a repeated value in `age`", "`COUNT(*)` is exactly `4`",
      "`COUNT(*)` is just above `4`"}},
    {"a sum that only the solver hits",
     "SELECT team_id FROM player GROUP BY 1 HAVING SUM(goals * 7 + age) > 1234",
     {"`SUM(goals * 7 + age)` is exactly `1234`"}},
    {"duplicates",
     "SELECT DISTINCT age FROM player EXCEPT SELECT id FROM team",
     {"DISTINCT removes a duplicate", "a row is on both sides of the EXCEPT",
      "a row is only on the right of the EXCEPT"},
     {"a row is repeated on the right of the EXCEPT"}},
    {"subqueries",
     "SELECT name FROM team WHERE id NOT IN (SELECT team_id FROM player)",
     {"the subquery at 1:47 is empty", "the subquery at 1:47 yields NULL for `team_id`"}},
    {"limits",
     "SELECT goals FROM player ORDER BY goals DESC LIMIT 4 OFFSET 1",
     {"rows lie on both sides of the LIMIT", "the rows just fill the LIMIT",
      "OFFSET skips exactly all rows"}},
    {"NULL arguments",
     "SELECT max(age, team_id), goals + age FROM player WHERE id > 1 OR age < team_id",
     {"only `age` is NULL in `max(age, team_id)`", "only `team_id` is NULL in `max(age, team_id)`",
      "`age` is NULL in `goals + age`",
      "only `age` is NULL in `age < team_id` and decides the outcome",
      "both `id > 1` and `age < team_id` are true"}},
    {"a NULL argument that DISTINCT could hide",
     "SELECT DISTINCT goals FROM player WHERE age < team_id",
     {"only `age` is NULL in `age < team_id`, with no duplicate for DISTINCT"}},
    {"near misses",
     "SELECT id FROM team WHERE ',' || name || ',' LIKE '%,a!_7,%' ESCAPE '!'",
     {"`',' || name || ','` is like `'%,a!_7,%'` in another case",
      "`',' || name || ','` is like `'%,a!_7,%'` with a letter for its `_`",
      "`',' || name || ','` is like `'%,a!_7,%'` with more before its first word",
      "`',' || name || ','` is like `'%,a!_7,%'` with more after its last word"}},
    {"two subqueries of children",
     "SELECT (SELECT COUNT(*) FROM player a WHERE a.team_id = t.id),"
     " (SELECT MAX(goals) FROM player b WHERE b.age = t.id) FROM team t",
     {"one row has several matches both in a and in b"}},
    {"two joins of children",
     "SELECT n, b.id FROM team t LEFT JOIN (SELECT team_id, COUNT(*) AS n FROM player a GROUP BY 1)"
     " AS g ON g.team_id = t.id JOIN player b ON b.goals = t.id",
     {"one row has several matches both in a and in b"}},
    {"windows",
     "SELECT id, RANK() OVER (PARTITION BY team_id ORDER BY goals) FROM player",
     {"a partition has several rows", "two partitions differ in `team_id`"}},
};

static void test_example(const void *data) {
    const Scenario *example = data;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace =
        fixture_open(arena, "sqlite", SCHEMA, example->query, NULL, false);
    Suite suite = {0};
    g_assert_true(gen_run(workspace, &(GenOptions){0}, &suite, &(Error){0}));

    TextList covered = {0};
    LIST_FOREACH (test, suite.cases) {
        Result actual = fixture_replay(arena, SCHEMA, test->example.inserts, example->query);
        g_assert_true(result_equal(&actual, &test->expected, COMPARE_BAG));
        g_assert_cmpint(test->covers.count, >, 0);
        LIST_FOREACH (class, test->covers)
            LIST_PUSH(arena, &covered, *class);
    }
    for (const char *const *class = example->covered; *class; class ++)
        if (!text_list_has(covered, *class))
            g_test_fail_printf("not covered: %s", *class);
    for (const char *const *class = example->impossible; *class; class ++)
        if (!text_list_has(suite.impossible, *class))
            g_test_fail_printf("not impossible: %s", *class);
    g_assert_cmpint(suite.cases.count, <=, 12);
    g_assert_cmpint(suite.undecided.count, ==, 0);
    g_assert_cmpint(suite.mutants.killed, >, 0);
    g_assert_cmpint(suite.mutants.killed + suite.mutants.equivalent, ==, suite.mutants.total);
}

static void test_mutants_add_no_parameters(void) {
    static const struct {
        const char *query;
        int parameters;
    } QUERIES[] = {
        {"SELECT id FROM team WHERE instr(name, ?) > 0", 1},
        {"SELECT id FROM player WHERE age > :x ORDER BY id LIMIT ?", 2},
        {"SELECT id FROM player WHERE age > :x AND age < :y AND age <> :z AND age <> ?", 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(QUERIES); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(Workspace) workspace =
            fixture_open(arena, "sqlite", SCHEMA, QUERIES[i].query, NULL, false);
        Suite suite = {0};
        g_assert_true(gen_run(workspace, &(GenOptions){0}, &suite, &(Error){0}));
        g_assert_cmpint(suite.mutants.killed, >, 0);
        g_assert_cmpint(workspace->schema->parameters->columns.count, ==, QUERIES[i].parameters);
    }
}

static void test_a_parameter_is_null_only_for_a_class(void) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    g_autoptr(Workspace) workspace =
        fixture_open(arena, "sqlite", SCHEMA,
                     "SELECT id FROM player WHERE age > :least AND goals = :goals", NULL, false);
    Suite suite = {0};
    g_assert_true(gen_run(workspace, &(GenOptions){0}, &suite, &error));
    int with_null = 0;
    LIST_FOREACH (test, suite.cases) {
        const Value *sent =
            database_rows(&test->example.database, workspace->schema->parameters).items[0];
        g_assert_false(value_is_null(sent[0]));
        with_null += value_is_null(sent[1]);
        g_assert_true(value_is_null(sent[1]) ==
                      text_list_has(test->covers, "`goals = :goals` is NULL"));
    }
    g_assert_cmpint(with_null, ==, 1);
}

/* Whether a thousand random databases, with no help from the solver, get a row through. */
static bool chance_gets_a_row(const char *query) {
    static const char EVENTS[] = "CREATE TABLE event (a int, b bigint, c text, d uuid, e timestamp,"
                                 " f jsonb, g text, h date)";
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace = fixture_open(arena, "postgres", EVENTS, query, NULL, false);
    for (int i = 0; i < 1000; i++) {
        Database database = {0};
        if (generator_next(workspace->generator, arena, i, &database) &&
            eval_has_row(workspace->evaluator, arena, &database, workspace->subjects->query->root))
            return true;
    }
    return false;
}

static void test_optional_parameters_are_left_out_together(void) {
    g_assert_true(chance_gets_a_row(
        "SELECT a FROM event WHERE ($1::int IS NULL OR a * 7 = 86415 + $1)"
        " AND ($2::text IS NULL OR md5(c) = $2) AND coalesce($3::int, 777) * 7 = 5439"));
}

static void test_arrays_side_by_side_meet_a_row(void) {
    g_assert_true(chance_gets_a_row(
        "SELECT a FROM event JOIN unnest($1::int[], $2::bigint[], $3::text[], $4::uuid[],"
        " $5::timestamp[], $6::text[], $7::date[]) AS sent (a, b, c, d, e, g, h)"
        " USING (a, b, c, d, e, g, h)"));
}

static void test_a_trigger_of_sqlite_changes_the_rows(void) {
    static const char SHOUTS[] =
        "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT NOT NULL);"
        "CREATE TRIGGER shout AFTER INSERT ON t BEGIN UPDATE t SET name = name || '!'; END";
    const char *query = "SELECT name FROM t WHERE id > 2";
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace = fixture_open(arena, "sqlite", SHOUTS, query, NULL, false);
    Suite suite = {0};
    g_assert_true(gen_run(workspace, &(GenOptions){0}, &suite, &(Error){0}));
    g_assert_true(LIST_ANY(test, suite.cases, test->expected.rows.count > 0));
    LIST_FOREACH (test, suite.cases) {
        Result actual = fixture_replay(arena, SHOUTS, test->example.inserts, query);
        g_assert_true(result_equal(&actual, &test->expected, COMPARE_BAG));
    }
}

static void test_a_case_names_the_clock(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace = fixture_open(
        arena, "postgres", "CREATE TABLE t (d date NOT NULL)",
        "SELECT d FROM t WHERE d BETWEEN now() - interval '5 years' AND now() - interval '3 years'",
        NULL, false);
    workspace->deadline = deadline_after(2, NULL);
    Suite suite = {0};
    g_assert_true(gen_run(workspace, &(GenOptions){0}, &suite, &(Error){0}));
    g_assert_cmpint(suite.cases.count, >, 0);
    LIST_FOREACH (test, suite.cases)
        if (database_size(&test->example.database) > 0)
            g_assert_true(test->example.settings_needed & SETTING_CLOCK);
}

static void test_no_time_leaves_classes_undecided(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace =
        fixture_open(arena, "sqlite", SCHEMA, SCENARIOS[0].query, NULL, false);
    workspace->deadline = deadline_after(0, NULL);
    Suite suite = {0};
    g_assert_true(gen_run(workspace, &(GenOptions){0}, &suite, &(Error){0}));
    g_assert_true(text_list_has(suite.undecided, "`age > 30` is NULL"));
    g_assert_cmpint(suite.impossible.count, ==, 0);
}

static void test_an_open_result_is_never_expected(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *query = "SELECT id FROM player ORDER BY goals LIMIT 1";
    g_autoptr(Workspace) workspace = fixture_open(arena, "sqlite", SCHEMA, query, NULL, false);
    Suite suite = {0};
    g_assert_true(gen_run(workspace, &(GenOptions){0}, &suite, &(Error){0}));
    g_assert_cmpint(suite.cases.count, >, 1);
    LIST_FOREACH (test, suite.cases) {
        Result tied =
            fixture_replay(arena, SCHEMA, test->example.inserts,
                           "SELECT id FROM player WHERE goals = (SELECT MIN(goals) FROM player)");
        g_assert_cmpint(tied.rows.count, <=, 1);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(SCENARIOS); i++) {
        g_autofree char *title = g_strconcat("/gen/", SCENARIOS[i].name, NULL);
        g_test_add_data_func(title, &SCENARIOS[i], test_example);
    }
    g_test_add_func("/gen/mutants add no parameters", test_mutants_add_no_parameters);
    g_test_add_func("/gen/a parameter is NULL only for a class",
                    test_a_parameter_is_null_only_for_a_class);
    g_test_add_func("/gen/optional parameters are left out together",
                    test_optional_parameters_are_left_out_together);
    g_test_add_func("/gen/arrays side by side meet a row", test_arrays_side_by_side_meet_a_row);
    g_test_add_func("/gen/a trigger of SQLite's changes the rows",
                    test_a_trigger_of_sqlite_changes_the_rows);
    g_test_add_func("/gen/a case names the clock", test_a_case_names_the_clock);
    g_test_add_func("/gen/no time leaves classes undecided", test_no_time_leaves_classes_undecided);
    g_test_add_func("/gen/an open result is never expected", test_an_open_result_is_never_expected);
    return g_test_run();
}
