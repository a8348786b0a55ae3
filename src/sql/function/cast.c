/* CAST, and the conversions that engines make without being asked. */
#include "base/language.h"
#include "sql/function/exact.h"
#include "sql/function/moment.h"
#include "sql/function/structured.h"

static SignatureStatus check_number(Signature *signature) {
    TypeKind type = signature->types[0];
    signature->result = type_as_number(signature->dialect, type);
    bool is_odd =
        type == TYPE_OPAQUE || (type == TYPE_BLOB && signature->dialect->typing == TYPING_COERCING);
    return is_odd ? SIGNATURE_UNMODELLED : SIGNATURE_VALID;
}

static CallStatus apply_number(Call *call) {
    return yield(call, number_argument(call, 0));
}

static SignatureStatus check_numeric_affinity(Signature *signature) {
    signature->result = signature->types[0] == TYPE_TEXT ? TYPE_ANY : signature->types[0];
    return SIGNATURE_VALID;
}

static CallStatus apply_numeric_affinity(Call *call) {
    return yield(call, coerce_if_numeric(call, call->args[0]));
}

static SignatureStatus check_text_affinity(Signature *signature) {
    signature->result = type_is_number(signature->types[0]) ? TYPE_TEXT : signature->types[0];
    return SIGNATURE_VALID;
}

static CallStatus apply_text_affinity(Call *call) {
    return yield(call, bytes_argument(call));
}

static CallStatus cast_to_blob(Call *call) {
    Value value = bytes_argument(call);
    if (value.kind != VALUE_TEXT || !dialect_has(call->dialect, BLOBS_HAVE_ESCAPES) ||
        !strchr(value.bytes, '\\'))
        return yield(call, value_blob(value.bytes, value.length));
    if (g_str_has_prefix(value.bytes, "\\x") && value.length % 2 == 0 &&
        !ARRAY_ANY(digit, value.bytes + 2, value.length - 2, !g_ascii_isxdigit(*digit)))
        return yield(call, value_from_hex(call->arena, value.bytes + 2));
    return call_unsure(call, N_("these escapes in bytea are not modelled"));
}

/* SQLite */

static SignatureStatus check_sqlite_cast(Signature *signature) {
    TypeKind target = signature->target->kind;
    signature->result =
        target == TYPE_NUMBER ? type_as_number(signature->dialect, signature->types[0]) : target;
    switch (target) {
    case TYPE_INTEGER:
    case TYPE_REAL:
    case TYPE_NUMBER:
    case TYPE_TEXT:
    case TYPE_BLOB:
    case TYPE_ANY:
        return SIGNATURE_VALID;
    default:
        return SIGNATURE_UNMODELLED;
    }
}

/* Text that spells a whole real becomes an integer, but a real stays one. */
static CallStatus sqlite_cast_to_numeric(Call *call) {
    Value number = number_argument(call, 0);
    if (!value_is_number(call->args[0]) && number.kind == VALUE_REAL &&
        number.real == trunc(number.real))
        number = value_integer((int64_t)number.real);
    return yield(call, number);
}

static CallStatus apply_sqlite_cast(Call *call) {
    Value value = call->args[0];
    switch (call->target->kind) {
    case TYPE_INTEGER:
        if (value.kind == VALUE_REAL && fabs(value.real) >= 0x1p63)
            return yield_integer(call, value.real < 0 ? INT64_MIN : INT64_MAX);
        return yield_integer(call, integer_argument(call, 0));
    case TYPE_REAL:
        return yield_float(call, value_is_number(value) ? value_to_double(value)
                                                        : numeral_real(call, numeral_scan(value)));
    case TYPE_NUMBER:
        return sqlite_cast_to_numeric(call);
    case TYPE_TEXT:
        if (value.kind == VALUE_BLOB && g_utf8_validate(value.bytes, value.length, NULL))
            return yield(call, value_text(value.bytes));
        return yield(call, coerce_text(call, value, &call->types[0]));
    case TYPE_BLOB:
        return cast_to_blob(call);
    default:
        return yield(call, value);
    }
}

/* PostgreSQL and MySQL */

static bool postgres_has_cast(TypeKind from, const Type *target) {
    TypeKind to = target->kind;
    if (from == to || from == TYPE_NULL || from == TYPE_TEXT || to == TYPE_TEXT)
        return true;
    if (from == TYPE_BOOLEAN || to == TYPE_BOOLEAN)
        return from == TYPE_INTEGER || target->highest == INT32_MAX;
    return (type_is_number(from) && type_is_number(to)) ||
           (type_is_calendar(from) && type_is_calendar(to)) ||
           (from == TYPE_DATETIME && to == TYPE_TIME);
}

static bool casts_structure(const Dialect *dialect, const Type *from, const Type *to) {
    return dialect->typing == TYPING_STRICT && (from->structure || to->structure);
}

static SignatureStatus check_server_cast(Signature *signature) {
    TypeKind from = signature->types[0], to = signature->target->kind;
    signature->result = to;
    signature->total = (!type_is_calendar(to) && to != TYPE_TIME) || type_is_calendar(from);
    const Type *whole = signature->whole_types;
    if (whole && casts_structure(signature->dialect, whole, signature->target))
        return check_structured_cast(whole, signature->target);
    if (from == to)
        return SIGNATURE_VALID;
    if (from == TYPE_OPAQUE || from == TYPE_BLOB || to == TYPE_NUMBER || to == TYPE_ANY)
        return SIGNATURE_UNMODELLED;
    if (signature->dialect->typing == TYPING_STRICT)
        return postgres_has_cast(from, signature->target) ? SIGNATURE_VALID
               : to == TYPE_BLOB                          ? SIGNATURE_UNMODELLED
                                                          : SIGNATURE_INVALID;
    /* MySQL puts a time on today's date. */
    return from == TYPE_TIME && type_is_calendar(to) ? SIGNATURE_UNMODELLED : SIGNATURE_VALID;
}

static CallStatus cast_to_boolean(Call *call) {
    static const char *const WORDS[] = {"true", "yes", "on", "1", "false", "no", "off", "0"};
    if (call->args[0].kind != VALUE_TEXT || call->dialect->typing == TYPING_COERCING) {
        double number = real_argument(call, 0);
        if (call->dialect->typing == TYPING_STRICT && (number < INT32_MIN || number > INT32_MAX))
            return call_fails(call, ERROR_BAD_VALUE, N_("a bigint cannot be cast to boolean"));
        return yield_integer(call, number != 0);
    }
    /* Any start of a word will do, if it is the start of no other. */
    const char *text = g_strstrip(arena_strdup(call->arena, call->args[0].bytes));
    size_t length = strlen(text);
    for (size_t i = 0; length > 0 && i < G_N_ELEMENTS(WORDS); i++)
        if (g_ascii_strncasecmp(WORDS[i], text, length) == 0 && g_ascii_strcasecmp(text, "o") != 0)
            return yield_integer(call, i < G_N_ELEMENTS(WORDS) / 2);
    return call_fails(call, ERROR_BAD_VALUE, N_("text does not spell a boolean"));
}

static Wide integer_of_text(Call *call) {
    Numeral numeral = numeral_scan(call->args[0]);
    if (call->dialect->typing == TYPING_COERCING)
        return numeral_integer(call, numeral);
    if (numeral.length != numeral.integer_length)
        call_fails(call, ERROR_BAD_VALUE, N_("text does not spell an integer"));
    Value number = number_argument(call, 0);
    if (number.kind == VALUE_REAL)
        call_fails(call, ERROR_BAD_VALUE, N_("text does not spell an integer"));
    else if (number.kind != VALUE_INTEGER)
        call_unsure(call, N_("text spells an integer that overflows"));
    return number.integer;
}

static Wide integer_of_number(Call *call, Value number) {
    if (number.kind != VALUE_REAL)
        return exact_round(call, exact_of(number), 0, ROUND_HALF_AWAY).number.digits;
    return (Wide)rint(isnan(number.real) ? 0x1p64 : CLAMP(number.real, -0x1p64, 0x1p64));
}

static CallStatus cast_to_integer(Call *call) {
    Wide integer = call->types[0].kind == TYPE_TEXT
                       ? integer_of_text(call)
                       : integer_of_number(call, number_argument(call, 0));
    if (call->types[0].kind == TYPE_INTEGER && dialect_has(call->dialect, CASTS_WRAP_AROUND))
        integer = call->type->sign == UNSIGNED ? (Wide)(uint64_t)integer : (Wide)(int64_t)integer;
    if (!call_holds(call, integer) && dialect_has(call->dialect, OUT_OF_RANGE_FAILS))
        return call_fails(call, ERROR_OVERFLOW, N_("an integer is out of range"));
    /* MySQL takes a real through a signed integer, and MariaDB does not. */
    if (!wide_fits(integer) && call->types[0].kind == TYPE_REAL)
        return call_unsure(call, N_("an integer is out of range"));
    return yield_integer(call, integer);
}

static Exact exact_argument(Call *call) {
    if (call->dialect->typing == TYPING_COERCING && call->types[0].kind == TYPE_TEXT) {
        Numeral numeral = numeral_scan(call->args[0]);
        Decimal number = {0};
        if (numeral.length > 0 && !decimal_parse(numeral.start, (size_t)numeral.length, &number))
            call_unsure(call, N_("text spells a number with too many digits"));
        return call->status == CALL_DONE ? (Exact){number, number.scale} : (Exact){{0}};
    }
    Value number = number_argument(call, 0);
    return number.kind == VALUE_REAL ? exact_of_real(call, number.real) : exact_of(number);
}

static CallStatus cast_to_decimal(Call *call) {
    const Type *target = call->target;
    Value number = dialect_has(call->dialect, HAS_NAN) ? number_argument(call, 0) : value_null();
    if (number.kind == VALUE_REAL && !isfinite(number.real))
        return isnan(number.real) || target->length == 0
                   ? yield(call, number)
                   : call_fails(call, ERROR_OVERFLOW, N_("a decimal is out of range"));
    Exact exact = exact_argument(call);
    if (target->scale < 0)
        return yield_exact(call, exact);
    exact = exact_round(call, exact, target->scale, ROUND_HALF_AWAY);
    if (target->length > 0 && wide_length(exact.number.digits) > target->length) {
        if (dialect_has(call->dialect, OUT_OF_RANGE_FAILS))
            return call_fails(call, ERROR_OVERFLOW, N_("a decimal is out of range"));
        Wide nines = wide_power_of_ten(target->length) - 1;
        exact.number.digits = exact.number.digits < 0 ? -nines : nines;
    }
    return yield_exact(call, exact);
}

static CallStatus cast_to_real(Call *call) {
    double real = real_argument(call, 0);
    if (!isfinite(real))
        return yield(call, value_real(real));
    if (real != 0 && (float)real == 0 && type_is_single_float(call->type) &&
        dialect_has(call->dialect, UNDERFLOW_FAILS))
        return call_fails(call, ERROR_OVERFLOW, N_("a real underflows"));
    return dialect_has(call->dialect, OUT_OF_RANGE_FAILS)
               ? yield_float(call, real)
               : yield_real(call, type_is_single_float(call->type) ? (float)real : real);
}

static CallStatus cast_to_text(Call *call) {
    const Type *target = call->type;
    char *text =
        arena_strdup(call->arena, (target->padded ? padded_argument : text_argument)(call, 0));
    if (target->labels.count > 0 && !text_list_has(target->labels, text))
        return call->dialect->typing == TYPING_STRICT
                   ? call_fails(call, ERROR_BAD_VALUE, N_("text is not one of the enum's labels"))
                   : call_unsure(call, N_("text is not one of the enum's labels"));
    if (target->length > 0 && g_utf8_strlen(text, -1) > target->length)
        *g_utf8_offset_to_pointer(text, target->length) = '\0';
    bool strips = target->padded && target->length > 0;
    return yield(call, strips ? coerce_text(call, value_text(text), target) : value_text(text));
}

static CallStatus cast_to_time(Call *call) {
    Moment moment;
    if (!calendar_parse_time(call->args[0], &moment) &&
        (!type_is_calendar(call->types[0].kind) || !moment_argument(call, 0, &moment)))
        return call_unsure(call, N_("a time is spelt in a way that is not modelled"));
    Moment rounded = moment_to_places(call, moment);
    if (rounded.day != moment.day)
        return call_unsure(call, N_("a time is rounded up to 24:00"));
    return yield(call, calendar_format_time(call->arena, rounded));
}

static CallStatus cast_to_calendar(Call *call) {
    return yield_as_calendar(call, call->type->kind);
}

static CallStatus cast_to_opaque(Call *call) {
    if (call->types[0].kind != TYPE_OPAQUE && !type_admits(call->type, call->args[0]))
        return call_unsure(call, N_("the spelling of this type is not modelled"));
    return yield(call, call->args[0]);
}

static CallStatus apply_server_cast(Call *call) {
    static CallStatus (*const CASTS[])(Call *) = {
        [TYPE_BOOLEAN] = cast_to_boolean,
        [TYPE_INTEGER] = cast_to_integer,
        [TYPE_DECIMAL] = cast_to_decimal,
        [TYPE_REAL] = cast_to_real,
        [TYPE_TEXT] = cast_to_text,
        [TYPE_DATE] = cast_to_calendar,
        [TYPE_DATETIME] = cast_to_calendar,
        [TYPE_TIME] = cast_to_time,
        [TYPE_BLOB] = cast_to_blob,
        [TYPE_OPAQUE] = cast_to_opaque,
        [TYPE_ANY] = NULL,
    };
    if (casts_structure(call->dialect, call->types, call->target))
        return apply_structured_cast(call);
    CallStatus (*cast)(Call *) = CASTS[call->target->kind];
    return cast ? cast(call) : yield(call, call->args[0]);
}

static const Function FUNCTIONS[] = {
    {"op cast", SQLITE, 1, 1, TOTAL, OPERATION_CAST, check_sqlite_cast, apply_sqlite_cast},
    {"op cast", POSTGRES, 1, 1, TOTAL, OPERATION_CAST, check_server_cast, apply_server_cast},
    {"op cast", MYSQL, 1, 1, PARTIAL, OPERATION_CAST, check_server_cast, apply_server_cast},
    {"op number", SQLITE | MYSQL, 1, 1, TOTAL, OPERATION_TO_NUMBER, check_number, apply_number},
    {"op numeric affinity", SQLITE, 1, 1, TOTAL, OPERATION_NUMERIC_AFFINITY, check_numeric_affinity,
     apply_numeric_affinity},
    {"op text affinity", SQLITE, 1, 1, TOTAL, OPERATION_TEXT_AFFINITY, check_text_affinity,
     apply_text_affinity},
};

FUNCTION_TABLE(CAST_TABLE, FUNCTIONS);
