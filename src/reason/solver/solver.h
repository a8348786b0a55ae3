/* Finds a database with at most so many rows in each table, or proves that there is none. */
#pragma once

#include "base/deadline.h"
#include "sql/evaluator/eval.h"

typedef struct Solver Solver;

typedef enum {
    SEEK_ROW,              /* `rel` has a row */
    SEEK_SURE_ROW,         /* it has one, and nothing is left to a choice, in `left` either */
    SEEK_SURE_DIFFERENCE,  /* the results differ, and neither is left to a choice */
    SEEK_FIRST_DIFFERENCE, /* the results differ if each choice falls on the first candidate */
    SEEK_ANY_DIFFERENCE,   /* the results differ under some choices */
    SEEK_CHOICE,           /* one of the queries leaves a choice among unlike rows */
} Seek;

/* What may stand for any larger number. Each takes in the one before. */
typedef enum { STRETCH_NOTHING, STRETCH_COUNTS, STRETCH_SUMS } Stretch;

typedef struct {
    Seek seek;
    int rows;
    const Rel *rel;
    const Query *left; /* may be NULL when seeking a row */
    const Query *right;
    Comparison comparison;
    bool strict; /* else nothing fails, arithmetic is exact, and there is no NaN or its like */
    Stretch stretched; /* if any, no model is a real database */

    /* A model only proposes. This decides whether its database, which is valid, is an answer.
     * NULL takes any. */
    bool (*accept)(Database *database, void *context);
    void *context;

    const Database *given; /* if not NULL, the only database to consider */
    int attempt;           /* a later attempt at one question searches differently */
} Question;

typedef enum { SOLVE_FOUND, SOLVE_IMPOSSIBLE, SOLVE_UNKNOWN } SolveStatus;

typedef struct {
    SolveStatus status;
    const char *reason; /* static text, with SOLVE_UNKNOWN */
    bool timed_out;     /* more time might help */
    bool exact;         /* the formula left nothing out, yet `accept` took none of its models */
    bool has_choices;   /* some part of the question could be open */
    bool idealised;     /* a strict question might have another answer */
    Database database;
} Answer;

/* `pool` holds values worth trying where a function has no exact encoding. Loads Z3. */
Solver *solver_new(const Schema *schema, ValueList pool, Error *error);
void solver_free(Solver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Solver, solver_free)

/* Loads Z3 now, so that processes forked later need not. */
void solver_preload(void);

/* SOLVE_IMPOSSIBLE holds under each of the schema's settings; a database names its own. */
Answer solver_ask(Solver *solver, Arena *arena, const Question *question, Deadline deadline);

/* The question as an SMT-LIB script, with every definition. NULL, with `reason`, if it has none. */
char *solver_to_smt(Solver *solver, Arena *arena, const Question *question, Deadline deadline,
                    const char **reason);
