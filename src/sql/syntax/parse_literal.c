/* Numbers, strings and parameters. */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/parser.h"

#include <inttypes.h>
#include <stdlib.h>

const char *parameter_name(Arena *arena, ParameterNames *parameters, const char *text) {
    if (strcmp(text, "?") == 0)
        text = arena_printf(arena, "?%d", parameters->highest + 1);
    if (text_list_has(parameters->names, text))
        return text;
    LIST_PUSH(arena, &parameters->names, text);
    long number =
        text[0] == '?' ? MIN(strtol(text + 1, NULL, 10), G_MAXINT16) : parameters->highest + 1;
    parameters->highest = MAX(parameters->highest, (int)number);
    return text;
}

/* The number without its separators, and in decimal if it is PostgreSQL's 0x1F or the like. */
static const char *plain_number(Parser *parser, const Token *token) {
    char *digits = arena_strdup(parser->arena, token->text);
    char *end = digits;
    for (const char *at = token->text; *at; at++)
        if (*at != '_')
            *end++ = *at;
    *end = '\0';
    char prefix = g_ascii_tolower(digits[1]);
    unsigned base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    bool converts = base != 10 && dialect_has(parser->dialect, PREFIXED_INTEGERS);
    if (converts || strchr(token->text, '_'))
        parser_restrict(parser, token->span, ON_POSTGRES_FROM_16,
                        N_("has no numbers in this spelling"), NULL);
    guint64 number = 0;
    if (converts && g_ascii_string_to_unsigned(digits + 2, base, 0, UINT64_MAX, &number, NULL))
        return arena_printf(parser->arena, "%" PRIu64, number);
    return digits;
}

bool text_is_no_date(const char *text) {
    if (!strpbrk(text, G_CSET_DIGITS))
        return !g_regex_match_simple("now|today|tomorrow|yesterday|epoch|infinity", text,
                                     G_REGEX_CASELESS, 0);
    if (!g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d", text, 0, 0))
        return false;
    char *rest = NULL;
    long year = strtol(text, &rest, 10);
    long month = strtol(rest + 1, &rest, 10);
    long day = strtol(rest + 1, NULL, 10);
    return !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year);
}

static bool continues_string(const Parser *parser) {
    if (!parser_sees_string(parser, 0))
        return false;
    int end = parser->tokens.items[parser->next - 1].span.end;
    return dialect_has(parser->dialect, ADJACENT_STRINGS_JOIN) ||
           (dialect_has(parser->dialect, STRINGS_JOIN_ACROSS_LINES) &&
            memchr(parser->source->text + end, '\n', parser_offset(parser) - end));
}

static const char *join_strings(Parser *parser, const char *first) {
    if (!continues_string(parser))
        return first;
    g_autoptr(GString) text = g_string_new(first);
    while (continues_string(parser))
        g_string_append(text, parser_take(parser)->text);
    return arena_strdup(parser->arena, text->str);
}

/* What may stand before a string, as in _utf8mb4'text' and b'01'. */
static void skip_string_prefix(Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    const Token *next = parser_peek(parser, 1);
    if (token->kind != TOKEN_WORD)
        return;
    bool touches = token->span.end == next->span.start;
    if (dialect_has(parser->dialect, BIT_STRINGS) && token_is(token, "b") && touches &&
        next->kind == TOKEN_STRING)
        parser_fail(parser, ERROR_UNMODELLED, (Span){token->span.start, next->span.end},
                    _("bit strings are not modelled"));
    if (dialect_has(parser->dialect, ESCAPE_STRINGS) && parser_sees(parser, "U &") && touches &&
        strchr("'\"", parser->source->text[next->span.end]))
        parser_fail(parser, ERROR_UNMODELLED, (Span){token->span.start, next->span.end},
                    _("Unicode escapes are not modelled"));
    if (!dialect_has(parser->dialect, CHARSET_INTRODUCERS) || token->text[0] != '_' ||
        !(parser_sees_string(parser, 1) || next->kind == TOKEN_BLOB))
        return;
    if (keyword_in(token->text, "_utf8 _utf8mb3 _utf8mb4"))
        parser_take(parser);
    else
        parser_fail(parser, ERROR_UNMODELLED, token->span, _("character sets are not modelled"));
}

AstExpr *parse_literal(Parser *parser) {
    int before = parser->next;
    skip_string_prefix(parser);
    const Token *token = parser_peek(parser, 0);
    /* Alone, "x" stays a name, which the binder takes for text unless it is in a schema. */
    bool is_string =
        token->kind == TOKEN_STRING ||
        (parser_sees_string(parser, 0) && (parser->next > before || parser_sees_string(parser, 1)));
    if (!is_string && token->kind != TOKEN_NUMBER && token->kind != TOKEN_BLOB &&
        token->kind != TOKEN_PARAMETER)
        return NULL;
    AstExpr *expr = ast_expr_new(parser, AST_BLOB, token->span.start);
    expr->text = parser_take(parser)->text;
    if (is_string) {
        expr->kind = AST_STRING;
        expr->text = join_strings(parser, token->text);
    } else if (token->kind == TOKEN_NUMBER) {
        expr->kind = AST_NUMBER;
        expr->text = plain_number(parser, token);
    } else if (token->kind == TOKEN_PARAMETER) {
        expr->kind = AST_PARAMETER;
        expr->text = parameter_name(parser->arena, &parser->parameters, token->text);
        parser_limit(parser, parser->parameters.names.count, LIMIT_COLUMNS, N_("parameters"));
    }
    return ast_expr_finish(parser, expr);
}

AstExpr *parse_string(Parser *parser) {
    if (!parser_sees_string(parser, 0))
        parser_fail_expecting(parser, N_("a string"));
    AstExpr *expr = ast_expr_new(parser, AST_STRING, parser_offset(parser));
    expr->text = parser_take(parser)->text;
    return ast_expr_finish(parser, expr);
}
