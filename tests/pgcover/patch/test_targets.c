/* Targets from a data set or a list of lines: found, classed and grouped. */
#include "pgcover/patch/evaluator.h"
#include "pgcover/patch/folder.h"

static const char SOURCE[] = "first_call(argument);\n"
                             "count = 0;\n"
                             "\n"
                             "second_call(argument);\n"
                             "count = 0; /* again */\n"
                             "third_call(argument);\n"
                             "\n\n\n\n\n\n"
                             "count = 0;\n";

/* Written with ' for ". */
static const char DATASET[] =
    "[{'id': 7, 'subject': 'pgsql: Count', 'email_body': 'pgsql-committers\\n\\nCount\\nWhy.',"
    "  'patches': [{'file': 'x.c', 'diff_blocks': [{'added': ['count = 0;', '', '}', 'int n;',"
    "                                               ' /* c */', 'return 1;', '{']}],"
    "    'raw_diff': 'diff --git a/x.c b/x.c\\n\\nindex 1..2 100644 (file)\\n\\n--- a/x.c\\n+++ "
    "b/x.c\\n"
    "@@ -90,2 +90,3 "
    "@@\\n\\u00a0second_call(argument);\\n+count\\u00a0=\\u00a00;\\n\\u00a0third_call(argument);'}]"
    ","
    "  'match_info': {'patches': [{'file': 'x.c', 'blocks': ["
    "    {'matched': false, 'lines': [{'code': 'first_call(argument);', 'source_line': 1}]},"
    "    {'matched': true, 'lines': [{'code': 'count = 0;', 'source_line': 12},"
    "                                {'code': 'count = 0;', 'source_line': 12},"
    "                                {'code': 'List *all;', 'source_line': 13},"
    "                                {'code': 'vanished();', 'line_no': 40}]}]}]}},"
    " {'id': 'A/b', 'match_info': {'patches': [{'file': 'x.c', 'blocks': [{'matched': true, "
    "'lines': ["
    "    {'code': 'first_call(argument);', 'source_line': 12},"
    "    {'code': 'count = 0;', 'source_line': 14}]}]}]}}]";

static const char *write_json(const Folder *folder, const char *text) {
    return folder_write(folder, "set.json",
                        g_strdelimit(arena_strdup(folder->arena, text), "'", '"'));
}

static void test_dataset(void) {
    g_auto(Folder) folder = folder_new();
    Arena *arena = folder.arena;
    folder_write(&folder, "x.c", SOURCE);
    Tree *tree = tree_new(folder.arena, folder.root);
    ChangeList changes = {0};
    g_assert_true(changes_from_dataset(arena, write_json(&folder, DATASET), &changes, &(Error){0}));
    changes_locate(arena, changes, tree);

    const Change *first = &changes.items[0];
    g_assert_cmpstr(first->subject, ==, "Count");
    g_assert_cmpstr(first->message, ==, "Why.");
    g_assert_cmpint(first->meaningful_added, ==, 2);
    /* The nearest copy of the text is at 13, but the diff and the neighbours know better. */
    g_assert_cmpstr(targets_text(arena, first), ==, "x.c:12>5 count = 0;\nx.c:40>0 vanished();\n");
    g_assert_cmpstr(targets_text(arena, first + 1), ==,
                    "x.c:12>1 first_call(argument);\nx.c:14>2 count = 0;\n");
    g_assert_cmpint(first->targets.items[0].match, ==, MATCH_MOVED);
    g_assert_cmpint(first->targets.items[1].class, ==, TARGET_NOT_FOUND);

    json_auto_t *number = change_given_id(first);
    json_auto_t *text = change_given_id(first + 1);
    g_assert_cmpint(json_integer_value(number), ==, 7);
    g_assert_cmpstr(json_string_value(text), ==, "A/b");
    g_assert_cmpstr(first[1].id, ==, "a_b");
}

static void test_bad_datasets(void) {
    static const char *const cases[][2] = {
        {"[{", "set.json:1:2: not JSON"},
        {"{}", "not an array"},
        {"[3]", "has no \"id\""},
        {"[{'id': 1, 'generated_sql_tests': ''}]", "has neither"},
        {"[{'id': 1, 'patches': []}, {'id': 1, 'patches': []}]", "repeats the id 1"},
        {"[{'id': 1, 'match_info': {'patches': [{'file': '../x.c'}]}}]", "not within"},
        {"[{'id': 1, 'match_info': {'patches': [{'file': 'x.c', 'blocks': [{'matched': true,"
         "'lines': [{'code': 'f();', 'source_line': 'ten'}]}]}]}}]",
         "not a line number"},
    };
    g_auto(Folder) folder = folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Error error = {0};
        g_assert_false(changes_from_dataset(folder.arena, write_json(&folder, cases[i][0]),
                                            &(ChangeList){0}, &error));
        ASSERT_HOLDS(error.message, cases[i][1]);
    }
}

static void test_evaluator(void) {
    static const char *const declarations[] = {"static int n;", "List\t*all = NIL;", "char* p;",
                                               "LockBuffer(buffer, mode);"};
    static const char *const others[] = {"static void", "List *",          "InRecovery = true;",
                                         "Assert(n);",  "Assert(a == b);", "my_type *p;"};
    for (size_t i = 0; i < G_N_ELEMENTS(declarations); i++)
        g_assert_true(line_is_declaration(declarations[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_assert_true(line_is_meaningful(others[i]));
    g_assert_true(line_is_control("\tgoto out;") && line_is_control(" else ") &&
                  !line_is_control("else if (a)"));

    g_auto(Folder) folder = folder_new();
    folder_write(&folder, "x.c", SOURCE);
    Tree *tree = tree_new(folder.arena, folder.root);
    g_assert_cmpstr(evaluator_match(tree, "x.c", 2, "count = 0;").type, ==, "exact");
    g_assert_cmpstr(evaluator_match(tree, "x.c", 5, "count = 0;").type, ==, "fuzzy");
    g_assert_cmpint(evaluator_match(tree, "x.c", 6, "first_call(argument);").line, ==, 1);
    g_assert_cmpstr(evaluator_match(tree, "x.c", 7, "first_call(argument);").type, ==, "line_only");
}

static TargetClass even_lines_run(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *file,
                                  int line) {
    return line % 2 ? TARGET_NOT_EXECUTABLE : TARGET_EXECUTABLE;
}

static void test_lines(void) {
    static const char *const forms[] = {
        "id\tfile\tline\na\tx.c\t13\nb\tx.c\t1\na\tx.c\t2\na\tx.c\t4\na\tx.c\t99\na\tx.c\t4\n",
        "a x.c  13\n\n# note\nb ./x.c 1\na x.c 2\na x.c 4\na x.c 99",
        "\xEF\xBB\xBFMy "
        "lines\r\nLine;File;ID\r\n13;\"x.c\";a\r\n1;x.c;b\r\n;;\r\n2;x.c;a\r\n4;x.c;a\r\n99;x.c;"
        "a\r\n",
    };
    g_auto(Folder) folder = folder_new();
    Arena *arena = folder.arena;
    folder_write(&folder, "x.c", SOURCE);
    Tree *tree = tree_new(folder.arena, folder.root);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        ChangeList changes = {0};
        g_assert_true(changes_from_lines(arena, folder_write(&folder, "l.tsv", forms[i]), &changes,
                                         &(Error){0}));
        changes_locate(arena, changes, tree);
        changes_classify(changes, even_lines_run, NULL);
        const Change *change = changes.items;
        g_assert_cmpint(changes.count, ==, 2);
        g_assert_cmpstr(targets_text(arena, change), ==,
                        "x.c:13>13 count = 0;\nx.c:2>2 count = 0;\nx.c:4>4 "
                        "second_call(argument);\nx.c:99>0 \n");
        g_assert_cmpint(change->targets.items[1].class, ==, TARGET_EXECUTABLE);
        g_assert_cmpint(change->targets.items[3].class, ==, TARGET_NOT_FOUND);
        changes_group(arena, changes, 8);
        g_assert_cmpint(change->groups.count, ==, 2);
        g_assert_cmpint(change->groups.items[0].last_line, ==, 4);
        changes_group(arena, changes, 9);
        g_assert_cmpint(change->groups.count, ==, 1);
    }
    static const char *const bad[][2] = {{"id\tfile\tline\n", "lists no lines"},
                                         {"a\tx.c\t1\na\tx.c\t0\n", "l.tsv:2: \"0\" is not a line"},
                                         {"x.c\t1\n", "l.tsv:1: expected"},
                                         {"a,x.c,1,412\n", "\"412\" is in no column"},
                                         {"id file line\na x.c 10 11\n", "\"11\" is in no column"},
                                         {"a\t/x.c\t1\n", "not within"}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        Error error = {0};
        g_assert_false(changes_from_lines(arena, folder_write(&folder, "l.tsv", bad[i][0]),
                                          &(ChangeList){0}, &error));
        ASSERT_HOLDS(error.message, bad[i][1]);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/targets/dataset", test_dataset);
    g_test_add_func("/targets/bad-datasets", test_bad_datasets);
    g_test_add_func("/targets/evaluator", test_evaluator);
    g_test_add_func("/targets/lines", test_lines);
    return g_test_run();
}
