/* The arithmetic operators, and the functions that are their kin. */
#include "base/language.h"
#include "sql/function/builtin.h"
#include "sql/function/exact.h"

/* The type in which numbers of these types are computed. */
static TypeKind working_type(const Dialect *dialect, const TypeKind *types, int count) {
    TypeKind widest = TYPE_INTEGER;
    for (int i = 0; i < count; i++) {
        TypeKind type = type_as_number(dialect, types[i]);
        if (type == TYPE_REAL)
            return TYPE_REAL;
        widest = MAX(widest, type);
    }
    return widest;
}

/* PostgreSQL has operators for dates and times too, which yield intervals. */
static bool involves_time(const Signature *signature) {
    return ARRAY_ANY(type, signature->types, signature->count,
                     type_is_calendar(*type) || *type == TYPE_TIME);
}

static bool has_typed_argument(const Signature *signature) {
    for (int i = 0; i < signature->count; i++)
        if (signature->types[i] != TYPE_NULL && !signature_text(signature, i))
            return true;
    return false;
}

static SignatureStatus check_arithmetic(Signature *signature) {
    TypeKind type = working_type(signature->dialect, signature->types, signature->count);
    SignatureStatus status = signature_expect(signature, type == TYPE_INTEGER ? "i" : "n", type);
    if (signature->dialect->typing == TYPING_STRICT &&
        (involves_time(signature) || !has_typed_argument(signature)))
        return SIGNATURE_UNMODELLED;
    return status;
}

static SignatureStatus check_divide(Signature *signature) {
    SignatureStatus status = check_arithmetic(signature);
    if (signature->result == TYPE_INTEGER && !dialect_has(signature->dialect, DIVIDES_INTEGERS))
        signature->result = TYPE_DECIMAL;
    return status;
}

static SignatureStatus check_remainder(Signature *signature) {
    SignatureStatus status = check_arithmetic(signature);
    if (signature->dialect->typing == TYPING_STRICT && signature->result == TYPE_REAL)
        return MAX(status, SIGNATURE_INVALID);
    return status;
}

static SignatureStatus check_integer_of_numbers(Signature *signature) {
    return signature_expect(signature, "n", TYPE_INTEGER);
}

static SignatureStatus check_postgres_div(Signature *signature) {
    SignatureStatus status = check_remainder(signature);
    signature->result = TYPE_DECIMAL;
    return status;
}

static SignatureStatus check_sqlite_abs(Signature *signature) {
    TypeKind type = signature->types[0];
    if (type == TYPE_ANY)
        return signature_expect(signature, "n", TYPE_NUMBER);
    return type_is_text(type) ? check_real_of_numbers(signature) : check_arithmetic(signature);
}

/* Two numbers, and the kind of value that they are computed in. */
typedef struct {
    Value a;
    Value b;
    ValueKind kind;
} Operands;

/* A decimal computes as one even if its value is held as an integer, and the other way round. */
static ValueKind working_kind(const Type *type, Value number) {
    if (number.kind == VALUE_REAL)
        return VALUE_REAL;
    return type->kind == TYPE_DECIMAL   ? VALUE_DECIMAL
           : type->kind == TYPE_INTEGER ? VALUE_INTEGER
                                        : number.kind;
}

static Operands operands_of(Call *call) {
    Value a = number_argument(call, 0), b = number_argument(call, 1);
    return (Operands){a, b,
                      MAX(working_kind(&call->types[0], a), working_kind(&call->types[1], b))};
}

static Wide whole(Value integer) {
    return decimal_of(integer).digits;
}

static bool is_zero(Value number) {
    return number.kind == VALUE_REAL ? number.real == 0 : number.integer == 0;
}

static CallStatus divide_by_zero(Call *call) {
    if (!dialect_has(call->dialect, ZERO_DIVISOR_FAILS))
        return yield(call, value_null());
    if (call->args[0].kind == VALUE_REAL && isnan(call->args[0].real))
        return call_unsure(call, N_("versions differ on dividing NaN by zero"));
    return call_fails(call, ERROR_ZERO_DIVISOR, N_("division by zero"));
}

/* `real` is what the same operation gives on doubles, to which SQLite turns on overflow. */
static CallStatus yield_whole(Call *call, Wide integer, double real) {
    if (call_holds(call, integer))
        return yield(call, value_whole(integer));
    if (dialect_has(call->dialect, OVERFLOW_MAKES_REAL))
        return yield_float(call, real);
    if (call->type->sign == SIGNED_OR_NOT)
        return call_unsure(call,
                           N_("an integer is unsigned in MySQL or in MariaDB, but not in both"));
    return call_fails(call, ERROR_OVERFLOW, N_("an integer is out of range"));
}

/* PostgreSQL raises an error where the others round to zero. */
static CallStatus yield_scaled(Call *call, double result, Operands in) {
    bool vanishes = type_is_single_float(call->type) ? (float)result == 0 : result == 0;
    if (vanishes && !is_zero(in.a) && !is_zero(in.b) && !value_is_outsize(in.b) &&
        dialect_has(call->dialect, UNDERFLOW_FAILS))
        return call_fails(call, ERROR_OVERFLOW, N_("a real underflows"));
    return yield_float(call, result);
}

static CallStatus apply_add(Call *call) {
    Operands in = operands_of(call);
    if (in.kind == VALUE_DECIMAL)
        return yield_exact(call, exact_add(call, exact_of(in.a), exact_of(in.b)));
    double real = value_to_double(in.a) + value_to_double(in.b);
    return in.kind == VALUE_REAL ? yield_float(call, real)
                                 : yield_whole(call, whole(in.a) + whole(in.b), real);
}

static CallStatus apply_subtract(Call *call) {
    Operands in = operands_of(call);
    if (in.kind == VALUE_DECIMAL)
        return yield_exact(call, exact_add(call, exact_of(in.a), exact_negate(exact_of(in.b))));
    double real = value_to_double(in.a) - value_to_double(in.b);
    return in.kind == VALUE_REAL ? yield_float(call, real)
                                 : yield_whole(call, whole(in.a) - whole(in.b), real);
}

static CallStatus apply_multiply(Call *call) {
    Operands in = operands_of(call);
    if (in.kind == VALUE_DECIMAL)
        return yield_exact(call, exact_multiply(call, exact_of(in.a), exact_of(in.b)));
    double real = value_to_double(in.a) * value_to_double(in.b);
    if (in.kind == VALUE_REAL)
        return yield_scaled(call, real, in);
    Wide product;
    if (__builtin_mul_overflow(whole(in.a), whole(in.b), &product))
        product = (Wide)UINT64_MAX + 1;
    return yield_whole(call, product, real);
}

static CallStatus apply_divide(Call *call) {
    Operands in = operands_of(call);
    if (is_zero(in.b))
        return divide_by_zero(call);
    double real = value_to_double(in.a) / value_to_double(in.b);
    if (in.kind == VALUE_INTEGER && dialect_has(call->dialect, DIVIDES_INTEGERS))
        return yield_whole(call, whole(in.a) / whole(in.b), real);
    if (in.kind == VALUE_REAL)
        return yield_scaled(call, real, in);
    return yield_exact(call, exact_divide(call, exact_of(in.a), exact_of(in.b)));
}

static Exact exact_of_any(Call *call, Value number) {
    return number.kind == VALUE_REAL ? exact_of_real(call, number.real) : exact_of(number);
}

static CallStatus apply_quotient(Call *call) {
    Operands in = operands_of(call);
    Exact a = exact_of_any(call, in.a), b = exact_of_any(call, in.b);
    if (b.number.digits == 0)
        return divide_by_zero(call);
    Wide quotient = exact_quotient(call, a, b);
    if (dialect_has(call->dialect, QUOTIENT_IS_DECIMAL))
        return yield_exact(call, (Exact){{quotient, 0}});
    return yield_whole(call, quotient, 0);
}

static CallStatus apply_remainder(Call *call) {
    Operands in = operands_of(call);
    if (is_zero(in.b))
        return divide_by_zero(call);
    if (in.kind == VALUE_INTEGER)
        return yield_integer(call, whole(in.a) % whole(in.b));
    if (in.kind == VALUE_REAL && call->type->kind == TYPE_DECIMAL)
        return yield_float(call, fmod(value_to_double(in.a), value_to_double(in.b)));
    if (in.kind == VALUE_REAL)
        return yield_real(call, fmod(value_to_double(in.a), value_to_double(in.b)));
    return yield_exact(call, exact_remainder(call, exact_of(in.a), exact_of(in.b)));
}

/* It drops the operands' fractions first, yet yields a real if either was one. */
static CallStatus apply_sqlite_remainder(Call *call) {
    int64_t a = integer_argument(call, 0), b = integer_argument(call, 1);
    if (b == 0)
        return divide_by_zero(call);
    Wide remainder = (Wide)a % b;
    return operands_of(call).kind == VALUE_REAL ? yield_real(call, (double)remainder)
                                                : yield_integer(call, remainder);
}

static CallStatus yield_negation(Call *call, Value number) {
    ValueKind kind = working_kind(&call->types[0], number);
    if (kind == VALUE_DECIMAL)
        return yield_exact(call, exact_negate(exact_of(number)));
    if (kind == VALUE_REAL)
        return yield_float(call, -number.real);
    /* MySQL's result is a decimal if the operand is a constant. */
    if (!call_holds(call, -whole(number)) && call->dialect->typing == TYPING_COERCING)
        return call_unsure(call, N_("an integer overflows"));
    return yield_whole(call, -whole(number), -value_to_double(number));
}

static CallStatus apply_negate(Call *call) {
    return yield_negation(call, number_argument(call, 0));
}

static int sign_of(Value number) {
    return value_compare(number, value_integer(0), COLLATION_BINARY);
}

static CallStatus apply_abs(Call *call) {
    Value number = number_argument(call, 0);
    if (number.kind == VALUE_REAL ||
        (call->dialect->typing == TYPING_AFFINITY && !value_is_number(call->args[0])))
        return yield_float(call, fabs(value_to_double(number)));
    if (number.kind == VALUE_INTEGER && !call_holds(call, wide_abs(number.integer)) &&
        call->type->sign == SIGNED)
        return call_fails(call, ERROR_OVERFLOW, N_("an integer is out of range"));
    return sign_of(number) < 0 ? yield_negation(call, number) : yield(call, number);
}

static SignatureStatus check_sign(Signature *signature) {
    signature->total = type_is_number(signature->types[0]);
    if (!dialect_has(signature->dialect, SIGN_KEEPS_TYPE))
        return check_integer_of_numbers(signature);
    return signature_expect(signature, "n",
                            signature->types[0] == TYPE_DECIMAL ? TYPE_DECIMAL : TYPE_REAL);
}

static CallStatus apply_sqlite_sign(Call *call) {
    Value number = coerce_if_numeric(call, call->args[0]);
    return yield(call, value_is_number(number) ? value_integer(sign_of(number)) : value_null());
}

static CallStatus apply_sign(Call *call) {
    int sign = sign_of(number_argument(call, 0));
    if (!dialect_has(call->dialect, SIGN_KEEPS_TYPE))
        return yield(call, value_integer(sign));
    return yield(call,
                 call->types[0].kind == TYPE_DECIMAL ? value_decimal(sign, 0) : value_real(sign));
}

static CallStatus apply_unrounded(Call *call) {
    return yield(call, call->args[0]);
}

static const Function FUNCTIONS[] = {
    {"+", ANY_DIALECT, 2, 2, TOTAL, OPERATION_ADD, check_arithmetic, apply_add},
    {"-", ANY_DIALECT, 2, 2, TOTAL, OPERATION_SUBTRACT, check_arithmetic, apply_subtract},
    {"-", ANY_DIALECT, 1, 1, TOTAL, OPERATION_NEGATE, check_arithmetic, apply_negate},
    {"*", ANY_DIALECT, 2, 2, TOTAL, OPERATION_MULTIPLY, check_arithmetic, apply_multiply},
    {"/", SQLITE | MYSQL, 2, 2, PARTIAL, OPERATION_DIVIDE, check_divide, apply_divide},
    {"/", POSTGRES, 2, 2, FALLIBLE, OPERATION_DIVIDE, check_divide, apply_divide},
    {"%", SQLITE, 2, 2, PARTIAL, OPERATION_REMAINDER, check_remainder, apply_sqlite_remainder},
    {"%", MYSQL, 2, 2, PARTIAL, OPERATION_REMAINDER, check_remainder, apply_remainder},
    {"%", POSTGRES, 2, 2, FALLIBLE, OPERATION_REMAINDER, check_remainder, apply_remainder},
    {"mod", MYSQL, 2, 2, PARTIAL, OPERATION_REMAINDER, check_remainder, apply_remainder},
    {"mod", POSTGRES, 2, 2, FALLIBLE, OPERATION_REMAINDER, check_remainder, apply_remainder},
    {"div", MYSQL, 2, 2, PARTIAL, OPERATION_QUOTIENT, check_integer_of_numbers, apply_quotient},
    {"div", POSTGRES, 2, 2, FALLIBLE, OPERATION_OTHER, check_postgres_div, apply_quotient},
    {"op hidden digits", MYSQL, 1, 1, TOTAL, OPERATION_OTHER, check_arithmetic, apply_unrounded},
    {"abs", SQLITE, 1, 1, TOTAL, OPERATION_ABS, check_sqlite_abs, apply_abs},
    {"abs", SERVERS, 1, 1, TOTAL, OPERATION_ABS, check_arithmetic, apply_abs},
    {"sign", SQLITE, 1, 1, PARTIAL, OPERATION_SIGN, check_sign, apply_sqlite_sign},
    {"sign", SERVERS, 1, 1, TOTAL, OPERATION_SIGN, check_sign, apply_sign},
};

FUNCTION_TABLE(ARITHMETIC_TABLE, FUNCTIONS);
