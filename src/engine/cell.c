#include "engine/cell.h"

#include <math.h>

enum { MOST_DECIMAL_PLACES = 18 };

static bool read_real(const char *text, Value *number) {
    char *end = NULL;
    *number = value_real(g_ascii_strtod(text, &end));
    return end != text && !*end && !isnan(number->real);
}

/* Fails on exponents, and on more digits than a decimal holds. */
static bool read_decimal(const char *text, Value *number) {
    int sign = text[0] == '-' ? -1 : 1;
    const char *point = strchr(text, '.');
    size_t scale = point ? strlen(point + 1) : 0;
    int64_t digits = 0;
    for (const char *p = text + (sign < 0); *p; p++)
        if (p != point && (!g_ascii_isdigit(*p) || __builtin_mul_overflow(digits, 10, &digits) ||
                           __builtin_add_overflow(digits, sign * (*p - '0'), &digits)))
            return false;
    *number = value_decimal(digits, (int)scale);
    return text[0] && scale <= MOST_DECIMAL_PLACES;
}

static bool read_number(CellKind kind, const char *text, Value *number) {
    if ((kind == CELL_INTEGER || kind == CELL_DECIMAL) && read_decimal(text, number)) {
        if (kind == CELL_INTEGER && number->scale == 0)
            *number = value_integer(number->integer);
        return true;
    }
    if (!read_real(text, number))
        return false;
    if (kind == CELL_FLOAT)
        number->real = (float)number->real;
    return true;
}

static Value read_hex(Collector *collector, const char *text) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (const char *p = g_str_has_prefix(text, "\\x") ? text + 2 : text; p[0] && p[1]; p += 2)
        g_string_append_c(bytes,
                          (char)(g_ascii_xdigit_value(p[0]) * 16 + g_ascii_xdigit_value(p[1])));
    return collector_blob(collector, bytes->str, bytes->len);
}

static Value read_bits(const char *bytes, size_t length) {
    uint64_t bits = 0;
    for (size_t i = 0; i < length; i++)
        bits = bits << 8 | (uint8_t)bytes[i];
    return bits <= INT64_MAX ? value_integer((int64_t)bits) : value_real((double)bits);
}

static size_t trimmed(const char *text, size_t length, char filler) {
    while (length > 0 && text[length - 1] == filler)
        length--;
    return length;
}

/* The length of a time without UTC's offset, and without the zeros that end its fraction. */
static size_t clock_length(const char *text, size_t length) {
    const char *offset = strchr(text, '+');
    if (offset && offset[1 + strspn(offset + 1, "0:")] == '\0')
        length = (size_t)(offset - text);
    const char *point = memchr(text, '.', length);
    if (point && point + 1 + strspn(point + 1, "0123456789") == text + length)
        length = trimmed(text, trimmed(text, length, '0'), '.');
    return length;
}

Value cell_read(Collector *collector, CellKind kind, const char *text, size_t length) {
    Value number = value_null();
    switch (kind) {
    case CELL_TEXT:
        break;
    case CELL_PADDED:
        return collector_text(collector, text, trimmed(text, length, ' '));
    case CELL_BYTES:
        return collector_blob(collector, text, length);
    case CELL_HEX:
        return read_hex(collector, text);
    case CELL_BITS:
        return read_bits(text, length);
    case CELL_BOOLEAN:
        return value_integer(text[0] == '1' || g_ascii_tolower(text[0]) == 't');
    case CELL_CLOCK:
        return collector_text(collector, text, clock_length(text, length));
    case CELL_INTEGER:
    case CELL_DECIMAL:
    case CELL_FLOAT:
    case CELL_DOUBLE:
        if (read_number(kind, text, &number))
            return number;
        break;
    }
    return collector_text(collector, text, length);
}
