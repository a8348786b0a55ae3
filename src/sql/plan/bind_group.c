/* GROUP BY, and what may be read above the groups. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/plan/walk.h"

#include <assert.h>

int find_group_key(const Rel *aggregate, const Expr *expr) {
    for (int i = 0; i < aggregate->exprs.count; i++)
        if (expr_equal(aggregate->exprs.items[i], expr))
            return i;
    return -1;
}

/* The item that a term of GROUP BY means by its position or its alias, or NULL. */
static SelectItem *item_meant(Binder *binder, const AstExpr *term) {
    SelectBlock *block = binder->block;
    ScopeColumn *column = NULL;
    int item = bind_ordinal(binder, term);
    if (item < 0 && term->kind == AST_COLUMN &&
        scope_find(binder, block->scope, term->table.text, term->name.text, &column) != 1)
        item = block_find_item(binder, term);
    else if (column && !column->table)
        refuse_shadowed(binder, term);
    if (item >= 0 && term->kind == AST_COLUMN)
        refuse_ambiguous_item(binder, term, item);
    return item >= 0 ? &block->items.items[item] : NULL;
}

/* The item that has the same subquery as a key, or NULL. */
static SelectItem *item_repeated(Binder *binder, const AstExpr *term, Expr *key) {
    int item = expr_has_subquery(key) ? find_repeated_item(binder, term) : -1;
    return item >= 0 ? &binder->block->items.items[item] : NULL;
}

static void add_key(Binder *binder, const AstExpr *term, IntList *set) {
    const AstExpr *bare = term->kind == AST_COLLATE ? term->args.items[0] : term;
    SelectItem *item = item_meant(binder, bare);
    Expr *key = item ? bind_item(binder, item) : bind_expr(binder, term);
    if (item && bare != term)
        key = apply_collation(binder, key, term);
    else if (item || (item = item_repeated(binder, term, key)))
        item->key = key;

    Rel *aggregate = binder->block->aggregate;
    int index = find_group_key(aggregate, key);
    if (index < 0 || expr_collation(aggregate->exprs.items[index]) != expr_collation(key)) {
        index = aggregate->exprs.count;
        LIST_PUSH(binder->arena, &aggregate->exprs, key);
        rel_add_column(binder->schema, aggregate, key);
        binder_allows(binder, aggregate->exprs.count, LIMIT_COLUMNS, N_("keys"), term->span);
    }
    int_list_add(binder->arena, set, index);
}

static IntList united(Binder *binder, IntList a, IntList b) {
    IntList both = {0};
    LIST_APPEND(binder->arena, &both, a);
    LIST_FOREACH (key, b)
        int_list_add(binder->arena, &both, *key);
    return both;
}

static GroupingSets one_set(Binder *binder, IntList keys) {
    GroupingSets sets = {0};
    LIST_PUSH(binder->arena, &sets, keys);
    return sets;
}

static bool allows_sets(Binder *binder, int64_t count, Span span) {
    return !binder_failed(binder) &&
           binder_allows(binder, count, LIMIT_GROUPING_SETS, N_("grouping sets"), span);
}

static GroupingSets crossed(Binder *binder, GroupingSets a, GroupingSets b, Span span) {
    if (!allows_sets(binder, (int64_t)a.count * b.count, span))
        return a;
    GroupingSets product = {0};
    LIST_FOREACH (left, a)
        LIST_FOREACH (right, b)
            LIST_PUSH(binder->arena, &product, united(binder, *left, *right));
    return product;
}

static GroupingSets bind_grouping(Binder *binder, const AstExpr *term) {
    IntList keys = {0};
    GroupingSets sets = term->kind == AST_GROUPING_SETS ? (GroupingSets){0} : one_set(binder, keys);
    if (term->kind != AST_ROW && term->kind < AST_ROLLUP) {
        add_key(binder, term, &sets.items[0]);
        return sets;
    }
    LIST_FOREACH (part, term->args) {
        GroupingSets inner = bind_grouping(binder, *part);
        if (term->kind == AST_ROLLUP) {
            assert(inner.count > 0);
            keys = united(binder, keys, inner.items[0]);
            LIST_PUSH(binder->arena, &sets, keys);
        } else if (term->kind == AST_GROUPING_SETS) {
            LIST_APPEND(binder->arena, &sets, inner);
        } else {
            if (term->kind == AST_CUBE)
                LIST_PUSH(binder->arena, &inner, (IntList){0});
            sets = crossed(binder, sets, inner, term->span);
        }
        if (!allows_sets(binder, sets.count, term->span))
            break;
    }
    return sets;
}

static GroupingSets without_repeats(Binder *binder, GroupingSets sets) {
    GroupingSets distinct = {0};
    LIST_FOREACH (set, sets)
        if (!LIST_ANY(kept, distinct,
                      kept->count == set->count && LIST_ALL(key, *set, LIST_HAS(*kept, *key))))
            LIST_PUSH(binder->arena, &distinct, *set);
    return distinct;
}

void bind_group_by(Binder *binder) {
    SelectBlock *block = binder->block;
    GroupingSets sets = one_set(binder, (IntList){0});
    LIST_FOREACH (term, block->syntax->group_by)
        sets = crossed(binder, sets, bind_grouping(binder, *term), (*term)->span);
    if (block->syntax->distinct_sets)
        sets = without_repeats(binder, sets);
    block->aggregate->sets = sets;
    if (sets.count == 1)
        return;
    if (dialect_has(binder->dialect, ROLLUP_REWRITES_KEYS) &&
        sets.count - 1 > block->aggregate->exprs.count)
        binder_fail(binder, ERROR_UNMODELLED, block->syntax->group_by.items[0]->span,
                    _("a ROLLUP that repeats a key is not modelled"));
    /* Even a constant is NULL in the rows of a set that leaves it out. */
    LIST_FOREACH (item, block->items)
        if (item->key && item->key->kind == EXPR_CONSTANT)
            item->key =
                block->aggregate->columns.items[find_group_key(block->aggregate, item->key)];
}

/* PostgreSQL lets a query read any column of a table whose primary key it groups by. */
static bool follows_from_keys(const Binder *binder, const Rel *aggregate, const Expr *column) {
    const Rel *origin = column->origin;
    if (origin->kind != REL_SCAN)
        return false;
    LIST_FOREACH (constraint, origin->table->definition->constraints) {
        bool grouped = constraint->kind == CONSTRAINT_PRIMARY_KEY;
        LIST_FOREACH (part, constraint->parts) {
            int index = grouped && part->column.text
                            ? table_find_column(binder->schema, origin->table, part->column.text)
                            : -1;
            grouped = index >= 0 && find_group_key(aggregate, origin->columns.items[index]) >= 0;
        }
        if (grouped)
            return true;
    }
    return false;
}

static bool lift_above_group(Expr *expr, void *context) {
    Binder *binder = context;
    Rel *aggregate = binder->block->aggregate;
    int key = expr->kind == EXPR_CONSTANT ? -1 : find_group_key(aggregate, expr);
    if (key >= 0) {
        Expr written = *expr;
        *expr = *aggregate->columns.items[key];
        expr->type.affinity = written.type.affinity;
        expr->type.collation = written.type.collation;
        expr->source = written.source;
        expr->span = written.span;
        return false;
    }
    if (expr->kind != EXPR_COLUMN || !rel_has_source(aggregate->input, expr->origin))
        return true;
    if (!dialect_has(binder->dialect, ALLOWS_BARE_COLUMNS) &&
        !follows_from_keys(binder, aggregate, expr))
        binder_fail(binder, ERROR_UNGROUPED_COLUMN, expr->span,
                    _("this column is neither grouped nor aggregated"));
    LIST_PUSH(binder->arena, &aggregate->bare, expr);
    return false;
}

static int deciding_aggregate(const Rel *rel) {
    int found = -1;
    for (int i = 0; i < rel->aggregates.count; i++) {
        const Aggregate *aggregate = &rel->aggregates.items[i];
        if (aggregate->kind != AGGREGATE_MIN && aggregate->kind != AGGREGATE_MAX)
            continue;
        if (found >= 0 || aggregate->filter || aggregate->distinct)
            return -1;
        found = i;
    }
    return found;
}

static bool refuse_computed_key(Expr *expr, void *context) {
    Binder *binder = context;
    if (expr->args.count > 0 && find_group_key(binder->block->aggregate, expr) >= 0)
        binder_fail(
            binder, ERROR_UNMODELLED, expr->span,
            _("MySQL and MariaDB differ on a computed key of a ROLLUP inside an expression, "
              "which is not modelled"));
    return true;
}

void bind_above_groups(Binder *binder, ExprList exprs) {
    Rel *aggregate = binder->block->aggregate;
    LIST_FOREACH (expr, exprs)
        if (dialect_has(binder->dialect, ROLLUP_REWRITES_KEYS) && aggregate->sets.count > 1 &&
            find_group_key(aggregate, *expr) < 0)
            walk_expr(*expr, &(Visitor){.expr = refuse_computed_key, .context = binder});
    LIST_FOREACH (expr, exprs)
        walk_expr(*expr, &(Visitor){.expr = lift_above_group, .context = binder});
    if (dialect_has(binder->dialect, EXTREME_PICKS_ROW) && aggregate->bare.count > 0)
        aggregate->deciding = deciding_aggregate(aggregate);
}
