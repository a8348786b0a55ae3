#include "repair/sight.h"

#include "sql/parse.h"

#include <string.h>

const char *names_sole_key(const Table *table) {
    LIST_FOREACH (constraint, table->constraints)
        if (constraint->kind == CONSTRAINT_PRIMARY_KEY && constraint->parts.count == 1)
            return constraint->parts.items[0].column.text;
    return NULL;
}

TextList names_of_relations(const Draft *draft) {
    TextList names = {0};
    LIST_FOREACH (table, draft->shop->schema->tables)
        LIST_PUSH(draft->arena, &names, (*table)->name);
    LIST_FOREACH (view, draft->shop->schema->views)
        LIST_PUSH(draft->arena, &names, view->syntax->name.text);
    return names;
}

TextList names_in_schema(const Draft *draft) {
    TextList names = names_of_relations(draft);
    LIST_FOREACH (table, draft->shop->schema->tables)
        LIST_FOREACH (column, (*table)->columns)
            LIST_PUSH(draft->arena, &names, column->name);
    return names;
}

const AstQuery *tree_first_select(const AstQuery *query) {
    query = outline_first(query);
    return query->kind == QUERY_SELECT ? query : NULL;
}

static void add_relations(const Draft *draft, AstFrom *from, int level, RelationList *relations) {
    AstFromList tables = outline_tables(draft->arena, from);
    LIST_FOREACH (table, tables) {
        Columns columns = columns_of_from(draft->arena, draft->shop->schema, draft->syntax, *table);
        LIST_PUSH(draft->arena, relations,
                  (Relation){*table, outline_table_name(*table).text, columns.table, columns.names,
                             level});
    }
}

TextList sight_output(const Draft *draft, const AstQuery *query) {
    return columns_of_query(draft->arena, draft->shop->schema, draft->syntax, query);
}

static int length_of(Span span) {
    return span.end - span.start;
}

/* The smallest SELECT that holds `span` and is larger than `inner`, which may be NULL. */
static const AstQuery *select_around(const Draft *draft, Span span, const AstQuery *inner) {
    const AstQuery *best = NULL;
    LIST_FOREACH (at, draft->syntax->queries) {
        const AstQuery *query = *at;
        if (query->kind == QUERY_SELECT && span_contains(query->span, span) &&
            (!inner || length_of(query->span) > length_of(inner->span)) &&
            (!best || length_of(query->span) < length_of(best->span)))
            best = query;
    }
    return best;
}

const AstQuery *sight_query(const Draft *draft, Span span) {
    const AstQuery *query = select_around(draft, span, NULL);
    return query ? query : tree_first_select(draft->syntax->query);
}

/* A subquery in FROM or WITH does not see the tables of the query that holds it. */
static bool is_sealed_in(const Draft *draft, const AstQuery *inner, const AstQuery *outer) {
    if (inner->span.end <= outer->select.keyword.start)
        return true;
    LIST_FOREACH (from, draft->syntax->froms)
        if ((*from)->kind == FROM_QUERY && !(*from)->lateral &&
            span_contains((*from)->span, inner->span) && span_contains(outer->span, (*from)->span))
            return true;
    return false;
}

RelationList sight_relations(const Draft *draft, Span span) {
    RelationList relations = {0};
    const AstQuery *inner = NULL;
    int level = 0;
    for (const AstQuery *query = sight_query(draft, span); query;
         query = select_around(draft, span, query)) {
        if (!inner || !is_sealed_in(draft, inner, query))
            add_relations(draft, query->select.from, level++, &relations);
        inner = query;
    }
    return relations;
}

const Relation *relation_named(RelationList relations, const char *name) {
    LIST_FOREACH (relation, relations)
        if (names_equal(relation->name, name))
            return relation;
    return NULL;
}

const Relation *relation_of(RelationList relations, const AstExpr *column) {
    if (column->kind != AST_COLUMN)
        return NULL;
    LIST_FOREACH (relation, relations)
        if ((!column->table.text || names_equal(relation->name, column->table.text)) &&
            names_find(relation->columns, column->name.text))
            return relation;
    return NULL;
}

const char *relation_column(const Draft *draft, const Relation *relation, const char *column) {
    const AstFrom *from = relation->from;
    if (!relation->name)
        return draft_name(draft, column);
    return SAY(draft, "%s.%s", draft_text(draft, outline_table_name(from).span),
               draft_name(draft, column));
}

const AstItem *tree_aliased_item(const AstQuery *query, const AstExpr *name) {
    const AstItem *item = query ? outline_aliased(&query->select, name) : NULL;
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
    return span_join(outline_item_span(items),
                     outline_item_span(items + query->select.items.count - 1));
}
