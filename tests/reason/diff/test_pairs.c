/* Runs the pairs in pairs.ini. */
#include "reason/diff/diff.h"
#include "reason/fixture.h"

typedef struct {
    GKeyFile *file;
    char *name;
} Pair;

static const char *field(Arena *arena, const Pair *pair, const char *group, const char *key,
                         const char *otherwise) {
    g_autofree char *text = g_key_file_get_value(pair->file, group, key, NULL);
    return text ? arena_strdup(arena, text) : otherwise;
}

static int number(const Pair *pair, const char *key) {
    return g_key_file_get_integer(pair->file, pair->name, key, NULL);
}

static void test_pair(const void *data) {
    const Pair *pair = data;
    g_autoptr(Arena) arena = arena_new();
    const char *schema = field(arena, pair, pair->name, "schema", "library");
    schema = field(arena, pair, "schemas", schema, schema);
    const char *dialect = field(arena, pair, pair->name, "dialect", "sqlite");
    const char *left = field(arena, pair, pair->name, "left", NULL);
    const char *right = field(arena, pair, pair->name, "right", NULL);
    bool wants_all = strcmp(field(arena, pair, pair->name, "given bound", ""), "all") == 0;
    DiffOptions options = {wants_all ? ALL_ROWS : number(pair, "given bound")};
    g_assert_true(
        comparison_parse(field(arena, pair, pair->name, "compare", "auto"), &options.comparison));
    g_autoptr(Workspace) workspace = fixture_open(arena, dialect, schema, left, right, false);
    workspace->schema->lenient = g_key_file_get_boolean(pair->file, pair->name, "lenient", NULL);
    const char *verdict = field(arena, pair, pair->name, "verdict", NULL);
    /* With no proof to be had, the search takes all the time that it is given. */
    if (strcmp(verdict, "unknown") == 0)
        workspace->deadline = deadline_after(1, NULL);
    Diff diff = {0};
    g_assert_true(diff_run(workspace, &options, &diff, &(Error){0}));

    g_assert_cmpstr(verdict_name(diff.verdict), ==, verdict);
    if ((diff.verdict == VERDICT_SAME && !diff.unbounded) || diff.verdict == VERDICT_OPEN)
        g_assert_cmpint(diff.bound, ==, number(pair, "bound") ? number(pair, "bound") : 3);
    g_assert_true(diff.unbounded || !field(arena, pair, pair->name, "unbounded", NULL));
    if (diff.verdict != VERDICT_DIFFER)
        return;
    g_assert_cmpint(database_size(&diff.example.database), ==, number(pair, "rows"));
    g_assert_cmpstr(diff.only_when ?: "", ==, field(arena, pair, pair->name, "only when", ""));
    g_assert_cmpstr(example_describe_settings(arena, &diff.example) ?: "", ==,
                    field(arena, pair, pair->name, "needs", ""));
    if (strcmp(dialect, "sqlite") != 0 || workspace->schema->parameters)
        return;
    Result results[] = {fixture_replay(arena, schema, diff.example.inserts, left),
                        fixture_replay(arena, schema, diff.example.inserts, right)};
    g_assert_false(result_equal(&results[0], &results[1], diff.comparison));
    g_assert_true(result_equal(&results[0], &diff.results[0], COMPARE_BAG));
    g_assert_true(result_equal(&results[1], &diff.results[1], COMPARE_BAG));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "pairs.ini", NULL);
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL))
        g_error("cannot read %s", path);
    g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
    g_autofree Pair *pairs = g_new(Pair, g_strv_length(names));
    for (int i = 1; names[i]; i++) {
        g_autofree char *title = g_strconcat("/diff/", names[i], NULL);
        pairs[i] = (Pair){file, names[i]};
        g_test_add_data_func(title, &pairs[i], test_pair);
    }
    return g_test_run();
}
