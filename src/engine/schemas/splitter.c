#include "engine/schemas/splitter.h"

#include "sql/syntax/parse.h"

enum { HEAD_TOKENS = 24, HEAD_TOKEN_BYTES = 100 };

enum { BODIES_ARE_ATOMIC = POSTGRES }; /* BEGIN opens one only before ATOMIC */

void splitter_start(Splitter *splitter, const Dialect *dialect, const Source *source,
                    Error *error) {
    *splitter = (Splitter){.lasting = arena_new()};
    splitter->scratch = arena_new_child(splitter->lasting);
    splitter->current = arena_new_child(splitter->lasting);
    splitter->lexer = lexer_start(splitter->lasting, dialect, source, source_span(source), error);
    splitter->lexer.is_tolerant = true;
}

void splitter_restrict(Splitter *splitter, Span part) {
    splitter->lexer.at = part.start;
    splitter->lexer.end = part.end;
}

void splitter_clear(Splitter *splitter) {
    g_clear_pointer(&splitter->lasting, arena_free);
}

/* Whether semicolons may stand inside it, as in a trigger's body. */
static bool may_have_body(const Lexer *lexer, const Token *first) {
    if (lexer->delimiter[0] || !token_is_keyword_in(first, "create begin"))
        return false;
    for (const Token *token = first; token->kind != TOKEN_END; token++) {
        if (token_is_keyword_in(token, "trigger function procedure event atomic"))
            return true;
        if (token_is_keyword_in(token, "table view index type"))
            break;
    }
    return false;
}

static int blocks_opened(const Dialect *dialect, TokenList tokens) {
    int depth = 0;
    LIST_FOREACH (token, tokens) {
        const Token *before = token > tokens.items ? token - 1 : token;
        if (token_is(before, ".") || token->kind != TOKEN_WORD)
            continue;
        if (token_is(token, "BEGIN"))
            depth += !dialect_has(dialect, BODIES_ARE_ATOMIC) || token_is(token + 1, "ATOMIC");
        else if (token_is(token, "CASE"))
            depth += !token_is(before, "END");
        else if (token_is(token, "END"))
            depth -= !token_is_keyword_in(token + 1, "if loop while repeat for");
    }
    return depth;
}

static const char *head_of(Arena *arena, TokenList tokens) {
    g_autoptr(GString) head = g_string_new(NULL);
    for (int i = 0; i < MIN(tokens.count - 1, HEAD_TOKENS); i++) {
        g_string_append_len(head, tokens.items[i].text,
                            (gssize)strnlen(tokens.items[i].text, HEAD_TOKEN_BYTES));
        g_string_append_c(head, ' ');
    }
    return arena_strdup(arena, g_string_ascii_up(head)->str);
}

/* False at the end. The span may hold no token. */
static bool next_span(Splitter *splitter, SplitStatement *statement) {
    Lexer *lexer = &splitter->lexer;
    Span *span = &statement->span;
    TokenList tokens = {0};
    span->start = lexer->at;
    if (!lexer_next_statement(lexer, splitter->scratch, &tokens))
        return false;
    if (lexer->command_end <= tokens.items[0].span.start)
        span->start = MAX(span->start, lexer->command_end);
    int depth = may_have_body(lexer, tokens.items) ? blocks_opened(lexer->dialect, tokens) : 0;
    while (depth > 0 && lexer_next_statement(lexer, splitter->scratch, &tokens))
        depth += blocks_opened(lexer->dialect, tokens);
    const Token *last = &tokens.items[MAX(tokens.count - 2, 0)];
    span->end = token_is(last, ";") ? last->span.start : lexer->at;
    statement->rows.start = lexer->at;
    if (token_is(tokens.items, "COPY") && LIST_ANY(token, tokens, token_is(token, "STDIN")))
        lexer_skip_copied_rows(lexer);
    statement->rows.end = lexer->at;
    return lexer->error->kind == ERROR_NONE;
}

bool splitter_next(Splitter *splitter, SplitStatement *statement) {
    const Lexer *lexer = &splitter->lexer;
    do {
        arena_clear(splitter->current);
        if (!next_span(splitter, statement))
            return false;
        statement->tokens =
            lex_tolerantly(splitter->current, lexer->dialect, lexer->source, statement->span);
    } while (statement->tokens.count == 1);
    statement->head = head_of(splitter->current, statement->tokens);
    return true;
}
