#include "engine/drivers/cell.h"

#include <math.h>

enum { MOST_DECIMAL_PLACES = 18 }; /* 10 to this power still fits in 64 bits */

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

static int digits_value(const char *digits, int count, int base) {
    int value = 0;
    for (int i = 0; i < count; i++)
        value = value * base + g_ascii_xdigit_value(digits[i]);
    return value;
}

static Value read_bytea(Collector *collector, const char *text) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (g_str_has_prefix(text, "\\x")) {
        for (const char *p = text + 2; p[0] && p[1]; p += 2)
            g_string_append_c(bytes, (char)digits_value(p, 2, 16));
        return collector_blob(collector, bytes->str, bytes->len);
    }
    for (const char *p = text; *p; p++) {
        bool octal = *p == '\\' && g_ascii_isdigit(p[1]) && p[2] && p[3];
        g_string_append_c(bytes, octal ? (char)digits_value(p + 1, 3, 8) : *p);
        p += octal ? 3 : g_str_has_prefix(p, "\\\\");
    }
    return collector_blob(collector, bytes->str, bytes->len);
}

static Value read_bits(const char *bytes, size_t length) {
    uint64_t bits = 0;
    for (size_t i = 0; i < length; i++)
        bits = bits << 8 | (uint8_t)bytes[i];
    return bits <= INT64_MAX ? value_integer((int64_t)bits) : value_real((double)bits);
}

/* The surrogate whose three bytes start `text`, or 0. */
static gunichar surrogate_at(const char *text) {
    const guchar *bytes = (const guchar *)text;
    bool found = bytes[0] == 0xED && bytes[1] >> 5 == 0x5 && bytes[2] >> 6 == 0x2;
    return found ? 0xD000 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F) : 0;
}

/* A server written in Java sends a character beyond U+FFFF as two surrogates. */
static Value read_text(Collector *collector, const char *text, size_t length) {
    if (!memchr(text, 0xED, length))
        return collector_text(collector, text, length);
    g_autoptr(GString) joined = g_string_new(NULL);
    for (const char *p = text; p < text + length;) {
        gunichar high = surrogate_at(p);
        gunichar low = high && high < 0xDC00 ? surrogate_at(p + 3) : 0;
        if (low >= 0xDC00) {
            g_string_append_unichar(joined, 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
            p += 6;
        } else {
            g_string_append_c(joined, *p++);
        }
    }
    return collector_text(collector, joined->str, joined->len);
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
        return read_text(collector, text, trimmed(text, length, ' '));
    case CELL_BYTES:
        return collector_blob(collector, text, length);
    case CELL_BYTEA:
        return read_bytea(collector, text);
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
    return read_text(collector, text, length);
}
