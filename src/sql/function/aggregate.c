/* The names and types of aggregate and window functions. */
#include "sql/function/aggregate.h"

#include "sql/function/builtin.h"

/* MariaDB takes a sum of dates for a real, and MySQL for a decimal. */
static SignatureStatus expect_numbers(Signature *signature, TypeKind result) {
    TypeKind type = signature->types[0];
    SignatureStatus status = signature_expect(signature, "n", result);
    if (signature->dialect->typing == TYPING_COERCING && type_is_text(type) && type != TYPE_TEXT)
        return SIGNATURE_UNMODELLED;
    if (signature->dialect->typing == TYPING_STRICT &&
        (type == TYPE_NULL || type == TYPE_TIME || signature_text(signature, 0)))
        return SIGNATURE_UNMODELLED;
    return status;
}

static SignatureStatus check_sum(Signature *signature) {
    TypeKind type = type_as_number(signature->dialect, signature->types[0]);
    if (signature->dialect->typing == TYPING_AFFINITY && !type_is_number(signature->types[0]))
        type = TYPE_NUMBER;
    else if (dialect_has(signature->dialect, SUM_OF_INTEGERS_IS_DECIMAL) && type != TYPE_REAL)
        type = TYPE_DECIMAL;
    return expect_numbers(signature, type);
}

static SignatureStatus check_real(Signature *signature) {
    return expect_numbers(signature, TYPE_REAL);
}

static SignatureStatus check_average(Signature *signature) {
    bool is_real = !dialect_has(signature->dialect, HAS_DECIMALS) ||
                   type_as_number(signature->dialect, signature->types[0]) == TYPE_REAL;
    return expect_numbers(signature, is_real ? TYPE_REAL : TYPE_DECIMAL);
}

static SignatureStatus check_spread(Signature *signature) {
    return dialect_has(signature->dialect, EXACT_VARIANCE) ? check_average(signature)
                                                           : check_real(signature);
}

static SignatureStatus check_extreme(Signature *signature) {
    TypeKind type = signature->result = signature->types[0];
    if (type == TYPE_OPAQUE)
        return SIGNATURE_UNMODELLED;
    if (signature->dialect->typing != TYPING_STRICT)
        return SIGNATURE_VALID;
    return type == TYPE_BOOLEAN ? SIGNATURE_INVALID
           : type == TYPE_BLOB  ? SIGNATURE_UNMODELLED
                                : SIGNATURE_VALID;
}

static SignatureStatus check_logic(Signature *signature) {
    TypeKind type = signature->types[0];
    signature->result = TYPE_BOOLEAN;
    if (signature_text(signature, 0))
        return SIGNATURE_UNMODELLED;
    return type == TYPE_BOOLEAN || type == TYPE_NULL ? SIGNATURE_VALID : SIGNATURE_INVALID;
}

static SignatureStatus check_of_integers(Signature *signature) {
    return signature_expect(signature, "i", TYPE_INTEGER);
}

static SignatureStatus check_share(Signature *signature) {
    signature->result = TYPE_REAL;
    return SIGNATURE_VALID;
}

/* (value[, offset[, default]]). The servers convert the value and the default to the result. */
static SignatureStatus check_pick(Signature *signature) {
    const TypeKind *types = signature->types;
    signature->result = types[0];
    if (signature->count > 2)
        signature->result = type_union(signature->dialect, types[0], types[2]);
    if (signature->dialect->typing == TYPING_AFFINITY)
        return SIGNATURE_VALID;
    /* A constant that is spelt as a value of the type needs no conversion. */
    Type plain = type_plain(types[0]);
    if (signature->count > 2 && signature_text(signature, 2) &&
        type_admits(&plain, *signature->constants[2]))
        signature->result = types[0];
    if (signature->count > 1 && types[1] != TYPE_INTEGER)
        return SIGNATURE_UNMODELLED;
    return signature->result == TYPE_ANY ? SIGNATURE_UNMODELLED : SIGNATURE_VALID;
}

static const AggregateFunction AGGREGATES[] = {
    {"count", ANY_DIALECT, 0, 1, AGGREGATE_COUNT, check_integer_of_any},
    {"sum", ANY_DIALECT, 1, 1, AGGREGATE_SUM, check_sum},
    {"total", SQLITE, 1, 1, AGGREGATE_TOTAL, check_real},
    {"avg", ANY_DIALECT, 1, 1, AGGREGATE_AVG, check_average},
    {"min", ANY_DIALECT, 1, 1, AGGREGATE_MIN, check_extreme},
    {"max", ANY_DIALECT, 1, 1, AGGREGATE_MAX, check_extreme},
    {"bool_and", POSTGRES, 1, 1, AGGREGATE_MIN, check_logic},
    {"every", POSTGRES, 1, 1, AGGREGATE_MIN, check_logic},
    {"bool_or", POSTGRES, 1, 1, AGGREGATE_MAX, check_logic},
    {"group_concat", SQLITE | MYSQL, 1, 2, AGGREGATE_CONCAT, check_text_of_texts},
    {"string_agg", SQLITE | POSTGRES, 2, 2, AGGREGATE_CONCAT, check_text_of_texts},
    {"bit_and", SERVERS, 1, 1, AGGREGATE_BIT_AND, check_of_integers},
    {"bit_or", SERVERS, 1, 1, AGGREGATE_BIT_OR, check_of_integers},
    {"bit_xor", SERVERS, 1, 1, AGGREGATE_BIT_XOR, check_of_integers},
    {"var_pop", SERVERS, 1, 1, AGGREGATE_VAR_POP, check_spread},
    {"var_samp", SERVERS, 1, 1, AGGREGATE_VAR_SAMP, check_spread},
    {"variance", MYSQL, 1, 1, AGGREGATE_VAR_POP, check_spread},
    {"variance", POSTGRES, 1, 1, AGGREGATE_VAR_SAMP, check_spread},
    {"stddev_pop", SERVERS, 1, 1, AGGREGATE_STDDEV_POP, check_spread},
    {"stddev_samp", SERVERS, 1, 1, AGGREGATE_STDDEV_SAMP, check_spread},
    {"std", MYSQL, 1, 1, AGGREGATE_STDDEV_POP, check_spread},
    {"stddev", MYSQL, 1, 1, AGGREGATE_STDDEV_POP, check_spread},
    {"stddev", POSTGRES, 1, 1, AGGREGATE_STDDEV_SAMP, check_spread},
    {"grouping", SERVERS, 1, 31, AGGREGATE_GROUPING, check_integer_of_any},

    {"row_number", ANY_DIALECT, 0, 0, WINDOW_ROW_NUMBER, check_integer_of_any},
    {"rank", ANY_DIALECT, 0, 0, WINDOW_RANK, check_integer_of_any},
    {"dense_rank", ANY_DIALECT, 0, 0, WINDOW_DENSE_RANK, check_integer_of_any},
    {"percent_rank", ANY_DIALECT, 0, 0, WINDOW_PERCENT_RANK, check_share},
    {"cume_dist", ANY_DIALECT, 0, 0, WINDOW_CUME_DIST, check_share},
    {"ntile", ANY_DIALECT, 1, 1, WINDOW_NTILE, check_of_integers},
    {"lag", ANY_DIALECT, 1, 3, WINDOW_LAG, check_pick},
    {"lead", ANY_DIALECT, 1, 3, WINDOW_LEAD, check_pick},
    {"first_value", ANY_DIALECT, 1, 1, WINDOW_FIRST_VALUE, check_pick},
    {"last_value", ANY_DIALECT, 1, 1, WINDOW_LAST_VALUE, check_pick},
    {"nth_value", ANY_DIALECT, 2, 2, WINDOW_NTH_VALUE, check_pick},
};

const AggregateFunction *aggregate_at(int index) {
    return index < (int)G_N_ELEMENTS(AGGREGATES) ? &AGGREGATES[index] : NULL;
}

const AggregateFunction *aggregate_find(const Dialect *dialect, const char *name, int count) {
    return TABLE_FIND(entry, AGGREGATES,
                      (entry->dialects & dialect->id) && count >= entry->least_arguments &&
                          count <= entry->most_arguments && strcmp(entry->name, name) == 0);
}
