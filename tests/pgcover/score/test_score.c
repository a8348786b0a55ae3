#include "base/source.h"
#include "pgcover/score/merge.h"
#include "pgcover/score/metrics.h"

#include <stdlib.h>

static Submission parse(Arena *arena, const char *name, const char *text) {
    Submission submission = {0};
    Error error = {0};
    submission_parse(arena, source_from_text(arena, name, text), &submission, &error);
    g_assert_cmpstr(error.message, ==, "");
    return submission;
}

static void assert_rejected(const char *text, const char *message) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    g_assert_false(
        submission_parse(arena, source_from_text(arena, "s.json", text), &(Submission){0}, &error));
    g_assert_true(g_str_has_prefix(error.message, message));
}

static void test_unclosed_case(void) {
    assert_rejected("[{\"id\": 7, \"generated_sql_tests\": \"<sql>a</sql><sql>b\"}]",
                    "in s.json, the last <sql> of 7 is not closed");
}

static void test_fences_are_not_run(void) {
    g_autoptr(Arena) arena = arena_new();
    const Source *source = source_from_text(arena, "s.sql", "\n```sql\nSELECT 1;\n```\n");
    Error error = {0};
    g_assert_false(submission_parse(arena, source, &(Submission){0}, &error));
    g_assert_nonnull(strstr(error.message, "Markdown fence"));
}

static void test_reads_cases_as_they_stand(void) {
    g_autoptr(Arena) arena = arena_new();
    Submission submission =
        parse(arena, "-",
              "[{\"id\": 7, \"generated_sql_tests\": \"<x><sql>\\n  SELECT 1 < 2; \\n  SELECT "
              "'&lt;';\\n</sql><sql>b</sql>\"},"
              " {\"id\": 8}, {\"id\": \"c\", \"generated_sql_tests\": \"<sql>c</sql>\"}]");
    g_assert_cmpint(submission.cases.count, ==, 3);
    g_assert_cmpstr(submission.cases.items[0].sql, ==, "SELECT 1 < 2;\nSELECT '&lt;';");
    g_assert_cmpstr(submission.cases.items[1].id, ==, "7");
    g_assert_cmpint(submission.cases.items[1].number, ==, 2);
    g_assert_cmpstr(submission.cases.items[2].id, ==, "c");
    g_assert_cmpstr(parse(arena, "a.sql", " SELECT '<sql>' ").cases.items[0].sql, ==,
                    " SELECT '<sql>' ");
}

static void test_says_what_is_wrong(void) {
    assert_rejected("", "s.json is not valid JSON");
    assert_rejected("[{\"id\": 1}, 2]", "entry 2 of s.json has no `id`");
    assert_rejected("{\"id\": 1, \"generated_sql_tests\": []}",
                    "in s.json, `generated_sql_tests` of 1 is not a string");
}

static void test_reads_what_it_writes(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *descriptions[] = {"about <sql> & </sql>"};
    const char *sql[] = {"COPY t FROM stdin;\n 1\t<&>\n\\.\nSELECT 'é';"};
    json_auto_t *entries = json_pack(
        "[oo]", submission_entry(json_integer(1), (TextList){descriptions, 1}, (TextList){sql, 1}),
        submission_entry(json_string("b"), (TextList){0}, (TextList){0}));
    char *text = json_dumps(entries, 0);
    Submission submission = parse(arena, "s.json", text);
    free(text);
    g_assert_cmpint(submission.cases.count, ==, 2);
    g_assert_cmpstr(submission.cases.items[0].sql, ==, sql[0]);
    g_assert_cmpstr(submission.cases.items[1].sql, ==, "SELECT 1;");
}

static void test_knows_what_the_format_would_spoil(void) {
    g_assert_true(submission_can_hold("SELECT 1, \n2; \nCOPY t FROM stdin; \n1\n\\.\n"));
    g_assert_false(submission_can_hold("SELECT '</sql>';"));
    g_assert_false(submission_can_hold("SELECT 'a \nb';"));
    g_assert_false(submission_can_hold("COPY t FROM stdin;\n1\t\n\\.\n"));
}

static void test_counts_semicolons_outside_quotes(void) {
    g_assert_cmpint(submission_count_statements("a ';' \";\" $$;$$; -- ;\n/* ; */ (b; c); d"), ==,
                    3);
}

static void test_leaves_out_what_is_refused(void) {
    g_autoptr(Arena) arena = arena_new();
    SubmittedCase cases[] = {{"1", 1, "a;\nCOPY t\nTO PROGRAM 'x'; b;"},
                             {"1", 2, "ALTER"},
                             {"2\n\\! x", 1, "SYSTEM x;\nCOPY t FROM stdin; -- c"}};
    MergedScript merged = score_merge(arena, &(Submission){{cases, 3}}, PSQL_SCREEN_USUAL);
    g_assert_cmpstr(
        merged.script, ==,
        SCORE_PRELUDE
        "\n-- 1, case 1\na;\n\n-- Refused: COPY to or from a program\n b;\n"
        "\n-- 1, case 2\n\n-- Refused: ALTER SYSTEM\n\nCOPY t FROM stdin;\n\\.\n -- c\n");
    json_auto_t *refused = score_refusals_to_json(&merged);
    json_auto_t *first =
        json_pack("{ss si si ss ss}", "id", "1", "case", 1, "line", 3, "reason",
                  "COPY to or from a program", "statement", "COPY t TO PROGRAM 'x';");
    g_assert_cmpuint(json_array_size(refused), ==, 2);
    g_assert_true(json_equal(json_array_get(refused, 0), first));
}

static const char SOURCE[] = "a();\nb();\nelse\nbreak;\nc();\n";

static LineCount count_of_line(G_GNUC_UNUSED void *context, const char *file, int line) {
    static const LineCount LINES[] = {{true}, {true, true, 3}, {true, true, 0},
                                      {true}, {true, true, 1}, {true, true, 9}};
    return strcmp(file, "a.c") == 0 ? LINES[line] : (LineCount){0};
}

static double member(const json_t *object, const char *name) {
    g_assert_true(json_is_number(json_object_get(object, name)));
    return json_number_value(json_object_get(object, name));
}

static void test_metrics(void) {
    g_autoptr(Arena) arena = arena_new();
    Tree *tree = tree_new(arena, "/nonexistent");
    tree_lay(tree, &(OverlayFile){"a.c", SOURCE, strlen(SOURCE)});
    Target first[] = {{"a.c", 0, 1, "a();"},
                      {"a.c", 0, 2, "b();"},
                      {"a.c", 0, 3, "else"},
                      {"a.c", 0, 4, "break;"}};
    Target second[] = {{"a.c", 0, 2, "c();"}, {"a.pl", 0, 1, "d();"}};
    Change changes[] = {
        {.given_id = "1", .subject = "One", .meaningful_added = 8, .targets = {first, 4}},
        {.given_id = "2", .subject = "Two", .meaningful_added = 4, .targets = {second, 2}}};
    Submission submission = parse(arena, "a.sql", "a; b;");
    Score score =
        score_compute(arena, (ChangeList){changes, 2}, tree, &submission, count_of_line, NULL);
    json_auto_t *json = score_to_json(&score);

    const struct {
        const char *name;
        double value;
    } expected[] = {{"n_items", 2},
                    {"total_meaningful_added", 12},
                    {"total_matched", 6},
                    {"total_not_found", 1},
                    {"total_executable", 4},
                    {"total_covered", 3},
                    {"sql_cases", 1},
                    {"sql_statements", 2},
                    {"global_recall", 0.5},
                    {"global_precision", 0.5},
                    {"global_precision_excl_ctrl", 0.5},
                    {"global_precision_excl_not_found", 0.6},
                    {"global_precision_executable", 0.75},
                    {"efficiency", 0.0293}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpfloat(member(json_object_get(json, "summary"), expected[i].name), ==,
                          expected[i].value);
    g_assert_true(score_reaches(&score, 0.6) && !score_reaches(&score, 0.6001));

    json_t *results = json_object_get(json, "results");
    g_assert_cmpfloat(member(json_object_get(results, "1"), "precision_excl_ctrl"), ==, 0.5);
    json_auto_t *details = json_loads(
        "[{\"file\": \"a.c\", \"line_no\": 2, \"gcov_line_no\": 5, \"code\": \"c();\", "
        "\"gcov_count\": 9,"
        "  \"gcov_executable\": true, \"covered\": true, \"match_type\": \"fuzzy\"},"
        " {\"file\": \"a.pl\", \"line_no\": 1, \"gcov_line_no\": null, \"code\": \"d();\", "
        "\"gcov_count\": null,"
        "  \"gcov_executable\": false, \"covered\": false, \"match_type\": \"gcov_not_found\"}]",
        0, NULL);
    g_assert_true(
        json_equal(json_object_get(json_object_get(results, "2"), "line_details"), details));
}

static void test_nothing_covered_has_no_efficiency(void) {
    json_auto_t *json = score_to_json(&(Score){0});
    g_assert_true(json_is_null(json_object_get(json_object_get(json, "summary"), "efficiency")));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/score/an unclosed case is refused", test_unclosed_case);
    g_test_add_func("/score/reads-cases-as-they-stand", test_reads_cases_as_they_stand);
    g_test_add_func("/score/says-what-is-wrong", test_says_what_is_wrong);
    g_test_add_func("/score/reads-what-it-writes", test_reads_what_it_writes);
    g_test_add_func("/score/knows-what-the-format-would-spoil",
                    test_knows_what_the_format_would_spoil);
    g_test_add_func("/score/counts-semicolons-outside-quotes",
                    test_counts_semicolons_outside_quotes);
    g_test_add_func("/score/leaves-out-what-is-refused", test_leaves_out_what_is_refused);
    g_test_add_func("/score/metrics", test_metrics);
    g_test_add_func("/score/nothing-covered-has-no-efficiency",
                    test_nothing_covered_has_no_efficiency);
    g_test_add_func("/submission/fences", test_fences_are_not_run);
    return g_test_run();
}
