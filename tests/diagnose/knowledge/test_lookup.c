/* Searching, and a course's own folder. */
#include "diagnose/knowledge/knowledge.h"

#include <glib/gstdio.h>
#include <string.h>

/* What someone might ask, and the entry that should come first; NULL if none should. */
static const struct {
    const char *words;
    const char *id;
} QUESTIONS[] = {
    {"sql-014", "SQL-014"},
    {"what about SQL-050? and joins", "SQL-050"},
    {"sql-38", "SQL-038"},
    {"sql-999", NULL},
    {"68", "SQL-068"},
    {" sql 068", "SQL-068"},
    {"999", NULL},
    {"coun", "SQL-043"},
    {"ambig", "SQL-018"},
    {"integer divi", "SQL-035"},
    {"= NULL", "SQL-025"},
    {"NOT IN", "SQL-038"},
    {"why does NOT IN return nothing", "SQL-038"},
    {"no such column", "SQL-006"},
    {"no such function: YEAR", "SQL-042"},
    {"misuse of aggregate in WHERE", "SQL-024"},
    {"ambiguous column name: id", "SQL-018"},
    {"my percentage is always 0", "SQL-035"},
    {"left join loses rows after where", "SQL-027"},
    {"sum is too large after a join", "SQL-030"},
    {"database is locked", "SQL-125"},
    {"SQLITE_MISMATCH", "SQL-066"},
    {"running total ties", "SQL-064"},
    {"select top 10", "SQL-022"},
    {"&&", "SQL-021"},
    {"笛卡尔积", "SQL-012"},
    {"为什么整数除法没有小数", "SQL-035"},
    {"怎么判断为空", "SQL-025"},
    {"中文逗号", "SQL-060"},
    {"逐字节比较", "SQL-031"}, /* only in the translation */
    {"撇", "SQL-075"},
    {"what is a banana", NULL},
    {"香蕉", NULL},
    {"\"zebra\" NEAR( ^ \xff", "SQL-004"},
    {"", NULL},
    {"?!", NULL},
};

static void *ask_all(void *knowledge) {
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(QUESTIONS); i++) {
        KnowledgeList found = knowledge_search(knowledge, arena, QUESTIONS[i].words, 3);
        const char *first = found.count > 0 ? found.items[0]->id : NULL;
        if (g_strcmp0(first, QUESTIONS[i].id) != 0)
            g_test_message("asked: %s", QUESTIONS[i].words);
        g_assert_cmpstr(first, ==, QUESTIONS[i].id);
        g_assert_cmpint(found.count, <=, 3);
    }
    return NULL;
}

/* Two threads at once, since the first search builds the index. */
static void test_search(void) {
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    GThread *other = g_thread_new("asker", ask_all, knowledge);
    ask_all(knowledge);
    g_thread_join(other);
}

static void test_titles(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    KnowledgeList entries = knowledge_entries(knowledge);
    LIST_FOREACH (entry, entries)
        g_assert_cmpstr(knowledge_search(knowledge, arena, (*entry)->title, 1).items[0]->id, ==,
                        (*entry)->id);
}

static void test_dialects(void) {
    static const char *const CASES[][2] = {
        {"SQL-025", "[\"sqlite\", \"postgres\", \"mysql\"]"},
        {"SQL-009", "[\"sqlite\"]"},
        {"SQL-035", "[\"sqlite\", \"postgres\"]"},
        {"SQL-096", "[\"sqlite\", \"postgres\", \"mysql\"]"},
        {"SQL-114", "[\"mysql\"]"},
    };
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        json_auto_t *json = knowledge_entry_to_json(knowledge_find(knowledge, CASES[i][0]));
        g_autofree char *dialects = json_dumps(json_object_get(json, "dialects"), 0);
        g_assert_cmpstr(dialects, ==, CASES[i][1]);
    }
}

static void test_format_1(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "format-1", NULL);
    g_autoptr(Knowledge) knowledge = knowledge_open(folder, &(Error){0});
    const KnowledgeEntry *entry = knowledge_search(knowledge, arena, "作业", 1).items[0];
    g_assert_true(entry == knowledge_find(knowledge, "course-001"));
    g_assert_false(entry->built_in);
    g_assert_cmpstr(entry->source.url, ==, "https://example.org/notes/week-2");
    g_assert_cmpstr(entry->wrong.outcome, ==, "1 | Rex");
    g_assert_cmpstr(entry->right.sql, ==, "SELECT name FROM pet;");
    g_assert_cmpstr(entry->dialect, ==, "sqlite");
}

static void test_format_2(void) {
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "format-2", NULL);
    g_autoptr(Knowledge) knowledge = knowledge_open(folder, &(Error){0});
    const KnowledgeEntry *entry = knowledge_find(knowledge, "COURSE-002");
    g_assert_cmpstr(entry->dialect, ==, "postgres");
    g_assert_cmpstr(entry->text, ==,
                    "Work in the schema that has your name. The others are read-only.");
    g_assert_cmpstr(entry->wrong.sql, ==, "");
    g_assert_cmpstr(entry->right.outcome, ==, "");
}

/* The fixture with one change, in so many files of a new folder. */
static Knowledge *open_changed(const char *old, const char *new, int files, Error *error) {
    g_autofree char *fixture =
        g_test_build_filename(G_TEST_DIST, "format-1", "name-columns.md", NULL);
    g_autofree char *original = NULL;
    g_assert_true(g_file_get_contents(fixture, &original, NULL, NULL));
    g_autoptr(GString) text = g_string_new(original);
    g_assert_cmpint(g_string_replace(text, old, new, 0), >, 0);
    g_autofree char *folder = g_dir_make_tmp("sqlattest-XXXXXX", NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < files; i++) {
        g_ptr_array_add(paths, g_strdup_printf("%s/%d.md", folder, i));
        g_assert_true(g_file_set_contents(paths->pdata[i], text->str, -1, NULL));
    }
    Knowledge *knowledge = knowledge_open(folder, error);
    for (int i = 0; i < files; i++)
        g_remove(paths->pdata[i]);
    g_rmdir(folder);
    return knowledge;
}

static void test_replacing(void) {
    g_autoptr(Knowledge) knowledge = open_changed("COURSE-001", "SQL-007", 1, &(Error){0});
    g_assert_cmpstr(knowledge_find(knowledge, "SQL-007")->topic, ==, "style");
}

static void test_line_endings(void) {
    for (int i = 0; i < 2; i++) {
        g_autoptr(Knowledge) knowledge = open_changed("\n", i ? "\r" : "\r\n", 1, &(Error){0});
        g_assert_cmpstr(
            knowledge_find(knowledge, "COURSE-001")->setup, ==,
            "CREATE TABLE pet (id INTEGER, name TEXT);\nINSERT INTO pet VALUES (1, 'Rex');");
    }
}

static void test_bad_entries(void) {
    static const struct {
        const char *old;
        const char *new;
        int files;
        const char *message;
    } CHANGES[] = {
        {"format: 1", "format: 3", 1,
         "0.md:2: this sqlattest reads entries of formats 1 and 2, not `3`"},
        {"format: 1\n", "", 1, "0.md:2: expected the line `format: 2`"},
        {"title:", "titel:", 1, "0.md:4: an entry has no field `titel`"},
        {"topic: style\n", "", 1, "the field `topic` is missing"},
        {"topic:", "scope:", 1, "`scope` is given twice"},
        {"COURSE-001", "one", 1, "`id` must be capital letters"},
        {"kind: rule", "kind: tip", 1, "`kind` must be `rule` or `error`"},
        {"topic:", "dialect: oracle\ntopic:", 1,
         "`dialect` must be `sqlite`, `postgres` or `mysql`"},
        {"https://", "javascript:", 1, "`url` must be an address"},
        {"---\n\nA", "\nA", 1, "expected `name: value`, or the line `---`"},
        {"## Right", "## Good", 1, "expected the line `## Right`"},
        {"\nRex\n```", "\nRex", 1, "expected the line ````"},
        {"Rex", "Rex", 2, "1.md: another file has the id COURSE-001 too"},
        {"Rex", "Rex", 0, "holds no entry"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CHANGES); i++) {
        Error error = {0};
        g_assert_null(open_changed(CHANGES[i].old, CHANGES[i].new, CHANGES[i].files, &error));
        if (!strstr(error.message, CHANGES[i].message))
            g_assert_cmpstr(error.message, ==, CHANGES[i].message);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/search", test_search);
    g_test_add_func("/titles", test_titles);
    g_test_add_func("/dialects", test_dialects);
    g_test_add_func("/format-1", test_format_1);
    g_test_add_func("/format-2", test_format_2);
    g_test_add_func("/replacing", test_replacing);
    g_test_add_func("/line-endings", test_line_endings);
    g_test_add_func("/bad-entries", test_bad_entries);
    return g_test_run();
}
