/*
 * What the implementations of functions share. Private to this folder.
 *
 * The first problem in a call wins. Whatever meets one records it and returns a harmless value,
 * so an implementation reads its arguments and computes straight on, with no checks between.
 */
#pragma once

#include "sql/function/function.h"
#include "sql/function/traits.h"

enum {
    SERVERS = POSTGRES | MYSQL,
    MANY = 100,              /* arguments, which every engine allows */
    LONGEST_TEXT = 10000,    /* bytes that a function builds from a count */
    LONGEST_RESULT = 100000, /* bytes of any text that is computed */
};

/* For table entries: how a function treats NULL, and whether it can fail. */
#define TOTAL .strict = true, .total = true, .fallible = false
#define PARTIAL .strict = true, .total = false, .fallible = false
#define SEES_NULL .strict = false, .total = true, .fallible = false
#define FALLIBLE .strict = true, .total = true, .fallible = true
#define PARTIAL_FALLIBLE .strict = true, .total = false, .fallible = true

typedef struct {
    const Function *entries;
    int count;
} FunctionTable;

#define FUNCTION_TABLE(name, array) const FunctionTable name = {array, G_N_ELEMENTS(array)}

extern const FunctionTable ARITHMETIC_TABLE, BIT_TABLE, CAST_TABLE, CHOICE_TABLE, CLOCK_TABLE,
    MATH_TABLE, MYSQL_DATE_TABLE, PATTERN_TABLE, POSTGRES_DATE_TABLE, ROUNDING_TABLE,
    SQLITE_DATE_TABLE, STORE_TABLE, SUBSTRING_TABLE, TEXT_TABLE;

/* Those with prototypes. */
extern const FunctionTable ARRAY_TABLE, INTERVAL_TABLE, JSON_BUILD_TABLE, JSON_PATH_TABLE,
    POSTGRES_JSON_TABLE, REGEX_TABLE;

/* Ending a call (call.c). Each returns the call's status. */

static inline CallStatus yield(Call *call, Value result) {
    call->result = result;
    return call->status;
}

/* Mark a problem with N_: few are shown, and only those are translated. */
CallStatus call_fails(Call *call, ErrorCode failure, const char *problem);
CallStatus call_unsure(Call *call, const char *problem);

/* Makes the call unsure if it has built so long a text. */
bool call_overruns(Call *call, size_t length);

/* The call's collation, with the setting in place of the default. */
Collation call_collation(Call *call);

/* Whether the result's type holds the integer. */
bool call_holds(const Call *call, Wide integer);

/* These are unsure of a number that the result's type does not hold. */
CallStatus yield_integer(Call *call, Wide integer);
CallStatus yield_real(Call *call, double real);

/* Rounds to the type's precision, and treats overflow and NaN as the engine's arithmetic does. */
CallStatus yield_float(Call *call, double real);

/* These copy the text. */
CallStatus yield_bytes(Call *call, const char *bytes, size_t length);
CallStatus yield_string(Call *call, const GString *string);

/* Reading arguments that are not NULL, converted as the engine converts them (coerce.c). */

Value coerce_number(Call *call, Value value, const Type *type);
Value coerce_text(Call *call, Value value, const Type *type);

Value number_argument(Call *call, int index);
double real_argument(Call *call, int index);
int64_t integer_argument(Call *call, int index);

/* A position or a count. It fits in 32 bits, so sums and products of two do not overflow. */
int64_t count_argument(Call *call, int index);

/* It holds no zero byte. */
const char *text_argument(Call *call, int index);

/* The same, but PostgreSQL's CHAR keeps its padding. */
const char *padded_argument(Call *call, int index);

/* The first argument: the bytes of a blob, or of anything else as text. */
Value bytes_argument(Call *call);

/* The number at the start of some text, after any white space. */
typedef struct {
    const char *start;
    int length;         /* 0 if there is none */
    int integer_length; /* of the sign and the digits before any point or exponent */
    bool is_all;        /* there is one, and only white space follows it */
} Numeral;

Numeral numeral_scan(Value text);
int64_t numeral_integer(Call *call, Numeral numeral);
double numeral_real(Call *call, Numeral numeral);

/* SQLite's numeric affinity: text that is wholly a number becomes it, and all else stays. */
Value coerce_if_numeric(Call *call, Value value);

/* Checking types (signature.c). */

/*
 * Sets the result's type and checks the arguments against `parameters`, a letter for each, of
 * which the last repeats: t is text, i an integer, n a number, m a date or datetime, and a is any
 * of those. Only PostgreSQL rejects other types; there a constant text may stand for any of them.
 */
SignatureStatus signature_expect(Signature *signature, const char *parameters, TypeKind result);

/* The argument if it is a constant text, else NULL. */
const char *signature_text(const Signature *signature, int index);

/* The type of what coerce_number makes of that type; TYPE_NULL for PostgreSQL's literals. */
TypeKind type_as_number(const Dialect *dialect, TypeKind type);

/* Checks that serve several tables. */
SignatureStatus check_real_of_numbers(Signature *signature);
SignatureStatus check_text_of_texts(Signature *signature);
SignatureStatus check_integer_of_texts(Signature *signature);
SignatureStatus check_date_of_integers(Signature *signature);
SignatureStatus check_integer_of_any(Signature *signature);
