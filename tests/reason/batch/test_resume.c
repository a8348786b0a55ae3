#include "reason/batch/shell.h"

#define RESUME "sqlattest diff --batch pairs.jsonl -o out.jsonl"
#define VERDICTS "jq -j '.verdict, \" \"' out.jsonl"

/* Starts a batch on a pipe, and waits until it has answered the first two pairs. */
#define HALF_RUN                                                                                   \
    "mkfifo pipe; sqlattest diff --batch pipe -o out.jsonl & batch=$!;"                            \
    "exec 3>pipe; head -n 2 pairs.jsonl >&3;"                                                      \
    "until [ \"$(grep -sc '^{\"pair.*}$' out.jsonl.journal)\" = 2 ]; do kill -0 $batch || exit 9;" \
    "sleep 0.02; done;"

static void write_pairs(const Shell *shell) {
    shell_write(shell, "pairs.jsonl", PAIR("a", SAME) PAIR("b", DIFFER) PAIR("c", OLD " + 1"));
}

static void kill_halfway(Shell *shell) {
    write_pairs(shell);
    shell_expect(shell, HALF_RUN "kill -KILL $batch; wait; ls out*", "out.jsonl.journal\n");
}

static void test_ends_as_an_unbroken_run_does(Shell *shell) {
    kill_halfway(shell);
    shell_run(shell, 1, RESUME);
    g_assert_cmpstr(shell->err, ==,
                    "Resumed with 2 answers from out.jsonl.journal.\n3 pairs: 1 same, 2 differ\n");
    shell_expect(shell,
                 "sqlattest diff --batch pairs.jsonl --format jsonl | cmp out.jsonl && ls out*",
                 "out.jsonl\n");
}

static void test_recomputes_nothing(Shell *shell) {
    kill_halfway(shell);
    shell_expect(shell, "sed -i 's/\"same\"/\"open\"/' out.jsonl.journal;" RESUME ";" VERDICTS,
                 "open differ differ ");
}

static void test_an_interruption_keeps_the_old_output(Shell *shell) {
    write_pairs(shell);
    shell_write(shell, "out.jsonl", "yesterday's\n");
    shell_run(shell, 2, HALF_RUN "kill -INT $batch; wait $batch");
    ASSERT_HOLDS(shell->err, "interrupted after 2 pairs");
    shell_expect(shell, "cat out.jsonl", "yesterday's\n");
    shell_run(shell, 1, RESUME);
    ASSERT_HOLDS(shell->err, "Resumed with 2 answers");
}

static void test_drops_a_half_written_line(Shell *shell) {
    kill_halfway(shell);
    /* What is added after the cut must be readable too. */
    shell_run(shell, 0,
              "truncate -s -9 out.jsonl.journal; rm pipe;" HALF_RUN "kill -KILL $batch; wait");
    shell_expect(shell, RESUME ";" VERDICTS, "same differ differ ");
    ASSERT_HOLDS(shell->err, "Resumed with 2 answers");
}

static void test_starts_afresh_after_a_half_written_head(Shell *shell) {
    kill_halfway(shell);
    shell_expect(shell, "truncate -s 30 out.jsonl.journal;" RESUME ";" VERDICTS,
                 "same differ differ ");
}

static void test_notices_changed_input(Shell *shell) {
    kill_halfway(shell);
    shell_write(shell, "pairs.jsonl", PAIR("b", DIFFER) PAIR("a", SAME " + 1"));
    shell_expect(shell, RESUME ";" VERDICTS, "differ differ ");
    ASSERT_HOLDS(shell->err, "Resumed with 1 answer ");
    ASSERT_HOLDS(shell->err, "The input has changed: dropped 1 answer ");
}

static void test_refuses_changed_options(Shell *shell) {
    const char *const options[] = {"--rows 2",    "--compare set",   "--timeout 3",    "--seed 2",
                                   "--shard 1/2", "--dialect mysql", "--engine sqlite"};
    kill_halfway(shell);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autofree char *script = g_strconcat(RESUME " ", options[i], NULL);
        g_autofree char *name = g_strndup(options[i], strcspn(options[i], " "));
        shell_run(shell, 2, script);
        ASSERT_HOLDS(shell->err, name);
    }
    shell_run(shell, 1, RESUME " --jobs 1 --format csv");
    ASSERT_HOLDS(shell->err, "Resumed with 2 answers");
}

static void test_leaves_other_files_alone(Shell *shell) {
    const char *const texts[] = {"Dear diary", "{\"sqlattest_journal\": 3}\n"};
    write_pairs(shell);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        shell_write(shell, "out.jsonl.journal", texts[i]);
        shell_run(shell, 2, RESUME);
        ASSERT_HOLDS(shell->err, "is not a journal");
        shell_expect(shell, "cat out.jsonl.journal", texts[i]);
    }
}

static void test_refuses_a_second_run(Shell *shell) {
    write_pairs(shell);
    shell_expect(shell, HALF_RUN RESUME "; echo $?; exec 3>&-; wait;" VERDICTS, "2\nsame differ ");
    ASSERT_HOLDS(shell->err, "another run is writing");
}

/* It never ends, and only SQLite can run it. */
#define ENDLESS \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(json(i)) FROM n"

static void test_retries_a_pair_whose_worker_died(Shell *shell) {
    shell_write(shell, "pairs.jsonl", PAIR("a", ENDLESS) PAIR("b", DIFFER));
    shell_expect(shell,
                 RESUME " --jobs 1 --timeout 600 & batch=$!;"
                        "until worker=$(pgrep -P $batch); do sleep 0.02; done;"
                        "kill -KILL $worker; wait;" VERDICTS "; grep -c answer out.jsonl.journal",
                 "error differ 1\n");
    ASSERT_HOLDS(shell->err, "the same command retries just 1 pair");
}

static void test_stores_no_search_that_was_cut_short(Shell *shell) {
    shell_write(shell, "pairs.jsonl", PAIR("a", ENDLESS));
    shell_expect(shell,
                 RESUME " --timeout 600 & batch=$!; until pgrep -P $batch >&2; do sleep 0.02; done;"
                        "kill -TERM $batch; wait; echo out*",
                 "out*\n");
    ASSERT_HOLDS(shell->err, "interrupted after 0 pairs");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    shell_add_test("/resume/ends-as-an-unbroken-run-does", test_ends_as_an_unbroken_run_does);
    shell_add_test("/resume/recomputes-nothing", test_recomputes_nothing);
    shell_add_test("/resume/an-interruption-keeps-the-old-output",
                   test_an_interruption_keeps_the_old_output);
    shell_add_test("/resume/drops-a-half-written-line", test_drops_a_half_written_line);
    shell_add_test("/resume/starts-afresh-after-a-half-written-head",
                   test_starts_afresh_after_a_half_written_head);
    shell_add_test("/resume/notices-changed-input", test_notices_changed_input);
    shell_add_test("/resume/refuses-changed-options", test_refuses_changed_options);
    shell_add_test("/resume/leaves-other-files-alone", test_leaves_other_files_alone);
    shell_add_test("/resume/refuses-a-second-run", test_refuses_a_second_run);
    shell_add_test("/resume/retries-a-pair-whose-worker-died",
                   test_retries_a_pair_whose_worker_died);
    shell_add_test("/resume/stores-no-search-that-was-cut-short",
                   test_stores_no_search_that_was_cut_short);
    return g_test_run();
}
