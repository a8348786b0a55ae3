/* One SELECT, clause by clause, with its ORDER BY and LIMIT. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/plan/walk.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/print.h"

#include <assert.h>
#include <stdlib.h>

/* The name that PostgreSQL finds for a column, or NULL if it finds none or only a weak one. */
static const char *figure_name(const AstExpr *expr) {
    const AstSelect *select = expr->query ? &expr->query->select : NULL;
    switch (expr->kind) {
    case AST_COLUMN:
        return expr->name.text;
    case AST_CALL:
        return strcmp(expr->name.text, "op subscript") == 0 ||
                       strcmp(expr->name.text, "op slice") == 0
                   ? figure_name(expr->args.items[0])
                   : function_spoken_name(expr->name.text);
    case AST_ARRAY:
        return "array";
    case AST_INTERVAL:
        return "interval";
    case AST_BINARY:
        return strcmp(expr->text, "AT TIME ZONE") == 0 ? "timezone" : NULL;
    case AST_CAST:
    case AST_COLLATE:
        return figure_name(expr->args.items[0]);
    case AST_CASE:
        return expr->args.count % 2 ? figure_name(expr->args.items[expr->args.count - 1]) : NULL;
    case AST_EXISTS:
        return "exists";
    case AST_SUBQUERY:
        return !select || !select->items.count
                   ? NULL
                   : select->items.items[0].alias.text ?: figure_name(select->items.items[0].expr);
    default:
        return NULL;
    }
}

static const char *item_name(Binder *binder, const AstItem *item) {
    const AstExpr *expr = item->expr;
    if (item->alias.text)
        return item->alias.text;
    if (expr->kind == AST_COLUMN)
        return expr->name.text;
    if (dialect_has(binder->dialect, CALLS_AND_CASTS_NAME_COLUMNS) && figure_name(expr))
        return figure_name(expr);
    if (dialect_has(binder->dialect, CALLS_AND_CASTS_NAME_COLUMNS) && expr->kind == AST_CAST)
        return expr->type->name;
    if (expr->kind == AST_STRING && dialect_has(binder->dialect, STRINGS_NAME_COLUMNS))
        return expr->text;
    return print_span(binder->arena, binder->source, item->expr->span);
}

static void expand_star(Binder *binder, const AstExpr *star) {
    SelectBlock *block = binder->block;
    const char *table = star->table.text;
    int before = block->items.count;
    if (block->has_nested_using && dialect_has(binder->dialect, NESTED_USING_REORDERS_STAR))
        binder_fail(binder, ERROR_UNMODELLED, star->span,
                    _("`*` over a bracketed join with USING or NATURAL is not modelled"));
    LIST_FOREACH (column, block->scope) {
        if (table ? !column->table ||
                        !catalog_same_name(binder->schema->catalog, column->table, table)
                  : column->hidden)
            continue;
        if (expr_is_invisible(column->value))
            continue;
        check_table_name(binder, star, column);
        if (column->unmodelled)
            binder_fail(binder, ERROR_UNMODELLED, star->span, _("the column `%s` is not modelled"),
                        column->name);
        ScopeColumn *shown = column;
        if (column->yields)
            scope_find(binder, block->scope, NULL, column->name, &shown);
        Expr *value = binder_place(binder, expr_copy(binder->schema, shown->value), star->span);
        LIST_PUSH(binder->arena, &block->items, (SelectItem){column->name, .starred = value});
    }
    if (block->items.count == before && table)
        binder_fail(binder, ERROR_NO_COLUMN, star->table.span, _("no table here is called `%s`"),
                    table);
    else if (block->items.count == before)
        binder_fail(binder, ERROR_NO_COLUMN, star->span, _("`*` needs a FROM"));
}

static void list_items(Binder *binder) {
    SelectBlock *block = binder->block;
    LIST_FOREACH (item, block->syntax->items) {
        if (item->expr->kind == AST_STAR)
            expand_star(binder, item->expr);
        else
            LIST_PUSH(binder->arena, &block->items,
                      (SelectItem){item_name(binder, item), item->expr,
                                   .aliased = item->alias.text != NULL});
        if (!binder_allows(binder, block->items.count, LIMIT_COLUMNS, N_("columns"),
                           item->expr->span))
            return;
    }
}

int bind_ordinal(Binder *binder, const AstExpr *term) {
    while (dialect_has(binder->dialect, PLUS_KEEPS_ORDINAL) && term->kind == AST_UNARY &&
           term->text[0] == '+')
        term = term->args.items[0];
    if (!ast_is_digits(term))
        return -1;
    long number = strtol(term->text, NULL, 10);
    int count = binder->block->items.count;
    if (number >= 1 && number <= count)
        return (int)number - 1;
    binder_fail(binder, ERROR_NO_OUTPUT_COLUMN, term->span,
                _("there is no column %s: the query has %d"), term->text, count);
    return -1;
}

bool spelt_alike(const Binder *binder, const AstExpr *a, const AstExpr *b) {
    g_autoptr(Arena) scratch = arena_new();
    TokenList x = {0};
    TokenList y = {0};
    lex(scratch, binder->dialect, binder->source, a->span, &x, &(Error){0});
    lex(scratch, binder->dialect, binder->source, b->span, &y, &(Error){0});
    for (int i = 0; i < x.count && x.count == y.count; i++) {
        const Token *token = &x.items[i];
        if (token->kind != y.items[i].kind || strcmp(token->text, "?") == 0 ||
            !(token_is(token, y.items[i].text) || strcmp(token->text, y.items[i].text) == 0))
            return false;
    }
    return x.count == y.count;
}

int find_repeated_item(const Binder *binder, const AstExpr *term) {
    const SelectBlock *block = binder->block;
    if (dialect_has(binder->dialect, ALIASES_IN_EXPRESSIONS) || binder_failed(binder))
        return -1;
    const SelectItem *item = LIST_FIND(each, block->items,
                                       each->syntax && each->syntax->kind == term->kind &&
                                           spelt_alike(binder, each->syntax, term));
    return item ? (int)(item - block->items.items) : -1;
}

/* The output column that sorts or groups by this term; it is added, unseen, if there is none. */
static int place_term(Binder *binder, const AstExpr *term, ExprList *columns) {
    bool collates =
        term->kind == AST_COLLATE && dialect_has(binder->dialect, ALIASES_IN_EXPRESSIONS);
    const AstExpr *bare = collates ? term->args.items[0] : term;
    int index = bind_ordinal(binder, bare);
    if (index < 0)
        index = block_find_item(binder, bare);
    if (index >= 0 && bare->kind == AST_COLUMN)
        refuse_ambiguous_item(binder, bare, index);
    assert(index < columns->count);
    if (index >= 0 && bare == term)
        return index;

    Expr *expr =
        index >= 0 ? apply_collation(binder, expr_copy(binder->schema, columns->items[index]), term)
                   : bind_expr(binder, term);
    for (int i = 0; i < columns->count; i++)
        if (expr_equal(columns->items[i], expr) &&
            expr_sort_collation(columns->items[i]) == expr_sort_collation(expr))
            return i;
    const AstSelect *select = binder->block->syntax;
    index = select && select->distinct ? find_repeated_item(binder, term) : -1;
    if (index >= 0)
        return index;
    LIST_PUSH(binder->arena, columns, expr);
    binder_allows(binder, columns->count, LIMIT_COLUMNS, N_("columns and sort keys"), term->span);
    return columns->count - 1;
}

static IntList place_order(Binder *binder, AstOrder order, ExprList *columns) {
    IntList places = {0};
    binder->block->clause = CLAUSE_ORDER_BY;
    LIST_FOREACH (term, order)
        LIST_PUSH(binder->arena, &places, place_term(binder, term->expr, columns));
    return places;
}

static SortKeyList sort_keys(Binder *binder, AstOrder order, IntList places, ExprList columns) {
    SortKeyList keys = {0};
    for (int i = 0; i < places.count; i++)
        LIST_PUSH(binder->arena, &keys,
                  make_sort_key(binder, columns.items[places.items[i]], &order.items[i]));
    return keys;
}

Expr *bind_count(Binder *binder, const AstExpr *syntax) {
    if (!syntax)
        return NULL;
    SelectBlock *block = binder->block;
    binder->block = dialect_has(binder->dialect, LIMIT_SEES_OUTER_QUERY) ? block->outer : NULL;
    Expr *count = bind_expecting(binder, syntax, TYPE_INTEGER);
    binder->block = block;
    if (expr_free_columns(binder->arena, count).count)
        binder_fail(binder, ERROR_UNMODELLED, syntax->span,
                    _("a LIMIT or OFFSET that reads the outer query is not modelled"));
    else if (count->type.kind != TYPE_INTEGER)
        binder_fail(binder, ERROR_UNMODELLED, syntax->span,
                    _("a LIMIT or OFFSET that is not an integer is not modelled"));
    return count;
}

static Rel *finish_order(Binder *binder, const AstQuery *query, Rel *input, SortKeyList keys,
                         int width) {
    if (!keys.count && !query->limit && !query->offset && rel_output(input).count == width)
        return input;
    Rel *order = binder_place_rel(binder, make_order(binder->schema, input, width), query->span);
    order->order = keys;
    order->limit = bind_count(binder, query->limit);
    order->offset = bind_count(binder, query->offset);
    order->with_ties = query->with_ties;
    return order;
}

static Rel *make_distinct(Binder *binder, Rel *input, int width) {
    Rel *distinct = rel_attach(binder->schema, rel_new(binder->schema, REL_DISTINCT), input, NULL);
    ExprList columns = rel_output(input);
    for (int i = 0; i < columns.count; i++)
        LIST_PUSH(binder->arena, i < width ? &distinct->exprs : &distinct->bare, columns.items[i]);
    return binder_place_rel(binder, distinct, binder->block->syntax->keyword);
}

/* DISTINCT ON keeps the rows that ROW_NUMBER would call 1. */
static Rel *keep_first_of_each(Binder *binder, Rel *input, IntList partition, SortKeyList order) {
    Schema *schema = binder->schema;
    Rel *window = rel_attach(schema, rel_new(schema, REL_WINDOW), input, NULL);
    ExprList columns = rel_output(input);
    LIST_FOREACH (place, partition)
        LIST_PUSH(binder->arena, &window->exprs, columns.items[*place]);
    window->order = order;
    Expr *number = rel_add_aggregate(schema, window, (Aggregate){WINDOW_ROW_NUMBER}, TYPE_INTEGER);
    Expr *first = expr_compare(schema, COMPARE_EQUAL, number,
                               expr_constant(schema, value_integer(1)), COLLATION_BINARY);
    return rel_project(schema, rel_filter(schema, window, first), columns);
}

static bool has_only_inner_joins(const AstFrom *from) {
    return from->kind != FROM_JOIN ||
           (from->join == JOIN_INNER && !from->alias.text && has_only_inner_joins(from->left) &&
            from->right->kind != FROM_JOIN);
}

/* SQLite lets an ON see aliases and later tables. For inner joins that makes it a WHERE. */
static Rel *bind_from_leniently(Binder *binder, const AstFrom *from, Scope *scope) {
    bool may_retry = dialect_has(binder->dialect, ALIASES_IN_WHERE) && from->kind == FROM_JOIN &&
                     has_only_inner_joins(from) && !binder_failed(binder);
    Rel *rel = bind_from(binder, from, scope);
    if (!may_retry || binder->error->code != ERROR_NO_COLUMN)
        return rel;
    binder_forgive(binder);
    *scope = (Scope){0};
    binder->block->defers_on = true;
    return bind_from(binder, from, scope);
}

static Rel *bind_rows(Binder *binder) {
    SelectBlock *block = binder->block;
    const AstSelect *select = block->syntax;
    Scope scope = {0};
    Rel *rel =
        select->from ? bind_from_leniently(binder, select->from, &scope) : make_single_row(binder);
    block->scope = scope;
    list_items(binder);
    block->clause = CLAUSE_WHERE;
    Expr *where = NULL;
    LIST_FOREACH (on, block->deferred)
        where = expr_connect(binder->schema, EXPR_AND, where, bind_condition(binder, *on));
    if (select->where)
        where =
            expr_connect(binder->schema, EXPR_AND, where, bind_condition(binder, select->where));
    return rel_filter(binder->schema, rel, find_zero_dates_too(binder, where));
}

/* Puts the groups, HAVING, the windows and the series between the rows and the output columns. */
static Rel *attach_groups(Binder *binder, Rel *rel, Expr *having, ExprList columns) {
    SelectBlock *block = binder->block;
    Schema *schema = binder->schema;
    bool is_grouped = block->syntax->group_by.count || block->aggregate->aggregates.count ||
                      (having && !dialect_has(binder->dialect, ALLOWS_BARE_COLUMNS));
    if (is_grouped) {
        rel = rel_attach(schema, block->aggregate, rel, NULL);
        bind_above_groups(binder, columns);
        if (having)
            bind_above_groups(binder, list_of(binder, having, NULL));
        LIST_FOREACH (window, block->windows)
            bind_above_groups(binder, rel_expressions(binder->arena, *window));
        if (block->series)
            bind_above_groups(binder, block->series->exprs);
    }
    rel = rel_filter(schema, rel, having);
    LIST_FOREACH (window, block->windows)
        rel = rel_attach(schema, *window, rel, NULL);
    return block->series ? rel_join(schema, JOIN_INNER, rel, block->series, NULL) : rel;
}

BoundQuery bind_select(Binder *binder, const AstQuery *query) {
    const AstSelect *select = &query->select;
    SelectBlock block = {binder->block, select,
                         .aggregate = rel_new(binder->schema, REL_AGGREGATE)};
    binder_place_rel(binder, block.aggregate, query->span);
    binder->block = &block;
    ExprList peers = binder->peers;
    binder->peers = (ExprList){0};
    Rel *rel = bind_rows(binder);
    block.clause = CLAUSE_GROUP_BY;
    bind_group_by(binder);

    block.clause = CLAUSE_SELECT;
    block.takes_sets = !select->distinct_on.count;
    BoundQuery output = {0};
    ExprList columns = {0};
    LIST_FOREACH (item, block.items) {
        const Expr *peer = columns.count < peers.count ? peers.items[columns.count] : NULL;
        LIST_PUSH(binder->arena, &output.names, item->name);
        LIST_PUSH(binder->arena, &columns,
                  item->starred || item->key ? bind_item(binder, item)
                                             : bind_beside(binder, item->syntax, peer));
    }
    block.shown = columns;
    block.takes_sets = false;
    block.clause = CLAUSE_HAVING;
    Expr *having = select->having ? bind_condition(binder, select->having) : NULL;
    bool is_grouped = select->group_by.count || block.aggregate->aggregates.count;
    AstOrder order = spread_sorted_rows(binder, query->order);
    IntList order_places = place_order(binder, order, &columns);
    if (!is_grouped && block.aggregate->aggregates.count)
        binder_restrict(binder, block.aggregate->aggregates.items[0].span, ON_POSTGRES | ON_MARIADB,
                        N_("sorts by an aggregate only if the query has groups"), NULL);
    IntList distinct_places = {0};
    LIST_FOREACH (term, select->distinct_on)
        LIST_PUSH(binder->arena, &distinct_places, place_term(binder, *term, &columns));
    if (select->distinct || distinct_places.count > 0)
        restrict_distinct(binder, query, order_places, distinct_places);
    restrict_lock(binder, query);
    check_named_windows(binder);

    rel = rel_project(binder->schema, attach_groups(binder, rel, having, columns), columns);
    if (select->distinct)
        rel = make_distinct(binder, rel, block.items.count);
    if (distinct_places.count)
        rel = keep_first_of_each(binder, rel, distinct_places,
                                 sort_keys(binder, order, order_places, rel_output(rel)));
    SortKeyList keys = sort_keys(binder, order, order_places, rel_output(rel));
    output.rel = finish_order(binder, query, rel, keys, block.items.count);
    binder->block = block.outer;
    return binder_failed(binder) ? make_failed_output(binder) : output;
}

BoundQuery bind_items(Binder *binder, Rel *rows) {
    BoundQuery output = {0};
    ExprList columns = {0};
    list_items(binder);
    LIST_FOREACH (item, binder->block->items) {
        LIST_PUSH(binder->arena, &output.names, item->name);
        LIST_PUSH(binder->arena, &columns, bind_item(binder, item));
    }
    output.rel = rel_project(binder->schema, rows, columns);
    return output;
}

BoundQuery bind_outer_order(Binder *binder, const AstQuery *query, BoundQuery input) {
    if (binder_failed(binder) || (!query->order.count && !query->limit && !query->offset))
        return input;
    SelectBlock block = {binder->block};
    /* (SELECT ... ORDER BY x) LIMIT 1 is one query. */
    if (!query->order.count && input.rel->kind == REL_ORDER && !input.rel->limit &&
        !input.rel->offset) {
        binder->block = &block;
        input.rel =
            finish_order(binder, query, input.rel->input, input.rel->order, input.names.count);
        binder->block = block.outer;
        return input;
    }
    ExprList columns = {0};
    for (int i = 0; i < input.names.count; i++) {
        Expr *column = rel_output(input.rel).items[i];
        LIST_PUSH(binder->arena, &columns, column);
        LIST_PUSH(binder->arena, &block.scope, (ScopeColumn){NULL, input.names.items[i], column});
        LIST_PUSH(binder->arena, &block.items,
                  (SelectItem){input.names.items[i], .starred = column});
    }
    binder->block = &block;
    IntList places = place_order(binder, query->order, &columns);
    if (columns.count > input.names.count)
        input.rel = rel_project(binder->schema, input.rel, columns);
    SortKeyList keys = sort_keys(binder, query->order, places, rel_output(input.rel));
    input.rel = finish_order(binder, query, input.rel, keys, input.names.count);
    binder->block = block.outer;
    return input;
}
