/* Visiting every operator and expression of a plan, subqueries included. */
#pragma once

#include "sql/plan/plan.h"

/*
 * Each callback may be NULL. It sees a node before its parts, and says whether to visit them. A
 * shared plan is a part of only the first reader that a walk meets.
 */
typedef struct {
    bool (*rel)(Rel *rel, void *context);
    bool (*expr)(Expr *expr, void *context);
    void *context;
} Visitor;

void walk_rel(Rel *rel, const Visitor *visitor);
void walk_expr(Expr *expr, const Visitor *visitor);

/* The expressions that the operator evaluates on rows of its input, or on pairs for a join. */
ExprList rel_expressions(Arena *arena, const Rel *rel);

/* Every node, in the order of a walk. */
RelList rel_operators(Arena *arena, Rel *rel);
ExprList rel_all_expressions(Arena *arena, Rel *rel);

bool expr_has_subquery(const Expr *expr);

/* The references to sources that lie outside. */
ExprList rel_free_columns(Arena *arena, Rel *rel);
ExprList expr_free_columns(Arena *arena, Expr *expr);

/* What computes a column of a derived record, an aggregate's arguments included. */
ExprList column_definitions(Arena *arena, const Expr *column);

/* The call whose value the column is, or NULL. */
const Aggregate *column_aggregate(const Expr *column);

/* The columns of aggregates that a CASE or a COALESCE reads only after its first operand. */
ExprList conditional_guarded_aggregates(Arena *arena, const Expr *conditional);
