/* A question as a formula. */
#pragma once

#include "solve/encoder.h"
#include "solve/solver.h"

/* What must hold, and what should: a model in which a query fails is of no use. */
typedef struct {
    Term needed;
    Term wanted;
} Goal;

Goal encode_goal(Encoder *encoder, const Question *question);

/* Asserts that the tables hold just these rows. */
void assert_database(Encoder *encoder, const Database *database);
