#include "sql/syntax/placeholders.h"

#include "base/source.h"
#include "base/words.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/parse.h"

bool token_ends_operand(const Token *token) {
    if (token->kind == TOKEN_WORD)
        return !word_is_reserved(token->text) &&
               !keyword_in(token->text, "by escape first for ilike interval next offset to zone");
    return token->kind != TOKEN_SYMBOL || word_in(token->text, ") ] @");
}

static bool opens_slice(TokenList tokens, const Token *token) {
    return *token->text == ':' && token - tokens.items >= 2 && token_is(token - 1, "[") &&
           !token_is(token - 2, "ARRAY");
}

PlaceholderList placeholders_find(Arena *arena, const Dialect *dialect, TokenList tokens) {
    bool has_dollars =
        LIST_ANY(token, tokens, token->kind == TOKEN_PARAMETER && *token->text == '$');
    ParameterNames names = {0};
    PlaceholderList found = {0};
    LIST_FOREACH (token, tokens) {
        if (token->kind != TOKEN_PARAMETER)
            continue;
        bool is_operator = dialect_has(dialect, DEFINABLE_OPERATORS) && *token->text != '$' &&
                           (has_dollars || opens_slice(tokens, token) ||
                            (token > tokens.items && token_ends_operand(token - 1)));
        if (!is_operator)
            LIST_PUSH(arena, &found,
                      (Placeholder){token, parameter_name(arena, &names, token->text)});
    }
    return found;
}

const char *placeholders_number(Arena *arena, const Dialect *dialect, const char *sql) {
    PlaceholderList all = placeholders_find(arena, dialect, lex_text(arena, dialect, sql));
    EditList edits = {0};
    LIST_FOREACH (placeholder, all)
        edits_replace(arena, &edits, placeholder->token->span, placeholder->name);
    return edits_apply(arena, source_from_text(arena, "", sql), edits);
}
