/* Each count is known from combinatorics, not from a run. */
#include "reason/datagen/enumerate.h"
#include "reason/fixture.h"

typedef struct {
    const char *name;
    const char *schema;
    const char *query;
    EnumerationScope scope;
    int count;
} Scenario;

static const char EDGES[] =
    "CREATE TABLE e (a TEXT NOT NULL, b TEXT NOT NULL, PRIMARY KEY (a, b), CHECK (a <> b))";
static const char WORDS[] = "CREATE TABLE t (s TEXT NOT NULL)";

static const Scenario SCENARIOS[] = {
    /* Multisets of at most 2 out of {NULL, 1, 2}: 1 + 3 + 6. */
    {"multisets", "CREATE TABLE t (a INT)", "SELECT a FROM t", {0, 2, 1, 2}, 10},
    {"a least number of rows", "CREATE TABLE t (a INT)", "SELECT a FROM t", {2, 2, 1, 2}, 6},
    /* The partitions of 0 to 5: 1 + 1 + 2 + 3 + 5 + 7. */
    {"renaming leaves partitions", WORDS, "SELECT s FROM t", {0, 5, 0, 0, 5}, 19},
    /* Multisets of at most 2 out of 3: 1 + 3 + 6. */
    {"ordering forbids renaming", WORDS, "SELECT s FROM t ORDER BY s", {0, 2, 0, 0, 3}, 10},
    /* {}, {x}, {a}, {x x}, {x a}, {a a}, {a b} */
    {"a literal keeps its name", WORDS, "SELECT 1 FROM t WHERE s = 'a'", {0, 2, 0, 0, 2}, 7},
    {"directed graphs on 3 points", EDGES, "SELECT * FROM e", {0, 6, 0, 0, 3}, 16},
    {"directed graphs on 4 points", EDGES, "SELECT * FROM e", {0, 12, 0, 0, 4}, 218},
    /* Maps of a set of 0 to 3 points into itself: 1 + 1 + 3 + 7. */
    {"a table that refers to itself",
     "CREATE TABLE f (x TEXT PRIMARY KEY, y TEXT NOT NULL REFERENCES f)",
     "SELECT * FROM f",
     {0, 3, 0, 0, 3},
     12},
    /* No parent; one of 2, with or without a child; both, with any of 4 sets of children. */
    {"parents and children",
     "CREATE TABLE c (p INT NOT NULL UNIQUE REFERENCES p); CREATE TABLE p (id INT PRIMARY KEY)",
     "SELECT * FROM c",
     {0, 2, 1, 2},
     1 + 2 * 2 + 4},
    /* One of two parents, and its child. */
    {"a child takes the texts of its parent",
     "CREATE TABLE p (k TEXT PRIMARY KEY CHECK (k IN ('on', 'off'))); CREATE TABLE c (k TEXT NOT "
     "NULL REFERENCES p)",
     "SELECT * FROM c",
     {1, 1, 0, 0, 2},
     2},
    {"the texts of a CHECK",
     "CREATE TABLE t (s TEXT NOT NULL CHECK (s IN ('on', 'off')))",
     "SELECT s FROM t",
     {0, 1, 0, 0, 2},
     3},
};

typedef struct {
    Workspace *workspace;
    const Scenario *example;
    GHashTable *seen;
} Census;

static bool visit(Arena *arena, const Database *database, void *context) {
    Census *census = context;
    Example example = workspace_example(census->workspace, arena, database);
    g_assert_true(g_hash_table_add(census->seen, g_strdup(example.inserts)));
    fixture_replay(arena, census->example->schema, example.inserts, census->example->query);
    return true;
}

static void test_example(const void *data) {
    const Scenario *example = data;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace =
        fixture_open(arena, "sqlite", example->schema, example->query, NULL, true);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_assert_true(enumerate_databases(workspace->schema, workspace->subjects[0].query,
                                      &example->scope, (Deadline){0}, visit,
                                      &(Census){workspace, example, seen}, &(Error){0}));
    g_assert_cmpint(g_hash_table_size(seen), ==, example->count);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(SCENARIOS); i++) {
        g_autofree char *title = g_strconcat("/enumerate/", SCENARIOS[i].name, NULL);
        g_test_add_data_func(title, &SCENARIOS[i], test_example);
    }
    return g_test_run();
}
