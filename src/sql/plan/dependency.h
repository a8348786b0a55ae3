/* What keys and equalities imply: which columns of a row follow from which others. */
#pragma once

#include "sql/plan/schema.h"

/*
 * Facts about two rows of one operator, seen with the same outer rows: the listed columns are
 * equal in both, and the listed sources are the very same record.
 */
typedef struct {
    Arena *arena;
    ExprList columns;
    RelList sources;
} Agreement;

/* Adds that two rows agree on the expression, if it is a column and compares exactly. */
void agreement_add(Agreement *agreement, Expr *expr);

/* Adds all that follows for two rows of `rel`. True if they must then be the same row. */
bool agreement_extend(Agreement *agreement, const Rel *rel);

/* Whether the expression has one value for two rows of `rel` that agree so far. */
bool agreement_covers(const Agreement *agreement, const Rel *rel, Expr *expr);

/* Whether no two rows of `rel` agree on all of `exprs`, with NULL equal to NULL. */
bool rel_is_unique_on(Arena *arena, const Rel *rel, ExprList exprs);

/* Whether at most one row of `rel` meets all conditions, with all outside it held still. */
bool rel_matches_once(Arena *arena, const Rel *rel, ExprList conditions);
