#include "sql/value/decimal.h"

Wide wide_power_of_ten(int exponent) {
    g_assert(exponent >= 0 && exponent <= DECIMAL_MOST_DIGITS);
    Wide power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

int wide_length(Wide number) {
    Wide size = wide_abs(number);
    int length = 0;
    for (Wide power = 1; power <= size; power *= 10)
        if (++length > DECIMAL_MOST_DIGITS)
            break;
    return length;
}

Wide wide_divide(Wide dividend, Wide divisor, Rounding rounding) {
    Wide quotient = dividend / divisor;
    Wide rest = wide_abs(dividend % divisor);
    if (rest == 0)
        return quotient;
    int away = (dividend < 0) == (divisor < 0) ? 1 : -1;
    switch (rounding) {
    case ROUND_HALF_AWAY:
        return rest >= wide_abs(divisor) - rest ? quotient + away : quotient;
    case ROUND_TO_ZERO:
        return quotient;
    case ROUND_DOWN:
        return away < 0 ? quotient - 1 : quotient;
    case ROUND_UP:
        return away > 0 ? quotient + 1 : quotient;
    }
    g_assert_not_reached();
}

bool decimal_rescale(Decimal *number, int scale, Rounding rounding) {
    int shift = scale - number->scale;
    if (shift < 0) {
        Wide unit = wide_power_of_ten(MIN(-shift, DECIMAL_MOST_DIGITS));
        Wide digits = number->digits;
        /* So far below the last place, only the sign can count. */
        if (-shift > DECIMAL_MOST_DIGITS)
            digits = (digits > 0) - (digits < 0);
        number->digits = wide_divide(digits, unit, rounding);
    } else if (shift > 0 && number->digits != 0) {
        if (wide_length(number->digits) + shift >= DECIMAL_MOST_DIGITS)
            return false;
        number->digits *= wide_power_of_ten(shift);
    }
    number->scale = scale;
    return true;
}

int decimal_compare(Decimal a, Decimal b) {
    int scale = MAX(a.scale, b.scale);
    /* A number too large to take the other's scale is the larger in size. */
    if (!decimal_rescale(&a, scale, ROUND_TO_ZERO))
        return a.digits < 0 ? -1 : 1;
    if (!decimal_rescale(&b, scale, ROUND_TO_ZERO))
        return b.digits < 0 ? 1 : -1;
    return (a.digits > b.digits) - (a.digits < b.digits);
}

/* Reads `[+-]digits[.digits]` and returns where it ends; NULL if it has no digit or too many. */
static const char *parse_mantissa(const char *at, const char *end, Decimal *number) {
    bool negative = at < end && *at == '-';
    if (at < end && (*at == '-' || *at == '+'))
        at++;
    const Wide limit = wide_power_of_ten(DECIMAL_MOST_DIGITS - 2);
    bool seen_point = false, seen_digit = false;
    *number = (Decimal){0};
    for (; at < end && (g_ascii_isdigit(*at) || (*at == '.' && !seen_point)); at++) {
        if (*at == '.') {
            seen_point = true;
            continue;
        }
        if (number->digits >= limit)
            return NULL;
        number->digits = number->digits * 10 + (*at - '0');
        number->scale += seen_point;
        seen_digit = true;
    }
    if (negative)
        number->digits = -number->digits;
    return seen_digit ? at : NULL;
}

bool decimal_parse(const char *text, size_t length, Decimal *number) {
    const char *end = text + length;
    const char *at = parse_mantissa(text, end, number);
    if (!at || at == end)
        return at != NULL;
    Decimal exponent;
    if (g_ascii_tolower(*at) != 'e' || memchr(at, '.', (size_t)(end - at)) ||
        parse_mantissa(at + 1, end, &exponent) != end || wide_abs(exponent.digits) > 1000)
        return false;
    number->scale -= (int)exponent.digits;
    return number->scale >= 0 || decimal_rescale(number, 0, ROUND_TO_ZERO);
}

bool decimal_pack(Decimal number, Value *value) {
    if (number.scale < 0 && !decimal_rescale(&number, 0, ROUND_TO_ZERO))
        return false;
    bool trimmed = !wide_fits(number.digits) || number.scale > DECIMAL_MOST_SCALE;
    while (trimmed && number.scale > 0 && number.digits % 10 == 0)
        number = (Decimal){number.digits / 10, number.scale - 1};
    if (!wide_fits(number.digits) || number.scale > DECIMAL_MOST_SCALE)
        return false;
    *value = value_decimal((int64_t)number.digits, number.scale);
    value->digits = trimmed ? DIGITS_TRIMMED : DIGITS_WHOLE;
    return true;
}
