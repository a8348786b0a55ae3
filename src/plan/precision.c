/* What a TypeKind does not tell of a number, but a server's arithmetic depends on. */
#include "plan/binder.h"

enum { MYSQL_DIVISION_PLACES = 4, MYSQL_MOST_PLACES = 30 };

Precision precision_among(ExprList values) {
    Precision widest = {0};
    LIST_FOREACH (value, values) {
        widest.places = MAX(widest.places, (*value)->precision.places);
        widest.bigint = widest.bigint || (*value)->precision.bigint;
    }
    return widest;
}

Precision precision_of_type(const Type *type) {
    return (Precision){type->kind == TYPE_DECIMAL ? MAX(type->scale, 0) : 0,
                       type->kind == TYPE_INTEGER && type->highest > INT32_MAX};
}

static int places_of_call(const Expr *call) {
    Expr *const *args = call->args.items;
    switch (call->function->operation) {
    case OPERATION_MULTIPLY:
        return args[0]->precision.places + args[1]->precision.places;
    case OPERATION_DIVIDE:
        return args[0]->precision.places + MYSQL_DIVISION_PLACES;
    case OPERATION_FLOOR:
    case OPERATION_CEILING:
        return 0;
    case OPERATION_CAST:
        return call->target->scale < 0 ? args[0]->precision.places : call->target->scale;
    case OPERATION_ROUND:
    case OPERATION_OTHER: /* TRUNCATE */
        if (call->args.count == 2 && args[1]->value.kind == VALUE_INTEGER)
            return (int)CLAMP(args[1]->value.integer, 0, MYSQL_MOST_PLACES);
        return call->args.count == 2 ? args[0]->precision.places : 0;
    default:
        return precision_among(call->args).places;
    }
}

Precision precision_of_call(const Expr *call) {
    if (call->type == TYPE_DECIMAL)
        return (Precision){MIN(places_of_call(call), MYSQL_MOST_PLACES)};
    if (call->type != TYPE_INTEGER)
        return (Precision){0};
    return call->target ? precision_of_type(call->target) : precision_among(call->args);
}

Precision precision_of_aggregate(const Aggregate *aggregate) {
    AggregateKind kind = aggregate->kind;
    if (kind == AGGREGATE_COUNT || (kind >= WINDOW_ROW_NUMBER && kind <= WINDOW_DENSE_RANK))
        return (Precision){.bigint = true};
    if (kind == AGGREGATE_GROUPING || kind == WINDOW_NTILE || aggregate->args.count == 0)
        return (Precision){0};
    Precision precision = aggregate->args.items[0]->precision;
    precision.places += kind == AGGREGATE_AVG ? MYSQL_DIVISION_PLACES : 0;
    precision.bigint |= kind == AGGREGATE_SUM && aggregate->args.items[0]->type == TYPE_INTEGER;
    return precision;
}

Expr *convert_to_places(Binder *binder, Expr *expr, int places) {
    if (expr->type != TYPE_DECIMAL || expr->precision.places >= places)
        return expr;
    Expr *zero = expr_constant(binder->schema, value_decimal(0, places));
    Expr *padded = make_call(binder, "+", list_of(binder, expr, zero), NULL, expr->span);
    padded->source = expr->kind == EXPR_CONSTANT ? expr->source : NULL;
    padded->span = expr->span;
    return padded;
}
