#include "sql/plan/plan.h"

#include "sql/plan/schema.h"
#include "sql/plan/walk.h"
#include "sql/value/structure.h"

#include <assert.h>

Expr *expr_new(Schema *schema, ExprKind kind, TypeKind type) {
    schema->node_count++;
    return ARENA_MAKE(schema->arena, Expr, kind, type_usual(schema->dialect, type));
}

Expr *expr_constant(Schema *schema, Value value) {
    Expr *expr = expr_new(schema, EXPR_CONSTANT, type_of_value(value));
    expr->value = value;
    if (value.kind == VALUE_DECIMAL)
        expr->type.scale = value.scale - value.hidden;
    if (value.kind == VALUE_INTEGER && !type_admits(&expr->type, value))
        expr->type = type_integer(64);
    if (value.digits == DIGITS_UNSIGNED && dialect_has(schema->dialect, HAS_UNSIGNED))
        expr->type = type_unsigned(64);
    return expr;
}

Expr *expr_boolean(Schema *schema, bool truth) {
    Expr *expr = expr_constant(schema, value_integer(truth));
    expr->type = type_usual(schema->dialect, TYPE_BOOLEAN);
    return expr;
}

Expr *expr_not(Schema *schema, Expr *operand) {
    Expr *expr = expr_new(schema, EXPR_NOT, TYPE_BOOLEAN);
    LIST_PUSH(schema->arena, &expr->args, operand);
    return expr;
}

Expr *expr_connect(Schema *schema, ExprKind kind, Expr *left, Expr *right) {
    if (!left || !right)
        return left ? left : right;
    Expr *expr = expr_new(schema, kind, TYPE_BOOLEAN);
    LIST_PUSH(schema->arena, &expr->args, left);
    LIST_PUSH(schema->arena, &expr->args, right);
    return expr;
}

Expr *expr_compare(Schema *schema, CompareOp op, Expr *left, Expr *right, Collation collation) {
    Expr *expr = expr_connect(schema, EXPR_COMPARE, left, right);
    expr->op = op;
    expr->compares_by = compare_orders(op) ? collation : collation_of_equality(collation);
    return expr;
}

Expr *expr_is_null(Schema *schema, Expr *operand) {
    return expr_compare(schema, COMPARE_SAME, operand, expr_constant(schema, value_null()),
                        COLLATION_BINARY);
}

Expr *expr_subquery(Schema *schema, ExprKind kind, Rel *rel, Expr *argument) {
    Expr *expr = expr_new(schema, kind, TYPE_BOOLEAN);
    if (kind == EXPR_SCALAR)
        expr->type = argument->type;
    expr->rel = rel;
    expr->correlated = rel_free_columns(schema->arena, rel).count > 0;
    if (argument)
        LIST_PUSH(schema->arena, &expr->args, argument);
    return expr;
}

Expr *expr_copy(Schema *schema, const Expr *expr) {
    Expr *copy = arena_copy(schema->arena, expr, sizeof *expr);
    schema->node_count++;
    copy->args = (ExprList){0};
    LIST_FOREACH (argument, expr->args)
        LIST_PUSH(schema->arena, &copy->args, expr_copy(schema, *argument));
    return copy;
}

Rel *rel_new(Schema *schema, RelKind kind) {
    return ARENA_MAKE(schema->arena, Rel, kind, .id = schema->rel_count++, .deciding = -1);
}

Rel *rel_attach(Schema *schema, Rel *rel, Rel *input, Rel *right) {
    bool only_passes =
        rel->kind == REL_FILTER || rel->kind == REL_JOIN || rel->kind == REL_DISTINCT;
    rel->input = input;
    rel->right = right;
    if (only_passes || rel->kind == REL_AGGREGATE || rel->kind == REL_WINDOW)
        LIST_APPEND(schema->arena, &rel->sources, input->sources);
    if (rel->kind == REL_JOIN) {
        assert(right);
        LIST_APPEND(schema->arena, &rel->sources, right->sources);
    }
    if (!only_passes)
        LIST_PUSH(schema->arena, &rel->sources, rel);
    return rel;
}

Expr *rel_add_column(Schema *schema, Rel *rel, const Expr *prototype) {
    Expr *column = expr_new(schema, EXPR_COLUMN, prototype->type.kind);
    column->origin = rel;
    column->column = rel->columns.count;
    column->type = prototype->type;
    column->vague = prototype->vague;
    column->claim = prototype->claim;
    column->source = prototype->source;
    column->span = prototype->span;
    LIST_PUSH(schema->arena, &rel->columns, column);
    return column;
}

Rel *rel_filter(Schema *schema, Rel *input, Expr *condition) {
    if (!condition)
        return input;
    Rel *filter = rel_attach(schema, rel_new(schema, REL_FILTER), input, NULL);
    filter->condition = condition;
    return filter;
}

Rel *rel_join(Schema *schema, JoinKind kind, Rel *left, Rel *right, Expr *condition) {
    Rel *join = rel_attach(schema, rel_new(schema, REL_JOIN), left, right);
    join->join = kind;
    join->condition = condition;
    ExprList read = rel_free_columns(schema->arena, right);
    join->lateral = LIST_ANY(column, read, rel_has_source(left, (*column)->origin));
    return join;
}

Rel *rel_project(Schema *schema, Rel *input, ExprList exprs) {
    Rel *project = rel_attach(schema, rel_new(schema, REL_PROJECT), input, NULL);
    project->exprs = exprs;
    LIST_FOREACH (expr, exprs)
        rel_add_column(schema, project, *expr);
    return project;
}

Rel *rel_share(Schema *schema, Rel *input) {
    Rel *shared = rel_attach(schema, rel_new(schema, REL_SHARED), input, NULL);
    shared->table = input->table;
    shared->alias = input->alias;
    ExprList columns = rel_output(input);
    LIST_FOREACH (column, columns)
        rel_add_column(schema, shared, *column)->source = NULL;
    rel_add_column(schema, shared, expr_new(schema, EXPR_COLUMN, TYPE_INTEGER));
    return shared;
}

Expr *rel_add_aggregate(Schema *schema, Rel *rel, Aggregate aggregate, TypeKind type) {
    LIST_PUSH(schema->arena, &rel->aggregates, aggregate);
    return rel_add_column(schema, rel, expr_new(schema, EXPR_COLUMN, type));
}

ExprList rel_output(const Rel *rel) {
    assert(rel->sources.count == 1);
    return rel->sources.items[0]->columns;
}

bool rel_has_source(const Rel *rel, const Rel *source) {
    return LIST_HAS(rel->sources, source);
}

Collation expr_sort_collation(const Expr *expr) {
    const Type *type = &expr->type;
    if (type->kind != TYPE_TEXT && type->kind != TYPE_ANY)
        return COLLATION_BINARY;
    return type->collation | (type->padded && type->length == 0 ? COLLATION_PADS : 0);
}

Collation expr_collation(const Expr *expr) {
    return collation_of_equality(expr_sort_collation(expr));
}

Call expr_call(Arena *arena, const Dialect *dialect, Settings settings, const Expr *expr,
               const Value *args) {
    return (Call){.arena = arena,
                  .dialect = dialect,
                  .args = args,
                  .types = expr->arg_types,
                  .count = expr->args.count,
                  .collation = expr->compares_by,
                  .type = &expr->type,
                  .target = expr->target,
                  .settings = settings};
}

bool expr_fixed_value(Arena *arena, const Dialect *dialect, Settings settings, const Expr *expr,
                      Value *value) {
    *value = expr->value;
    if (expr->kind != EXPR_CALL)
        return expr->kind == EXPR_CONSTANT;
    Value *args = ARENA_ARRAY(arena, Value, expr->args.count);
    for (int i = 0; i < expr->args.count; i++)
        if (!expr_fixed_value(arena, dialect, settings, expr->args.items[i], &args[i]))
            return false;
    Call call = expr_call(arena, dialect, settings, expr, args);
    function_call(expr->function, &call);
    *value = call.result;
    return call.status == CALL_DONE;
}

static bool same_target(const Type *a, const Type *b) {
    return a == b ||
           (a && b && a->kind == b->kind && a->affinity == b->affinity && a->length == b->length &&
            a->scale == b->scale && a->lowest == b->lowest && a->highest == b->highest &&
            a->bits == b->bits && a->zoned == b->zoned && a->padded == b->padded &&
            types_are_akin(a, b) && same_target(a->element, b->element));
}

bool expr_equal(const Expr *a, const Expr *b) {
    if (a->kind == EXPR_FRESH)
        return a == b;
    if (a->kind != b->kind || a->type.kind != b->type.kind || a->origin != b->origin ||
        a->column != b->column || a->op != b->op || a->compares_by != b->compares_by ||
        a->function != b->function || a->rel != b->rel || a->args.count != b->args.count ||
        !value_identical(a->value, b->value) || !same_target(a->target, b->target))
        return false;
    for (int i = 0; i < a->args.count; i++)
        if (!expr_equal(a->args.items[i], b->args.items[i]))
            return false;
    return true;
}

void expr_conjuncts(Arena *arena, Expr *condition, ExprList *conjuncts) {
    if (condition && condition->kind == EXPR_AND) {
        LIST_FOREACH (operand, condition->args)
            expr_conjuncts(arena, *operand, conjuncts);
    } else if (condition) {
        LIST_PUSH(arena, conjuncts, condition);
    }
}

bool compare_holds(CompareOp op, int order) {
    switch (op) {
    case COMPARE_EQUAL:
    case COMPARE_SAME:
        return order == 0;
    case COMPARE_UNEQUAL:
        return order != 0;
    case COMPARE_LESS:
        return order < 0;
    case COMPARE_AT_MOST:
        return order <= 0;
    case COMPARE_GREATER:
        return order > 0;
    case COMPARE_AT_LEAST:
        return order >= 0;
    }
    g_assert_not_reached();
}

bool window_sees_ties(const Rel *window) {
    AggregateKind kind = window->aggregates.items[0].kind;
    if (kind >= WINDOW_RANK && kind <= WINDOW_CUME_DIST)
        return false;
    if (aggregate_needs_window(kind) || kind == AGGREGATE_CONCAT)
        return true;
    const Frame *frame = &window->frame;
    return frame->unit == FRAME_ROWS &&
           (frame->from.kind != EDGE_UNBOUNDED || frame->to.kind != EDGE_UNBOUNDED);
}

Value aggregate_grouping_bits(const Aggregate *aggregate, IntList set) {
    uint64_t bits = 0;
    LIST_FOREACH (key, aggregate->keys)
        bits = bits * 2 + !LIST_HAS(set, *key);
    return value_integer((int64_t)bits);
}
