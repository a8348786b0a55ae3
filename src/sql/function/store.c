/* The conversion of a value to the type of the column that is to hold it. */
#include "sql/function/builtin.h"

static SignatureStatus check_store(Signature *signature) {
    signature->result = signature->target->kind;
    return SIGNATURE_VALID;
}

static CallStatus apply_store(Call *call) {
    Value stored = {0};
    if (!type_adopt(call->arena, call->target, call->args[0], &stored))
        return call_unsure(call, "storing this value in its column is not modelled");
    return yield(call, stored);
}

static const Function FUNCTIONS[] = {
    {"op store", SQLITE | MYSQL, 1, 1, TOTAL, OPERATION_OTHER, check_store, apply_store},
};

FUNCTION_TABLE(STORE_TABLE, FUNCTIONS);
