#include "sql/function/exact.h"

#include "base/language.h"
#include "sql/function/builtin.h"

#include <math.h>

enum {
    KEPT_DIGITS = 18,    /* what a Value always has room for */
    TRUSTED_DIGITS = 13, /* of a rounded number */
    SHORT_DIGITS = 9,    /* of the numbers that a rounded one must not be mistaken for */

    MYSQL_MOST_SCALE = 30,
    MYSQL_DIVISION_INCREMENT = 4, /* the default of div_precision_increment */
    MYSQL_WORD_DIGITS = 9,

    POSTGRES_QUOTIENT_DIGITS = 16,
    POSTGRES_WORD_DIGITS = 4,
};

static const Exact ZERO;

static Exact too_long(Call *call) {
    call_unsure(call, N_("a decimal has too many digits"));
    return ZERO;
}

Exact exact_of(Value exact) {
    if (exact.digits == DIGITS_UNSIGNED)
        return (Exact){decimal_of(exact)};
    /* A number that has lost shown digits no longer says how many there were. */
    bool known = exact.digits == DIGITS_WHOLE || exact.hidden > 0;
    int shown = known ? exact.scale - exact.hidden : MAX(exact.scale, MYSQL_MOST_SCALE);
    return (Exact){decimal_of(exact), shown, exact.digits};
}

static Exact exact_whole(Decimal number) {
    return (Exact){number, number.scale, DIGITS_WHOLE};
}

static Decimal without_trailing_zeros(Decimal number) {
    while (number.scale > 0 && number.digits % 10 == 0)
        number = (Decimal){number.digits / 10, number.scale - 1};
    return number;
}

Exact exact_of_real(Call *call, double real) {
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    const char *format = type_is_single_float(&call->types[0]) ? "%.6g" : "%.15g";
    const char *text = dialect_has(call->dialect, REAL_TO_DECIMAL_KEEPS_15_DIGITS)
                           ? g_ascii_formatd(buffer, sizeof buffer, format, real)
                           : value_show(call->arena, value_real(real));
    Decimal number;
    if (!decimal_parse(text, strlen(text), &number) || number.scale > MYSQL_MOST_SCALE)
        return too_long(call);
    return exact_whole(without_trailing_zeros(number));
}

Exact exact_approximation(Call *call, long double real) {
    if (!(fabsl(real) > 1e-3L && fabsl(real) < 1e15L))
        return too_long(call);
    int scale = KEPT_DIGITS - 1 - (int)floorl(log10l(fabsl(real)));
    Decimal number = {(Wide)roundl(real * powl(10, scale)), scale};
    return (Exact){number, scale, DIGITS_ROUNDED};
}

Exact exact_negate(Exact a) {
    a.number.digits = -a.number.digits;
    return a;
}

/* Brings both to the greater scale. */
static bool align(Exact *a, Exact *b) {
    int scale = MAX(a->number.scale, b->number.scale);
    return decimal_rescale(&a->number, scale, ROUND_TO_ZERO) &&
           decimal_rescale(&b->number, scale, ROUND_TO_ZERO);
}

static bool cancels(Wide sum, Exact term) {
    return term.digits == DIGITS_ROUNDED && wide_length(sum) < wide_length(term.number.digits) - 2;
}

/* Whether it is not known how many of the digits that one hides would show in a result. */
static bool blurs_hidden_digits(Exact a, Exact b) {
    return (a.shown >= MYSQL_MOST_SCALE && exact_hides_digits(b)) ||
           (b.shown >= MYSQL_MOST_SCALE && exact_hides_digits(a));
}

Exact exact_add(Call *call, Exact a, Exact b) {
    if (blurs_hidden_digits(a, b) || !align(&a, &b))
        return too_long(call);
    Wide sum;
    if (__builtin_add_overflow(a.number.digits, b.number.digits, &sum) || cancels(sum, a) ||
        cancels(sum, b))
        return too_long(call);
    return (Exact){{sum, a.number.scale}, MAX(a.shown, b.shown), MAX(a.digits, b.digits)};
}

Exact exact_multiply(Call *call, Exact a, Exact b) {
    Exact product = {{0, a.number.scale + b.number.scale}, a.shown + b.shown};
    if (blurs_hidden_digits(a, b) ||
        __builtin_mul_overflow(a.number.digits, b.number.digits, &product.number.digits))
        return too_long(call);
    product.digits = MAX(a.digits, b.digits);
    if (product.number.digits == 0)
        product.digits = MIN(product.digits, DIGITS_TRIMMED);
    if (dialect_has(call->dialect, DECIMALS_HAVE_FIXED_PLACES) && product.digits != DIGITS_WHOLE)
        product.shown = MIN(product.shown, MYSQL_MOST_SCALE);
    return product;
}

static int round_up_to(int number, int multiple) {
    return (number + multiple - 1) / multiple * multiple;
}

/* MySQL divides in whole words of digits, and counts each operand's fraction in whole words. */
static int mysql_quotient_scale(Decimal a, Decimal b) {
    int words = round_up_to(a.scale, MYSQL_WORD_DIGITS) + round_up_to(b.scale, MYSQL_WORD_DIGITS);
    int wanted = a.scale + b.scale + MYSQL_DIVISION_INCREMENT;
    return round_up_to(MAX(words, wanted), MYSQL_WORD_DIGITS);
}

/* A number's first word in base 10000, and the power of 10000 that it counts. */
typedef struct {
    int value;
    int weight;
} LeadingWord;

static LeadingWord leading_word(Decimal number) {
    if (number.digits == 0)
        return (LeadingWord){0, 0};
    int exponent = wide_length(number.digits) - number.scale - 1;
    int weight = (int)wide_divide(exponent, POSTGRES_WORD_DIGITS, ROUND_DOWN);
    decimal_rescale(&number, -weight * POSTGRES_WORD_DIGITS, ROUND_TO_ZERO);
    return (LeadingWord){(int)wide_abs(number.digits), weight};
}

/* PostgreSQL guesses the quotient's size from the first words, and allows for 16 digits. */
static int postgres_quotient_scale(Decimal a, Decimal b) {
    LeadingWord top = leading_word(a), bottom = leading_word(b);
    int weight = top.weight - bottom.weight - (top.value <= bottom.value);
    int scale = POSTGRES_QUOTIENT_DIGITS - weight * POSTGRES_WORD_DIGITS;
    return MAX(scale, MAX(a.scale, b.scale));
}

/* Long division to `scale` places, or to as many as there is room for. */
static Exact divide_to(Call *call, Decimal a, Decimal b, int scale, Rounding rounding) {
    const Wide room = wide_power_of_ten(DECIMAL_MOST_DIGITS - 2);
    Wide divisor = wide_abs(b.digits);
    g_assert(divisor != 0);
    if (divisor >= room)
        return too_long(call);
    Exact quotient = {{wide_abs(a.digits) / divisor, a.scale - b.scale}, scale};
    Wide rest = wide_abs(a.digits) % divisor;
    for (; quotient.number.scale < scale && quotient.number.digits < room; rest %= divisor) {
        rest *= 10;
        quotient.number.digits = quotient.number.digits * 10 + rest / divisor;
        quotient.number.scale++;
    }
    if (quotient.number.scale < scale && rest != 0)
        quotient.digits = DIGITS_ROUNDED;
    quotient.number.digits += wide_divide(rest, divisor, rounding);
    if ((a.digits < 0) != (b.digits < 0))
        return exact_negate(quotient);
    return quotient;
}

static Exact mysql_divide(Call *call, Exact a, Exact b) {
    if (b.shown >= MYSQL_MOST_SCALE)
        return too_long(call);
    int scale = mysql_quotient_scale(a.number, b.number);
    Exact quotient = divide_to(call, a.number, b.number, scale, ROUND_TO_ZERO);
    quotient.shown = a.shown + MYSQL_DIVISION_INCREMENT;
    return quotient;
}

static Exact postgres_divide(Call *call, Exact a, Exact b) {
    int scale = postgres_quotient_scale(a.number, b.number);
    if (a.digits == DIGITS_WHOLE && b.digits == DIGITS_WHOLE)
        return divide_to(call, a.number, b.number, scale, ROUND_HALF_AWAY);
    /* The engine's scale depends on lost ones, so only a quotient that ends is exact. */
    Exact quotient = divide_to(call, a.number, b.number, DECIMAL_MOST_SCALE, ROUND_HALF_AWAY);
    if (without_trailing_zeros(quotient.number).scale > scale)
        quotient.digits = DIGITS_ROUNDED;
    return quotient;
}

Exact exact_divide(Call *call, Exact a, Exact b) {
    Exact quotient = dialect_has(call->dialect, DECIMALS_HAVE_FIXED_PLACES)
                         ? mysql_divide(call, a, b)
                         : postgres_divide(call, a, b);
    quotient.digits = MAX(quotient.digits, MAX(a.digits, b.digits));
    if (a.number.digits == 0)
        quotient.digits = MIN(quotient.digits, DIGITS_TRIMMED);
    return quotient;
}

Wide exact_quotient(Call *call, Exact a, Exact b) {
    if (MAX(a.digits, b.digits) == DIGITS_ROUNDED || !align(&a, &b))
        return too_long(call).number.digits;
    return a.number.digits / b.number.digits;
}

Exact exact_remainder(Call *call, Exact a, Exact b) {
    if (blurs_hidden_digits(a, b) || MAX(a.digits, b.digits) == DIGITS_ROUNDED || !align(&a, &b))
        return too_long(call);
    return (Exact){{a.number.digits % b.number.digits, a.number.scale},
                   MAX(a.shown, b.shown),
                   MAX(a.digits, b.digits)};
}

/* Whether an error in the digits that are not trusted could change how a number rounds. */
static bool rounding_is_in_doubt(Decimal number, int places, Rounding rounding) {
    Wide error = wide_power_of_ten(MAX(0, wide_length(number.digits) - TRUSTED_DIGITS));
    Decimal low = {number.digits - error, number.scale};
    Decimal high = {number.digits + error, number.scale};
    return !decimal_rescale(&low, places, rounding) || !decimal_rescale(&high, places, rounding) ||
           low.digits != high.digits;
}

Exact exact_round(Call *call, Exact a, int places, Rounding rounding) {
    if (a.digits == DIGITS_ROUNDED && rounding_is_in_doubt(a.number, places, rounding))
        return too_long(call);
    if (places > MYSQL_MOST_SCALE || !decimal_rescale(&a.number, places, rounding) ||
        !decimal_rescale(&a.number, MAX(places, 0), rounding))
        return too_long(call);
    return exact_whole(a.number);
}

Exact exact_square_root(Call *call, Exact a) {
    Decimal square = without_trailing_zeros(a.number);
    if (!decimal_rescale(&square, round_up_to(square.scale, 2), ROUND_TO_ZERO))
        return too_long(call);
    long double root = sqrtl((long double)square.digits);
    Wide whole = (Wide)roundl(root);
    int scale = square.scale / 2;
    if (a.digits != DIGITS_ROUNDED && whole * whole == square.digits)
        return (Exact){{whole, scale}, scale, DIGITS_TRIMMED};
    return exact_approximation(call, root / powl(10, scale));
}

bool exact_hides_digits(Exact a) {
    return without_trailing_zeros(a.number).scale > a.shown;
}

/* Drops the digits that a Value has no room for. */
static Exact shorten(Exact a) {
    int excess = wide_fits(a.number.digits) ? 0 : wide_length(a.number.digits) - KEPT_DIGITS;
    int scale = MIN(a.number.scale - excess, DECIMAL_MOST_SCALE);
    Decimal before = a.number;
    if (scale < a.number.scale) {
        decimal_rescale(&a.number, scale, ROUND_HALF_AWAY);
        if (decimal_compare(a.number, before) != 0)
            a.digits = DIGITS_ROUNDED;
    }
    return a;
}

static bool is_near_short_number(Decimal number) {
    int places = number.scale - wide_length(number.digits) + SHORT_DIGITS;
    return rounding_is_in_doubt(number, places, ROUND_TO_ZERO);
}

CallStatus yield_exact(Call *call, Exact result) {
    if (result.number.scale == 0 && result.shown == 0 && result.digits == DIGITS_WHOLE &&
        result.number.digits > INT64_MAX && wide_fits_unsigned(result.number.digits))
        return yield(call, value_whole(result.number.digits));
    /* Shown zeros are padded back where they fit. */
    Decimal padded = result.number;
    if (result.digits == DIGITS_WHOLE && padded.scale < result.shown &&
        decimal_rescale(&padded, result.shown, ROUND_TO_ZERO))
        result.number = padded;
    result = shorten(result);
    if (result.number.scale < 0 ||
        (dialect_has(call->dialect, DECIMALS_HAVE_FIXED_PLACES) &&
         result.shown > MYSQL_MOST_SCALE) ||
        (result.digits == DIGITS_ROUNDED && is_near_short_number(result.number)))
        return call_unsure(call, N_("a decimal has too many digits"));

    Value value = value_decimal((int64_t)result.number.digits, result.number.scale);
    value.hidden = (uint8_t)MAX(0, result.number.scale - result.shown);
    value.digits = (uint8_t)result.digits;
    if (result.number.scale < result.shown)
        value.digits = MAX(value.digits, DIGITS_TRIMMED);
    if (value.hidden > 0 && result.digits == DIGITS_ROUNDED)
        exact_round(call, result, result.shown, ROUND_HALF_AWAY); /* it must settle surely */
    return yield(call, value);
}
