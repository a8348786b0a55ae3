/*
 * What the evaluator's files share.
 *
 * After the first problem every loop ends early and every value is junk that nobody reads.
 */
#pragma once

#include "sql/evaluator/eval.h"

/* One record from each source of an operator; a NULL record is padding. */
typedef const Value **Row;
typedef LIST(Row) Rows;

/* The alternative taken at one point where SQL leaves a choice. */
typedef struct {
    int taken;
    int count;
} Choice;

typedef struct {
    int64_t run; /* the run in which `rows` was computed */
    Rows rows;
} Memo;

/*
 * MySQL computes a quotient to more digits than it shows. At these places the hidden digits count
 * or not, by the version and the query plan. A result is sure if it is the same either way.
 */
typedef enum {
    DOUBT_COMPARISON = 1 << 0,
    DOUBT_AGGREGATING = 1 << 1,
    DOUBT_STORING = 1 << 2,  /* a value may pass through a temporary table */
    DOUBT_ROUNDING = 1 << 3, /* in a lenient job: whether a real's last digits count */
    ALL_DOUBTS = (1 << 4) - 1,
} Doubt;

/* What takes the place of a value that fails; see eval_failure.c. */
typedef enum { STAND_IN_NULL, STAND_IN_TRUE, STAND_IN_FALSE, STAND_IN_COUNT } StandIn;

/* The errors that a run has met. */
typedef struct {
    int count;
    const Expr *culprit; /* these are of the first */
    ErrorCode code;
    const char *message;
} Failures;

typedef struct LoopNest LoopNest;

struct Evaluator {
    const Schema *schema;
    int capacity;
    const Value **current; /* by operator: the record that its columns read now */
    Memo *memos;       /* by operator: an uncorrelated subquery's rows, or a recursion's round */
    GHashTable *nests; /* by filter over a product: its LoopNest, which lives in `lasting` */
    Arena *lasting;

    Arena *arena;
    const Database *database;
    int64_t run;
    int draws; /* of fresh values, in this run */
    int64_t steps;
    int64_t last_step; /* past this, the run is too large */
    EvalStatus status;
    const char *problem;

    GArray *choices; /* the path through the alternatives that this run follows */
    guint next_choice;

    unsigned doubts;  /* those that the run has met */
    unsigned keeping; /* those at which hidden digits count; none, unless the run is a repeat */

    Failures failures;
    bool stores;      /* it computes for a row that is being stored */
    StandIn stand_in; /* NULL, unless the run is a repeat */
    unsigned settings_read;
};

/* eval.c */
void eval_stop(Evaluator *evaluator, EvalStatus status, const char *problem);

/* Counts a step. False if the run is over. */
bool eval_step(Evaluator *evaluator);

/* The value with or without its hidden digits, as this run reads that doubt. */
Value eval_doubtful(Evaluator *evaluator, Value value, Doubt doubt);

/* In a lenient job, a real with or without its rounding error, as this run reads that doubt. */
Value eval_rounded(Evaluator *evaluator, Value value);

/* The collation as it is under the settings of this run. */
Collation eval_collation(Evaluator *evaluator, Collation collation);

/* Makes the row the one that columns read. */
void eval_load(Evaluator *evaluator, const Rel *rel, Row row);

/* `base`, a row of the operator's input or NULL, and then the operator's own record. */
Row row_extended(Evaluator *evaluator, const Rel *rel, Row base, const Value *record);

/* eval_failure.c */

/* Notes that the expression raises an error, and gives the value that stands in for it. */
Value eval_fail(Evaluator *evaluator, const Expr *culprit, ErrorCode code, const char *message);

/* The value of a call or a fold that has been made for `expr`. */
Value eval_called(Evaluator *evaluator, const Expr *expr, const Call *call);

/* Makes the evaluation unsure if one of the expressions fails where an engine may evaluate it. */
void eval_early(Evaluator *evaluator, EarlyExprList early);

/* eval_write.c */

Value eval_fresh(Evaluator *evaluator, const Expr *expr);

/* A comparison in which a value is fresh, and neither is NULL. */
bool eval_fresh_comparison(Evaluator *evaluator, CompareOp op, Value left, Value right);

/* The value, for a use that must know what it is. A fresh one makes the run unsure. */
Value eval_known(Evaluator *evaluator, Value value);

Rows eval_shared(Evaluator *evaluator, const Rel *rel);

/* eval_expr.c */
Value eval_expr(Evaluator *evaluator, const Expr *expr);
bool eval_holds(Evaluator *evaluator, const Expr *condition);
Value *eval_exprs(Evaluator *evaluator, ExprList exprs);

/* eval_rel.c */
Rows eval_rel(Evaluator *evaluator, const Rel *rel);

/* Adds the row that the operator's sources are at. */
void eval_add_loaded(Evaluator *evaluator, const Rel *rel, Rows *rows);

/* eval_product.c */

/* Whether it is a filter over a cross join of three or more inputs. */
bool rel_filters_product(const Rel *rel);

/* The rows of such a filter, or just the first. */
Rows eval_product(Evaluator *evaluator, const Rel *filter, bool wants_one);

/* choice.c */

/* A row with the values that sort it, and those that make it unlike another. */
typedef struct {
    Row row;
    const Value *keys;
    const Value *looks;
    int index; /* among the input's rows */
} Entry;

typedef struct {
    Evaluator *evaluator;
    Entry *items;
    int count;
    SortKeyList order;
    int look_count; /* -1 if no two entries are alike */
} Sorting;

/* Moves on to the next path through the alternatives. False after the last. */
bool choices_advance(Evaluator *evaluator);

/* One of the records, chosen among those that are unlike in their first `width` values. */
int choose_among(Evaluator *evaluator, const Value *const *records, int count, int width);

int compare_by_key(Evaluator *evaluator, Value a, Value b, const SortKey *key);
int compare_by_keys(Evaluator *evaluator, const Value *a, const Value *b, SortKeyList keys);
Value *eval_sort_keys(Evaluator *evaluator, SortKeyList keys);
void sorting_sort(Sorting *sorting);

/* Chooses which tied entries lie before `cut`, among those from `settled` on. */
void sorting_cut(Evaluator *evaluator, Sorting *sorting, int settled, int cut);

/* Chooses an order for all tied entries between two positions. */
void sorting_settle(Evaluator *evaluator, Sorting *sorting, int from, int to);

/* eval_group.c */

/* Rows that agree on some expressions. */
typedef struct {
    const Value *keys;
    IntList members;
} RowGroup;

typedef LIST(RowGroup) Groups;

bool keys_equal(Evaluator *evaluator, const Value *a, const Value *b, ExprList exprs);
Groups group_rows(Evaluator *evaluator, const Rel *input, Rows rows, ExprList exprs);

/* The operator's aggregate of that index, over rows of its input. A window's are in order. */
Value eval_fold(Evaluator *evaluator, const Rel *rel, int index, Rows rows);
Rows eval_aggregate(Evaluator *evaluator, const Rel *rel);
Rows eval_distinct(Evaluator *evaluator, const Rel *rel);

/* eval_window.c */
Rows eval_window(Evaluator *evaluator, const Rel *rel);
