/* Exact numbers with room to compute: a Value has 18 digits, and a Decimal 38. */
#pragma once

#include "sql/value/value.h"

enum {
    DECIMAL_MOST_DIGITS = 38,
    DECIMAL_MOST_SCALE = 60,
};

typedef __int128 Wide;

/* digits / 10^scale */
typedef struct {
    Wide digits;
    int scale;
} Decimal;

typedef enum {
    ROUND_HALF_AWAY, /* to the nearest, and a tie away from zero */
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
} Rounding;

/* `exponent` is from 0 to DECIMAL_MOST_DIGITS. */
Wide wide_power_of_ten(int exponent);

/* How many digits it takes to write, without the sign; none for zero. */
int wide_length(Wide number);

static inline Wide wide_abs(Wide number) {
    return number < 0 ? -number : number;
}

static inline bool wide_fits(Wide number) {
    return number >= INT64_MIN && number <= INT64_MAX;
}

Wide wide_divide(Wide dividend, Wide divisor, Rounding rounding);

/* `exact` is an integer or a decimal. */
static inline Decimal decimal_of(Value exact) {
    if (exact.digits == DIGITS_UNSIGNED)
        return (Decimal){(uint64_t)exact.integer};
    return (Decimal){exact.integer, exact.scale};
}

/* `whole` is from INT64_MIN to UINT64_MAX. */
static inline Value value_whole(Wide whole) {
    return wide_fits(whole)
               ? value_integer((int64_t)whole)
               : (Value){VALUE_DECIMAL, .digits = DIGITS_UNSIGNED, .integer = (int64_t)whole};
}

static inline bool wide_fits_unsigned(Wide number) {
    return number >= 0 && number <= UINT64_MAX;
}

/* Rounds or pads to a scale, which may be negative. False if the digits would not fit. */
bool decimal_rescale(Decimal *number, int scale, Rounding rounding);

int decimal_compare(Decimal a, Decimal b);

/* Reads the whole of text such as `-1.50` or `2e-3`. False if it is malformed or too long. */
bool decimal_parse(const char *text, size_t length, Decimal *number);

/* The same number as a Value, without trailing zeros if it must. False if it still does not fit. */
bool decimal_pack(Decimal number, Value *value);
