#include "pgcover/llm_rounds/examples.h"
#include "pgcover/llm_rounds/reply.h"

static void assert_cases(const char *reply, const char *expected) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) found = g_string_new(NULL);
    TextList cases = reply_cases(arena, reply);
    LIST_FOREACH (sql, cases)
        g_string_append_printf(found, "[%s]", *sql);
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_tags(void) {
    assert_cases(
        "I use <sql> tags:\n<SQL>\n  a;\n  b -- c\n</SQL><sql>-- d</sql><sql>e;</sql><sql>e</sql>",
        "[a;\nb; -- c][e;]");
    assert_cases("```xml\n<test_case><sql><![CDATA[a < 1;]]></sql></test_case>\n```", "[a < 1;]");
    assert_cases("<sql>\n```sql\na;\n```\n</sql>", "[a;]");
    assert_cases("<sql>a &lt;&gt; 1 &amp;&amp; b;</sql><sql>a '&lt;';</sql>",
                 "[a <> 1 && b;][a '&lt;';]");
}

static void test_other_forms(void) {
    assert_cases("```c\nx;\n```\nSo:\n```sql\n  a;\n  b;\n```\nand\n```\nc\n```", "[a;\nb;][c;]");
    assert_cases("```json\n[{\"sql\": \"a\\n\\\"b\\\";\"}, {\"sql\": 1}, {\"sql\": \"cut",
                 "[a\n\"b\";]");
    assert_cases(
        "Create a table first.\nCREATE TABLE t ();\n\\d t\nselect 1;\nThat's all; good luck.",
        "[CREATE TABLE t ();\n\\d t\nselect 1;]");
    assert_cases("I can't help with that.", "");
    assert_cases("", "");
}

static void test_reasoning_is_passed_over(void) {
    assert_cases("<think><sql>a;</sql></think><sql>b;</sql>", "[b;]");
    assert_cases("<think>Perhaps <sql>a;</sql> or", "");
}

static void test_a_cut_case_keeps_its_whole_statements(void) {
    assert_cases("<sql>a;</sql><sql>b; DELETE FROM t", "[a;][b;]");
    assert_cases("```sql\na; b 'c", "[a;]");
    assert_cases("<sql>a", "");
}

static void test_any_prefix_of_a_reply_is_read(void) {
    static const char REPLY[] =
        "```\n\"sql\" :\"a;\" ```sql\nSELECT 1;``` <sql><![CDATA[]]></sql><sql>```</sql>&<sql>&lt;";
    for (size_t start = 0; start < sizeof REPLY; start++)
        for (size_t end = start; end < sizeof REPLY; end++) {
            g_autoptr(Arena) arena = arena_new();
            TextList cases = reply_cases(arena, arena_strndup(arena, REPLY + start, end - start));
            LIST_FOREACH (sql, cases)
                g_assert_cmpstr(*sql, !=, "");
        }
}

static Change commit(Arena *arena, const char *subject, const char *file, const char *heading) {
    FileDiff diff = {file, file};
    LIST_PUSH(arena, &diff.hunks, (Hunk){.heading = heading});
    Change change = {.subject = subject, .message = "", .reference_tests = "<sql>a;</sql>"};
    LIST_PUSH(arena, &change.files, diff);
    return change;
}

static void assert_likest(const Examples *examples, Change change, const char *expected) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) found = g_string_new(NULL);
    ChangeList likest = examples_like(arena, examples, &change, NULL, 3);
    LIST_FOREACH (example, likest)
        g_string_append_c(found, example->subject[0]);
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_ranks_examples(void) {
    static const char PATHS[] = "src/backend/optimizer/path/pathkeys.c";
    g_autoptr(Arena) arena = arena_new();
    Change solved[] = {
        commit(arena, "1 fix sorting", "src/backend/optimizer/plan/planner.c", ""),
        commit(arena, "2 fix sorting", PATHS, "other(void)"),
        commit(arena, "3 fix sorting", PATHS, "static int make_key(void)"),
        commit(arena, "4 fix ExecHashJoin", "a.c", ""),
        commit(arena, "5 hash join, unsolved", "a.c", ""),
    };
    solved[4].reference_tests = NULL;
    Examples *examples = examples_new(arena, (ChangeList){solved, G_N_ELEMENTS(solved)});
    assert_likest(examples, commit(arena, "Unrelated words", PATHS, "make_key(int a)"), "321");
    assert_likest(examples, commit(arena, "Fix a hash join", "b.c", ""), "412");
    assert_likest(examples, commit(arena, "Unrelated words", "b.c", ""), "");
    assert_likest(examples, solved[2], "214");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/prompt/reply/tags", test_tags);
    g_test_add_func("/prompt/reply/other-forms", test_other_forms);
    g_test_add_func("/prompt/reply/reasoning-is-passed-over", test_reasoning_is_passed_over);
    g_test_add_func("/prompt/reply/a-cut-case-keeps-its-whole-statements",
                    test_a_cut_case_keeps_its_whole_statements);
    g_test_add_func("/prompt/reply/any-prefix-is-read", test_any_prefix_of_a_reply_is_read);
    g_test_add_func("/prompt/ranks-examples", test_ranks_examples);
    return g_test_run();
}
