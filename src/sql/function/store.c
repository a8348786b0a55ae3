/* What becomes of a value that is stored in a column, where that is stricter than a cast. */
#include "base/language.h"
#include "sql/function/builtin.h"

static SignatureStatus check_store(Signature *signature) {
    signature->result = signature->target->kind;
    return SIGNATURE_VALID;
}

static CallStatus store_text(Call *call) {
    const Type *type = call->target;
    char *text = arena_strdup(call->arena, text_argument(call, 0));
    if (type->length > 0 && g_utf8_strlen(text, -1) > type->length) {
        char *excess = g_utf8_offset_to_pointer(text, type->length);
        if (excess[strspn(excess, " ")])
            return call_fails(call, ERROR_TEXT_TOO_LONG, N_("a text is too long for its column"));
        *excess = '\0';
    }
    for (size_t end = strlen(text); type->padded && end > 0 && text[end - 1] == ' '; end--)
        text[end - 1] = '\0';
    if (!type_admits(type, value_text(text)))
        return call_unsure(call, N_("storing this text in its column is not modelled"));
    return yield(call, value_text(text));
}

/* SQLite keeps what its affinity does not convert, which the column's type may not allow for. */
static bool may_convert(const Call *call) {
    Value value = call->args[0];
    const Type *type = call->target;
    if (call->dialect->typing == TYPING_AFFINITY)
        return value_is_number(value) && type_is_number(type->kind);
    return type->numeral == NUMERAL_PLAIN &&
           (type_is_number(type->kind) || !value_is_number(value));
}

static CallStatus apply_store(Call *call) {
    const Type *type = call->target;
    Value value = value_settle(call->args[0]), stored = value;
    bool is_server = call->dialect->typing != TYPING_AFFINITY;
    if (is_server && type->kind == TYPE_TEXT && type->labels.count == 0 && value.kind != VALUE_BLOB)
        return store_text(call);
    if (type_admits(type, value) ||
        (may_convert(call) && type_adopt(call->arena, type, value, &stored)))
        return yield(call, stored);
    if (is_server && call->types[0].kind == type->kind && type->numeral == NUMERAL_PLAIN &&
        (type->kind == TYPE_INTEGER || type->kind == TYPE_DECIMAL))
        return call_fails(call, ERROR_OVERFLOW, N_("a number is out of its column's range"));
    return call_unsure(call, N_("storing this value in its column is not modelled"));
}

/* MySQL's strict mode makes errors of warnings. These pass on a value that would cause none. */

static SignatureStatus check_same(Signature *signature) {
    signature->result = signature->types[0];
    return SIGNATURE_VALID;
}

/* The variant says whether a zero surely fails. */
static CallStatus apply_divisor(Call *call) {
    if (real_argument(call, 0) != 0)
        return yield(call, call->args[0]);
    return call->variant ? call_fails(call, ERROR_ZERO_DIVISOR, N_("division by zero"))
                         : call_unsure(call, N_("servers differ on a zero divisor in this write"));
}

static CallStatus apply_spelling(Call *call) {
    if (!type_adopt(call->arena, call->target, call->args[0], &(Value){0}))
        return call_unsure(call,
                           N_("in a write, text that does not spell its value may be an error"));
    return yield(call, call->args[0]);
}

static const Function FUNCTIONS[] = {
    {"op store", SQLITE, 1, 1, TOTAL, OPERATION_OTHER, check_store, apply_store},
    {"op store", SERVERS, 1, 1, FALLIBLE, OPERATION_OTHER, check_store, apply_store},
    /* Within the range, the solver may take it for a cast. */
    {"op store integer", MYSQL, 1, 1, FALLIBLE, OPERATION_CAST, check_store, apply_store},
    {"op divisor", MYSQL, 1, 1, FALLIBLE, OPERATION_OTHER, check_same, apply_divisor, true},
    {"op doubtful divisor", MYSQL, 1, 1, TOTAL, OPERATION_OTHER, check_same, apply_divisor, false},
    {"op spelling", MYSQL, 1, 1, TOTAL, OPERATION_OTHER, check_same, apply_spelling},
};

FUNCTION_TABLE(STORE_TABLE, FUNCTIONS);
