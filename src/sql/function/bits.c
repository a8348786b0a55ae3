/* Operators on the bits of integers. */
#include "base/language.h"
#include "sql/function/builtin.h"

static SignatureStatus check_bits(Signature *signature) {
    SignatureStatus status = signature_expect(signature, "i", TYPE_INTEGER);
    /* Untyped operands may select PostgreSQL's operators on bit strings or addresses. */
    bool untyped = signature->types[0] == TYPE_NULL || signature_text(signature, 0);
    return signature->dialect->typing == TYPING_STRICT && untyped ? SIGNATURE_UNMODELLED : status;
}

static uint64_t bits_argument(Call *call, int index) {
    int64_t integer = integer_argument(call, index);
    if (integer < 0 && dialect_has(call->dialect, UNSIGNED_BITS) &&
        call->args[index].kind != VALUE_INTEGER)
        call_unsure(call, N_("a negative number that is not an integer is used as bits"));
    return (uint64_t)integer;
}

/* MySQL's results are unsigned. */
static CallStatus yield_bits(Call *call, uint64_t bits) {
    if (dialect_has(call->dialect, UNSIGNED_BITS))
        return yield_integer(call, bits);
    return yield(call, value_integer((int64_t)bits));
}

static CallStatus apply_logic(Call *call) {
    uint64_t a = bits_argument(call, 0), b = bits_argument(call, 1);
    return yield_bits(call, call->variant == '&' ? a & b : call->variant == '|' ? a | b : a ^ b);
}

static CallStatus apply_not(Call *call) {
    return yield_bits(call, ~bits_argument(call, 0));
}

static CallStatus apply_bit_count(Call *call) {
    return yield_integer(call, __builtin_popcountll(bits_argument(call, 0)));
}

/* A negative count shifts the other way. */
static CallStatus apply_sqlite_shift(Call *call) {
    int64_t bits = integer_argument(call, 0), count = integer_argument(call, 1);
    int leftward = (int)CLAMP(count, -64, 64) * (call->variant == '<' ? 1 : -1);
    if (leftward < 0)
        return yield_integer(call, bits >> MIN(-leftward, 63));
    return yield_bits(call, leftward < 64 ? (uint64_t)bits << leftward : 0);
}

static CallStatus apply_mysql_shift(Call *call) {
    uint64_t bits = bits_argument(call, 0);
    int64_t count = count_argument(call, 1);
    if (count < 0 || count >= 64)
        return yield_bits(call, 0);
    return yield_bits(call, call->variant == '<' ? bits << count : bits >> count);
}

static CallStatus apply_postgres_shift(Call *call) {
    int64_t bits = integer_argument(call, 0), count = count_argument(call, 1);
    if (count < 0 || count >= call->types[0].bits)
        return call_unsure(call, N_("a shift depends on the processor"));
    return yield_integer(call, call->variant == '<' ? bits * ((Wide)1 << count) : bits >> count);
}

static const Function FUNCTIONS[] = {
    {"&", ANY_DIALECT, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_logic, '&'},
    {"|", ANY_DIALECT, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_logic, '|'},
    {"^", MYSQL, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_logic, '^'},
    {"#", POSTGRES, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_logic, '^'},
    {"~", ANY_DIALECT, 1, 1, TOTAL, OPERATION_OTHER, check_bits, apply_not},
    {"<<", SQLITE, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_sqlite_shift, '<'},
    {">>", SQLITE, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_sqlite_shift, '>'},
    {"<<", MYSQL, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_mysql_shift, '<'},
    {">>", MYSQL, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_mysql_shift, '>'},
    {"<<", POSTGRES, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_postgres_shift, '<'},
    {">>", POSTGRES, 2, 2, TOTAL, OPERATION_OTHER, check_bits, apply_postgres_shift, '>'},
    {"bit_count", MYSQL, 1, 1, TOTAL, OPERATION_OTHER, check_bits, apply_bit_count},
};

FUNCTION_TABLE(BIT_TABLE, FUNCTIONS);
