/*
 * Formulas over booleans, integers and reals.
 *
 * Equal terms are the same pointer. Building one folds constants and puts operands in a fixed
 * order, so that two queries which differ only in spelling often yield the very same formula.
 */
#pragma once

#include "base/arena.h"
#include "reason/solver/z3_api.h"

#include <stdint.h>

typedef enum { SORT_BOOL, SORT_INT, SORT_REAL } TermSort;

typedef enum {
    SHAPE_OTHER,
    SHAPE_NUMERAL,
    SHAPE_NOT,
    SHAPE_AND,
    SHAPE_OR,
    SHAPE_IF,
    SHAPE_SUM,
    SHAPE_WIDENED, /* an integer as a real */
} Shape;

typedef struct TermNode *Term;
typedef LIST(Term) TermList;

struct TermNode {
    Z3_ast ast;
    int serial;
    TermSort sort;
    Shape shape;
    TermList parts;
    bool bounded; /* an integer that always lies from `low` to `high` */
    int64_t low;
    int64_t high;
    double number; /* of a numeral, rounded */
    int chain;     /* terms of one chain ascend strictly with `link`; 0 for none */
    int link;
};

typedef struct {
    Z3 z3;
    Z3_context context;
    Arena *arena;
    GHashTable *nodes;
    Z3_sort sorts[3];
    Term yes;
    Term no;
    int count;         /* of terms, chains and fresh names */
    bool lacks_memory; /* more terms might exhaust it */
    bool abandoned;    /* the context now belongs to a call of Z3 that did not return */
} Terms;

bool z3_load(Z3 *z3, Error *error);
Terms *terms_new(const Z3 *z3);
void terms_free(Terms *terms);

/* An unknown. The same name gives the same term. */
Term term_variable(Terms *terms, TermSort sort, const char *format, ...) G_GNUC_PRINTF(3, 4);
Term term_fresh(Terms *terms, TermSort sort, const char *prefix);

/* An unknown function of the arguments; integers among them are widened. */
Term term_apply(Terms *terms, const char *name, TermSort sort, TermList arguments);

Term term_bool(Terms *terms, bool truth);
Term term_not(Terms *terms, Term a);
Term term_and(Terms *terms, Term a, Term b);
Term term_or(Terms *terms, Term a, Term b);
Term term_all(Terms *terms, TermList operands);
Term term_any(Terms *terms, TermList operands);
Term term_implies(Terms *terms, Term premise, Term conclusion);
Term term_if(Terms *terms, Term condition, Term then, Term otherwise);
Term term_equal(Terms *terms, Term a, Term b);

/* Integers and reals mix freely. */
Term term_integer(Terms *terms, int64_t value);

/* `digits` is a decimal such as 2.5 or 1e-3, or a fraction such as 1/3. */
Term term_real(Terms *terms, const char *digits);

/* Exactly this finite double; an integer if it is whole. */
Term term_double(Terms *terms, double value);
Term term_whole(Terms *terms, __int128 value);
Term term_abs(Terms *terms, Term a);
Term term_at_most(Terms *terms, Term a, Term b);
Term term_less(Terms *terms, Term a, Term b);
Term term_between(Terms *terms, Term low, Term value, Term high);
Term term_sum(Terms *terms, TermList addends);
Term term_add(Terms *terms, Term a, Term b);
Term term_subtract(Terms *terms, Term a, Term b);
Term term_multiply(Terms *terms, Term a, Term b);

/* Exact division, which yields a real. */
Term term_divide(Terms *terms, Term a, Term b);

/* For integers: rounds down if the divisor is positive. */
Term term_floor_divide(Terms *terms, Term a, Term b);
Term term_floor(Terms *terms, Term a);

/* 1 or 0. */
Term term_indicator(Terms *terms, Term condition);

/* How many of the conditions hold. */
Term term_count(Terms *terms, TermList conditions);

/* Lets comparisons among these fold. The caller must assert that they ascend strictly. */
void terms_chain(Terms *terms, TermList ascending);

/* Reads what Z3 writes for a numeral. */
double numeral_to_double(const char *digits);

/* The same, but surely to the nearest double. False if that cannot be told here. */
bool numeral_to_nearest_double(const char *digits, double *nearest);
