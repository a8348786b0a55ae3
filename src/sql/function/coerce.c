/* How each engine reads a value of one type where it wants another. */
#include "base/language.h"
#include "base/words.h"
#include "sql/function/builtin.h"
#include "sql/function/exact.h"
#include "sql/function/moment.h"

#include <float.h>

static const char *skip_digits(const char *at) {
    while (g_ascii_isdigit(*at))
        at++;
    return at;
}

static const char *skip_sign(const char *at) {
    return at + (*at == '+' || *at == '-');
}

static const char *skip_space(const char *at) {
    while (g_ascii_isspace(*at) || *at == '\v')
        at++;
    return at;
}

Numeral numeral_scan(Value text) {
    const char *start = skip_space(text.bytes);
    const char *digits = skip_sign(start);
    if (!g_ascii_isdigit(digits[*digits == '.']))
        return (Numeral){.start = start};
    const char *point = skip_digits(digits);
    const char *end = *point == '.' ? skip_digits(point + 1) : point;
    if (g_ascii_tolower(*end) == 'e' && g_ascii_isdigit(*skip_sign(end + 1)))
        end = skip_digits(skip_sign(end + 1));
    return (Numeral){start, (int)(end - start), (int)(point - start),
                     skip_space(end) == text.bytes + text.length};
}

int64_t numeral_integer(Call *call, Numeral numeral) {
    Decimal number;
    if (numeral.length == 0 || !g_ascii_isdigit(*skip_sign(numeral.start)))
        return 0;
    if (decimal_parse(numeral.start, (size_t)numeral.integer_length, &number) &&
        wide_fits(number.digits))
        return (int64_t)number.digits;
    call_unsure(call, N_("text spells an integer that overflows"));
    return 0;
}

double numeral_real(Call *call, Numeral numeral) {
    if (numeral.length == 0)
        return 0;
    const char *text = arena_strndup(call->arena, numeral.start, (size_t)numeral.length);
    double real = g_ascii_strtod(text, NULL);
    /* SQLite's own conversion rounds correctly only when that is easy, and MariaDB compares such
     * text as a decimal. */
    Decimal number;
    if (!decimal_parse(text, (size_t)numeral.length, &number) || number.scale > 22 ||
        wide_length(number.digits) > DBL_DIG) {
        call_unsure(call, N_("text spells a number with too many digits"));
        return 0;
    }
    return real;
}

static Value sqlite_number(Call *call, Numeral numeral) {
    if (numeral.length == numeral.integer_length)
        return value_integer(numeral_integer(call, numeral));
    return value_real(numeral_real(call, numeral));
}

Value coerce_if_numeric(Call *call, Value value) {
    if (value.kind != VALUE_TEXT)
        return value;
    Numeral numeral = numeral_scan(value);
    return numeral.is_all ? sqlite_number(call, numeral) : value;
}

static Value mysql_number(Call *call, Value text, TypeKind type) {
    if (type == TYPE_BLOB)
        call_unsure(call, N_("a binary string is a number or not by how it is written"));
    if (!type_is_calendar(type) && type != TYPE_TIME)
        return value_real(numeral_real(call, numeral_scan(text)));
    if (strchr(text.bytes, '.'))
        call_unsure(call, N_("a fraction of a second is used as a number"));
    int64_t digits = 0;
    for (int i = 0; i < text.length && text.bytes[i] != '.'; i++)
        if (g_ascii_isdigit(text.bytes[i]))
            digits = digits * 10 + (text.bytes[i] - '0');
    return value_integer(digits);
}

/* NaN, Infinity, and the 0x1F and 1_000 of recent versions. */
static bool may_be_exotic_number(Numeral numeral) {
    const char *body = skip_sign(numeral.start);
    return g_ascii_strncasecmp(body, "nan", 3) == 0 || g_ascii_strncasecmp(body, "inf", 3) == 0 ||
           (numeral.length > 0 && strpbrk(body, "_xXoObBeE"));
}

static Value postgres_number(Call *call, Value text) {
    if (keyword_in(text.bytes, "nan infinity +infinity -infinity inf -inf"))
        return value_real(g_ascii_strtod(text.bytes, NULL));
    Numeral numeral = numeral_scan(text);
    Value number = value_integer(0);
    if (!numeral.is_all && !may_be_exotic_number(numeral))
        call_fails(call, ERROR_BAD_VALUE, N_("text does not spell a number"));
    else if (!numeral.is_all ||
             !value_parse_number(arena_strndup(call->arena, numeral.start, (size_t)numeral.length),
                                 call->dialect, &number))
        call_unsure(call, N_("text spells a number in a way that is not modelled"));
    return number;
}

Value coerce_number(Call *call, Value value, const Type *type) {
    if (value_is_number(value))
        return value;
    switch (call->dialect->id) {
    case SQLITE:
        return sqlite_number(call, numeral_scan(value));
    case POSTGRES:
        return postgres_number(call, value);
    case MYSQL:
        return mysql_number(call, value, type->kind);
    }
    g_assert_not_reached();
}

Value number_argument(Call *call, int index) {
    return coerce_number(call, call->args[index], &call->types[index]);
}

double real_argument(Call *call, int index) {
    return value_to_double(number_argument(call, index));
}

static int64_t real_to_integer(Call *call, double real) {
    /* MySQL's functions do not agree on how to round. */
    if (!(fabs(real) < 0x1p63) ||
        (call->dialect->typing == TYPING_COERCING && real != trunc(real))) {
        call_unsure(call, N_("a real is used as an integer"));
        return 0;
    }
    return (int64_t)real;
}

int64_t integer_argument(Call *call, int index) {
    Value value = call->args[index];
    if (!value_is_number(value) && call->dialect->typing != TYPING_STRICT &&
        (call->dialect->typing == TYPING_AFFINITY || call->types[index].kind == TYPE_TEXT)) {
        Numeral numeral = numeral_scan(value);
        if (call->dialect->typing == TYPING_COERCING && numeral.length != numeral.integer_length)
            call_unsure(call, N_("text with a fraction is used as an integer"));
        return numeral_integer(call, numeral);
    }
    Value number = number_argument(call, index);
    if (number.kind == VALUE_REAL)
        return real_to_integer(call, number.real);
    return (int64_t)exact_round(call, exact_of(number), 0, ROUND_HALF_AWAY).number.digits;
}

int64_t count_argument(Call *call, int index) {
    int64_t count = integer_argument(call, index);
    if (count > INT32_MIN / 2 && count < INT32_MAX / 2)
        return count;
    call_unsure(call, N_("a position or count is too large"));
    return 0;
}

/* Sure only where no exponent is written, and where 15 digits say all there is. */
static const char *real_to_text(Call *call, double real) {
    if (!isfinite(real) && dialect_has(call->dialect, HAS_NAN))
        return value_show(call->arena, value_real(real));
    char *text = arena_alloc(call->arena, G_ASCII_DTOSTR_BUF_SIZE);
    g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", real);
    if (dialect_has(call->dialect, REAL_TEXT_VARIES))
        call_unsure(call, N_("the digits of a real as text depend on how it was computed"));
    else if (!isfinite(real) || strchr(text, 'e') || (real == 0 && signbit(real)) ||
             (dialect_has(call->dialect, OWN_REAL_CONVERSION) &&
              g_ascii_strtod(text, NULL) != real))
        call_unsure(call, N_("versions write this real as text in different ways"));
    if (dialect_has(call->dialect, REAL_TEXT_HAS_POINT))
        return strchr(text, '.') ? text : arena_printf(call->arena, "%s.0", text);
    return g_ascii_strtod(text, NULL) == real ? text : value_show(call->arena, value_real(real));
}

static const char *exact_to_text(Call *call, Value number, const Type *type) {
    Digits digits = value_settle(number).digits;
    if (digits != DIGITS_WHOLE && digits != DIGITS_UNSIGNED)
        call_unsure(call, N_("a decimal has too many digits to write as text"));
    if (type->numeral == NUMERAL_BITS)
        call_unsure(call, N_("bits are used as text"));
    if (type->numeral == NUMERAL_FILLED_OR_NOT)
        call_unsure(call, N_("a computed value may or may not keep its ZEROFILL"));
    const char *text = value_show(call->arena, number);
    int width = type->numeral == NUMERAL_PLAIN ? 0 : type->length + (type->scale > 0);
    int zeros = width - (int)strlen(text);
    return zeros > 0 ? arena_printf(call->arena, "%0*d%s", zeros, 0, text) : text;
}

static Value without_padding(Call *call, Value text) {
    size_t length = (size_t)text.length;
    while (length > 0 && text.bytes[length - 1] == ' ')
        length--;
    return value_text(arena_strndup(call->arena, text.bytes, length));
}

Value coerce_text(Call *call, Value value, const Type *type) {
    if (type->kind == TYPE_BOOLEAN && dialect_has(call->dialect, BOOLEAN_IS_NO_NUMBER))
        return value_text(value_is_true(value) ? "true" : "false");
    if (value.kind == VALUE_REAL && type_is_single_float(type) && isfinite(value.real)) {
        if (fabs(value.real) >= 1e6)
            call_unsure(call, N_("a real is written with an exponent"));
        value.real = single_as_written(value.real);
    }
    if (value_is_number(value))
        return value_text(value.kind == VALUE_REAL ? real_to_text(call, value.real)
                                                   : exact_to_text(call, value, type));
    if (value.kind != VALUE_TEXT || memchr(value.bytes, '\0', (size_t)value.length)) {
        call_unsure(call, N_("bytes are used as text"));
        return value_text("");
    }
    if (type->zoned)
        return instant_to_text(call, value);
    return type->padded ? without_padding(call, value)
                        : type_show(call->arena, call->dialect, type, value);
}

const char *text_argument(Call *call, int index) {
    return coerce_text(call, call->args[index], &call->types[index]).bytes;
}

const char *padded_argument(Call *call, int index) {
    const Type *type = &call->types[index];
    return type->kind == TYPE_TEXT && type->padded
               ? type_show(call->arena, call->dialect, type, call->args[index]).bytes
               : text_argument(call, index);
}

Value bytes_argument(Call *call) {
    Value value = call->args[0];
    bool has_form = value_is_number(value) || type_has_own_form(call->dialect, &call->types[0]);
    return has_form ? value_text(padded_argument(call, 0)) : value;
}
