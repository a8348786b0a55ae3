/* What is left of a query for the solver, and the values that are proposed for the rest. */
#include "base/regex.h"
#include "base/source.h"
#include "reason/datagen/literals.h"
#include "reason/workspace/partial.h"

static const char SCHEMA[] = "CREATE TABLE t (id int PRIMARY KEY, a int, doc jsonb, tags text[]);"
                             "CREATE VIEW v AS SELECT id, doc #- '{k}' AS k FROM t WHERE a > 1;";

static const struct {
    const char *sql;
    const char *left;
    bool keeps_rows;
} CASES[] = {
    {"SELECT id, array_fill(1, '{2}') AS l FROM t WHERE a BETWEEN 1 AND 2",
     "SELECT id, NULL AS unmodelled FROM t WHERE a BETWEEN 1 AND 2", true},
    {"SELECT id FROM t WHERE a = 1 AND (doc @? '$.k' OR id = 2) AND tags[1][1] = 'x'",
     "SELECT id FROM t WHERE a = 1 AND (1 = 1 OR id = 2) AND 1 = 1"},
    {"SELECT id FROM t WHERE CASE WHEN a = 1 AND id = 2 THEN doc @@ '$ > 1' END AND a > 0",
     "SELECT id FROM t WHERE 1 = 1 AND a > 0"},
    {"SELECT id FROM t WHERE a IN (SELECT array_dims(tags) FROM t) AND id > 1",
     "SELECT id FROM t WHERE 1 = 1 AND id > 1"},
    {"SELECT id FROM t, generate_subscripts(tags, 1) AS u(i) WHERE i = 2 AND a = 1",
     "SELECT id FROM t, (SELECT 1 AS unmodelled) AS u WHERE 1 = 1 AND a = 1"},
    {"WITH c AS (SELECT a, corr(id, a) AS r FROM t GROUP BY a) SELECT a FROM c ORDER BY r",
     "WITH c AS (SELECT a, NULL AS unmodelled FROM t GROUP BY a) SELECT a FROM c", true},
    {"SELECT id FROM v WHERE id = 7",
     "SELECT id FROM (SELECT id, NULL AS unmodelled FROM t WHERE a > 1) AS v WHERE id = 7", true},
};

static void test_cuts_only_what_is_not_modelled(void) {
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Schema *schema = schema_load(arena, dialect_get(POSTGRES),
                                     source_from_text(arena, "", SCHEMA), &(Error){0});
        Partial partial = partial_bind(schema, "query", CASES[i].sql);
        g_assert_cmpstr(partial.query ? partial.query->sql : NULL, ==, CASES[i].left);
        g_assert_cmpint(partial.keeps_rows, ==, CASES[i].keeps_rows);
    }
}

static void test_samples_match_their_pattern(void) {
    static const char *const PATTERNS[] = {
        "^[^@\\s]+@[a-z0-9.-]+\\.(com|org)$", "^\\+?[1-9]\\d{6,14}$", "^#[[:xdigit:]]{6}$",
        "^(?:[A-Z]{2}-)?\\w{3,}(_v\\d+)*$",   "^[]x]é(a|b(c|d))+?$",  "^[一-龥]{2}$"};
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(PATTERNS); i++) {
        TextList samples = regex_samples(arena, PATTERNS[i], 8);
        g_assert_cmpint(samples.count, >, 0);
        LIST_FOREACH (sample, samples)
            g_assert_true(g_regex_match_simple(PATTERNS[i], *sample, 0, 0));
    }
}

static void test_any_text_is_safe_as_a_pattern(void) {
    static const char *const TEXTS[] = {"",
                                        "(",
                                        "[",
                                        "[^",
                                        "\\",
                                        "a{",
                                        "a{9999999999,",
                                        "(?",
                                        "*|",
                                        ")",
                                        "[[:",
                                        "(((a*){300}){300}){300}"};
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        TextList samples = regex_samples(arena, TEXTS[i], 4);
        LIST_FOREACH (sample, samples)
            g_assert_cmpuint(strlen(*sample), <, 1000);
    }
}

static void test_documents_have_the_paths_and_values(void) {
    g_autoptr(Arena) arena = arena_new();
    Value constants[] = {value_text("$.a.\"b.c\""), value_integer(5), value_text("kind"),
                         value_text("x")};
    TextList documents = json_documents(arena, (ValueList){constants, G_N_ELEMENTS(constants)});
    g_assert_true(text_list_has(documents, "{\"a\": {\"b.c\": 5}}"));
    g_assert_true(text_list_has(documents, "{\"a\": {\"b.c\": 5}, \"kind\": \"x\"}"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/partial/cuts only what is not modelled", test_cuts_only_what_is_not_modelled);
    g_test_add_func("/partial/samples match their pattern", test_samples_match_their_pattern);
    g_test_add_func("/partial/any text is safe as a pattern", test_any_text_is_safe_as_a_pattern);
    g_test_add_func("/partial/documents have the paths and values",
                    test_documents_have_the_paths_and_values);
    return g_test_run();
}
