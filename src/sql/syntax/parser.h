/*
 * What the parser's files share.
 *
 * The first error moves the parser to the end of its input, where every rule finishes at once
 * with a node that nobody will read. So rules need no error checks, and never return NULL.
 */
#pragma once

#include "sql/syntax/lexer.h"
#include "sql/syntax/limit.h"
#include "sql/syntax/parse.h"

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    const Source *source;
    Error *error;
    TokenList tokens;
    int next;
    int depth;
    int height;         /* of the tallest expression so far inside the one being read */
    int last_parameter; /* the highest number that a parameter has taken */
    TextList parameter_names;
    AstStatement *statement;

    /* In a script, `tokens` are those of one statement at a time. */
    Lexer *lexer;
    Arena *scratch;
} Parser;

const Token *parser_peek(const Parser *parser, int ahead);
const Token *parser_take(Parser *parser);
int parser_offset(const Parser *parser);
Span parser_span_from(const Parser *parser, int start);

/* `phrase` is keywords or symbols with single spaces between them, as in "ORDER BY". */
bool parser_sees(const Parser *parser, const char *phrase);
bool parser_accept(Parser *parser, const char *phrase);
void parser_expect(Parser *parser, const char *phrase);

/* Accepts the first that fits of phrases parted by bars, as in "ROW|ROWS"; its index, or -1. */
int parser_choose(Parser *parser, const char *phrases);
bool parser_sees_any(const Parser *parser, const char *phrases);

/* Passes one token, or all of a bracketed group. */
void parser_skip(Parser *parser);

void parser_fail(Parser *parser, ErrorCode code, Span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void parser_fail_expecting(Parser *parser, const char *wanted);

/* Fails if there are more of `what` than the limit. */
void parser_limit(Parser *parser, int count, int limit, const char *what);

/* Guards the stack: each rule that can recur calls these around its work. */
void parser_descend(Parser *parser);
void parser_ascend(Parser *parser);

bool parser_sees_name(const Parser *parser);

/* `wanted` says what the name is for. */
Name parse_name(Parser *parser, const char *wanted);

/* Also takes a reserved word or a string, for places where nothing else could be meant. */
Name parse_any_name(Parser *parser, const char *wanted);
Name parse_qualified_name(Parser *parser, const char *wanted, Name *qualifier);
NameList parse_name_list(Parser *parser);

/* parse_expr.c */
AstExpr *parse_expr(Parser *parser);
AstExpr *parse_arithmetic(Parser *parser);
AstExprList parse_expr_list(Parser *parser);
AstExpr *ast_expr_new(Parser *parser, AstExprKind kind, int start);
void ast_expr_add(Parser *parser, AstExpr *expr, AstExpr *argument);
AstExpr *ast_expr_finish(Parser *parser, AstExpr *expr);

/* parse_call.c */
AstExpr *parse_call(Parser *parser);
AstWindow *parse_window(Parser *parser);
AstType parse_type(Parser *parser);

/* parse_query.c */
bool parser_sees_query(const Parser *parser, int ahead);
AstQuery *parse_query(Parser *parser);
AstQuery *parse_subquery(Parser *parser);
AstOrder parse_order_by(Parser *parser);
