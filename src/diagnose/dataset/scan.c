#include "diagnose/dataset/scan.h"

#include "base/regex.h"
#include "base/words.h"
#include "engine/sqlite/text.h"
#include "reason/workspace/mentions.h"
#include "sql/syntax/placeholders.h"

const char *sql_skip_filler(const char *sql) {
    for (sql = sqlite_skip_filler(sql); text_is_fence(sql); sql = sqlite_skip_filler(sql))
        sql += strcspn(sql, "\n");
    return sql;
}

int sql_length_before_fence(const char *sql) {
    for (const char *at = sql; (at = strstr(at, "```")); at += strspn(at, "`"))
        if (!*sql_skip_filler(at))
            return (int)(at - sql);
    return -1;
}

bool sql_starts_with(const char *sql, const char *keywords) {
    size_t length = 0;
    while (g_ascii_isalnum(sql[length]) || sql[length] == '_')
        length++;
    return keyword_n_in(sql, length, keywords);
}

bool sql_asks_about_engine(Arena *arena, const char *sql, const char *schema,
                           const char *reference) {
    /* Its own tables, the functions that run a text as SQL, and a way to disguise either. */
    static const char NAMES[] =
        "(?i)(?<![a-z_])(?:(?:pg|sqlite)_\\w{1,60}|[a-z]{1,9}_to_xml\\w{0,60}|"
        "(?:information|performance)_schema|ts_stat|ts_rewrite|dblink|u&\")";
    TextList names = regex_find_all(arena, sql, NAMES);
    LIST_FOREACH (name, names) {
        const char *word = arena_printf(arena, "(?i)\\b%s\\b", *name);
        if (!regex_matches(schema, word) && !regex_matches(reference, word))
            return true;
    }
    return false;
}

SqlParts sql_parts(Arena *arena, TokenList tokens) {
    SqlParts parts = {0};
    const Token *first = tokens.items;
    LIST_FOREACH (token, tokens) {
        if (token->kind != TOKEN_END && !token_is(token, ";"))
            continue;
        if (token > first)
            LIST_PUSH(arena, &parts, (SqlPart){first, {first->span.start, token[-1].span.end}});
        first = token + 1;
    }
    return parts;
}

TextList sql_statements(Arena *arena, const Dialect *dialect, const char *sql) {
    TokenList tokens = lex_text(arena, dialect, sql);
    SqlParts parts = sql_parts(arena, tokens);
    TextList statements = {0};
    LIST_FOREACH (part, parts) {
        int start = part->first == tokens.items ? 0 : part->span.start;
        LIST_PUSH(arena, &statements, arena_strndup(arena, sql + start, part->span.end - start));
    }
    return statements;
}

const char *sql_without_transaction(Arena *arena, const Dialect *dialect, const char *sql) {
    if (!sql_starts_with(sql_skip_filler(sql), "BEGIN START"))
        return sql;
    TokenList tokens = lex_text(arena, dialect, sql);
    const Token *first = LIST_FIND(token, tokens, token_is(token, ";"));
    const Token *last = tokens.items + tokens.count - 1;
    while (first && last > first && !(token_is(last - 1, ";") && last->kind == TOKEN_WORD))
        last--;
    if (!first || last <= first + 1 || !token_is_keyword_in(last, "commit end"))
        return sql;
    return memset(arena_strndup(arena, sql, last->span.start), ' ', (size_t)first->span.end);
}

bool sql_writes(const Dialect *dialect, const char *sql) {
    /* Searches ask this of thousands of queries. */
    if (sql_starts_with(sql_skip_filler(sql), "SELECT"))
        return false;
    g_autoptr(Arena) arena = arena_new();
    sql = sql_without_transaction(arena, dialect, sql);
    const Token *first = lex_text(arena, dialect, sql).items;
    return token_is_keyword_in(first, "insert replace update delete merge") ||
           (token_is(first, "WITH") && mentions_of_text(arena, &(Catalog){dialect}, sql).writes);
}

const char *sql_first_parameter(Arena *arena, const Dialect *dialect, const char *sql) {
    PlaceholderList placeholders = placeholders_find(arena, dialect, lex_text(arena, dialect, sql));
    return placeholders.count > 0 ? placeholders.items->name : NULL;
}
