/* Where a plan can raise an error. */
#pragma once

#include "sql/plan/plan.h"

/* Whether this node itself, apart from its operands, raises an error on some values. */
bool expr_can_fail(const Dialect *dialect, const Expr *expr);

/* Whether any part of the plan does. */
bool rel_can_fail(Arena *arena, const Dialect *dialect, Rel *plan);

/*
 * An expression that can fail, and that an engine may evaluate sooner than the query says: a
 * condition on all rows of the tables that it reads, or a constant before it reads any.
 */
typedef struct {
    const Expr *expr;
    ExprList guards; /* the conditions that every engine tries before it */
    RelList scans;
} EarlyExpr;

typedef LIST(EarlyExpr) EarlyExprList;

EarlyExprList rel_early_expressions(Arena *arena, const Dialect *dialect, Rel *plan);
