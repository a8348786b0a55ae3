/*
 * Decimal arithmetic as PostgreSQL and MySQL do it, as far as 38 digits reach.
 *
 * The engines keep more digits than a Value can. A result that loses some is marked
 * DIGITS_ROUNDED, and is unsure if it lies so near a short number that the lost digits could
 * decide a comparison with it: 1 / 3.0 * 3 is not 1.
 */
#pragma once

#include "sql/function/function.h"
#include "sql/value/decimal.h"

typedef struct {
    Decimal number;
    int shown; /* the scale that the engine prints; MySQL may compute with a greater one */
    Digits digits;
} Exact;

/* `exact` is an integer or a decimal. */
Exact exact_of(Value exact);

/* A real as the dialect converts it to a decimal. */
Exact exact_of_real(Call *call, double real);

/* Stands for a result that the engine computes to 16 digits or more. */
Exact exact_approximation(Call *call, long double real);

Exact exact_negate(Exact a);
Exact exact_add(Call *call, Exact a, Exact b);
Exact exact_multiply(Call *call, Exact a, Exact b);

/* The divisor is not zero. */
Exact exact_divide(Call *call, Exact a, Exact b);
Exact exact_remainder(Call *call, Exact a, Exact b);
Wide exact_quotient(Call *call, Exact a, Exact b);

/* To so many places after the point; a negative number of them rounds to tens, hundreds... */
Exact exact_round(Call *call, Exact a, int places, Rounding rounding);

Exact exact_square_root(Call *call, Exact a);

/* Whether a hidden digit is not zero, so that storing the number would change it. */
bool exact_hides_digits(Exact a);

CallStatus yield_exact(Call *call, Exact result);
