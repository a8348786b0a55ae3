/* Calls with OVER. */
#include "sql/plan/binder.h"

/* The window with what it takes from the named one that it builds on. */
static AstWindow resolve_window(Binder *binder, AstWindow window) {
    const AstSelect *select = binder->block->syntax;
    for (int i = select ? select->windows.count - 1 : -1; i >= 0 && window.base.text; i--) {
        AstWindow base = *select->windows.items[i];
        if (!catalog_same_name(binder->schema->catalog, base.name.text, window.base.text))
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
                                                type_is_number(rel->order.items[0].expr->type.kind)
                                          : offset.kind == VALUE_INTEGER;
    if (!measurable || value_to_double(offset) < 0 || value_to_double(offset) > G_MAXINT32)
        binder_fail(binder, ERROR_UNMODELLED, edge.offset->span, "this frame is not modelled");
    return (FrameEdge){edge.kind, offset};
}

Expr *bind_window(Binder *binder, const AstExpr *call, const AggregateFunction *function) {
    SelectBlock *block = binder->block;
    if (block->clause < CLAUSE_SELECT || block->in_aggregate || block->in_window ||
        !block->aggregate)
        return binder_fail(binder, ERROR_MISPLACED_AGGREGATE, call->span,
                           "a window function cannot be here");
    if (call->distinct || call->order.count || function->kind == AGGREGATE_GROUPING)
        return binder_fail(binder, ERROR_UNMODELLED, call->span,
                           "this window function is not modelled");
    Rel *rel = binder_place_rel(binder, rel_new(binder->schema, REL_WINDOW), call->span);
    AstWindow window = resolve_window(binder, *call->window);
    Aggregate aggregate = {0};
    block->in_window = true;
    Expr *prototype = bind_aggregate_parts(binder, call, function, &aggregate);
    LIST_FOREACH (key, window.partition) {
        refuse_shadowed(binder, *key);
        LIST_PUSH(binder->arena, &rel->exprs, bind_expr(binder, *key));
    }
    LIST_FOREACH (term, window.order)
        refuse_shadowed(binder, term->expr);
    rel->order = bind_sort_keys(binder, window.order);
    rel->frame = (Frame){.unit = window.unit,
                         .from = bind_edge(binder, rel, window.unit, window.from),
                         .to = bind_edge(binder, rel, window.unit, window.to),
                         .exclusion = window.exclusion};
    block->in_window = false;
    LIST_PUSH(binder->arena, &block->windows, rel);
    binder_allows(binder, block->windows.count, LIMIT_WINDOWS, "window functions in one SELECT",
                  call->span);
    return add_aggregate_call(binder, rel, aggregate, prototype);
}
