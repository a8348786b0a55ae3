/* A question as a formula. */
#pragma once

#include "reason/solver/encoder.h"
#include "reason/solver/solver.h"

/* What must hold, and what should: a model in which a query fails is of no use. */
typedef struct {
    Term needed;
    Term wanted;
} Formula;

Formula encode_question(Encoder *encoder, const Question *question);

/* Asserts that the tables hold just these rows. */
void assert_database(Encoder *encoder, const Database *database);
