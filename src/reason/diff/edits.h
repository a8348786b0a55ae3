/* Two plans that are built alike, but for some expressions. */
#pragma once

#include "base/deadline.h"
#include "reason/normal/premises.h"
#include "sql/plan/bind.h"

/* Expressions with no subquery, in one place of both plans. */
typedef struct {
    ExprList sides[2]; /* one value each; or conditions, of which only truth counts */
    bool are_conditions;
    ExprList shared;  /* further conditions that both have there */
    const Rel *input; /* of the left plan: the rows on which they are evaluated; or NULL */
} PlanEdit;

typedef struct {
    LIST(PlanEdit) edits;
    const Rel **counterparts; /* for each operator of either plan, that of the left */
} PlanEdits;

/* edits.c. False if the plans differ in more than that. */
bool plans_align(Schema *schema, const Query *left, const Query *right, PlanEdits *edits);

/*
 * edits_proof.c. Whether the solver proves that each edit changes nothing, for any values of the
 * columns that it reads. Those of NOT NULL columns that it takes for values are added to `relied`.
 */
bool edits_are_idle(const Schema *schema, const PlanEdits *edits, ValueList pool, Deadline deadline,
                    PremiseList *relied);
