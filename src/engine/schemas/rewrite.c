#include "engine/schemas/rewrite.h"

#include "base/regex.h"
#include "engine/schemas/clock.h"
#include "sql/syntax/print.h"

static void stop_clock(const Rewriting *rewriting, Arena *arena, TokenList tokens,
                       EditList *edits) {
    clock_replace(arena, engine_dialect(rewriting->engine), tokens, STOPPED_CLOCK, edits);
    LIST_FOREACH (token, tokens) {
        if (token->kind != TOKEN_STRING || token == tokens.items || !token_is(token - 1, "AS"))
            continue;
        /* The body of a function, without its quotes. */
        const char *start = rewriting->source->text + token->span.start;
        int quote = *start == '$' ? (int)strcspn(start + 1, "$") + 2 : 1;
        Span body = {token->span.start + quote, token->span.end - quote};
        clock_replace(
            arena, engine_dialect(rewriting->engine),
            lex_tolerantly(arena, engine_dialect(rewriting->engine), rewriting->source, body),
            STOPPED_CLOCK, edits);
    }
}

static void drop_tablespace(Arena *arena, TokenList tokens, const Token *token, EditList *edits) {
    if (!token_is(token, "TABLESPACE") || token - tokens.items < 2 || token[1].kind == TOKEN_END ||
        token_is(token - 1, "(") || token_is(token - 1, ",") || token_is(token - 1, ".") ||
        token_is_keyword_in(token - 1, "add column select") || token[1].kind == TOKEN_SYMBOL)
        return;
    if (token_is(token - 1, "SET"))
        edits_replace(arena, edits, token[1].span, "pg_default");
    else
        edits_replace(arena, edits,
                      span_join(token[token_is(token - 2, "USING") ? -2 : 0].span, token[1].span),
                      "");
}

static void rewrite_postgres(const Rewriting *rewriting, Arena *arena,
                             const SplitStatement *statement, EditList *edits) {
    LIST_FOREACH (token, statement->tokens)
        if (rewriting->purpose == APPLY_TO_MIGRATE && token_is(token, "CONCURRENTLY"))
            edits_replace(arena, edits, token->span, "");
    if (rewriting->purpose == APPLY_TO_STAGE || rewriting->purpose == APPLY_TO_MIGRATE)
        stop_clock(rewriting, arena, statement->tokens, edits);
    LIST_FOREACH (token, statement->tokens)
        drop_tablespace(arena, statement->tokens, token, edits);
    /* Some dumps make it, although every database has it. */
    if (strcmp(statement->head, "CREATE SCHEMA PUBLIC ") == 0)
        edits_insert(arena, edits, statement->tokens.items[1].span.end, " IF NOT EXISTS");
    bool makes_schema = g_str_has_prefix(statement->head, "CREATE SCHEMA ");
    LIST_FOREACH (token, statement->tokens) {
        if (!makes_schema || !token_is(token, "AUTHORIZATION"))
            continue;
        /* With no name of its own, the schema takes the role's. */
        bool is_named = !token_is(token - 1, "SCHEMA") && !token_is(token - 1, "EXISTS");
        edits_replace(arena, edits, span_join(token->span, token[is_named].span), "");
    }
}

static bool names_default_charset(const Token *token) {
    return token_is(token, "utf8mb4") && !token_is(token + 1, "COLLATE") &&
           !(token_is(token + 1, "DEFAULT") && token_is(token + 2, "COLLATE"));
}

static void rewrite_mysql(const Rewriting *rewriting, Arena *arena, const SplitStatement *statement,
                          EditList *edits) {
    /* That character set alone stands for the server's default collation, which is to differ. */
    bool varies = engine_options(rewriting->engine).other_collation &&
                  (g_str_has_prefix(statement->head, "CREATE TABLE ") ||
                   g_str_has_prefix(statement->head, "ALTER TABLE "));
    LIST_FOREACH (token, statement->tokens) {
        if (token_is(token, "DEFINER") && token_is(token + 1, "=") && token[2].kind != TOKEN_END) {
            bool is_long = (token_is(token + 3, "@") || token_is(token + 3, "(")) && token[4].kind;
            edits_replace(arena, edits, span_join(token->span, token[is_long ? 4 : 2].span), "");
        } else if (token->kind != TOKEN_END && token_is(token + 1, ".") &&
                   text_list_has(rewriting->notes->databases, token->text)) {
            edits_replace(arena, edits, span_join(token->span, token[1].span), "");
            rewriting->notes->names_database = true;
        } else if (varies && names_default_charset(token)) {
            edits_insert(arena, edits, token->span.end,
                         arena_printf(arena, " COLLATE %s",
                                      engine_settings(rewriting->engine, arena).collations->name));
        }
    }
}

EditList rewrite_statement(Arena *arena, const Rewriting *rewriting,
                           const SplitStatement *statement) {
    EditList edits = {0};
    switch (engine_dialect(rewriting->engine)->id) {
    case POSTGRES:
        rewrite_postgres(rewriting, arena, statement, &edits);
        break;
    case MYSQL:
        rewrite_mysql(rewriting, arena, statement, &edits);
        break;
    case SQLITE:
        break;
    }
    return edits;
}
