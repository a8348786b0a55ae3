#include "diagnose/knowledge/index.h"

#include "base/language.h"
#include "base/words.h"
#include "diagnose/knowledge/terms.h"

#include <sqlite3.h>

struct Index {
    GMutex lock;
    sqlite3 *database; /* NULL until the first search, which most runs never make */
};

/* They help to rank, but beside other words they are no match alone. */
static const char WEAK[] = "all and as by for from in is no not on or when with 数据 据库";

/* The SQL in a translation is left out, or it would count twice. */
static const char *with_chinese(Arena *arena, const char *english) {
    TextList parts = {0};
    LIST_PUSH(arena, &parts, english);
    const char *chinese = _(english);
    TextList terms = terms_of_text(arena, chinese == english ? "" : chinese);
    LIST_FOREACH (term, terms)
        if (term_is_chinese(*term))
            LIST_PUSH(arena, &parts, *term);
    return text_list_join(arena, parts, " ");
}

static void bind_terms(sqlite3_stmt *statement, int parameter, Arena *arena, const char *text) {
    const char *terms = text_list_join(arena, terms_of_text(arena, text), " ");
    sqlite3_bind_text(statement, parameter, terms, -1, SQLITE_STATIC);
}

/* The SQL is ours and the database is in memory, so only a SQLite without FTS5 can fail. */
static sqlite3_stmt *prepare(const Index *index, const char *sql) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(index->database, sql, -1, &statement, NULL) != SQLITE_OK)
        g_warning("the knowledge base cannot be searched: %s", sqlite3_errmsg(index->database));
    return statement;
}

static void fill(Index *index, KnowledgeList entries) {
    g_autoptr(Arena) arena = arena_new();
    const Language *language = language_in_use();
    language_use(language_find("zh"));

    sqlite3_open(":memory:", &index->database);
    sqlite3_exec(index->database,
                 "CREATE VIRTUAL TABLE entry USING fts5(title, keywords, text, examples,"
                 " content = '', tokenize = 'porter unicode61'); BEGIN",
                 NULL, NULL, NULL);
    sqlite3_stmt *insert = prepare(
        index, "INSERT INTO entry (rowid, title, keywords, text, examples) VALUES (?, ?, ?, ?, ?)");
    for (int i = 0; insert && i < entries.count; i++) {
        const KnowledgeEntry *entry = entries.items[i];
        sqlite3_bind_int(insert, 1, i);
        bind_terms(insert, 2, arena, with_chinese(arena, entry->title));
        bind_terms(insert, 3, arena, arena_printf(arena, "%s %s", entry->keywords, entry->topic));
        bind_terms(insert, 4, arena, with_chinese(arena, entry->text));
        bind_terms(insert, 5, arena,
                   arena_printf(arena, "%s %s", entry->wrong.sql, entry->wrong.outcome));
        sqlite3_step(insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    sqlite3_exec(index->database, "COMMIT", NULL, NULL, NULL);
    language_use(language);
}

static void index_close(void *index) {
    sqlite3_close(((Index *)index)->database);
}

Index *index_new(Arena *arena) {
    return arena_own(arena, ARENA_NEW(arena, Index), index_close);
}

/* One Chinese character starts pairs, and a word that no entry has may be the start of one. */
static bool is_prefix(const Index *index, const char *term) {
    if (term_is_chinese(term))
        return !*g_utf8_next_char(term);
    sqlite3_stmt *select =
        prepare(index, "SELECT 1 FROM entry WHERE entry MATCH '\"' || ? || '\"' LIMIT 1");
    sqlite3_bind_text(select, 1, term, -1, SQLITE_STATIC);
    bool is_known = sqlite3_step(select) == SQLITE_ROW;
    sqlite3_finalize(select);
    return !is_known && !term_is_operator(term);
}

static void add_choice(GString *choices, const char *first, const char *second, bool prefix) {
    g_string_append_printf(choices, "%s\"%s %s\"%s", choices->len ? " OR " : "", first,
                           second ? second : "", prefix ? "*" : "");
}

/* Any term may match, and neighbours that match together count again. NULL if there is none. */
static const char *match_expression(const Index *index, Arena *arena, const char *words) {
    TextList terms = terms_of_question(arena, words);
    g_autoptr(GString) strong = g_string_new(NULL);
    g_autoptr(GString) any = g_string_new(NULL);
    const char *previous = NULL;
    for (int i = 0; i < terms.count; i++) {
        const char *term = terms.items[i];
        if (term_is_filler(term)) {
            previous = NULL;
            continue;
        }
        bool prefix = is_prefix(index, term);
        add_choice(any, term, NULL, prefix);
        if (previous)
            add_choice(any, previous, term, prefix && !term_is_chinese(term));
        if (!word_in(term, WEAK))
            add_choice(strong, term, NULL, prefix);
        previous = term;
    }
    if (strong->len > 0)
        return arena_printf(arena, "(%s) AND (%s)", strong->str, any->str);
    return any->len > 0 ? arena_strdup(arena, any->str) : NULL;
}

IntList index_search(Index *index, KnowledgeList entries, Arena *arena, const char *words,
                     int limit) {
    IntList places = {0};
    if (terms_of_question(arena, words).count == 0)
        return places;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&index->lock);
    if (!index->database)
        fill(index, entries);
    const char *expression = match_expression(index, arena, words);
    if (!expression)
        return places;
    /* By column: the title and the keywords say what an entry is about; its text only mentions. */
    sqlite3_stmt *select = prepare(index, "SELECT rowid FROM entry WHERE entry MATCH ?"
                                          " ORDER BY bm25(entry, 8, 6, 1, 0.5), rowid LIMIT ?");
    sqlite3_bind_text(select, 1, expression, -1, SQLITE_STATIC);
    sqlite3_bind_int(select, 2, MAX(limit, 0));
    while (sqlite3_step(select) == SQLITE_ROW)
        LIST_PUSH(arena, &places, sqlite3_column_int(select, 0));
    sqlite3_finalize(select);
    return places;
}
