/* Finding one's way in the syntax tree of a draft that parses, and among its schema's names. */
#pragma once

#include "diagnose/invalid/tokens.h"

/* The innermost SELECT around a span, or else the statement's first. NULL if there is none. */
const SelectScope *tree_scope(const Draft *draft, Span span);

/* What has the column, seen from where that stands; or NULL. */
const FromItem *tree_owner(const Draft *draft, const AstExpr *column);

/* The names of a query's columns; an empty text for one that has none. */
TextList tree_output(const Draft *draft, const AstQuery *query);

/* How to write a column so that it means this item's. */
const char *tree_qualify(const Draft *draft, const FromItem *item, const char *column);

/* The item of the SELECT list that has this bare name for its alias, or NULL. */
const AstItem *tree_aliased_item(const AstQuery *query, const AstExpr *name);

/* The expression of which `expr` is an argument, or NULL. */
const AstExpr *tree_parent(const Draft *draft, const AstExpr *expr);

/* The text of an expression, in brackets if an operator beside it could split it. */
const char *tree_operand_text(const Draft *draft, const AstExpr *expr);

/* From the first of the items of a SELECT list to the last, with their aliases. */
Span tree_items_span(const AstQuery *query);

/* The schema's tables and views. */
TextList names_of_relations(const Draft *draft);

/* Those, and the columns of all its tables. */
TextList names_in_schema(const Draft *draft);

/* If `key` is a foreign key of one column to `parent`, the column that it refers to; else NULL. */
const char *names_referenced(const AstConstraint *key, const CatalogTable *parent);
