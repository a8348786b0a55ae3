/*
 * What the files that construct a database share.
 *
 * A *sketch* is a database whose cells have no values yet, and constraints on those values. A
 * *formula* is an expression that reads no column but the sketch's cells, so the evaluator can
 * compute it and nothing here need know what an operation means.
 */
#pragma once

#include "base/random.h"
#include "reason/datagen/domains.h"
#include "reason/datagen/twist.h"
#include "sql/evaluator/eval.h"

/* Cells that must be equal form a class, for which its leader speaks. */
typedef struct {
    const Type *type;
    const Family *family; /* NULL if it is no table's */
    int leader;
    bool not_null;
    bool is_key;        /* of a leader: some cell of the class is part of a key */
    bool is_bound;      /* a constraint or another cell bears on it */
    const Value *fixed; /* the constant that it must equal; or NULL */
} SketchCell;

typedef struct {
    const Table *table;
    const Rel *scan; /* NULL for a row that is only referred to */
    Expr **record;   /* a formula for each column */
    int depth;       /* the references between it and a scan's row */
    bool is_merged;  /* it shares a key with an earlier row, and so is that row */
} SketchRow;

/* That an expression has one of some truth values. */
typedef struct {
    Expr *expr;
    Truths truths;
} TruthClaim;

typedef enum { FORM_CLAIM, FORM_ALL, FORM_ANY } ConstraintForm;

typedef struct Constraint {
    ConstraintForm kind;
    TruthClaim claim; /* on a formula that is no AND, OR or NOT */
    LIST(struct Constraint *) parts;
    IntList cells;
} Constraint;

/* The leanings of one sketch, where the plan leaves a choice. */
typedef struct {
    int copies;            /* of the row that is wanted */
    int group_size;        /* where no condition says more */
    int padding_percent;   /* of the outer joins, subqueries and references that may have no row */
    int narrow_percent;    /* of the families: all their free cells are alike */
    int candidate_percent; /* of the free cells: they start at one of their family's candidates */
    bool shares_rows;      /* the members of a group join the same rows where they can */
} SketchBias;

/* The one record that a subquery or a shared plan has for all its readers. */
typedef struct {
    const Rel *rel;
    Expr **record;
} SharedRecord;

/* A number that a condition compares with the count or the rank that the operator makes. */
typedef struct {
    const Rel *rel;
    int size;
} WantedSize;

typedef struct {
    Arena *arena;
    const Domains *domains;
    Evaluator *evaluator;
    const Table *all_cells; /* its one row holds the values of the cells */
    const Rel *members;     /* these two lend their ids to the operators within formulas */
    const Rel *fold;
    const Twist *twist; /* may be NULL */
    SketchBias bias;
    Random random;
    Database database;

    LIST(SketchCell) cells;
    LIST(SketchRow) rows;
    LIST(Constraint *) constraints;
    int contradictions; /* constraints that no values could meet; they are not listed */
    Value *values;      /* by cell, once there are no more */

    Expr ***records; /* by operator: the formulas that its columns stand for now; NULL if padded */
    Expr **parameters;
    LIST(SharedRecord) shared;
    LIST(WantedSize) sizes;
    int retries;   /* of the inputs that are being unfolded */
    int unfolded;  /* operators, also those that were taken back */
    int64_t work;  /* the nodes of formulas that have been computed */
    int recursion; /* the rounds that are being unfolded */
} Sketch;

static inline int sketch_below(Sketch *sketch, int count) {
    return random_below(&sketch->random, count);
}

static inline bool sketch_chance(Sketch *sketch, int percent) {
    return random_percent(&sketch->random, percent);
}

/* sketch_formula.c */

/* A new cell that holds values like `prototype`. */
Expr *formula_cell(Sketch *sketch, const Expr *prototype, const Family *family, bool not_null);
Expr *formula_constant(Sketch *sketch, Value value);
Expr *formula_compare(Sketch *sketch, CompareOp op, Expr *left, Expr *right, Collation collation);

/* What `expr` computes, on these formulas in place of its operands. */
Expr *formula_apply(Sketch *sketch, const Expr *expr, ExprList args);

/* What the operator's aggregate of that index reads of each row. */
ExprList fold_operands(Arena *arena, const Rel *rel, int index);

/* That aggregate over members, each with a formula for each operand. A window's, at the last. */
Expr *formula_fold(Sketch *sketch, const Rel *rel, int index, const ExprList *members, int count);

/* The cell that the formula is, perhaps converted; or -1. */
int formula_as_cell(const Expr *formula);

/* False if it fails or is unsure. */
bool formula_value(Sketch *sketch, const Expr *formula, Value *value);

static inline bool formula_is_null(const Expr *formula) {
    return formula->kind == EXPR_CONSTANT && value_is_null(formula->value);
}

/* sketch_constraint.c */

Truths truth_of(Value value);

/* The same claim, on what lies within any NOT, IS TRUE and the like. It stops at a twist. */
TruthClaim claim_unwrapped(TruthClaim claim, const Twist *twist);

/* For an AND or an OR: whether each operand must meet the claim, and not just one. */
bool claim_needs_all(TruthClaim claim);

/* For an AND or an OR: the truths with which an operand leaves the outcome to the others. */
Truths claim_neutral(TruthClaim claim);

void sketch_constrain(Sketch *sketch, Expr *formula, Truths truths);

/* Two formulas are equal, or both NULL. */
void sketch_equate(Sketch *sketch, Expr *a, Expr *b);

/* sketch_expr.c. Each unfolds the subqueries that it meets. */

/* The expression on the current records. */
Expr *sketch_formula(Sketch *sketch, Expr *expr);
ExprList sketch_formulas(Sketch *sketch, ExprList exprs);
void sketch_require(Sketch *sketch, Expr *condition, Truths truths);

/* sketch_rel.c */

/* Adds what it takes for the operator to have one more row, and makes that the current one. */
void sketch_unfold(Sketch *sketch, const Rel *rel);

/* The same for one with a single source, only the first time. Gives its record. */
Expr **sketch_unfold_once(Sketch *sketch, const Rel *rel);
void sketch_pad(Sketch *sketch, const Rel *rel);

/* Whether the sketch has grown so far that every choice should add the least. */
bool sketch_is_large(const Sketch *sketch);

/* sketch_group.c */

/* Notes the sizes of groups that the condition asks for. */
void sketch_note_sizes(Sketch *sketch, const Expr *condition);

/* The record of an aggregate or a window, over new rows of its input. */
Expr **sketch_group(Sketch *sketch, const Rel *rel);

/* sketch_rows.c */

/* Gives its record. */
Expr **sketch_add_row(Sketch *sketch, const Table *table, const Rel *scan);

int sketch_leader(Sketch *sketch, int cell);

/* Whether the constraint is that two formulas are equal. */
bool constraint_equates(const Constraint *constraint);

/* Forms the classes, and adds what the schema asks: parent rows, CHECKs and distinct keys. */
void sketch_apply_schema(Sketch *sketch);

/* Fills sketch->database from the values. False if it is not valid. */
bool sketch_fill(Sketch *sketch, Arena *arena);

/* sketch_moves.c */

/* How far apart the sides of a comparison are, left minus right. False if that has no measure. */
bool formula_gap(Sketch *sketch, const Expr *comparison, double *gap);

/* Values for the cell that may change the formula's truth, in a random order. */
ValueList sketch_moves(Sketch *sketch, const Expr *formula, int leader, IntList members);

/* Sets the cells of a class. False, with some of them set, if one cannot hold the value. */
bool sketch_assign(Sketch *sketch, IntList members, Value value);

/* sketch_search.c */

/* Gives every cell a value. True if they meet all constraints. */
bool sketch_search(Sketch *sketch);
