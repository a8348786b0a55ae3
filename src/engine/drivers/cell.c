#include "engine/drivers/cell.h"

#include "sql/value/calendar.h"
#include "sql/value/decimal.h"

enum { MOST_DECIMAL_PLACES = 18 }; /* 10 to this power still fits in 64 bits */

static bool read_real(const char *text, Value *number) {
    char *end = NULL;
    *number = value_real(g_ascii_strtod(text, &end));
    return end != text && !*end;
}

static bool read_number(CellKind kind, const char *text, size_t length, Value *number) {
    Decimal exact;
    if (kind == CELL_REAL || !decimal_parse(text, length, &exact))
        return read_real(text, number);
    if (exact.scale == 0 && wide_fits_unsigned(exact.digits) && !wide_fits(exact.digits))
        *number = value_whole(exact.digits);
    else if (!wide_fits(exact.digits) || exact.scale > MOST_DECIMAL_PLACES)
        return read_real(text, number);
    else if (kind == CELL_INTEGER && exact.scale == 0)
        *number = value_integer((int64_t)exact.digits);
    else
        *number = value_decimal((int64_t)exact.digits, exact.scale);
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

/* The length of a time without the zeros that end its fraction. */
static size_t clock_length(const char *text, size_t length) {
    const char *point = memchr(text, '.', length);
    if (point && point + 1 + strspn(point + 1, "0123456789") == text + length)
        length = trimmed(text, trimmed(text, length, '0'), '.');
    return length;
}

/* An instant comes in the session's time zone, and is given in UTC. */
static Value read_clock(Collector *collector, const char *text, size_t length) {
    const char *colon = strchr(text, ':');
    const char *sign = colon ? strpbrk(colon, "+-") : NULL;
    g_autofree char *local =
        g_strndup(text, clock_length(text, sign ? (size_t)(sign - text) : length));
    Moment moment;
    if (!sign || strchr(sign, ' ') || !calendar_parse(value_text(local), &moment))
        return collector_text(collector, text, sign ? length : strlen(local));
    int64_t offset = 0;
    g_auto(GStrv) parts = g_strsplit(sign + 1, ":", 3);
    for (int i = 0, unit = 3600; parts[i]; i++, unit /= 60)
        offset += unit * g_ascii_strtoll(parts[i], NULL, 10);
    moment = moment_shifted(moment, *sign == '+' ? -offset : offset);
    if (!moment_in_range(moment))
        return collector_text(collector, text, length);
    g_autoptr(Arena) arena = arena_new();
    const char *utc = arena_printf(arena, "%s+00", calendar_format(arena, moment).bytes);
    return collector_text(collector, utc, strlen(utc));
}

Value cell_read(Collector *collector, CellKind kind, const char *text, size_t length) {
    Value number = value_null();
    switch (kind) {
    case CELL_TEXT:
        break;
    case CELL_BYTES:
        return collector_blob(collector, text, length);
    case CELL_BYTEA:
        return read_bytea(collector, text);
    case CELL_BOOLEAN:
        return value_integer(text[0] == '1' || g_ascii_tolower(text[0]) == 't');
    case CELL_CLOCK:
        return read_clock(collector, text, length);
    case CELL_INTEGER:
    case CELL_DECIMAL:
    case CELL_REAL:
        if (read_number(kind, text, length, &number))
            return number;
        break;
    }
    return read_text(collector, text, length);
}
