/* Whether a model's texts can exist: README.md explains the method. */
#pragma once

#include "reason/solver/encoder.h"

typedef struct TextTheory TextTheory;

/* For the boxes that the encoder has by now. It lives in the encoder's arena. */
TextTheory *text_theory_new(Encoder *encoder);

/* Gives the text line a guess for each point of the model: a text that the boxes read as it says.
 */
void text_theory_guess(TextTheory *theory, const Prover *prover);

/*
 * After that, asserts what the model asks of a text in vain. False if there is nothing. With an
 * `ascii` term, what it asks of ASCII text in vain, and only for where that term holds.
 */
bool text_theory_refute(TextTheory *theory, Term ascii);
