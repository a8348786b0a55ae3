/* The ways a call ends. */
#include "base/language.h"
#include "sql/function/builtin.h"

static CallStatus record(Call *call, CallStatus status, const char *problem) {
    if (call->status == CALL_DONE) {
        call->status = status;
        call->problem = problem;
    }
    return call->status;
}

CallStatus call_fails(Call *call, ErrorCode failure, const char *problem) {
    if (call->status == CALL_DONE)
        call->failure = failure;
    return record(call, CALL_FAILS, problem);
}

CallStatus call_unsure(Call *call, const char *problem) {
    return record(call, CALL_UNSURE, problem);
}

bool call_overruns(Call *call, size_t length) {
    if (length > LONGEST_RESULT)
        call_unsure(call, N_("a text is too long"));
    return length > LONGEST_RESULT;
}

Collation call_collation(Call *call) {
    Collation collation = call->collation;
    if (collation_is_setting(collation) && call->settings.collation) {
        call->settings_read |= SETTING_COLLATION;
        collation = collation_resolve(collation, call->settings.collation->collation);
    }
    if (collation_is_available(collation))
        return collation;
    call_unsure(call, N_("the collation is not modelled, or needs ICU"));
    return COLLATION_BINARY;
}

bool call_holds(const Call *call, Wide integer) {
    const Type *type = call->type;
    return type->kind == TYPE_INTEGER ? integer >= type->lowest && integer <= type_largest(type)
                                      : wide_fits(integer);
}

CallStatus yield_integer(Call *call, Wide integer) {
    if (!call_holds(call, integer))
        return call_unsure(call, N_("an integer overflows"));
    return yield(call, value_whole(integer));
}

CallStatus yield_real(Call *call, double real) {
    if (!isfinite(real))
        return call_unsure(call, N_("a real overflows"));
    return yield(call, value_real(real));
}

CallStatus yield_float(Call *call, double real) {
    if (type_is_single_float(call->type))
        real = (float)real;
    if (dialect_has(call->dialect, OVERFLOW_IS_INFINITE))
        return yield(call, isnan(real) ? value_null() : value_real(real));
    bool from_finite =
        !ARRAY_ANY(arg, call->args, call->count, arg->kind == VALUE_REAL && !isfinite(arg->real));
    if (!isfinite(real) && from_finite)
        return call_fails(call, ERROR_OVERFLOW, N_("a real is out of range"));
    if (isfinite(real) && call->type->kind == TYPE_DECIMAL)
        return call_unsure(call, N_("a decimal is computed from an infinite one"));
    return yield(call, value_real(real));
}

CallStatus yield_bytes(Call *call, const char *bytes, size_t length) {
    if (call_overruns(call, length))
        return call->status;
    return yield(call, value_text(arena_strndup(call->arena, bytes, length)));
}

CallStatus yield_string(Call *call, const GString *string) {
    return yield_bytes(call, string->str, string->len);
}
