#include "sql/plan/walk.h"

typedef void Action(Expr *expr, void *context);

static void each_in(ExprList list, Action *action, void *context) {
    LIST_FOREACH (expr, list)
        action(*expr, context);
}

static void each_key(SortKeyList keys, Action *action, void *context) {
    LIST_FOREACH (key, keys)
        action(key->expr, context);
}

static void each_expression(const Rel *rel, Action *action, void *context) {
    Expr *const singles[] = {rel->condition, rel->limit, rel->offset};
    for (size_t i = 0; i < G_N_ELEMENTS(singles); i++)
        if (singles[i])
            action(singles[i], context);
    each_in(rel->exprs, action, context);
    each_key(rel->order, action, context);
    LIST_FOREACH (row, rel->rows)
        each_in(*row, action, context);
    LIST_FOREACH (aggregate, rel->aggregates) {
        each_in(aggregate->args, action, context);
        each_key(aggregate->order, action, context);
        if (aggregate->filter)
            action(aggregate->filter, context);
    }
}

typedef struct {
    const Visitor *visitor;
    GHashTable *shared; /* the inputs that have been visited; NULL until there is one */
} Walk;

static void visit_expr(Expr *expr, void *context);

static bool is_first_reader(Walk *walk, const Rel *reader) {
    walk->shared = walk->shared ?: g_hash_table_new(NULL, NULL);
    return g_hash_table_add(walk->shared, reader->input);
}

static void visit_rel(Rel *rel, Walk *walk) {
    const Visitor *visitor = walk->visitor;
    if (!rel || (visitor->rel && !visitor->rel(rel, visitor->context)) ||
        (rel->kind == REL_SHARED && !is_first_reader(walk, rel)))
        return;
    visit_rel(rel->input, walk);
    visit_rel(rel->right, walk);
    each_expression(rel, visit_expr, walk);
    LIST_FOREACH (effect, rel->effects)
        visit_rel(*effect, walk);
}

static void visit_expr(Expr *expr, void *context) {
    Walk *walk = context;
    if (walk->visitor->expr && !walk->visitor->expr(expr, walk->visitor->context))
        return;
    visit_rel(expr->rel, walk);
    LIST_FOREACH (argument, expr->args)
        visit_expr(*argument, walk);
}

void walk_rel(Rel *rel, const Visitor *visitor) {
    Walk walk = {visitor};
    visit_rel(rel, &walk);
    g_clear_pointer(&walk.shared, g_hash_table_unref);
}

void walk_expr(Expr *expr, const Visitor *visitor) {
    Walk walk = {visitor};
    visit_expr(expr, &walk);
    g_clear_pointer(&walk.shared, g_hash_table_unref);
}

typedef struct {
    Arena *arena;
    RelList rels;
    ExprList exprs;
} Collected;

static void keep(Expr *expr, void *context) {
    Collected *collected = context;
    LIST_PUSH(collected->arena, &collected->exprs, expr);
}

static bool keep_expr(Expr *expr, void *context) {
    keep(expr, context);
    return true;
}

static bool keep_column(Expr *expr, void *context) {
    if (expr->kind == EXPR_COLUMN)
        keep(expr, context);
    return true;
}

static bool keep_rel(Rel *rel, void *context) {
    Collected *collected = context;
    LIST_PUSH(collected->arena, &collected->rels, rel);
    return true;
}

/* What is shared reads nothing from outside. */
static bool keep_rel_within(Rel *rel, void *context) {
    return keep_rel(rel, context) && rel->kind != REL_SHARED;
}

ExprList rel_expressions(Arena *arena, const Rel *rel) {
    Collected collected = {arena};
    each_expression(rel, keep, &collected);
    return collected.exprs;
}

RelList rel_operators(Arena *arena, Rel *rel) {
    Collected collected = {arena};
    walk_rel(rel, &(Visitor){.rel = keep_rel, .context = &collected});
    return collected.rels;
}

ExprList rel_all_expressions(Arena *arena, Rel *rel) {
    Collected collected = {arena};
    walk_rel(rel, &(Visitor){.expr = keep_expr, .context = &collected});
    return collected.exprs;
}

bool expr_has_subquery(const Expr *expr) {
    return expr->rel || LIST_ANY(argument, expr->args, expr_has_subquery(*argument));
}

static ExprList columns_from_outside(Arena *arena, const Collected *collected) {
    g_autoptr(GHashTable) inside = g_hash_table_new(NULL, NULL);
    LIST_FOREACH (rel, collected->rels)
        g_hash_table_add(inside, *rel);
    ExprList outside = {0};
    LIST_FOREACH (column, collected->exprs)
        if (!g_hash_table_contains(inside, (*column)->origin))
            LIST_PUSH(arena, &outside, *column);
    return outside;
}

ExprList rel_free_columns(Arena *arena, Rel *rel) {
    g_autoptr(Arena) scratch = arena_new();
    Collected collected = {scratch};
    walk_rel(rel, &(Visitor){keep_rel_within, keep_column, &collected});
    return columns_from_outside(arena, &collected);
}

ExprList expr_free_columns(Arena *arena, Expr *expr) {
    Collected collected = {arena};
    walk_expr(expr, &(Visitor){keep_rel_within, keep_column, &collected});
    return collected.rels.count ? columns_from_outside(arena, &collected) : collected.exprs;
}

ExprList column_definitions(Arena *arena, const Expr *column) {
    const Rel *origin = column->origin;
    int index = column->column;
    ExprList definitions = {0};
    switch (origin->kind) {
    case REL_VALUES:
        LIST_FOREACH (row, origin->rows)
            LIST_PUSH(arena, &definitions, row->items[index]);
        break;
    case REL_WINDOW:
        return origin->aggregates.items[0].args;
    case REL_AGGREGATE:
    case REL_PROJECT:
    case REL_ORDER:
        if (index >= origin->exprs.count)
            return origin->aggregates.items[index - origin->exprs.count].args;
        LIST_PUSH(arena, &definitions, origin->exprs.items[index]);
        break;
    case REL_SET:
    case REL_RECURSION:
        LIST_PUSH(arena, &definitions, rel_output(origin->input).items[index]);
        LIST_PUSH(arena, &definitions, rel_output(origin->right).items[index]);
        break;
    case REL_SHARED:
        if (index < rel_output(origin->input).count)
            LIST_PUSH(arena, &definitions, rel_output(origin->input).items[index]);
        break;
    case REL_WORK:
        LIST_PUSH(arena, &definitions, rel_output(origin->recursion->input).items[index]);
        break;
    default:
        break;
    }
    return definitions;
}

const Aggregate *column_aggregate(const Expr *column) {
    const Rel *origin = column->origin;
    int index = origin->kind == REL_WINDOW ? 0 : column->column - origin->exprs.count;
    return origin->aggregates.count > 0 && index >= 0 ? &origin->aggregates.items[index] : NULL;
}

ExprList conditional_guarded_aggregates(Arena *arena, const Expr *conditional) {
    ExprList columns = expr_free_columns(arena, (Expr *)conditional);
    ExprList unguarded = expr_free_columns(arena, conditional->args.items[0]);
    LIST_REMOVE_IF(column, &columns,
                   !column_aggregate(*column) ||
                       LIST_ANY(other, unguarded, expr_equal(*other, *column)));
    return columns;
}
