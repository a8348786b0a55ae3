/* Expressions, by precedence climbing over one table of the dialects' operators. */
#include "base/language.h"
#include "sql/syntax/parser.h"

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

void ast_expr_add_list(Parser *parser, AstExpr *expr) {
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
    if (parser_sees_query(parser, 0)) {
        expr->query = parse_query(parser);
    } else {
        ast_expr_add(parser, expr, parse_expr(parser));
        parser_restrict(parser, expr->args.items[1]->span, ON_POSTGRES,
                        N_("takes only a subquery after ANY or ALL"), NULL);
    }
    parser_expect(parser, ")");
}

/* is: expr IS [NOT] (NULL | TRUE | FALSE | UNKNOWN | expr) */
static void finish_is(Parser *parser, AstExpr *expr, Precedence tighter) {
    static const char *const TRUTHS[] = {"true", "false", "unknown"};
    if (dialect_has(parser->dialect, IS_TESTS_FORMS) &&
        parser_sees_any(parser, "JSON|DOCUMENT|NORMALIZED|NFC|NFD|NFKC|NFKD"))
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span,
                    _("this test is not modelled"));
    /* In SQLite the right side is any operand: `x IS NULL + 1` is `x IS (NULL + 1)`. */
    AstExpr *right = parse_above(
        parser, dialect_has(parser->dialect, IS_TAKES_ANY_OPERAND) ? tighter : CAST + 1);
    bool is_word = right->kind == AST_COLUMN && !right->table.text && !right->name.quote;
    const char *const *truth =
        TABLE_FIND(word, TRUTHS, is_word && g_ascii_strcasecmp(right->name.text, *word) == 0);
    if (right->bracketed || (!truth && right->kind != AST_NULL))
        parser_restrict(parser, right->span, ON_NONE,
                        N_("takes only NULL, TRUE, FALSE or UNKNOWN after IS"),
                        N_("values are compared with ="));
    if (truth) {
        expr->kind = AST_TRUTH;
        expr->text = *truth;
    } else {
        ast_expr_add(parser, expr, right);
    }
}

static void finish_distinct(Parser *parser, AstExpr *expr, Precedence tighter) {
    parser_restrict(parser, expr->keyword, ON_POSTGRES, N_("has no IS DISTINCT FROM"),
                    N_("`a <=> b` means `a IS NOT DISTINCT FROM b`"));
    finish_binary(parser, expr, tighter);
}

static void finish_null_test(Parser *parser, AstExpr *expr, G_GNUC_UNUSED Precedence tighter) {
    AstExpr *null = ast_expr_new(parser, AST_NULL, expr->keyword.start);
    ast_expr_add(parser, expr, ast_expr_finish(parser, null));
}

/* between: expr [NOT] BETWEEN expr AND expr */
static void finish_between(Parser *parser, AstExpr *expr, Precedence tighter) {
    if (parser_sees(parser, "SYMMETRIC") && dialect_has(parser->dialect, BETWEEN_SYMMETRIC))
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span,
                    _("BETWEEN SYMMETRIC is not modelled"));
    if (dialect_has(parser->dialect, BETWEEN_SYMMETRIC))
        parser_accept(parser, "ASYMMETRIC");
    ast_expr_add(parser, expr, parse_above(parser, TEST));
    parser_expect(parser, "AND");
    if (dialect_has(parser->dialect, BETWEEN_NESTS_RIGHT))
        tighter = MEMBERSHIP;
    ast_expr_add(parser, expr, parse_above(parser, tighter));
}

/* in: expr [NOT] IN '(' (query | [expr (',' expr)*]) ')' */
static void finish_in(Parser *parser, AstExpr *expr, G_GNUC_UNUSED Precedence tighter) {
    parser_expect(parser, "(");
    if (parser_sees_query(parser, 0)) {
        expr->kind = AST_QUANTIFIED;
        expr->query = parse_query(parser);
    } else if (parser_sees(parser, ")")) {
        parser_restrict(parser, expr->keyword, ON_NONE, N_("takes no empty list after IN"), NULL);
    } else {
        ast_expr_add_list(parser, expr);
    }
    parser_expect(parser, ")");
}

/* pattern: expr [NOT] LIKE expr [ESCAPE expr] */
static void finish_pattern(Parser *parser, AstExpr *expr, Precedence tighter) {
    if (dialect_has(parser->dialect, DEFINABLE_OPERATORS) &&
        parser_sees_any(parser, "ANY (|ALL (|SOME ("))
        parser_fail(parser, ERROR_UNMODELLED, expr->keyword,
                    _("matching a list of patterns is not modelled"));
    finish_binary(parser, expr, tighter);
    if (parser_accept(parser, "ESCAPE"))
        finish_binary(parser, expr, tighter);
}

/* The lexer parts ?| and ?& after the question mark. */
static void finish_key_test(Parser *parser, AstExpr *expr, Precedence tighter) {
    bool touches = parser_offset(parser) == expr->keyword.end;
    if (touches && (token_is(parser_peek(parser, 0), "|") || token_is(parser_peek(parser, 0), "&")))
        expr->text = *parser_take(parser)->text == '|' ? "?|" : "?&";
    expr->keyword = parser_span_from(parser, expr->keyword.start);
    finish_binary(parser, expr, tighter);
}

static void finish_collate(Parser *parser, AstExpr *expr, G_GNUC_UNUSED Precedence tighter) {
    do
        expr->name = parse_any_name(parser, N_("a collation"));
    while (parser_accept(parser, "."));
}

static void finish_cast(Parser *parser, AstExpr *expr, G_GNUC_UNUSED Precedence tighter) {
    expr->type = parse_cast_type(parser);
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
    {"IS NOT DISTINCT FROM", TEST, TEST, TEST, AST_BINARY, "is", finish_distinct},
    {"IS DISTINCT FROM", TEST, TEST, TEST, AST_BINARY, "is", finish_distinct, true},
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
    {"SIMILAR TO", NONE, MEMBERSHIP, NONE, AST_PATTERN, "similar", finish_pattern},
    {"NOT SIMILAR TO", NONE, MEMBERSHIP, NONE, AST_PATTERN, "similar", finish_pattern, true},
    {"~", NONE, BIT_OR, NONE, AST_PATTERN, "regexp", finish_pattern},
    {"!~", NONE, BIT_OR, NONE, AST_PATTERN, "regexp", finish_pattern, true},
    {"~*", NONE, BIT_OR, NONE, AST_PATTERN, "iregexp", finish_pattern},
    {"!~*", NONE, BIT_OR, NONE, AST_PATTERN, "iregexp", finish_pattern, true},

    {"|", BIT_OR, BIT_OR, BIT_OR, AST_BINARY, "|", finish_binary},
    {"&", BIT_OR, BIT_OR, BIT_AND, AST_BINARY, "&", finish_binary},
    {"<<", BIT_OR, BIT_OR, SHIFT, AST_BINARY, "<<", finish_binary},
    {">>", BIT_OR, BIT_OR, SHIFT, AST_BINARY, ">>", finish_binary},
    {"#", NONE, BIT_OR, NONE, AST_BINARY, "#", finish_binary},
    {"||", TIGHT, BIT_OR, NONE, AST_BINARY, "||", finish_binary},
    {"->", TIGHT, BIT_OR, TIGHT, AST_BINARY, "->", finish_binary},
    {"->>", TIGHT, BIT_OR, TIGHT, AST_BINARY, "->>", finish_binary},
    {"#>", NONE, BIT_OR, NONE, AST_BINARY, "#>", finish_binary},
    {"#>>", NONE, BIT_OR, NONE, AST_BINARY, "#>>", finish_binary},
    {"?", NONE, BIT_OR, NONE, AST_BINARY, "?", finish_key_test},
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

static const Operator *operator_here(Parser *parser) {
    Token *token = (Token *)parser_peek(parser, 0);
    /* After an operand, this is no parameter. */
    if (token->kind == TOKEN_PARAMETER && strcmp(token->text, "?") == 0 &&
        dialect_has(parser->dialect, DEFINABLE_OPERATORS))
        token->kind = TOKEN_SYMBOL;
    char initial = g_ascii_toupper(token->text[0]);
    return TABLE_FIND(op, OPERATORS,
                      op->phrase[0] == initial && precedence_of(op, parser->dialect) != NONE &&
                          (token->kind == TOKEN_SYMBOL ? token_is(token, op->phrase)
                                                       : parser_sees(parser, op->phrase)));
}

/* unary: (NOT | '!' | '-' | '+' | '~' | BINARY) expr | primary */
static AstExpr *parse_unary(Parser *parser, Precedence loosest) {
    static const char *const MEANINGS[] = {"not", "-", "+", "~", "not", NULL};
    int start = parser_offset(parser);
    int prefix =
        parser_choose(parser, dialect_has(parser->dialect, C_LOGIC_OPERATORS) ? "NOT|-|+|~|!|BINARY"
                                                                              : "NOT|-|+|~");
    if (prefix < 0)
        return parse_subscripts(parser, parse_primary(parser));
    AstExpr *expr = ast_expr_new(parser, MEANINGS[prefix] ? AST_UNARY : AST_COLLATE, start);
    expr->text = MEANINGS[prefix];
    expr->keyword = parser_span_from(parser, start);
    if (prefix == 0 && loosest > NOT)
        parser_restrict(parser, expr->keyword, ON_POSTGRES, N_("needs brackets around this NOT"),
                        NULL);
    if (expr->kind == AST_COLLATE)
        expr->name = (Name){"binary", expr->keyword};
    /* PostgreSQL's ~ is an ordinary operator, looser than arithmetic. */
    bool loose = prefix == 3 && dialect_has(parser->dialect, TILDE_OPERATORS);
    ast_expr_add(parser, expr, parse_above(parser, prefix == 0 ? NOT : loose ? SUM : SIGN));
    return ast_expr_finish(parser, expr);
}

/* A chain of operators takes no stack here, but makes a tree that others walk by recursion. */
static void grow(Parser *parser) {
    parser_limit(parser, parser->height++, LIMIT_HEIGHT, N_("operators stacked on each other"));
}

/* Whether an operand ends what the operator has read, rather than a bracket or a keyword. */
static bool ends_open(const Operator *op, const AstExpr *expr) {
    return expr->kind != AST_QUANTIFIED && op->finish != finish_in && op->finish != finish_is &&
           op->finish != finish_null_test;
}

/* The servers' grammars let only some tests follow each other without brackets. */
static unsigned chain_releases(const Parser *parser, const Operator *first, const AstExpr *left,
                               const Operator *second) {
    Precedence before = precedence_of(first, parser->dialect);
    Precedence after = precedence_of(second, parser->dialect);
    unsigned releases = ON_POSTGRES | ON_MYSQL;
    if (before < TEST || before > MEMBERSHIP || after < before)
        return releases;
    if (after == before && ends_open(first, left))
        releases &= ~ON_POSTGRES;
    if (after > MEMBERSHIP)
        releases &= ~ON_MYSQL;
    else if (after == MEMBERSHIP)
        releases &= before == TEST ? ~ON_MYSQL : ~ON_MYSQL_8;
    else if (left->kind == AST_TRUTH)
        releases &= ~ON_MYSQL_8;
    return releases;
}

/* An expression whose operators bind at least as tightly as `loosest`. */
static AstExpr *parse_above(Parser *parser, Precedence loosest) {
    parser_descend(parser);
    int tallest_sibling = parser->height;
    parser->height = 0;
    AstExpr *left = parse_unary(parser, loosest);
    grow(parser);
    const Operator *op = NULL;
    for (const Operator *previous = NULL;
         (op = operator_here(parser)) && precedence_of(op, parser->dialect) >= loosest;
         previous = op) {
        /* To PostgreSQL, `SELECT a like FROM t` has a column called like. */
        if (parser->depth == parser->item_depth && op->finish != finish_null_test &&
            parser_sees_label(parser))
            break;
        if (previous)
            parser_restrict(parser, left->span, chain_releases(parser, previous, left, op),
                            N_("needs brackets around this before another operator"), NULL);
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
