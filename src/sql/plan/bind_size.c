/* Keeping a plan within the limits while it grows. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/plan/walk.h"

bool binder_allows(Binder *binder, int64_t count, int limit, const char *what, Span span) {
    return count <= limit || limit_refuse(binder->error, binder->source, span, limit, what);
}

bool binder_has_room(Binder *binder, Span span) {
    const Schema *schema = binder->schema;
    return !binder_failed(binder) &&
           binder_allows(binder, binder->query_depth, LIMIT_PLAN_QUERY_DEPTH,
                         N_("levels of queries, with its views and CTEs written out"), span) &&
           binder_allows(binder, binder->depth, LIMIT_PLAN_DEPTH,
                         N_("levels of expressions and joins, with its views and CTEs written out"),
                         span) &&
           binder_allows(binder, schema->rel_count - binder->first_rel, LIMIT_PLAN_OPERATORS,
                         N_("steps, with its views and CTEs written out"), span) &&
           binder_allows(binder, schema->node_count - binder->first_node, LIMIT_PLAN_NODES,
                         N_("parts, with its views, CTEs and shared operands written out"), span);
}

/* A weight is kept, so that a shared operand is walked only once. */
static bool add_weight(Expr *expr, void *context) {
    if (!expr->weight) {
        int64_t weight = 1;
        const Visitor parts = {.expr = add_weight, .context = &weight};
        walk_rel(expr->rel, &parts);
        LIST_FOREACH (argument, expr->args)
            walk_expr(*argument, &parts);
        expr->weight = (int)MIN(weight, LIMIT_PLAN_NODES + 1);
    }
    *(int64_t *)context += expr->weight;
    return false;
}

void binder_weigh(Binder *binder, Expr *expr, int64_t nodes_before) {
    int64_t nodes = nodes_before;
    add_weight(expr, &nodes);
    binder->schema->node_count = MAX(binder->schema->node_count, nodes);
}
