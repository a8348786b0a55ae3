/* Calls of aggregates, and what they share with calls of window functions. */
#include "base/language.h"
#include "sql/plan/binder.h"

SortKey make_sort_key(Binder *binder, Expr *expr, const AstOrderTerm *term) {
    bool nulls_first = term->nulls == NULLS_DEFAULT
                           ? dialect_has(binder->dialect, NULLS_SORT_FIRST) != term->descending
                           : term->nulls == NULLS_FIRST;
    return (SortKey){convert_for_sorting(binder, expr), term->descending, nulls_first};
}

SortKeyList bind_sort_keys(Binder *binder, AstOrder order) {
    SortKeyList keys = {0};
    LIST_FOREACH (term, order)
        LIST_PUSH(binder->arena, &keys, make_sort_key(binder, bind_expr(binder, term->expr), term));
    return keys;
}

Value bind_constant(Binder *binder, const AstExpr *syntax, const char *role) {
    Expr *expr = bind_expr(binder, syntax);
    if (expr->kind != EXPR_CONSTANT)
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, _("%s that varies is not modelled"),
                    role);
    return expr->value;
}

static void bind_separator(Binder *binder, const AstExpr *call, Aggregate *aggregate) {
    const AstExpr *separator = call->operand;
    if (dialect_has(binder->dialect, AGGREGATES_TAKE_LISTS) && aggregate->args.count > 1)
        aggregate->args =
            list_of(binder, make_call(binder, "concat", aggregate->args, NULL, call->span), NULL);
    else if (aggregate->args.count > 1)
        separator = call->args.items[--aggregate->args.count];
    aggregate->separator =
        separator ? bind_constant(binder, separator, _("a separator")) : value_text(",");
    if (aggregate->separator.kind != VALUE_TEXT)
        binder_fail(binder, ERROR_UNMODELLED, call->span,
                    _("a separator that is not text is not modelled"));
}

static ExprList bind_aggregate_arguments(Binder *binder, const AstExpr *call, AggregateKind kind) {
    ExprList args = {0};
    if (kind == AGGREGATE_COUNT && !call->distinct && call->args.count == 1 &&
        is_present_row(binder, call->args.items[0]))
        return args;
    LIST_FOREACH (argument, call->args)
        LIST_PUSH(binder->arena, &args,
                  args.count == 2
                      ? bind_beside(binder, *argument, args.items[0])
                      : bind_expecting(binder, *argument,
                                       kind == AGGREGATE_CONCAT ? TYPE_TEXT : TYPE_INTEGER));
    return args;
}

Expr *bind_aggregate_parts(Binder *binder, const AstExpr *call, const AggregateFunction *function,
                           Aggregate *aggregate) {
    AggregateKind kind = function->kind;
    *aggregate =
        (Aggregate){kind, .distinct = call->distinct, .source = binder->source, .span = call->span};
    const Collection *collection = collection_of(binder, call);
    if (collection)
        bind_piece(binder, call, collection, aggregate);
    else
        aggregate->args = bind_aggregate_arguments(binder, call, kind);
    aggregate->filter = call->filter ? bind_condition(binder, call->filter) : NULL;
    aggregate->order = bind_sort_keys(binder, call->order);
    if (collection)
        return expr_new(binder->schema, EXPR_COLUMN, TYPE_TEXT);

    ExprList args = aggregate->args;
    Expr *prototype = expr_new(binder->schema, EXPR_COLUMN, TYPE_NULL);
    bool shifts = kind == WINDOW_LAG || kind == WINDOW_LEAD;
    if (shifts && args.count == 3) {
        ExprList values = list_of(binder, args.items[0], args.items[2]);
        prototype = convert_to_common(binder, values);
        args.items[0] = values.items[0];
        args.items[2] = values.items[1];
        return prototype;
    }
    if (kind == AGGREGATE_SUM && dialect_has(binder->dialect, SUM_OF_BIGINT_IS_DECIMAL) &&
        args.count == 1 && args.items[0]->type.kind == TYPE_INTEGER &&
        args.items[0]->type.bits == 64)
        args.items[0] = convert_to(binder, args.items[0], TYPE_DECIMAL);
    TypeKind result =
        check_signature(binder, function->check, function->name, args, NULL, call->span).result;
    prototype->type = type_of_aggregate(binder->dialect, result, aggregate);
    if (kind == AGGREGATE_CONCAT)
        bind_separator(binder, call, aggregate);
    if (aggregate_picks(kind))
        refuse_bits(binder, args);
    if (aggregate_picks(kind) && args.count > 0 && binder->dialect->typing == TYPING_STRICT) {
        type_keep_identity(&prototype->type, &args.items[0]->type);
        if (kind < WINDOW_LAG)
            refuse_enum_extreme(binder, args.items[0], call->span);
    }
    return inherit_collation(binder, prototype, args);
}

Expr *add_aggregate_call(Binder *binder, Rel *rel, Aggregate aggregate, const Expr *prototype) {
    LIST_PUSH(binder->arena, &rel->aggregates, aggregate);
    binder_allows(binder, rel->aggregates.count, LIMIT_COLUMNS, N_("aggregates in one SELECT"),
                  aggregate.span);
    Expr *column =
        binder_place(binder, rel_add_column(binder->schema, rel, prototype), aggregate.span);
    return expr_copy(binder->schema, column);
}

static int outer_references(const SelectBlock *block) {
    return block->outer ? block->outer->references + outer_references(block->outer) : 0;
}

static bool same_fold(const Aggregate *a, const Aggregate *b) {
    if (a->kind != b->kind || a->distinct != b->distinct || a->args.count != b->args.count ||
        a->filter || b->filter || a->kind == AGGREGATE_CONCAT)
        return false;
    for (int i = 0; i < a->args.count; i++)
        if (!expr_equal(a->args.items[i], b->args.items[i]) ||
            expr_sort_collation(a->args.items[i]) != expr_sort_collation(b->args.items[i]))
            return false;
    return true;
}

static Expr *bind_fold(Binder *binder, const AstExpr *call, const AggregateFunction *function) {
    static const char *const CLAUSES[] = {"FROM", "WHERE", "GROUP BY"};
    SelectBlock *block = binder->block;
    if (block->in_aggregate)
        return binder_fail(binder, ERROR_MISPLACED_AGGREGATE, call->span,
                           _("aggregates cannot be nested"));
    int own_before = block->references;
    int outer_before = outer_references(block);
    Aggregate aggregate = {0};
    block->in_aggregate = true;
    Expr *prototype = bind_aggregate_parts(binder, call, function, &aggregate);
    block->in_aggregate = false;

    if (block->references == own_before && outer_references(block) > outer_before)
        return binder_fail(binder, ERROR_UNMODELLED, call->span,
                           _("an aggregate of an outer query's columns is not modelled"));
    if (block->clause < CLAUSE_HAVING || !block->aggregate) {
        bool hint = block->clause == CLAUSE_WHERE && !binder_failed(binder);
        Expr *stand_in =
            block->aggregate
                ? binder_fail(binder, ERROR_MISPLACED_AGGREGATE, call->span,
                              _("an aggregate cannot be in %s"), CLAUSES[block->clause])
                : binder_fail(binder, ERROR_MISPLACED_AGGREGATE, call->span,
                              _("an aggregate cannot be in this place"));
        if (hint)
            error_hint(binder->error, _("put the condition in HAVING"));
        return stand_in;
    }
    Rel *rel = block->aggregate;
    for (int i = 0; function->kind == AGGREGATE_GROUPING && i < aggregate.args.count; i++) {
        int key = find_group_key(rel, aggregate.args.items[i]);
        if (key < 0)
            return binder_fail(binder, ERROR_INPUT, call->span,
                               _("GROUPING takes keys of the GROUP BY"));
        LIST_PUSH(binder->arena, &aggregate.keys, key);
    }
    for (int i = 0; i < rel->aggregates.count; i++)
        if (same_fold(&rel->aggregates.items[i], &aggregate))
            return expr_copy(binder->schema, rel->columns.items[rel->exprs.count + i]);
    return add_aggregate_call(binder, rel, aggregate, prototype);
}

Expr *bind_aggregate(Binder *binder, const AstExpr *call, const AggregateFunction *function) {
    if (!binder->block)
        return binder_fail(binder, ERROR_MISPLACED_AGGREGATE, call->span,
                           _("an aggregate cannot be here"));
    if (call->window)
        return bind_window(binder, call, function);
    if (aggregate_needs_window(function->kind))
        return binder_fail(binder, ERROR_MISPLACED_AGGREGATE, call->span,
                           _("`%s` needs OVER (...)"), function->name);
    return bind_fold(binder, call, function);
}
