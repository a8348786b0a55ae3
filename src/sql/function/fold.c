/* Folding a group's values into one. */
#include "base/language.h"
#include "sql/function/aggregate.h"
#include "sql/function/builtin.h"
#include "sql/function/exact.h"

#include <float.h>

/* PostgreSQL's AVG also adds up squares, which must not overflow. */
#define LARGEST_TERM 1e150

enum {
    MOST_PERMUTED = 5,          /* reals whose every order is tried */
    MYSQL_LONGEST_CONCAT = 1024 /* the default of group_concat_max_len */
};

/* SQLite adds text as an integer only if it is wholly one. */
static Value term_at(Call *call, int index) {
    Value value = call->args[index];
    if (value_is_number(value) || call->dialect->typing != TYPING_AFFINITY)
        return coerce_number(call, value, &call->types[0]);
    value = coerce_if_numeric(call, value);
    return value_is_number(value) ? value : value_real(numeral_real(call, numeral_scan(value)));
}

static ValueKind widest_kind(Call *call) {
    ValueKind widest = VALUE_INTEGER;
    for (int i = 0; i < call->count; i++)
        widest = MAX(widest, term_at(call, i).kind);
    return widest;
}

/* Then no digits cancel, and every way to add the terms gives the same first dozen. */
static bool has_one_sign(Call *call) {
    unsigned signs = 0;
    for (int i = 0; i < call->count; i++)
        signs |= value_to_double(term_at(call, i)) < 0 ? 1 : 2;
    return signs != 3;
}

static double *real_terms(Call *call) {
    double *terms = ARENA_ARRAY(call->arena, double, call->count);
    for (int i = 0; i < call->count; i++) {
        Value term = term_at(call, i);
        terms[i] = value_to_double(term);
        bool too_large = isfinite(terms[i]) && fabs(terms[i]) >= LARGEST_TERM &&
                         !dialect_has(call->dialect, OVERFLOW_IS_INFINITE);
        /* Newer versions of SQLite add the integers as such, and so lose fewer digits. */
        bool is_rounded = term.kind == VALUE_INTEGER && fabs(terms[i]) >= 0x1p53;
        if (too_large || (is_rounded && !has_one_sign(call))) {
            call_unsure(call, N_("a number is too large to add as a real"));
            terms[i] = 0;
        }
    }
    return terms;
}

/* Whether the terms are multiples of a unit so large that no sum of them needs rounding. */
static bool adds_exactly(const double *terms, int count) {
    double size = 0;
    for (int i = 0; i < count; i++)
        size += fabs(terms[i]);
    if (size == 0 || !isfinite(size))
        return size == 0;
    double unit = ldexp(1, ilogb(size) + 2 - DBL_MANT_DIG);
    return !ARRAY_ANY(term, terms, count, fmod(*term, unit) != 0);
}

static double added(const Call *call, double a, double b) {
    return type_is_single_float(call->type) ? (float)(a + b) : a + b;
}

/* Whether adding the terms not yet `used` to `partial` gives `sum` in every order. */
static bool always_adds_to(const Call *call, double sum, double partial, const double *terms,
                           unsigned used) {
    if (used == (1u << call->count) - 1)
        return value_identical(value_real(partial), value_real(sum));
    for (int i = 0; i < call->count; i++)
        if (!(used >> i & 1) &&
            !always_adds_to(call, sum, added(call, partial, terms[i]), terms, used | 1u << i))
            return false;
    return true;
}

/* Recent SQLite carries the rounding errors along, as this does; the others add plainly. */
static double real_sum(Call *call) {
    const double *terms = real_terms(call);
    double sum = 0, error = 0;
    for (int i = 0; i < call->count; i++) {
        double next = added(call, sum, terms[i]), gain = next - sum;
        error += (sum - (next - gain)) + (terms[i] - gain);
        sum = next;
    }
    if (adds_exactly(terms, call->count) && !type_is_single_float(call->type))
        return sum;
    if (call->count > MOST_PERMUTED || !always_adds_to(call, sum, 0, terms, 0) ||
        (dialect_has(call->dialect, SUM_MAY_BE_COMPENSATED) && sum + error != sum &&
         call->count > 1))
        call_unsure(call, N_("a sum of reals depends on the order of adding"));
    return sum;
}

/* The running sum must fit at each step, so only some totals are the same in every order. */
static CallStatus fold_integers(Call *call) {
    Wide gains = 0, losses = 0;
    for (int i = 0; i < call->count; i++) {
        int64_t term = term_at(call, i).integer;
        *(term < 0 ? &losses : &gains) += term;
    }
    if (!wide_fits(gains + losses))
        return call_fails(call, ERROR_OVERFLOW, N_("an integer is out of range"));
    if (!wide_fits(gains) || !wide_fits(losses))
        return call_unsure(call, N_("a sum overflows in some orders of its terms"));
    return yield(call, value_integer((int64_t)(gains + losses)));
}

static Exact exact_term(Call *call, int index) {
    return exact_of(term_at(call, index));
}

static Exact exact_sum(Call *call) {
    Exact sum = exact_term(call, 0);
    for (int i = 1; i < call->count; i++)
        sum = exact_add(call, sum, exact_term(call, i));
    return sum;
}

static bool integers_overflow(Call *call) {
    Wide size = 0;
    for (int i = 0; i < call->count; i++)
        if (term_at(call, i).kind == VALUE_INTEGER)
            size += wide_abs(term_at(call, i).integer);
    return !wide_fits(size);
}

static CallStatus fold_sum(Call *call) {
    ValueKind kind = widest_kind(call);
    /* SQLite fails if the integers overflow before it meets a real. */
    if (kind == VALUE_REAL && call->dialect->typing == TYPING_AFFINITY && integers_overflow(call))
        return call_unsure(call, N_("a sum overflows in some orders of its terms"));
    if (kind == VALUE_REAL)
        return yield_float(call, real_sum(call));
    if (kind == VALUE_INTEGER && !dialect_has(call->dialect, SUM_OF_INTEGERS_IS_DECIMAL))
        return fold_integers(call);
    return yield_exact(call, exact_sum(call));
}

static Exact exact_count(int64_t count) {
    return exact_of(value_integer(count));
}

static CallStatus fold_average(Call *call) {
    if (!dialect_has(call->dialect, HAS_DECIMALS) || widest_kind(call) == VALUE_REAL)
        return yield_float(call, real_sum(call) / call->count);
    return yield_exact(call, exact_divide(call, exact_sum(call), exact_count(call->count)));
}

/* (n * sum of squares - square of sum) / (n * degrees) */
static CallStatus fold_exact_spread(Call *call, int degrees, bool is_root) {
    Exact sum = exact_sum(call), squares = exact_count(0);
    for (int i = 0; i < call->count; i++) {
        Exact term = exact_term(call, i);
        squares = exact_add(call, squares, exact_multiply(call, term, term));
    }
    Exact spread = exact_add(call, exact_multiply(call, exact_count(call->count), squares),
                             exact_negate(exact_multiply(call, sum, sum)));
    if (spread.number.digits <= 0)
        return yield_exact(call, exact_count(0));
    Exact variance = exact_divide(call, spread, exact_count((int64_t)call->count * degrees));
    if (!is_root)
        return yield_exact(call, variance);
    /* The root has the variance's scale, which leaves a large one few digits. */
    Exact root = exact_square_root(call, variance);
    if (variance.shown < 12)
        root = exact_round(call, root, variance.shown, ROUND_HALF_AWAY);
    return yield_exact(call, root);
}

/* Whether an error in the last bits could change a comparison, or the first ten digits. */
static bool is_near_short_number(double real) {
    return fabs(real - real_to_digits(real, 11)) <= real * 1e-13;
}

/* The engines update a running mean, so the last bits depend on the order of the rows. */
static CallStatus fold_real_spread(Call *call, int degrees, bool is_root) {
    const double *terms = real_terms(call);
    double mean = 0, squares = 0;
    bool varies = false;
    for (int i = 0; i < call->count; i++) {
        mean += terms[i] - terms[0];
        varies |= terms[i] != terms[0];
    }
    mean /= call->count;
    for (int i = 0; i < call->count; i++)
        squares += pow(terms[i] - terms[0] - mean, 2);
    double spread = is_root ? sqrt(squares / degrees) : squares / degrees;

    bool is_exact = adds_exactly(terms, call->count) && (call->count <= 2 || !varies);

    bool cancels = squares < terms[0] * terms[0] * 1e-6;
    if (!is_exact && (is_near_short_number(spread) || cancels))
        return call_unsure(call, N_("a variance of reals depends on the order of the rows"));
    if (dialect_has(call->dialect, DECIMALS_HAVE_FIXED_PLACES) && call->types[0].kind < TYPE_REAL &&
        spread * 1e4 != rint(spread * 1e4))
        return call_unsure(call, N_("MariaDB shows fewer digits of a variance than MySQL"));
    return yield_real(call, spread);
}

static CallStatus fold_spread(Call *call, AggregateKind kind) {
    int degrees = call->count - (kind == AGGREGATE_VAR_SAMP || kind == AGGREGATE_STDDEV_SAMP);
    bool is_root = kind == AGGREGATE_STDDEV_POP || kind == AGGREGATE_STDDEV_SAMP;
    if (degrees == 0)
        return yield(call, value_null());
    if (dialect_has(call->dialect, EXACT_VARIANCE) && widest_kind(call) != VALUE_REAL)
        return fold_exact_spread(call, degrees, is_root);
    return fold_real_spread(call, degrees, is_root);
}

static CallStatus fold_bits(Call *call, AggregateKind kind) {
    int64_t bits = kind == AGGREGATE_BIT_AND ? -1 : 0;
    for (int i = 0; i < call->count; i++) {
        if (call->args[i].kind != VALUE_INTEGER)
            return call_unsure(call, N_("what is not an integer is used as bits"));
        int64_t term = call->args[i].integer;
        bits = kind == AGGREGATE_BIT_AND  ? bits & term
               : kind == AGGREGATE_BIT_OR ? bits | term
                                          : bits ^ term;
    }
    if (bits < 0 && dialect_has(call->dialect, UNSIGNED_BITS))
        return call_unsure(call, N_("an unsigned integer overflows"));
    return yield(call, value_integer(bits));
}

static CallStatus fold_text(Call *call, Value separator) {
    const char *between =
        value_is_null(separator) ? "" : coerce_text(call, separator, call->type).bytes;
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; i < call->count && !call_overruns(call, out->len); i++) {
        g_string_append(out, i > 0 ? between : "");
        g_string_append(out, coerce_text(call, call->args[i], &call->types[0]).bytes);
    }
    if (dialect_has(call->dialect, JOINING_EMPTY_TEXT_VARIES) && out->len == 0)
        return call_unsure(call, N_("older versions join empty text into NULL"));
    if (dialect_has(call->dialect, GROUP_CONCAT_IS_CUT) && out->len > MYSQL_LONGEST_CONCAT)
        return call_unsure(call, N_("joined text is cut at a length that is a setting"));
    return yield_string(call, out);
}

static bool folds_bits(AggregateKind kind) {
    return kind >= AGGREGATE_BIT_AND && kind <= AGGREGATE_BIT_XOR;
}

static CallStatus fold(AggregateKind kind, Value separator, Call *call) {
    if (kind == AGGREGATE_TOTAL)
        return yield_float(call, real_sum(call));
    if (call->count == 0 &&
        !(folds_bits(kind) && dialect_has(call->dialect, BIT_AGGREGATES_NEVER_NULL)))
        return yield(call, value_null());
    if (kind == AGGREGATE_SUM)
        return fold_sum(call);
    if (kind == AGGREGATE_AVG)
        return fold_average(call);
    if (kind == AGGREGATE_CONCAT)
        return fold_text(call, separator);
    if (ARRAY_ANY(arg, call->args, call->count,
                  value_is_outsize(*arg) ||
                      (value_is_number(*arg) && fabs(value_to_double(*arg)) >= LARGEST_TERM)))
        return call_unsure(call, N_("this aggregate of so extreme a number is not modelled"));
    if (folds_bits(kind))
        return fold_bits(call, kind);
    g_assert(kind >= AGGREGATE_VAR_POP && kind <= AGGREGATE_STDDEV_SAMP);
    return fold_spread(call, kind);
}

CallStatus aggregate_fold(AggregateKind kind, Value separator, Call *call) {
    call->problem = NULL;
    call->status = CALL_DONE;
    if (fold(kind, separator, call) != CALL_DONE)
        call->result = value_null();
    return call->status;
}
