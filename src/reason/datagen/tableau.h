/*
 * What the files that construct a database share.
 *
 * A *tableau* is a database whose cells have no values yet, and constraints on those values. A
 * *formula* is an expression that reads no column but the tableau's cells, so the evaluator can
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
} TableauCell;

typedef struct {
    const Table *table;
    const Rel *scan; /* NULL for a row that is only referred to */
    Expr **record;   /* a formula for each column */
    int depth;       /* the references between it and a scan's row */
    bool is_merged;  /* it shares a key with an earlier row, and so is that row */
} TableauRow;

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

/* The leanings of one tableau, where the plan leaves a choice. */
typedef struct {
    int copies;            /* of the row that is wanted */
    int group_size;        /* where no condition says more */
    int padding_percent;   /* of the outer joins, subqueries and references that may have no row */
    int narrow_percent;    /* of the families: all their free cells are alike */
    int candidate_percent; /* of the free cells: they start at one of their family's candidates */
    bool shares_rows;      /* the members of a group join the same rows where they can */
} TableauBias;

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
    TableauBias bias;
    Random random;
    Database database;

    LIST(TableauCell) cells;
    LIST(TableauRow) rows;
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
} Tableau;

static inline int tableau_below(Tableau *tableau, int count) {
    return random_below(&tableau->random, count);
}

static inline bool tableau_chance(Tableau *tableau, int percent) {
    return random_percent(&tableau->random, percent);
}

/* tableau_formula.c */

/* A new cell that holds values like `prototype`. */
Expr *formula_cell(Tableau *tableau, const Expr *prototype, const Family *family, bool not_null);
Expr *formula_constant(Tableau *tableau, Value value);
Expr *formula_compare(Tableau *tableau, CompareOp op, Expr *left, Expr *right, Collation collation);

/* What `expr` computes, on these formulas in place of its operands. */
Expr *formula_apply(Tableau *tableau, const Expr *expr, ExprList args);

/* What the operator's aggregate of that index reads of each row. */
ExprList fold_operands(Arena *arena, const Rel *rel, int index);

/* That aggregate over members, each with a formula for each operand. A window's, at the last. */
Expr *formula_fold(Tableau *tableau, const Rel *rel, int index, const ExprList *members, int count);

/* The cell that the formula is, perhaps converted; or -1. */
int formula_as_cell(const Expr *formula);

/* False if it fails or is unsure. */
bool formula_value(Tableau *tableau, const Expr *formula, Value *value);

static inline bool formula_is_null(const Expr *formula) {
    return formula->kind == EXPR_CONSTANT && value_is_null(formula->value);
}

/* tableau_constraint.c */

Truths truth_of(Value value);

/* The same claim, on what lies within any NOT, IS TRUE and the like. It stops at a twist. */
TruthClaim claim_unwrapped(TruthClaim claim, const Twist *twist);

/* For an AND or an OR: whether each operand must meet the claim, and not just one. */
bool claim_needs_all(TruthClaim claim);

/* For an AND or an OR: the truths with which an operand leaves the outcome to the others. */
Truths claim_neutral(TruthClaim claim);

void tableau_constrain(Tableau *tableau, Expr *formula, Truths truths);

/* Two formulas are equal, or both NULL. */
void tableau_equate(Tableau *tableau, Expr *a, Expr *b);

/* tableau_expr.c. Each unfolds the subqueries that it meets. */

/* The expression on the current records. */
Expr *tableau_formula(Tableau *tableau, Expr *expr);
ExprList tableau_formulas(Tableau *tableau, ExprList exprs);
void tableau_require(Tableau *tableau, Expr *condition, Truths truths);

/* tableau_rel.c */

/* Adds what it takes for the operator to have one more row, and makes that the current one. */
void tableau_unfold(Tableau *tableau, const Rel *rel);

/* The same for one with a single source, only the first time. Gives its record. */
Expr **tableau_unfold_once(Tableau *tableau, const Rel *rel);
void tableau_pad(Tableau *tableau, const Rel *rel);

/* Whether the tableau has grown so far that every choice should add the least. */
bool tableau_is_large(const Tableau *tableau);

/* tableau_group.c */

/* Notes the sizes of groups that the condition asks for. */
void tableau_note_sizes(Tableau *tableau, const Expr *condition);

/* The record of an aggregate or a window, over new rows of its input. */
Expr **tableau_group(Tableau *tableau, const Rel *rel);

/* tableau_rows.c */

/* Gives its record. */
Expr **tableau_add_row(Tableau *tableau, const Table *table, const Rel *scan);

int tableau_leader(Tableau *tableau, int cell);

/* Whether the constraint is that two formulas are equal. */
bool constraint_equates(const Constraint *constraint);

/* Forms the classes, and adds what the schema asks: parent rows, CHECKs and distinct keys. */
void tableau_apply_schema(Tableau *tableau);

/* Fills tableau->database from the values. False if it is not valid. */
bool tableau_fill(Tableau *tableau, Arena *arena);

/* tableau_moves.c */

/* How far apart the sides of a comparison are, left minus right. False if that has no measure. */
bool formula_gap(Tableau *tableau, const Expr *comparison, double *gap);

/* Values for the cell that may change the formula's truth, in a random order. */
ValueList tableau_moves(Tableau *tableau, const Expr *formula, int leader, IntList members);

/* Sets the cells of a class. False, with some of them set, if one cannot hold the value. */
bool tableau_assign(Tableau *tableau, IntList members, Value value);

/* tableau_search.c */

/* Gives every cell a value. True if they meet all constraints. */
bool tableau_search(Tableau *tableau);
