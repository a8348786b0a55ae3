/*
 * The whole type of a computed value. A function's own rule gives only the kind; the width, the
 * places after the point and the zone follow from the arguments, in the same way for all functions.
 */
#include "sql/plan/binder.h"

#include <assert.h>

/* MySQL's default div_precision_increment, and the largest scale of its DECIMAL. */
enum { MYSQL_DIVISION_PLACES = 4, MYSQL_MOST_PLACES = 30 };

static int places_of(const Expr *value) {
    return value->type.kind == TYPE_DECIMAL ? MAX(value->type.scale, 0) : 0;
}

static bool is_a(const Expr *value, TypeKind kind) {
    return value->type.kind == kind;
}

static Type widest_integer(const Dialect *dialect, ExprList values) {
    int bits = 0;
    LIST_FOREACH (value, values)
        if (is_a(*value, TYPE_INTEGER) && dialect_has(dialect, COMPUTES_NARROWLY))
            bits = MAX(bits, (*value)->type.bits);
    return type_integer(bits ?: dialect->integer_bits);
}

static Type integer_of_sign(Signedness sign) {
    Type type = sign == SIGNED ? type_integer(64) : type_unsigned(sign == UNSIGNED ? 64 : 63);
    type.sign = sign;
    return type;
}

/* A signed type takes in the unsigned ones that it has room for. */
static Signedness sign_among(ExprList values) {
    if (LIST_ALL(value, values, is_a(*value, TYPE_NULL) || (*value)->type.sign == UNSIGNED))
        return values.count > 0 ? UNSIGNED : SIGNED;
    return LIST_ANY(value, values, (*value)->type.sign != SIGNED && (*value)->type.bits >= 63)
               ? SIGNED_OR_NOT
               : SIGNED;
}

/* PostgreSQL converts exact numbers to a four-byte float beside them, and MySQL both to a double.
 */
static bool is_single_among(const Dialect *dialect, ExprList values) {
    return LIST_ANY(value, values, type_is_single_float(&(*value)->type)) &&
           LIST_ALL(value, values,
                    type_is_single_float(&(*value)->type) || is_a(*value, TYPE_NULL) ||
                        (!is_a(*value, TYPE_REAL) && dialect_has(dialect, COMPUTES_NARROWLY)));
}

static int second_places_among(ExprList values) {
    int places = 0;
    LIST_FOREACH (value, values)
        if (is_a(*value, TYPE_DATETIME) || is_a(*value, TYPE_TIME))
            places = MAX(places, (*value)->type.scale);
    return places;
}

Type type_among(const Dialect *dialect, TypeKind kind, ExprList values) {
    Type type = type_plain(kind);
    if (kind == TYPE_INTEGER)
        type = sign_among(values) == SIGNED ? widest_integer(dialect, values)
                                            : integer_of_sign(sign_among(values));
    if (kind == TYPE_REAL && is_single_among(dialect, values))
        type.bits = 32;
    if ((kind == TYPE_DATETIME || kind == TYPE_TIME) &&
        dialect_has(dialect, SECONDS_HAVE_FIXED_PLACES))
        type.scale = second_places_among(values);
    LIST_FOREACH (value, values) {
        if (kind == TYPE_DECIMAL && dialect_has(dialect, DECIMALS_HAVE_FIXED_PLACES))
            type.scale = MAX(type.scale, places_of(*value));
        type.zoned |= kind == TYPE_DATETIME && (*value)->type.zoned;
        if (type_is_number(kind) && type_may_be_zero_filled(&(*value)->type))
            type.numeral = NUMERAL_FILLED_OR_NOT;
    }
    type.collation = collation_default(dialect);
    return type;
}

void type_keep_identity(Type *type, const Type *of) {
    if (of->kind == TYPE_OPAQUE && type->kind == TYPE_OPAQUE) {
        *type = *of;
        return;
    }
    type->labels = of->labels;
    type->padded = of->padded;
    type->varying = of->varying;
    type->length = of->padded ? of->length : type->length;
}

static int places_of_call(const Expr *call, int widest) {
    Expr *const *args = call->args.items;
    switch (call->function->operation) {
    case OPERATION_MULTIPLY:
        return places_of(args[0]) + places_of(args[1]);
    case OPERATION_DIVIDE:
        return places_of(args[0]) + MYSQL_DIVISION_PLACES;
    case OPERATION_FLOOR:
    case OPERATION_CEILING:
        return 0;
    case OPERATION_CAST:
        assert(call->target);
        return call->target->scale < 0 ? places_of(args[0]) : call->target->scale;
    case OPERATION_ROUND:
    case OPERATION_OTHER: /* TRUNCATE */
        if (call->args.count == 2 && args[1]->value.kind == VALUE_INTEGER)
            return (int)CLAMP(args[1]->value.integer, 0, MYSQL_MOST_PLACES);
        return call->args.count == 2 ? places_of(args[0]) : 0;
    default:
        return widest;
    }
}

static bool is_on_bits(const Expr *call) {
    return call->function->operation == OPERATION_OTHER && !g_ascii_isalpha(*call->function->name);
}

/* In MySQL one unsigned operand makes the result unsigned. */
static Signedness sign_of_call(const Expr *call) {
    Signedness first = call->args.count > 0 ? call->args.items[0]->type.sign : SIGNED;
    switch (call->function->operation) {
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
    case OPERATION_MULTIPLY:
    case OPERATION_QUOTIENT: {
        Signedness second = call->args.items[1]->type.sign;
        return first == UNSIGNED || second == UNSIGNED ? UNSIGNED : MAX(first, second);
    }
    case OPERATION_REMAINDER:
    case OPERATION_ABS:
    case OPERATION_ROUND:
    case OPERATION_FLOOR:
    case OPERATION_CEILING:
        return first;
    default:
        return is_on_bits(call) ? UNSIGNED : SIGNED;
    }
}

static Type integer_of_call(const Dialect *dialect, const Expr *call) {
    if (dialect_has(dialect, HAS_UNSIGNED))
        return integer_of_sign(sign_of_call(call));
    bool shifts = strchr("<>", *call->function->name) != NULL;
    int operands = shifts ? 1
                   : operation_is_arithmetic(call->function->operation) || is_on_bits(call)
                       ? call->args.count
                       : 0;
    return widest_integer(dialect, (ExprList){call->args.items, operands});
}

static bool computes_in_single(const Dialect *dialect, const Expr *call) {
    return dialect_has(dialect, COMPUTES_NARROWLY) &&
           operation_is_arithmetic(call->function->operation) &&
           LIST_ALL(operand, call->args, type_is_single_float(&(*operand)->type));
}

Type type_of_call(const Signature *signature, const Expr *call) {
    const Dialect *dialect = signature->dialect;
    TypeKind kind = signature->result;
    Operation operation = call->function->operation;
    Type type = type_among(dialect, kind, call->args);
    if (call->target && call->target->kind == kind) {
        type = *call->target;
        type.affinity = AFFINITY_NONE;
    } else if (operation == OPERATION_LEAST || operation == OPERATION_GREATEST) {
        if (dialect->typing == TYPING_STRICT)
            type_keep_identity(&type, &call->args.items[0]->type);
    } else if (kind == TYPE_INTEGER) {
        type = integer_of_call(dialect, call);
    } else if (kind == TYPE_REAL) {
        type.bits = computes_in_single(dialect, call) ? 32 : 64;
    }
    if (kind == TYPE_DECIMAL && dialect_has(dialect, DECIMALS_HAVE_FIXED_PLACES))
        type.scale = MIN(places_of_call(call, type.scale), MYSQL_MOST_PLACES);
    type.zoned |= signature->zoned;
    type.collation = collation_default(dialect);
    return type;
}

static Type integer_of_aggregate(const Dialect *dialect, const Aggregate *aggregate) {
    AggregateKind fold = aggregate->kind;
    bool ranks = fold >= WINDOW_ROW_NUMBER && fold <= WINDOW_DENSE_RANK;
    bool folds_bits = fold >= AGGREGATE_BIT_AND && fold <= AGGREGATE_BIT_XOR;
    if (dialect_has(dialect, HAS_UNSIGNED))
        return integer_of_sign(folds_bits                      ? UNSIGNED
                               : ranks || fold == WINDOW_NTILE ? SIGNED_OR_NOT
                                                               : SIGNED);
    if (ranks || fold == AGGREGATE_COUNT || fold == AGGREGATE_SUM)
        return type_integer(64);
    return widest_integer(dialect, folds_bits ? aggregate->args : (ExprList){0});
}

Type type_of_aggregate(const Dialect *dialect, TypeKind kind, const Aggregate *aggregate) {
    AggregateKind fold = aggregate->kind;
    Type type =
        type_among(dialect, kind, (ExprList){aggregate->args.items, MIN(aggregate->args.count, 1)});
    if (aggregate_picks(fold))
        return type;
    if (kind == TYPE_INTEGER)
        type = integer_of_aggregate(dialect, aggregate);
    if (kind == TYPE_REAL && (fold != AGGREGATE_SUM || !dialect_has(dialect, COMPUTES_NARROWLY)))
        type.bits = 64;
    if (kind == TYPE_DECIMAL && fold == AGGREGATE_AVG &&
        dialect_has(dialect, DECIMALS_HAVE_FIXED_PLACES))
        type.scale += MYSQL_DIVISION_PLACES;
    type.collation = collation_default(dialect);
    return type;
}

Expr *convert_to_places(Binder *binder, Expr *expr, int places) {
    if (expr->type.kind != TYPE_DECIMAL || places_of(expr) >= places)
        return expr;
    Expr *zero = expr_constant(binder->schema, value_decimal(0, places));
    Expr *padded = make_call(binder, "+", list_of(binder, expr, zero), NULL, expr->span);
    padded->source = expr->kind == EXPR_CONSTANT ? expr->source : NULL;
    padded->span = expr->span;
    return padded;
}
