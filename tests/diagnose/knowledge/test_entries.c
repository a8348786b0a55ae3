/* Holds each built-in entry to its word: its examples are run, and its citation is looked up. */
#include "diagnose/knowledge/knowledge.h"

#include <sqlite3.h>
#include <string.h>

/* Where Debian's sqlite3-doc puts the documentation. */
static const char DOCUMENTS[] = "/usr/share/doc/sqlite3";

enum { STEPS_OF_ENDLESS_QUERY = 100000, MISTAKES = 64 };

static int interrupt(G_GNUC_UNUSED void *context) {
    return 1;
}

static int add_row(void *out, int width, char **values, G_GNUC_UNUSED char **names) {
    for (int i = 0; i < width; i++)
        g_string_append_printf(out, "%s%s", values[i] ? values[i] : "NULL",
                               i + 1 < width ? " | " : "\n");
    return 0;
}

static char *outcome_of(const char *setup, const char *sql) {
    sqlite3 *database = NULL;
    sqlite3_open(":memory:", &database);
    g_assert_cmpint(sqlite3_exec(database, setup, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_exec(database, "PRAGMA query_only = 1", NULL, NULL, NULL);
    sqlite3_progress_handler(database, STEPS_OF_ENDLESS_QUERY, interrupt, NULL);
    GString *out = g_string_new(NULL);
    if (sqlite3_exec(database, sql, add_row, out, NULL) != SQLITE_OK)
        g_string_printf(out, "error: %s", sqlite3_errmsg(database));
    else if (out->len == 0)
        g_string_assign(out, "no rows");
    sqlite3_close(database);
    return g_strchomp(g_string_free(out, false));
}

static void test_examples(const void *data) {
    const KnowledgeEntry *entry = data;
    g_autofree char *wrong = outcome_of(entry->setup, entry->wrong.sql);
    g_autofree char *right = outcome_of(entry->setup, entry->right.sql);
    g_assert_cmpstr(wrong, ==, entry->wrong.outcome);
    g_assert_cmpstr(right, ==, entry->right.outcome);
    g_assert_cmpstr(wrong, !=, right);
    g_assert_false(g_str_has_prefix(right, "error: "));
    g_assert_cmpstr(entry->kind, ==, g_str_has_prefix(wrong, "error: ") ? "error" : "rule");
    g_assert_false(g_str_is_ascii(entry->keywords));
}

static bool page_has(const char *page, const char *pattern) {
    g_autofree char *path = g_build_filename(DOCUMENTS, page, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static void test_citation(const void *data) {
    const KnowledgeSource *source = &((const KnowledgeEntry *)data)->source;
    g_auto(GStrv) work = g_strsplit(source->work, " ", -1);
    g_assert_cmpstr(work[0], ==, "SQLite");
    g_autofree char *version = g_strdup_printf("Version %s<", work[1]);
    if (!page_has("index.html", version)) {
        /* Where the documentation is of another version, its requirements have other numbers. */
        g_assert_true(page_has("index.html", "Version 3"));
        g_test_skip("sqlite3-doc is not of the version that is cited");
        return;
    }
    g_auto(GStrv) places = g_strsplit(source->place, ", ", -1);
    g_auto(GStrv) page = g_strsplit(places[0], "#", 2);
    g_autofree char *anchor = page[1] ? g_strdup_printf("(id|name)=\"%s\"", page[1]) : NULL;
    g_assert_true(page_has(page[0], anchor ? anchor : "<title>"));
    for (char **requirement = places + 1; *requirement; requirement++) {
        g_autofree char *heading = g_strdup_printf("<dt><b>%s-", *requirement);
        g_assert_true(page_has("requirements.html", heading));
    }
}

static void test_files(const void *knowledge) {
    KnowledgeList entries = knowledge_entries(knowledge);
    g_assert_cmpint(entries.count, >=, MISTAKES);
    for (int i = 0; i < entries.count; i++) {
        g_autofree char *id = g_strdup_printf("SQL-%03d", i + 1);
        g_assert_cmpstr(entries.items[i]->id, ==, id);
    }
    g_autofree char *folder =
        g_test_build_filename(G_TEST_DIST, "..", "..", "..", "knowledge", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int files = 0;
    for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing)) {
        g_autofree char *id = g_strndup(name, strlen("SQL-001"));
        g_assert_nonnull(knowledge_find(knowledge, id));
        files++;
    }
    g_assert_cmpint(files, ==, entries.count);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    g_test_add_data_func("/files", knowledge, test_files);
    KnowledgeList entries = knowledge_entries(knowledge);
    LIST_FOREACH (entry, entries) {
        g_autofree char *examples = g_strconcat("/examples/", (*entry)->id, NULL);
        g_autofree char *citation = g_strconcat("/citation/", (*entry)->id, NULL);
        g_test_add_data_func(examples, *entry, test_examples);
        g_test_add_data_func(citation, *entry, test_citation);
    }
    return g_test_run();
}
