/* Functions that yield one of their arguments, or say something about it. */
#include "base/language.h"
#include "sql/function/builtin.h"
#include "sql/function/exact.h"

enum { LEAST = -1, GREATEST = 1 };

static SignatureStatus check_sqlite_extreme(Signature *signature) {
    signature->result = TYPE_NULL;
    for (int i = 0; i < signature->count; i++)
        signature->result = type_union(signature->dialect, signature->result, signature->types[i]);
    return SIGNATURE_VALID;
}

/* Of equal arguments, MIN takes the last and MAX the first. */
static CallStatus apply_sqlite_extreme(Call *call) {
    Value best = call->args[0];
    for (int i = 1; i < call->count; i++) {
        bool greater = value_compare(call->args[i], best, call_collation(call)) > 0;
        if (greater == (call->variant == GREATEST))
            best = call->args[i];
    }
    return yield(call, best);
}

/* The type of the arguments that are not text, if there are any. */
static TypeKind leading_type(const Dialect *dialect, const TypeKind *types, int count) {
    TypeKind type = TYPE_NULL;
    bool has_text = false;
    for (int i = 0; i < count; i++) {
        has_text |= types[i] == TYPE_TEXT;
        if (types[i] != TYPE_TEXT)
            type = type_union(dialect, type, types[i]);
    }
    return type == TYPE_NULL && has_text ? TYPE_TEXT : type;
}

static SignatureStatus check_server_extreme(Signature *signature) {
    TypeKind type = leading_type(signature->dialect, signature->types, signature->count);
    signature->result = type;
    if (type == TYPE_ANY || type == TYPE_OPAQUE || type == TYPE_BLOB)
        return SIGNATURE_UNMODELLED;
    /* Text may stand among other types only as a date that is spelt in full. */
    Type plain = type_plain(type);
    for (int i = 0; i < signature->count; i++) {
        if (dialect_has(signature->dialect, BOOLEAN_IS_NO_NUMBER) &&
            signature->types[i] == TYPE_BOOLEAN && type != TYPE_BOOLEAN)
            return SIGNATURE_INVALID;
        if (signature->types[i] == TYPE_TEXT && type != TYPE_TEXT &&
            !(signature_text(signature, i) && type_admits(&plain, *signature->constants[i])))
            return SIGNATURE_UNMODELLED;
    }
    return SIGNATURE_VALID;
}

/* MySQL shows the result with as many places as any argument has. */
static CallStatus yield_extreme_decimal(Call *call, Value best) {
    Exact result = exact_of(best);
    for (int i = 0; dialect_has(call->dialect, DECIMALS_HAVE_FIXED_PLACES) && i < call->count;
         i++) {
        Exact other = exact_of(call->args[i]);
        result.shown = MAX(result.shown, other.shown);
        if (other.digits != DIGITS_WHOLE)
            result.digits = MAX(result.digits, DIGITS_TRIMMED);
    }
    return yield_exact(call, result);
}

static CallStatus apply_server_extreme(Call *call) {
    Value best = value_null();
    Collation collation = call->type->kind == TYPE_TEXT ? call_collation(call) : COLLATION_BINARY;
    bool tied = false;
    for (int i = 0; i < call->count; i++) {
        Value next = call->args[i];
        if (value_is_null(next))
            continue;
        int order = value_compare(next, best, collation);
        if (value_is_null(best) || order == call->variant) {
            best = next;
            tied = false;
        } else if (order == 0 && next.kind == VALUE_TEXT) {
            tied |= !value_identical(next, best);
        }
    }
    if (tied)
        return call_unsure(call, N_("versions choose differently among texts that compare equal"));
    TypeKind type = call->type->kind;
    if (value_is_null(best) || (best.kind == VALUE_REAL && !isfinite(best.real)) ||
        (type != TYPE_DECIMAL && type != TYPE_REAL))
        return yield(call, best);
    return type == TYPE_REAL ? yield_real(call, value_to_double(best))
                             : yield_extreme_decimal(call, best);
}

static SignatureStatus check_first(Signature *signature) {
    signature->result = signature->types[0];
    return SIGNATURE_VALID;
}

static SignatureStatus check_likelihood(Signature *signature) {
    const Value *odds = signature->constants ? signature->constants[1] : NULL;
    check_first(signature);
    return odds && odds->kind == VALUE_REAL && odds->real >= 0 && odds->real <= 1
               ? SIGNATURE_VALID
               : SIGNATURE_INVALID;
}

static CallStatus apply_first(Call *call) {
    return yield(call, call->args[0]);
}

static SignatureStatus check_typeof(Signature *signature) {
    signature->result = TYPE_TEXT;
    return SIGNATURE_VALID;
}

static CallStatus apply_typeof(Call *call) {
    return yield(call, value_text(type_name(type_of_value(call->args[0]))));
}

static CallStatus apply_count_nulls(Call *call) {
    int count = 0;
    for (int i = 0; i < call->count; i++)
        count += value_is_null(call->args[i]) == call->variant;
    return yield_integer(call, count);
}

#define EXTREME(name, dialect, least, nulls, family, which)                             \
    {                                                                                   \
        name, dialect, least, MANY, nulls, OPERATION_##which, check_##family##_extreme, \
            apply_##family##_extreme, which                                             \
    }

static const Function FUNCTIONS[] = {
    EXTREME("min", SQLITE, 2, TOTAL, sqlite, LEAST),
    EXTREME("max", SQLITE, 2, TOTAL, sqlite, GREATEST),
    EXTREME("least", MYSQL, 2, TOTAL, server, LEAST),
    EXTREME("greatest", MYSQL, 2, TOTAL, server, GREATEST),
    EXTREME("least", POSTGRES, 1, SEES_NULL, server, LEAST),
    EXTREME("greatest", POSTGRES, 1, SEES_NULL, server, GREATEST),
    {"likely", SQLITE, 1, 1, TOTAL, OPERATION_OTHER, check_first, apply_first},
    {"unlikely", SQLITE, 1, 1, TOTAL, OPERATION_OTHER, check_first, apply_first},
    {"likelihood", SQLITE, 2, 2, TOTAL, OPERATION_OTHER, check_likelihood, apply_first},
    {"typeof", SQLITE, 1, 1, SEES_NULL, OPERATION_OTHER, check_typeof, apply_typeof},
    {"num_nulls", POSTGRES, 1, MANY, SEES_NULL, OPERATION_OTHER, check_integer_of_any,
     apply_count_nulls, true},
    {"num_nonnulls", POSTGRES, 1, MANY, SEES_NULL, OPERATION_OTHER, check_integer_of_any,
     apply_count_nulls, false},
};

FUNCTION_TABLE(CHOICE_TABLE, FUNCTIONS);
