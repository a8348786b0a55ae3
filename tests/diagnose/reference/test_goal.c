#include "diagnose/reference/goal.h"

#include "base/source.h"

static const char SCHEMA[] =
    "CREATE TABLE pupil (id INT PRIMARY KEY, name TEXT NOT NULL, town TEXT, age INT NOT NULL);"
    "CREATE TABLE mark (pupil INT NOT NULL REFERENCES pupil, course TEXT NOT NULL, points INT);";
static const char ROWS[] =
    "INSERT INTO pupil VALUES (1, 'Ann', 'Ely', 20), (2, 'Bob', NULL, 18), (3, 'Cy', 'Rye', 30);"
    "INSERT INTO mark VALUES (1, 'art', 90), (1, 'law', 71), (2, 'law', 60);";

typedef struct {
    const char *query;
    const char *reference;
    const char *rule;     /* of the first finding */
    const char *fragment; /* likewise */
    const char *fix;
    const char *rows;
    const char *expected;
    DialectId dialect;
    bool hints;
} Case;

typedef struct {
    GoalAnswer answer;
    FindingList findings;
    Error error;
} Checked;

static const Source *source_of(Arena *arena, const char *name, const char *text) {
    return text ? source_from_text(arena, name, text) : NULL;
}

static Checked check(Arena *arena, Case given) {
    Checked checked = {0};
    const Dialect *dialect = dialect_get(given.dialect ? given.dialect : SQLITE);
    DataFile rows = data_file_of_text("rows.sql", given.rows ? given.rows : "");
    g_autoptr(DataSet) data =
        data_open(arena, &(DataSetup){dialect, data_file_of_text("schema.sql", SCHEMA), {&rows, 1}},
                  &checked.error);
    AnalysisSetup setup = {dialect, data_schema(data), source_of(arena, "query", given.query),
                           data};
    g_autoptr(Analysis) analysis = analysis_open(arena, &setup, &checked.error);
    Goal goal = {source_of(arena, "reference", given.reference),
                 source_of(arena, "rows.csv", given.expected), given.hints};
    goal_check(analysis, &goal, &checked.answer, &checked.error);
    checked.findings = analysis->findings;
    return checked;
}

static const Case MISTAKES[] = {
    {"select name from pupil p -- all\nwhere p.age > 17",
     "SELECT name FROM pupil WHERE town = 'Ely' AND age >= 18", "SQL-001", "where p.age > 17",
     "select name from pupil p -- all\nwhere p.age > 17 and town = 'Ely'"},
    {"SELECT name FROM pupil\nWHERE age > 17 -- grown\n  AND town = 'Ely' /* near */;",
     "SELECT name FROM pupil WHERE age > 17", "SQL-001", "town = 'Ely'",
     "SELECT name FROM pupil\nWHERE age > 17 -- grown\n   /* near */;"},
    {"SELECT name FROM pupil WHERE age>18", "SELECT p.name FROM pupil p WHERE NOT p.age < 18",
     "SQL-002", "age>18", "SELECT name FROM pupil WHERE age>=18"},
    {"SELECT id FROM pupil WHERE town = 'ely'", "SELECT id FROM pupil WHERE town IN ('Ely')",
     "SQL-003", "'ely'", "SELECT id FROM pupil WHERE town = 'Ely'"},
    {"SELECT p.id FROM pupil p WHERE p.name = 'Ely'", "SELECT id FROM pupil WHERE town = 'Ely'",
     "SQL-003", "p.name", "SELECT p.id FROM pupil p WHERE p.town = 'Ely'"},
    {"SELECT p.name FROM pupil p", "SELECT x.name, x.age FROM pupil x", "SQL-007", "SELECT p.name",
     "SELECT p.name, p.age FROM pupil p"},
    {"SELECT town, count(*) n FROM pupil GROUP BY 1",
     "SELECT count(id), town FROM pupil GROUP BY town", "SQL-007", "town, count(*) n",
     "SELECT count(*) n, town FROM pupil GROUP BY 2"},
    {"SELECT course FROM mark", "SELECT course FROM mark GROUP BY course", "SQL-008", "SELECT",
     "SELECT DISTINCT course FROM mark"},
    {"SELECT name FROM pupil ORDER BY age", "SELECT name FROM pupil ORDER BY -age", "SQL-011",
     "age", "SELECT name FROM pupil ORDER BY age DESC"},
    {"SELECT name\nFROM pupil;", "SELECT p.name FROM pupil p ORDER BY p.age", "SQL-011",
     "FROM pupil", "SELECT name\nFROM pupil\nORDER BY age;"},
    {"SELECT id FROM pupil WHERE age = 7 OR age = 9 AND town = 'Ely'",
     "SELECT id FROM pupil WHERE town = 'Ely' AND age IN (7, 9)", "SQL-013", "age = 7 OR age = 9",
     "SELECT id FROM pupil WHERE (age = 7 OR age = 9) AND town = 'Ely'"},
    {"SELECT name, sum(points) FROM pupil JOIN mark ON id = pupil GROUP BY name",
     "SELECT p.name, sum(m.points) FROM mark m, pupil p WHERE m.pupil = p.id GROUP BY p.id",
     "SQL-020", "GROUP BY name",
     "SELECT name, sum(points) FROM pupil JOIN mark ON id = pupil GROUP BY name, id"},
    {"SELECT name, points FROM pupil JOIN mark ON id = pupil",
     "SELECT name, points FROM mark RIGHT JOIN pupil ON id = pupil", "SQL-028", "JOIN",
     "SELECT name, points FROM pupil LEFT JOIN mark ON id = pupil"},
    {"SELECT p.id FROM pupil p JOIN mark m ON m.pupil = p.id WHERE m.course <> 'art'",
     "SELECT id FROM pupil EXCEPT SELECT pupil FROM mark WHERE course = 'art'", "SQL-037",
     "m.course <> 'art'",
     "SELECT p.id FROM pupil p WHERE NOT EXISTS (SELECT 1 FROM mark m WHERE m.pupil = p.id AND "
     "m.course = 'art')"},
    {"SELECT count(course) FROM mark", "SELECT count(*) FROM (SELECT course FROM mark GROUP BY 1)",
     "SQL-043", "count(course)", "SELECT count(DISTINCT course) FROM mark"},
    {"SELECT id FROM pupil WHERE town <> 'Ely'",
     "SELECT id FROM pupil EXCEPT SELECT id FROM pupil WHERE town = 'Ely'", "SQL-049",
     "town <> 'Ely'", "SELECT id FROM pupil WHERE (town <> 'Ely' OR town IS NULL)"},
    {"SELECT id, count(points) FROM pupil LEFT JOIN mark ON id = pupil WHERE points > 50 GROUP BY "
     "id",
     "SELECT id, (SELECT count(*) FROM mark WHERE pupil = id AND points > 50) FROM pupil",
     "SQL-055", "points > 50",
     "SELECT id, count(points) FROM pupil LEFT JOIN mark ON id = pupil AND points > 50 GROUP BY "
     "id"},
    /* Several changes, other dialects, and SQL that only SQLite can run. */
    {"SELECT DISTINCT name FROM pupil WHERE age > 18 AND town = 'Rye'",
     "SELECT name FROM pupil WHERE town = 'Ely' AND NOT age < 18", NULL, NULL,
     "SELECT name FROM pupil WHERE age >= 18 AND town = 'Ely'"},
    {"SELECT name FROM pupil WHERE age < 18", "SELECT name FROM pupil WHERE 18 >= age", "SQL-002",
     "age < 18", "SELECT name FROM pupil WHERE age <= 18", .dialect = POSTGRES},
    {"SELECT json_array(name) FROM pupil WHERE age < 18",
     "SELECT json_array(name) FROM pupil WHERE 18 >= age", "SQL-002", "age < 18",
     "SELECT json_array(name) FROM pupil WHERE age <= 18"},
    /* Where the evaluator is unsure, as of ROUND to 100 places, an edit is not right by default. */
    {"SELECT round(avg(age), 2) * 100 FROM pupil",
     "SELECT round(avg(age), 2) * 100 FROM pupil WHERE town IS NOT NULL", "SQL-001", "FROM pupil",
     "SELECT round(avg(age), 2) * 100 FROM pupil WHERE town IS NOT NULL"},
    /* Expected rows */
    {"SELECT name, age FROM pupil WHERE age > 20", NULL, "SQL-002", "age > 20",
     "SELECT name, age FROM pupil WHERE age >= 20", ROWS, "Pupil;Age\r\nCy;30\r\nAnn;20,0\r\n"},
    {"SELECT name FROM pupil WHERE town = 'ELY'", NULL, "SQL-003", "'ELY'",
     "SELECT name FROM pupil WHERE town = 'Ely'", ROWS, "name\nAnn\n"},
};

static void test_mistake(const void *context) {
    const Case *mistake = context;
    g_autoptr(Arena) arena = arena_new();
    Checked checked = check(arena, *mistake);
    g_assert_cmpstr(checked.error.message, ==, "");
    g_assert_cmpint(checked.answer.verdict, ==, GOAL_MISSED);
    const Finding *first = checked.findings.items;
    g_assert_cmpstr(first->fix, ==, mistake->fix);
    g_assert_cmpint(first->severity, ==, SEVERITY_ERROR);
    g_assert_cmpint(first->evidence.ground, ==,
                    mistake->rows ? GROUND_USER_DATA : GROUND_GENERATED);
    g_assert_cmpint(checked.findings.count, ==, mistake->rule ? 1 : 3);
    if (mistake->rule) {
        g_assert_cmpstr(first->rule, ==, mistake->rule);
        g_assert_cmpstr(first->fragment, ==, mistake->fragment);
    }
}

static void test_right_queries_meet_the_goal(void) {
    static const Case RIGHT[] = {
        {"SELECT name FROM pupil WHERE age > 17", "SELECT name FROM pupil WHERE age >= 18",
         .rows = ROWS},
        /* The reference leaves ties open, so any way of breaking them will do. */
        {"SELECT pupil FROM mark ORDER BY course DESC, points LIMIT 1",
         "SELECT pupil FROM mark ORDER BY course DESC LIMIT 1", .rows = ROWS},
        {"SELECT name FROM pupil ORDER BY age", "SELECT name FROM pupil"},
        {"SELECT name, town, '7' FROM pupil", .rows = ROWS,
         .expected = "a,b,c\nAnn,Ely,7\nBob,NULL,7\nCy,Rye,7"},
        {"SELECT name FROM pupil", .rows = ROWS, .expected = "Cy\nAnn\nBob\n"},
        {"SELECT name FROM pupil WHERE age > 99", .rows = ROWS, .expected = "name\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(RIGHT); i++) {
        g_autoptr(Arena) arena = arena_new();
        Checked checked = check(arena, RIGHT[i]);
        g_test_message("%s", RIGHT[i].query);
        g_assert_cmpint(checked.answer.verdict, ==, GOAL_MET);
        g_assert_nonnull(checked.answer.against);
        g_assert_cmpint(checked.findings.count, ==, 0);
    }
}

static void test_rows_missing_and_extra(void) {
    g_autoptr(Arena) arena = arena_new();
    Checked checked = check(arena, (Case){"SELECT name FROM pupil WHERE age <= 20",
                                          "SELECT name FROM pupil WHERE age >= 20", .rows = ROWS});
    ExcerptList more = checked.findings.items[0].evidence.more;
    g_assert_cmpstr(more.items[0].title, ==, "Missing rows");
    g_assert_cmpstr(more.items[0].result.rows.items[0][0].bytes, ==, "Cy");
    g_assert_cmpstr(more.items[1].result.rows.items[0][0].bytes, ==, "Bob");
}

static void test_luck_is_exposed(void) {
    g_autoptr(Arena) arena = arena_new();
    Checked checked = check(arena, (Case){"SELECT name FROM pupil WHERE age > 25",
                                          "SELECT name FROM pupil WHERE age >= 25", .rows = ROWS});
    const Evidence *evidence = &checked.findings.items[0].evidence;
    g_assert_nonnull(strstr(evidence->summary, "by luck"));
    g_assert_cmpint(evidence->tables.items[0].result.rows.count, ==, 1);
    g_assert_nonnull(strstr(evidence->inserts, "25"));
}

static void test_hints_withhold_the_answer(void) {
    g_autoptr(Arena) arena = arena_new();
    Checked checked = check(
        arena, (Case){"SELECT min(age) FROM pupil", "SELECT max(age) FROM pupil", .hints = true});
    json_auto_t *json = findings_to_json(checked.findings);
    g_autofree char *text = json_dumps(json, 0);
    g_assert_cmpstr(checked.findings.items[0].fragment, ==, "min(age)");
    g_assert_nonnull(checked.findings.items[0].evidence.inserts);
    g_assert_null(strcasestr(text, "max"));
}

static void test_the_reference_is_not_pasted(void) {
    g_autoptr(Arena) arena = arena_new();
    Checked checked =
        check(arena, (Case){"SELECT 1", "SELECT name FROM pupil JOIN mark ON id = pupil WHERE age "
                                        "> 3 GROUP BY id HAVING sum(points) > 9"});
    g_assert_cmpint(checked.answer.verdict, ==, GOAL_MISSED);
    g_assert_null(checked.findings.items[0].fix);
}

static void test_bad_goals(void) {
    static const Case BAD[] = {
        {"SELECT 1", "SELECT nope FROM pupil", .fragment = "no such column"},
        {"SELECT 1", "DROP TABLE pupil", .fragment = "not allowed"},
        {"SELECT 1", .expected = "a\n1\n", .fragment = "need the data"},
        {"SELECT 1", "SELECT 2", .rows = ROWS, .expected = "a\n1\n", .fragment = "unclear"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(BAD); i++) {
        g_autoptr(Arena) arena = arena_new();
        Checked checked = check(arena, BAD[i]);
        g_assert_nonnull(strstr(checked.error.message, BAD[i].fragment));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(MISTAKES); i++) {
        g_autofree char *path = g_strdup_printf("/goal/mistake/%zu", i + 1);
        g_test_add_data_func(path, &MISTAKES[i], test_mistake);
    }
    g_test_add_func("/goal/right-queries-meet-the-goal", test_right_queries_meet_the_goal);
    g_test_add_func("/goal/rows-missing-and-extra", test_rows_missing_and_extra);
    g_test_add_func("/goal/luck-is-exposed", test_luck_is_exposed);
    g_test_add_func("/goal/hints-withhold-the-answer", test_hints_withhold_the_answer);
    g_test_add_func("/goal/the-reference-is-not-pasted", test_the_reference_is_not_pasted);
    g_test_add_func("/goal/bad-goals", test_bad_goals);
    return g_test_run();
}
