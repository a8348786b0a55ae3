/* The values that a type holds. */
#include "sql/value/type.h"

#include "base/words.h"
#include "sql/value/array.h"
#include "sql/value/calendar.h"

#include <inttypes.h>

Type type_plain(TypeKind kind) {
    Type type = {.kind = kind, .scale = -1, .lowest = INT64_MIN, .highest = INT64_MAX};
    if (kind == TYPE_BOOLEAN || kind == TYPE_INTEGER)
        type.scale = 0;
    if (kind == TYPE_INTEGER || kind == TYPE_REAL)
        type.bits = 64;
    if (kind == TYPE_BOOLEAN) {
        type.lowest = 0;
        type.highest = 1;
    } else if (type_is_calendar(kind)) {
        type.lowest = CALENDAR_FIRST_DAY;
        type.highest = CALENDAR_LAST_DAY;
    }
    return type;
}

Type type_integer(int bits) {
    Type type = type_plain(TYPE_INTEGER);
    type.bits = bits;
    type.highest = INT64_MAX >> (64 - bits);
    type.lowest = -type.highest - 1;
    return type;
}

Type type_unsigned(int bits) {
    Type type = type_plain(TYPE_INTEGER);
    type.bits = bits;
    type.sign = UNSIGNED;
    type.lowest = 0;
    type.highest = bits >= 63 ? INT64_MAX : (INT64_C(1) << bits) - 1;
    return type;
}

Wide type_largest(const Type *type) {
    return type->sign == UNSIGNED && type->bits == 64 ? (Wide)UINT64_MAX : type->highest;
}

Type type_usual(const Dialect *dialect, TypeKind kind) {
    Type type = kind == TYPE_INTEGER ? type_integer(dialect->integer_bits) : type_plain(kind);
    type.collation = collation_default(dialect);
    return type;
}

TypeKind type_of_value(Value value) {
    static const TypeKind KINDS[] = {
        [VALUE_NULL] = TYPE_NULL, [VALUE_INTEGER] = TYPE_INTEGER, [VALUE_DECIMAL] = TYPE_DECIMAL,
        [VALUE_REAL] = TYPE_REAL, [VALUE_TEXT] = TYPE_TEXT,       [VALUE_BLOB] = TYPE_BLOB,
        [VALUE_FRESH] = TYPE_ANY,
    };
    return KINDS[value.kind];
}

const char *type_name(TypeKind kind) {
    static const char *const NAMES[] = {
        [TYPE_NULL] = "null",       [TYPE_BOOLEAN] = "boolean", [TYPE_INTEGER] = "integer",
        [TYPE_DECIMAL] = "decimal", [TYPE_REAL] = "real",       [TYPE_NUMBER] = "number",
        [TYPE_TEXT] = "text",       [TYPE_DATE] = "date",       [TYPE_DATETIME] = "datetime",
        [TYPE_TIME] = "time",       [TYPE_BLOB] = "blob",       [TYPE_OPAQUE] = "opaque",
        [TYPE_ANY] = "any",
    };
    return NAMES[kind];
}

const char *type_describe(const Type *type) {
    static const char *const NAMES[] = {
        [STRUCTURE_UUID] = "uuid",   [STRUCTURE_INTERVAL] = "interval",
        [STRUCTURE_ARRAY] = "array", [STRUCTURE_JSON] = "json",
        [STRUCTURE_JSONB] = "jsonb", [STRUCTURE_PLAIN_JSON] = "json",
    };
    return type->structure == STRUCTURE_NONE ? type_name(type->kind) : NAMES[type->structure];
}

static bool in_range(const Type *type, int64_t number) {
    return number >= type->lowest && number <= type->highest;
}

static bool is_whole(double real) {
    return real == trunc(real) && fabs(real) < 0x1p63;
}

static bool admits_decimal(const Type *type, Value value) {
    if (value.hidden > 0 || value.digits >= DIGITS_ROUNDED ||
        (value.integer < 0 && type->lowest == 0))
        return false;
    if (type->scale < 0)
        return true;
    bool scale_fits =
        value.digits == DIGITS_TRIMMED ? value.scale < type->scale : value.scale == type->scale;
    return scale_fits && (type->length == 0 || value.integer == 0 ||
                          wide_length(value.integer) - value.scale <= type->length - type->scale);
}

static bool admits_integer(const Type *type, Value value) {
    if (value.digits == DIGITS_UNSIGNED)
        return type_largest(type) > INT64_MAX;
    return value.kind == VALUE_INTEGER &&
           (in_range(type, value.integer) || (type->numeral == NUMERAL_YEAR && value.integer == 0));
}

static bool admits_special_number(const Type *type, double real) {
    return type->specials & (isnan(real) ? HOLDS_NAN : HOLDS_INFINITY);
}

static bool admits_real(const Type *type, double real) {
    if ((real < 0 && type->lowest == 0) || (type_is_single_float(type) && (float)real != real))
        return false;
    if (type->scale < 0)
        return true;
    real = type_is_single_float(type) ? single_as_written(real) : real;
    double unit = pow(10, type->scale);
    return round(real * unit) / unit == real &&
           (type->length == 0 || fabs(real) < pow(10, type->length - type->scale));
}

static bool admits_text(const Type *type, Value text) {
    if (type->labels.count > 0)
        return text_list_has(type->labels, text.bytes);
    if (memchr(text.bytes, '\0', (size_t)text.length) ||
        (type->padded && type->length > 0 && g_str_has_suffix(text.bytes, " ")) ||
        ((type->collation & COLLATION_ASCII) && !g_str_is_ascii(text.bytes)))
        return false;
    return type->length == 0 || g_utf8_strlen(text.bytes, text.length) <= type->length;
}

static bool admits_special_date(const Type *type, const char *text) {
    return ((type->specials & HOLDS_ZERO_DATE) &&
            strcmp(text, type_zero_date(type->kind).bytes) == 0) ||
           ((type->specials & HOLDS_INFINITY) && strcmp(text + (*text == '-'), "infinity") == 0);
}

static bool admits_places(const Type *type, Moment moment) {
    return type->scale < 0 || moment_places(moment) <= type->scale;
}

static bool admits_moment(const Type *type, Value text) {
    Moment moment;
    if (!calendar_parse(text, &moment))
        return text.kind == VALUE_TEXT && admits_special_date(type, text.bytes);
    return (moment.second < 0) == (type->kind == TYPE_DATE) && in_range(type, moment.day) &&
           admits_places(type, moment);
}

static bool admits_opaque(const Type *type, Value text) {
    if (text_list_has(type->labels, text.bytes))
        return true;
    if (type->structure)
        return structure_admits(type, text.bytes);
    if (!type->prefix || !g_str_has_prefix(text.bytes, type->prefix))
        return false;
    if (!type->suffix)
        return strcmp(text.bytes, type->prefix) == 0;
    const char *digits = text.bytes + strlen(type->prefix);
    char *end;
    int64_t number = g_ascii_strtoll(digits, &end, 10);
    return g_ascii_isdigit(*digits) && in_range(type, number) && strcmp(end, type->suffix) == 0 &&
           (type->length > 0 ? text.length == type->length : *digits != '0');
}

/* The number that text spells, white space aside; NULL if none. */
static Value spelt_number(Value text) {
    g_autofree char *bare = g_strstrip(g_strdup(text.bytes));
    Value number;
    if (strpbrk(bare, "xX") || !value_parse_number(bare, dialect_get(SQLITE), &number))
        return value_null();
    return number;
}

static bool survives_numeric_affinity(Value value) {
    if (value.kind == VALUE_TEXT)
        return value_is_null(spelt_number(value));
    return value.kind != VALUE_REAL || !is_whole(value.real);
}

bool type_admits(const Type *type, Value value) {
    if (value_is_null(value))
        return true;
    if (value.kind == VALUE_REAL && !isfinite(value.real))
        return !type_is_calendar(type->kind) && admits_special_number(type, value.real);
    Moment time;
    switch (type->kind) {
    case TYPE_NULL:
        return false;
    case TYPE_BOOLEAN:
    case TYPE_INTEGER:
        return admits_integer(type, value);
    case TYPE_DECIMAL:
        return value.kind == VALUE_DECIMAL && admits_decimal(type, value);
    case TYPE_REAL:
        return value.kind == VALUE_REAL && admits_real(type, value.real);
    case TYPE_NUMBER:
        return value.kind == VALUE_INTEGER ||
               (value.kind == VALUE_REAL && !is_whole(value.real) && admits_real(type, value.real));
    case TYPE_TEXT:
        return value.kind == VALUE_TEXT && admits_text(type, value);
    case TYPE_DATE:
    case TYPE_DATETIME:
        return admits_moment(type, value);
    case TYPE_TIME:
        return calendar_parse_time(value, &time) && admits_places(type, time);
    case TYPE_BLOB:
        return value.kind == VALUE_BLOB &&
               (type->padded ? value.length == type->length
                             : type->length == 0 || value.length <= type->length);
    case TYPE_OPAQUE:
        return value.kind == VALUE_TEXT && admits_opaque(type, value);
    case TYPE_ANY:
        return value.kind != VALUE_DECIMAL &&
               (type->affinity != AFFINITY_NUMERIC || survives_numeric_affinity(value));
    }
    g_assert_not_reached();
}

/* These conversions give NULL where no value of the kind equals the one given. */

static Value as_decimal(Arena *arena, Value number, int scale) {
    Decimal exact = decimal_of(number);
    if (number.kind == VALUE_REAL && is_whole(number.real)) {
        exact = (Decimal){(int64_t)number.real, 0};
    } else if (number.kind == VALUE_REAL) {
        const char *text = value_show(arena, number);
        if (!decimal_parse(text, strlen(text), &exact))
            return value_null();
    }
    Decimal scaled = exact;
    Value decimal;
    if (scale >= 0 && !decimal_rescale(&scaled, scale, ROUND_TO_ZERO))
        return value_null();
    if (decimal_compare(scaled, exact) != 0 || !decimal_pack(scaled, &decimal))
        return value_null();
    return decimal;
}

static Value as_number(Arena *arena, const Type *type, Value value) {
    Value number = value.kind == VALUE_TEXT ? spelt_number(value) : value_settle(value);
    if (value.kind == VALUE_TEXT && type->specials &&
        word_in(value.bytes, "NaN Infinity -Infinity"))
        return value_real(g_ascii_strtod(value.bytes, NULL));
    if (!value_is_number(number) || value_is_outsize(number))
        return value_null();
    if (type_is_single_float(type)) {
        double single = (float)value_to_double(number);
        return single_as_written(single) == value_to_double(number) ? value_real(single)
                                                                    : value_null();
    }
    if (type->kind == TYPE_DECIMAL)
        return as_decimal(arena, number, type->scale);
    Value whole = type->kind == TYPE_REAL ? value_null() : as_decimal(arena, number, 0);
    if (!value_is_null(whole))
        return value_integer(whole.integer);
    Value real = value_real(value_to_double(number));
    return value_compare(real, number, COLLATION_BINARY) == 0 ? real : value_null();
}

/* A date stands for its midnight. */
static Value as_moment(Arena *arena, const Type *type, Value value) {
    Moment moment;
    if (type->zoned && value.kind == VALUE_TEXT && g_str_has_suffix(value.bytes, "+00"))
        value.length -= (int)strlen("+00");
    if (!calendar_parse(value, &moment))
        return value_null();
    if (moment.second <= 0 && moment.micro == 0)
        moment.second = type->kind == TYPE_DATE ? -1 : 0;
    return calendar_format(arena, moment);
}

static Value converted(Arena *arena, const Type *type, Value value) {
    if (type_is_number(type->kind) || type->kind == TYPE_ANY)
        return as_number(arena, type, value);
    if (type_is_calendar(type->kind))
        return as_moment(arena, type, value);
    if (type->kind == TYPE_TEXT && value_is_number(value))
        return value_text(value_show(arena, value));
    if (type->kind == TYPE_BLOB && value.kind == VALUE_TEXT)
        return value_blob(value.bytes, value.length);
    return value_null();
}

bool type_adopt(Arena *arena, const Type *type, Value value, Value *adopted) {
    if (!type_admits(type, value)) {
        value = converted(arena, type, value);
        if (value_is_null(value) || !type_admits(type, value))
            return false;
    }
    *adopted = value;
    return true;
}

/* a to z, then aa, ab and so on. */
static Value nth_word(Arena *arena, int n) {
    char letters[8] = "";
    char *start = letters + sizeof letters - 1;
    for (; n >= 0; n = n / 26 - 1)
        *--start = (char)('a' + n % 26);
    return value_text(arena_strdup(arena, start));
}

static Value nth_blob(Arena *arena, const Type *type, int n) {
    Value word = nth_word(arena, n);
    int length = type->padded ? MAX(type->length, word.length) : word.length;
    return value_blob(
        memcpy(arena_alloc(arena, (size_t)length + 1), word.bytes, (size_t)word.length), length);
}

static Value nth_number(const Type *type, int n) {
    /* DECIMAL(3, 3) has no room for 1, so it counts in its last place. */
    if (type->length > 0 && type->scale >= type->length)
        return value_decimal((int64_t)n + 1, type->scale);
    int64_t first = type->highest == 1 ? type->lowest : MAX(type->lowest, 1);
    return value_integer(first + n);
}

static Value nth_moment(Arena *arena, int n) {
    int64_t day = (int64_t)calendar_day((CivilDate){2024, 1, 1}) + n;
    return day <= CALENDAR_LAST_DAY ? calendar_format(arena, (Moment){(int)day, -1}) : value_null();
}

/* Whole hours from 01:00:00 first, then minutes and seconds. */
static Value nth_time(Arena *arena, int n) {
    if (n >= SECONDS_A_DAY)
        return value_null();
    int second = (n + 1) % 24 * 3600 + n / 24 % 60 * 60 + n / (24 * 60);
    return calendar_format_time(arena, (Moment){0, second});
}

static Value nth_array(Arena *arena, const Type *type, int n) {
    Value element = {0};
    const char *text = type_sample(arena, type->element, n, &element)
                           ? array_write(arena, type->element, (ValueList){&element, 1})
                           : NULL;
    return text ? value_text(text) : value_null();
}

static Value nth_opaque(Arena *arena, const Type *type, int n) {
    if (type_is_array(type))
        return nth_array(arena, type, n);
    if (!type->prefix || !type->suffix)
        return type->prefix && n == 0 ? value_text(type->prefix) : value_null();
    int width = type->length - (int)(strlen(type->prefix) + strlen(type->suffix));
    return value_text(arena_printf(arena, "%s%0*" PRId64 "%s", type->prefix, MAX(width, 1),
                                   type->lowest + n, type->suffix));
}

static Value nth_value(Arena *arena, const Type *type, int n) {
    if (type->labels.count > 0)
        return n < type->labels.count ? value_text(type->labels.items[n]) : value_null();
    switch (type->kind) {
    case TYPE_TEXT:
        return nth_word(arena, n);
    case TYPE_BLOB:
        return nth_blob(arena, type, n);
    case TYPE_DATE:
    case TYPE_DATETIME:
        return nth_moment(arena, n);
    case TYPE_TIME:
        return nth_time(arena, n);
    case TYPE_OPAQUE:
        return nth_opaque(arena, type, n);
    default:
        return nth_number(type, n);
    }
}

bool type_sample(Arena *arena, const Type *type, int n, Value *sample) {
    Value value = nth_value(arena, type, n);
    return !value_is_null(value) && type_adopt(arena, type, value, sample);
}
