#include "diagnose/invalid/tree.h"

const char *names_referenced(const AstConstraint *key, const CatalogTable *parent) {
    if (key->kind != CONSTRAINT_FOREIGN_KEY || key->parts.count != 1 ||
        !names_equal(key->parent.text, parent->name))
        return NULL;
    if (key->parent_columns.count > 0)
        return key->parent_columns.items[0].text;
    LIST_FOREACH (constraint, parent->constraints)
        if (constraint->kind == CONSTRAINT_PRIMARY_KEY && constraint->parts.count == 1)
            return constraint->parts.items[0].column.text;
    return NULL;
}

TextList names_of_relations(const Draft *draft) {
    TextList names = {0};
    LIST_FOREACH (table, draft->catalog->tables)
        LIST_PUSH(draft->arena, &names, (*table)->name);
    LIST_FOREACH (view, draft->catalog->views)
        LIST_PUSH(draft->arena, &names, (*view)->name.text);
    return names;
}

TextList names_in_schema(const Draft *draft) {
    TextList names = names_of_relations(draft);
    LIST_FOREACH (table, draft->catalog->tables)
        LIST_FOREACH (column, (*table)->columns)
            LIST_PUSH(draft->arena, &names, column->name);
    return names;
}

const SelectScope *tree_scope(const Draft *draft, Span span) {
    return scopes_at(draft->scopes, span) ?: scopes_first(draft->scopes, draft->syntax->query);
}

const FromItem *tree_owner(const Draft *draft, const AstExpr *column) {
    return scope_find_owner(tree_scope(draft, column->span), column);
}

TextList tree_output(const Draft *draft, const AstQuery *query) {
    const SelectScope *first = scopes_first(draft->scopes, query);
    return first ? first->result.names : (TextList){0};
}

const char *tree_qualify(const Draft *draft, const FromItem *item, const char *column) {
    const char *name = draft_name(draft, column);
    return item->label ? SAY(draft, "%s.%s", item->label, name) : name;
}

const AstItem *tree_aliased_item(const AstQuery *query, const AstExpr *name) {
    const AstItem *item = outline_aliased(&query->select, name);
    return item && !span_contains(item->expr->span, name->span) ? item : NULL;
}

const AstExpr *tree_parent(const Draft *draft, const AstExpr *expr) {
    LIST_FOREACH (parent, draft->syntax->exprs)
        LIST_FOREACH (argument, (*parent)->args)
            if (*argument == expr)
                return *parent;
    return NULL;
}

const char *tree_operand_text(const Draft *draft, const AstExpr *expr) {
    int end = operand_end(draft, token_after(draft, expr->span.start));
    const char *text = draft_text(draft, expr->span);
    return end == token_after(draft, expr->span.end) ? text : SAY(draft, "(%s)", text);
}

Span tree_items_span(const AstQuery *query) {
    const AstItem *items = query->select.items.items;
    if (query->select.items.count == 0) /* a write */
        return (Span){query->span.start, query->span.start};
    return span_join(ast_item_span(items), ast_item_span(items + query->select.items.count - 1));
}
