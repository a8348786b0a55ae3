#include "sql/plan/resolve.h"

#include "sql/syntax/edit.h"
#include "sql/syntax/limit.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"
#include "sql/syntax/write.h"

typedef struct Definition Definition;

/* What surrounds a part of a query. */
typedef struct {
    const Source *source; /* the statement's, or inside a view the catalog's */
    const SelectScope *scope;
    Definition *ctes;
    int depth; /* of the recursion */
} Context;

/* A CTE or a view. It is resolved once, however often it is used. */
struct Definition {
    AstCte syntax; /* a view that does not parse has no query */
    Context context;
    enum { UNRESOLVED, RESOLVING, RESOLVED } state;
    SelectScopeList selects; /* so far: its recursive step sees the first */
    Definition *next;
};

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const Source *source;
    ResolveMode mode;
    Definition *views;
    AstExprList subqueries; /* of expressions, in the order of the text; NULL once resolved */
    int columns;
    SelectScopeList scopes;
} Resolver;

/* Looking names up */

const FromColumn *from_item_find(const FromItem *item, const char *name) {
    LIST_FOREACH (column, item->columns)
        if (catalog_same_name(item->scope->catalog, (*column)->name, name))
            return *column;
    return NULL;
}

/* No qualifier fits any item but an upsert's proposed row. */
static bool is_called(const FromItem *item, const char *qualifier) {
    return qualifier ? item->name && catalog_same_name(item->scope->catalog, item->name, qualifier)
                     : !item->is_proposed;
}

/* The items of `around` that `scope`, which is that or lies inside it, can see. */
static FromItemList items_seen(const SelectScope *scope, const SelectScope *around) {
    while (scope != around && scope->outer != around)
        scope = scope->outer;
    return (FromItemList){around->items.items,
                          scope == around ? around->items.count : scope->outer_items};
}

static const AstItem *find_alias(const SelectScope *scope, const AstExpr *name) {
    return LIST_FIND(item, scope->query->select.items,
                     !name->table.text && item->alias.text &&
                         catalog_same_name(scope->catalog, item->alias.text, name->name.text));
}

Referent scope_resolve(const SelectScope *scope, const AstExpr *name, AliasRule aliases) {
    if (!scope || name->kind != AST_COLUMN ||
        (dialect_has(scope->catalog->dialect, DOUBLE_QUOTES_ARE_TEXT) && name->name.quote == '"' &&
         !name->table.text))
        return (Referent){0};
    const AstItem *alias = aliases == ALIASES_UNSEEN ? NULL : find_alias(scope, name);
    if (alias && aliases == ALIASES_FIRST)
        return (Referent){.alias = alias};

    Referent found = {0};
    for (const SelectScope *around = scope; around; around = around->outer) {
        FromItemList items = items_seen(scope, around);
        bool may_hide = false;
        LIST_FOREACH (item, items) {
            if (!is_called(*item, name->table.text))
                continue;
            const FromColumn *column = from_item_find(*item, name->name.text);
            found.column = found.column ?: column;
            found.owners += column != NULL;
            may_hide = may_hide || (*item)->opaque;
        }
        if (found.column || alias)
            return found.column ? found : (Referent){.alias = alias};
        found.uncertain = found.uncertain || may_hide;
    }
    return found;
}

const FromItem *scope_find_owner(const SelectScope *scope, const AstExpr *name) {
    const FromColumn *column = scope_resolve(scope, name, ALIASES_UNSEEN).column;
    return column ? column->owner : NULL;
}

const FromItem *scope_find_item(const SelectScope *scope, const char *name) {
    for (const SelectScope *around = scope; around; around = around->outer) {
        FromItemList items = items_seen(scope, around);
        LIST_FOREACH (item, items)
            if (is_called(*item, name))
                return *item;
    }
    return NULL;
}

FromItemList scope_visible_items(Arena *arena, const SelectScope *scope) {
    FromItemList visible = {0};
    for (const SelectScope *around = scope; around; around = around->outer) {
        FromItemList items = items_seen(scope, around);
        LIST_APPEND(arena, &visible, items);
    }
    return visible;
}

FromColumnList scope_expand_star(Arena *arena, const SelectScope *scope, const AstExpr *star) {
    FromColumnList columns = {0};
    LIST_FOREACH (item, scope->items)
        if (is_called(*item, star->table.text))
            LIST_APPEND(arena, &columns, (*item)->columns);
    return columns;
}

const FromColumn *join_find_merged(const AstFrom *join, const FromColumn *column) {
    const SelectScope *scope = column->owner->scope;
    bool merged = join->natural;
    LIST_FOREACH (name, join->using)
        merged = merged || catalog_same_name(scope->catalog, name->text, column->name);
    const FromColumn *partner = NULL;
    LIST_FOREACH (item, scope->items)
        if (merged && !partner && span_contains(join->left->span, (*item)->from->span))
            partner = from_item_find(*item, column->name);
    return partner;
}

const AstItem *select_item_at(const AstSelect *select, const AstExpr *term) {
    int64_t place = 0;
    bool fits = term->kind == AST_NUMBER && select->items.count > 0 &&
                g_ascii_string_to_signed(term->text, 10, 1, select->items.count, &place, NULL);
    return fits ? &select->items.items[place - 1] : NULL;
}

static int body_start(const AstQuery *query) {
    return query->write ? query->write->target->span.start : query->select.keyword.start;
}

const SelectScope *scopes_at(SelectScopeList scopes, Span span) {
    const SelectScope *innermost = NULL;
    LIST_FOREACH (scope, scopes) {
        const AstQuery *query = (*scope)->query;
        Span body = {body_start(query), query->span.end};
        if (!(*scope)->is_in_view && span_contains(body, span) &&
            (!innermost || body.start > body_start(innermost->query)))
            innermost = *scope;
    }
    return innermost;
}

const SelectScope *scopes_first(SelectScopeList scopes, const AstQuery *query) {
    while (query->left)
        query = query->left;
    return query->kind == QUERY_SELECT ? scopes_at(scopes, query->select.keyword) : NULL;
}

/* Building the scopes */

static void resolve_query(Resolver *resolver, Context context, const AstQuery *query,
                          SelectScopeList *selects);

/* Each `SELECT *, *` doubles the columns, so they stop where a plan's would. */
static bool has_room(const Resolver *resolver, const FromItem *item) {
    return item->columns.count < LIMIT_COLUMNS && resolver->columns < LIMIT_PLAN_NODES;
}

static void add_column(Resolver *resolver, FromItem *item, FromColumn column, const char *written) {
    if (!has_room(resolver, item)) {
        item->opaque = true;
        return;
    }
    resolver->columns++;
    column.owner = item;
    column.place = item->columns.count;
    LIST_PUSH(resolver->arena, &item->columns, arena_copy(resolver->arena, &column, sizeof column));
    LIST_PUSH(resolver->arena, &item->names, written);
}

static void rename_columns(Resolver *resolver, FromItem *item, NameList names) {
    for (int i = 0; i < names.count; i++) {
        const char *name = names.items[i].text;
        if (i < item->columns.count)
            item->columns.items[i]->name = item->names.items[i] = name;
        else if (resolver->mode == RESOLVE_ALL && !item->table)
            add_column(resolver, item, (FromColumn){name}, name);
    }
}

static void derive_columns(Resolver *resolver, FromItem *item) {
    const FromItem *first = item->inner.count > 0 ? &item->inner.items[0]->result : NULL;
    item->opaque = !first || first->opaque;
    for (int i = 0; first && i < first->columns.count; i++)
        add_column(resolver, item, *first->columns.items[i], first->names.items[i]);
}

static void resolve_definition(Resolver *resolver, Definition *definition, int depth) {
    if (definition->state != UNRESOLVED || !definition->syntax.query)
        return;
    definition->state = RESOLVING;
    definition->context.depth = depth;
    resolve_query(resolver, definition->context, definition->syntax.query, &definition->selects);
    definition->state = RESOLVED;
}

static Definition *find_definition(const Resolver *resolver, Definition *list, const char *name) {
    while (list && !catalog_same_name(resolver->catalog, list->syntax.name.text, name))
        list = list->next;
    return list;
}

static Definition *find_view(Resolver *resolver, const char *name) {
    const Catalog *catalog = resolver->catalog;
    const DdlStatement *view = catalog_find_view(catalog, name);
    Definition *definition = find_definition(resolver, resolver->views, name);
    if (definition || !view)
        return definition;
    const AstStatement *body = parse_statement(resolver->arena, catalog->dialect, catalog->source,
                                               view->body, &(Error){0});
    definition = ARENA_NEW(resolver->arena, Definition);
    *definition = (Definition){{view->name, view->view_columns, body ? body->query : NULL},
                               {catalog->source},
                               .next = resolver->views};
    return resolver->views = definition;
}

/* A CTE hides a table, and a table a view. */
static void resolve_named(Resolver *resolver, Context context, FromItem *item) {
    const char *qualifier = item->from->qualifier.text;
    const char *name = item->from->table.text;
    bool all = resolver->mode == RESOLVE_ALL;
    Definition *cte = qualifier ? NULL : find_definition(resolver, context.ctes, name);
    const CatalogTable *table = cte ? NULL : catalog_find_table(resolver->catalog, qualifier, name);
    Definition *definition = cte || table ? cte : find_view(resolver, name);
    if (table && (all || !table->unmodelled)) {
        LIST_FOREACH (column, table->columns)
            add_column(resolver, item, (FromColumn){column->name}, column->name);
        item->table = item->opaque ? NULL : table;
    } else if (definition) {
        /* The parser bounds the depth of one query, but not that of a chain of definitions. */
        if ((all || !cte) && context.depth < LIMIT_PLAN_DEPTH)
            resolve_definition(resolver, definition, context.depth);
        if (all || definition->state == RESOLVED)
            item->inner = definition->selects;
        *(cte ? &item->query : &item->view) = definition->syntax.query;
        derive_columns(resolver, item);
        rename_columns(resolver, item, definition->syntax.columns);
    } else {
        item->opaque = true;
    }
}

/* `context` is that around the SELECT: a subquery sees its neighbours only with LATERAL. */
static void resolve_from(Resolver *resolver, Context context, SelectScope *scope,
                         const AstFrom *from) {
    context.depth++;
    if (from->kind == FROM_JOIN) {
        resolve_from(resolver, context, scope, from->left);
        resolve_from(resolver, context, scope, from->right);
        return;
    }
    Name name = from->alias.text ? from->alias : from->table;
    FromItem *item =
        ARENA_MAKE(resolver->arena, FromItem, from, scope, name.text,
                   name.text ? print_span(resolver->arena, context.source, name.span) : NULL,
                   .query = from->query);
    if (from->kind == FROM_TABLE) {
        resolve_named(resolver, context, item);
    } else if (from->kind == FROM_CALL) {
        item->opaque = true;
    } else {
        context.scope = from->lateral ? scope : context.scope;
        resolve_query(resolver, context, from->query, &item->inner);
        derive_columns(resolver, item);
    }
    rename_columns(resolver, item, from->column_aliases);
    LIST_PUSH(resolver->arena, &scope->items, item);
}

static void add_starred(Resolver *resolver, SelectScope *scope, const AstExpr *star) {
    FromItem *result = &scope->result;
    LIST_FOREACH (item, scope->items) {
        result->opaque = result->opaque || (*item)->opaque || !has_room(resolver, result);
        if (!is_called(*item, star->table.text) || !has_room(resolver, result))
            continue;
        for (int i = 0; i < (*item)->columns.count; i++) {
            const FromColumn *origin = (*item)->columns.items[i];
            add_column(resolver, result, (FromColumn){origin->name, .origin = origin},
                       (*item)->names.items[i]);
        }
    }
}

static void add_output(Resolver *resolver, const Source *source, SelectScope *scope,
                       const AstItem *item) {
    const AstExpr *expr = item->expr;
    Referent referent = scope_resolve(scope, expr, ALIASES_UNSEEN);
    const FromColumn *origin = referent.uncertain ? NULL : referent.column;
    const char *written = item->alias.text ?: expr->kind == AST_COLUMN ? expr->name.text : "";
    const char *name = origin && !item->alias.text ? origin->name
                       : *written                  ? written
                                  : print_span(resolver->arena, source, expr->span);
    add_column(resolver, &scope->result, (FromColumn){name, .definition = expr, .origin = origin},
               written);
}

/* The row that an upsert proposes is one more of its table, under a name of its own. */
static void resolve_written(Resolver *resolver, Context context, SelectScope *scope,
                            const AstWrite *write) {
    if (write->action.source)
        resolve_query(resolver, context, write->action.source, &(SelectScopeList){0});
    resolve_from(resolver, context, scope, write->target);
    if (write->others)
        resolve_from(resolver, context, scope, write->others);
    if (write->action.kind != WRITE_INSERT || write->branches.count == 0)
        return;
    resolve_from(resolver, context, scope, write->target);
    FromItem *proposed = (FromItem *)scope->items.items[scope->items.count - 1];
    proposed->name = proposed->label = write->row_alias.text
                                           ?: dialect_has(resolver->catalog->dialect, MYSQL)
                                              ? PROPOSED_ROW
                                              : "excluded";
    proposed->is_proposed = true;
}

static const SelectScope *resolve_select(Resolver *resolver, Context context,
                                         const AstQuery *query) {
    const AstSelect *select = &query->select;
    const SelectScope *outer = context.scope;
    SelectScope *scope = ARENA_NEW(resolver->arena, SelectScope);
    *scope = (SelectScope){resolver->catalog,
                           query,
                           .result.scope = scope,
                           .outer = outer,
                           .outer_items = outer ? outer->items.count : 0,
                           .depth = outer ? outer->depth + 1 : 0,
                           .is_in_view = context.source != resolver->source};
    if (context.source == resolver->source || resolver->mode == RESOLVE_TRACEABLE)
        LIST_PUSH(resolver->arena, &resolver->scopes, scope);
    if (select->from)
        resolve_from(resolver, context, scope, select->from);
    if (query->write)
        resolve_written(resolver, context, scope, query->write);
    LIST_FOREACH (item, select->items) {
        if (item->expr->kind == AST_STAR)
            add_starred(resolver, scope, item->expr);
        else
            add_output(resolver, context.source, scope, item);
    }
    return scope;
}

/* Returns the CTEs that the query's body sees. Each sees the earlier ones, or if recursive all. */
static Definition *resolve_ctes(Resolver *resolver, Context context, const AstQuery *query) {
    bool mutual =
        query->recursive || dialect_has(resolver->catalog->dialect, CTES_ALWAYS_RECURSIVE);
    int count = query->ctes.count;
    Definition *ctes = ARENA_ARRAY(resolver->arena, Definition, count);
    for (int i = 0; i < count; i++) {
        ctes[i] = (Definition){query->ctes.items[i], context, .next = context.ctes};
        ctes[i].context.ctes = mutual ? &ctes[count - 1] : context.ctes;
        context.ctes = &ctes[i];
    }
    for (int i = 0; i < count; i++)
        resolve_definition(resolver, &ctes[i], context.depth);
    return context.ctes;
}

/* Adds to `selects` those that give the query's rows. */
static void resolve_query(Resolver *resolver, Context context, const AstQuery *query,
                          SelectScopeList *selects) {
    context.depth++;
    context.ctes = resolve_ctes(resolver, context, query);
    if (query->left)
        resolve_query(resolver, context, query->left, selects);
    if (query->right)
        resolve_query(resolver, context, query->right, selects);
    if (query->kind == QUERY_SELECT || query->kind == QUERY_WRITE) {
        context.scope = resolve_select(resolver, context, query);
        LIST_PUSH(resolver->arena, selects, context.scope);
    }
    /* The queries inside it have taken their subqueries, so the rest are its own, in any clause. */
    LIST_FOREACH (expr, resolver->subqueries)
        if (*expr && context.source == resolver->source &&
            span_contains(query->span, (*expr)->query->span))
            resolve_query(resolver, context, g_steal_pointer(expr)->query, &(SelectScopeList){0});
}

static int compare_starts(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return (*(AstExpr *const *)a)->query->span.start - (*(AstExpr *const *)b)->query->span.start;
}

SelectScopeList resolve_names(Arena *arena, const Catalog *catalog, const AstStatement *syntax,
                              ResolveMode mode) {
    Resolver resolver = {arena, catalog, syntax->source, mode};
    LIST_FOREACH (expr, syntax->exprs)
        if ((*expr)->query)
            LIST_PUSH(arena, &resolver.subqueries, *expr);
    LIST_SORT_WITH(resolver.subqueries, compare_starts, NULL);
    LIST_FOREACH (query, syntax->earlier)
        resolve_query(&resolver, (Context){syntax->source}, *query, &(SelectScopeList){0});
    resolve_query(&resolver, (Context){syntax->source}, syntax->query, &(SelectScopeList){0});
    return resolver.scopes;
}
