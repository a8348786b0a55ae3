/* What a column name means: a column of this query or an outer one, an alias, or something else. */
#include "base/spelling.h"
#include "plan/binder.h"

int scope_find(const Binder *binder, Scope scope, const char *table, const char *name,
               ScopeColumn **found) {
    int matches = 0;
    LIST_FOREACH (column, scope) {
        bool reachable =
            table ? column->table && schema_same_name(binder->schema, column->table, table)
                  : !column->hidden;
        if (reachable && schema_same_name(binder->schema, column->name, name) && matches++ == 0)
            *found = column;
    }
    return matches;
}

static int find_item(const Binder *binder, const Block *block, const AstExpr *name, bool aliased) {
    if (name->kind != AST_COLUMN || name->table.text)
        return -1;
    for (int i = 0; i < block->items.count; i++) {
        const Item *item = &block->items.items[i];
        if ((item->aliased || !aliased) &&
            schema_same_name(binder->schema, item->name, name->name.text))
            return i;
    }
    return -1;
}

static bool is_text_in_double_quotes(const Binder *binder, const AstExpr *name) {
    return name->kind == AST_COLUMN && !name->table.text && name->name.quote == '"' &&
           binder->dialect->double_quotes_are_text && binder->source != binder->schema->source;
}

int block_find_item(const Binder *binder, const AstExpr *name) {
    if (is_text_in_double_quotes(binder, name))
        return -1;
    int aliased = find_item(binder, binder->block, name, true);
    return aliased >= 0 ? aliased : find_item(binder, binder->block, name, false);
}

void refuse_shadowed(Binder *binder, const AstExpr *key) {
    const Block *block = binder->block;
    int index = binder->dialect->id == MYSQL ? block_find_item(binder, key) : -1;
    const AstExpr *aliased = index >= 0 ? block->items.items[index].syntax : NULL;
    ScopeColumn *column = NULL;
    if (aliased && scope_find(binder, block->scope, NULL, key->name.text, &column) > 0 &&
        !(aliased->kind == AST_COLUMN &&
          schema_same_name(binder->schema, aliased->name.text, key->name.text)))
        binder_fail(binder, ERROR_UNMODELLED, key->span,
                    "`%s` is a column to MySQL and an alias to MariaDB, which is not modelled",
                    key->name.text);
}

Expr *bind_item(Binder *binder, const Item *item) {
    Block *block = binder->block;
    if (item->starred)
        return expr_copy(binder->schema, item->starred);
    if (item->key && block->clause == CLAUSE_SELECT && !block->in_window)
        return expr_copy(binder->schema, item->key);
    bool was_in_alias = block->in_alias;
    block->in_alias = true;
    Expr *expr = bind_expr(binder, item->syntax);
    block->in_alias = was_in_alias;
    return expr;
}

static bool sees_aliases(const Binder *binder, const Block *block) {
    if (block->in_alias)
        return false;
    switch (block->clause) {
    case CLAUSE_FROM:
    case CLAUSE_WHERE:
        return binder->dialect->aliases_in_where;
    case CLAUSE_SELECT:
        return block->in_window && binder->dialect->having_prefers_aliases;
    default:
        return binder->dialect->aliases_in_expressions;
    }
}

/* In MySQL's HAVING an output column hides a table's, unless the query groups by that one. */
static bool prefers_item(const Binder *binder, const Block *block, const AstExpr *name) {
    if (!binder->dialect->having_prefers_aliases || block->clause != CLAUSE_HAVING ||
        block->in_aggregate)
        return false;
    ScopeColumn *column = NULL;
    if (scope_find(binder, block->scope, NULL, name->name.text, &column) != 1)
        return true;
    LIST_FOREACH (key, block->aggregate->exprs)
        if (expr_equal(*key, column->value))
            return false;
    return true;
}

/* MySQL's HAVING sees only the columns that its query shows, groups by or aggregates. */
static bool is_out_of_sight(const Binder *binder, const Block *block, const Expr *column) {
    if (!binder->dialect->having_prefers_aliases || block->clause != CLAUSE_HAVING ||
        block->in_aggregate || block->in_alias || find_group_key(block->aggregate, column) >= 0)
        return false;
    LIST_FOREACH (shown, block->shown)
        if (expr_equal(*shown, column))
            return false;
    return true;
}

static Expr *bind_outwards(Binder *binder, Block *block, const AstExpr *name);

/* NULL if the name means nothing in this block. */
static Expr *bind_in_block(Binder *binder, Block *block, const AstExpr *name) {
    ScopeColumn *column = NULL;
    int matches = scope_find(binder, block->scope, name->table.text, name->name.text, &column);
    int item = sees_aliases(binder, block) ? find_item(binder, block, name, true) : -1;
    if (item < 0 && matches > 1 && block->clause > CLAUSE_WHERE && sees_aliases(binder, block))
        item = find_item(binder, block, name, false);

    if (item >= 0 && (matches != 1 || prefers_item(binder, block, name))) {
        Block *inner = binder->block;
        binder->block = block;
        Expr *expr = bind_item(binder, &block->items.items[item]);
        binder->block = inner;
        return expr;
    }
    if (matches == 0)
        return NULL;
    Expr *outer = is_out_of_sight(binder, block, column->value)
                      ? bind_outwards(binder, block->outer, name)
                      : NULL;
    if (outer)
        return outer;
    if (matches > 1 && !binder_failed(binder)) {
        binder_fail(binder, ERROR_INPUT, name->span, "`%s` could be more than one column",
                    name->name.text);
        if (column->table && !name->table.text)
            error_hint(binder->error, "name its table, as in `%s.%s`", column->table, column->name);
    }
    block->references++;
    return expr_copy(binder->schema, column->value);
}

static Expr *bind_outwards(Binder *binder, Block *block, const AstExpr *name) {
    Expr *expr = NULL;
    for (; block && !expr; block = block->outer)
        expr = bind_in_block(binder, block, name);
    return expr;
}

static Expr *fail_unknown(Binder *binder, const AstExpr *name) {
    Spelling column_spelling = {.written = name->name.text};
    Spelling table_spelling = {.written = name->table.text};
    const ScopeColumn *elsewhere = NULL;
    bool table_exists = false;
    for (const Block *block = binder->block; block; block = block->outer) {
        LIST_FOREACH (column, block->scope) {
            bool qualified = name->table.text && column->table;
            bool same_table =
                qualified && schema_same_name(binder->schema, column->table, name->table.text);
            table_exists = table_exists || same_table;
            if (qualified)
                spelling_offer(&table_spelling, column->table);
            if (same_table || !name->table.text)
                spelling_offer(&column_spelling, column->name);
            else if (qualified && schema_same_name(binder->schema, column->name, name->name.text))
                elsewhere = column;
        }
    }
    binder->name_missing = true;
    if (name->table.text && !table_exists)
        binder_fail(binder, ERROR_INPUT, name->table.span, "no table here is called `%s`",
                    name->table.text);
    else
        binder_fail(binder, ERROR_INPUT, name->name.span, "no column `%s`%s%s", name->name.text,
                    name->table.text ? " in " : "", name->table.text ? name->table.text : "");

    if (column_spelling.best)
        error_hint(binder->error, "did you mean `%s`?", column_spelling.best);
    else if (table_spelling.best && !table_exists)
        error_hint(binder->error, "did you mean `%s`?", table_spelling.best);
    else if (elsewhere)
        error_hint(binder->error, "did you mean `%s.%s`?", elsewhere->table, elsewhere->name);
    else if (binder->block && find_item(binder, binder->block, name, true) >= 0)
        error_hint(binder->error, "an alias cannot be used here; repeat its expression");
    return expr_constant(binder->schema, value_null());
}

static Expr *text_of(Binder *binder, const AstExpr *name) {
    Expr *text = expr_constant(binder->schema, value_text(name->name.text));
    text->adaptable = true;
    return text;
}

Expr *bind_name(Binder *binder, const AstExpr *name) {
    if (is_text_in_double_quotes(binder, name))
        return text_of(binder, name);
    Expr *column = bind_outwards(binder, binder->block, name);
    if (column)
        return column;
    if (!name->table.text && name->name.quote == '"' && binder->dialect->quoted_name_may_be_text)
        return text_of(binder, name);
    bool is_true = g_ascii_strcasecmp(name->name.text, "true") == 0;
    if (!name->table.text && !name->name.quote &&
        (is_true || g_ascii_strcasecmp(name->name.text, "false") == 0))
        return expr_boolean(binder->schema, is_true);
    return binder_failed(binder) ? expr_boolean(binder->schema, false) : fail_unknown(binder, name);
}
