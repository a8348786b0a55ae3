/* GROUP BY, aggregates and window functions. */
#include "plan/binder.h"
#include "plan/walk.h"

enum { MAX_GROUPING_SETS = 4096 };

SortKey make_sort_key(Binder *binder, Expr *expr, const AstOrderTerm *term) {
    bool nulls_first = term->nulls == NULLS_DEFAULT
                           ? binder->dialect->nulls_sort_first != term->descending
                           : term->nulls == NULLS_FIRST;
    return (SortKey){convert_for_sorting(binder, expr), term->descending, nulls_first};
}

static SortKeyList bind_sort_keys(Binder *binder, AstOrder order) {
    SortKeyList keys = {0};
    LIST_FOREACH (term, order)
        LIST_PUSH(binder->arena, &keys, make_sort_key(binder, bind_expr(binder, term->expr), term));
    return keys;
}

static int find_key(const Rel *aggregate, const Expr *expr) {
    for (int i = 0; i < aggregate->exprs.count; i++)
        if (expr_equal(aggregate->exprs.items[i], expr))
            return i;
    return -1;
}

static void add_key(Binder *binder, const AstExpr *term, IntList *set) {
    Block *block = binder->block;
    ScopeColumn *column = NULL;
    int item = bind_ordinal(binder, term);
    if (item < 0 && term->kind == AST_COLUMN &&
        scope_find(binder, block->scope, term->table.text, term->name.text, &column) != 1)
        item = block_find_item(binder, term);
    Expr *key = item >= 0 ? bind_item(binder, &block->items.items[item]) : bind_expr(binder, term);

    Rel *aggregate = block->aggregate;
    int index = find_key(aggregate, key);
    if (index < 0 || expr_collation(aggregate->exprs.items[index]) != expr_collation(key)) {
        index = aggregate->exprs.count;
        LIST_PUSH(binder->arena, &aggregate->exprs, key);
        rel_add_column(binder->schema, aggregate, key);
    }
    if (!int_list_has(*set, index))
        LIST_PUSH(binder->arena, set, index);
}

static IntList united(Binder *binder, IntList a, IntList b) {
    IntList both = {0};
    LIST_FOREACH (key, a)
        LIST_PUSH(binder->arena, &both, *key);
    LIST_FOREACH (key, b)
        if (!int_list_has(a, *key))
            LIST_PUSH(binder->arena, &both, *key);
    return both;
}

static GroupingSets one_set(Binder *binder, IntList keys) {
    GroupingSets sets = {0};
    LIST_PUSH(binder->arena, &sets, keys);
    return sets;
}

static GroupingSets crossed(Binder *binder, GroupingSets a, GroupingSets b, Span span) {
    if ((int64_t)a.count * b.count > MAX_GROUPING_SETS) {
        binder_fail(binder, ERROR_INPUT, span, "this makes more than %d grouping sets",
                    MAX_GROUPING_SETS);
        return a;
    }
    GroupingSets product = {0};
    LIST_FOREACH (left, a)
        LIST_FOREACH (right, b)
            LIST_PUSH(binder->arena, &product, united(binder, *left, *right));
    return product;
}

static GroupingSets bind_grouping(Binder *binder, const AstExpr *term) {
    IntList keys = {0};
    GroupingSets sets = term->kind == AST_GROUPING_SETS ? (GroupingSets){0} : one_set(binder, keys);
    if (term->kind != AST_ROW && term->kind < AST_ROLLUP) {
        add_key(binder, term, &sets.items[0]);
        return sets;
    }
    LIST_FOREACH (part, term->args) {
        GroupingSets inner = bind_grouping(binder, *part);
        if (term->kind == AST_ROLLUP) {
            keys = united(binder, keys, inner.items[0]);
            LIST_PUSH(binder->arena, &sets, keys);
        } else if (term->kind == AST_GROUPING_SETS) {
            LIST_FOREACH (set, inner)
                LIST_PUSH(binder->arena, &sets, *set);
        } else {
            if (term->kind == AST_CUBE)
                LIST_PUSH(binder->arena, &inner, (IntList){0});
            sets = crossed(binder, sets, inner, term->span);
        }
    }
    return sets;
}

void bind_group_by(Binder *binder) {
    Block *block = binder->block;
    GroupingSets sets = one_set(binder, (IntList){0});
    LIST_FOREACH (term, block->syntax->group_by)
        sets = crossed(binder, sets, bind_grouping(binder, *term), (*term)->span);
    block->aggregate->sets = sets;
}

static Value bind_constant(Binder *binder, const AstExpr *syntax, const char *role) {
    Expr *expr = bind_expr(binder, syntax);
    if (expr->kind != EXPR_CONSTANT)
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, "%s that varies is not modelled", role);
    return expr->value;
}

static void bind_separator(Binder *binder, const AstExpr *call, Aggregate *aggregate) {
    const AstExpr *separator = call->operand;
    if (binder->dialect->id == MYSQL && aggregate->args.count > 1)
        aggregate->args =
            list_of(binder, make_call(binder, "concat", aggregate->args, NULL, call->span), NULL);
    else if (aggregate->args.count > 1)
        separator = call->args.items[--aggregate->args.count];
    aggregate->separator =
        separator ? bind_constant(binder, separator, "a separator") : value_text(",");
    if (aggregate->separator.kind != VALUE_TEXT)
        binder_fail(binder, ERROR_UNMODELLED, call->span,
                    "a separator that is not text is not modelled");
}

/* Binds what is inside the call's brackets, and gives a model of its value. */
static Expr *bind_inside(Binder *binder, const AstExpr *call, const AggregateFunction *function,
                         Aggregate *aggregate) {
    AggregateKind kind = function->kind;
    *aggregate =
        (Aggregate){kind, .distinct = call->distinct, .source = binder->source, .span = call->span};
    LIST_FOREACH (argument, call->args)
        LIST_PUSH(binder->arena, &aggregate->args, bind_expecting(binder, *argument, TYPE_INTEGER));
    aggregate->filter = call->filter ? bind_condition(binder, call->filter) : NULL;
    aggregate->order = bind_sort_keys(binder, call->order);

    ExprList args = aggregate->args;
    Expr *model = expr_new(binder->schema, EXPR_COLUMN, TYPE_NULL);
    bool shifts = kind == WINDOW_LAG || kind == WINDOW_LEAD;
    if (shifts && args.count == 3) {
        ExprList values = list_of(binder, args.items[0], args.items[2]);
        model = convert_to_common(binder, values);
        args.items[0] = values.items[0];
        args.items[2] = values.items[1];
        return model;
    }
    if (kind == AGGREGATE_SUM && binder->dialect->id == POSTGRES && args.items[0]->precision.bigint)
        args.items[0] = convert_to(binder, args.items[0], TYPE_DECIMAL);
    model->type =
        check_signature(binder, function->check, function->name, args, NULL, call->span).result;
    model->precision = precision_of_aggregate(aggregate);
    if (kind == AGGREGATE_CONCAT)
        bind_separator(binder, call, aggregate);
    bool picks =
        shifts || kind >= WINDOW_FIRST_VALUE || kind == AGGREGATE_MIN || kind == AGGREGATE_MAX;
    if (picks && binder->dialect->typing == TYPING_STRICT) {
        model->declared = args.items[0]->declared;
        if (kind < WINDOW_LAG && convert_for_sorting(binder, args.items[0]) != args.items[0])
            binder_fail(binder, ERROR_UNMODELLED, call->span,
                        "the extremes of an enum are not modelled");
    }
    return inherit_collation(binder, model, args);
}

static Expr *add_call(Binder *binder, Rel *rel, Aggregate aggregate, const Expr *model) {
    LIST_PUSH(binder->arena, &rel->aggregates, aggregate);
    Expr *column = binder_place(binder, rel_add_column(binder->schema, rel, model), aggregate.span);
    return expr_copy(binder->schema, column);
}

static int outer_references(const Block *block) {
    return block->outer ? block->outer->references + outer_references(block->outer) : 0;
}

static bool same_fold(const Aggregate *a, const Aggregate *b) {
    if (a->kind != b->kind || a->distinct != b->distinct || a->args.count != b->args.count ||
        a->filter || b->filter || a->kind == AGGREGATE_CONCAT)
        return false;
    for (int i = 0; i < a->args.count; i++)
        if (!expr_equal(a->args.items[i], b->args.items[i]) ||
            expr_collation(a->args.items[i]) != expr_collation(b->args.items[i]))
            return false;
    return true;
}

static Expr *bind_fold(Binder *binder, const AstExpr *call, const AggregateFunction *function) {
    static const char *const CLAUSES[] = {"FROM", "WHERE", "GROUP BY"};
    Block *block = binder->block;
    if (block->in_aggregate)
        return binder_fail(binder, ERROR_INPUT, call->span, "aggregates cannot be nested");
    int own_before = block->references;
    int outer_before = outer_references(block);
    Aggregate aggregate = {0};
    block->in_aggregate = true;
    Expr *model = bind_inside(binder, call, function, &aggregate);
    block->in_aggregate = false;

    if (block->references == own_before && outer_references(block) > outer_before)
        return binder_fail(binder, ERROR_UNMODELLED, call->span,
                           "an aggregate of an outer query's columns is not modelled");
    if (block->clause < CLAUSE_HAVING || !block->aggregate) {
        bool hint = block->clause == CLAUSE_WHERE && !binder_failed(binder);
        Expr *stand_in =
            binder_fail(binder, ERROR_INPUT, call->span, "an aggregate cannot be in %s",
                        block->aggregate ? CLAUSES[block->clause] : "this place");
        if (hint)
            error_hint(binder->error, "put the condition in HAVING");
        return stand_in;
    }
    Rel *rel = block->aggregate;
    for (int i = 0; function->kind == AGGREGATE_GROUPING && i < aggregate.args.count; i++) {
        int key = find_key(rel, aggregate.args.items[i]);
        if (key < 0)
            return binder_fail(binder, ERROR_INPUT, call->span,
                               "GROUPING takes keys of the GROUP BY");
        LIST_PUSH(binder->arena, &aggregate.keys, key);
    }
    for (int i = 0; i < rel->aggregates.count; i++)
        if (same_fold(&rel->aggregates.items[i], &aggregate))
            return expr_copy(binder->schema, rel->columns.items[rel->exprs.count + i]);
    return add_call(binder, rel, aggregate, model);
}

/* The window with what it takes from the named one that it builds on. */
static AstWindow resolve_window(Binder *binder, AstWindow window) {
    const AstSelect *select = binder->block->syntax;
    for (int i = select ? select->windows.count - 1 : -1; i >= 0 && window.base.text; i--) {
        AstWindow base = *select->windows.items[i];
        if (!schema_same_name(binder->schema, base.name.text, window.base.text))
            continue;
        AstWindow merged = window.has_frame ? window : base;
        merged.base = base.base;
        merged.partition = base.partition;
        merged.order = window.order.count ? window.order : base.order;
        window = merged;
    }
    if (window.base.text)
        binder_fail(binder, ERROR_INPUT, window.base.span, "no window `%s`", window.base.text);
    if (!window.has_frame)
        window.to.kind = EDGE_CURRENT;
    return window;
}

static FrameEdge bind_edge(Binder *binder, const Rel *rel, FrameUnit unit, AstFrameEdge edge) {
    if (!edge.offset)
        return (FrameEdge){edge.kind};
    Value offset = bind_constant(binder, edge.offset, "a frame");
    bool measurable = unit == FRAME_RANGE ? value_is_number(offset) && rel->order.count == 1 &&
                                                type_is_number(rel->order.items[0].expr->type)
                                          : offset.kind == VALUE_INTEGER;
    if (!measurable || value_to_double(offset) < 0 || value_to_double(offset) > G_MAXINT32)
        binder_fail(binder, ERROR_UNMODELLED, edge.offset->span, "this frame is not modelled");
    return (FrameEdge){edge.kind, offset};
}

static Expr *bind_window(Binder *binder, const AstExpr *call, const AggregateFunction *function) {
    Block *block = binder->block;
    if (block->clause < CLAUSE_SELECT || block->in_aggregate || block->in_window ||
        !block->aggregate)
        return binder_fail(binder, ERROR_INPUT, call->span, "a window function cannot be here");
    if (call->distinct || call->order.count || function->kind == AGGREGATE_GROUPING)
        return binder_fail(binder, ERROR_UNMODELLED, call->span,
                           "this window function is not modelled");
    Rel *rel = binder_place_rel(binder, rel_new(binder->schema, REL_WINDOW), call->span);
    AstWindow window = resolve_window(binder, *call->window);
    Aggregate aggregate = {0};
    block->in_window = true;
    Expr *model = bind_inside(binder, call, function, &aggregate);
    LIST_FOREACH (key, window.partition)
        LIST_PUSH(binder->arena, &rel->exprs, bind_expr(binder, *key));
    rel->order = bind_sort_keys(binder, window.order);
    rel->frame = (Frame){window.unit, bind_edge(binder, rel, window.unit, window.from),
                         bind_edge(binder, rel, window.unit, window.to), window.exclusion};
    block->in_window = false;
    LIST_PUSH(binder->arena, &block->windows, rel);
    return add_call(binder, rel, aggregate, model);
}

Expr *bind_aggregate(Binder *binder, const AstExpr *call, const AggregateFunction *function) {
    if (!binder->block)
        return binder_fail(binder, ERROR_INPUT, call->span, "an aggregate cannot be here");
    if (call->window)
        return bind_window(binder, call, function);
    if (aggregate_needs_window(function->kind))
        return binder_fail(binder, ERROR_INPUT, call->span, "`%s` needs OVER (...)",
                           function->name);
    return bind_fold(binder, call, function);
}

/* PostgreSQL lets a query read any column of a table whose primary key it groups by. */
static bool follows_from_keys(const Binder *binder, const Rel *aggregate, const Expr *column) {
    const Rel *origin = column->origin;
    if (origin->kind != REL_SCAN)
        return false;
    LIST_FOREACH (constraint, origin->table->constraints) {
        bool grouped = constraint->kind == CONSTRAINT_PRIMARY_KEY;
        LIST_FOREACH (part, constraint->parts) {
            int index = grouped && part->column.text
                            ? table_find_column(binder->schema, origin->table, part->column.text)
                            : -1;
            grouped = index >= 0 && find_key(aggregate, origin->columns.items[index]) >= 0;
        }
        if (grouped)
            return true;
    }
    return false;
}

static bool lift_above_group(Expr *expr, void *context) {
    Binder *binder = context;
    Rel *aggregate = binder->block->aggregate;
    int key = expr->kind == EXPR_CONSTANT ? -1 : find_key(aggregate, expr);
    if (key >= 0) {
        Expr written = *expr;
        *expr = *aggregate->columns.items[key];
        expr->affinity = written.affinity;
        expr->collation = written.collation;
        expr->source = written.source;
        expr->span = written.span;
        return false;
    }
    if (expr->kind != EXPR_COLUMN || !rel_has_source(aggregate->input, expr->origin))
        return true;
    if (!binder->dialect->allows_bare_columns && !follows_from_keys(binder, aggregate, expr))
        binder_fail(binder, ERROR_INPUT, expr->span,
                    "this column is neither grouped nor aggregated");
    LIST_PUSH(binder->arena, &aggregate->bare, expr);
    return false;
}

static int deciding_aggregate(const Rel *rel) {
    int found = -1;
    for (int i = 0; i < rel->aggregates.count; i++) {
        const Aggregate *aggregate = &rel->aggregates.items[i];
        if (aggregate->kind != AGGREGATE_MIN && aggregate->kind != AGGREGATE_MAX)
            continue;
        if (found >= 0 || aggregate->filter || aggregate->distinct)
            return -1;
        found = i;
    }
    return found;
}

void bind_above_groups(Binder *binder, ExprList exprs) {
    Rel *aggregate = binder->block->aggregate;
    LIST_FOREACH (expr, exprs)
        walk_expr(*expr, &(Visitor){.expr = lift_above_group, .context = binder});
    if (binder->dialect->extreme_picks_row && aggregate->bare.count > 0)
        aggregate->deciding = deciding_aggregate(aggregate);
}
