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

Type type_among(const Dialect *dialect, TypeKind kind, ExprList values) {
    Type type = type_usual(dialect, kind);
    LIST_FOREACH (value, values) {
        const Type *own = &(*value)->type;
        if (kind == TYPE_INTEGER && own->kind == TYPE_INTEGER)
            type_widen(&type, own->bits);
        if (kind == TYPE_DECIMAL && dialect_has(dialect, DECIMALS_HAVE_FIXED_PLACES))
            type.scale = MAX(type.scale, places_of(*value));
        type.zoned |= own->kind == kind && own->zoned;
    }
    return type;
}

void type_keep_identity(Type *type, const Type *of) {
    type->labels = of->labels;
    type->element = of->element;
    type->prefix = of->prefix;
    type->suffix = of->suffix;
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

Type type_of_call(const Dialect *dialect, TypeKind kind, const Expr *call) {
    Type type = type_among(dialect, kind, call->args);
    if (call->target && call->target->kind == kind) {
        type = *call->target;
        type.affinity = AFFINITY_NONE;
        type.collation = dialect->collation;
    }
    if (kind == TYPE_DECIMAL && dialect_has(dialect, DECIMALS_HAVE_FIXED_PLACES))
        type.scale = MIN(places_of_call(call, type.scale), MYSQL_MOST_PLACES);
    return type;
}

Type type_of_aggregate(const Dialect *dialect, TypeKind kind, const Aggregate *aggregate) {
    AggregateKind fold = aggregate->kind;
    bool ignores_arguments = fold == AGGREGATE_GROUPING || fold == WINDOW_NTILE;
    ExprList first = {aggregate->args.items, ignores_arguments ? 0 : MIN(aggregate->args.count, 1)};
    Type type = type_among(dialect, kind, first);
    bool accumulates = fold == AGGREGATE_COUNT || fold == AGGREGATE_SUM ||
                       (fold >= WINDOW_ROW_NUMBER && fold <= WINDOW_DENSE_RANK);
    if (kind == TYPE_INTEGER && accumulates)
        type_widen(&type, 64);
    if (kind == TYPE_DECIMAL && fold == AGGREGATE_AVG &&
        dialect_has(dialect, DECIMALS_HAVE_FIXED_PLACES))
        type.scale += MYSQL_DIVISION_PLACES;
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
