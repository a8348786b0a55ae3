/* Folding a group's values into one. */
#include "sql/function/aggregate.h"
#include "sql/function/builtin.h"
#include "sql/function/exact.h"

#include <float.h>
#include <math.h>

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
        return coerce_number(call, value, call->types[0]);
    value = coerce_if_numeric(call, value);
    return value_is_number(value) ? value : value_real(numeral_real(call, numeral_scan(value)));
}

static ValueKind widest_kind(Call *call) {
    ValueKind widest = VALUE_INTEGER;
    for (int i = 0; i < call->count; i++)
        widest = MAX(widest, term_at(call, i).kind);
    return widest;
}

static double *real_terms(Call *call) {
    double *terms = ARENA_ARRAY(call->arena, double, call->count);
    for (int i = 0; i < call->count; i++) {
        Value term = term_at(call, i);
        terms[i] = value_to_double(term);
        if (!(fabs(terms[i]) < LARGEST_TERM) ||
            (term.kind == VALUE_INTEGER && fabs(terms[i]) >= 0x1p53)) {
            call_unsure(call, "a number is too large to add as a real");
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
    if (size == 0)
        return true;
    double unit = ldexp(1, ilogb(size) + 2 - DBL_MANT_DIG);
    return !ARRAY_ANY(term, terms, count, fmod(*term, unit) != 0);
}

/* Whether adding the terms not yet `used` to `partial` gives `sum` in every order. */
static bool always_adds_to(double sum, double partial, const double *terms, int count,
                           unsigned used) {
    if (used == (1u << count) - 1)
        return partial == sum;
    for (int i = 0; i < count; i++)
        if (!(used >> i & 1) &&
            !always_adds_to(sum, partial + terms[i], terms, count, used | 1u << i))
            return false;
    return true;
}

/* Recent SQLite carries the rounding errors along, as this does; the others add plainly. */
static double real_sum(Call *call) {
    const double *terms = real_terms(call);
    double sum = 0, error = 0;
    for (int i = 0; i < call->count; i++) {
        double next = sum + terms[i], added = next - sum;
        error += (sum - (next - added)) + (terms[i] - added);
        sum = next;
    }
    if (adds_exactly(terms, call->count))
        return sum;
    if (call->count > MOST_PERMUTED || !always_adds_to(sum, 0, terms, call->count, 0) ||
        (dialect_has(call->dialect, SUM_MAY_BE_COMPENSATED) && sum + error != sum))
        call_unsure(call, "a sum of reals depends on the order of adding");
    return sum;
}

static CallStatus fold_integers(Call *call) {
    Wide sum = 0, size = 0;
    for (int i = 0; i < call->count; i++) {
        int64_t term = term_at(call, i).integer;
        sum += term;
        size += wide_abs(term);
    }
    if (!wide_fits(size))
        return call_unsure(call, "a sum may overflow");
    return yield(call, value_integer((int64_t)sum));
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

static CallStatus fold_sum(Call *call) {
    ValueKind kind = widest_kind(call);
    if (kind == VALUE_REAL)
        return yield_real(call, real_sum(call));
    if (kind == VALUE_INTEGER && !dialect_has(call->dialect, SUM_OF_INTEGERS_IS_DECIMAL))
        return fold_integers(call);
    return yield_exact(call, exact_sum(call));
}

static Exact exact_count(int64_t count) {
    return exact_of(value_integer(count));
}

static CallStatus fold_average(Call *call) {
    if (!dialect_has(call->dialect, HAS_DECIMALS) || widest_kind(call) == VALUE_REAL)
        return yield_real(call, real_sum(call) / call->count);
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
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double rounded = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.11g", real), NULL);
    return fabs(real - rounded) <= real * 1e-13;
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
        return call_unsure(call, "a variance of reals depends on the order of the rows");
    if (dialect_has(call->dialect, DECIMALS_HAVE_FIXED_PLACES) && call->types[0] < TYPE_REAL &&
        spread * 1e4 != rint(spread * 1e4))
        return call_unsure(call, "MariaDB shows fewer digits of a variance than MySQL");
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
            return call_unsure(call, "what is not an integer is used as bits");
        int64_t term = call->args[i].integer;
        bits = kind == AGGREGATE_BIT_AND  ? bits & term
               : kind == AGGREGATE_BIT_OR ? bits | term
                                          : bits ^ term;
    }
    if (bits < 0 && dialect_has(call->dialect, UNSIGNED_BITS))
        return call_unsure(call, "an unsigned integer overflows");
    return yield(call, value_integer(bits));
}

static CallStatus fold_text(Call *call, Value separator) {
    const char *between =
        value_is_null(separator) ? "" : coerce_text(call, separator, TYPE_TEXT).bytes;
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; i < call->count && !call_overruns(call, out->len); i++) {
        g_string_append(out, i > 0 ? between : "");
        g_string_append(out, coerce_text(call, call->args[i], call->types[0]).bytes);
    }
    if (dialect_has(call->dialect, JOINING_EMPTY_TEXT_VARIES) && out->len == 0)
        return call_unsure(call, "older versions join empty text into NULL");
    if (dialect_has(call->dialect, GROUP_CONCAT_IS_CUT) && out->len > MYSQL_LONGEST_CONCAT)
        return call_unsure(call, "joined text is cut at a length that is a setting");
    return yield_string(call, out);
}

static bool folds_bits(AggregateKind kind) {
    return kind >= AGGREGATE_BIT_AND && kind <= AGGREGATE_BIT_XOR;
}

static CallStatus fold(AggregateKind kind, Value separator, Call *call) {
    if (kind == AGGREGATE_TOTAL)
        return yield_real(call, real_sum(call));
    if (call->count == 0 &&
        !(folds_bits(kind) && dialect_has(call->dialect, BIT_AGGREGATES_NEVER_NULL)))
        return yield(call, value_null());
    if (kind == AGGREGATE_SUM)
        return fold_sum(call);
    if (kind == AGGREGATE_AVG)
        return fold_average(call);
    if (kind == AGGREGATE_CONCAT)
        return fold_text(call, separator);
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
