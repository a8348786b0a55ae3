/* Where a query's clauses and their parts stand in its text. */
#pragma once

#include "sql/syntax/ast.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"

typedef enum {
    CLAUSE_SELECT,
    CLAUSE_FROM,
    CLAUSE_WHERE,
    CLAUSE_GROUP_BY,
    CLAUSE_HAVING,
    CLAUSE_WINDOW,
    CLAUSE_ORDER_BY,
    CLAUSE_LIMIT,
    CLAUSE_COUNT,
} Clause;

/* A query that is no plain SELECT has all its operands as CLAUSE_SELECT. */
typedef struct {
    /* Each with its keyword. An absent one is empty, where it would be. */
    Span clauses[CLAUSE_COUNT];
} Outline;

/* `tokens` are those of the statement. */
Outline outline_of(TokenList tokens, const AstQuery *query);

/* Such as "GROUP BY". */
const char *clause_keyword(Clause clause);

/* The index of the first token that ends after `offset`, or else of the TOKEN_END. */
int outline_token_after(TokenList tokens, int offset);

/* The first token that starts at `offset` or after it. */
const Token *outline_token_at(TokenList tokens, int offset);

typedef LIST(AstFrom *) AstFromList;

/* The tables and derived tables of a FROM clause, in order. NULL has none. */
AstFromList outline_tables(Arena *arena, AstFrom *from);

/* What the query calls the rows of one of those; no text if it has no name. */
Name outline_table_name(const AstFrom *table);

/* The operands of nested ANDs or ORs, as `connective` is "and" or "or". NULL has none. */
AstExprList outline_operands(Arena *arena, AstExpr *condition, const char *connective);

/* The expression and all its parts, but not those of its subqueries. */
AstExprList outline_nodes(Arena *arena, AstExpr *expr);

/* A call of an aggregate function with no OVER. */
bool outline_is_aggregate(const Dialect *dialect, const AstExpr *expr);

/* A column's name with its qualifier, but without the brackets that its own span includes. */
static inline Span outline_column_span(const AstExpr *column) {
    return span_join((column->table.text ? column->table : column->name).span, column->name.span);
}

static inline bool outline_is_operator(const AstExpr *expr, const char *meaning) {
    return expr->kind == AST_BINARY && g_str_equal(expr->text, meaning);
}

/* Whether an AND written beside the condition would take only a part of it. */
static inline bool outline_is_loose(const AstExpr *condition) {
    return (outline_is_operator(condition, "or") || outline_is_operator(condition, "xor")) &&
           condition->span.start == condition->args.items[0]->span.start;
}

/* The first SELECT or VALUES of a compound; else the query itself. */
const AstQuery *outline_first(const AstQuery *query);

/* The item that has this bare name for its alias, or NULL. */
const AstItem *outline_aliased(const AstSelect *select, const AstExpr *name);

/* Case does not matter, and NULL equals nothing. */
bool names_equal(const char *a, const char *b);

/* The name as the list spells it, or NULL. */
const char *names_find(TextList names, const char *name);
