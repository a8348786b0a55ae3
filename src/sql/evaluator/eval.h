/*
 * The reference evaluator: runs a plan on a small database, in the plainest way, and never calls
 * an engine. Where SQL leaves a choice to the engine, it can try every alternative.
 */
#pragma once

#include "sql/evaluator/database.h"
#include "sql/plan/bind.h"

typedef struct Evaluator Evaluator;

typedef enum {
    EVAL_DONE,
    EVAL_FAILS,     /* the query's outcome needs a value that raises an error */
    EVAL_UNSURE,    /* engines differ in a detail here, such as the last digit of a rounding */
    EVAL_TOO_LARGE, /* too many rows, rounds or alternatives to follow */
} EvalStatus;

/* Every result that SQL allows. The result is *open* if there is more than one. */
typedef struct {
    EvalStatus status;
    const char *problem;  /* static text for `_`, unless the status is EVAL_DONE */
    LIST(Result) results; /* with EVAL_FAILS, one that holds the failure */
    const Expr *culprit;  /* with EVAL_FAILS: the call, the subquery or the aggregate's column; NULL
                             if a write is refused */
    ErrorCode failure;
} Outcome;

/* It serves all plans over the schema, also those made later. Not for two threads at once. It dies
 * with the schema's arena. */
Evaluator *evaluator_new(const Schema *schema);
const Schema *evaluator_schema(const Evaluator *evaluator);

/* How many rows the evaluator has looked at in its life: a clock that every machine shares. */
int64_t evaluator_steps(const Evaluator *evaluator);

/* The set of the settings that any result has depended on, in its life. */
unsigned evaluator_settings_read(const Evaluator *evaluator);

/* The collation as it is under the database's settings, for value_compare. */
Collation evaluator_collation(Evaluator *evaluator, const Database *database, Collation collation);

/* Results live in `arena` and may point into the database and the plan. */
Outcome eval_query(Evaluator *evaluator, Arena *arena, const Database *database,
                   const Query *query);

/* One of the allowed results. `had_choice` says whether eval_query may know better. */
EvalStatus eval_first(Evaluator *evaluator, Arena *arena, const Database *database,
                      const Query *query, Result *result, bool *had_choice);

/* Whether the operator, which must not be correlated, surely has a row. */
bool eval_has_row(Evaluator *evaluator, Arena *arena, const Database *database, const Rel *rel);

/* An expression of a table's constraints, on a row that need not be in the database yet. */
EvalStatus eval_on_row(Evaluator *evaluator, Arena *arena, const Database *database,
                       const Table *table, const Value *row, const Expr *expr, Value *value);

/* Whether one of the outcome's results equals this one, however the ties of this one fall. */
bool outcome_allows(const Outcome *outcome, const Result *result, Comparison comparison);

/* The same if they fall well. */
bool outcome_may_agree(const Outcome *outcome, const Result *result, Comparison comparison);
