/* The pairs of identity.txt, each in both orders. */
#include "base/source.h"
#include "reason/identity/identity.h"

/* Long enough that no answer depends on the speed of the machine. */
static const double PATIENCE_SECONDS = 120;

typedef struct {
    Throwaways *throwaways;
    const Dialect *dialect;
    const char *schema;
    const char *left;
    const char *right;
    bool is_identical;
} IdentityCase;

static void test_pair(const void *data) {
    const IdentityCase *pair = data;
    g_autoptr(Arena) arena = arena_new();
    Setup setup = {{{pair->dialect, source_from_text(arena, "schema", pair->schema),
                     source_from_text(arena, "left", pair->left)},
                    {.query = source_from_text(arena, "right", pair->right)}},
                   deadline_after(PATIENCE_SECONDS, NULL),
                   1,
                   .takes_writes = true,
                   .throwaways = pair->throwaways};
    Error error = {0};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &error);
    if (!workspace) {
        g_test_fail_printf("%s: %s", pair->left, error.message);
        return;
    }
    Workspace swapped = *workspace;
    swapped.subjects[0] = workspace->subjects[1];
    swapped.subjects[1] = workspace->subjects[0];
    if (subjects_are_identical(workspace) != pair->is_identical ||
        subjects_are_identical(&swapped) != pair->is_identical)
        g_test_fail_printf("not %s: %s", pair->is_identical ? "yes" : "no", pair->left);
}

static const char *with_line_breaks(Arena *arena, const char *text) {
    g_autoptr(GString) sql = g_string_new(text);
    g_string_replace(sql, "¶", "\n", 0);
    return arena_strdup(arena, sql->str);
}

static void add_cases(Arena *arena, Throwaways *throwaways, char **lines) {
    IdentityCase common = {throwaways, dialect_get(SQLITE), ""};
    for (int i = 0; lines[i]; i++) {
        char *rest = strchr(lines[i], ' ');
        if (!rest || lines[i][0] == '#')
            continue;
        if (g_str_has_prefix(lines[i], "dialect ")) {
            common = (IdentityCase){throwaways, dialect_find(rest + 1), ""};
        } else if (g_str_has_prefix(lines[i], "schema ")) {
            common.schema = arena_printf(arena, "%s%s\n", common.schema, rest);
        } else {
            IdentityCase *pair = arena_copy(arena, &common, sizeof common);
            pair->is_identical = g_str_has_prefix(lines[i], "yes ");
            g_assert_true(pair->is_identical || g_str_has_prefix(lines[i], "no "));
            g_test_add_data_func(
                arena_printf(arena, "/identity/%s/line-%d", common.dialect->name, i + 1), pair,
                test_pair);
            pair->left = pair->right = with_line_breaks(arena, rest);
            if (lines[i + 1] && lines[i + 1][0] == ' ')
                pair->right = with_line_breaks(arena, lines[++i]);
        }
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Throwaways) throwaways = throwaways_new();
    g_autofree char *text = NULL;
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "identity.txt", NULL);
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    add_cases(arena, throwaways, lines);
    return g_test_run();
}
