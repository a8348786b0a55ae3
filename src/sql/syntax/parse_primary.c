/* The operands of expressions, but for literals and calls. */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/parser.h"

/* case: CASE [expr] (WHEN expr THEN expr)+ [ELSE expr] END */
static void parse_case(Parser *parser, AstExpr *expr) {
    expr->kind = AST_CASE;
    if (!parser_sees(parser, "WHEN"))
        expr->operand = parse_expr(parser);
    do {
        parser_expect(parser, "WHEN");
        ast_expr_add(parser, expr, parse_expr(parser));
        parser_expect(parser, "THEN");
        ast_expr_add(parser, expr, parse_expr(parser));
    } while (parser_sees(parser, "WHEN"));
    if (parser_accept(parser, "ELSE"))
        ast_expr_add(parser, expr, parse_expr(parser));
    parser_expect(parser, "END");
}

/* interval: INTERVAL expr [unit] */
static void parse_interval(Parser *parser, AstExpr *expr) {
    static const char *const UNITS[] = {"second", "minute", "hour", "day",
                                        "month",  "year",   "week", "quarter"};
    expr->kind = AST_INTERVAL;
    bool computed = dialect_has(parser->dialect, INTERVAL_TAKES_EXPRESSION);
    ast_expr_add(parser, expr, computed ? parse_expr(parser) : parse_string(parser));
    const Token *word = parser_peek(parser, 0);
    int unit = parser_choose(parser, computed ? "SECOND|MINUTE|HOUR|DAY|MONTH|YEAR|WEEK|QUARTER"
                                              : "SECOND|MINUTE|HOUR|DAY|MONTH|YEAR");
    if (unit >= 0)
        expr->text = UNITS[unit];
    else if (computed && (word_is_time_unit(word->text) || expr->args.items[0]->kind == AST_ROW))
        parser_fail(parser, ERROR_UNMODELLED, word->span,
                    _("this form of INTERVAL is not modelled"));
    else if (computed)
        parser_fail_expecting(parser, N_("a unit such as DAY"));
}

/* column: [[schema '.'] table '.'] (name | '*') */
static void parse_column(Parser *parser, AstExpr *expr) {
    expr->kind = AST_COLUMN;
    const Token *first = parser_peek(parser, 0);
    bool qualified = token_is(parser_peek(parser, 1), ".");
    /* MySQL reads any word as a name if a dot and another word touch it. */
    bool at_dot = qualified && dialect_has(parser->dialect, NAMES_START_WITH_DIGITS) &&
                  parser_peek(parser, 2)->kind == TOKEN_WORD &&
                  parser_peek(parser, 2)->span.start == first->span.end + 1;
    if (!parser_sees_name(parser) && !(at_dot && first->kind == TOKEN_WORD))
        parser_fail_expecting(parser, N_("an expression"));
    if (qualified || !(parser_sees_any(parser, "TRUE|FALSE") || parser_sees_string(parser, 0)))
        parser_restrict_name(parser, first, at_dot ? NAME_AT_DOT : NAME_PLAIN);
    expr->name = parse_any_name(parser, N_("an expression"));
    while (expr->kind == AST_COLUMN && parser_accept(parser, ".")) {
        if (expr->qualifier.text)
            parser_fail(parser, ERROR_UNMODELLED, parser_span_from(parser, expr->span.start),
                        _("a name with its database and its schema is not modelled"));
        expr->qualifier = expr->table;
        expr->table = expr->name;
        if (parser_accept(parser, "*"))
            expr->kind = AST_STAR;
        else
            expr->name = parse_name_at(parser, N_("a column name"), NAME_AT_DOT);
    }
    if (expr->table.text && parser_sees(parser, "("))
        parser_fail(parser, ERROR_UNMODELLED, parser_span_from(parser, expr->span.start),
                    _("a function of a schema is not modelled"));
}

/* bracketed: '(' (query | expr (',' expr)*) ')' */
static AstExpr *parse_bracketed(Parser *parser) {
    int start = parser_offset(parser);
    AstExpr *expr = NULL;
    if (parser_sees_query(parser, 1)) {
        expr = ast_expr_new(parser, AST_SUBQUERY, start);
        expr->query = parse_subquery(parser);
        return ast_expr_finish(parser, expr);
    }
    parser_expect(parser, "(");
    expr = parse_expr(parser);
    expr->bracketed |= !parser_sees(parser, ",");
    if (parser_accept(parser, ",")) {
        AstExpr *first = expr;
        expr = ast_expr_new(parser, AST_ROW, start);
        ast_expr_add(parser, expr, first);
        ast_expr_add_list(parser, expr);
    }
    parser_expect(parser, ")");
    expr->span.start = start;
    return ast_expr_finish(parser, expr);
}

static bool sees_typed_literal(const Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    if (parser_sees_any(parser, "DATE|TIME|TIMESTAMP") && parser_sees_string(parser, 1))
        return dialect_has(parser->dialect, STANDARD_CONSTRUCTORS);
    if (token->kind != TOKEN_WORD || !dialect_has(parser->dialect, TYPED_LITERALS))
        return false;
    Parser after = *parser;
    parser_take(&after);
    parser_choose(&after, "PRECISION|VARYING");
    if (parser_sees(&after, "(") && parser_peek(&after, 1)->kind == TOKEN_NUMBER)
        after.next = MIN(parser_peek(&after, 0)->closer + 1, parser->tokens.count - 1);
    parser_choose(&after, "WITH TIME ZONE|WITHOUT TIME ZONE");
    return parser_sees_string(&after, 0) && !token_is(token, "INTERVAL") &&
           (word_starts_type(token->text) ||
            (parser_sees_name(parser) && parser_sees_string(parser, 1)));
}

/* typed_literal: type string */
static void parse_typed_literal(Parser *parser, AstExpr *expr) {
    expr->kind = AST_CAST;
    expr->type = parse_cast_type(parser);
    expr->keyword = expr->type->span;
    if (dialect_has(parser->dialect, TIMESTAMP_LITERAL_IS_DATETIME) &&
        strcmp(expr->type->name, "timestamp") == 0)
        expr->type->name = "datetime";
    /* A cast would cut the text to one character. */
    if (expr->type->size < 0 && word_in(expr->type->name, "char character"))
        expr->type->name = "bpchar";
    ast_expr_add(parser, expr, parse_string(parser));
}

/* The forms that start with a keyword. False if there is none here. */
static bool parse_keyword_form(Parser *parser, AstExpr *expr) {
    bool standard = dialect_has(parser->dialect, STANDARD_CONSTRUCTORS);
    bool string_follows = parser_peek(parser, 1)->kind == TOKEN_STRING;
    if (parser_accept(parser, "NULL")) {
        expr->kind = AST_NULL;
    } else if (parser->in_upsert && parser_choose(parser, "VALUES (|VALUE (") >= 0) {
        expr->table = (Name){PROPOSED_ROW, parser_span_from(parser, expr->span.start)};
        expr->name = parse_name(parser, N_("a column name"));
        parser_expect(parser, ")");
    } else if (parser_accept(parser, "CASE")) {
        parse_case(parser, expr);
    } else if (!parser_sees_name(parser) && parser_accept(parser, "EXISTS")) {
        expr->kind = AST_EXISTS;
        expr->query = parse_subquery(parser);
    } else if (parser_sees(parser, "CAST (")) {
        parser_take(parser);
        parser_open_call(parser);
        expr->kind = AST_CAST;
        ast_expr_add(parser, expr, parse_expr(parser));
        parser_expect(parser, "AS");
        expr->type = parse_cast_type(parser);
        parser_expect(parser, ")");
    } else if (standard &&
               (string_follows || dialect_has(parser->dialect, INTERVAL_TAKES_EXPRESSION)) &&
               parser_accept(parser, "INTERVAL")) {
        parse_interval(parser, expr);
    } else if (standard && parser_accept(parser, "ROW (")) {
        expr->kind = AST_ROW;
        expr->keyword = parser_span_from(parser, expr->span.start);
        ast_expr_add_list(parser, expr);
        parser_expect(parser, ")");
        if (expr->args.count == 1)
            parser_restrict(parser, expr->keyword, ON_POSTGRES, N_("has no row of one value"),
                            NULL);
    } else if (parser_accept(parser, "ARRAY [")) {
        expr->kind = AST_ARRAY;
        parser_restrict(parser, parser_span_from(parser, expr->span.start), ON_POSTGRES,
                        N_("has no arrays"), NULL);
        if (!parser_sees(parser, "]"))
            ast_expr_add_list(parser, expr);
        parser_expect(parser, "]");
    } else if (dialect_has(parser->dialect, HAS_ARRAYS) && parser_sees(parser, "ARRAY (")) {
        parser_take(parser);
        expr->kind = AST_ARRAY;
        expr->query = parse_subquery(parser);
    } else {
        return false;
    }
    return true;
}

AstExpr *parse_primary(Parser *parser) {
    AstExpr *expr = parse_literal(parser);
    if (expr)
        return expr;
    const Token *token = parser_peek(parser, 0);
    if (token_is(token, "("))
        return parse_bracketed(parser);
    if (token_is(token, "@") && dialect_has(parser->dialect, USER_VARIABLES))
        parser_fail(parser, ERROR_UNMODELLED, token->span, _("variables are not modelled"));
    bool typed = sees_typed_literal(parser);
    if (!typed && parser_sees_call(parser))
        return parse_call(parser);
    expr = ast_expr_new(parser, AST_COLUMN, token->span.start);
    if (typed)
        parse_typed_literal(parser, expr);
    else if (!parse_keyword_form(parser, expr))
        parse_column(parser, expr);
    return ast_expr_finish(parser, expr);
}

/* The lexer takes the colon of [1:2] or [a:b] for the start of a parameter. */
static bool accept_colon(Parser *parser) {
    Token *token = (Token *)parser_peek(parser, 0);
    if (token->kind != TOKEN_PARAMETER || *token->text != ':')
        return parser_accept(parser, ":");
    token->text++;
    token->span.start++;
    token->kind = token->text[strspn(token->text, G_CSET_DIGITS)] ? TOKEN_WORD : TOKEN_NUMBER;
    return true;
}

static bool sees_colon(const Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    return token->kind != TOKEN_STRING && token->kind != TOKEN_QUOTED_NAME && *token->text == ':';
}

/* A bound that is left out is the furthest that any array has. */
static AstExpr *parse_bound(Parser *parser, const char *furthest) {
    if (!sees_colon(parser) && !parser_sees(parser, "]"))
        return parse_expr(parser);
    return ARENA_MAKE(parser->arena, AstExpr, AST_NUMBER, parser_peek(parser, 0)->span,
                      .text = furthest);
}

/* subscript: '[' (expr | [expr] ':' [expr]) ']' */
AstExpr *parse_subscripts(Parser *parser, AstExpr *operand) {
    bool may_have_one = operand->bracketed || operand->kind == AST_COLUMN ||
                        operand->kind == AST_PARAMETER || operand->kind == AST_SUBQUERY;
    if (!dialect_has(parser->dialect, HAS_ARRAYS) || !may_have_one || !parser_sees(parser, "["))
        return operand;
    AstExpr *call = ast_expr_new(parser, AST_CALL, operand->span.start);
    call->name = (Name){"op subscript", parser_take(parser)->span};
    ast_expr_add(parser, call, operand);
    ast_expr_add(parser, call,
                 sees_colon(parser) ? parse_bound(parser, "-2147483648") : parse_expr(parser));
    if (accept_colon(parser)) {
        call->name.text = "op slice";
        ast_expr_add(parser, call, parse_bound(parser, "2147483647"));
    }
    parser_expect(parser, "]");
    return ast_expr_finish(parser, call);
}
