/* Parts of the reference, in the names of the user's query. */
#include "diagnose/reference/parsed.h"

/* The target's range over the same table, or else any that has such a column; or NULL. */
static const FromItem *counterpart(const Pairing *pairing, const FromItem *range,
                                   const char *column) {
    int place = 0;
    LIST_FOREACH (other, pairing->source->ranges)
        place +=
            (*other)->table == range->table && (*other)->from->span.start < range->from->span.start;
    FromItemList alike = {0};
    LIST_FOREACH (other, pairing->target->ranges)
        if (range->table && (*other)->table == range->table)
            LIST_PUSH(pairing->to->arena, &alike, *other);
    bool by_table = alike.count > 0;
    LIST_FOREACH (other, pairing->target->ranges)
        if (!by_table && from_item_find(*other, column))
            LIST_PUSH(pairing->to->arena, &alike, *other);
    if (alike.count == 0)
        return NULL;
    place = MIN(place, alike.count - 1);
    return alike.items[pairing->crossed ? alike.count - 1 - place : place];
}

/* NULL if the column stays as it is. `whole` is what is being translated. */
static const char *translate_column(const Pairing *pairing, const AstExpr *column, Span whole) {
    const ParsedQuery *to = pairing->to;
    const FromItem *range = parsed_resolve(pairing->from, column);
    if (!range) {
        const AstItem *item = outline_aliased(pairing->source->select, column);
        bool is_later = column->span.start >= pairing->source->outline.clauses[CLAUSE_SELECT].end;
        const AstExpr *meaning = item && is_later ? item->expr : NULL;
        bool needs_brackets =
            meaning && meaning->kind == AST_BINARY && !span_contains(column->span, whole);
        return meaning ? arena_printf(to->arena, needs_brackets ? "(%s)" : "%s",
                                      translate_span(pairing, meaning->span))
                       : NULL;
    }
    if (span_contains(whole, range->from->span))
        return NULL;
    const FromItem *own = counterpart(pairing, range, column->name.text);
    const char *name = parsed_text(pairing->from, column->name.span);
    bool in_subquery = parsed_block_at(pairing->from, column->span) != pairing->source;
    return own && own->label && (block_qualifies(pairing->target, column->name.text) || in_subquery)
               ? arena_printf(to->arena, "%s.%s", own->label, name)
               : name;
}

const char *translate_span(const Pairing *pairing, Span span) {
    Arena *arena = pairing->to->arena;
    EditList edits = {0};
    LIST_FOREACH (expr, pairing->from->syntax->exprs) {
        const char *text = (*expr)->kind == AST_COLUMN && span_contains(span, (*expr)->span)
                               ? translate_column(pairing, *expr, span)
                               : NULL;
        if (text)
            edits_replace(arena, &edits, outline_column_span(*expr), text);
    }
    const char *text = edits_apply_within(arena, pairing->from->source, span, edits);
    return text ? text : parsed_text(pairing->from, span);
}

const char *translate_term(const Pairing *pairing, const AstExpr *term) {
    const AstItem *item = select_item_at(pairing->source->select, term);
    return translate_span(pairing, (item ? item->expr : term)->span);
}
