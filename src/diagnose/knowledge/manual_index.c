#include "diagnose/knowledge/manual_index.h"

#include "base/files.h"
#include "diagnose/knowledge/page.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

/* Raise it when the tables or their content change, so that old caches are made again. */
static const char INDEX_VERSION[] = "1";

/* Shorter text only leads on to a diagram or to the next heading. */
enum { SHORTEST_SECTION = 40 };

/*
 * How much a match on a page counts; the first row that fits decides. People who ask about SQL
 * want the language before the C interface, and making a thing before dropping it. Lists, news,
 * copies and SQLite 2 are left out.
 */
static const struct {
    const char *patterns;
    double weight;
} WEIGHTS[] = {
    {"doc_* doclist.* docs.* sitemap.* keyword_index.* requirements.* index.* syntax* changes.* "
     "chronology.* *news.* capi3* fileformat2.* session.* sqlite.* c_interface.* datatypes.* "
     "conflict.* vdbe.* speed.* 3?to3?.* c3ref/*list.*",
     0},
    {"lang_drop*", 1},
    {"lang_*", 1.3},
    {"c3ref/*", 0.7},
    {"*", 1},
};

enum { MOST_WORDS_BETWEEN = 8 };

/*
 * Titles say what a section is about; its text only mentions. A page whose own title matches counts
 * for more, and its opening, which introduces the topic, for most. Scores are negative.
 */
static const char BEST_OF_EACH_PAGE[] =
    "WITH found AS MATERIALIZED"
    " (SELECT rowid AS id, bm25(section, 12, 8, 1) AS score FROM section WHERE section MATCH ?1),"
    " titled AS (SELECT rowid FROM section WHERE section MATCH 'title: (' || ?1 || ')')"
    " SELECT id, page || coalesce('#' || anchor, ''),"
    " min(score * weight * iif(id IN titled, iif(is_opening, 2, 1.5), 1)) AS best"
    " FROM found JOIN place USING (id) GROUP BY page ORDER BY best, id LIMIT ?2";

/* An extract costs too much to make one for every match. */
static const char DETAILS[] =
    "SELECT title || iif(heading IN ('', title), '', ': ' || heading),"
    " snippet(section, 2, '', '', '...', 28) FROM section WHERE section MATCH ?1 AND rowid = ?2";

static double weight_of(const char *page) {
    for (size_t i = 0; i < G_N_ELEMENTS(WEIGHTS); i++) {
        g_auto(GStrv) patterns = g_strsplit(WEIGHTS[i].patterns, " ", -1);
        for (char **pattern = patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, page))
                return WEIGHTS[i].weight;
    }
    return 0;
}

static TextList list_pages(Arena *arena, const char *folder) {
    static const char *const PREFIXES[] = {"", "c3ref/"};
    TextList pages = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
        TextList names = folder_list(arena, path_join(arena, folder, PREFIXES[i]));
        LIST_FOREACH (name, names)
            if (g_str_has_suffix(*name, ".html"))
                LIST_PUSH(arena, &pages, arena_printf(arena, "%s%s", PREFIXES[i], *name));
    }
    return pages;
}

/* Changes when any page does. Pages that are not ordinary files are taken off the list. */
static const char *stamp_pages(Arena *arena, const char *folder, TextList *pages) {
    g_autoptr(GString) facts = g_string_new(INDEX_VERSION);
    TextList files = {0};
    LIST_FOREACH (page, *pages) {
        GStatBuf status;
        if (g_stat(path_join(arena, folder, *page), &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        g_string_append_printf(facts, " %s %lld %lld", *page, (long long)status.st_size,
                               (long long)status.st_mtime);
        LIST_PUSH(arena, &files, *page);
    }
    *pages = files;
    return arena_own(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA1, facts->str, -1), g_free);
}

static void close_database(void *database) {
    sqlite3_close(database);
}

static sqlite3 *open_database(Arena *arena, const char *path, int flags) {
    sqlite3 *database = NULL;
    sqlite3_open_v2(path, &database, flags, NULL);
    return arena_own(arena, database, close_database);
}

static bool has_stamp(sqlite3 *database, const char *stamp) {
    sqlite3_stmt *select = NULL;
    sqlite3_prepare_v2(database, "SELECT 1 FROM stamp WHERE value = ?", -1, &select, NULL);
    bool found = select && sqlite3_bind_text(select, 1, stamp, -1, SQLITE_STATIC) == SQLITE_OK &&
                 sqlite3_step(select) == SQLITE_ROW;
    sqlite3_finalize(select);
    return found;
}

static void add_page(sqlite3 *database, const char *name, const ManualPage *page) {
    sqlite3_stmt *text = NULL;
    sqlite3_stmt *place = NULL;
    sqlite3_prepare_v2(database, "INSERT INTO section VALUES (?, ?, ?)", -1, &text, NULL);
    sqlite3_prepare_v2(database, "INSERT INTO place VALUES (last_insert_rowid(), ?, ?, ?, ?)", -1,
                       &place, NULL);
    sqlite3_bind_text(text, 1, page->title, -1, SQLITE_STATIC);
    sqlite3_bind_text(place, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_double(place, 3, weight_of(name));
    sqlite3_bind_int(place, 4, true);
    LIST_FOREACH (section, page->sections) {
        if (strlen(section->text) < SHORTEST_SECTION)
            continue;
        sqlite3_bind_text(text, 2, section->heading, -1, SQLITE_STATIC);
        sqlite3_bind_text(text, 3, section->text, -1, SQLITE_STATIC);
        sqlite3_bind_text(place, 2, section->anchor, -1, SQLITE_STATIC);
        sqlite3_step(text);
        sqlite3_step(place);
        sqlite3_reset(text);
        sqlite3_reset(place);
        sqlite3_bind_int(place, 4, false);
    }
    sqlite3_finalize(text);
    sqlite3_finalize(place);
}

static sqlite3 *build(Arena *arena, const char *folder, TextList pages, const char *stamp,
                      Error *error) {
    const PageReader *reader = page_reader_new(arena, error);
    if (!reader)
        return NULL;
    sqlite3 *database = open_database(arena, ":memory:", SQLITE_OPEN_READWRITE);
    const char *tables = arena_printf(
        arena,
        "CREATE VIRTUAL TABLE section USING fts5(title, heading, text, tokenize = "
        "'porter unicode61');"
        "CREATE TABLE place (id INTEGER PRIMARY KEY, page, anchor, weight, is_opening);"
        "CREATE TABLE stamp AS SELECT '%s' AS value; BEGIN",
        stamp);
    if (sqlite3_exec(database, tables, NULL, NULL, NULL) != SQLITE_OK) {
        error_set(error, ERROR_SYSTEM, "%s", sqlite3_errmsg(database));
        return NULL;
    }
    LIST_FOREACH (name, pages) {
        g_autoptr(Arena) scratch = arena_new();
        const char *html =
            weight_of(*name) > 0 ? file_read(scratch, path_join(scratch, folder, *name)) : NULL;
        if (!html)
            continue;
        ManualPage page = page_read(reader, scratch, html);
        add_page(database, *name, &page);
    }
    sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
    return database;
}

/* Failure only costs the next search some time. */
static void save(sqlite3 *database, const char *path) {
    sqlite3_int64 size = 0;
    unsigned char *bytes = sqlite3_serialize(database, "main", &size, 0);
    if (bytes)
        file_write_bytes(path, bytes, size, &(Error){0});
    sqlite3_free(bytes);
}

static sqlite3 *open_index(Arena *arena, const char *folder, Error *error) {
    TextList pages = list_pages(arena, folder);
    const char *stamp = stamp_pages(arena, folder, &pages);
    const char *path = path_in_cache(arena, "sqlite-manual.db");
    sqlite3 *database = open_database(arena, path, SQLITE_OPEN_READONLY);
    if (has_stamp(database, stamp))
        return database;
    database = build(arena, folder, pages, stamp, error);
    if (database)
        save(database, path);
    return database;
}

/* Every term must be in the titles, or all must stand close together in the text. */
static const char *match_expression(Arena *arena, TextList terms) {
    return arena_printf(arena, "{title heading}: (\"%s\") OR NEAR(\"%s\", %d)",
                        text_list_join(arena, terms, "\" AND \""),
                        text_list_join(arena, terms, "\" \""), MOST_WORDS_BETWEEN);
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static sqlite3_stmt *prepare(Arena *arena, sqlite3 *database, const char *sql,
                             const char *expression) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(database, sql, -1, &statement, NULL) != SQLITE_OK)
        return NULL;
    sqlite3_bind_text(statement, 1, expression, -1, SQLITE_STATIC);
    return arena_own(arena, statement, finalize);
}

static const char *column(Arena *arena, sqlite3_stmt *statement, int index) {
    return arena_strdup(arena, (const char *)sqlite3_column_text(statement, index) ?: "");
}

bool manual_index_search(Arena *arena, TextList terms, int limit, ManualMatches *matches,
                         Error *error) {
    g_autoptr(Arena) scratch = arena_new();
    const char *expression = match_expression(scratch, terms);
    sqlite3 *database = open_index(scratch, matches->folder, error);
    if (!database)
        return false;
    sqlite3_stmt *best = prepare(scratch, database, BEST_OF_EACH_PAGE, expression);
    sqlite3_stmt *details = prepare(scratch, database, DETAILS, expression);
    int status = best && details ? sqlite3_bind_int(best, 2, limit) : SQLITE_ERROR;
    while (status == SQLITE_OK && (status = sqlite3_step(best)) == SQLITE_ROW) {
        sqlite3_bind_int64(details, 2, sqlite3_column_int64(best, 0));
        if (sqlite3_step(details) == SQLITE_ROW) {
            ManualSection section = {column(arena, details, 0), column(arena, best, 1),
                                     column(arena, details, 1)};
            LIST_PUSH(arena, &matches->sections, section);
        }
        status = sqlite3_reset(details);
    }
    return status == SQLITE_DONE ||
           error_set(error, ERROR_SYSTEM, "its index cannot be read (%s); delete %s",
                     sqlite3_errmsg(database), sqlite3_db_filename(database, "main"));
}
