/* The files in format-1/ were written by sqlattest 0.1.0. Never write them again. */
#include "reason/batch/shell.h"

/* Proofs with no bound are newer than the fixtures. */
#define RESUME(output)                                                          \
    "cp \"$FIXTURES/verdicts.journal\" " output ".journal; "                    \
    "sqlattest diff --batch \"$FIXTURES/pairs.jsonl\" -o " output "; "          \
    "sed -E 's/, \"unbounded\": (false|true, \"constraints\": \\[[^]]*\\])//; " \
    "s/on every database/up to 3 rows a table/' " output " | diff \"$FIXTURES/" output "\" -"

/* Those that ignored order and errors, `same` and `open`, are worked out again. */
static void test_the_stored_answers_give_the_stored_output(Shell *shell) {
    static const char *const SCRIPTS[] = {RESUME("verdicts.jsonl"), RESUME("verdicts.json"),
                                          RESUME("verdicts.csv"), RESUME("verdicts.xml")};
    for (size_t i = 0; i < G_N_ELEMENTS(SCRIPTS); i++) {
        shell_run(shell, 0, SCRIPTS[i]);
        ASSERT_HOLDS(shell->err, "Resumed with 2 answers");
    }
}

static void test_new_records_have_the_stored_members(Shell *shell) {
    shell_expect(shell,
                 "sqlattest diff --batch \"$FIXTURES/pairs.jsonl\" --timeout 600 -o new.jsonl;"
                 "jq -nc --slurpfile old \"$FIXTURES/verdicts.jsonl\" --slurpfile new new.jsonl '"
                 "  def members: [paths as $p | [($p | map(strings)), (getpath($p) | type)]"
                 "                | select(.[0][-1] != \"rows\")];"
                 "  [$old, $new] | transpose[]"
                 "  | [.[1].format, .[1].verdict, (.[0] | members) - (.[1] | members)]'",
                 "[1,\"same\",[]]\n[1,\"differ\",[]]\n[1,\"open\",[]]\n[1,\"error\",[]]\n");
}

static void test_a_journal_for_other_options_is_kept(Shell *shell) {
    shell_run(shell, 2,
              "cp \"$FIXTURES/verdicts.journal\" out.journal;"
              "sqlattest diff --batch \"$FIXTURES/pairs.jsonl\" --compare set -o out");
    ASSERT_HOLDS(shell->err, "holds answers for --compare \"bag\"");
    shell_run(shell, 0, "cmp \"$FIXTURES/verdicts.journal\" out.journal");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    shell_add_test("/stored/answers-give-the-output",
                   test_the_stored_answers_give_the_stored_output);
    shell_add_test("/stored/new-records-have-the-members",
                   test_new_records_have_the_stored_members);
    shell_add_test("/stored/journal-for-other-options", test_a_journal_for_other_options_is_kept);
    return g_test_run();
}
