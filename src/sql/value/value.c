#include "sql/value/value.h"

#include "sql/value/decimal.h"

#include <inttypes.h>
#include <stdio.h>

Value value_copy(Arena *arena, Value value) {
    if (value_has_bytes(value))
        value.bytes = arena_strndup(arena, value.bytes, (size_t)value.length);
    return value;
}

static double decimal_to_double(Value decimal) {
    /* When both parts are exact as doubles, one division rounds correctly. */
    const int64_t exact_limit = INT64_C(1) << 53;
    if (decimal.integer > -exact_limit && decimal.integer < exact_limit && decimal.scale <= 22)
        return (double)decimal.integer / (double)wide_power_of_ten(decimal.scale);
    char text[32];
    snprintf(text, sizeof text, "%" PRId64 "e-%d", decimal.integer, decimal.scale);
    return g_ascii_strtod(text, NULL);
}

double real_to_digits(double real, int digits) {
    char format[8], text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, real), NULL);
}

double value_to_double(Value number) {
    g_assert(value_is_number(number));
    if (number.kind == VALUE_REAL)
        return number.real;
    return number.scale == 0 ? (double)decimal_of(number).digits : decimal_to_double(number);
}

Value value_settle(Value value) {
    if (value.kind != VALUE_DECIMAL || value.hidden == 0)
        return value;
    Decimal number = decimal_of(value);
    decimal_rescale(&number, value.scale - value.hidden, ROUND_HALF_AWAY);
    return value_decimal((int64_t)number.digits, number.scale);
}

Value value_from_hex(Arena *arena, const char *digits) {
    size_t length = strlen(digits) / 2;
    char *bytes = arena_alloc(arena, length + 1);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)(g_ascii_xdigit_value(digits[2 * i]) * 16 +
                          g_ascii_xdigit_value(digits[2 * i + 1]));
    return value_blob(bytes, (int)length);
}
