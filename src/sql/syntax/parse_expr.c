/* Expressions, by precedence climbing over one table of the dialects' operators. */
#include "sql/syntax/parser.h"

#include <stdlib.h>

/* From loosest to tightest. NONE: the dialect has no such operator. */
typedef enum {
    NONE,
    OR,
    XOR,
    AND,
    NOT,
    TEST,
    ORDERING,
    MEMBERSHIP,
    BIT_OR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    TIGHT,
    COLLATE,
    SIGN,
    CAST,
} Precedence;

typedef struct Operator Operator;
typedef void Finish(Parser *parser, AstExpr *expr, Precedence tighter);

struct Operator {
    const char *phrase;
    Precedence sqlite;
    Precedence postgres;
    Precedence mysql;
    AstExprKind kind;
    const char *meaning;
    Finish *finish; /* reads what follows the operator */
    bool negated;
};

static AstExpr *parse_above(Parser *parser, Precedence loosest);

AstExpr *ast_expr_new(Parser *parser, AstExprKind kind, int start) {
    AstExpr *expr = ARENA_MAKE(parser->arena, AstExpr, kind, .span.start = start);
    LIST_PUSH(parser->arena, &parser->statement->exprs, expr);
    return expr;
}

void ast_expr_add(Parser *parser, AstExpr *expr, AstExpr *argument) {
    LIST_PUSH(parser->arena, &expr->args, argument);
}

AstExpr *ast_expr_finish(Parser *parser, AstExpr *expr) {
    expr->span = parser_span_from(parser, expr->span.start);
    return expr;
}

static void add_list(Parser *parser, AstExpr *expr) {
    AstExprList list = parse_expr_list(parser);
    LIST_APPEND(parser->arena, &expr->args, list);
}

AstQuery *parse_subquery(Parser *parser) {
    parser_expect(parser, "(");
    AstQuery *query = parse_query(parser);
    parser_expect(parser, ")");
    return query;
}

static void finish_binary(Parser *parser, AstExpr *expr, Precedence tighter) {
    ast_expr_add(parser, expr, parse_above(parser, tighter));
}

/* comparison: expr op (expr | (ANY | SOME | ALL) '(' (query | expr) ')') */
static void finish_comparison(Parser *parser, AstExpr *expr, Precedence tighter) {
    int quantifier = parser_choose(parser, "ALL (|ANY (|SOME (");
    if (quantifier < 0) {
        finish_binary(parser, expr, tighter);
        return;
    }
    expr->kind = AST_QUANTIFIED;
    expr->all = quantifier == 0;
    if (parser_sees_query(parser, 0))
        expr->query = parse_query(parser);
    else
        ast_expr_add(parser, expr, parse_expr(parser));
    parser_expect(parser, ")");
}

/* is: expr IS [NOT] (TRUE | FALSE | UNKNOWN | expr) */
static void finish_is(Parser *parser, AstExpr *expr, Precedence tighter) {
    static const char *const TRUTHS[] = {"true", "false", "unknown"};
    /* In SQLite the right side is any operand: `x IS NULL + 1` is `x IS (NULL + 1)`. */
    AstExpr *right =
        parse_above(parser, dialect_has(parser->dialect, IS_TAKES_ANY_OPERAND) ? tighter : CAST);
    bool is_word = right->kind == AST_COLUMN && !right->table.text && !right->name.quote;
    const char *const *truth =
        TABLE_FIND(word, TRUTHS, is_word && g_ascii_strcasecmp(right->name.text, *word) == 0);
    if (truth) {
        expr->kind = AST_TRUTH;
        expr->text = *truth;
    } else {
        ast_expr_add(parser, expr, right);
    }
}

static void finish_null_test(Parser *parser, AstExpr *expr, G_GNUC_UNUSED Precedence tighter) {
    AstExpr *null = ast_expr_new(parser, AST_NULL, expr->keyword.start);
    ast_expr_add(parser, expr, ast_expr_finish(parser, null));
}

/* between: expr [NOT] BETWEEN expr AND expr */
static void finish_between(Parser *parser, AstExpr *expr, Precedence tighter) {
    if (parser_sees(parser, "SYMMETRIC") && dialect_has(parser->dialect, BETWEEN_SYMMETRIC))
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span,
                    "BETWEEN SYMMETRIC is not modelled");
    ast_expr_add(parser, expr, parse_above(parser, TEST));
    parser_expect(parser, "AND");
    ast_expr_add(parser, expr, parse_above(parser, tighter));
}

/* in: expr [NOT] IN '(' (query | [expr (',' expr)*]) ')' */
static void finish_in(Parser *parser, AstExpr *expr, G_GNUC_UNUSED Precedence tighter) {
    parser_expect(parser, "(");
    if (parser_sees_query(parser, 0)) {
        expr->kind = AST_QUANTIFIED;
        expr->query = parse_query(parser);
    } else if (!parser_sees(parser, ")")) {
        add_list(parser, expr);
    }
    parser_expect(parser, ")");
}

/* pattern: expr [NOT] LIKE expr [ESCAPE expr] */
static void finish_pattern(Parser *parser, AstExpr *expr, Precedence tighter) {
    if (parser_sees_any(parser, "ANY (|ALL ("))
        parser_fail(parser, ERROR_UNMODELLED, expr->keyword,
                    "matching a list of patterns is not modelled");
    finish_binary(parser, expr, tighter);
    if (parser_accept(parser, "ESCAPE"))
        finish_binary(parser, expr, tighter);
}

static void finish_collate(Parser *parser, AstExpr *expr, G_GNUC_UNUSED Precedence tighter) {
    expr->name = parse_qualified_name(parser, "a collation", &(Name){0});
}

static void finish_cast(Parser *parser, AstExpr *expr, G_GNUC_UNUSED Precedence tighter) {
    AstType type = parse_type(parser);
    expr->type = arena_copy(parser->arena, &type, sizeof type);
}

/* The first that fits is taken, so longer phrases come before their beginnings. */
static const Operator OPERATORS[] = {
    {"OR", OR, OR, OR, AST_BINARY, "or", finish_binary},
    {"||", NONE, NONE, OR, AST_BINARY, "or", finish_binary},
    {"XOR", NONE, NONE, XOR, AST_BINARY, "xor", finish_binary},
    {"AND", AND, AND, AND, AST_BINARY, "and", finish_binary},
    {"&&", NONE, NONE, AND, AST_BINARY, "and", finish_binary},

    {"=", TEST, ORDERING, TEST, AST_BINARY, "=", finish_comparison},
    {"==", TEST, NONE, NONE, AST_BINARY, "=", finish_comparison},
    {"<>", TEST, ORDERING, TEST, AST_BINARY, "<>", finish_comparison},
    {"!=", TEST, ORDERING, TEST, AST_BINARY, "<>", finish_comparison},
    {"<", ORDERING, ORDERING, TEST, AST_BINARY, "<", finish_comparison},
    {"<=", ORDERING, ORDERING, TEST, AST_BINARY, "<=", finish_comparison},
    {">", ORDERING, ORDERING, TEST, AST_BINARY, ">", finish_comparison},
    {">=", ORDERING, ORDERING, TEST, AST_BINARY, ">=", finish_comparison},

    {"<=>", NONE, NONE, TEST, AST_BINARY, "is", finish_binary},
    {"IS NOT DISTINCT FROM", TEST, TEST, TEST, AST_BINARY, "is", finish_binary},
    {"IS DISTINCT FROM", TEST, TEST, TEST, AST_BINARY, "is", finish_binary, true},
    {"IS NOT", TEST, TEST, TEST, AST_BINARY, "is", finish_is, true},
    {"IS", TEST, TEST, TEST, AST_BINARY, "is", finish_is},
    {"ISNULL", TEST, TEST, NONE, AST_BINARY, "is", finish_null_test},
    {"NOTNULL", TEST, TEST, NONE, AST_BINARY, "is", finish_null_test, true},
    {"NOT NULL", TEST, NONE, NONE, AST_BINARY, "is", finish_null_test, true},

    {"BETWEEN", TEST, MEMBERSHIP, MEMBERSHIP, AST_BETWEEN, NULL, finish_between},
    {"NOT BETWEEN", TEST, MEMBERSHIP, MEMBERSHIP, AST_BETWEEN, NULL, finish_between, true},
    {"IN", TEST, MEMBERSHIP, MEMBERSHIP, AST_IN_LIST, "=", finish_in},
    {"NOT IN", TEST, MEMBERSHIP, MEMBERSHIP, AST_IN_LIST, "=", finish_in, true},
    {"LIKE", TEST, MEMBERSHIP, MEMBERSHIP, AST_PATTERN, "like", finish_pattern},
    {"NOT LIKE", TEST, MEMBERSHIP, MEMBERSHIP, AST_PATTERN, "like", finish_pattern, true},
    {"ILIKE", NONE, MEMBERSHIP, NONE, AST_PATTERN, "ilike", finish_pattern},
    {"NOT ILIKE", NONE, MEMBERSHIP, NONE, AST_PATTERN, "ilike", finish_pattern, true},
    {"~~", NONE, BIT_OR, NONE, AST_PATTERN, "like", finish_pattern},
    {"!~~", NONE, BIT_OR, NONE, AST_PATTERN, "like", finish_pattern, true},
    {"~~*", NONE, BIT_OR, NONE, AST_PATTERN, "ilike", finish_pattern},
    {"!~~*", NONE, BIT_OR, NONE, AST_PATTERN, "ilike", finish_pattern, true},
    {"GLOB", TEST, NONE, NONE, AST_PATTERN, "glob", finish_pattern},
    {"NOT GLOB", TEST, NONE, NONE, AST_PATTERN, "glob", finish_pattern, true},
    {"REGEXP", TEST, NONE, MEMBERSHIP, AST_PATTERN, "regexp", finish_pattern},
    {"NOT REGEXP", TEST, NONE, MEMBERSHIP, AST_PATTERN, "regexp", finish_pattern, true},
    {"RLIKE", NONE, NONE, MEMBERSHIP, AST_PATTERN, "regexp", finish_pattern},
    {"NOT RLIKE", NONE, NONE, MEMBERSHIP, AST_PATTERN, "regexp", finish_pattern, true},
    {"SIMILAR TO", NONE, MEMBERSHIP, NONE, AST_PATTERN, "regexp", finish_pattern},
    {"NOT SIMILAR TO", NONE, MEMBERSHIP, NONE, AST_PATTERN, "regexp", finish_pattern, true},
    {"~", NONE, BIT_OR, NONE, AST_PATTERN, "regexp", finish_pattern},
    {"!~", NONE, BIT_OR, NONE, AST_PATTERN, "regexp", finish_pattern, true},
    {"~*", NONE, BIT_OR, NONE, AST_PATTERN, "regexp", finish_pattern},
    {"!~*", NONE, BIT_OR, NONE, AST_PATTERN, "regexp", finish_pattern, true},

    {"|", BIT_OR, BIT_OR, BIT_OR, AST_BINARY, "|", finish_binary},
    {"&", BIT_OR, BIT_OR, BIT_AND, AST_BINARY, "&", finish_binary},
    {"<<", BIT_OR, BIT_OR, SHIFT, AST_BINARY, "<<", finish_binary},
    {">>", BIT_OR, BIT_OR, SHIFT, AST_BINARY, ">>", finish_binary},
    {"#", NONE, BIT_OR, NONE, AST_BINARY, "#", finish_binary},
    {"||", TIGHT, BIT_OR, NONE, AST_BINARY, "||", finish_binary},
    {"->", TIGHT, BIT_OR, TIGHT, AST_BINARY, "->", finish_binary},
    {"->>", TIGHT, BIT_OR, TIGHT, AST_BINARY, "->>", finish_binary},
    {"@>", NONE, BIT_OR, NONE, AST_BINARY, "@>", finish_binary},
    {"<@", NONE, BIT_OR, NONE, AST_BINARY, "<@", finish_binary},
    {"&&", NONE, BIT_OR, NONE, AST_BINARY, "&&", finish_binary},
    {"AT TIME ZONE", NONE, TIGHT, NONE, AST_BINARY, "AT TIME ZONE", finish_binary},
    {"+", SUM, SUM, SUM, AST_BINARY, "+", finish_binary},
    {"-", SUM, SUM, SUM, AST_BINARY, "-", finish_binary},
    {"*", PRODUCT, PRODUCT, PRODUCT, AST_BINARY, "*", finish_binary},
    {"/", PRODUCT, PRODUCT, PRODUCT, AST_BINARY, "/", finish_binary},
    {"%", PRODUCT, PRODUCT, PRODUCT, AST_BINARY, "%", finish_binary},
    {"MOD", NONE, NONE, PRODUCT, AST_BINARY, "%", finish_binary},
    {"DIV", NONE, NONE, PRODUCT, AST_BINARY, "div", finish_binary},
    {"^", NONE, TIGHT, TIGHT, AST_BINARY, "^", finish_binary},
    {"COLLATE", COLLATE, COLLATE, CAST, AST_COLLATE, NULL, finish_collate},
    {"::", NONE, CAST, NONE, AST_CAST, NULL, finish_cast},
};

static Precedence precedence_of(const Operator *op, const Dialect *dialect) {
    switch (dialect->id) {
    case SQLITE:
        return op->sqlite;
    case POSTGRES:
        return op->postgres;
    case MYSQL:
        return op->mysql;
    }
    g_assert_not_reached();
}

static const Operator *operator_here(const Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    char initial = g_ascii_toupper(token->text[0]);
    return TABLE_FIND(op, OPERATORS,
                      op->phrase[0] == initial && precedence_of(op, parser->dialect) != NONE &&
                          (token->kind == TOKEN_SYMBOL ? token_is(token, op->phrase)
                                                       : parser_sees(parser, op->phrase)));
}

/* As in SQLite, a bare ? takes the number after the highest that any parameter has so far. */
static const char *name_parameter(Parser *parser, const char *text) {
    if (strcmp(text, "?") == 0)
        text = arena_printf(parser->arena, "?%d", parser->last_parameter + 1);
    if (text_list_has(parser->parameter_names, text))
        return text;
    LIST_PUSH(parser->arena, &parser->parameter_names, text);
    parser_limit(parser, parser->parameter_names.count, LIMIT_COLUMNS, "parameters");
    long number =
        text[0] == '?' ? MIN(strtol(text + 1, NULL, 10), G_MAXINT16) : parser->last_parameter + 1;
    parser->last_parameter = MAX(parser->last_parameter, (int)number);
    return text;
}

/* MySQL joins strings that stand side by side. */
static const char *join_strings(Parser *parser, const char *first) {
    g_autoptr(GString) text = g_string_new(first);
    while (parser_peek(parser, 0)->kind == TOKEN_STRING)
        g_string_append(text, parser_take(parser)->text);
    return arena_strdup(parser->arena, text->str);
}

static AstExpr *parse_literal(Parser *parser, AstExprKind kind) {
    AstExpr *expr = ast_expr_new(parser, kind, parser_offset(parser));
    expr->text = parser_take(parser)->text;
    if (kind == AST_PARAMETER)
        expr->text = name_parameter(parser, expr->text);
    if (kind == AST_STRING && dialect_has(parser->dialect, ADJACENT_STRINGS_JOIN))
        expr->text = join_strings(parser, expr->text);
    return ast_expr_finish(parser, expr);
}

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
    static const char *const UNITS[] = {"second", "minute", "hour",    "day",
                                        "week",   "month",  "quarter", "year"};
    expr->kind = AST_INTERVAL;
    bool computed = dialect_has(parser->dialect, INTERVAL_TAKES_EXPRESSION);
    ast_expr_add(parser, expr, computed ? parse_expr(parser) : parse_literal(parser, AST_STRING));
    int unit = parser_choose(parser, "SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR");
    if (unit >= 0)
        expr->text = UNITS[unit];
    else if (computed)
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span,
                    "this unit of an interval is not modelled");
}

/* column: [[schema '.'] table '.'] (name | '*') */
static void parse_column(Parser *parser, AstExpr *expr) {
    expr->kind = AST_COLUMN;
    expr->name = parse_name(parser, "an expression");
    while (expr->kind == AST_COLUMN && parser_accept(parser, ".")) {
        expr->table = expr->name;
        if (parser_accept(parser, "*"))
            expr->kind = AST_STAR;
        else
            expr->name = parse_any_name(parser, "a column name");
    }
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
    if (parser_accept(parser, ",")) {
        AstExpr *first = expr;
        expr = ast_expr_new(parser, AST_ROW, start);
        ast_expr_add(parser, expr, first);
        add_list(parser, expr);
    }
    parser_expect(parser, ")");
    expr->span.start = start;
    return ast_expr_finish(parser, expr);
}

/* The forms that start with a keyword. False if there is none here. */
static bool parse_keyword_form(Parser *parser, AstExpr *expr) {
    bool standard = dialect_has(parser->dialect, STANDARD_CONSTRUCTORS);
    bool string_follows = parser_peek(parser, 1)->kind == TOKEN_STRING;
    if (parser_accept(parser, "NULL")) {
        expr->kind = AST_NULL;
    } else if (parser_accept(parser, "CASE")) {
        parse_case(parser, expr);
    } else if (parser_accept(parser, "EXISTS")) {
        expr->kind = AST_EXISTS;
        expr->query = parse_subquery(parser);
    } else if (parser_accept(parser, "CAST (")) {
        expr->kind = AST_CAST;
        ast_expr_add(parser, expr, parse_expr(parser));
        parser_expect(parser, "AS");
        finish_cast(parser, expr, NONE);
        parser_expect(parser, ")");
    } else if (standard && string_follows && parser_sees_any(parser, "DATE|TIME|TIMESTAMP")) {
        expr->kind = AST_CAST;
        finish_cast(parser, expr, NONE);
        if (dialect_has(parser->dialect, TIMESTAMP_LITERAL_IS_DATETIME) &&
            strcmp(expr->type->name, "timestamp") == 0)
            expr->type->name = "datetime";
        ast_expr_add(parser, expr, parse_literal(parser, AST_STRING));
    } else if (standard &&
               (string_follows || dialect_has(parser->dialect, INTERVAL_TAKES_EXPRESSION)) &&
               parser_accept(parser, "INTERVAL")) {
        parse_interval(parser, expr);
    } else if (standard && parser_accept(parser, "ROW (")) {
        expr->kind = AST_ROW;
        add_list(parser, expr);
        parser_expect(parser, ")");
    } else if (parser_accept(parser, "ARRAY [")) {
        expr->kind = AST_ARRAY;
        add_list(parser, expr);
        parser_expect(parser, "]");
    } else {
        return false;
    }
    return true;
}

static bool sees_call(const Parser *parser) {
    if (parser_sees_any(parser, "CURRENT_DATE|CURRENT_TIME|CURRENT_TIMESTAMP|LOCALTIMESTAMP"))
        return true;
    if (parser_sees_any(parser, "LEFT (|RIGHT (|LIKE (|PG_CATALOG ."))
        return true;
    return parser_sees_name(parser) && token_is(parser_peek(parser, 1), "(") &&
           !parser_sees_any(parser, "CAST|ROW|INTERVAL");
}

static AstExpr *parse_primary(Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    /* MySQL may name a string's character set, as in _utf8mb4'text'. */
    if (dialect_has(parser->dialect, CHARSET_INTRODUCERS) && token->kind == TOKEN_WORD &&
        g_str_has_prefix(token->text, "_utf8") && parser_peek(parser, 1)->kind == TOKEN_STRING)
        token = parser_take(parser) + 1;
    switch (token->kind) {
    case TOKEN_NUMBER:
        return parse_literal(parser, AST_NUMBER);
    case TOKEN_STRING:
        return parse_literal(parser, AST_STRING);
    case TOKEN_BLOB:
        return parse_literal(parser, AST_BLOB);
    case TOKEN_PARAMETER:
        return parse_literal(parser, AST_PARAMETER);
    default:
        break;
    }
    if (token_is(token, "("))
        return parse_bracketed(parser);
    if (token_is(token, "@"))
        parser_fail(parser, ERROR_UNMODELLED, token->span, "variables are not modelled");
    if (sees_call(parser))
        return parse_call(parser);
    AstExpr *expr = ast_expr_new(parser, AST_COLUMN, token->span.start);
    if (!parse_keyword_form(parser, expr))
        parse_column(parser, expr);
    return ast_expr_finish(parser, expr);
}

/* unary: (NOT | '!' | '-' | '+' | '~' | BINARY) expr | primary */
static AstExpr *parse_unary(Parser *parser) {
    static const char *const MEANINGS[] = {"not", "-", "+", "~", "not", NULL};
    int start = parser_offset(parser);
    int prefix =
        parser_choose(parser, dialect_has(parser->dialect, C_LOGIC_OPERATORS) ? "NOT|-|+|~|!|BINARY"
                                                                              : "NOT|-|+|~");
    if (prefix < 0)
        return parse_primary(parser);
    AstExpr *expr = ast_expr_new(parser, MEANINGS[prefix] ? AST_UNARY : AST_COLLATE, start);
    expr->text = MEANINGS[prefix];
    expr->keyword = parser_span_from(parser, start);
    if (expr->kind == AST_COLLATE)
        expr->name = (Name){"binary", expr->keyword};
    /* PostgreSQL's ~ is an ordinary operator, looser than arithmetic. */
    bool loose = prefix == 3 && dialect_has(parser->dialect, TILDE_OPERATORS);
    ast_expr_add(parser, expr, parse_above(parser, prefix == 0 ? NOT : loose ? SUM : SIGN));
    return ast_expr_finish(parser, expr);
}

/* A chain of operators takes no stack here, but makes a tree that others walk by recursion. */
static void grow(Parser *parser) {
    parser_limit(parser, parser->height++, LIMIT_HEIGHT, "operators stacked on each other");
}

/* An expression whose operators bind at least as tightly as `loosest`. */
static AstExpr *parse_above(Parser *parser, Precedence loosest) {
    parser_descend(parser);
    int tallest_sibling = parser->height;
    parser->height = 0;
    AstExpr *left = parse_unary(parser);
    grow(parser);
    const Operator *op = NULL;
    while ((op = operator_here(parser)) && precedence_of(op, parser->dialect) >= loosest) {
        AstExpr *expr = ast_expr_new(parser, op->kind, left->span.start);
        int start = parser_offset(parser);
        parser_expect(parser, op->phrase);
        expr->keyword = parser_span_from(parser, start);
        expr->text = op->meaning;
        expr->negated = op->negated;
        ast_expr_add(parser, expr, left);
        op->finish(parser, expr, precedence_of(op, parser->dialect) + 1);
        left = ast_expr_finish(parser, expr);
        grow(parser);
    }
    parser->height = MAX(parser->height, tallest_sibling);
    parser_ascend(parser);
    return left;
}

AstExpr *parse_expr(Parser *parser) {
    return parse_above(parser, OR);
}

AstExpr *parse_arithmetic(Parser *parser) {
    return parse_above(parser, BIT_OR);
}

AstExprList parse_expr_list(Parser *parser) {
    AstExprList list = {0};
    do
        LIST_PUSH(parser->arena, &list, parse_expr(parser));
    while (parser_accept(parser, ","));
    return list;
}
