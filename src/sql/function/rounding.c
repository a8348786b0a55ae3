/* ROUND, TRUNC, FLOOR and CEILING. The variant of each is its Rounding. */
#include "base/language.h"
#include "sql/function/builtin.h"
#include "sql/function/exact.h"

enum { MOST_PLACES = 22 }; /* greater powers of ten are not exact as doubles */

/* To a whole number. A tie goes to the even one, as the servers round reals. */
static double round_real(double real, Rounding rounding) {
    static double (*const ROUNDERS[])(double) = {
        [ROUND_HALF_AWAY] = rint, [ROUND_TO_ZERO] = trunc, [ROUND_DOWN] = floor, [ROUND_UP] = ceil};
    return ROUNDERS[rounding](real);
}

static int places_argument(Call *call) {
    int64_t places = call->count > 1 ? count_argument(call, 1) : 0;
    if (places < 0 && !dialect_has(call->dialect, NEGATIVE_PLACES_ROUND))
        return 0;
    if (places >= -MOST_PLACES && places <= MOST_PLACES)
        return (int)places;
    call_unsure(call, N_("a number is rounded to too many places"));
    return 0;
}

/* SQLite prints the number to so many places and reads it back; its printing has changed. */
static CallStatus apply_sqlite_round(Call *call) {
    double real = real_argument(call, 0);
    double unit = (double)wide_power_of_ten(places_argument(call));
    double scaled = fabs(real) * unit;
    if (real == trunc(real) && (unit == 1 || fabs(real) < 1e15))
        return yield_real(call, real);
    bool is_exact = fma(fabs(real), unit, -scaled) == 0;
    double from_tie = fabs(scaled - floor(scaled) - 0.5);
    if (!(is_exact && from_tie == 0 && scaled < 1e14) && from_tie <= scaled * 1e-14)
        return call_unsure(call, N_("versions round a real this near a tie in different ways"));
    return yield_real(call, copysign(round(scaled) / unit, real));
}

static SignatureStatus check_sqlite_whole(Signature *signature) {
    TypeKind type = signature->types[0];
    signature->total = type_is_number(type);
    return signature_expect(signature, "n", type_as_number(signature->dialect, type));
}

static CallStatus apply_sqlite_whole(Call *call) {
    Value number = coerce_if_numeric(call, call->args[0]);
    if (number.kind == VALUE_REAL)
        return yield_real(call, round_real(number.real, call->variant));
    return yield(call, number.kind == VALUE_INTEGER ? number : value_null());
}

/* With no places, an integer is taken for a real. */
static SignatureStatus check_postgres_round(Signature *signature) {
    TypeKind type = signature->types[0];
    bool is_decimal = type == TYPE_DECIMAL || signature->count > 1;
    SignatureStatus status =
        signature_expect(signature, "ni", is_decimal ? TYPE_DECIMAL : TYPE_REAL);
    /* A literal could also be a network address, which has its own trunc. */
    if (signature->count == 1 && (type == TYPE_NULL || signature_text(signature, 0)))
        return SIGNATURE_UNMODELLED;
    return is_decimal && type == TYPE_REAL ? MAX(status, SIGNATURE_INVALID) : status;
}

static CallStatus apply_postgres_round(Call *call) {
    if (call->types[0].kind != TYPE_DECIMAL && call->count == 1)
        return yield_real(call, round_real(real_argument(call, 0), call->variant));
    Exact number = exact_of(number_argument(call, 0));
    return yield_exact(call, exact_round(call, number, places_argument(call), call->variant));
}

static SignatureStatus check_mysql_round(Signature *signature) {
    TypeKind type = signature->types[0];
    SignatureStatus status =
        signature_expect(signature, "ni", type_as_number(signature->dialect, type));
    /* MariaDB rounds dates as dates, and the result's scale is fixed before any row is read. */
    bool varies = signature->count > 1 && !(signature->constants && signature->constants[1]);
    return varies || (type_is_text(type) && type != TYPE_TEXT) ? SIGNATURE_UNMODELLED : status;
}

static CallStatus mysql_round_real(Call *call, double real, int places) {
    double unit = (double)wide_power_of_ten(ABS(places));
    if (places < 0)
        return yield_real(call, round_real(real / unit, call->variant) * unit);
    return yield_real(call, round_real(real * unit, call->variant) / unit);
}

static CallStatus apply_mysql_round(Call *call) {
    Value number = number_argument(call, 0);
    int places = places_argument(call);
    if (number.kind == VALUE_REAL)
        return mysql_round_real(call, number.real, places);
    Exact exact = exact_of(number);
    if (number.kind == VALUE_INTEGER)
        return yield_integer(call,
                             exact_round(call, exact, MIN(places, 0), call->variant).number.digits);
    Exact rounded = exact_round(call, exact, places, call->variant);
    /* MariaDB shows all the places that were asked for, and MySQL no more than there were. */
    if (places > exact.shown) {
        if (exact_hides_digits(exact))
            return call_unsure(call, N_("a quotient is rounded to more places than it shows"));
        rounded.digits = DIGITS_TRIMMED;
    }
    return yield_exact(call, rounded);
}

static SignatureStatus check_mysql_whole(Signature *signature) {
    SignatureStatus status = check_mysql_round(signature);
    if (signature->result == TYPE_DECIMAL)
        signature->result = TYPE_INTEGER;
    return status;
}

static CallStatus apply_mysql_whole(Call *call) {
    Value number = number_argument(call, 0);
    if (number.kind == VALUE_REAL)
        return yield_real(call, round_real(number.real, call->variant));
    return yield_integer(call, exact_round(call, exact_of(number), 0, call->variant).number.digits);
}

#define ROUNDING(name, dialect, least, most, nulls, operation, family, rounding) \
    { name, dialect, least, most, nulls, operation, check_##family, apply_##family, rounding }

static const Function FUNCTIONS[] = {
    {"round", SQLITE, 1, 2, TOTAL, OPERATION_ROUND, check_real_of_numbers, apply_sqlite_round},
    ROUNDING("trunc", SQLITE, 1, 1, PARTIAL, OPERATION_OTHER, sqlite_whole, ROUND_TO_ZERO),
    ROUNDING("floor", SQLITE, 1, 1, PARTIAL, OPERATION_FLOOR, sqlite_whole, ROUND_DOWN),
    ROUNDING("ceil", SQLITE, 1, 1, PARTIAL, OPERATION_CEILING, sqlite_whole, ROUND_UP),
    ROUNDING("ceiling", SQLITE, 1, 1, PARTIAL, OPERATION_CEILING, sqlite_whole, ROUND_UP),

    ROUNDING("round", POSTGRES, 1, 2, TOTAL, OPERATION_ROUND, postgres_round, ROUND_HALF_AWAY),
    ROUNDING("trunc", POSTGRES, 1, 2, TOTAL, OPERATION_OTHER, postgres_round, ROUND_TO_ZERO),
    ROUNDING("floor", POSTGRES, 1, 1, TOTAL, OPERATION_FLOOR, postgres_round, ROUND_DOWN),
    ROUNDING("ceil", POSTGRES, 1, 1, TOTAL, OPERATION_CEILING, postgres_round, ROUND_UP),
    ROUNDING("ceiling", POSTGRES, 1, 1, TOTAL, OPERATION_CEILING, postgres_round, ROUND_UP),

    ROUNDING("round", MYSQL, 1, 2, TOTAL, OPERATION_ROUND, mysql_round, ROUND_HALF_AWAY),
    ROUNDING("truncate", MYSQL, 2, 2, TOTAL, OPERATION_OTHER, mysql_round, ROUND_TO_ZERO),
    ROUNDING("floor", MYSQL, 1, 1, TOTAL, OPERATION_FLOOR, mysql_whole, ROUND_DOWN),
    ROUNDING("ceil", MYSQL, 1, 1, TOTAL, OPERATION_CEILING, mysql_whole, ROUND_UP),
    ROUNDING("ceiling", MYSQL, 1, 1, TOTAL, OPERATION_CEILING, mysql_whole, ROUND_UP),
};

FUNCTION_TABLE(ROUNDING_TABLE, FUNCTIONS);
