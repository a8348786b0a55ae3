/* Holds each built-in entry to its word: its examples are run, and its citation is looked up. */
#include "diagnose/knowledge/knowledge.h"
#include "engine/throwaway/throwaway.h"

#include <sqlite3.h>
#include <string.h>

/* Where Debian's sqlite3-doc, postgresql-doc-15 and mariadb-server put the manuals. */
static const char SQLITE_MANUAL[] = "/usr/share/doc/sqlite3";
static const char POSTGRES_MANUAL[] = "/usr/share/doc/postgresql-doc-15/html";
static const char MARIADB_FILES[] = "/usr/share/mysql";

static Throwaways *servers;

enum { STEPS_OF_ENDLESS_QUERY = 100000, MISTAKES = 64, SECONDS_FOR_A_STATEMENT = 60 };

static int interrupt(G_GNUC_UNUSED void *context) {
    return 1;
}

static int add_row(void *out, int width, char **values, G_GNUC_UNUSED char **names) {
    for (int i = 0; i < width; i++)
        g_string_append_printf(out, "%s%s", values[i] ? values[i] : "NULL",
                               i + 1 < width ? " | " : "\n");
    return 0;
}

static char *outcome_on_sqlite(const char *setup, const char *sql) {
    sqlite3 *database = NULL;
    sqlite3_open(":memory:", &database);
    g_assert_cmpint(sqlite3_exec(database, setup, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_progress_handler(database, STEPS_OF_ENDLESS_QUERY, interrupt, NULL);
    GString *out = g_string_new(NULL);
    if (sqlite3_exec(database, sql, add_row, out, NULL) != SQLITE_OK)
        g_string_printf(out, "error: %s", sqlite3_errmsg(database));
    else if (out->len == 0)
        g_string_assign(out, "no rows");
    sqlite3_close(database);
    return g_strchomp(g_string_free(out, false));
}

/* A statement ends with its line. The result is that of the last. */
static bool run_statements(Engine *engine, const char *sql, Arena *arena, Result *result,
                           Error *error) {
    g_auto(GStrv) statements = g_strsplit(sql, ";\n", -1);
    for (char **each = statements; *each; each++)
        if (engine_run(engine, (Statement){*each}, deadline_after(SECONDS_FOR_A_STATEMENT, NULL),
                       arena, result, error) != ENGINE_DONE)
            return false;
    return true;
}

static char *outcome_on_server(const Dialect *dialect, const char *setup, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    Result result = {0};
    Engine *engine = throwaways_open(servers, dialect, (EngineOptions){0}, NULL, &error);
    if (!engine || !run_statements(engine, setup, arena, NULL, &error))
        g_error("%s", error.message);
    bool ran = run_statements(engine, sql, arena, &result, &error);
    engine_close(engine);
    if (!ran)
        return g_strconcat("error: ", error.message, NULL);
    GString *out = g_string_new(result.rows.count > 0 ? "" : "no rows");
    LIST_FOREACH (row, result.rows)
        for (int i = 0; i < result.width; i++)
            g_string_append_printf(out, "%s%s", value_show(arena, (*row)[i]),
                                   i + 1 < result.width ? " | " : "\n");
    return g_strchomp(g_string_free(out, false));
}

static char *outcome_of(const KnowledgeEntry *entry, const char *sql) {
    const Dialect *dialect = throwaway_dialect(entry->dialect);
    return dialect ? outcome_on_server(dialect, entry->setup, sql)
                   : outcome_on_sqlite(entry->setup, sql);
}

static void test_examples(const void *data) {
    const KnowledgeEntry *entry = data;
    g_autofree char *wrong = outcome_of(entry, entry->wrong.sql);
    g_autofree char *right = outcome_of(entry, entry->right.sql);
    g_assert_cmpstr(wrong, ==, entry->wrong.outcome);
    g_assert_cmpstr(right, ==, entry->right.outcome);
    g_assert_cmpstr(wrong, !=, right);
    g_assert_false(g_str_has_prefix(right, "error: "));
    g_assert_cmpstr(entry->kind, ==, g_str_has_prefix(wrong, "error: ") ? "error" : "rule");
}

static bool page_has(const char *manual, const char *page, const char *pattern) {
    g_autofree char *path = g_build_filename(manual, page, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool manual_has(const char *manual, const char *place) {
    g_auto(GStrv) page = g_strsplit(place, "#", 2);
    g_autofree char *anchor = page[1] ? g_strdup_printf("(id|name)=\"%s\"", page[1]) : NULL;
    return page_has(manual, page[0], anchor ? anchor : "<title>");
}

static void check_sqlite_citation(const KnowledgeSource *source) {
    g_auto(GStrv) work = g_strsplit(source->work, " ", -1);
    g_assert_cmpstr(work[0], ==, "SQLite");
    g_autofree char *version = g_strdup_printf("Version %s<", work[1]);
    if (!page_has(SQLITE_MANUAL, "index.html", version)) {
        /* Where the documentation is of another version, its requirements have other numbers. */
        g_assert_true(page_has(SQLITE_MANUAL, "index.html", "Version 3"));
        g_test_skip("sqlite3-doc is not of the version that is cited");
        return;
    }
    g_auto(GStrv) places = g_strsplit(source->place, ", ", -1);
    for (char **place = places; *place; place++) {
        g_autofree char *heading = g_strdup_printf("<dt><b>%s-", *place);
        g_assert_true(g_str_has_prefix(*place, "R-")
                          ? page_has(SQLITE_MANUAL, "requirements.html", heading)
                          : manual_has(SQLITE_MANUAL, *place));
    }
}

/* The place is a topic of the help tables. Older ones give the addresses of an older site. */
static void check_mariadb_citation(const KnowledgeSource *source) {
    static const char HELP[] = "fill_help_tables.sql";
    g_assert_cmpstr(source->work, ==, "MariaDB 10.11 documentation");
    bool has_addresses = page_has(MARIADB_FILES, HELP, "'https://mariadb.com/docs/");
    g_autofree char *topic =
        g_strdup_printf("\\d, ?'%s',.*%s'\\);", source->place, has_addresses ? source->url : "");
    g_assert_true(page_has(MARIADB_FILES, HELP, topic));
}

static void test_citation(const void *data) {
    const KnowledgeEntry *entry = data;
    g_assert_nonnull(entry->source.url);
    if (strcmp(entry->dialect, "sqlite") == 0) {
        check_sqlite_citation(&entry->source);
    } else if (strcmp(entry->dialect, "mysql") == 0) {
        check_mariadb_citation(&entry->source);
    } else {
        g_assert_cmpstr(entry->source.work, ==, "PostgreSQL 15 documentation");
        g_assert_true(manual_has(POSTGRES_MANUAL, entry->source.place));
    }
}

static void test_files(const void *knowledge) {
    KnowledgeList entries = knowledge_entries(knowledge);
    g_assert_cmpint(entries.count, >=, MISTAKES);
    for (int i = 0; i < entries.count; i++) {
        g_autofree char *id = g_strdup_printf("SQL-%03d", i + 1);
        g_assert_cmpstr(entries.items[i]->id, ==, id);
        g_assert_false(g_str_is_ascii(entries.items[i]->keywords));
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
        if (*(*entry)->wrong.sql)
            g_test_add_data_func(examples, *entry, test_examples);
        g_test_add_data_func(citation, *entry, test_citation);
    }
    servers = throwaways_new();
    int status = g_test_run();
    throwaways_free(servers);
    return status;
}
