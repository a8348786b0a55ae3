/* A question as a formula. */
#pragma once

#include "reason/solver/encoder.h"
#include "reason/solver/solver.h"

/* What must hold, and what should: a model in which a query fails is seldom of use. */
typedef struct {
    Term needed;
    Term wanted;
} Formula;

Formula encode_question(Encoder *encoder, const Question *question);

/* difference.c: that the outcomes of the question's two queries differ. */
Term encode_difference(Encoder *encoder, const Question *question);

/* Asserts that the tables hold just these rows. */
void assert_database(Encoder *encoder, const Database *database);
