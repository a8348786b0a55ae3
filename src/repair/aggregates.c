/* Aggregates, window functions and HAVING where they cannot be. */
#include "repair/menders.h"
#include "repair/sight.h"

#include <string.h>

static const char ROWS_FIRST[] = "`WHERE` looks at one row at a time, before any group is formed.";

typedef struct {
    Draft *draft;
    const AstQuery *query;
    const AstSelect *select;
} Block;

static bool is_window(const AstExpr *expr) {
    return expr->kind == AST_CALL && expr->window;
}

static bool is_extreme(const AstExpr *call) {
    return strcmp(call->name.text, "min") == 0 || strcmp(call->name.text, "max") == 0;
}

static bool is_aggregate(const AstExpr *expr) {
    static const char *const ALWAYS[] = {"count",        "sum",        "avg", "total",
                                         "group_concat", "string_agg", NULL};
    if (expr->kind != AST_CALL || expr->window)
        return false;
    bool extreme = is_extreme(expr);
    return extreme ? expr->args.count == 1 : g_strv_contains(ALWAYS, expr->name.text);
}

/* The outermost part of `expr` that passes the test, outside subqueries; or NULL. */
static const AstExpr *find_part(const AstExpr *expr, bool (*test)(const AstExpr *)) {
    if (!expr || test(expr))
        return expr;
    const AstExpr *found = find_part(expr->operand, test);
    LIST_FOREACH (argument, expr->args)
        found = found ? found : find_part(*argument, test);
    return found;
}

/* As find_part, but an alias of the SELECT list stands for its expression. */
static const AstExpr *find_use(const Block *block, const AstExpr *expr,
                               bool (*test)(const AstExpr *)) {
    if (!expr || test(expr))
        return expr;
    const AstItem *item = tree_aliased_item(block->query, expr);
    if (item && find_part(item->expr, test) &&
        !relation_of(sight_relations(block->draft, expr->span), expr))
        return expr;
    const AstExpr *found = find_use(block, expr->operand, test);
    LIST_FOREACH (argument, expr->args)
        found = found ? found : find_use(block, *argument, test);
    return found;
}

static bool is_grouped(const Block *block, const AstExpr *column) {
    LIST_FOREACH (key, block->select->group_by)
        if ((*key)->kind == AST_COLUMN && names_equal((*key)->name.text, column->name.text))
            return true;
    return false;
}

/* Whether the expression reads a column of single rows, outside any aggregate. */
static bool reads_rows(const Block *block, const AstExpr *expr) {
    if (!expr || is_aggregate(expr))
        return false;
    if (expr->kind == AST_COLUMN)
        return relation_of(sight_relations(block->draft, expr->span), expr) &&
               !is_grouped(block, expr);
    bool reads = reads_rows(block, expr->operand);
    LIST_FOREACH (argument, expr->args)
        reads = reads || reads_rows(block, *argument);
    return reads;
}

static const char *text_of(const Block *block, Span span) {
    return draft_text(block->draft, span);
}

static const char *keywords(const Block *block, const char *sql) {
    return draft_keywords(block->draft, sql);
}

static const char *joined(const Block *block, AstExprList conditions) {
    const char *all = "";
    LIST_FOREACH (condition, conditions)
        all = SAY(block->draft, "%s%s%s", all, *all ? keywords(block, " AND ") : "",
                  outline_is_operator(*condition, "or") && conditions.count > 1
                      ? tree_operand_text(block->draft, *condition)
                      : text_of(block, (*condition)->span));
    return all;
}

/* The conditions of a clause, parted by whether they use what passes the test. */
typedef struct {
    AstExprList with;
    AstExprList without;
} Parted;

static Parted part_conditions(const Block *block, AstExpr *clause, bool (*test)(const AstExpr *)) {
    Parted parted = {0};
    AstExprList conditions = outline_operands(block->draft->arena, clause, "and");
    LIST_FOREACH (condition, conditions) {
        AstExprList *side = find_use(block, *condition, test) ? &parted.with : &parted.without;
        LIST_PUSH(block->draft->arena, side, *condition);
    }
    return parted;
}

/* Edits that leave only `kept` of a WHERE or HAVING. */
static EditList keep_only(const Block *block, const AstExpr *clause, AstExprList kept) {
    const Draft *draft = block->draft;
    if (kept.count > 0)
        return draft_replace(draft, clause->span, joined(block, kept));
    int keyword = token_after(draft, clause->span.start) - 1;
    Span gap = {token_at(draft, keyword - 1)->span.end, token_at(draft, keyword)->span.start};
    const char *space = text_of(block, gap);
    return draft_replace(
        draft, (Span){space[strspn(space, " \t\r\n")] ? gap.end : gap.start, clause->span.end}, "");
}

/* The first of these clauses in the block, or its end. */
static int clause_place(const Block *block, const char *clauses) {
    const Draft *draft = block->draft;
    return find_ahead(draft, token_after(draft, block->select->keyword.start) + 1,
                      SAY(draft, "%s|WINDOW|ORDER|LIMIT|" SET_OPERATORS, clauses));
}

/* "GROUP BY" with the plain items of the SELECT list. NULL if there are none, or a star. */
static const char *implied_grouping(const Block *block) {
    const char *terms = NULL;
    LIST_FOREACH (item, block->select->items) {
        if (item->expr->kind == AST_STAR)
            return NULL;
        if (!find_part(item->expr, is_aggregate) && reads_rows(block, item->expr))
            terms = SAY(block->draft, "%s%s",
                        terms ? SAY(block->draft, "%s, ", terms) : keywords(block, "GROUP BY "),
                        text_of(block, item->expr->span));
    }
    return terms;
}

static void offer_stand_in(const Block *block, Mend mend) {
    mend.cost = COST_STAND_IN;
    mend.stand_in = true;
    mend.edits = draft_replace(block->draft, mend.span, "(NULL)");
    draft_offer(block->draft, mend);
}

static void offer_having(const Block *block, Mend mend, Parted parted) {
    Draft *draft = block->draft;
    const AstSelect *select = block->select;
    const char *grouping = select->group_by.count > 0 ? "" : implied_grouping(block);
    if (!grouping)
        return;
    const char *moved = joined(block, parted.with);
    mend.edits = keep_only(block, select->where, parted.without);
    mend.remedy = *grouping ? SAY(draft, "Add `%s`, and move the condition to `HAVING`.", grouping)
                            : "Move the condition to `HAVING`, after `GROUP BY`.";
    if (select->having) {
        AstExprList all = parted.with;
        LIST_PUSH(draft->arena, &all, select->having);
        edits_replace(draft->arena, &mend.edits, select->having->span, joined(block, all));
    } else {
        int place = clause_place(block, "HAVING");
        if (*grouping)
            mend.edits = draft_both(draft, mend.edits, add_clause(draft, place, grouping));
        mend.edits = draft_both(
            draft, mend.edits,
            add_clause(draft, place, SAY(draft, "%s %s", keywords(block, "HAVING"), moved)));
    }
    draft_offer(draft, mend);
}

/* A row is compared with an aggregate of all rows, as in `pay > AVG(pay)`. */
static void offer_subquery(const Block *block, Mend mend, const AstExpr *call, Parted parted) {
    Draft *draft = block->draft;
    bool extreme = is_extreme(call);
    /* The greatest of all may not be among the chosen rows; and with commas, WHERE does the
     * joining. */
    bool filtered = parted.without.count > 0 && (extreme || block->select->from->kind == FROM_JOIN);
    const char *subquery = SAY(
        draft, "(%s %s %s %s%s%s)", keywords(block, "SELECT"), text_of(block, call->span),
        keywords(block, "FROM"), text_of(block, block->select->from->span),
        filtered ? keywords(block, " WHERE ") : "", filtered ? joined(block, parted.without) : "");
    if (call == parted.with.items[0] && extreme)
        subquery = SAY(draft, "%s = %s", text_of(block, call->args.items[0]->span), subquery);
    mend.remedy = "Compute it in a subquery.";
    if (parted.without.count > 0)
        mend.caveat =
            filtered ? "The fix takes the aggregate over the rows that the other conditions choose."
                     : "The fix takes the aggregate over all rows, whatever the other conditions.";
    mend.edits = draft_replace(draft, call->span, subquery);
    draft_offer(draft, mend);
}

static void mend_where(const Block *block) {
    const AstExpr *use = find_use(block, block->select->where, is_aggregate);
    Parted parted = part_conditions(block, block->select->where, is_aggregate);
    if (!use || !parted.with.items)
        return;
    Mend mend = {"SQL-024", use->span, COST_LIKELY,
                 SAY(block->draft, "`%s` is an aggregate, and cannot be used in `WHERE`.",
                     draft_quote(block->draft, use->span)),
                 ROWS_FIRST};
    bool by_row = is_aggregate(use) && use == parted.with.items[0];
    LIST_FOREACH (condition, parted.with)
        by_row |= reads_rows(block, *condition);
    if (!by_row)
        offer_having(block, mend, parted);
    else if (is_aggregate(use) && block->select->from && block->select->group_by.count == 0)
        offer_subquery(block, mend, use, parted);
    mend.remedy =
        "For a condition on groups, use `GROUP BY` and `HAVING`. To compare each row with "
        "an aggregate, compute that in a subquery.";
    offer_stand_in(block, mend);
}

static bool is_nested(const AstExpr *expr) {
    return is_aggregate(expr) && expr->args.count == 1 &&
           find_part(expr->args.items[0], is_aggregate);
}

/* The other items, each with a comma after it. NULL unless SQLite takes them from the row of
 * `call`. */
static const char *companions(const Block *block, const AstExpr *call) {
    const char *names = "";
    LIST_FOREACH (item, block->select->items) {
        if (span_contains(item->expr->span, call->span))
            continue;
        if (item->expr->kind != AST_COLUMN || item->expr->table.text || !is_extreme(call) ||
            block->draft->shop->dialect->id != SQLITE)
            return NULL;
        names = SAY(block->draft, "%s%s, ", names, text_of(block, item->expr->span));
    }
    return names;
}

static void mend_nested(const Block *block, const AstExpr *call) {
    Draft *draft = block->draft;
    const AstSelect *select = block->select;
    Mend mend = {
        "SQL-056",
        call->span,
        COST_LIKELY,
        "An aggregate cannot be inside another.",
        "A query groups its rows once. A second step needs a second query, around the first.",
        "Compute the inner aggregate in a subquery, and the outer one over that."};
    bool in_having = select->having && span_contains(select->having->span, call->span);
    const char *others = in_having ? ""
                         : span_contains(tree_items_span(block->query), call->span)
                             ? companions(block, call)
                             : NULL;
    if (select->group_by.count > 0 && select->from && others) {
        mend.caveat = *others ? "If groups tie, the fix shows only one of them." : NULL;
        int from = clause_place(block, "FROM");
        int end = clause_place(block, in_having ? "HAVING" : "ORDER");
        const char *outer = SAY(draft, "%s(per_group)", text_of(block, call->name.span));
        const char *inner =
            SAY(draft, "%s %s%s %s per_group ", keywords(block, "FROM (SELECT"), others,
                text_of(block, call->args.items[0]->span), keywords(block, "AS"));
        const char *closing = keywords(block, ") AS grouped");
        if (in_having) {
            mend.edits = draft_replace(draft, call->span,
                                       SAY(draft, "(%s %s %s%s%s)", keywords(block, "SELECT"),
                                           outer, inner, tokens_text(draft, from, end), closing));
        } else {
            mend.edits = draft_replace(draft, call->span, outer);
            edits_insert(draft->arena, &mend.edits, token_at(draft, from)->span.start, inner);
            edits_insert(draft->arena, &mend.edits, token_at(draft, end - 1)->span.end, closing);
        }
        draft_offer(draft, mend);
    }
    mend.remedy =
        SAY(draft, "%s For the group with the most, sort by the inner one and use `LIMIT`.",
            mend.remedy);
    offer_stand_in(block, mend);
}

/* What the outer query selects once the block is its subquery. NULL if a column has no name. */
static const char *outer_items(const Block *block) {
    TextList names = sight_output(block->draft, block->query);
    const char *items = NULL;
    for (int i = 0; i < names.count; i++) {
        if (!*names.items[i] || names_find((TextList){names.items, i}, names.items[i]))
            return NULL;
        items = SAY(block->draft, "%s%s%s", items ? items : "", items ? ", " : "",
                    draft_name(block->draft, names.items[i]));
    }
    return items;
}

static void mend_window_filter(const Block *block, AstExpr *clause) {
    Draft *draft = block->draft;
    const AstExpr *use = find_use(block, clause, is_window);
    if (!use)
        return;
    Mend mend = {"SQL-056",
                 use->span,
                 COST_LIKELY,
                 SAY(draft,
                     "`%s` is a window function, and cannot be used to filter in the same query.",
                     draft_quote(draft, use->span)),
                 "Window functions are computed after `WHERE` and `HAVING`.",
                 "Select it in a subquery, and filter outside that."};
    Parted parted = part_conditions(block, clause, is_window);
    const char *items = outer_items(block);
    if (items && !block->select->distinct) {
        const char *condition = joined(block, parted.with);
        mend.edits = keep_only(block, clause, parted.without);
        if (is_window(use)) {
            g_autoptr(GString) named = g_string_new(condition);
            g_string_replace(named, text_of(block, use->span), "window_value", 0);
            condition = arena_strdup(draft->arena, named->str);
            edits_insert(draft->arena, &mend.edits, tree_items_span(block->query).end,
                         SAY(draft, ", %s %s window_value", text_of(block, use->span),
                             keywords(block, "AS")));
        }
        edits_insert(
            draft->arena, &mend.edits, block->select->keyword.start,
            SAY(draft, "%s %s %s (", keywords(block, "SELECT"), items, keywords(block, "FROM")));
        int end =
            find_ahead(draft, token_after(draft, clause->span.end), "ORDER|LIMIT|" SET_OPERATORS);
        edits_insert(draft->arena, &mend.edits, token_at(draft, end - 1)->span.end,
                     SAY(draft, "%s %s", keywords(block, ") AS windowed WHERE"), condition));
        LIST_FOREACH (term, block->query->order)
            if (term->expr->kind == AST_COLUMN && term->expr->table.text)
                edits_replace(draft->arena, &mend.edits,
                              (Span){term->expr->table.span.start, term->expr->name.span.start},
                              "");
        draft_offer(draft, mend);
    }
    offer_stand_in(block, mend);
}

static void mend_having(const Block *block) {
    Draft *draft = block->draft;
    const AstSelect *select = block->select;
    if (!select->having || select->group_by.count > 0)
        return;
    LIST_FOREACH (item, select->items)
        if (find_part(item->expr, is_aggregate))
            return;
    int keyword = token_after(draft, select->having->span.start) - 1;
    Span word = token_at(draft, keyword)->span;
    Mend mend = {"SQL-044", span_join(word, select->having->span), COST_LIKELY,
                 "`HAVING` filters groups, and this query has none."};
    const char *grouping = implied_grouping(block);
    if (!find_use(block, select->having, is_aggregate) || reads_rows(block, select->having)) {
        mend.remedy = "A condition on rows belongs in `WHERE`.";
        mend.edits = draft_replace(draft, word, keywords(block, select->where ? "AND" : "WHERE"));
        for (const AstExpr *const *part = (const AstExpr *[]){select->where, select->having, NULL};
             *part; part++)
            if (outline_is_operator(*part, "or"))
                edits_replace(draft->arena, &mend.edits, (*part)->span,
                              tree_operand_text(draft, *part));
    } else if (grouping) {
        mend.remedy = SAY(draft, "Add `%s`.", grouping);
        mend.edits = add_clause(draft, keyword, grouping);
    } else {
        mend.remedy = "Add a `GROUP BY`.";
    }
    draft_offer(draft, mend);
}

static void mend_grouping(const Block *block) {
    Draft *draft = block->draft;
    AstExprList keys = block->select->group_by;
    for (int i = 0; i < keys.count; i++) {
        const AstExpr *key = keys.items[i];
        int64_t place = 0;
        if (key->kind == AST_NUMBER &&
            g_ascii_string_to_signed(key->text, 10, 1, block->select->items.count, &place, NULL))
            key = block->select->items.items[place - 1].expr;
        if (!find_use(block, key, is_aggregate))
            continue;
        Span span = keys.items[i]->span;
        Mend mend = {"SQL-074",
                     span,
                     COST_LIKELY,
                     "An aggregate cannot be in `GROUP BY`.",
                     "It is computed from the groups, so it cannot say how they are formed.",
                     "Group by the plain columns only."};
        const char *grouping = implied_grouping(block);
        if (keys.count > 1)
            mend.edits = draft_replace(draft,
                                       i > 0 ? (Span){keys.items[i - 1]->span.end, span.end}
                                             : (Span){span.start, keys.items[1]->span.start},
                                       "");
        else if (grouping)
            mend.edits = draft_replace(draft, span, grouping + strlen("GROUP BY "));
        draft_offer(draft, mend);
        return;
    }
}

static void mend_ordering(const Block *block) {
    const char *grouping = implied_grouping(block);
    LIST_FOREACH (term, block->query->order) {
        const AstExpr *call = find_part(term->expr, is_aggregate);
        if (!call || block->select->group_by.count > 0)
            continue;
        Mend mend = {"SQL-074", call->span, COST_LIKELY + 1,
                     "The query sorts by an aggregate, but has no groups.",
                     .remedy = SAY(block->draft, "Add `%s`.", grouping ? grouping : "GROUP BY")};
        if (grouping)
            mend.edits = add_clause(block->draft, clause_place(block, "HAVING"), grouping);
        draft_offer(block->draft, mend);
    }
}

static void mend_missing_over(const Block *block, const AstExpr *call) {
    static const char *const WINDOWED[] = {
        "row_number",  "rank",       "dense_rank", "ntile",        "lag",       "lead",
        "first_value", "last_value", "nth_value",  "percent_rank", "cume_dist", NULL};
    if (call->kind == AST_CALL && !call->window && g_strv_contains(WINDOWED, call->name.text))
        offer_stand_in(
            block, (Mend){"SQL-076", call->span,
                          .message = SAY(block->draft, "`%s` needs `OVER (...)`.",
                                         text_of(block, call->name.span)),
                          .remedy = "Say in what order to take the rows: `OVER (ORDER BY ...)`."});
}

void mend_aggregates(Draft *draft) {
    LIST_FOREACH (query, draft->syntax->queries) {
        if ((*query)->kind != QUERY_SELECT)
            continue;
        Block block = {draft, *query, &(*query)->select};
        mend_where(&block);
        mend_window_filter(&block, block.select->where);
        mend_window_filter(&block, block.select->having);
        mend_having(&block);
        mend_grouping(&block);
        mend_ordering(&block);
    }
    LIST_FOREACH (expr, draft->syntax->exprs) {
        const AstQuery *query =
            (*expr)->kind == AST_CALL ? sight_query(draft, (*expr)->span) : NULL;
        if (!query)
            continue;
        Block block = {draft, query, &query->select};
        if (is_nested(*expr))
            mend_nested(&block, *expr);
        mend_missing_over(&block, *expr);
    }
}

void mend_ungrouped(Draft *draft) {
    if (draft->blamed < 0)
        return;
    Span span = tokens_span(draft, draft->blamed,
                            MAX(operand_end(draft, draft->blamed), draft->blamed + 1));
    const AstQuery *query = sight_query(draft, span);
    if (!query)
        return;
    Block block = {draft, query, &query->select};
    const char *grouping = query->select.group_by.count == 0 ? implied_grouping(&block) : NULL;
    Mend mend = {grouping ? "SQL-029" : "SQL-009", span, COST_LIKELY,
                 SAY(draft, "`%s` is neither grouped nor aggregated.", draft_quote(draft, span)),
                 "A group becomes one row, and this column may have several values in it."};
    if (grouping) {
        mend.remedy = SAY(draft, "Add `%s`.", grouping);
        mend.edits = add_clause(draft, clause_place(&block, "HAVING"), grouping);
        draft_offer(draft, mend);
    }
    mend.remedy = "Add it to `GROUP BY`, put it in an aggregate, or leave it out.";
    offer_stand_in(&block, mend);
}
