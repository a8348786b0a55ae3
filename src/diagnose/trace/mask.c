/*
 * A trace needs only to know where the clauses and their operands stand, since the engine gets cuts
 * of the user's own text. So an operand in syntax that the parser lacks is masked as a call of the
 * same length, `f(   )`, and the parser tries again.
 */
#include "diagnose/trace/tracer.h"

#include "base/source.h"
#include "sql/syntax/parse.h"

enum { MOST_MASKS = 50 };

static const char SEPARATORS[] =
    "select from where group having window order by limit offset fetch union intersect except "
    "join inner left right full cross natural on using and or as";

static bool separates(const Token *token, const Token *first) {
    const Token *before = token > first ? token - 1 : token;
    if (token_is_keyword_in(token, "distinct all"))
        return token_is(before, "SELECT");
    if (token_is(before, "WITHIN") || (token_is(before, "DISTINCT") && token_is(token, "FROM")) ||
        (token_is_keyword_in(token, "left right") && token_is(token + 1, "(")))
        return false;
    return token_is(token, ",") || token_is(token, ";") || token_is_keyword_in(token, SEPARATORS);
}

/* The operand around `offset`, in the innermost query that starts at `first` or within it. */
static Span find_operand(const Token *all, const Token *first, int offset) {
    const Token *start = first;
    const Token *token = first;
    bool in_between = false;
    for (int depth = 0; token->kind != TOKEN_END; token++) {
        if (token_is(token, "(") && token_is_keyword_in(token + 1, "select with") &&
            token->span.start < offset && offset < all[token->closer].span.start)
            return find_operand(all, token + 1, offset);
        depth += token_is(token, "(") || token_is(token, "[") || token_is(token, "CASE");
        depth -= token_is(token, ")") || token_is(token, "]") || token_is(token, "END");
        if (depth > 0)
            continue;
        if (token_is(token, "BETWEEN") || (in_between && token_is(token, "AND"))) {
            in_between = !in_between;
        } else if (depth < 0 || separates(token, first)) {
            if (token->span.end > offset)
                break;
            start = token + 1;
        }
    }
    return token > start ? span_join(start->span, token[-1].span) : (Span){0};
}

/* Where a call has not helped, as in FROM, a long name takes its place. */
static void mask(char *text, int length) {
    bool was_call = g_str_has_prefix(text, "f( ");
    memset(text, was_call ? 'f' : ' ', length);
    if (was_call)
        return;
    text[0] = 'f';
    text[1] = '(';
    text[length - 1] = ')';
}

const AstStatement *tracer_parse(const Tracer *tracer, Error *error) {
    Arena *arena = tracer->arena;
    const Source *source = tracer->source;
    Error problem = {0};
    const AstStatement *syntax =
        parse_statement(arena, tracer->dialect, source, source_span(source), &problem);
    Error first = problem;
    char *text = arena_strdup(arena, source->text);
    const Source *masked = source_from_text(arena, source->name, text);
    for (int i = 0; !syntax && problem.kind == ERROR_UNMODELLED && i < MOST_MASKS; i++) {
        Span span = find_operand(tracer->tokens.items, tracer->tokens.items, problem.span.start);
        if (span.end - span.start < (int)strlen("f()"))
            break;
        mask(text + span.start, span.end - span.start);
        problem = (Error){0};
        syntax = parse_statement(arena, tracer->dialect, masked, source_span(masked), &problem);
    }
    if (!syntax)
        error_copy(error, &first);
    return syntax;
}
