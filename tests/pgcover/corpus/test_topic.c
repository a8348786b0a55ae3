#include "pgcover/corpus/topic.h"

static const char *const STATEMENTS[] = {
    "SELECT a FROM t WHERE b;",
    "CREATE TABLE t (a text COLLATE \"C\");",
    "CREATE TABLE t (a text COLLATE \"C\") PARTITION BY LIST (a);",
    "SELECT * FROM generate_series(1, 2);",
    "SET enable_partitionwise_join = on;",
    "SELECT 1 FROM t;",
};

static void test_topic(void) {
    g_autoptr(Arena) arena = arena_new();
    Vocabulary *vocabulary = vocabulary_new(arena);
    vocabulary_admit(vocabulary, "select from where collate partition generated generate_series");
    for (size_t i = 0; i < G_N_ELEMENTS(STATEMENTS); i++)
        vocabulary_note(vocabulary, (int)i, STATEMENTS[i]);
    Topic *topic = topic_new(arena, vocabulary);
    topic_add(topic, "Mind the collations of partitions, from where a generated name comes", 1);
    topic_add(topic, "exprCollation", 1);

    IntList found = topic_statements(arena, topic, 9);
    g_assert_cmpmem(found.items, sizeof(int) * (size_t)found.count, ((int[]){2, 1, 4}),
                    3 * sizeof(int));
    g_assert_cmpfloat(topic_affinity(topic, STATEMENTS[0]), ==, 0);
    g_assert_cmpfloat(topic_affinity(topic, STATEMENTS[3]), ==, 0);
    g_assert_cmpfloat_with_epsilon(topic_affinity(topic, "COLLATE, PARTITION, GENERATED, COLLATE"),
                                   1, 1e-9);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/topic/words count in any form, and plain ones not at all", test_topic);
    return g_test_run();
}
