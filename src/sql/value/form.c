/* The forms in which engines show and take the values of a type. */
#include "sql/value/calendar.h"
#include "sql/value/type.h"

#include <float.h>

double single_as_written(double single) {
    for (int digits = 1; digits < FLT_DECIMAL_DIG; digits++)
        if ((float)real_to_digits(single, digits) == (float)single)
            return real_to_digits(single, digits);
    return real_to_digits(single, FLT_DECIMAL_DIG);
}

static bool shows_padding(const Dialect *dialect, const Type *type) {
    return type->kind == TYPE_TEXT && type->padded && type->length > 0 &&
           dialect_has(dialect, CHAR_SHOWS_PADDING);
}

static bool shows_fixed_places(const Dialect *dialect, const Type *type) {
    return (type->kind == TYPE_DATETIME || type->kind == TYPE_TIME) && type->scale > 0 &&
           dialect_has(dialect, SECONDS_HAVE_FIXED_PLACES);
}

bool type_has_own_form(const Dialect *dialect, const Type *type) {
    return shows_padding(dialect, type) || shows_fixed_places(dialect, type) || type->zoned ||
           type_is_single_float(type) || type->numeral == NUMERAL_BITS;
}

static Value show_single(const Dialect *dialect, const Type *type, double single) {
    bool is_cut = dialect_has(dialect, SINGLES_SHOW_SIX_DIGITS);
    if (is_cut && type->scale >= 0)
        return value_real(round(single * pow(10, type->scale)) / pow(10, type->scale));
    return value_real(is_cut ? real_to_digits(single, FLT_DIG) : single_as_written(single));
}

static Value show_bits(Arena *arena, const Type *type, Value number) {
    int length = (type->length + 7) / 8;
    char *bytes = arena_alloc(arena, (size_t)length + 1);
    for (int i = 0; i < length; i++)
        bytes[i] = (char)((uint64_t)number.integer >> 8 * (length - 1 - i));
    return value_blob(bytes, length);
}

static Value show_places(Arena *arena, const char *text, int places) {
    const char *point = strchr(text, '.');
    int missing = places - (point ? (int)strlen(point + 1) : 0);
    return value_text(
        arena_printf(arena, "%s%s%.*s", text, point ? "" : ".", MAX(missing, 0), "000000"));
}

static Value show_instant(Arena *arena, Value utc) {
    return calendar_parse(utc, &(Moment){0}) ? value_text(arena_printf(arena, "%s+00", utc.bytes))
                                             : utc;
}

Value type_show(Arena *arena, const Dialect *dialect, const Type *type, Value value) {
    if (value.kind == VALUE_REAL && isfinite(value.real) && type_is_single_float(type))
        return show_single(dialect, type, value.real);
    if (value_is_number(value) && type->numeral == NUMERAL_BITS)
        return show_bits(arena, type, value);
    if (value.kind != VALUE_TEXT)
        return value;
    if (shows_padding(dialect, type)) {
        int missing = type->length - (int)g_utf8_strlen(value.bytes, -1);
        return value_text(arena_printf(arena, "%s%*s", value.bytes, MAX(missing, 0), ""));
    }
    if (shows_fixed_places(dialect, type))
        return show_places(arena, value.bytes, type->scale);
    return type->zoned ? show_instant(arena, value) : value;
}

void type_write_literal(GString *out, const Type *type, Value value, const Dialect *dialect) {
    if (type->kind == TYPE_BOOLEAN && dialect_has(dialect, BOOLEAN_IS_NO_NUMBER) &&
        !value_is_null(value)) {
        g_string_append(out, value_is_true(value) ? "TRUE" : "FALSE");
    } else if (type->zoned && calendar_parse(value, &(Moment){0})) {
        g_string_append_printf(out, "'%s+00'", value.bytes);
    } else {
        bool is_single = value.kind == VALUE_REAL && type_is_single_float(type);
        value_write_literal(out, is_single ? value_real(single_as_written(value.real)) : value,
                            dialect);
    }
}

const char *type_postgres_name(const Type *type) {
    if (type->labels.count > 0 || type->caseless || type->padded)
        return NULL;
    switch (type->kind) {
    case TYPE_INTEGER:
        return type->bits == 16 ? "smallint" : type->bits == 32 ? "integer" : "bigint";
    case TYPE_REAL:
        return type_is_single_float(type) ? "real" : "double precision";
    case TYPE_TEXT:
        return type->varying ? "varchar" : "text";
    case TYPE_DATETIME:
        return type->zoned ? "timestamptz" : "timestamp";
    case TYPE_BLOB:
        return "bytea";
    case TYPE_BOOLEAN:
    case TYPE_DECIMAL:
    case TYPE_DATE:
        return type_name(type->kind);
    default:
        return type->structure == STRUCTURE_NONE ? NULL : type_describe(type);
    }
}

/* A literal, unlike a parameter, takes no type from its other places, and `unnest` needs one. */
void type_write_parameter(GString *out, const Type *type, Value value, const Dialect *dialect) {
    const char *element =
        type->structure == STRUCTURE_ARRAY ? type_postgres_name(type->element) : NULL;
    g_string_append(out, element ? "CAST(" : "");
    type_write_literal(out, type, value, dialect);
    if (element)
        g_string_append_printf(out, " AS %s[])", element);
}
