/* Tables that do not exist, and tables that the query needs but does not read. */
#include "diagnose/invalid/strategies.h"
#include "diagnose/invalid/tree.h"

/* With more, to try every table in turn would use up the search. */
enum { MOST_TABLES_TRIED = 30 };

static TextList known_relations(const Draft *draft) {
    TextList names = names_of_relations(draft);
    LIST_FOREACH (query, draft->syntax->queries)
        LIST_FOREACH (cte, (*query)->ctes)
            LIST_PUSH(draft->arena, &names, cte->name.text);
    return names;
}

static const AstFrom *blamed_table(const Draft *draft) {
    int offset = draft->symptom.offset;
    LIST_FOREACH (at, draft->syntax->froms) {
        const AstFrom *from = *at;
        if (from->kind != FROM_TABLE)
            continue;
        const char *name = from->qualifier.text
                               ? SAY(draft, "%s.%s", from->qualifier.text, from->table.text)
                               : from->table.text;
        if (*draft->symptom.name ? names_equal(name, draft->symptom.name)
                                 : span_contains(from->span, (Span){offset, offset + 1}))
            return from;
    }
    return NULL;
}

/* Columns that the wrong name qualifies change with it. */
static EditList rename_table(const Draft *draft, const AstFrom *from, Span span,
                             const char *meant) {
    EditList edits = draft_replace(draft, span, meant);
    const SelectScope *scope = tree_scope(draft, span);
    LIST_FOREACH (expr, draft->syntax->exprs)
        if (!from->alias.text && names_equal((*expr)->table.text, from->table.text) &&
            span_contains(scope->query->span, (*expr)->span))
            edits_replace(draft->arena, &edits, (*expr)->table.span, meant);
    return edits;
}

/* `x.*` where no table is called x. */
static void describe_star(Draft *draft) {
    LIST_FOREACH (at, draft->syntax->exprs) {
        const AstExpr *star = *at;
        if (star->kind != AST_STAR || !names_equal(star->table.text, draft->symptom.name))
            continue;
        const SelectScope *scope = tree_scope(draft, star->span);
        for (int i = 0; scope && i < scope->items.count; i++) {
            const AstFrom *from = scope->items.items[i]->from;
            const char *meant = scope->items.items[i]->label;
            if (!meant)
                continue;
            draft_offer(
                draft,
                (Repair){"SQL-015", star->span,
                         names_equal(from->table.text, star->table.text) ? COST_CERTAIN : COST_FAIR,
                         SAY(draft, _("No table here is called `%s`."), star->table.text),
                         .remedy = SAY(draft, _("Write `%s.*`."), meant),
                         .edits = draft_replace(draft, star->table.span, meant)});
        }
    }
}

/* Whether the table has every column that the query could want of it, and there is one. */
static bool fits_columns(const Draft *draft, const AstFrom *from, const char *name) {
    const CatalogTable *table = catalog_find_table(draft->catalog, NULL, name);
    const SelectScope *scope = tree_scope(draft, from->span);
    const char *called = outline_table_name(from).text;
    int fitting = 0;
    LIST_FOREACH (at, draft->syntax->exprs) {
        const AstExpr *column = *at;
        if (!table || column->kind != AST_COLUMN || tree_scope(draft, column->span) != scope ||
            (column->table.text && !names_equal(column->table.text, called)) ||
            scope_find_owner(scope, column) || tree_aliased_item(scope->query, column) ||
            column->name.quote)
            continue;
        if (catalog_find_column(draft->catalog, table, column->name.text) < 0)
            return false;
        fitting++;
    }
    return fitting > 0 || draft->catalog->tables.count == 1;
}

void repair_tables(Draft *draft) {
    const AstFrom *from = blamed_table(draft);
    describe_star(draft);
    if (!from ||
        (!from->qualifier.text && names_find(names_of_relations(draft), from->table.text) &&
         dialect_has(draft->dialect, IS_EMBEDDED)))
        return;
    Span span =
        from->qualifier.text ? span_join(from->qualifier.span, from->table.span) : from->table.span;
    const char *message = SAY(draft, _("There is no table `%s`."), draft_quote(draft, span));
    TextList names = known_relations(draft);
    LIST_FOREACH (name, names) {
        int cost = misnaming_cost(from->table.text, *name);
        bool by_columns =
            cost < 0 && names.count <= MOST_TABLES_TRIED && fits_columns(draft, from, *name);
        const char *meant = draft_name(draft, *name);
        if (cost >= 0 || by_columns)
            draft_offer(
                draft,
                (Repair){"SQL-017", span, by_columns ? COST_REMOTE : cost, message,
                         .remedy = SAY(draft, _("Write `%s`."), meant),
                         .caveat = by_columns
                                       ? _("The table was chosen by its columns, not by its name.")
                                       : NULL,
                         .edits = rename_table(draft, from, span, meant)});
    }
    draft_offer(draft, (Repair){"SQL-017", span, COST_PLACEHOLDER, message,
                                names.count > 0 ? SAY(draft, _("The schema has %s."),
                                                      draft_list(draft, names, false))
                                                : _("The schema has no tables.")});
}

/* Offers to join `added` by each foreign key of one column between it and `present`. */
static void offer_joins(Draft *draft, Repair repair, const FromItem *present,
                        const CatalogTable *added, const char *alias) {
    const AstQuery *query = present->scope->query;
    const char *table = draft_name(draft, added->name);
    const CatalogTable *sides[] = {present->table, added};
    for (int child = 0; child < 2; child++) {
        LIST_FOREACH (key, sides[child]->constraints) {
            const char *columns[2];
            columns[!child] = names_referenced(key, sides[!child]);
            columns[child] = columns[!child] ? key->parts.items[0].column.text : NULL;
            if (!columns[child])
                continue;
            const char *join =
                SAY(draft, "%s %s%s%s %s %s.%s = %s", draft_keywords(draft, "JOIN"), table,
                    alias ? " " : "", alias ? alias : "", draft_keywords(draft, "ON"),
                    alias ? alias : table, draft_name(draft, columns[1]),
                    tree_qualify(draft, present, columns[0]));
            repair.remedy = SAY(draft, _("Add `%s`."), join);
            repair.edits =
                add_clause(draft, token_after(draft, query->select.from->span.end), join);
            draft_offer(draft, repair);
        }
    }
}

static void offer_reading(Draft *draft, const SelectScope *scope, const AstExpr *column,
                          const CatalogTable *table) {
    const AstQuery *query = scope->query;
    const char *qualifier = column->table.text;
    const char *alias = qualifier && !names_equal(qualifier, table->name) ? qualifier : NULL;
    if (!query->select.from) {
        const char *clause =
            SAY(draft, "%s %s%s%s", draft_keywords(draft, "FROM"), draft_name(draft, table->name),
                alias ? " " : "", alias ? alias : "");
        draft_offer(draft,
                    (Repair){"SQL-004", column->span, COST_FAIR, _("The query has no `FROM`."),
                             .remedy = SAY(draft, _("Add `%s`."), clause),
                             .edits = add_clause(
                                 draft, token_after(draft, tree_items_span(query).end), clause)});
        return;
    }
    Repair repair = {
        "SQL-015", column->span, qualifier && !alias ? COST_LIKELY + 3 : COST_FAIR + 4,
        SAY(draft, _("`%s` is a column of `%s`, which the query does not read."), column->name.text,
            table->name),
        .caveat =
            _("The fix joins by the schema's foreign key, and drops rows that have no match.")};
    FromItemList items = scope_visible_items(draft->arena, scope);
    LIST_FOREACH (item, items)
        if ((*item)->table == table || !(*item)->table)
            return;
    LIST_FOREACH (item, scope->items)
        offer_joins(draft, repair, *item, table, alias);
    draft_offer(draft, (Repair){repair.rule, repair.span, COST_PLACEHOLDER - 1, repair.message,
                                .remedy = SAY(draft, _("Join `%s`."), table->name),
                                .edits = draft_replace(draft, column->span, "(NULL)"),
                                .placeholder = true});
}

void offer_missing_table(Draft *draft, const SelectScope *scope, const AstExpr *column) {
    /* One more table would change which rows a write reaches. */
    if (scope->query->write)
        return;
    const Catalog *catalog = draft->catalog;
    const CatalogTable *named =
        column->table.text ? catalog_find_table(catalog, NULL, column->table.text) : NULL;
    LIST_FOREACH (table, catalog->tables) {
        bool has = column->kind == AST_STAR
                       ? !scope->query->select.from
                       : catalog_find_column(catalog, *table, column->name.text) >= 0;
        if (has && (!named || named == *table))
            offer_reading(draft, scope, column, *table);
    }
}

void repair_using(Draft *draft) {
    LIST_FOREACH (join, draft->syntax->froms) {
        LIST_FOREACH (name, (*join)->using) {
            if (!names_equal(name->text, draft->symptom.name) &&
                name->span.start != draft->symptom.offset)
                continue;
            Repair repair = {
                "SQL-006", name->span, COST_PLACEHOLDER,
                SAY(draft, _("`%s` is not a column of both sides of the join."), name->text),
                .remedy = _("If the two columns have different names, join with `ON`.")};
            draft_offer(draft, repair);
            FromItemList items = scope_visible_items(draft->arena, tree_scope(draft, name->span));
            LIST_FOREACH (item, items) {
                LIST_FOREACH (column, (*item)->names) {
                    repair.cost = misnaming_cost(name->text, *column);
                    repair.remedy = SAY(draft, _("Write `%s`."), *column);
                    repair.edits = draft_replace(draft, name->span, draft_name(draft, *column));
                    if (repair.cost >= 0 && !names_equal(name->text, *column))
                        draft_offer(draft, repair);
                }
            }
        }
    }
}
