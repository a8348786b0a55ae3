/* Numbers of columns that do not match, and positions that name no column. */
#include "diagnose/invalid/strategies.h"
#include "diagnose/invalid/tree.h"

static void describe_compound(Draft *draft, const AstQuery *compound) {
    int left = tree_output(draft, compound->left).count;
    int right = tree_output(draft, compound->right).count;
    if (left == right || left == 0 || right == 0)
        return;
    draft_offer(
        draft,
        (Repair){"SQL-057",
                 span_join(compound->keyword, tree_items_span(outline_first(compound->right))),
                 COST_LIKELY,
                 SAY(draft, _("The query before `%s` has %s, and the one after it has %d."),
                     draft_quote(draft, compound->keyword),
                     count_of(draft->arena, left, "%s column", "%s columns"), right),
                 _("Their rows go into one result, so they must be alike."),
                 _("Select the same columns in both, or `NULL` where one has nothing to give.")});
}

static bool refers(const CatalogTable *child, const char *column, const CatalogTable *parent,
                   const char *key) {
    return LIST_ANY(reference, child->constraints,
                    names_equal(names_referenced(reference, parent), key) &&
                        names_equal(reference->parts.items[0].column.text, column));
}

/* How likely the subquery's column `name` is the one to compare with `left`. -1 if it is not. */
static int partner_cost(const Draft *draft, const AstExpr *left, const AstQuery *select,
                        const char *name) {
    const FromItem *outer = tree_owner(draft, left);
    const FromItem *inner = scope_find_owner(scopes_first(draft->scopes, select),
                                             &(AstExpr){AST_COLUMN, .name.text = name});
    if (!outer || !inner)
        return -1;
    if (outer->table && inner->table &&
        (refers(outer->table, left->name.text, inner->table, name) ||
         refers(inner->table, name, outer->table, left->name.text)))
        return COST_LIKELY;
    /* Each table's `id` is its own. */
    if (outer->table && inner->table != outer->table && names_equal(left->name.text, "id")) {
        int cost = misnaming_cost(SAY(draft, "%s_id", outer->table->name), name);
        return cost < 0 || names_equal(name, "id") ? -1 : COST_LIKELY + 1;
    }
    return names_equal(left->name.text, name) ? COST_LIKELY + 1 : -1;
}

/* A subquery that must have as many columns as `left`, which may be NULL. */
static void repair_subquery(Draft *draft, const AstQuery *query, const AstExpr *left) {
    const AstQuery *select = outline_first(query);
    TextList names = tree_output(draft, query);
    int wanted = left && left->kind == AST_ROW ? left->args.count : 1;
    if (names.count == 0 || names.count == wanted)
        return;
    Span span = tree_items_span(select);
    Repair repair = {"SQL-057", span, COST_PLACEHOLDER,
                     SAY(draft, _("This subquery has %s, where there is room for %d."),
                         count_of(draft->arena, names.count, "%s column", "%s columns"), wanted),
                     .remedy = _("Select only what is to be compared.")};
    draft_offer(draft, repair);
    for (int i = 0; left && query == select && i < names.count; i++) {
        bool listed = names.count == select->select.items.count;
        const AstExpr *item = listed ? select->select.items.items[i].expr : NULL;
        /* In `x = (SELECT name, MAX(x) ...)` it is the aggregate of x. */
        bool of_column = item && item->kind == AST_CALL && item->args.count == 1 &&
                         item->args.items[0]->kind == AST_COLUMN;
        repair.cost = partner_cost(draft, left, select,
                                   of_column ? item->args.items[0]->name.text : names.items[i]);
        const char *kept = item ? draft_text(draft, item->span) : draft_name(draft, names.items[i]);
        repair.remedy = SAY(draft, _("Select only `%s`."), kept);
        repair.edits = draft_replace(draft, span, kept);
        if (repair.cost >= 0)
            draft_offer(draft, repair);
    }
}

static void repair_row(Draft *draft, const AstExpr *row) {
    int open = token_after(draft, row->span.start);
    const AstExpr *parent = tree_parent(draft, row);
    if (parent && (parent->kind == AST_PATTERN || parent->kind == AST_CALL))
        draft_offer(draft,
                    (Repair){"SQL-057", row->span, COST_PLACEHOLDER,
                             _("There is room here for one value, not for a list."),
                             .remedy = parent->kind == AST_PATTERN
                                           ? _("Test each pattern by itself, with `OR` between.")
                                           : NULL});
    if (parent || !sees(draft, open - 1, "SELECT|DISTINCT|BY|,"))
        return;
    Span inside = {row->span.start + 1, row->span.end - 1};
    draft_offer(
        draft,
        (Repair){"SQL-057", row->span, COST_LIKELY, _("A list of columns takes no brackets."),
                 _("In brackets, several values are one row value, which can only be compared."),
                 _("Remove the brackets."),
                 .edits = draft_replace(draft, row->span, draft_text(draft, inside))});
}

/* A missing comma makes an alias of a column, and so one column too few. */
static void offer_commas(Draft *draft, const AstQuery *query) {
    LIST_FOREACH (item, query->select.items) {
        const AstExpr column = {AST_COLUMN, .name = item->alias};
        int end = item->expr->span.end;
        if (!item->alias.text || sees(draft, token_after(draft, end), "AS") ||
            !scope_find_owner(scopes_first(draft->scopes, query), &column))
            continue;
        draft_offer(
            draft,
            (Repair){"SQL-039", ast_item_span(item), COST_LIKELY + 2,
                     SAY(draft, _("A comma is missing before `%s`."), item->alias.text),
                     _("Without it the name is an alias, and the query has a column too few."),
                     _("Put a comma there."), .edits = draft_insert(draft, end, ",")});
    }
}

void repair_widths(Draft *draft) {
    LIST_FOREACH (query, draft->syntax->queries) {
        offer_commas(draft, *query);
        if ((*query)->kind == QUERY_SET)
            describe_compound(draft, *query);
    }
    LIST_FOREACH (at, draft->syntax->exprs) {
        const AstExpr *expr = *at;
        if (expr->kind == AST_ROW)
            repair_row(draft, expr);
        if (expr->kind == AST_QUANTIFIED && expr->query)
            repair_subquery(draft, expr->query, expr->args.items[0]);
        if (expr->kind != AST_SUBQUERY)
            continue;
        const AstExpr *test = tree_parent(draft, expr);
        bool compared = test && test->kind == AST_BINARY;
        repair_subquery(draft, expr->query,
                        compared ? test->args.items[test->args.items[0] == expr] : NULL);
    }
}

static void repair_term(Draft *draft, const AstQuery *query, const AstExpr *term) {
    TextList names = tree_output(draft, query);
    if (term->kind == AST_NUMBER) {
        if (!g_ascii_string_to_signed(term->text, 10, 1, MAX(names.count, 1), NULL, NULL))
            draft_offer(
                draft,
                (Repair){"SQL-073", term->span, COST_LIKELY,
                         SAY(draft, _("There is no column %s: the query has %s."), term->text,
                             count_of(draft->arena, names.count, "%s column", "%s columns")),
                         _("A number here is the position of an output column, counted from 1."),
                         _("Give the column's name.")});
        return;
    }
    if (query->kind != QUERY_SET ||
        (term->kind == AST_COLUMN && !term->table.text && names_find(names, term->name.text)))
        return;
    Repair repair = {"SQL-073",
                     term->span,
                     COST_PLACEHOLDER,
                     SAY(draft, _("`%s` is not a column of the compound query."),
                         draft_quote(draft, term->span)),
                     _("After `UNION`, `INTERSECT` or `EXCEPT`, only the output columns are left."),
                     _("Select it in each part, or sort by an output column.")};
    draft_offer(draft, repair);
    LIST_FOREACH (name, names) {
        repair.cost = term->kind == AST_COLUMN ? misnaming_cost(term->name.text, *name) : -1;
        repair.remedy = SAY(draft, _("Write `%s`."), *name);
        repair.edits = draft_replace(draft, term->span, draft_name(draft, *name));
        if (repair.cost >= 0 && repair.cost < COST_FAIR)
            draft_offer(draft, repair);
    }
}

void repair_positions(Draft *draft) {
    LIST_FOREACH (query, draft->syntax->queries) {
        LIST_FOREACH (term, (*query)->order)
            repair_term(draft, *query, term->expr);
        LIST_FOREACH (key, (*query)->select.group_by)
            repair_term(draft, *query, *key);
    }
}
