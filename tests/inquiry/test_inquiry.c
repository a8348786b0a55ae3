#include "base/source.h"
#include "inquiry/inquiry.h"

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

static Inquiry *open_on(Arena *arena, const char *rows, const char *sql, DialectId dialect) {
    InquirySetup setup = {
        .dialect = dialect_get(dialect),
        .schema = source_from_text(arena, "schema", arena_printf(arena, "%s%s", SCHEMA, rows)),
        .query = source_from_text(arena, "query", sql),
        .seed = 1};
    Error error = {0};
    Inquiry *inquiry = inquiry_open(arena, &setup, &error);
    g_assert_cmpstr(error.message, ==, "");
    return inquiry;
}

static void test_bad_queries_are_no_failure(void) {
    static const char *const QUERIES[] = {"", "SELECT c FROM t", "SELECT 'open", "DELETE FROM t"};
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(QUERIES); i++) {
        for (DialectId dialect = SQLITE; dialect <= MYSQL; dialect <<= 1) {
            g_autoptr(Inquiry) inquiry = open_on(arena, ROWS, QUERIES[i], dialect);
            g_assert_false(inquiry->runs);
            g_assert_cmpint(inquiry->refusal.kind, ==, ERROR_INPUT);
            g_assert_true(inquiry_runs(inquiry, "SELECT a FROM t", NULL));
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
    g_autoptr(Inquiry) inquiry = open_on(arena, ROWS, "SELECT id FROM t WHERE a > 10;", SQLITE);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Contrast contrast =
            inquiry_contrast(inquiry, CASES[i].other, (ContrastOptions){.effort = CASES[i].effort});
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
    g_autoptr(Inquiry) inquiry = open_on(arena, rows, "SELECT a FROM t; -- all", SQLITE);
    g_assert_true(inquiry->cut_short);
    Contrast late = inquiry_contrast(inquiry, "SELECT min(a, 5999) FROM t", (ContrastOptions){0});
    g_assert_cmpint(late.kind, ==, CONTRAST_DIFFERS);
    g_assert_cmpint(late.evidence.before.result.rows.items[0][0].integer, ==, 6000);
    Contrast reversed =
        inquiry_contrast(inquiry, "SELECT a FROM t ORDER BY a DESC", (ContrastOptions){0});
    g_assert_cmpint(reversed.kind, ==, CONTRAST_UNKNOWN);

    /* An excerpt keeps the rows that differ, wherever they are. */
    Contrast short_one =
        inquiry_contrast(inquiry, "SELECT a FROM t WHERE a < 100",
                         (ContrastOptions){.sql = "SELECT a FROM t WHERE a <= 100"});
    const Excerpt *before = &short_one.evidence.before;
    g_assert_cmpint(before->total, ==, 100);
    g_assert_true(before->marked[EXCERPT_ROWS - 1]);
    g_assert_cmpint(before->result.rows.items[EXCERPT_ROWS - 1][0].integer, ==, 100);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/inquiry/removal keeps the layout", test_removal_keeps_layout);
    g_test_add_func("/inquiry/edits in any order", test_edits_in_any_order);
    g_test_add_func("/inquiry/new clauses follow the style", test_new_clauses_follow_the_style);
    g_test_add_func("/inquiry/edits between two texts", test_edits_between);
    g_test_add_func("/inquiry/bad queries are no failure", test_bad_queries_are_no_failure);
    g_test_add_func("/inquiry/contrast", test_contrast);
    g_test_add_func("/inquiry/long results", test_long_results);
    return g_test_run();
}
