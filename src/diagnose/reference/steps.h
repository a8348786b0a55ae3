/* The changes of a fix, as mistakes in the user's own text. */
#pragma once

#include "diagnose/reference/attempt.h"

typedef struct {
    Fault fault;
    Span span;          /* in the user's query */
    const char *clause; /* NULL if it lies in none */
    const char *remedy;
    int finding; /* as in Attempt */
} FixStep;

typedef LIST(FixStep) FixStepList;

/* They tell how the fix differs, not how it was found. They live in the analysis's arena. */
FixStepList steps_of(const Mending *mending, const Attempt *fix);
