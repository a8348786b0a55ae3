#include "diagnose/trace/trace.h"

#include "base/source.h"
#include "sql/syntax/print.h"

static const char SCHEMA[] =
    "CREATE TABLE pupil (id INT PRIMARY KEY, name TEXT NOT NULL, age INT);"
    "CREATE TABLE mark (id INT REFERENCES pupil, course TEXT, points INT);";
static const char ROWS[] =
    "INSERT INTO pupil VALUES (1, 'Ann', 20), (2, 'Bob', NULL), (3, 'Cy', 30), (4, 'Di', 17);"
    "INSERT INTO mark VALUES (1, 'a', 90), (1, 'b', 70), (1, 'c', 50), (2, 'a', 60), (4, 'b', 80);";

/* With the argument `servers`, the rows of PostgreSQL and MySQL are on real ones. */
static Throwaways *throwaways;

static Trace trace_of(Arena *arena, DialectId dialect, const char *rows, const char *sql,
                      const char *why_not, Error *error) {
    DataFile file = data_file_of_text("rows.sql", rows);
    DataSetup setup = {dialect_get(dialect),
                       data_file_of_text("schema.sql", SCHEMA),
                       {&file, 1},
                       .throwaways = throwaways};
    g_autoptr(DataSet) data = data_open(arena, &setup, error);
    Trace trace = {0};
    trace_run(arena, &(TraceSetup){data, source_from_text(arena, "query", sql), why_not, 2}, &trace,
              error);
    return trace;
}

/* Each step as its clause and count, and for a join unmatched/multiplied/most. */
static const char *counts_of(Arena *arena, const Trace *trace) {
    const char *text = "";
    LIST_FOREACH (step, trace->steps) {
        text = arena_printf(arena, "%s%s%s %d", text, *text ? ", " : "",
                            trace_clause_name(step->clause), (int)step->rows);
        if (step->fan_out)
            text = arena_printf(arena, "%s %d/%d/%d", text, (int)step->fan_out->unmatched,
                                (int)step->fan_out->multiplied, (int)step->fan_out->most_matches);
    }
    return text;
}

static void test_counts(void) {
    static const struct {
        unsigned dialects;
        const char *sql, *counts;
    } CASES[] = {
        {ANY_DIALECT,
         "SELECT name, sum(points) AS total FROM pupil p JOIN mark m ON p.id = m.id -- pairs\n"
         "WHERE points > 50 GROUP BY 1 HAVING max(points) > 60 ORDER BY total DESC LIMIT 1;",
         "FROM 4, JOIN 5 1/1/3, WHERE 4, GROUP BY 3, HAVING 2, SELECT 2, ORDER BY 2, LIMIT 1"},
        {ANY_DIALECT, "SELECT DISTINCT name FROM pupil LEFT JOIN mark USING (id)",
         "FROM 4, JOIN 6 1/1/3, SELECT 6, DISTINCT 4"},
        {ANY_DIALECT, "SELECT count(*) FROM mark NATURAL JOIN pupil",
         "FROM 5, JOIN 5 0/0/1, SELECT 1"},
        {ANY_DIALECT, "SELECT name FROM pupil p, mark m WHERE p.id = m.id",
         "FROM 4, JOIN 20 0/4/5, WHERE 5, SELECT 5"},
        {ANY_DIALECT,
         "WITH good AS (SELECT id FROM mark WHERE points >= 70) SELECT id FROM pupil EXCEPT SELECT "
         "id FROM good ORDER BY 1",
         "WITH 3, FROM 4, SELECT 4, FROM 3, SELECT 3, COMPOUND 2, ORDER BY 2"},
        {SQLITE, "SELECT age + 1 AS \"next\" FROM pupil WHERE \"next\" > 21",
         "FROM 4, WHERE 1, SELECT 1"},
        {SQLITE, "SELECT * FROM (SELECT id FROM mark) LIMIT 1, 3", "FROM 5, SELECT 5, LIMIT 3"},
        {MYSQL, "SELECT age + 1 AS later FROM pupil HAVING later > 20",
         "FROM 4, HAVING 2, SELECT 2"},
        {SQLITE, "VALUES (1), (2), (3)", "SELECT 3"},
        {POSTGRES, "SELECT DISTINCT ON (id) id, points FROM mark ORDER BY id, points",
         "FROM 5, SELECT 5, DISTINCT 3, ORDER BY 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        for (DialectId dialect = SQLITE; dialect <= MYSQL; dialect <<= 1) {
            if (!(CASES[i].dialects & dialect))
                continue;
            g_autoptr(Arena) arena = arena_new();
            Error error = {0};
            Trace trace = trace_of(arena, dialect, ROWS, CASES[i].sql, NULL, &error);
            g_test_message("%s", dialect_get(dialect)->name);
            g_assert_cmpstr(error.message, ==, "");
            g_assert_cmpstr(counts_of(arena, &trace), ==, CASES[i].counts);
        }
    }
}

static void test_why_not(void) {
    static const char REPORT[] =
        "SELECT name, sum(points) AS total FROM pupil p JOIN mark m ON p.id = m.id AND course <> "
        "'c'"
        " WHERE points > 0 AND age > 10 GROUP BY name HAVING count(*) > 0 AND sum(points) > 70"
        " ORDER BY total DESC LIMIT 1";
    static const char DOUBLED[] = "SELECT points * 2 AS points FROM mark WHERE course = 'a'";
    static const char BOTH[] = "SELECT name, id FROM pupil WHERE age > 18 UNION SELECT course, "
                               "points FROM mark WHERE points > 60";
    static const struct {
        const char *sql, *condition;
        WhyNotVerdict verdict;
        const char *blamed, *says;
    } CASES[] = {
        {REPORT, "name = 'Ann'", WHY_NOT_PRESENT, "", "reaches"},
        {REPORT, "WHERE name = 'Bob'", WHY_NOT_LOST, "age > 10", "is NULL"},
        {REPORT, "name = 'Cy'", WHY_NOT_LOST, "p.id = m.id", "no partner"},
        {REPORT, "points = 50", WHY_NOT_LOST, "course <> 'c'", "no partner"},
        {REPORT, "name = 'Di' AND course = 'a'", WHY_NOT_LOST, "p.id = m.id", "not partners"},
        {REPORT, "name = 'Di'", WHY_NOT_LOST, "LIMIT 1", "outside"},
        {REPORT, "total = 80", WHY_NOT_LOST, "LIMIT 1", "outside"},
        {REPORT, "total = 81", WHY_NOT_ABSENT, "", "never"},
        {REPORT, "name = 'Anne'", WHY_NOT_ABSENT, "pupil p", "no such row"},
        {REPORT, "course = 'z'", WHY_NOT_ABSENT, "mark m", "no such row"},
        {"SELECT id FROM mark GROUP BY id HAVING max(points) > 0 AND count(*) > 1", "id = 2",
         WHY_NOT_LOST, "count(*) > 1", "HAVING"},
        {"WITH old AS (SELECT name AS who FROM pupil WHERE age > 18) SELECT o.who FROM old o",
         "o.who = 'Di'", WHY_NOT_LOST, "age > 18", "not true"},
        {"SELECT id FROM pupil EXCEPT SELECT id FROM mark", "name = 'Ann'", WHY_NOT_LOST, "EXCEPT",
         "same row"},
        {"SELECT id FROM pupil UNION SELECT id FROM mark WHERE points > 60", "course = 'c'",
         WHY_NOT_LOST, "points > 60", "WHERE"},
        {REPORT, "course = 'b'", WHY_NOT_PRESENT, "", "part of a group"},

        /* A bare name is the result's column, though it hides a table's, */
        {DOUBLED, "points = 140", WHY_NOT_LOST, "course = 'a'", "WHERE"},
        {DOUBLED, "points = 180", WHY_NOT_PRESENT, "", "reaches"},
        {DOUBLED, "points = 90", WHY_NOT_ABSENT, "mark", "no such row"},
        {DOUBLED, "mark.points = 90", WHY_NOT_PRESENT, "", "reaches"},
        {"SELECT id, sum(points) AS points FROM mark GROUP BY id HAVING count(*) = 1",
         "points = 210", WHY_NOT_LOST, "count(*) = 1", "HAVING"},
        /* is in two tables, */
        {"SELECT p.id FROM pupil p JOIN mark m ON p.id = m.id", "id = 3", WHY_NOT_LOST,
         "p.id = m.id", "no partner"},
        {"SELECT b.* FROM pupil a, pupil b WHERE a.age > b.age", "name = 'Cy'", WHY_NOT_LOST,
         "a.age > b.age", "WHERE"},
        {"SELECT a.name, b.name, a.age FROM pupil a, pupil b ORDER BY 3, 1, 2 LIMIT 1",
         "b.id = 3 AND age = 30", WHY_NOT_LOST, "LIMIT 1", "outside"},
        /* or comes from the first SELECT of a compound, or from a list of names. */
        {BOTH, "name = 'c'", WHY_NOT_LOST, "points > 60", "WHERE"},
        {BOTH, "name = 'b' AND id = 70", WHY_NOT_PRESENT, "", "reaches"},
        {BOTH, "id = 50", WHY_NOT_LOST, "points > 60", "WHERE"},
        {BOTH, "name = 'Di'", WHY_NOT_LOST, "age > 18", "WHERE"},
        {"SELECT * FROM pupil WHERE id = 1 UNION SELECT * FROM mark WHERE id = 2", "age = 80",
         WHY_NOT_LOST, "id = 2", "WHERE"},
        {"WITH t (n, id) AS (SELECT id, age FROM pupil WHERE age > 18) SELECT id AS years FROM t",
         "years = 17", WHY_NOT_LOST, "age > 18", "WHERE"},
        {"SELECT course FROM mark RIGHT JOIN pupil USING (id) WHERE age < 25", "course IS NULL",
         WHY_NOT_LOST, "age < 25", "WHERE"},
    };
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        Error error = {0};
        size_t at = i / 3;
        Trace trace =
            trace_of(arena, SQLITE << i % 3, ROWS, CASES[at].sql, CASES[at].condition, &error);
        g_assert_cmpstr(error.message, ==, "");
        g_test_message("%s: %s", CASES[at].condition, trace.why_not->message);
        g_assert_cmpint(trace.why_not->verdict, ==, CASES[at].verdict);
        g_assert_cmpstr(print_span(arena, trace.query, trace.why_not->span), ==, CASES[at].blamed);
        g_assert_nonnull(strstr(trace.why_not->message, CASES[at].says));
        g_assert_true((trace.why_not->step >= 0) == (CASES[at].blamed[0] != '\0'));
    }
}

static void test_lost_in_a_group(void) {
    static const char *const CASES[][3] = {
        {"SELECT id, course FROM mark GROUP BY id", "course = 'c'", "GROUP BY id"},
        {"SELECT * FROM mark m GROUP BY id", "m.course = 'c'", "GROUP BY id"},
        {"SELECT upper(course) AS c FROM mark GROUP BY id", "c = 'C' AND id = 1", "GROUP BY id"},
        {"SELECT id, points FROM mark GROUP BY id HAVING min(points) > 0", "points = 90",
         "GROUP BY id"},
        {"SELECT id, points FROM mark GROUP BY id ORDER BY min(points)", "mark.points = 50", ""},
        {"SELECT * FROM (SELECT course, max(points) FROM mark GROUP BY id)", "course = 'c'",
         "GROUP BY id"},
        {"SELECT name, max(age) FROM pupil", "name = 'Di'", "SELECT name, max(age)"},
        {"SELECT name, max(age) FROM pupil", "name = 'Cy'", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        Trace trace = trace_of(arena, SQLITE, ROWS, CASES[i][0], CASES[i][1], &(Error){0});
        g_test_message("%s: %s", CASES[i][0], trace.why_not->message);
        g_assert_cmpint(trace.why_not->verdict, ==, *CASES[i][2] ? WHY_NOT_LOST : WHY_NOT_PRESENT);
        g_assert_cmpstr(print_span(arena, trace.query, trace.why_not->span), ==, CASES[i][2]);
    }
}

static void test_bad_input(void) {
    static const char *const CASES[][3] = {
        {"SELECT nope FROM pupil", NULL, "no such column: nope"},
        {"DROP TABLE pupil", NULL, "not allowed"},
        {"SELECT id FROM pupil", "nope = 1", "no such column: nope"},
        {"SELECT * FROM pupil a, pupil b", "id = 1", "ambiguous"},
        {"SELECT id FROM pupil", "1) OR (1", "expected"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        Error error = {0};
        trace_of(arena, SQLITE, ROWS, CASES[i][0], CASES[i][1], &error);
        g_test_message("%s", error.message);
        g_assert_nonnull(strstr(error.message, CASES[i][2]));
    }
}

static void test_generated_rows_serve(void) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    Trace trace =
        trace_of(arena, SQLITE, "", "SELECT name FROM pupil JOIN mark USING (id) WHERE points > 50",
                 "age = 77", &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_nonnull(strstr(trace.inserts, "77"));
    g_assert_cmpint(trace.steps.items[2].rows, >, 0);
    g_assert_cmpint(trace.steps.items[2].rows, <, trace.steps.items[1].rows);
    json_auto_t *json = trace_to_json(&trace);
    g_assert_cmpint(json_array_size(json_object_get(json, "steps")), ==, 4);
    g_assert_true(json_is_object(json_object_get(json, "why_not")));
}

static void test_no_step_is_quadratic(void) {
    static const char MANY[] =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 40000)"
        " INSERT INTO pupil SELECT i, 'x', i FROM n";
    g_autoptr(Arena) arena = arena_new();
    Trace trace =
        trace_of(arena, SQLITE, MANY, "SELECT a.name FROM pupil a, pupil b WHERE a.id = b.age + 1",
                 NULL, &(Error){0});
    g_assert_cmpstr(counts_of(arena, &trace), ==,
                    "FROM 40000, JOIN 1600000000 0/40000/40000, WHERE 39999, SELECT 39999");
    g_assert_cmpint(trace.steps.items[1].sample.rows.count, ==, 2);

    trace =
        trace_of(arena, SQLITE, MANY, "SELECT a.name FROM pupil a JOIN pupil b ON a.id + 1 = b.age",
                 NULL, &(Error){0});
    g_assert_cmpstr(counts_of(arena, &trace), ==, "FROM 40000, JOIN 39999 1/0/1, SELECT 39999");
}

/* More rows than the evaluator takes, and functions that it does not know. */
static void test_on_servers(void) {
    static const char MANY[] =
        "INSERT INTO pupil WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i "
        "< 79)"
        " SELECT a.i * 80 + b.i, concat('p', a.i * 80 + b.i), a.i FROM n a, n b;"
        "INSERT INTO mark SELECT id, 'a', age FROM pupil WHERE id < 100;"
        "INSERT INTO mark SELECT id, 'b', 7 FROM pupil WHERE id < 10;";
    static const struct {
        unsigned dialects;
        const char *sql, *condition, *blamed, *counts;
    } CASES[] = {
        {POSTGRES | MYSQL,
         "SELECT p.*, m.* FROM pupil p JOIN mark m ON p.id = m.id WHERE md5(name) <> md5('p3') "
         "ORDER BY points DESC, p.id LIMIT 3",
         "name = 'p50'", "LIMIT 3",
         "FROM 6400, JOIN 110 6300/10/2, WHERE 108, SELECT 108, ORDER BY 108, LIMIT 3"},
        {POSTGRES | MYSQL,
         "WITH t AS (SELECT * FROM pupil) SELECT age + 1 AS age, bit_or(id) FROM t GROUP BY t.age "
         "+ 1 HAVING stddev(id) > 0 AND min(id) > 0",
         "age = 1", "min(id) > 0", "WITH 6400, FROM 6400, GROUP BY 80, HAVING 79, SELECT 79"},
        {POSTGRES | MYSQL, "SELECT bit_xor(id) FROM pupil WHERE age > 0", "name = 'p6000'", "",
         "FROM 6400, WHERE 6320, SELECT 1"},
        {POSTGRES | MYSQL, "SELECT id, id FROM pupil EXCEPT SELECT id, id FROM mark", "name = 'p5'",
         "EXCEPT", "FROM 6400, SELECT 6400, FROM 110, SELECT 110, COMPOUND 6300"},
        {POSTGRES,
         "SELECT id, id FROM pupil EXCEPT (WITH t AS (SELECT id FROM mark) SELECT id, id FROM t)",
         "name = 'p5'", "EXCEPT", "FROM 6400, SELECT 6400, SELECT 110, COMPOUND 6300"},
        {POSTGRES,
         "SELECT name, to_json(p), generate_series(1, 2) FROM pupil p ORDER BY id LIMIT 4",
         "name = 'p2'", "LIMIT 4", "FROM 6400, SELECT 12800, ORDER BY 12800, LIMIT 4"},
        {POSTGRES,
         "SELECT name, best FROM pupil p, LATERAL (SELECT points AS best FROM mark WHERE id = p.id "
         "LIMIT 1) b WHERE to_tsvector(name) @@ to_tsquery('p7')",
         "name = 'p8'", "to_tsvector(name) @@ to_tsquery('p7')",
         "FROM 6400, JOIN 100 6300/0/1, WHERE 1, SELECT 1"},
        {POSTGRES,
         "WITH t AS (SELECT id, (ARRAY[age, 0])[1:1] AS a FROM pupil TABLESAMPLE SYSTEM (100) "
         "WHERE age BETWEEN @ -1 AND 2) SELECT overlay('ab' PLACING 'c' FROM 1) AS o, id FROM t",
         "id = 3", "age BETWEEN @ -1 AND 2", "WITH 160, FROM 160, SELECT 160"},
        {MYSQL, "SELECT id FROM pupil WHERE age = 0 AND name SOUNDS LIKE 'x'", "id = 9",
         "name SOUNDS LIKE 'x'", "FROM 6400, WHERE 0, SELECT 0"},
        {MYSQL, "SELECT id, soundex(name) AS s FROM pupil HAVING id < 5", "id = 9", "id < 5",
         "FROM 6400, HAVING 5, SELECT 5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        for (DialectId dialect = POSTGRES; dialect <= MYSQL; dialect <<= 1) {
            if (!(CASES[i].dialects & dialect))
                continue;
            g_autoptr(Arena) arena = arena_new();
            Error error = {0};
            Trace trace = trace_of(arena, dialect, MANY, CASES[i].sql, CASES[i].condition, &error);
            g_assert_cmpstr(error.message, ==, "");
            g_test_message("%s: %s: %s", dialect_get(dialect)->name, CASES[i].sql,
                           trace.why_not->message);
            g_assert_cmpstr(counts_of(arena, &trace), ==, CASES[i].counts);
            g_assert_cmpint(trace.why_not->verdict, ==,
                            *CASES[i].blamed ? WHY_NOT_LOST : WHY_NOT_PRESENT);
            g_assert_cmpstr(print_span(arena, trace.query, trace.why_not->span), ==,
                            CASES[i].blamed);
        }
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(Throwaways) servers = throwaways =
        g_strcmp0(argv[1], "servers") == 0 ? throwaways_new() : NULL;
    if (servers)
        g_test_add_func("/trace/on-servers", test_on_servers);
    g_test_add_func("/trace/counts", test_counts);
    g_test_add_func("/trace/why-not", test_why_not);
    g_test_add_func("/trace/lost-in-a-group", test_lost_in_a_group);
    g_test_add_func("/trace/bad-input", test_bad_input);
    g_test_add_func("/trace/generated-rows-serve", test_generated_rows_serve);
    g_test_add_func("/trace/no-step-is-quadratic", test_no_step_is_quadratic);
    return g_test_run();
}
