/* Guards, clues and callers in the tree of tree.txt, whose comments say what is expected. */
#include "pgcover/patch/clues.h"
#include "pgcover/patch/folder.h"
#include "pgcover/patch/text.h"
#include "pgcover/patch/topics.h"

#define SHAPE "src/backend/utils/adt/shape.c"

static TextList plant(const Folder *folder) {
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(FIXTURE, &text, NULL, NULL));
    g_auto(GStrv) files = g_strsplit(text, "==== ", -1);
    TextList paths = {0};
    for (char **file = files + 1; *file; file++) {
        char *content = strchr(*file, '\n');
        *content++ = '\0';
        folder_write(folder, *file, content);
        LIST_PUSH(folder->arena, &paths, arena_strdup(folder->arena, *file));
    }
    return paths;
}

static const char *join(Arena *arena, const char *list, const char *item) {
    return arena_printf(arena, "%s%s%s", list, *list ? "; " : "", item);
}

/* What follows `tag` in the line's comment; NULL if it has no such comment. */
static const char *expected(Arena *arena, const char *line, const char *tag) {
    const char *start = strstr(line, arena_printf(arena, "/* %s", tag));
    if (!start)
        return NULL;
    start += strlen("/* ") + strlen(tag);
    return text_on_one_line(arena, start, strstr(start, "*/") - start);
}

static int check_line(Arena *arena, const char *line, TargetContext context) {
    const char *needs = expected(arena, line, "needs:");
    const char *from = expected(arena, line, "from:");
    const char *found = "";
    if (needs)
        LIST_FOREACH (guard, context.guards)
            found = join(arena, found, guard_describe(arena, guard));
    ChainList chains = from ? code_chains(arena, context.function, 5) : (ChainList){0};
    LIST_FOREACH (chain, chains)
        found = join(arena, found, chain_describe(arena, context.function, chain));
    g_assert_cmpstr(found, ==, needs ?: from ?: "");
    if (expected(arena, line, "inactive"))
        g_assert_true(context.inactive);
    if (needs)
        g_assert_false(context.inactive || context.unbuilt);
    if (expected(arena, line, "unbuilt"))
        g_assert_true(context.unbuilt);
    return needs || from;
}

static void test_annotations(void) {
    g_auto(Folder) folder = folder_new();
    TextList paths = plant(&folder);
    Tree *tree = tree_new(folder.arena, folder.root);
    CodeAnalyzer *analyzer = analyzer_new(folder.arena, folder.root);
    g_assert_cmpstr(analyzer_warning(analyzer), ==, NULL);
    int checked = 0;
    LIST_FOREACH (path, paths)
        for (int line = 1; tree_line(tree, *path, line); line++)
            checked += check_line(folder.arena, tree_line(tree, *path, line),
                                  context_of_line(folder.arena, analyzer, *path, line));
    g_assert_cmpint(checked, ==, 17);
}

static int line_with(const Folder *folder, const char *part) {
    TextList lines = text_lines(folder->arena, folder_read(folder, SHAPE));
    int line = 1;
    while (!strstr(lines.items[line - 1], part))
        line++;
    return line;
}

static const char *clues_at(const Folder *folder, CodeAnalyzer *analyzer, const char *part) {
    Arena *arena = folder->arena;
    ClueList clues = context_of_line(arena, analyzer, SHAPE, line_with(folder, part)).clues;
    const char *text = "";
    LIST_FOREACH (clue, clues)
        text =
            join(arena, text, arena_printf(arena, "%s %s", clue_kind_name(clue->kind), clue->text));
    return text;
}

static void test_clues(void) {
    g_auto(Folder) folder = folder_new();
    plant(&folder);
    CodeAnalyzer *analyzer = analyzer_new(folder.arena, folder.root);
    g_assert_cmpstr(
        clues_at(&folder, analyzer, "/* clues */"), ==,
        "call ereport; constant ERROR; call errmsg; message no \"%s\"; name name; call IsA; "
        "name kind; node Var; name n; number 0x10; char \n; call strcmp; string ab; "
        "constant shapeRound");
}

static void test_without_libclang(void) {
    g_auto(Folder) folder = folder_new();
    plant(&folder);
    g_setenv("SQLATTEST_LIBCLANG", folder_path(&folder, "absent.so"), true);
    CodeAnalyzer *analyzer = analyzer_new(folder.arena, folder.root);
    g_unsetenv("SQLATTEST_LIBCLANG");
    ASSERT_HOLDS(analyzer_warning(analyzer), "install the package");
    TargetContext context =
        context_of_line(folder.arena, analyzer, SHAPE, line_with(&folder, "/* clues */"));
    g_assert_cmpstr(context.function->name, ==, "classify");
    g_assert_cmpint(context.guards.count, ==, 0);
    g_assert_cmpstr(clues_at(&folder, analyzer, "/* clues */"), ==,
                    "call errmsg; message no \"%s\"; name name");
}

static void test_change(void) {
    g_auto(Folder) folder = folder_new();
    Arena *arena = folder.arena;
    plant(&folder);
    const char *rows =
        arena_printf(arena, "a " SHAPE " %d\na " SHAPE " %d\na absent.c 1\n",
                     line_with(&folder, "/* clues */"), line_with(&folder, "/* inactive */"));
    ChangeList changes = {0};
    g_assert_true(
        changes_from_lines(arena, folder_write(&folder, "l.tsv", rows), &changes, &(Error){0}));
    Tree *tree = tree_new(folder.arena, folder.root);
    changes_locate(arena, changes, tree);
    changes_group(arena, changes, 20);
    CodeAnalyzer *analyzer = analyzer_new(folder.arena, folder.root);
    ChangeContext context = context_of_change(arena, analyzer, changes.items);

    json_auto_t *json = context_to_json(changes.items, &context);
    g_autofree char *text = json_dumps(json, 0);
    g_strdelimit(text, "\"", '\'');
    ASSERT_HOLDS(text, "'module': 'data types', 'file_comment': 'Shapes and their sizes.'");
    ASSERT_HOLDS(text, "'name': 'classify', 'first_line': 17, 'last_line': 90, 'comment': 'The "
                       "size of a partition.'");
    ASSERT_HOLDS(text, "{'kind': 'exit', 'line': 75, 'condition': 'name == NULL', 'holds': false}");
    ASSERT_HOLDS(text, "'entry': 'shape_area', 'kind': 'SQL function', 'sql_names': ['area']");
    ASSERT_HOLDS(text, "'class': 'not_compiled'");
    ASSERT_HOLDS(text, "'file': 'absent.c', 'line': null");
}

static void test_topics(void) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_cmpstr(module_of_file(arena, "src/include/optimizer/cost.h"), ==, "planner");
    g_assert_cmpstr(module_of_file(arena, "contrib/cube/cube.c"), ==, "contrib/cube");
    g_assert_cmpstr(module_of_file(arena, "README"), ==, "other");
    TextList features = features_of_change(
        arena, &(Change){.subject = "ExecARTriggers(RelationGetPartitionKey(partition))"});
    g_assert_cmpint(features.count, ==, 2);
    g_assert_cmpstr(features.items[0], ==, "partitioning");
    g_assert_cmpstr(features.items[1], ==, "triggers");
    g_assert_cmpint(features_of_change(arena, &(Change){.subject = "preview(begin)"}).count, ==, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/context/annotations", test_annotations);
    g_test_add_func("/context/clues", test_clues);
    g_test_add_func("/context/without-libclang", test_without_libclang);
    g_test_add_func("/context/change", test_change);
    g_test_add_func("/context/topics", test_topics);
    return g_test_run();
}
