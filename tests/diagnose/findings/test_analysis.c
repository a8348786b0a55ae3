#include "base/source.h"
#include "diagnose/findings/analysis.h"
#include "sql/plan/resolve.h"
#include "sql/syntax/parse.h"

static const char SCHEMA[] = "CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER NOT NULL, b TEXT);";
static const char ROWS[] = "INSERT INTO t VALUES (1, 10, 'x'), (2, 20, 'y');";

static Span find(const char *text, const char *part) {
    int start = (int)(strstr(text, part) - text);
    return (Span){start, start + (int)strlen(part)};
}

static void test_removal_keeps_layout(void) {
    static const char *const CASES[][3] = {
        {"SELECT a FROM t WHERE b ORDER BY a", "WHERE b", "SELECT a FROM t ORDER BY a"},
        {"SELECT a\nFROM t\n  WHERE b\nORDER BY a", "WHERE b", "SELECT a\nFROM t\nORDER BY a"},
        {"SELECT a\r\nFROM t\r\nWHERE b;", "WHERE b", "SELECT a\r\nFROM t;"},
        {"SELECT a\nFROM t -- all\nWHERE b;", "WHERE b", "SELECT a\nFROM t -- all\n;"},
        {"SELECT sum(DISTINCT a)", "DISTINCT", "SELECT sum(a)"},
        {"SELECT a FROM t WHERE (a)AND b", "(a)", "SELECT a FROM t WHERE AND b"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const Source *source = source_from_text(arena, "query", CASES[i][0]);
        EditList edits = {0};
        edits_remove(arena, &edits, source, find(CASES[i][0], CASES[i][1]));
        g_assert_cmpstr(edits_apply(arena, source, edits), ==, CASES[i][2]);
    }
}

static void test_edits_in_any_order(void) {
    g_autoptr(Arena) arena = arena_new();
    const Source *source = source_from_text(arena, "query", "a OR b");
    EditList edits = {0};
    edits_insert(arena, &edits, 6, ")");
    edits_replace(arena, &edits, (Span){0, 1}, "x");
    edits_insert(arena, &edits, 6, " AND c");
    edits_insert(arena, &edits, 0, "(");
    g_assert_cmpstr(edits_apply(arena, source, edits), ==, "(x OR b) AND c");
    edits_replace(arena, &edits, (Span){0, 4}, "");
    g_assert_null(edits_apply(arena, source, edits));
}

static void test_new_clauses_follow_the_style(void) {
    g_autoptr(Arena) arena = arena_new();
    const Source *tall =
        source_from_text(arena, "query", "select a\n  from t\n  where a in (select 1)");
    g_assert_cmpstr(edit_clause_break(arena, tall, tall->length), ==, "\n  ");
    g_assert_cmpstr(edit_clause_break(arena, tall, tall->length - 1), ==, " ");
    g_assert_cmpstr(edit_keywords(arena, tall, "GROUP BY"), ==, "group by");
}

static void test_edits_between(void) {
    static const char *const WORDS[] = {"SELECT", " ", "a", ",", "é", "\n", "'名'", "b1", "("};
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        const char *texts[2] = {"", ""};
        for (int i = 0; i < round % 24; i++)
            texts[i % 2] = arena_printf(arena, "%s%s", texts[i % 2],
                                        WORDS[g_rand_int_range(random, 0, G_N_ELEMENTS(WORDS))]);
        EditList edits = edits_between(arena, texts[0], texts[1]);
        g_assert_cmpstr(edits_apply(arena, source_from_text(arena, "query", texts[0]), edits), ==,
                        texts[1]);
    }
    const char *before = "SELEKT a FORM t WHERE b = NULL";
    const char *after = "SELECT DISTINCT a FROM t WHERE b = NULL";
    EditList edits = edits_between(arena, before, after);
    g_assert_cmpint(edits_trace_back(edits, find(after, "b = NULL")).start, ==,
                    find(before, "b =").start);
    g_assert_cmpint(edits_trace_back(edits, find(after, "RO")).end, ==, find(before, "FORM").end);
}

static Analysis *open_on(Arena *arena, const char *rows, const char *sql, DialectId dialect) {
    AnalysisSetup setup = {
        .dialect = dialect_get(dialect),
        .schema = source_from_text(arena, "schema", arena_printf(arena, "%s%s", SCHEMA, rows)),
        .query = source_from_text(arena, "query", sql),
        .seed = 1};
    Error error = {0};
    Analysis *analysis = analysis_open(arena, &setup, &error);
    g_assert_cmpstr(error.message, ==, "");
    return analysis;
}

static void test_bad_queries_are_no_failure(void) {
    static const char *const QUERIES[] = {"", "SELECT c FROM t", "SELECT 'open", "DROP TABLE t"};
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(QUERIES); i++) {
        for (DialectId dialect = SQLITE; dialect <= MYSQL; dialect <<= 1) {
            g_autoptr(Analysis) analysis = open_on(arena, ROWS, QUERIES[i], dialect);
            g_assert_false(analysis->runs);
            g_assert_cmpint(analysis->refusal.kind, ==, ERROR_INPUT);
            g_assert_true(analysis_runs(analysis, "SELECT a FROM t", NULL));
        }
    }
}

static void test_contrast(void) {
    static const struct {
        const char *other;
        Effort effort;
        ContrastKind kind;
        Ground ground;
    } CASES[] = {
        {"SELECT id FROM t WHERE a >= 10", EFFORT_DATA, CONTRAST_DIFFERS, GROUND_USER_DATA},
        {"SELECT id FROM t WHERE a > 11", EFFORT_DATA, CONTRAST_UNKNOWN, GROUND_NONE},
        {"SELECT id FROM t WHERE a > 11", EFFORT_SEARCH, CONTRAST_DIFFERS, GROUND_GENERATED},
        {"SELECT id FROM t WHERE a >= 11", EFFORT_SEARCH, CONTRAST_UNKNOWN, GROUND_NONE},
        {"SELECT id FROM t WHERE a >= 11", EFFORT_PROOF, CONTRAST_SAME, GROUND_NONE},
        {"SELECT id FROM t WHERE", EFFORT_PROOF, CONTRAST_FAILS, GROUND_NONE},
    };
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Analysis) analysis = open_on(arena, ROWS, "SELECT id FROM t WHERE a > 10;", SQLITE);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Contrast contrast = analysis_contrast(analysis, CASES[i].other,
                                              (ContrastOptions){.effort = CASES[i].effort});
        g_assert_cmpint(contrast.kind, ==, CASES[i].kind);
        g_assert_cmpint(contrast.evidence.ground, ==, CASES[i].ground);
        g_assert_cmpint(contrast.evidence.inserts != NULL, ==, CASES[i].ground == GROUND_GENERATED);
    }
}

static void test_long_results(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *rows =
        "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
        "WHERE i < 6000) SELECT i, i, NULL FROM n;";
    g_autoptr(Analysis) analysis = open_on(arena, rows, "SELECT a FROM t; -- all", SQLITE);
    g_assert_true(analysis->cut_short);
    Contrast late = analysis_contrast(analysis, "SELECT min(a, 5999) FROM t", (ContrastOptions){0});
    g_assert_cmpint(late.kind, ==, CONTRAST_DIFFERS);
    g_assert_cmpint(late.evidence.before.result.rows.items[0][0].integer, ==, 6000);
    Contrast reversed =
        analysis_contrast(analysis, "SELECT a FROM t ORDER BY a DESC", (ContrastOptions){0});
    g_assert_cmpint(reversed.kind, ==, CONTRAST_UNKNOWN);

    /* An excerpt keeps the rows that differ, wherever they are. */
    Contrast short_one =
        analysis_contrast(analysis, "SELECT a FROM t WHERE a < 100",
                          (ContrastOptions){.sql = "SELECT a FROM t WHERE a <= 100"});
    const Excerpt *before = &short_one.evidence.before;
    g_assert_cmpint(before->total, ==, 100);
    g_assert_true(before->marked[EXCERPT_ROWS - 1]);
    g_assert_cmpint(before->result.rows.items[EXCERPT_ROWS - 1][0].integer, ==, 100);
}

static SelectScopeList resolve(Arena *arena, DialectId id, const char *sql, ResolveMode mode,
                               const AstStatement **syntax) {
    static const char DDL[] = "CREATE TABLE t (a int, b int); CREATE TABLE u (a int, c int);"
                              "CREATE VIEW v AS SELECT b AS x, u.* FROM t, u;"
                              "CREATE VIEW endless AS SELECT * FROM endless;";
    const Dialect *dialect = dialect_get(id);
    const Catalog *catalog =
        catalog_load(arena, dialect, source_from_text(arena, "schema", DDL), &(Error){0});
    const Source *source = source_from_text(arena, "query", sql);
    *syntax = parse_statement(arena, dialect, source, source_span(source), &(Error){0});
    g_assert_nonnull(*syntax);
    return resolve_names(arena, catalog, *syntax, mode);
}

static void test_columns_of_a_query(void) {
    /* The query, then its columns in each mode; `?` if it may have more. */
    static const char *const CASES[][3] = {
        {"SELECT *, b + 1, a AS z FROM t", "a,b,,z", "a,b,,z"},
        {"SELECT y.* FROM t x JOIN u y USING (a)", "a,c", "a,c"},
        {"SELECT * FROM (SELECT b, a FROM t UNION SELECT 1, 2) d (p)", "p,a", "p,a"},
        {"WITH t AS (SELECT c FROM u) SELECT * FROM t, main.t", "c,a,b", "c,a,b"},
        {"SELECT * FROM v", "x,a,c", "x,a,c"},
        {"SELECT * FROM t, missing, endless", "a,b?", "a,b?"},
        {"WITH w (p, q) AS (VALUES (1, 2)) SELECT * FROM w", "p,q?", "?"},
        {"WITH p AS (SELECT * FROM q), q AS (SELECT 1 AS n) SELECT * FROM p", "n", "?"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        for (ResolveMode mode = RESOLVE_ALL; mode <= RESOLVE_TRACEABLE; mode++) {
            const AstStatement *syntax = NULL;
            SelectScopeList scopes = resolve(arena, SQLITE, CASES[i][0], mode, &syntax);
            const FromItem *result = &scopes_first(scopes, syntax->query)->result;
            g_assert_cmpstr(arena_printf(arena, "%s%s", text_list_join(arena, result->names, ","),
                                         result->opaque ? "?" : ""),
                            ==, CASES[i][1 + mode]);
        }
    }
}

static void test_meaning_of_a_name(void) {
    /* The name is the one after the comment. `?` marks an uncertain answer. */
    static const struct {
        DialectId dialect;
        const char *sql;
        AliasRule aliases;
        const char *meaning;
    } CASES[] = {
        {SQLITE, "SELECT /**/A FROM t, u", ALIASES_UNSEEN, "t of 2"},
        {POSTGRES, "SELECT /**/\"A\" FROM t", ALIASES_UNSEEN, "nothing"},
        {MYSQL, "SELECT /**/\"a\" FROM t", ALIASES_UNSEEN, "nothing"},
        {SQLITE, "SELECT /**/t.a FROM t x", ALIASES_UNSEEN, "nothing"},
        {SQLITE, "SELECT (SELECT /**/a FROM u) FROM t", ALIASES_UNSEEN, "u of 1"},
        {SQLITE, "SELECT 1 FROM t ORDER BY (SELECT (SELECT /**/b) FROM u)", ALIASES_UNSEEN,
         "t of 1"},
        {SQLITE, "SELECT (SELECT /**/b FROM missing) FROM t", ALIASES_UNSEEN, "t of 1?"},
        {SQLITE, "SELECT 1 FROM t, (SELECT /**/b) d", ALIASES_UNSEEN, "nothing"},
        {POSTGRES, "SELECT 1 FROM t, LATERAL (SELECT /**/a) d, u", ALIASES_UNSEEN, "t of 1"},
        {SQLITE, "WITH w AS (SELECT /**/b) SELECT 1 FROM t", ALIASES_UNSEEN, "nothing"},
        {SQLITE, "WITH r AS (SELECT 1 n UNION SELECT /**/n FROM r) SELECT 1", ALIASES_UNSEEN,
         "r of 1"},
        {SQLITE, "SELECT b AS a FROM t ORDER BY /**/a", ALIASES_FIRST, "alias"},
        {SQLITE, "SELECT b AS a FROM t GROUP BY /**/a", ALIASES_LAST, "t of 1"},
        {SQLITE, "SELECT (SELECT c AS b FROM u WHERE /**/b) FROM t", ALIASES_LAST, "alias"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const AstStatement *syntax = NULL;
        SelectScopeList scopes =
            resolve(arena, CASES[i].dialect, CASES[i].sql, RESOLVE_ALL, &syntax);
        const char *meaning = NULL;
        LIST_FOREACH (name, syntax->exprs) {
            if ((*name)->span.start != find(CASES[i].sql, "/**/").end)
                continue;
            Referent found =
                scope_resolve(scopes_at(scopes, (*name)->span), *name, CASES[i].aliases);
            meaning = found.alias ? "alias" : "nothing";
            if (found.column)
                meaning = arena_printf(arena, "%s of %d%s", found.column->owner->name, found.owners,
                                       found.uncertain ? "?" : "");
        }
        g_assert_cmpstr(meaning, ==, CASES[i].meaning);
    }
}

/* Each CTE doubles the columns of the next, which is not yet resolved when it is needed. */
static void test_resolution_is_bounded(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) sql = g_string_new("WITH ");
    for (int i = 5000; i > 0; i--)
        g_string_append_printf(sql, "c%d AS (SELECT *, * FROM c%d), ", i, i - 1);
    g_string_append(sql, "c0 AS (SELECT 1) SELECT * FROM c40");
    const AstStatement *syntax = NULL;
    SelectScopeList scopes = resolve(arena, SQLITE, sql->str, RESOLVE_ALL, &syntax);
    g_assert_cmpint(scopes.count, ==, 5002);
    g_assert_true(scopes_first(scopes, syntax->query)->result.opaque);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/analysis/removal keeps the layout", test_removal_keeps_layout);
    g_test_add_func("/analysis/edits in any order", test_edits_in_any_order);
    g_test_add_func("/analysis/new clauses follow the style", test_new_clauses_follow_the_style);
    g_test_add_func("/analysis/edits between two texts", test_edits_between);
    g_test_add_func("/analysis/bad queries are no failure", test_bad_queries_are_no_failure);
    g_test_add_func("/analysis/contrast", test_contrast);
    g_test_add_func("/analysis/long results", test_long_results);
    g_test_add_func("/resolve/the columns of a query", test_columns_of_a_query);
    g_test_add_func("/resolve/the meaning of a name", test_meaning_of_a_name);
    g_test_add_func("/resolve/it is bounded", test_resolution_is_bounded);
    return g_test_run();
}
