/* What names a place in a draft can see. It works from the syntax alone, as binding has failed. */
#pragma once

#include "repair/tokens.h"

/* A table, view, CTE or subquery in a FROM clause. */
typedef struct {
    const AstFrom *from;
    const char *name;   /* its alias, or else its own; NULL for a subquery with no alias */
    const Table *table; /* NULL unless it is a table */
    TextList columns;
    int level; /* 0 in the innermost query, 1 in the one around it... */
} Relation;

typedef LIST(Relation) RelationList;

/* The innermost SELECT around a span, or the first of a compound. NULL if there is none. */
const AstQuery *sight_query(const Draft *draft, Span span);

/* The relations that a name at `span` can refer to, the innermost first. Needs the syntax. */
RelationList sight_relations(const Draft *draft, Span span);

/* The names of a query's columns; an empty text for one that has none. */
TextList sight_output(const Draft *draft, const AstQuery *query);

/* The first SELECT of a query. NULL if it starts with VALUES. */
const AstQuery *tree_first_select(const AstQuery *query);

const Relation *relation_named(RelationList relations, const char *name);

/* The relation that a column belongs to, or NULL. */
const Relation *relation_of(RelationList relations, const AstExpr *column);

/* The primary key, if that is one column; else NULL. */
const char *names_sole_key(const Table *table);

/* The schema's tables and views. */
TextList names_of_relations(const Draft *draft);

/* Those, and the columns of all its tables. */
TextList names_in_schema(const Draft *draft);

/* How to write a column so that it means this relation's. */
const char *relation_column(const Draft *draft, const Relation *relation, const char *column);

/* The item of the SELECT list that has this bare name for its alias, or NULL. */
const AstItem *tree_aliased_item(const AstQuery *query, const AstExpr *name);

/* The expression of which `expr` is an argument, or NULL. */
const AstExpr *tree_parent(const Draft *draft, const AstExpr *expr);

/* The text of an expression, in brackets if an operator beside it could split it. */
const char *tree_operand_text(const Draft *draft, const AstExpr *expr);

/* From the first of the items of a SELECT list to the last, with their aliases. */
Span tree_items_span(const AstQuery *query);
