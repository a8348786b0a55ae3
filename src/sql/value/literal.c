/* Values to and from the text that spells them. */
#include "sql/value/decimal.h"
#include "sql/value/value.h"

#include <inttypes.h>
#include <math.h>

static bool parse_hexadecimal(const char *digits, bool negative, Value *number) {
    guint64 bits;
    if (!g_ascii_isxdigit(*digits) ||
        !g_ascii_string_to_unsigned(digits, 16, 0, UINT64_MAX, &bits, NULL))
        return false;
    *number = value_integer((int64_t)(negative ? -bits : bits));
    return true;
}

static bool parse_real(const char *text, const Dialect *dialect, Value *number) {
    char *end;
    *number = value_real(g_ascii_strtod(text, &end));
    return end != text && *end == '\0' &&
           (dialect_has(dialect, LITERALS_OVERFLOW_TO_INFINITY) || isfinite(number->real));
}

bool value_parse_number(const char *text, const Dialect *dialect, Value *number) {
    const char *body = text + (*text == '-' || *text == '+');
    if (dialect_has(dialect, HEXADECIMAL_INTEGERS) && g_ascii_strncasecmp(body, "0x", 2) == 0)
        return parse_hexadecimal(body + 2, *text == '-', number);
    size_t length = strlen(text);
    if (strspn(text, "0123456789.eE+-") != length)
        return false;

    Decimal decimal;
    bool exact = decimal_parse(text, length, &decimal);
    if (exact && !strpbrk(text, ".eE") && wide_fits(decimal.digits)) {
        *number = value_integer((int64_t)decimal.digits);
        return true;
    }
    if (exact && !strpbrk(text, ".eE") && wide_fits_unsigned(decimal.digits) &&
        dialect_has(dialect, HAS_DECIMALS)) {
        *number = value_whole(decimal.digits);
        return true;
    }
    if (!dialect_has(dialect, HAS_DECIMALS) ||
        (dialect_has(dialect, EXPONENT_MAKES_REAL) && strpbrk(text, "eE")))
        return parse_real(text, dialect, number);
    return exact && decimal_pack(decimal, number);
}

static void write_decimal(GString *out, Value decimal) {
    Wide digits = decimal_of(decimal).digits;
    g_string_append_printf(out, "%s%0*" PRIu64, digits < 0 ? "-" : "", decimal.scale + 1,
                           (uint64_t)wide_abs(digits));
    if (decimal.scale > 0)
        g_string_insert_c(out, (gssize)out->len - decimal.scale, '.');
}

static void write_real(GString *out, double real) {
    if (!isfinite(real)) {
        g_string_append(out, isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity");
        return;
    }
    static const char *const FORMATS[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, FORMATS[i], real), NULL) == real)
            break;
    g_string_append(out, text);
    if (!strpbrk(text, ".e"))
        g_string_append(out, ".0");
}

static void write_real_literal(GString *out, double real, const Dialect *dialect) {
    if (isfinite(real)) {
        write_real(out, real);
    } else if (dialect_has(dialect, ODD_VALUES_ARE_QUOTED)) {
        g_string_append_c(out, '\'');
        write_real(out, real);
        g_string_append_c(out, '\'');
    } else {
        g_string_append(out, real < 0 ? "-9e999" : "9e999");
    }
}

static void write_blob_literal(GString *out, Value blob, const Dialect *dialect) {
    g_string_append(out, dialect_has(dialect, ODD_VALUES_ARE_QUOTED) ? "'\\x" : "x'");
    for (int i = 0; i < blob.length; i++)
        g_string_append_printf(out, "%02x", (guchar)blob.bytes[i]);
    g_string_append(out, dialect_has(dialect, ODD_VALUES_ARE_QUOTED) ? "'::bytea" : "'");
}

static void write_text_literal(GString *out, Value text, const Dialect *dialect) {
    if (memchr(text.bytes, '\0', (size_t)text.length)) {
        g_string_append(out, "CAST(");
        write_blob_literal(out, text, dialect);
        g_string_append(out, dialect_has(dialect, CASTS_TO_CHAR_ONLY) ? " AS CHAR)" : " AS TEXT)");
        return;
    }
    g_string_append_c(out, '\'');
    for (const char *at = text.bytes; at < text.bytes + text.length; at++) {
        if (*at == '\'' || (*at == '\\' && dialect_has(dialect, BACKSLASH_ESCAPES)))
            g_string_append_c(out, *at);
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, '\'');
}

void value_write_literal(GString *out, Value value, const Dialect *dialect) {
    switch ((ValueKind)value.kind) {
    case VALUE_NULL:
        g_string_append(out, "NULL");
        break;
    case VALUE_INTEGER:
    case VALUE_DECIMAL:
        write_decimal(out, value_settle(value));
        break;
    case VALUE_REAL:
        write_real_literal(out, value.real, dialect);
        break;
    case VALUE_TEXT:
        write_text_literal(out, value, dialect);
        break;
    case VALUE_BLOB:
        write_blob_literal(out, value, dialect);
        break;
    case VALUE_FRESH:
        g_string_append(out, "(new)");
        break;
    }
}

const char *value_show(Arena *arena, Value value) {
    if (value.kind == VALUE_TEXT)
        return value.bytes;
    g_autoptr(GString) out = g_string_new(NULL);
    if (value.kind == VALUE_REAL)
        write_real(out, value.real);
    else
        value_write_literal(out, value, dialect_get(SQLITE));
    return arena_strndup(arena, out->str, out->len);
}
