/* What a column name means: a column of this query or an outer one, an alias, or something else. */
#include "base/language.h"
#include "base/spelling.h"
#include "base/words.h"
#include "sql/plan/binder.h"

int scope_find(const Binder *binder, Scope scope, const char *table, const char *name,
               ScopeColumn **found) {
    int matches = 0;
    LIST_FOREACH (column, scope) {
        bool reachable = table ? column->table && catalog_same_name(binder->schema->catalog,
                                                                    column->table, table)
                               : !column->hidden;
        if (reachable && catalog_same_name(binder->schema->catalog, column->name, name) &&
            matches++ == 0)
            *found = column;
    }
    return matches;
}

static int find_item(const Binder *binder, const SelectBlock *block, const AstExpr *name,
                     bool aliased) {
    if (name->kind != AST_COLUMN || name->table.text)
        return -1;
    for (int i = 0; i < block->items.count; i++) {
        const SelectItem *item = &block->items.items[i];
        if ((item->aliased || !aliased) &&
            catalog_same_name(binder->schema->catalog, item->name, name->name.text))
            return i;
    }
    return -1;
}

static bool is_text_in_double_quotes(const Binder *binder, const AstExpr *name) {
    return name->kind == AST_COLUMN && !name->table.text && name->name.quote == '"' &&
           dialect_has(binder->dialect, DOUBLE_QUOTES_ARE_TEXT) &&
           binder->source != binder->schema->catalog->source;
}

int block_find_item(const Binder *binder, const AstExpr *name) {
    if (is_text_in_double_quotes(binder, name))
        return -1;
    int aliased = find_item(binder, binder->block, name, true);
    return aliased >= 0 ? aliased : find_item(binder, binder->block, name, false);
}

/* The table's column that an item shows, or NULL if it is computed. */
static const Expr *item_column(const Binder *binder, const SelectItem *item) {
    const AstExpr *syntax = item->syntax;
    ScopeColumn *column = NULL;
    if (syntax && syntax->kind == AST_COLUMN)
        scope_find(binder, binder->block->scope, syntax->table.text, syntax->name.text, &column);
    return column ? column->value : item->starred;
}

void refuse_ambiguous_item(Binder *binder, const AstExpr *name, int index) {
    const SelectItem *meant = &binder->block->items.items[index];
    if (!binder_heeds(binder, ON_POSTGRES | ON_MYSQL))
        return;
    const Expr *column = item_column(binder, meant);
    LIST_FOREACH (item, binder->block->items) {
        if (item == meant || !catalog_same_name(binder->schema->catalog, item->name, meant->name))
            continue;
        const Expr *rival = item_column(binder, item);
        if (column && rival ? expr_equal(column, rival)
                            : !column && !rival && spelt_alike(binder, item->syntax, meant->syntax))
            continue;
        /* MySQL takes the first that is computed. */
        if ((column && rival) || binder_heeds(binder, ON_POSTGRES))
            binder_fail(binder, ERROR_AMBIGUOUS_COLUMN, name->span,
                        _("`%s` could be more than one column of the result"), name->name.text);
        else if (column)
            binder_fail(binder, ERROR_UNMODELLED, name->span,
                        _("two columns of the result are called `%s`, which is not modelled here"),
                        name->name.text);
    }
}

void refuse_shadowed(Binder *binder, const AstExpr *key) {
    const SelectBlock *block = binder->block;
    int index =
        dialect_has(binder->dialect, ALIAS_MAY_SHADOW_KEY) ? block_find_item(binder, key) : -1;
    const AstExpr *aliased = index >= 0 ? block->items.items[index].syntax : NULL;
    ScopeColumn *column = NULL;
    if (aliased && scope_find(binder, block->scope, NULL, key->name.text, &column) > 0 &&
        !(aliased->kind == AST_COLUMN &&
          catalog_same_name(binder->schema->catalog, aliased->name.text, key->name.text)))
        binder_fail(binder, ERROR_UNMODELLED, key->span,
                    _("`%s` is a column to MySQL and an alias to MariaDB, which is not modelled"),
                    key->name.text);
}

Expr *bind_item(Binder *binder, const SelectItem *item) {
    SelectBlock *block = binder->block;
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

static bool sees_aliases(const Binder *binder, const SelectBlock *block) {
    if (block->in_alias)
        return false;
    switch (block->clause) {
    case CLAUSE_FROM:
    case CLAUSE_WHERE:
        return dialect_has(binder->dialect, ALIASES_IN_WHERE);
    case CLAUSE_SELECT:
        return block->in_window && dialect_has(binder->dialect, HAVING_PREFERS_ALIASES);
    default:
        return dialect_has(binder->dialect, ALIASES_IN_EXPRESSIONS);
    }
}

/* In MySQL's HAVING an output column hides a table's, unless the query groups by that one. */
static bool prefers_item(const Binder *binder, const SelectBlock *block, const AstExpr *name) {
    if (!dialect_has(binder->dialect, HAVING_PREFERS_ALIASES) || block->clause != CLAUSE_HAVING ||
        block->in_aggregate)
        return false;
    ScopeColumn *column = NULL;
    return scope_find(binder, block->scope, NULL, name->name.text, &column) != 1 ||
           find_group_key(block->aggregate, column->value) < 0;
}

/* MySQL's HAVING sees only the columns that its query shows, groups by or aggregates. */
static bool is_out_of_sight(const Binder *binder, const SelectBlock *block, const Expr *column) {
    if (!dialect_has(binder->dialect, HAVING_PREFERS_ALIASES) || block->clause != CLAUSE_HAVING ||
        block->in_aggregate || block->in_alias || find_group_key(block->aggregate, column) >= 0)
        return false;
    return !LIST_ANY(shown, block->shown, expr_equal(*shown, column));
}

/* Whether HAVING sees a column that a USING may have merged with this one. */
static bool sees_namesake(const Binder *binder, const SelectBlock *block,
                          const ScopeColumn *column) {
    return LIST_ANY(other, block->scope,
                    catalog_same_name(binder->schema->catalog, other->name, column->name) &&
                        (other->hidden || !other->table) &&
                        !is_out_of_sight(binder, block, other->value));
}

void check_table_name(Binder *binder, const AstExpr *name, const ScopeColumn *column) {
    if (!name->table.text)
        return;
    restrict_case(binder, name->table, column->table);
    if (!name->qualifier.text)
        return;
    const AstFrom *from = column->from;
    const Rel *origin = column->value->origin;
    if (from->alias.text)
        binder_restrict(binder, name->qualifier.span, ON_MYSQL,
                        N_("takes no schema before an alias"), NULL);
    check_qualifier(binder, name->qualifier,
                    from->qualifier.text
                        ?: origin && origin->table ? origin->table->definition->qualifier
                                                   : NULL);
}

static Expr *bind_outwards(Binder *binder, SelectBlock *block, const AstExpr *name);

/* NULL if the name means nothing in this block. */
static Expr *bind_in_block(Binder *binder, SelectBlock *block, const AstExpr *name) {
    ScopeColumn *column = NULL;
    int matches = scope_find(binder, block->scope, name->table.text, name->name.text, &column);
    int item = sees_aliases(binder, block) ? find_item(binder, block, name, true) : -1;
    if (item < 0 && matches > 1 && block->clause > CLAUSE_WHERE && sees_aliases(binder, block))
        item = find_item(binder, block, name, false);

    if (item >= 0 && (matches != 1 || prefers_item(binder, block, name))) {
        if (block->in_window && block->clause == CLAUSE_SELECT)
            binder_restrict(binder, name->span, ON_MARIADB, N_("takes no alias in a window"),
                            N_("repeat its expression"));
        if (block == binder->block)
            refuse_ambiguous_item(binder, name, item);
        SelectBlock *inner = binder->block;
        binder->block = block;
        Expr *expr = bind_item(binder, &block->items.items[item]);
        binder->block = inner;
        return expr;
    }
    if (matches == 0)
        return NULL;
    if (is_out_of_sight(binder, block, column->value)) {
        Expr *outer = bind_outwards(binder, block->outer, name);
        if (outer)
            return outer;
        if (block == binder->block && !sees_namesake(binder, block, column))
            binder_restrict(binder, name->span, ON_NONE,
                            N_("lets HAVING read only what is selected, grouped or aggregated"),
                            NULL);
    }
    check_table_name(binder, name, column);
    if (column->unmodelled)
        binder_fail(binder, ERROR_UNMODELLED, name->span, _("this column is not modelled"));
    if (matches > 1 && !binder_failed(binder)) {
        binder_fail(binder, ERROR_AMBIGUOUS_COLUMN, name->span,
                    _("`%s` could be more than one column"), name->name.text);
        if (column->table && !name->table.text)
            error_hint(binder->error, _("name its table, as in `%s.%s`"), column->table,
                       column->name);
    }
    block->references++;
    return expr_copy(binder->schema, column->value);
}

static Expr *bind_outwards(Binder *binder, SelectBlock *block, const AstExpr *name) {
    Expr *expr = NULL;
    bool hidden = false;
    for (; block && !expr; block = block->outer) {
        expr = bind_in_block(binder, block, name);
        if (expr && hidden)
            binder_restrict(binder, name->span, ON_MYSQL,
                            N_("looks for this only in the nearest table of that name"), NULL);
        hidden |= !expr && name->table.text &&
                  LIST_ANY(column, block->scope, g_strcmp0(column->table, name->table.text) == 0);
    }
    return expr;
}

static Expr *fail_unknown(Binder *binder, const AstExpr *name) {
    Spelling column_spelling = {.written = name->name.text};
    Spelling table_spelling = {.written = name->table.text};
    const ScopeColumn *elsewhere = NULL;
    bool table_exists = false;
    for (const SelectBlock *block = binder->block; block; block = block->outer) {
        LIST_FOREACH (column, block->scope) {
            bool qualified = name->table.text && column->table;
            bool same_table = qualified && catalog_same_name(binder->schema->catalog, column->table,
                                                             name->table.text);
            table_exists = table_exists || same_table;
            if (qualified)
                spelling_offer(&table_spelling, column->table);
            if (same_table || !name->table.text)
                spelling_offer(&column_spelling, column->name);
            else if (qualified &&
                     catalog_same_name(binder->schema->catalog, column->name, name->name.text))
                elsewhere = column;
        }
    }
    if (name->table.text && !table_exists)
        binder_fail(binder, ERROR_NO_COLUMN, name->table.span, _("no table here is called `%s`"),
                    name->table.text);
    else if (name->table.text)
        binder_fail(binder, ERROR_NO_COLUMN, name->name.span, _("no column `%s` in %s"),
                    name->name.text, name->table.text);
    else
        binder_fail(binder, ERROR_NO_COLUMN, name->name.span, _("no column `%s`"), name->name.text);

    if (column_spelling.best)
        error_hint(binder->error, _("did you mean `%s`?"), column_spelling.best);
    else if (table_spelling.best && !table_exists)
        error_hint(binder->error, _("did you mean `%s`?"), table_spelling.best);
    else if (elsewhere)
        error_hint(binder->error, _("did you mean `%s.%s`?"), elsewhere->table, elsewhere->name);
    else if (binder->block && find_item(binder, binder->block, name, true) >= 0)
        error_hint(binder->error, _("an alias cannot be used here; repeat its expression"));
    return expr_constant(binder->schema, value_null());
}

static Expr *text_of(Binder *binder, const AstExpr *name) {
    Expr *text = expr_constant(binder->schema, value_text(name->name.text));
    text->adaptable = true;
    return text;
}

/* What a name that is no column may be to a server, or NULL. */
static const char *other_meaning(const Binder *binder, const AstExpr *name) {
    static const struct {
        unsigned dialects;
        const char *names;
    } SYSTEM_COLUMNS[] = {
        {POSTGRES, "ctid tableoid xmin xmax cmin cmax"},
        {MYSQL, "_rowid row_start row_end"},
    };
    const Dialect *dialect = binder->dialect;
    const char *text = name->name.text;
    if (TABLE_FIND(each, SYSTEM_COLUMNS,
                   dialect_has(dialect, each->dialects) && keyword_in(text, each->names)))
        return _("a system column");
    for (const SelectBlock *block = binder->block; block; block = block->outer) {
        if (dialect_has(dialect, TABLES_ARE_VALUES) && !name->table.text &&
            LIST_ANY(column, block->scope, g_strcmp0(column->table, text) == 0))
            return _("a whole row as a value");
        if (dialect_has(dialect, ALIASES_IN_SUBQUERIES) && block != binder->block &&
            block->clause > CLAUSE_WHERE && find_item(binder, block, name, true) >= 0)
            return _("an alias in a subquery of its own select list");
    }
    return NULL;
}

Expr *bind_name(Binder *binder, const AstExpr *name) {
    if (is_text_in_double_quotes(binder, name))
        return text_of(binder, name);
    bool is_truth =
        !name->table.text && !name->name.quote && keyword_in(name->name.text, "true false");
    Expr *column = is_truth && dialect_has(binder->dialect, TRUTHS_ARE_RESERVED)
                       ? NULL
                       : bind_outwards(binder, binder->block, name);
    if (column)
        return column;
    if (!name->table.text && name->name.quote == '"' &&
        dialect_has(binder->dialect, QUOTED_NAME_MAY_BE_TEXT))
        return text_of(binder, name);
    if (is_truth || binder_failed(binder))
        return expr_boolean(binder->schema, keyword_in(name->name.text, "true"));
    Scope row = bind_whole_row(binder, name, &(const SelectBlock *){NULL});
    if (row_is_scalar(row))
        return (Expr *)row.items[0].value;
    const char *meaning = other_meaning(binder, name);
    return meaning
               ? binder_fail(binder, ERROR_UNMODELLED, name->span, _("%s is not modelled"), meaning)
               : fail_unknown(binder, name);
}
