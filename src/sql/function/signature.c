/* What the type checks of functions share. */
#include "sql/function/builtin.h"
#include "sql/function/moment.h"

const char *signature_text(const Signature *signature, int index) {
    const Value *constant = signature->constants ? signature->constants[index] : NULL;
    return constant && constant->kind == VALUE_TEXT ? constant->bytes : NULL;
}

static SignatureStatus postgres_literal(const Signature *signature, int index, char parameter) {
    Value text = *signature->constants[index];
    Moment moment;
    if (parameter == 'm')
        return moment_read(text, &moment) ? SIGNATURE_VALID : SIGNATURE_UNMODELLED;
    Numeral numeral = numeral_scan(text);
    if (numeral.is_all && (parameter == 'n' || numeral.length == numeral.integer_length))
        return SIGNATURE_VALID;
    return SIGNATURE_UNMODELLED;
}

static bool postgres_accepts(char parameter, TypeKind type) {
    switch (parameter) {
    case 't':
        return type == TYPE_TEXT;
    case 'i':
        return type == TYPE_INTEGER;
    case 'n':
        return type_is_number(type) && type != TYPE_BOOLEAN;
    case 'm':
        return type_is_calendar(type);
    default:
        return true;
    }
}

static SignatureStatus check_argument(const Signature *signature, int index, char parameter) {
    TypeKind type = signature->types[index];
    if (type == TYPE_BLOB || type == TYPE_OPAQUE || (type == TYPE_TIME && parameter == 'm'))
        return SIGNATURE_UNMODELLED;
    if (signature->dialect->typing != TYPING_STRICT || type == TYPE_NULL ||
        postgres_accepts(parameter, type))
        return SIGNATURE_VALID;
    if (type == TYPE_TEXT && signature_text(signature, index))
        return postgres_literal(signature, index, parameter);
    return SIGNATURE_INVALID;
}

SignatureStatus signature_expect(Signature *signature, const char *parameters, TypeKind result) {
    signature->result = result;
    SignatureStatus status = SIGNATURE_VALID;
    for (int i = 0; i < signature->count; i++, parameters += parameters[1] != '\0') {
        SignatureStatus next = check_argument(signature, i, *parameters);
        /* An unmodelled argument may select an overload that accepts the others. */
        status = MAX(status, next);
    }
    return status;
}

TypeKind type_as_number(const Dialect *dialect, TypeKind type) {
    if (type == TYPE_NULL || (type_is_number(type) && type != TYPE_BOOLEAN))
        return type;
    if (type == TYPE_BOOLEAN || type_is_calendar(type) || type == TYPE_TIME)
        return TYPE_INTEGER;
    static const TypeKind OF_TEXT[] = {[TYPING_AFFINITY] = TYPE_NUMBER,
                                       [TYPING_STRICT] = TYPE_NULL,
                                       [TYPING_COERCING] = TYPE_REAL};
    return OF_TEXT[dialect->typing];
}

TypeKind type_union(const Dialect *dialect, TypeKind a, TypeKind b) {
    if (a == b || a == TYPE_NULL || b == TYPE_NULL)
        return MAX(a, b);
    if (type_is_number(a) && type_is_number(b))
        return dialect->typing == TYPING_AFFINITY && MAX(a, b) > TYPE_INTEGER ? TYPE_NUMBER
                                                                              : MAX(a, b);
    return dialect->typing == TYPING_AFFINITY && type_is_text(a) && type_is_text(b) ? TYPE_TEXT
                                                                                    : TYPE_ANY;
}

SignatureStatus check_real_of_numbers(Signature *signature) {
    return signature_expect(signature, "n", TYPE_REAL);
}

SignatureStatus check_text_of_texts(Signature *signature) {
    return signature_expect(signature, "t", TYPE_TEXT);
}

SignatureStatus check_integer_of_texts(Signature *signature) {
    return signature_expect(signature, "t", TYPE_INTEGER);
}

SignatureStatus check_date_of_integers(Signature *signature) {
    return signature_expect(signature, "i", TYPE_DATE);
}

SignatureStatus check_integer_of_any(Signature *signature) {
    signature->result = TYPE_INTEGER;
    return SIGNATURE_VALID;
}
