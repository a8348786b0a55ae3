#include "sql/property/known_bugs.h"

#include "base/source.h"
#include "sql/evaluator/eval.h"
#include "sql/property/trial.h"

typedef struct {
    DialectId dialect;
    const char *engine; /* how its version starts */
    const char *shape;  /* a regular expression */
    const char *query;
    const char *right;
} KnownBug;

static const char SCHEMA[] = "CREATE TABLE t (a INTEGER, b INTEGER);\n";
static const char ROWS[] = "INSERT INTO t VALUES (1, 5), (2, 5);\n";
static const int VALUES[][2] = {{1, 5}, {2, 5}};

/* SQLite 3.53.4 has mended the first, and still has the next two. */
static const KnownBug KNOWN_BUGS[] = {
    {SQLITE, "SQLite 3.40", "JOIN.*(RIGHT|FULL) JOIN",
     "SELECT z.a FROM t x JOIN t y ON 1 = 0 RIGHT JOIN t z ON y.a = z.a", "[[1], [2]]"},
    {SQLITE, "SQLite", "EXISTS \\(SELECT DISTINCT.*OFFSET",
     "SELECT EXISTS (SELECT DISTINCT b FROM t LIMIT 1 OFFSET 1)", "[[0]]"},
    {SQLITE, "SQLite", "HAVING.* IN \\(SELECT",
     "SELECT MIN(a + 0) FROM t HAVING MIN(a + 0) IN (SELECT CAST(a AS TEXT) FROM t)", "[[1]]"},
    {MYSQL, "MariaDB", "(IN|ANY|ALL) \\(SELECT.* OVER ",
     "SELECT a FROM t WHERE 3 NOT IN (SELECT RANK() OVER (ORDER BY a) FROM t WHERE b > 0)",
     "[[1], [2]]"},
    {MYSQL, "MariaDB", " OVER .*WITH ROLLUP",
     "SELECT RANK() OVER (PARTITION BY a ORDER BY SUM(b)) FROM t GROUP BY a WITH ROLLUP",
     "[[1], [1], [1]]"},
    {MYSQL, "MariaDB", "DISTINCT.*WITH ROLLUP HAVING",
     "SELECT DISTINCT SUM(b) FROM t GROUP BY a WITH ROLLUP HAVING SUM(b) >= a", "[[5]]"},
    {MYSQL, "MariaDB", "DISTINCT.*GROUP_CONCAT",
     "SELECT DISTINCT GROUP_CONCAT('x'), NULLIF(b, 5), TRIM(GROUP_CONCAT('x')) FROM t GROUP BY a",
     "[[\"x\", null, \"x\"]]"},
    {MYSQL, "MariaDB", "(LEFT|RIGHT) JOIN.*, [^()]*\\) (=|<>) \\(",
     "SELECT x.a FROM t x LEFT JOIN t y ON FALSE WHERE ((x.a, y.a) = (x.a, x.a)) IS NULL",
     "[[1], [2]]"},
    {MYSQL, "MariaDB", "(LEFT|RIGHT) JOIN.*\\) NOT IN \\(\\(",
     "SELECT x.a FROM t x LEFT JOIN t y ON FALSE WHERE (0, 1) NOT IN ((y.b, 0))", "[[1], [2]]"},
};

static bool has_bug(const Engine *engine, const KnownBug *bug) {
    return g_str_has_prefix(engine_version(engine), bug->engine);
}

bool known_bug_explains(const Engine *engine, const char *sql) {
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN_BUGS); i++)
        if (has_bug(engine, &KNOWN_BUGS[i]) &&
            g_regex_match_simple(KNOWN_BUGS[i].shape, sql, G_REGEX_DOTALL, 0))
            return true;
    return false;
}

static const char *evaluated(Arena *arena, const Dialect *dialect, const char *sql) {
    Error error = {0};
    Schema *schema = schema_load(arena, dialect, source_from_text(arena, "schema", SCHEMA), &error);
    const Query *query = bind_source(schema, source_from_text(arena, "query", sql), &error);
    schema_close(schema, &error);
    g_assert_cmpstr(error.message, ==, "");
    Database database = database_new(arena, schema);
    for (size_t i = 0; i < G_N_ELEMENTS(VALUES); i++) {
        Value *row = database_add_row(arena, &database, schema->tables.items[0]);
        row[0] = value_integer(VALUES[i][0]);
        row[1] = value_integer(VALUES[i][1]);
    }
    Evaluator *evaluator = evaluator_new(schema);
    Outcome outcome = eval_query(evaluator, arena, &database, query);
    g_assert_cmpint(outcome.results.count, ==, 1);
    return show_rows(arena, &outcome.results.items[0]);
}

void known_bugs_check(Engine *engine) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    engine_reset(engine, (Deadline){0}, &error);
    run_script(engine, SCHEMA, &error);
    run_script(engine, ROWS, &error);
    for (const KnownBug *bug = KNOWN_BUGS; bug < KNOWN_BUGS + G_N_ELEMENTS(KNOWN_BUGS); bug++) {
        if (bug->dialect != engine_dialect(engine)->id)
            continue;
        g_assert_cmpstr(evaluated(arena, engine_dialect(engine), bug->query), ==, bug->right);
        if (!has_bug(engine, bug))
            continue;
        Result actual = {0};
        engine_run(engine, (Statement){bug->query}, (Deadline){0}, arena, &actual, &error);
        g_assert_cmpstr(error.message, ==, "");
        g_test_message("%s: %s is right, and %s has %s", bug->query, bug->right,
                       engine_version(engine), show_rows(arena, &actual));
    }
}
