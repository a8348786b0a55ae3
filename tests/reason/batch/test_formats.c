#include "reason/batch/shell.h"

#define GRADE "sqlattest diff schema.sql old.sql same.sql differ.sql missing.sql"

static void test_text(Shell *shell) {
    shell_run(shell, 2, GRADE);
    g_assert_cmpstr(shell->out, ==,
                    "same.sql: same (on every database)\n"
                    "differ.sql: differ (on a database of 1 row)\n"
                    "    INSERT INTO t (a) VALUES (1);\n"
                    "    -- left: []\n"
                    "    -- right: [[1]]\n"
                    "missing.sql: error (cannot read missing.sql: No such file or directory)\n");
    g_assert_cmpstr(shell->err, ==, "3 pairs: 1 same, 1 differ, 1 error\n");
}

static void test_a_failure_is_no_difference_in_columns(Shell *shell) {
    shell_write(shell, "fails.sql", "SELECT a FROM t WHERE a > 1 AND a / (a - 2) IS NOT NULL");
    shell_run(shell, 1, "sqlattest diff schema.sql old.sql fails.sql --dialect postgres");
    ASSERT_HOLDS(shell->out, "The queries differ on this database:");
    shell_run(shell, 1, "sqlattest diff schema.sql old.sql same.sql fails.sql --dialect postgres");
    ASSERT_HOLDS(shell->out, "fails.sql: differ (on a database of 1 row)");
}

static void test_a_record_is_the_answer_of_a_single_diff(Shell *shell) {
    shell_run(shell, 0,
              "cmp <(" GRADE " --format jsonl | head -n 2 | jq -c 'del(.id, .format)') "
              "<(for query in same differ; do"
              "  sqlattest diff schema.sql old.sql $query.sql --format json; done | jq -c .)");
}

static void test_json(Shell *shell) {
    shell_expect(shell, GRADE " --format json | jq -c '.summary, [.pairs[].id]'",
                 "{\"pairs\":3,\"same\":1,\"differ\":1,\"open\":0,\"unknown\":0,\"error\":1}\n"
                 "[\"same.sql\",\"differ.sql\",\"missing.sql\"]\n");
}

static void test_csv(Shell *shell) {
    shell_expect(
        shell,
        GRADE " -o marks.csv; sqlite3 :memory: '.import --csv marks.csv marks' "
              "'SELECT id, verdict, rows, bound, evidence FROM marks'",
        "same.sql|same||3|\n"
        "differ.sql|differ|1||INSERT INTO t (a) VALUES (1);\n-- left: []\n-- right: [[1]]\n"
        "missing.sql|error|||\n");
}

static void test_csv_cells_start_no_formula(Shell *shell) {
    shell_write(shell, "ids.json",
                "[\"=1+1\", \"+1\", \"-1\", \"@A1\", \" =1\", \"\\t=1\", \"\\r=1\", \"a\\\",=1\"]");
    shell_expect(shell,
                 "jq -c '{id: .[]}' ids.json | sqlattest diff --batch - -o marks.csv;"
                 "sqlite3 :memory: '.import --csv marks.csv marks' 'SELECT id FROM marks'",
                 "'=1+1\n'+1\n'-1\n'@A1\n' =1\n\\x09=1\n\\x0d=1\na\",=1\n");
}

static void test_junit(Shell *shell) {
    shell_run(shell, 0, GRADE " -o marks.xml; cat marks.xml");
    ASSERT_HOLDS(shell->out, "tests=\"3\" failures=\"1\" errors=\"1\" skipped=\"0\">");
    ASSERT_HOLDS(shell->out, "name=\"same.sql\">\n      <system-out>same (on every database)\n"
                             "assuming: valid data");
    ASSERT_HOLDS(shell->out, "<failure message=\"differ (on a database of 1 row)\">INSERT INTO");
    ASSERT_HOLDS(shell->out, "<error message=\"error (cannot read missing.sql");
}

static void test_users_text_stays_text(Shell *shell) {
    shell_write(shell, "pairs.jsonl",
                PAIR("<a b=\\\"&\\\">\\u001b[2J\\n\\uffff", "SELECT ']]></failure>\\u007f'"));
    shell_run(shell, 1, "sqlattest diff --batch pairs.jsonl --format junit");
    ASSERT_HOLDS(shell->out, "name=\"&lt;a b=&quot;&amp;&quot;&gt;\\x1b[2J\\x0a\\uffff\"");
    ASSERT_HOLDS(shell->out, "]]&gt;&lt;/failure&gt;\\x7f");
    const GMarkupParser parser = {0};
    g_autoptr(GMarkupParseContext) xml = g_markup_parse_context_new(&parser, 0, NULL, NULL);
    g_assert_true(g_markup_parse_context_parse(xml, shell->out, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(xml, NULL));

    shell_run(shell, 1, "sqlattest diff --batch pairs.jsonl");
    ASSERT_HOLDS(shell->out, "<a b=\"&\">\\x1b[2J\\x0a\\uffff: differ");
}

static void test_the_option_outranks_the_extension(Shell *shell) {
    shell_expect(shell, GRADE " --format text -o marks.csv; head -n 1 marks.csv",
                 "same.sql: same (on every database)\n");
}

static void test_shows_progress_on_a_terminal(Shell *shell) {
    shell_write(shell, "pairs.jsonl", PAIR("a", DIFFER));
    shell_write(shell, "feed",
                "cat pairs.jsonl; until grep -q '1 differ' screen; do sleep 0.02; done");
    shell_run(shell, 1,
              "TERM=xterm script -qefc 'sh feed | sqlattest diff --batch - -o out' screen");
    ASSERT_HOLDS(shell->out, "\r1 pairs; 1 differ\033[K");
    ASSERT_HOLDS(shell->out, "\r\033[K1 pair: 1 differ");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    shell_add_test("/formats/text", test_text);
    shell_add_test("/formats/a-record-is-the-answer-of-a-single-diff",
                   test_a_record_is_the_answer_of_a_single_diff);
    shell_add_test("/formats/a-failure-is-no-difference-in-columns",
                   test_a_failure_is_no_difference_in_columns);
    shell_add_test("/formats/json", test_json);
    shell_add_test("/formats/csv", test_csv);
    shell_add_test("/formats/csv-cells-start-no-formula", test_csv_cells_start_no_formula);
    shell_add_test("/formats/junit", test_junit);
    shell_add_test("/formats/users-text-stays-text", test_users_text_stays_text);
    shell_add_test("/formats/the-option-outranks-the-extension",
                   test_the_option_outranks_the_extension);
    shell_add_test("/formats/shows-progress-on-a-terminal", test_shows_progress_on_a_terminal);
    return g_test_run();
}
