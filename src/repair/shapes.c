/* Numbers of columns that do not match, and positions that name no column. */
#include "repair/menders.h"
#include "repair/sight.h"

#include <string.h>

static void describe_compound(Draft *draft, const AstQuery *compound) {
    int left = sight_output(draft, compound->left).count;
    int right = sight_output(draft, compound->right).count;
    if (left == right || left == 0 || right == 0)
        return;
    draft_offer(
        draft,
        (Mend){"SQL-057",
               span_join(compound->keyword, tree_items_span(tree_first_select(compound->right))),
               COST_LIKELY,
               SAY(draft, "The query before `%s` has %s, and the one after it has %d.",
                   draft_quote(draft, compound->keyword), counted(draft->arena, left, "column"),
                   right),
               "Their rows go into one result, so they must be alike.",
               "Select the same columns in both, or `NULL` where one has nothing to give."});
}

static bool refers(const Table *child, const char *column, const Table *parent, const char *key) {
    LIST_FOREACH (reference, child->constraints)
        if (reference->kind == CONSTRAINT_FOREIGN_KEY && reference->parts.count == 1 &&
            names_equal(reference->parts.items[0].column.text, column) &&
            names_equal(reference->parent.text, parent->name) &&
            names_equal(reference->parent_columns.count > 0
                            ? reference->parent_columns.items[0].text
                            : names_sole_key(parent),
                        key))
            return true;
    return false;
}

/* How likely the subquery's column `name` is the one to compare with `left`. -1 if it is not. */
static int partner_cost(const Draft *draft, const AstExpr *left, const AstQuery *select,
                        const char *name) {
    const Relation *outer = relation_of(sight_relations(draft, left->span), left);
    const Relation *inner = relation_of(sight_relations(draft, select->select.keyword),
                                        &(AstExpr){AST_COLUMN, .name.text = name});
    if (!outer || !inner)
        return -1;
    if (outer->table && inner->table &&
        (refers(outer->table, left->name.text, inner->table, name) ||
         refers(inner->table, name, outer->table, left->name.text)))
        return COST_LIKELY;
    /* Each table's `id` is its own. */
    if (outer->table && inner->table != outer->table && names_equal(left->name.text, "id")) {
        int cost = misnomer_cost(SAY(draft, "%s_id", outer->table->name), name);
        return cost < 0 || names_equal(name, "id") ? -1 : COST_LIKELY + 1;
    }
    return names_equal(left->name.text, name) ? COST_LIKELY + 1 : -1;
}

/* A subquery that must have as many columns as `left`, which may be NULL. */
static void mend_subquery(Draft *draft, const AstQuery *query, const AstExpr *left) {
    const AstQuery *select = tree_first_select(query);
    TextList names = sight_output(draft, query);
    int wanted = left && left->kind == AST_ROW ? left->args.count : 1;
    if (!select || names.count == 0 || names.count == wanted)
        return;
    Span span = tree_items_span(select);
    Mend mend = {"SQL-057", span, COST_STAND_IN,
                 SAY(draft, "This subquery has %s, where there is room for %d.",
                     counted(draft->arena, names.count, "column"), wanted),
                 .remedy = "Select only what is to be compared."};
    draft_offer(draft, mend);
    for (int i = 0; left && query == select && i < names.count; i++) {
        bool listed = names.count == select->select.items.count;
        const AstExpr *item = listed ? select->select.items.items[i].expr : NULL;
        /* In `x = (SELECT name, MAX(x) ...)` it is the aggregate of x. */
        bool of_column = item && item->kind == AST_CALL && item->args.count == 1 &&
                         item->args.items[0]->kind == AST_COLUMN;
        mend.cost = partner_cost(draft, left, select,
                                 of_column ? item->args.items[0]->name.text : names.items[i]);
        const char *kept = item ? draft_text(draft, item->span) : draft_name(draft, names.items[i]);
        mend.remedy = SAY(draft, "Select only `%s`.", kept);
        mend.edits = draft_replace(draft, span, kept);
        if (mend.cost >= 0)
            draft_offer(draft, mend);
    }
}

static void mend_row(Draft *draft, const AstExpr *row) {
    int open = token_after(draft, row->span.start);
    const AstExpr *parent = tree_parent(draft, row);
    if (parent && (parent->kind == AST_PATTERN || parent->kind == AST_CALL))
        draft_offer(draft, (Mend){"SQL-057", row->span, COST_STAND_IN,
                                  "There is room here for one value, not for a list.",
                                  .remedy = parent->kind == AST_PATTERN
                                                ? "Test each pattern by itself, with `OR` between."
                                                : NULL});
    if (parent || !sees(draft, open - 1, "SELECT|DISTINCT|BY|,"))
        return;
    Span inside = {row->span.start + 1, row->span.end - 1};
    draft_offer(draft,
                (Mend){"SQL-057", row->span, COST_LIKELY, "A list of columns takes no brackets.",
                       "In brackets, several values are one row value, which can only be compared.",
                       "Remove the brackets.",
                       .edits = draft_replace(draft, row->span, draft_text(draft, inside))});
}

/* A missing comma makes an alias of a column, and so one column too few. */
static void offer_commas(Draft *draft, const AstQuery *query) {
    LIST_FOREACH (item, query->select.items) {
        const AstExpr column = {AST_COLUMN, .name = item->alias};
        int end = item->expr->span.end;
        if (!item->alias.text || sees(draft, token_after(draft, end), "AS") ||
            !relation_of(sight_relations(draft, item->expr->span), &column))
            continue;
        draft_offer(draft,
                    (Mend){"SQL-039", outline_item_span(item), COST_LIKELY + 2,
                           SAY(draft, "A comma is missing before `%s`.", item->alias.text),
                           "Without it the name is an alias, and the query has a column too few.",
                           "Put a comma there.", .edits = draft_insert(draft, end, ",")});
    }
}

void mend_widths(Draft *draft) {
    LIST_FOREACH (query, draft->syntax->queries) {
        offer_commas(draft, *query);
        if ((*query)->kind == QUERY_SET)
            describe_compound(draft, *query);
    }
    LIST_FOREACH (at, draft->syntax->exprs) {
        const AstExpr *expr = *at;
        if (expr->kind == AST_ROW)
            mend_row(draft, expr);
        if (expr->kind == AST_QUANTIFIED && expr->query)
            mend_subquery(draft, expr->query, expr->args.items[0]);
        if (expr->kind != AST_SUBQUERY)
            continue;
        const AstExpr *test = tree_parent(draft, expr);
        bool compared = test && test->kind == AST_BINARY;
        mend_subquery(draft, expr->query,
                      compared ? test->args.items[test->args.items[0] == expr] : NULL);
    }
}

static void mend_term(Draft *draft, const AstQuery *query, const AstExpr *term) {
    TextList names = sight_output(draft, query);
    if (term->kind == AST_NUMBER) {
        if (!g_ascii_string_to_signed(term->text, 10, 1, MAX(names.count, 1), NULL, NULL))
            draft_offer(draft,
                        (Mend){"SQL-073", term->span, COST_LIKELY,
                               SAY(draft, "There is no column %s: the query has %s.", term->text,
                                   counted(draft->arena, names.count, "column")),
                               "A number here is the position of an output column, counted from 1.",
                               "Give the column's name."});
        return;
    }
    if (query->kind != QUERY_SET ||
        (term->kind == AST_COLUMN && !term->table.text && names_find(names, term->name.text)))
        return;
    Mend mend = {
        "SQL-073",
        term->span,
        COST_STAND_IN,
        SAY(draft, "`%s` is not a column of the compound query.", draft_quote(draft, term->span)),
        "After `UNION`, `INTERSECT` or `EXCEPT`, only the output columns are left.",
        "Select it in each part, or sort by an output column."};
    draft_offer(draft, mend);
    LIST_FOREACH (name, names) {
        mend.cost = term->kind == AST_COLUMN ? misnomer_cost(term->name.text, *name) : -1;
        mend.remedy = SAY(draft, "Write `%s`.", *name);
        mend.edits = draft_replace(draft, term->span, draft_name(draft, *name));
        if (mend.cost >= 0 && mend.cost < COST_FAIR)
            draft_offer(draft, mend);
    }
}

void mend_positions(Draft *draft) {
    LIST_FOREACH (query, draft->syntax->queries) {
        LIST_FOREACH (term, (*query)->order)
            mend_term(draft, *query, term->expr);
        LIST_FOREACH (key, (*query)->select.group_by)
            mend_term(draft, *query, *key);
    }
}
