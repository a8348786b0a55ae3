/* The ways a call ends. */
#include "sql/function/builtin.h"
#include "sql/value/decimal.h"

#include <math.h>

static CallStatus record(Call *call, CallStatus status, const char *problem) {
    if (call->status == CALL_DONE) {
        call->status = status;
        call->problem = problem;
    }
    return call->status;
}

CallStatus call_fails(Call *call, const char *problem) {
    return record(call, CALL_FAILS, problem);
}

CallStatus call_unsure(Call *call, const char *problem) {
    return record(call, CALL_UNSURE, problem);
}

bool call_overruns(Call *call, size_t length) {
    if (length > LONGEST_RESULT)
        call_unsure(call, "a text is too long");
    return length > LONGEST_RESULT;
}

static bool is_narrow(Wide integer) {
    return integer >= INT32_MIN && integer <= INT32_MAX;
}

static bool has_bigint_argument(const Call *call) {
    return ARRAY_ANY(arg, call->args, call->count,
                     arg->kind == VALUE_INTEGER && !is_narrow(arg->integer));
}

CallStatus yield_integer(Call *call, Wide integer) {
    if (!wide_fits(integer))
        return record(call,
                      dialect_has(call->dialect, OUT_OF_RANGE_FAILS) ? CALL_FAILS : CALL_UNSURE,
                      "an integer overflows");
    if (!is_narrow(integer) && dialect_has(call->dialect, NARROW_INTEGERS) &&
        !has_bigint_argument(call))
        return call_unsure(call, "an integer overflows unless its type is bigint");
    return yield(call, value_integer((int64_t)integer));
}

CallStatus yield_real(Call *call, double real) {
    if (!isfinite(real))
        return call_unsure(call, "a real overflows");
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
