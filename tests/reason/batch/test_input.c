#include "reason/batch/shell.h"

#define VERDICTS " --format jsonl | jq -r '\"\\(.id) \\(.line) \\(.verdict)\"'"
#define MESSAGES " --format jsonl | jq -r '.error.message // .verdict'"

static void test_a_bad_line_spoils_only_itself(Shell *shell) {
    const char *const lines[] = {
        "{\"id\": \"cut\", \"sch\n",
        "[1]\n",
        "{\"schema\": \"\", \"left\": \"\"}\n",
        "{\"schema\": \"\", \"left\": 1, \"right\": \"\"}\n",
        "{" FIELDS("SELECT 1\\u0000 + 1") "}\n",
        "{\"left\": \"SELECT 1\", " FIELDS(SAME) "}\n",
        "{\"id\": [], " FIELDS(SAME) "}\n",
        "{\"dialect\": \"oracle\", " FIELDS(SAME) "}\n",
        PAIR("caf\xE9", SAME),
        PAIR("unknown column", "SELECT b FROM t"),
        PAIR("fine", DIFFER),
        NULL,
    };
    g_autofree char *text = g_strjoinv("", (char **)lines);
    shell_write(shell, "pairs.jsonl", text);
    shell_run(shell, 2, "sqlattest diff --batch pairs.jsonl");
    ASSERT_HOLDS(shell->out, "line 1: error (the line is not JSON at column");
    ASSERT_HOLDS(shell->out, "line 2: error (the line is not a JSON object; jq -c");
    ASSERT_HOLDS(shell->out, "line 3: error (`right` is missing)");
    ASSERT_HOLDS(shell->out, "line 4: error (`left` must be SQL text)");
    ASSERT_HOLDS(shell->out, "line 5: error (`right` must be SQL text)");
    ASSERT_HOLDS(shell->out, "duplicate object key");
    ASSERT_HOLDS(shell->out, "line 7: error (`id` must be");
    ASSERT_HOLDS(shell->out, "line 8: error (`dialect` must be");
    ASSERT_HOLDS(shell->out, "save the file as UTF-8");
    ASSERT_HOLDS(shell->out, "unknown column: error (right:1:8: ");
    ASSERT_HOLDS(shell->out, "fine: differ");
    g_assert_cmpstr(shell->err, ==, "11 pairs: 1 differ, 10 errors\n");
}

static void test_reads_what_editors_save(Shell *shell) {
    const char *const savers[] = {
        "cat",
        "head -c -1",
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "sed 's/^/\\xEF\\xBB\\xBF/'",
        "iconv -f UTF-8 -t UTF-16",
        "iconv -f UTF-8 -t UTF-16 | dd conv=swab status=none",
        "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16 | dd bs=1 status=none",
    };
    shell_write(shell, "pairs.jsonl", "\n" PAIR("é𝄞", DIFFER) " \t\n" PAIR("b", DIFFER));
    for (size_t i = 0; i < G_N_ELEMENTS(savers); i++) {
        g_autofree char *script =
            g_strconcat("<pairs.jsonl ", savers[i], " | sqlattest diff --batch -" VERDICTS, NULL);
        shell_expect(shell, script, "é𝄞 2 differ\nb 4 differ\n");
    }
}

static void test_keeps_ids_and_ignores_other_fields(Shell *shell) {
    const char *const starts[] = {"\"id\": 7", "\"id\": 8.0", "\"id\": null, \"dialect\": null",
                                  "\"id\": 9, \"hash\": 18446744073709551615, \"verdict\": 1"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        g_string_append_printf(text, "{%s, " FIELDS(DIFFER) "}\n", starts[i]);
    g_string_append_printf(text, "{\"id\": \"long\", %*s" FIELDS(DIFFER) "}", 200000, "");
    shell_write(shell, "pairs.jsonl", text->str);
    shell_expect(shell, "sqlattest diff --batch pairs.jsonl --format jsonl | jq -cj '[.id, .rows]'",
                 "[7,1][8,1][\"line 3\",1][9,1][\"long\",1]");
}

/* Only MySQL keeps the fraction. */
#define HALVES "\"schema\": \"" SCHEMA "\", \"left\": \"SELECT 7 / 2\", \"right\": \"SELECT 3\"}\n"

static void test_the_option_overrides_the_dialect_of_records(Shell *shell) {
    shell_write(shell, "pairs.jsonl",
                "{\"dialect\": \" MySQL\", " HALVES "{" HALVES "{\"dialect\": \"tsql\", " HALVES);
    shell_expect(shell, "sqlattest diff --batch pairs.jsonl" MESSAGES,
                 "differ\nsame\n`dialect` must be sqlite, postgres or mysql\n");
    shell_expect(shell, "sqlattest diff --batch pairs.jsonl --dialect=sqlite" MESSAGES,
                 "same\nsame\nsame\n");
}

static void test_answers_before_the_input_ends(Shell *shell) {
    shell_write(shell, "pairs.jsonl", PAIR("a", DIFFER));
    shell_expect(shell,
                 "mkfifo in out; sqlattest diff --batch - <in >out & exec 3>in 4<out;"
                 "cat pairs.jsonl >&3; head -n 1 <&4; exec 3>&-; wait",
                 "a: differ (on a database of 1 row)\n");
}

static void test_grades_answers(Shell *shell) {
    shell_expect(
        shell,
        "sqlattest diff schema.sql old.sql differ.sql missing.sql broken.sql - <same.sql" VERDICTS,
        "differ.sql null differ\nmissing.sql null error\nbroken.sql null error\n"
        "- null same\n");
}

static void test_exits_with_the_worst_outcome(Shell *shell) {
    shell_run(shell, 0, "sqlattest diff schema.sql old.sql same.sql same.sql");
    shell_write(shell, "one.sql", OLD " LIMIT 1");
    shell_run(shell, 3, "sqlattest diff schema.sql one.sql one.sql --format jsonl");
    shell_run(shell, 1, "sqlattest diff schema.sql one.sql one.sql differ.sql");
    shell_run(shell, 2, "sqlattest diff schema.sql one.sql one.sql differ.sql broken.sql");
}

static void test_stops_at_once_on_what_spoils_all(Shell *shell) {
    const char *const cases[][2] = {
        {"schema.sql broken.sql same.sql differ.sql", "broken.sql:1:8: error"},
        {"schema.sql old.sql --format csv", "at least one answer"},
        {"--batch missing.jsonl", "cannot read missing.jsonl"},
        {"--batch .", "cannot read ."},
        {"--batch /dev/null", "holds no pairs"},
        {"--batch pairs.jsonl more.jsonl", "takes one file"},
        {"--batch pairs.jsonl -o ./pairs.jsonl", "would replace the input"},
        {"--batch pairs.jsonl -o missing/out.csv", "cannot write missing/out.csv"},
        {"--batch pairs.jsonl -o /dev/full", "No space left"},
        {"--batch pairs.jsonl --shard 0/2", "--shard takes K/N"},
        {"--batch pairs.jsonl --shard 3/2", "--shard takes K/N"},
        {"--batch pairs.jsonl --jobs 0", "--jobs takes"},
        {"--batch pairs.jsonl --emit-smt -", "takes one pair"},
        {"--batch pairs.jsonl --engine sqlite:./missing.so", "missing.so"},
        {"--batch pairs.jsonl --engine sqlite --dialect mysql", "give --dialect sqlite"},
    };
    shell_write(shell, "pairs.jsonl", PAIR("a", DIFFER));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat("sqlattest diff ", cases[i][0], NULL);
        shell_run(shell, 2, script);
        ASSERT_HOLDS(shell->err, cases[i][1]);
        g_assert_cmpstr(shell->out, ==, "");
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    shell_add_test("/input/a-bad-line-spoils-only-itself", test_a_bad_line_spoils_only_itself);
    shell_add_test("/input/reads-what-editors-save", test_reads_what_editors_save);
    shell_add_test("/input/keeps-ids-and-ignores-other-fields",
                   test_keeps_ids_and_ignores_other_fields);
    shell_add_test("/input/the-option-overrides-the-dialect-of-records",
                   test_the_option_overrides_the_dialect_of_records);
    shell_add_test("/input/answers-before-the-input-ends", test_answers_before_the_input_ends);
    shell_add_test("/input/grades-answers", test_grades_answers);
    shell_add_test("/input/exits-with-the-worst-outcome", test_exits_with_the_worst_outcome);
    shell_add_test("/input/stops-at-once-on-what-spoils-all",
                   test_stops_at_once_on_what_spoils_all);
    return g_test_run();
}
