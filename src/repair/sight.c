#include "repair/sight.h"

#include "sql/parse.h"

#include <string.h>

/* CTEs and views may refer to themselves, and each level may multiply the work. */
enum { MOST_LOOKUPS = 200 };

typedef struct {
    const Draft *draft;
    const AstStatement *syntax;
    int *lookups;
} Reader;

bool names_equal(const char *a, const char *b) {
    return a && b && g_ascii_strcasecmp(a, b) == 0;
}

const char *names_find(TextList names, const char *name) {
    LIST_FOREACH (known, names)
        if (names_equal(*known, name))
            return *known;
    return NULL;
}

TextList names_of_columns(Arena *arena, const Table *table) {
    TextList names = {0};
    LIST_FOREACH (column, table->columns)
        LIST_PUSH(arena, &names, column->name);
    return names;
}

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
    while (query->kind == QUERY_SET || query->kind == QUERY_NESTED)
        query = query->left;
    return query->kind == QUERY_SELECT ? query : NULL;
}

static TextList texts_of(Arena *arena, NameList names) {
    TextList texts = {0};
    LIST_FOREACH (name, names)
        LIST_PUSH(arena, &texts, name->text);
    return texts;
}

static TextList output_of(Reader reader, const AstQuery *query);

static const AstCte *find_cte(const AstStatement *syntax, const AstFrom *from) {
    const AstCte *found = NULL;
    LIST_FOREACH (query, syntax->queries)
        LIST_FOREACH (cte, (*query)->ctes)
            if (span_contains((*query)->span, from->span) &&
                names_equal(cte->name.text, from->table.text))
                found = cte;
    return found;
}

static TextList view_columns(Reader reader, const View *view) {
    const Workshop *shop = reader.draft->shop;
    if (view->syntax->view_columns.count > 0)
        return texts_of(shop->arena, view->syntax->view_columns);
    reader.syntax = parse_statement(shop->arena, shop->dialect, shop->schema->source,
                                    view->syntax->body, &(Error){0});
    return reader.syntax ? output_of(reader, reader.syntax->query) : (TextList){0};
}

static void fill_columns(Reader reader, Relation *relation) {
    const AstFrom *from = relation->from;
    const Workshop *shop = reader.draft->shop;
    if (from->kind == FROM_QUERY) {
        relation->columns = output_of(reader, from->query);
        return;
    }
    const AstCte *cte = find_cte(reader.syntax, from);
    const View *view = schema_find_view(shop->schema, from->table.text);
    if (cte)
        relation->columns = cte->columns.count > 0 ? texts_of(shop->arena, cte->columns)
                                                   : output_of(reader, cte->query);
    else if (view)
        relation->columns = view_columns(reader, view);
    else if ((relation->table =
                  schema_find_table(shop->schema, from->qualifier.text, from->table.text)))
        relation->columns = names_of_columns(shop->arena, relation->table);
}

static void add_relations(Reader reader, const AstFrom *from, int level, RelationList *relations) {
    if (!from)
        return;
    if (from->kind == FROM_JOIN) {
        add_relations(reader, from->left, level, relations);
        add_relations(reader, from->right, level, relations);
        return;
    }
    Relation relation = {from, from->alias.text ? from->alias.text : from->table.text,
                         .level = level};
    if (from->column_aliases.count > 0)
        relation.columns = texts_of(reader.draft->arena, from->column_aliases);
    else
        fill_columns(reader, &relation);
    LIST_PUSH(reader.draft->arena, relations, relation);
}

static TextList output_of(Reader reader, const AstQuery *query) {
    Arena *arena = reader.draft->arena;
    TextList names = {0};
    query = tree_first_select(query);
    if (!query || ++*reader.lookups > MOST_LOOKUPS)
        return names;
    LIST_FOREACH (item, query->select.items) {
        const AstExpr *expr = item->expr;
        if (expr->kind != AST_STAR) {
            const char *own = expr->kind == AST_COLUMN ? expr->name.text : "";
            LIST_PUSH(arena, &names, item->alias.text ? item->alias.text : own);
            continue;
        }
        RelationList relations = {0};
        add_relations(reader, query->select.from, 0, &relations);
        LIST_FOREACH (relation, relations)
            if (!expr->table.text || names_equal(expr->table.text, relation->name))
                LIST_FOREACH (column, relation->columns)
                    LIST_PUSH(arena, &names, *column);
    }
    return names;
}

TextList sight_output(const Draft *draft, const AstQuery *query) {
    return output_of((Reader){draft, draft->syntax, &(int){0}}, query);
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
    Reader reader = {draft, draft->syntax, &(int){0}};
    RelationList relations = {0};
    const AstQuery *inner = NULL;
    int level = 0;
    for (const AstQuery *query = sight_query(draft, span); query;
         query = select_around(draft, span, query)) {
        if (!inner || !is_sealed_in(draft, inner, query))
            add_relations(reader, query->select.from, level++, &relations);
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
    return SAY(draft, "%s.%s",
               draft_text(draft, from->alias.text ? from->alias.span : from->table.span),
               draft_name(draft, column));
}

const AstItem *tree_aliased_item(const AstQuery *query, const AstExpr *name) {
    if (!query || name->kind != AST_COLUMN || name->table.text)
        return NULL;
    LIST_FOREACH (item, query->select.items)
        if (names_equal(item->alias.text, name->name.text) &&
            !span_contains(item->expr->span, name->span))
            return item;
    return NULL;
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

static void add_conjuncts(Arena *arena, AstExpr *condition, AstExprList *list) {
    bool splits = condition->kind == AST_BINARY && strcmp(condition->text, "and") == 0;
    if (!splits)
        LIST_PUSH(arena, list, condition);
    for (int i = 0; splits && i < 2; i++)
        add_conjuncts(arena, condition->args.items[i], list);
}

AstExprList tree_conjuncts(Arena *arena, AstExpr *condition) {
    AstExprList list = {0};
    if (condition)
        add_conjuncts(arena, condition, &list);
    return list;
}

Span tree_item_span(const AstItem *item) {
    return item->alias.text ? span_join(item->expr->span, item->alias.span) : item->expr->span;
}

Span tree_items_span(const AstQuery *query) {
    const AstItem *items = query->select.items.items;
    return span_join(tree_item_span(items), tree_item_span(items + query->select.items.count - 1));
}
