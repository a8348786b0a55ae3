#include "diagnose/invalid/tokens.h"

#include "base/words.h"

const Token *token_at(const Draft *draft, int at) {
    int last = draft->tokens.count - 1;
    return &draft->tokens.items[at < 0 || at > last ? last : at];
}

bool is_one_of(const char *word, const char *choices) {
    return words_have(choices, '|', g_ascii_strncasecmp, word, strlen(word));
}

bool sees(const Draft *draft, int at, const char *choices) {
    const Token *token = token_at(draft, at);
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) &&
           is_one_of(token->text, choices);
}

bool sees_name(const Draft *draft, int at) {
    const Token *token = token_at(draft, at);
    return token->kind == TOKEN_QUOTED_NAME ||
           (token->kind == TOKEN_WORD && !word_is_reserved(token->text));
}

bool sees_literal(const Draft *draft, int at) {
    TokenKind kind = token_at(draft, at)->kind;
    return kind == TOKEN_NUMBER || kind == TOKEN_STRING;
}

bool sees_aggregate(const Draft *draft, int at) {
    return sees(draft, at, "COUNT|SUM|AVG|MIN|MAX|TOTAL|GROUP_CONCAT|STRING_AGG");
}

bool sees_end(const Draft *draft, int at) {
    return token_at(draft, at)->kind == TOKEN_END || sees(draft, at, ";");
}

Span tokens_span(const Draft *draft, int first, int end) {
    int start = token_at(draft, MAX(first, 0))->span.start;
    return (Span){start, end > MAX(first, 0) ? token_at(draft, end - 1)->span.end : start};
}

const char *tokens_text(const Draft *draft, int first, int end) {
    return draft_text(draft, tokens_span(draft, first, end));
}

int token_after(const Draft *draft, int offset) {
    return outline_token_after(draft->tokens, offset);
}

static int skip_brackets(const Draft *draft, int at) {
    return MIN(MAX(token_at(draft, at)->closer, at) + 1, draft->tokens.count - 1);
}

int skip_token(const Draft *draft, int at) {
    int open = sees(draft, at, "CASE");
    int next = skip_brackets(draft, at);
    for (int i = next; open > 0 && !sees_end(draft, i) && !sees(draft, i, ")");
         i = skip_brackets(draft, i)) {
        open += sees(draft, i, "CASE") - sees(draft, i, "END");
        if (open == 0)
            return i + 1;
    }
    return next;
}

/* The FROM of IS DISTINCT FROM starts no clause, and nor does a name after a dot. */
static bool is_choice(const Draft *draft, int at, const char *choices) {
    return sees(draft, at, choices) && !sees(draft, at - 1, ".") &&
           !(sees(draft, at, "FROM") && sees(draft, at - 1, "DISTINCT") &&
             sees(draft, at - 2, "IS|NOT"));
}

int find_ahead(const Draft *draft, int at, const char *choices) {
    while (!sees_end(draft, at) && !sees(draft, at, ")") && !is_choice(draft, at, choices))
        at = skip_token(draft, at);
    return MIN(at, draft->tokens.count - 1);
}

int find_behind(const Draft *draft, int at, const char *choices) {
    int depth = 0;
    for (at--; at >= 0; at--) {
        depth += sees(draft, at, ")") - sees(draft, at, "(");
        if (depth < 0 || (depth == 0 && is_choice(draft, at, choices)))
            break;
    }
    return MAX(at, -1);
}

int clause_of(const Draft *draft, int at) {
    do
        at = find_behind(draft, at, CLAUSE_WORDS "|JOIN|ON");
    while (sees(draft, at, "("));
    return at;
}

int operand_end(const Draft *draft, int at) {
    int start = at + sees(draft, at, "-");
    if (sees_literal(draft, start) || sees(draft, start, "NULL") ||
        token_at(draft, start)->kind == TOKEN_PARAMETER)
        return start + 1;
    if (sees(draft, start, "(|CASE"))
        return skip_token(draft, start);
    if (!sees_name(draft, start) &&
        !(sees(draft, start, "LEFT|RIGHT") && sees(draft, start + 1, "(")))
        return at;
    int end = start + 1;
    while (sees(draft, end, ".") && sees_name(draft, end + 1))
        end += 2;
    if (sees(draft, end, "("))
        end = skip_token(draft, end);
    return sees(draft, end, "OVER") && sees(draft, end + 1, "(") ? skip_token(draft, end + 1) : end;
}

int arithmetic_end(const Draft *draft, int at) {
    int end = operand_end(draft, at);
    while (end > at && (sees(draft, end, "+|-|*|/|%") || token_is(token_at(draft, end), "||")) &&
           operand_end(draft, end + 1) > end + 1)
        end = operand_end(draft, end + 1);
    return end;
}

bool has_aggregate(const Draft *draft, int first, int end) {
    for (int at = first; at < end; at++) {
        if (sees(draft, at, "(") && sees(draft, at + 1, "SELECT|WITH"))
            at = token_at(draft, at)->closer;
        else if (sees_aggregate(draft, at) && sees(draft, at + 1, "("))
            return true;
    }
    return false;
}

int clause_start(const Draft *draft, int keyword) {
    Span gap = {token_at(draft, keyword - 1)->span.end, token_at(draft, keyword)->span.start};
    const char *text = draft_text(draft, gap);
    return text[strspn(text, " \t\r\n")] ? gap.end : gap.start;
}

EditList add_clause(const Draft *draft, int at, const char *clause) {
    int offset = token_at(draft, at - 1)->span.end;
    const char *gap = edit_clause_break(draft->arena, draft->source, offset);
    return draft_insert(draft, offset, SAY(draft, "%s%s", gap, clause));
}
