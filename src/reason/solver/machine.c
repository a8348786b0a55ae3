/*
 * Arithmetic as engines do it: it overflows, it rounds, and it fails. A strict question starts from
 * the exact result of each operation, and passes it through here.
 *
 * A value that fails becomes an unknown function of its operands, which may also be NULL. If two
 * queries agree whatever that function is, then one needs the value just where the other does, so
 * both fail or neither.
 *
 * Rounding is an unknown function of the exact result, which proves what both queries compute
 * alike. How near it stays to that result is a definition, held back like the others.
 */
#include "base/language.h"
#include "reason/solver/encoder.h"

/* Between these a float neither overflows nor underflows, whatever its size. */
static const char SMALLEST_ORDINARY[] = "1e-30", LARGEST_ORDINARY[] = "1e30";

/* Relative errors, with room for an operand that was converted first. */
static const double DOUBLE_ERROR = 0x1p-50, SINGLE_ERROR = 0x1p-22;

/* PostgreSQL gives a quotient at least 16 digits, of which the first four may be zeros. */
static const char QUOTIENT_ERROR[] = "1e-12";
enum { QUOTIENT_PLACES = 4 /* that it surely has, unless it is huge */ };

static Term apply_to(Encoder *encoder, const char *name, TermSort sort, Term a) {
    return term_apply(encoder->terms, name, sort, (TermList){&a, 1});
}

static Term is_within(Terms *terms, Term a, Term center, Term distance) {
    return term_between(terms, term_subtract(terms, center, distance), a,
                        term_add(terms, center, distance));
}

static Term is_small(Terms *terms, Term a, double size) {
    return term_between(terms, term_double(terms, -size), a, term_double(terms, size));
}

static Term is_ordinary(Terms *terms, Term a) {
    return term_or(terms, term_equal(terms, a, term_integer(terms, 0)),
                   term_between(terms, term_real(terms, SMALLEST_ORDINARY), term_abs(terms, a),
                                term_real(terms, LARGEST_ORDINARY)));
}

Symbol symbol_or_failure(Encoder *encoder, Symbol value, Term fails, const char *cause,
                         TermList operands) {
    Terms *terms = encoder->terms;
    encoder_note(encoder, &encoder->failures, fails);
    if (fails == terms->no || !encoder_is_strict(encoder))
        return value;
    Symbol stand_in = {.null = term_apply(terms, arena_printf(encoder->arena, "%s is null", cause),
                                          SORT_BOOL, operands),
                       .text = term_bool(terms, value.text == terms->yes),
                       .whole = value.whole,
                       .term = term_apply(terms, cause, value.term->sort, operands),
                       .failed = terms->yes};
    return symbol_if(encoder, fails, stand_in, value);
}

/* What holds of `rounded` whatever the digits of `exact` are. */
static Term rounds_nearby(Terms *terms, Term exact, Term rounded, bool is_single) {
    Term error = term_multiply(terms, term_double(terms, is_single ? SINGLE_ERROR : DOUBLE_ERROR),
                               term_abs(terms, exact));
    Term near =
        term_implies(terms, is_ordinary(terms, exact), is_within(terms, rounded, exact, error));
    Term is_short = term_and(terms, is_small(terms, exact, is_single ? 0x1p22 : 0x1p52),
                             term_has_scale(terms, term_add(terms, exact, exact), 0));
    return term_and(terms, near, term_implies(terms, is_short, term_equal(terms, rounded, exact)));
}

/* Just past the ends of 64 bits, where a sum with a small number lands, all rounds to those. */
static Term rounds_to_the_ends(Terms *terms, Term exact, Term rounded) {
    Term holds = terms->yes;
    for (int sign = -1; sign <= 1; sign += 2) {
        Term end = term_double(terms, sign * 0x1p63);
        holds = term_and(terms, holds,
                         term_implies(terms, is_within(terms, exact, end, term_integer(terms, 512)),
                                      term_equal(terms, rounded, end)));
    }
    return holds;
}

static Term encode_nearest(Encoder *encoder, Term exact, bool is_single) {
    Terms *terms = encoder->terms;
    Term is_held =
        exact->sort == SORT_INT ? is_small(terms, exact, is_single ? 0x1p24 : 0x1p53) : terms->no;
    if ((exact->bounded && !is_single) || is_held == terms->yes)
        return exact;
    const char *name = is_single ? "nearest float" : "nearest double";
    Term rounded = apply_to(encoder, name, exact->sort, exact);
    if (!g_hash_table_contains(encoder->known, rounded)) {
        Term zero = term_integer(terms, 0);
        Term mirrored = apply_to(encoder, name, exact->sort, term_subtract(terms, zero, exact));
        Term definition = term_and(terms, rounds_nearby(terms, exact, rounded, is_single),
                                   term_equal(terms, term_add(terms, rounded, mirrored), zero));
        if (exact->sort == SORT_INT)
            definition = term_and(terms, definition, rounds_to_the_ends(terms, exact, rounded));
        encoder_define(encoder, COST_ROUNDING, rounded, definition);
        if (!is_single)
            LIST_PUSH(encoder->arena, &encoder->doubles, (NearestDouble){exact, rounded});
    }
    encoder_overlook(encoder, N_("how floats are rounded"));
    return term_if(terms, is_held, exact, rounded);
}

void doubles_learn(Encoder *encoder, const Prover *prover) {
    Terms *terms = encoder->terms;
    LIST_FOREACH (each, encoder->doubles) {
        const char *digits = prover_numeral(prover, each->exact);
        double nearest = 0;
        if (!digits || !numeral_to_nearest_double(digits, &nearest))
            continue;
        Term rounded =
            apply_to(encoder, "nearest double", each->exact->sort, term_real(terms, digits));
        Term fact = term_equal(terms, rounded, term_double(terms, nearest));
        if (g_hash_table_add(encoder->known, fact))
            encoder_assert(encoder, fact);
    }
}

Symbol symbol_as_double(Encoder *encoder, Symbol number, Term converts) {
    Terms *terms = encoder->terms;
    converts = term_and(terms, converts, number.whole);
    if (converts == terms->no || number.term->bounded || !encoder_is_strict(encoder))
        return number;
    number.ideal = number.ideal ?: number.term;
    number.term =
        term_if(terms, converts, encode_nearest(encoder, number.term, false), number.term);
    return number;
}

Term term_overflows(Encoder *encoder, Term number, const Type *type) {
    Terms *terms = encoder->terms;
    if (type->kind == TYPE_DECIMAL) {
        g_autofree char *limit = g_strdup_printf("1e%d", type->length - type->scale);
        return type->length == 0
                   ? terms->no
                   : term_at_most(terms, term_real(terms, limit), term_abs(terms, number));
    }
    if (number->bounded && number->low >= type->lowest && number->high <= type->highest)
        return terms->no;
    return term_not(terms, term_between(terms, term_integer(terms, type->lowest), number,
                                        term_whole(terms, type_largest(type))));
}

/* A server fails past the range of its floats. SQLite goes on to infinity, and NaN is its NULL. */
static Symbol leave_the_range(Encoder *encoder, Symbol result, Term exact, SymbolList operands) {
    Terms *terms = encoder->terms;
    Term there = term_not(terms, result.null);
    if (!dialect_has(encoder->schema->dialect, OVERFLOW_MAKES_REAL)) {
        Term fails = apply_to(encoder, "is out of range", SORT_BOOL, exact);
        encoder_define(encoder, COST_LINEAR, fails,
                       term_implies(terms, fails, term_not(terms, is_ordinary(terms, exact))));
        return symbol_or_failure(encoder, result, term_and(terms, there, fails), "float overflow",
                                 (TermList){&exact, 1});
    }
    if (LIST_ANY(operand, operands, operand->constant && operand->term->number != 0))
        return result;
    Term size = term_integer(terms, 0);
    LIST_FOREACH (operand, operands)
        size = term_add(terms, size, term_abs(terms, operand->term));
    Term is_nan = term_apply(terms, "is NaN", SORT_BOOL, (TermList){(Term[]){exact, size}, 2});
    if (operands.count > 0)
        encoder_define(encoder, COST_LINEAR, is_nan,
                       term_implies(terms, is_nan,
                                    term_less(terms, term_real(terms, LARGEST_ORDINARY), size)));
    result.null =
        term_or(terms, result.null, term_and(terms, is_nan, term_not(terms, result.whole)));
    return result;
}

static Symbol in_float(Encoder *encoder, Symbol exact, const Type *type, SymbolList operands) {
    Terms *terms = encoder->terms;
    bool is_single = type_is_single_float(type);
    bool is_unchanged =
        !is_single &&
        LIST_ANY(operand, operands, operand->term == exact.term && operand->whole == terms->no);
    if (is_unchanged || (exact.term->bounded && !is_single) || !encoder_is_strict(encoder))
        return exact;
    Symbol result = exact;
    result.term = encode_nearest(encoder, exact.term, is_single);
    result.ideal = exact.unbounded || is_single ? NULL : exact.ideal ?: exact.term;
    return exact.unbounded ? leave_the_range(encoder, result, exact.term, operands) : result;
}

Symbol symbol_in_type(Encoder *encoder, Symbol exact, const Type *type, SymbolList operands) {
    Terms *terms = encoder->terms;
    if (type->kind == TYPE_DECIMAL)
        return exact;
    if (exact.whole == terms->no)
        return in_float(encoder, exact, type, operands);
    Term overflows = term_overflows(encoder, exact.term, type);
    if (!dialect_has(encoder->schema->dialect, OVERFLOW_MAKES_REAL))
        return overflows != terms->no && encoder_is_strict(encoder)
                   ? symbol_or_failure(encoder, exact,
                                       term_and(terms, overflows, term_not(terms, exact.null)),
                                       "overflow", (TermList){&exact.term, 1})
                   : exact;
    Term stays_whole = term_and(terms, exact.whole, term_not(terms, overflows));
    if (stays_whole == terms->yes || !encoder_is_strict(encoder))
        return exact;
    Symbol real = exact;
    real.whole = terms->no;
    return symbol_if(encoder, stays_whole, exact, in_float(encoder, real, type, operands));
}

Symbol symbol_in_places(Encoder *encoder, Symbol exact, const Type *type, Term dividend,
                        Term divisor) {
    Terms *terms = encoder->terms;
    if (!encoder_is_strict(encoder))
        return exact;
    bool is_fixed = dialect_has(encoder->schema->dialect, DECIMALS_HAVE_FIXED_PLACES);
    int places = is_fixed ? type->scale : QUOTIENT_PLACES;
    Symbol result = exact;
    result.term = term_apply(terms, arena_printf(encoder->arena, "quotient to %d places", places),
                             SORT_REAL, (TermList){(Term[]){dividend, divisor}, 2});
    result.ideal = is_fixed ? NULL : exact.ideal ?: exact.term;
    Term error = is_fixed ? term_real(terms, arena_printf(encoder->arena, "1e-%d", places))
                          : term_multiply(terms, term_real(terms, QUOTIENT_ERROR),
                                          term_abs(terms, exact.term));
    Term ends = term_and(terms, term_has_scale(terms, exact.term, places),
                         is_fixed ? terms->yes : is_small(terms, exact.term, 1e8));
    encoder_define(encoder, COST_ROUNDING, result.term,
                   term_and(terms, is_within(terms, result.term, exact.term, error),
                            term_implies(terms, ends, term_equal(terms, result.term, exact.term))));
    encoder_overlook(encoder, N_("how a quotient is rounded"));
    return result;
}
