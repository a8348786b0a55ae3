#include "diagnose/knowledge/index.h"

#include "base/words.h"

#include <sqlite3.h>

/* A longer question is cut here, so that a pasted page costs no more than a sentence. */
enum { MOST_TERMS = 64 };

struct Index {
    GMutex lock;
    sqlite3 *database; /* NULL until the first search, which most runs never make */
};

/* People search for these too, and FTS5 would drop them. The longer come first. */
static const char *const OPERATORS[] = {
    "<=>", "<>", "!=", "<=", ">=", "||", "&&", "::", "=", "<", ">", "+", "/", "%", "*"};

/* They say nothing about what is sought. */
static const char FILLERS[] =
    "a about an are be can did do does get how i it me my of s sql t that the there this "
    "to use was what why will you 什么 为什 怎么 如何 我的";

/* Both English and SQL: they help to rank, but beside other words they are no match alone. */
static const char WEAK[] = "all and as by for from in is no not on or when with";

static bool is_han(const char *at) {
    return g_unichar_get_script(g_utf8_get_char(at)) == G_UNICODE_SCRIPT_HAN;
}

static bool is_letter(const char *at) {
    return g_unichar_isalnum(g_utf8_get_char(at)) && !is_han(at);
}

/* Chinese has no spaces between words, so each pair of neighbours is a term. */
static const char *split_han(Arena *arena, const char *at, TextList *terms) {
    const char *start = at;
    for (; is_han(at); at = g_utf8_next_char(at)) {
        const char *next = g_utf8_next_char(at);
        if (is_han(next))
            LIST_PUSH(arena, terms, arena_strndup(arena, at, g_utf8_next_char(next) - at));
        else if (at == start)
            LIST_PUSH(arena, terms, arena_strndup(arena, at, next - at));
    }
    return at;
}

static const char *split_other(Arena *arena, const char *at, TextList *terms) {
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATORS); i++) {
        if (strncmp(at, OPERATORS[i], strlen(OPERATORS[i])) == 0) {
            LIST_PUSH(arena, terms, arena_printf(arena, "0op%zu", i));
            return at + strlen(OPERATORS[i]);
        }
    }
    return g_utf8_next_char(at);
}

/* Terms hold only letters and digits, so none can be read as FTS5's syntax. */
static TextList split_terms(Arena *arena, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_autofree char *lower = g_utf8_strdown(plain, -1);
    TextList terms = {0};
    for (const char *at = lower; *at;) {
        const char *start = at;
        while (is_letter(at))
            at = g_utf8_next_char(at);
        if (at > start)
            LIST_PUSH(arena, &terms, arena_strndup(arena, start, at - start));
        else
            at = is_han(at) ? split_han(arena, at, &terms) : split_other(arena, at, &terms);
    }
    return terms;
}

static void bind_terms(sqlite3_stmt *statement, int parameter, Arena *arena, const char *text) {
    const char *terms = text_list_join(arena, split_terms(arena, text), " ");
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
        bind_terms(insert, 2, arena, entry->title);
        bind_terms(insert, 3, arena, arena_printf(arena, "%s %s", entry->keywords, entry->topic));
        bind_terms(insert, 4, arena, entry->text);
        bind_terms(insert, 5, arena,
                   arena_printf(arena, "%s %s", entry->wrong.sql, entry->wrong.outcome));
        sqlite3_step(insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    sqlite3_exec(index->database, "COMMIT", NULL, NULL, NULL);
}

static void index_close(void *index) {
    sqlite3_close(((Index *)index)->database);
}

Index *index_new(Arena *arena) {
    return arena_own(arena, ARENA_NEW(arena, Index), index_close);
}

static void add_choice(GString *choices, const char *first, const char *second) {
    /* One Chinese character stands for the pairs that start with it. */
    bool prefix = is_han(first) && !*g_utf8_next_char(first) && !second;
    g_string_append_printf(choices, "%s\"%s %s\"%s", choices->len ? " OR " : "", first,
                           second ? second : "", prefix ? "*" : "");
}

/* Any term may match, and neighbours that match together count again. NULL if there is none. */
static const char *match_expression(Arena *arena, const char *words) {
    TextList terms = split_terms(arena, words);
    g_autoptr(GString) strong = g_string_new(NULL);
    g_autoptr(GString) any = g_string_new(NULL);
    const char *previous = NULL;
    for (int i = 0; i < MIN(terms.count, MOST_TERMS); i++) {
        const char *term = terms.items[i];
        if (word_in(term, FILLERS)) {
            previous = NULL;
            continue;
        }
        add_choice(any, term, NULL);
        if (previous)
            add_choice(any, previous, term);
        if (!word_in(term, WEAK))
            add_choice(strong, term, NULL);
        previous = term;
    }
    if (strong->len > 0)
        return arena_printf(arena, "(%s) AND (%s)", strong->str, any->str);
    return any->len > 0 ? arena_strdup(arena, any->str) : NULL;
}

IntList index_search(Index *index, KnowledgeList entries, Arena *arena, const char *words,
                     int limit) {
    IntList places = {0};
    const char *expression = match_expression(arena, words);
    if (!expression)
        return places;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&index->lock);
    if (!index->database)
        fill(index, entries);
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
