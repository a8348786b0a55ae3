/*
 * Arithmetic that is hard for Z3. Each operation starts as an unknown function, which is enough
 * when both queries apply it to equal operands; its definition is held back until a model needs it.
 */
#include "reason/solver/encoder.h"

/* An operand with at most so many values is split into cases, each of which is linear. */
enum { MOST_CASES = 64 };

typedef Term Operator(Terms *terms, Term a, Term b);

void encoder_define(Encoder *encoder, Cost cost, Term defined, Term definition) {
    if (g_hash_table_add(encoder->known, defined))
        LIST_PUSH(encoder->arena, &encoder->definitions[cost], definition);
}

static bool has_few_values(Term a) {
    return a->bounded && a->high - a->low < MOST_CASES;
}

static Term defer(Encoder *encoder, const char *name, TermSort sort, Operator *exact, Term a,
                  Term b) {
    Terms *terms = encoder->terms;
    if (b->shape == SHAPE_NUMERAL)
        return b->number == 0 ? b : exact(terms, a, b);
    Term result = term_apply(terms, name, sort, (TermList){(Term[]){a, b}, 2});
    if (g_hash_table_contains(encoder->known, result))
        return result;
    Term zero = term_integer(terms, 0);
    bool divides = exact != term_multiply;
    if (!has_few_values(b)) {
        Term undefined = divides ? term_equal(terms, b, zero) : terms->no;
        encoder_define(encoder, COST_NONLINEAR, result,
                       term_or(terms, undefined, term_equal(terms, result, exact(terms, a, b))));
        return result;
    }
    TermList cases = {0};
    for (int64_t value = b->low; value <= b->high; value++) {
        Term constant = term_integer(terms, value);
        if (value != 0 || !divides)
            LIST_PUSH(encoder->arena, &cases,
                      term_implies(terms, term_equal(terms, b, constant),
                                   term_equal(terms, result, exact(terms, a, constant))));
    }
    encoder_define(encoder, divides && sort == SORT_INT ? COST_ROUNDING : COST_LINEAR, result,
                   term_all(terms, cases));
    return result;
}

Term encode_product(Encoder *encoder, Term a, Term b) {
    bool swap =
        a->shape == SHAPE_NUMERAL ||
        (b->shape != SHAPE_NUMERAL &&
         (has_few_values(a) == has_few_values(b) ? a->serial > b->serial : has_few_values(a)));
    TermSort sort = MAX(a->sort, b->sort);
    return defer(encoder, sort == SORT_INT ? "integer product" : "product", sort, term_multiply,
                 swap ? b : a, swap ? a : b);
}

Term encode_ratio(Encoder *encoder, Term a, Term b) {
    return defer(encoder, "ratio", SORT_REAL, term_divide, a, b);
}

static Term negated(Terms *terms, Term a) {
    return term_multiply(terms, term_integer(terms, -1), a);
}

static Term is_negative(Terms *terms, Term a) {
    return term_less(terms, a, term_integer(terms, 0));
}

static Term divide_toward_zero(Terms *terms, Term a, Term b) {
    Term a_negative = is_negative(terms, a);
    Term b_negative = is_negative(terms, b);
    Term size = term_floor_divide(terms, term_if(terms, a_negative, negated(terms, a), a),
                                  term_if(terms, b_negative, negated(terms, b), b));
    return term_if(terms, term_equal(terms, a_negative, b_negative), size, negated(terms, size));
}

Term encode_quotient(Encoder *encoder, Term a, Term b) {
    return defer(encoder, "quotient", SORT_INT, divide_toward_zero, encode_floor(encoder, a),
                 encode_floor(encoder, b));
}

Term encode_floor(Encoder *encoder, Term a) {
    Terms *terms = encoder->terms;
    if (a->sort == SORT_INT || a->shape == SHAPE_NUMERAL || a->shape == SHAPE_WIDENED)
        return term_floor(terms, a);
    Term result = term_apply(terms, "floor", SORT_INT, (TermList){&a, 1});
    encoder_define(encoder, COST_ROUNDING, result,
                   term_and(terms, term_at_most(terms, result, a),
                            term_less(terms, a, term_add(terms, result, term_integer(terms, 1)))));
    return result;
}

Term encode_truncation(Encoder *encoder, Term a) {
    Terms *terms = encoder->terms;
    if (a->sort == SORT_INT)
        return a;
    return term_if(terms, is_negative(terms, a),
                   negated(terms, encode_floor(encoder, negated(terms, a))),
                   encode_floor(encoder, a));
}

static Term power_of_ten(Terms *terms, int exponent) {
    g_autofree char *digits = g_strdup_printf("1e%d", exponent);
    return term_real(terms, digits);
}

Term encode_rounding(Encoder *encoder, Term a, int digits) {
    Terms *terms = encoder->terms;
    if (a->sort == SORT_INT && digits >= 0)
        return a;
    Term scaled = term_multiply(terms, power_of_ten(terms, digits), a);
    Term result = term_apply(terms, "nearest integer", SORT_INT, (TermList){&scaled, 1});
    Term half = term_real(terms, "1/2");
    Term below = term_subtract(terms, result, half);
    Term above = term_add(terms, result, half);
    Term tie_broken = term_if(terms, is_negative(terms, a), term_less(terms, below, scaled),
                              term_less(terms, scaled, above));
    encoder_define(encoder, COST_ROUNDING, result,
                   term_and(terms, term_between(terms, below, scaled, above), tie_broken));
    return term_multiply(terms, power_of_ten(terms, -digits), result);
}

Term term_has_scale(Terms *terms, Term a, int digits) {
    Term scaled = term_multiply(terms, power_of_ten(terms, digits), a);
    return term_equal(terms, scaled, term_floor(terms, scaled));
}
