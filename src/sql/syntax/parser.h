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
    int height;     /* of the tallest expression so far inside the one being read */
    int item_depth; /* `depth` at the top of the column being read, or 0 */
    int open_joins; /* of this FROM, that still wait for their ON */
    bool takes_writes;
    bool in_upsert; /* after ON DUPLICATE KEY UPDATE, where VALUES is a function */
    ParameterNames parameters;
    AstStatement *statement;
    const AstExpr *call; /* the innermost whose arguments are being read */

    /* In a script, `tokens` are those of one statement at a time. */
    Lexer *lexer;
    Arena *scratch;
} Parser;

typedef enum {
    NAME_PLAIN,
    NAME_AT_DOT, /* where no keyword could be meant */
    NAME_LABEL,  /* of a column of the result, after AS */
    NAME_BARE_LABEL,
} NamePlace;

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
/* It translates `wanted`, so mark that with N_. */
void parser_fail_expecting(Parser *parser, const char *wanted);

/* Records that only these servers take what was read. The rest is as in a Restriction. */
void parser_restrict(Parser *parser, Span span, unsigned releases, const char *complaint,
                     const char *hint);

/* As parser_choose, for phrases that only these servers have. */
int parser_choose_on(Parser *parser, unsigned releases, const char *phrases);

/* Fails if there are more of `what` than the limit. */
void parser_limit(Parser *parser, int count, int limit, const char *what);

/* Guards the stack: each rule that can recur calls these around its work. */
void parser_descend(Parser *parser);
void parser_ascend(Parser *parser);

/* In MySQL, one in double quotes too. */
bool parser_sees_string(const Parser *parser, int ahead);

/* `wanted` says what the name is for. */
Name parse_name(Parser *parser, const char *wanted);

/* Also takes a reserved word or a string, for places where nothing else could be meant. */
Name parse_any_name(Parser *parser, const char *wanted);
Name parse_qualified_name(Parser *parser, const char *wanted, Name *qualifier);

/* As parse_any_name, and records which servers take it there. */
Name parse_name_at(Parser *parser, const char *wanted, NamePlace place);
NameList parse_name_list(Parser *parser);

/* keyword.c */
bool parser_sees_name(const Parser *parser);

/* Whether a word here, even a reserved one, would name the column before it. */
bool parser_sees_label(const Parser *parser);

/* Records which servers take the token for a name there. */
void parser_restrict_name(Parser *parser, const Token *token, NamePlace place);

/* parse_unmodelled.c */

/* Where the grammar has no way on: fails as ERROR_UNMODELLED if a server's may have one. */
void parser_fail_if_unmodelled(Parser *parser);

/* parse_expr.c */
AstExpr *parse_expr(Parser *parser);
AstExpr *parse_arithmetic(Parser *parser);
AstExprList parse_expr_list(Parser *parser);
AstExpr *ast_expr_new(Parser *parser, AstExprKind kind, int start);
void ast_expr_add(Parser *parser, AstExpr *expr, AstExpr *argument);
void ast_expr_add_list(Parser *parser, AstExpr *expr);
AstExpr *ast_expr_finish(Parser *parser, AstExpr *expr);

/* parse_primary.c */
AstExpr *parse_primary(Parser *parser);

/* The operand itself if no subscript follows it. */
AstExpr *parse_subscripts(Parser *parser, AstExpr *operand);

/* parse_literal.c */

/* NULL if there is no literal or parameter here. */
AstExpr *parse_literal(Parser *parser);
AstExpr *parse_string(Parser *parser);

/* parse_call.c */
bool parser_sees_call(const Parser *parser);

/* Whether the word here calls a function with no brackets, as CURRENT_DATE does. */
bool parser_sees_bare_call(const Parser *parser);
bool word_is_time_unit(const char *word);

/* Takes the bracket after a function's name. */
void parser_open_call(Parser *parser);
AstExpr *parse_call(Parser *parser);
AstWindow *parse_window(Parser *parser);

/* parse_type.c */
bool word_starts_type(const char *word);
AstType parse_type(Parser *parser);
AstType *parse_cast_type(Parser *parser);

/* parse_from.c */
AstFrom *ast_from_new(Parser *parser, AstFromKind kind, int start);
AstFrom *parse_from(Parser *parser);

/* parse_limit.c */

/* LIMIT, OFFSET, FETCH and FOR UPDATE. */
void parse_limits(Parser *parser, AstQuery *query);

/* parse_write.c */

bool parser_sees_write(const Parser *parser);
bool parser_sees_upsert(const Parser *parser);
AstQuery *parse_write_statement(Parser *parser);

/* parse_query.c */

AstQuery *ast_query_new(Parser *parser, AstQueryKind kind, int start);
AstItem parse_item(Parser *parser);
bool parser_sees_query(const Parser *parser, int ahead);
AstQuery *parse_query(Parser *parser);
AstQuery *parse_query_or_write(Parser *parser);
AstQuery *parse_subquery(Parser *parser);
AstOrder parse_order_by(Parser *parser);

/* Absent if there is none. `place` is NAME_PLAIN for a table, and NAME_LABEL for a column. */
Name parse_alias(Parser *parser, NamePlace place);
