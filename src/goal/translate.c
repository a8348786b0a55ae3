/* Parts of the reference, in the names of the user's query. */
#include "goal/sketch.h"

#include "inquiry/edit.h"

/* The target's range over the same table, or else any that has such a column; or NULL. */
static const Range *counterpart(const Pairing *pairing, const Range *range, const char *column) {
    int place = 0;
    LIST_FOREACH (other, pairing->source->ranges)
        place += other->table == range->table && other->from->span.start < range->from->span.start;
    LIST(const Range *) alike = {0};
    LIST_FOREACH (other, pairing->target->ranges)
        if (range->table && other->table == range->table)
            LIST_PUSH(pairing->to->arena, &alike, other);
    bool by_table = alike.count > 0;
    LIST_FOREACH (other, pairing->target->ranges)
        if (!by_table && range_has(other, column))
            LIST_PUSH(pairing->to->arena, &alike, other);
    if (alike.count == 0)
        return NULL;
    place = MIN(place, alike.count - 1);
    return alike.items[pairing->crossed ? alike.count - 1 - place : place];
}

/* NULL if the column stays as it is. `whole` is what is being translated. */
static const char *translate_column(const Pairing *pairing, const AstExpr *column, Span whole) {
    const Sketch *to = pairing->to;
    const Range *range = sketch_resolve(pairing->from, column);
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
    const Range *own = counterpart(pairing, range, column->name.text);
    const char *name = sketch_text(pairing->from, column->name.span);
    bool in_subquery = sketch_block_at(pairing->from, column->span) != pairing->source;
    return own && own->written &&
                   (block_qualifies(pairing->target, column->name.text) || in_subquery)
               ? arena_printf(to->arena, "%s.%s", own->written, name)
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
            edits_replace(arena, &edits, column_span(*expr), text);
    }
    const char *text = edits_apply_within(arena, pairing->from->source, span, edits);
    return text ? text : sketch_text(pairing->from, span);
}

const char *translate_term(const Pairing *pairing, const AstExpr *term) {
    const AstSelect *select = pairing->source->select;
    gint64 number = 0;
    bool is_place = term->kind == AST_NUMBER &&
                    g_ascii_string_to_signed(term->text, 10, 1, select->items.count, &number, NULL);
    return translate_span(pairing, (is_place ? select->items.items[number - 1].expr : term)->span);
}
