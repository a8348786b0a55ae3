/*
 * Tall tables from a few rows.
 *
 * In a stretched question each row stands for any number of rows like it: where a query counts n
 * rows, it sees a number of which only this is known, that it is 0 for none and grows with n. Two
 * queries that do the same with their counts, ranks and limits still agree. Those that would part
 * only at 50 rows, or at a share of 1 in 100, now part at two.
 *
 * Sums are stretched only on request, since that forgets that they add up: SUM(a + b) is then no
 * longer SUM(a) + SUM(b).
 */
#include "reason/solver/encoder.h"

enum {
    TALLEST = 1000000,
    MOST_CONSTANTS = 8, /* among which a sum's argument may choose, to count as a weighted count */
};

static Term stretch_of(Terms *terms, Term count) {
    Term stretched = term_apply(terms, "stretched", SORT_INT, (TermList){&count, 1});
    stretched->bounded = true;
    stretched->high = TALLEST;
    return stretched;
}

Term term_stretched(Encoder *encoder, Term count) {
    Terms *terms = encoder->terms;
    Term zero = term_integer(terms, 0);
    if (!encoder->stretched || count == zero)
        return count;
    for (int64_t n = 0; n <= count->high; n++) {
        Term stretched = stretch_of(terms, term_integer(terms, n));
        if (!g_hash_table_add(encoder->known, stretched))
            continue;
        /* Its bounds would fold away the facts that justify them. */
        stretched->bounded = false;
        encoder_assert(
            encoder,
            n == 0 ? term_equal(terms, stretched, zero)
                   : term_less(terms, stretch_of(terms, term_integer(terms, n - 1)), stretched));
        encoder_assert(encoder, term_at_most(terms, stretched, term_integer(terms, TALLEST)));
    }
    return stretch_of(terms, count);
}

Term encode_count(Encoder *encoder, TermList conditions) {
    return term_stretched(encoder, term_count(encoder->terms, conditions));
}

/* False unless the term only chooses among a few constants. */
static bool gather_constants(Arena *arena, Term value, TermList *constants) {
    if (value->shape == SHAPE_IF)
        return gather_constants(arena, value->parts.items[1], constants) &&
               gather_constants(arena, value->parts.items[2], constants);
    if (value->shape == SHAPE_NUMERAL && value->number != 0 &&
        !LIST_ANY(known, *constants, (*known)->number == value->number))
        LIST_PUSH(arena, constants, value);
    return value->shape == SHAPE_NUMERAL && constants->count <= MOST_CONSTANTS;
}

/* It keeps its sign, and does not shrink. */
static Term stretch_sum(Encoder *encoder, Term exact) {
    Terms *terms = encoder->terms;
    Term stretched = term_apply(terms, "stretched sum", exact->sort, (TermList){&exact, 1});
    Term utmost = term_multiply(terms, term_integer(terms, TALLEST), exact);
    if (g_hash_table_add(encoder->known, stretched))
        encoder_assert(encoder, term_or(terms, term_between(terms, exact, stretched, utmost),
                                        term_between(terms, utmost, stretched, exact)));
    return stretched;
}

Term encode_stretched_sum(Encoder *encoder, TermList taken, TermList values, Term exact) {
    Terms *terms = encoder->terms;
    TermList constants = {0};
    if (!encoder->stretched ||
        !LIST_ALL(value, values, gather_constants(encoder->arena, *value, &constants)))
        return encoder->stretched == STRETCH_SUMS ? stretch_sum(encoder, exact) : exact;
    Term sum = term_integer(terms, 0);
    LIST_FOREACH (constant, constants) {
        TermList holders = {0};
        for (int i = 0; i < taken.count; i++)
            LIST_PUSH(
                encoder->arena, &holders,
                term_and(terms, taken.items[i], term_equal(terms, values.items[i], *constant)));
        sum = term_add(terms, sum, term_multiply(terms, *constant, encode_count(encoder, holders)));
    }
    return sum;
}
