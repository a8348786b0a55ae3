/* Calls with OVER. */
#include "base/language.h"
#include "sql/plan/binder.h"

static void restrict_override(Binder *binder, const AstWindow *window, const AstWindow *base) {
    bool is_bare_name = window->span.start == window->base.span.start;
    if (window->partition.count || (window->order.count && base->order.count) ||
        (base->has_frame && !is_bare_name))
        binder_restrict(binder, window->span, ON_NONE,
                        N_("lets a window add only an order or a frame to one that has neither"),
                        NULL);
}

/* The window with what it takes from the named one that it builds on. */
static AstWindow resolve_window(Binder *binder, AstWindow window) {
    const AstSelect *select = binder->block->syntax;
    for (int i = select ? select->windows.count - 1 : -1; i >= 0 && window.base.text; i--) {
        AstWindow base = *select->windows.items[i];
        if (!catalog_same_name(binder->schema->catalog, base.name.text, window.base.text))
            continue;
        restrict_override(binder, &window, &base);
        AstWindow merged = window.has_frame ? window : base;
        merged.span = base.span;
        merged.base = base.base;
        merged.partition = base.partition;
        merged.order = window.order.count ? window.order : base.order;
        window = merged;
    }
    if (window.base.text && select && binder_heeds(binder, ON_MYSQL_8) &&
        LIST_ANY(later, select->windows,
                 catalog_same_name(binder->schema->catalog, (*later)->name.text, window.base.text)))
        binder_fail(binder, ERROR_UNMODELLED, window.base.span,
                    _("a window that builds on a later one is not modelled"));
    else if (window.base.text)
        binder_fail(binder, ERROR_INPUT, window.base.span, _("no window `%s`"), window.base.text);
    if (!window.has_frame)
        window.to.kind = EDGE_CURRENT;
    return window;
}

static void restrict_frame(Binder *binder, const AstWindow *window, Span span) {
    bool has_offset = window->from.offset || window->to.offset;
    if (window->to.kind != EDGE_UNBOUNDED && window->from.kind > window->to.kind)
        binder_restrict(binder, span, ON_NONE, N_("takes no frame that starts after it ends"),
                        NULL);
    if (window->unit == FRAME_RANGE && has_offset && window->order.count != 1)
        binder_restrict(binder, span, ON_NONE,
                        N_("needs exactly one sort key for a RANGE with an offset"), NULL);
    if (window->unit == FRAME_GROUPS && !window->order.count)
        binder_restrict(binder, span, ON_NONE, N_("needs an ORDER BY for GROUPS"), NULL);
    const AstExpr *offsets[] = {window->from.offset, window->to.offset};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++)
        if (offsets[i] && (offsets[i]->bracketed || offsets[i]->kind == AST_BINARY))
            binder_restrict(binder, offsets[i]->span, ON_POSTGRES,
                            N_("computes no offset of a frame"), NULL);
}

/* What the window must and must not have for this function. */
static void restrict_window(Binder *binder, const AstExpr *call, AggregateKind kind,
                            const AstWindow *window) {
    bool ranks = aggregate_needs_window(kind) && kind < WINDOW_LAG;
    bool shifts = kind == WINDOW_LAG || kind == WINDOW_LEAD;
    if (aggregate_needs_window(kind) && call->filter)
        binder_restrict(binder, call->filter->span, ON_NONE,
                        N_("takes FILTER only in an aggregate"), NULL);
    if (ranks && window->has_frame)
        binder_restrict(binder, call->span, ON_POSTGRES | ON_MYSQL_8,
                        N_("takes no frame for this function"), NULL);
    if ((shifts || (ranks && kind != WINDOW_ROW_NUMBER && kind != WINDOW_NTILE)) &&
        !window->order.count)
        binder_restrict(binder, call->span, ON_POSTGRES | ON_MYSQL_8,
                        N_("needs an ORDER BY for this function"), NULL);
    if (LIST_ANY(term, window->order, ast_is_digits(term->expr)) ||
        LIST_ANY(key, window->partition, ast_is_digits(*key)))
        binder_restrict(binder, call->window->span, ON_POSTGRES | ON_MARIADB,
                        N_("takes no number as a key of a window"), NULL);
    restrict_frame(binder, window, call->span);
}

void check_named_windows(Binder *binder) {
    SelectBlock *block = binder->block;
    if (!binder_heeds(binder, ON_POSTGRES | ON_MYSQL))
        return;
    block->clause = CLAUSE_SELECT;
    block->in_window = true;
    int aggregates = block->aggregate->aggregates.count;
    LIST_FOREACH (named, block->syntax->windows) {
        AstWindow window = resolve_window(binder, **named);
        restrict_frame(binder, &window, (*named)->span);
        LIST_FOREACH (key, window.partition)
            bind_expr(binder, *key);
        bind_sort_keys(binder, window.order);
    }
    block->in_window = false;
    if (block->aggregate->aggregates.count > aggregates)
        binder_fail(binder, ERROR_UNMODELLED, block->syntax->windows.items[0]->span,
                    _("an aggregate in a window that is not used is not modelled"));
}

static FrameEdge bind_edge(Binder *binder, const Rel *rel, FrameUnit unit, AstFrameEdge edge) {
    if (!edge.offset)
        return (FrameEdge){edge.kind};
    Value offset = bind_constant(binder, edge.offset, _("a frame"));
    bool measurable = unit == FRAME_RANGE ? value_is_number(offset) && rel->order.count == 1 &&
                                                type_is_number(rel->order.items[0].expr->type.kind)
                                          : offset.kind == VALUE_INTEGER;
    if (!measurable || value_to_double(offset) < 0 || value_to_double(offset) > G_MAXINT32)
        binder_fail(binder, ERROR_UNMODELLED, edge.offset->span, _("this frame is not modelled"));
    else if (offset.kind != VALUE_INTEGER && rel->order.items[0].expr->type.kind == TYPE_INTEGER)
        binder_restrict(binder, edge.offset->span, ON_MYSQL,
                        N_("needs a whole offset for a RANGE of integers"), NULL);
    return (FrameEdge){edge.kind, offset};
}

Expr *bind_window(Binder *binder, const AstExpr *call, const AggregateFunction *function) {
    SelectBlock *block = binder->block;
    if (block->clause < CLAUSE_SELECT || block->in_aggregate || block->in_window ||
        !block->aggregate)
        return binder_fail(binder, ERROR_MISPLACED_AGGREGATE, call->span,
                           _("a window function cannot be here"));
    if (call->distinct || call->order.count || function->kind == AGGREGATE_GROUPING)
        return binder_fail(binder, ERROR_UNMODELLED, call->span,
                           _("this window function is not modelled"));
    Rel *rel = binder_place_rel(binder, rel_new(binder->schema, REL_WINDOW), call->span);
    AstWindow window = resolve_window(binder, *call->window);
    restrict_window(binder, call, function->kind, &window);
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
    binder_allows(binder, block->windows.count, LIMIT_WINDOWS, N_("window functions in one SELECT"),
                  call->span);
    return add_aggregate_call(binder, rel, aggregate, prototype);
}
