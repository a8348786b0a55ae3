/* How large a sum must be before a call shows what it does with it, as 1000 in SUM(a) % 1000. */
#include "reason/classes/classifier.h"
#include "sql/plan/walk.h"

/* Past this a level is out of reach of any table that is worth asking about. */
static const double HIGHEST_LEVEL = 1e18;

/* Derived columns can share their parts many times over. */
enum { MOST_NODES = 200 };

/* Whether it grows with a sum. A share or an average does not. */
static bool follows_sum_within(Arena *arena, const Expr *expr, int *budget) {
    if (--*budget < 0 || !type_is_number(expr->type.kind) || expr->type.kind == TYPE_BOOLEAN ||
        (expr->function && expr->function->operation == OPERATION_DIVIDE &&
         expr->args.items[1]->kind != EXPR_CONSTANT))
        return false;
    const Aggregate *aggregate = expr->kind == EXPR_COLUMN ? column_aggregate(expr) : NULL;
    if (aggregate && (aggregate->kind == AGGREGATE_SUM || aggregate->kind == AGGREGATE_TOTAL))
        return true;
    ExprList parts = expr->kind == EXPR_COLUMN ? column_definitions(arena, expr) : expr->args;
    return LIST_ANY(part, parts, follows_sum_within(arena, *part, budget));
}

static bool follows_sum(Arena *arena, const Expr *expr) {
    return follows_sum_within(arena, expr, &(int){MOST_NODES});
}

static double range_of(const Type *type) {
    if (type->kind == TYPE_INTEGER)
        return (double)type->highest;
    return type->length > 0 ? pow(10, type->length - MAX(type->scale, 0)) : 0;
}

static double level_of(const Expr *call) {
    Operation operation = call->function->operation;
    if (operation == OPERATION_CAST)
        return range_of(call->target);
    double level = 0;
    LIST_FOREACH (argument, call->args) {
        if ((*argument)->kind != EXPR_CONSTANT || !value_is_number((*argument)->value))
            continue;
        double constant = value_to_double((*argument)->value);
        bool counts_places = operation == OPERATION_ROUND || operation == OPERATION_OTHER;
        if (counts_places)
            level = fmax(level, pow(10, -constant));
        else if (constant != 0)
            level = fmax(level, fmax(fabs(constant), 1 / fabs(constant)));
    }
    return level;
}

static Expr *lies_beyond(Schema *schema, Expr *number, int64_t level) {
    return expr_connect(schema, EXPR_OR,
                        expr_compare(schema, COMPARE_GREATER, number,
                                     expr_constant(schema, value_integer(level)), COLLATION_BINARY),
                        expr_compare(schema, COMPARE_LESS, number,
                                     expr_constant(schema, value_integer(-level)),
                                     COLLATION_BINARY));
}

static void add_probe(Classifier *classifier, Rel *rows, Expr *condition) {
    LIST_PUSH(classifier->arena, &classifier->sum_probes,
              probe_in_context(classifier, rel_filter(classifier->schema, rows, condition)));
}

/* A constant has classes of its own, and one sum can always pass another. */
void probe_sum_comparison(Classifier *classifier, Rel *rows, const Expr *comparison) {
    Expr *a = comparison->args.items[0], *b = comparison->args.items[1];
    if (a->kind == EXPR_CONSTANT || b->kind == EXPR_CONSTANT ||
        follows_sum(classifier->arena, a) == follows_sum(classifier->arena, b))
        return;
    add_probe(classifier, rows,
              expr_compare(classifier->schema, COMPARE_LESS, a, b, COLLATION_BINARY));
    add_probe(classifier, rows,
              expr_compare(classifier->schema, COMPARE_LESS, b, a, COLLATION_BINARY));
}

void probe_sum_operand(Classifier *classifier, Rel *rows, const Expr *call) {
    Operation operation = call->function->operation;
    if (call->args.count == 2 && (operation == OPERATION_LEAST || operation == OPERATION_GREATEST))
        probe_sum_comparison(classifier, rows, call);
    double level = level_of(call);
    LIST_FOREACH (operand, call->args)
        if (level > 1 && level <= HIGHEST_LEVEL && follows_sum(classifier->arena, *operand))
            add_probe(classifier, rows, lies_beyond(classifier->schema, *operand, (int64_t)level));
}
