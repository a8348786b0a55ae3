/* Parts of the reference, in the names of the user's query. */
#include "diagnose/reference/parsed.h"

#include "sql/syntax/parse.h"
static bool is_outer(const Pairing *pairing, const FromItem *range) {
    return pairing->outer && !LIST_HAS(pairing->source->ranges, range);
}

const FromItem *pairing_counterpart(const Pairing *pairing, const FromItem *range,
                                    const char *column) {
    if (is_outer(pairing, range))
        return pairing_counterpart(pairing->outer, range, column);
    int place = 0;
    LIST_FOREACH (other, pairing->source->ranges)
        place +=
            (*other)->table == range->table && (*other)->from->span.start < range->from->span.start;
    FromItemList alike = {0};
    LIST_FOREACH (other, pairing->target->ranges)
        if ((*other)->table == range->table && (range->table || !*column))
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
    const FromItem *own = pairing_counterpart(pairing, range, column->name.text);
    const char *name = parsed_text(pairing->from, column->name.span);
    bool in_subquery =
        parsed_block_at(pairing->from, column->span) != pairing->source || is_outer(pairing, range);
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

const char *translate_clause(const Pairing *pairing, Clause clause) {
    Arena *arena = pairing->to->arena;
    const AstQuery *query = pairing->source->query;
    Span body = parsed_clause_body(pairing->from, &pairing->source->outline, clause);
    if (span_is_empty(body))
        return NULL;
    TextList terms = {0};
    if (clause == CLAUSE_GROUP_BY) {
        LIST_FOREACH (key, query->select.group_by)
            LIST_PUSH(arena, &terms, translate_term(pairing, *key));
    } else if (clause == CLAUSE_ORDER_BY) {
        LIST_FOREACH (term, query->order)
            LIST_PUSH(arena, &terms,
                      arena_printf(arena, "%s%s", translate_term(pairing, term->expr),
                                   parsed_text(pairing->from,
                                               (Span){term->expr->span.end, term->span.end})));
    }
    return terms.count > 0 ? text_list_join(arena, terms, ", ") : translate_span(pairing, body);
}

const char *column_key(Arena *arena, const FromItem *range, const char *column) {
    g_autofree char *lower = g_ascii_strdown(column, -1);
    return arena_printf(arena, "%d.%s", range ? range->from->span.start : -1, lower);
}

const char *pairing_key(const Pairing *pairing, const ParsedQuery *side, const AstExpr *expr) {
    Arena *arena = pairing->to->arena;
    bool is_own = side == pairing->to;
    if (parsed_is_text(side, expr))
        return arena_printf(arena, "'%s'", expr->kind == AST_COLUMN ? expr->name.text : expr->text);
    if (expr->kind == AST_COLUMN) {
        const FromItem *range = parsed_resolve(side, expr);
        if (range && !is_own)
            range = pairing_counterpart(pairing, range, expr->name.text);
        return column_key(arena, range, expr->name.text);
    }
    /* What has more to it than arguments goes by its text. */
    if (expr->query || expr->window || expr->type || expr->filter || expr->operand ||
        expr->order.count > 0 || expr->table.text)
        return is_own ? parsed_text(side, expr->span) : translate_span(pairing, expr->span);
    TextList arguments = {0};
    LIST_FOREACH (argument, expr->args)
        LIST_PUSH(arena, &arguments, pairing_key(pairing, side, *argument));
    return arena_printf(arena, "%d %s %s %d%d%d%d(%s)", expr->kind, expr->text ?: "",
                        expr->name.text ?: "", expr->negated, expr->all, expr->distinct, expr->star,
                        text_list_join(arena, arguments, ","));
}

bool pairing_same(const Pairing *pairing, const AstExpr *own, const AstExpr *theirs) {
    return g_str_equal(pairing_key(pairing, pairing->to, own),
                       pairing_key(pairing, pairing->from, theirs));
}
