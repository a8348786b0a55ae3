/* Powers, logarithms and trigonometry. */
#include "base/language.h"
#include "sql/function/builtin.h"
#include "sql/function/exact.h"

typedef enum {
    SQRT,
    CBRT,
    EXP,
    LN,
    LOG2,
    LOG10,
    SIN,
    COS,
    TAN,
    ASIN,
    ACOS,
    ATAN,
    DEGREES,
    RADIANS,
} Unary;

static double to_degrees(double radians) {
    return radians * (180 / M_PI);
}

static double to_radians(double degrees) {
    return degrees * (M_PI / 180);
}

static double (*const UNARIES[])(double) = {
    [SQRT] = sqrt,
    [CBRT] = cbrt,
    [EXP] = exp,
    [LN] = log,
    [LOG2] = log2,
    [LOG10] = log10,
    [SIN] = sin,
    [COS] = cos,
    [TAN] = tan,
    [ASIN] = asin,
    [ACOS] = acos,
    [ATAN] = atan,
    [DEGREES] = to_degrees,
    [RADIANS] = to_radians,
};

/* PostgreSQL has decimal forms of some, which serve when there is a decimal and no real. */
static SignatureStatus check_overloaded(Signature *signature) {
    TypeKind widest = TYPE_NULL;
    for (int i = 0; i < signature->count; i++)
        widest = MAX(widest, type_as_number(signature->dialect, signature->types[i]));
    bool is_decimal = dialect_has(signature->dialect, DECIMAL_MATH) && widest == TYPE_DECIMAL;
    return signature_expect(signature, "n", is_decimal ? TYPE_DECIMAL : TYPE_REAL);
}

/* NaN for what SQLite does not take for a number. */
static double math_argument(Call *call, int index) {
    if (call->dialect->typing != TYPING_AFFINITY)
        return real_argument(call, index);
    Value number = coerce_if_numeric(call, call->args[index]);
    return value_is_number(number) ? value_to_double(number) : NAN;
}

static CallStatus outside_domain(Call *call) {
    if (dialect_has(call->dialect, DOMAIN_ERRORS_FAIL))
        return call_fails(call, ERROR_BAD_VALUE,
                          N_("an argument is outside the function's domain"));
    return yield(call, value_null());
}

static CallStatus yield_math(Call *call, double result) {
    return isnan(result) ? outside_domain(call) : yield_real(call, result);
}

static CallStatus apply_unary(Call *call) {
    return yield_math(call, UNARIES[call->variant](math_argument(call, 0)));
}

static CallStatus apply_square_root(Call *call) {
    if (call->type->kind != TYPE_DECIMAL || call->args[0].integer < 0)
        return apply_unary(call);
    return yield_exact(call, exact_square_root(call, exact_of(call->args[0])));
}

static CallStatus yield_approximation(Call *call, double result) {
    if (call->type->kind == TYPE_DECIMAL)
        return yield_exact(call, exact_approximation(call, result));
    return yield_real(call, result);
}

static CallStatus apply_exp(Call *call) {
    double power = exp(math_argument(call, 0));
    if (power == 0)
        return call_unsure(call, N_("a real underflows"));
    return isnan(power) ? outside_domain(call) : yield_approximation(call, power);
}

/* Some engines divide natural logarithms, which can just miss a whole result. */
static CallStatus apply_logarithm(Call *call) {
    double real = math_argument(call, 0);
    if (!(real > 0))
        return outside_domain(call);
    double result = UNARIES[call->variant](real);
    double base = call->variant == LOG2 ? M_LN2 : call->variant == LOG10 ? M_LN10 : 1;
    if (dialect_has(call->dialect, LOGARITHMS_VARY) && result == trunc(result) &&
        (log(real) / base != result || log(real) * (1 / base) != result))
        return call_unsure(call, N_("versions compute this logarithm in different ways"));
    return yield_approximation(call, result);
}

static CallStatus apply_logarithm_to_base(Call *call) {
    double base = math_argument(call, 0), real = math_argument(call, 1);
    if (dialect_has(call->dialect, LOGARITHM_BASES_VARY) &&
        (base < 1 || !value_is_number(call->args[1])))
        return call_unsure(call, N_("versions compute this logarithm in different ways"));
    if (!(base > 0 && real > 0) || base == 1)
        return outside_domain(call);
    return yield_real(call, log(real) / log(base));
}

/* Products of a few digits are exact in every version. */
static CallStatus decimal_power(Call *call, Exact base, int exponent) {
    Exact power = exact_of(value_integer(1));
    for (int i = 0; i < exponent; i++)
        power = exact_multiply(call, power, base);
    if (wide_length(power.number.digits) > 15 || power.number.scale > 15)
        return call_unsure(call, N_("a decimal has too many digits"));
    power.digits = DIGITS_TRIMMED;
    return yield_exact(call, power);
}

static CallStatus apply_power(Call *call) {
    double base = math_argument(call, 0), exponent = math_argument(call, 1);
    if (isnan(base) || isnan(exponent))
        return outside_domain(call);
    if (call->type->kind == TYPE_DECIMAL && exponent == trunc(exponent) && exponent >= 0 &&
        exponent <= 50)
        return decimal_power(call, exact_of(number_argument(call, 0)), (int)exponent);
    double power = pow(base, exponent);
    if (isnan(power) && dialect_has(call->dialect, UNDEFINED_POWER_IS_OUT_OF_RANGE))
        return call_fails(call, ERROR_OVERFLOW, N_("a negative number is raised to a fraction"));
    if (power == 0 && base != 0)
        return call_unsure(call, N_("a real underflows"));
    return isnan(power) ? outside_domain(call) : yield_approximation(call, power);
}

static CallStatus apply_atan2(Call *call) {
    double y = math_argument(call, 0), x = math_argument(call, 1);
    if (y == 0 && x <= 0)
        return call_unsure(call, N_("an angle depends on the sign of zero"));
    return yield_math(call, atan2(y, x));
}

static CallStatus apply_sqlite_mod(Call *call) {
    return yield_math(call, fmod(math_argument(call, 0), math_argument(call, 1)));
}

static CallStatus apply_pi(Call *call) {
    return yield_real(call, M_PI);
}

#define MATH(name, dialects, count, check, ...) \
    { name, dialects, count, count, PARTIAL_FALLIBLE, OPERATION_OTHER, check, __VA_ARGS__ }

static const Function FUNCTIONS[] = {
    MATH("power", ANY_DIALECT, 2, check_overloaded, apply_power),
    MATH("pow", ANY_DIALECT, 2, check_overloaded, apply_power),
    MATH("^", POSTGRES, 2, check_overloaded, apply_power),
    MATH("sqrt", ANY_DIALECT, 1, check_overloaded, apply_square_root, SQRT),
    MATH("cbrt", POSTGRES, 1, check_real_of_numbers, apply_unary, CBRT),
    MATH("exp", ANY_DIALECT, 1, check_overloaded, apply_exp),
    MATH("ln", ANY_DIALECT, 1, check_overloaded, apply_logarithm, LN),
    MATH("log", MYSQL, 1, check_overloaded, apply_logarithm, LN),
    MATH("log", SQLITE | POSTGRES, 1, check_overloaded, apply_logarithm, LOG10),
    MATH("log", SQLITE | MYSQL, 2, check_real_of_numbers, apply_logarithm_to_base),
    MATH("log10", ANY_DIALECT, 1, check_overloaded, apply_logarithm, LOG10),
    MATH("log2", SQLITE | MYSQL, 1, check_real_of_numbers, apply_logarithm, LOG2),
    MATH("mod", SQLITE, 2, check_real_of_numbers, apply_sqlite_mod),
    MATH("sin", ANY_DIALECT, 1, check_real_of_numbers, apply_unary, SIN),
    MATH("cos", ANY_DIALECT, 1, check_real_of_numbers, apply_unary, COS),
    MATH("tan", ANY_DIALECT, 1, check_real_of_numbers, apply_unary, TAN),
    MATH("asin", ANY_DIALECT, 1, check_real_of_numbers, apply_unary, ASIN),
    MATH("acos", ANY_DIALECT, 1, check_real_of_numbers, apply_unary, ACOS),
    MATH("atan", ANY_DIALECT, 1, check_real_of_numbers, apply_unary, ATAN),
    MATH("atan2", ANY_DIALECT, 2, check_real_of_numbers, apply_atan2),
    MATH("degrees", ANY_DIALECT, 1, check_real_of_numbers, apply_unary, DEGREES),
    MATH("radians", ANY_DIALECT, 1, check_real_of_numbers, apply_unary, RADIANS),
    /* MySQL shows pi, and what is computed from it, to six places. */
    MATH("pi", SQLITE | POSTGRES, 0, check_real_of_numbers, apply_pi),
};

FUNCTION_TABLE(MATH_TABLE, FUNCTIONS);
