#include "reason/batch/shell.h"
#include "support/server.h"

static void write_pairs(const Shell *shell, int count) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 1; i <= count; i++)
        g_string_append_printf(text, PAIR("%d", "SELECT a FROM t WHERE a > %d"), i, i % 3);
    shell_write(shell, "pairs.jsonl", text->str);
}

static void test_the_output_does_not_depend_on_the_jobs(Shell *shell) {
    write_pairs(shell, 12);
    shell_expect(
        shell,
        "for jobs in 1 5; do sqlattest diff --batch pairs.jsonl --jobs $jobs -o $jobs.jsonl;"
        "done; cmp 1.jsonl 5.jsonl && jq -j '.id, .verdict[:1]' 5.jsonl",
        "1s2d3d4s5d6d7s8d9d10s11d12d");
}

static void test_a_slow_pair_has_its_own_time_limit(Shell *shell) {
    shell_write(shell, "endless.sql",
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                "SELECT count(json(i)) FROM n");
    shell_run(shell, 2, "sqlattest diff schema.sql old.sql endless.sql broken.sql --timeout 0.1");
    g_assert_true(g_str_has_prefix(shell->out, "endless.sql: unknown"));
    ASSERT_HOLDS(shell->out, "\nbroken.sql: error");
}

static void test_shards_concatenate_under_gnu_parallel(Shell *shell) {
    write_pairs(shell, 7);
    shell_expect(
        shell,
        "PARALLEL_HOME=$PWD parallel --keep-order"
        "  sqlattest diff --batch pairs.jsonl --shard {}/3 --format csv ::: 1 2 3 >all.csv;"
        "sqlattest diff --batch pairs.jsonl -o whole.csv;"
        "sqlite3 :memory: '.import --csv all.csv parts' '.import --csv whole.csv whole'"
        "  'SELECT group_concat(id) FROM parts'"
        "  'SELECT count(*) FROM parts NATURAL JOIN whole'",
        "1,4,7,2,5,3,6\n7\n");
}

static void test_a_shard_may_be_empty(Shell *shell) {
    shell_expect(shell, "sqlattest diff schema.sql old.sql differ.sql --shard 2/2 --format csv",
                 "");
    g_assert_cmpstr(shell->err, ==, "0 pairs\n");
}

static void test_workers_replay_on_a_server_and_clean_up(Shell *shell) {
    g_autoptr(TestServer) server = test_server_start("postgres");
    shell_write(shell, "address", test_server_address(server));
    write_pairs(shell, 6);
    shell_expect(
        shell,
        "sqlattest diff --batch pairs.jsonl --jobs 2 --engine \"$(<address)\" --format jsonl"
        "| jq -j '.replayed_on[:10] // .verdict, \" \"'",
        "same PostgreSQL PostgreSQL same PostgreSQL PostgreSQL ");
    shell_expect(shell,
                 "psql -XAt \"$(<address)\" -c \"SELECT count(*) FROM pg_namespace"
                 "  WHERE nspname LIKE 'sqlattest%'\"",
                 "0\n");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    shell_add_test("/spread/the-output-does-not-depend-on-the-jobs",
                   test_the_output_does_not_depend_on_the_jobs);
    shell_add_test("/spread/a-slow-pair-has-its-own-time-limit",
                   test_a_slow_pair_has_its_own_time_limit);
    shell_add_test("/spread/shards-concatenate-under-gnu-parallel",
                   test_shards_concatenate_under_gnu_parallel);
    shell_add_test("/spread/a-shard-may-be-empty", test_a_shard_may_be_empty);
    shell_add_test("/spread/workers-replay-on-a-server-and-clean-up",
                   test_workers_replay_on_a_server_and_clean_up);
    return g_test_run();
}
