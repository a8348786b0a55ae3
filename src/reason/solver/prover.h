/* Deciding formulas with Z3, within a deadline. */
#pragma once

#include "base/deadline.h"
#include "reason/solver/term.h"

typedef struct Prover Prover;

typedef enum { SATISFIABLE, UNSATISFIABLE, UNDECIDED } Satisfiability;

/* Provers with different seeds search in different ways. */
Prover *prover_new(Terms *terms, unsigned seed);
void prover_free(Prover *prover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prover, prover_free)

void prover_assert(Prover *prover, Term fact);

/* Whether the facts can hold together with `assumption`, a boolean unknown or NULL. */
Satisfiability prover_check(Prover *prover, Term assumption, Deadline deadline);

/* The value of a term in the model of the last check that found one. */
bool prover_truth(const Prover *prover, Term term);

/* An integer or a fraction, valid until the next call. NULL for an irrational number. */
const char *prover_numeral(const Prover *prover, Term term);

/* The facts as an SMT-LIB script. */
char *terms_to_smt(Terms *terms, Arena *arena, TermList facts, const char *title);
