/* Aggregates, window functions and HAVING where they cannot be. */
#include "base/words.h"
#include "diagnose/invalid/strategies.h"
#include "diagnose/invalid/tree.h"

static const char ROWS_FIRST[] =
    N_("`WHERE` looks at one row at a time, before any group is formed.");

typedef struct {
    Draft *draft;
    const AstQuery *query;
    const AstSelect *select;
} Block;

static bool is_window(const AstExpr *expr) {
    return expr->kind == AST_CALL && expr->window;
}

static bool is_extreme(const AstExpr *call) {
    return word_in(call->name.text, "min max");
}

static bool is_aggregate(const AstExpr *expr) {
    return expr->kind == AST_CALL && !expr->window &&
           (is_extreme(expr)
                ? expr->args.count == 1
                : word_in(expr->name.text, "count sum avg total group_concat string_agg"));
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
    if (item && find_part(item->expr, test) && !tree_owner(block->draft, expr))
        return expr;
    const AstExpr *found = find_use(block, expr->operand, test);
    LIST_FOREACH (argument, expr->args)
        found = found ? found : find_use(block, *argument, test);
    return found;
}

static bool is_grouped(const Block *block, const AstExpr *column) {
    return LIST_ANY(key, block->select->group_by,
                    (*key)->kind == AST_COLUMN &&
                        names_equal((*key)->name.text, column->name.text));
}

/* Whether the expression reads a column of single rows, outside any aggregate. */
static bool reads_rows(const Block *block, const AstExpr *expr) {
    if (!expr || is_aggregate(expr))
        return false;
    if (expr->kind == AST_COLUMN)
        return tree_owner(block->draft, expr) && !is_grouped(block, expr);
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
} Split;

static Split part_conditions(const Block *block, AstExpr *clause, bool (*test)(const AstExpr *)) {
    Split split = {0};
    AstExprList conditions = outline_operands(block->draft->arena, clause, "and");
    LIST_FOREACH (condition, conditions) {
        AstExprList *side = find_use(block, *condition, test) ? &split.with : &split.without;
        LIST_PUSH(block->draft->arena, side, *condition);
    }
    return split;
}

/* Edits that leave only `kept` of a WHERE or HAVING. */
static EditList keep_only(const Block *block, const AstExpr *clause, AstExprList kept) {
    const Draft *draft = block->draft;
    if (kept.count > 0)
        return draft_replace(draft, clause->span, joined(block, kept));
    int keyword = token_after(draft, clause->span.start) - 1;
    return draft_replace(draft, (Span){clause_start(draft, keyword), clause->span.end}, "");
}

/* The first of these clauses in the block, or its end. */
static int clause_place(const Block *block, const char *clauses) {
    const Draft *draft = block->draft;
    return find_ahead(draft, token_after(draft, block->select->keyword.start) + 1,
                      SAY(draft, "%s|WINDOW|ORDER|LIMIT|" SET_OPERATORS, clauses));
}

/* "GROUP BY" with the plain items of the SELECT list. NULL if there are none, or a star. */
static const char *implied_grouping(const Block *block) {
    TextList terms = {0};
    LIST_FOREACH (item, block->select->items) {
        if (item->expr->kind == AST_STAR)
            return NULL;
        if (!find_part(item->expr, is_aggregate) && reads_rows(block, item->expr))
            LIST_PUSH(block->draft->arena, &terms, text_of(block, item->expr->span));
    }
    const char *list = text_list_join(block->draft->arena, terms, ", ");
    return *list ? SAY(block->draft, "%s %s", keywords(block, "GROUP BY"), list) : NULL;
}

static void offer_having(const Block *block, Repair repair, Split split) {
    Draft *draft = block->draft;
    const AstSelect *select = block->select;
    const char *grouping = select->group_by.count > 0 ? "" : implied_grouping(block);
    if (!grouping)
        return;
    const char *moved = joined(block, split.with);
    repair.edits = keep_only(block, select->where, split.without);
    repair.remedy = *grouping
                        ? SAY(draft, _("Add `%s`, and move the condition to `HAVING`."), grouping)
                        : _("Move the condition to `HAVING`, after `GROUP BY`.");
    if (select->having) {
        AstExprList all = split.with;
        LIST_PUSH(draft->arena, &all, select->having);
        edits_replace(draft->arena, &repair.edits, select->having->span, joined(block, all));
    } else {
        int place = clause_place(block, "HAVING");
        if (*grouping)
            repair.edits = draft_both(draft, repair.edits, add_clause(draft, place, grouping));
        repair.edits = draft_both(
            draft, repair.edits,
            add_clause(draft, place, SAY(draft, "%s %s", keywords(block, "HAVING"), moved)));
    }
    draft_offer(draft, repair);
}

/* A row is compared with an aggregate of all rows, as in `pay > AVG(pay)`. */
static void offer_subquery(const Block *block, Repair repair, const AstExpr *call, Split split) {
    Draft *draft = block->draft;
    bool extreme = is_extreme(call);
    /* The greatest of all may not be among the chosen rows; and with commas, WHERE joins. */
    bool filtered = split.without.count > 0 && (extreme || block->select->from->kind == FROM_JOIN);
    const char *subquery = SAY(
        draft, "(%s %s %s %s%s%s)", keywords(block, "SELECT"), text_of(block, call->span),
        keywords(block, "FROM"), text_of(block, block->select->from->span),
        filtered ? keywords(block, " WHERE ") : "", filtered ? joined(block, split.without) : "");
    if (call == split.with.items[0] && extreme)
        subquery = SAY(draft, "%s = %s", text_of(block, call->args.items[0]->span), subquery);
    repair.remedy = _("Compute it in a subquery.");
    if (split.without.count > 0)
        repair.caveat =
            filtered
                ? _("The fix takes the aggregate over the rows that the other conditions choose.")
                : _("The fix takes the aggregate over all rows, whatever the other conditions.");
    repair.edits = draft_replace(draft, call->span, subquery);
    draft_offer(draft, repair);
}

static void repair_where(const Block *block) {
    const AstExpr *use = find_use(block, block->select->where, is_aggregate);
    Split split = part_conditions(block, block->select->where, is_aggregate);
    if (!use || !split.with.items)
        return;
    Repair repair = {"SQL-024", use->span, COST_LIKELY,
                     SAY(block->draft, _("`%s` is an aggregate, and cannot be used in `WHERE`."),
                         draft_quote(block->draft, use->span)),
                     _(ROWS_FIRST)};
    bool by_row = is_aggregate(use) && use == split.with.items[0];
    LIST_FOREACH (condition, split.with)
        by_row |= reads_rows(block, *condition);
    if (!by_row)
        offer_having(block, repair, split);
    else if (is_aggregate(use) && block->select->from && block->select->group_by.count == 0)
        offer_subquery(block, repair, use, split);
    repair.remedy =
        _("For a condition on groups, use `GROUP BY` and `HAVING`. To compare each row with "
          "an aggregate, compute that in a subquery.");
    draft_offer_placeholder(block->draft, repair);
}

static bool is_nested(const AstExpr *expr) {
    return is_aggregate(expr) && expr->args.count == 1 &&
           find_part(expr->args.items[0], is_aggregate);
}

/* The other items, each with a comma. NULL unless the engine takes them from the call's row. */
static const char *companions(const Block *block, const AstExpr *call) {
    const char *names = "";
    LIST_FOREACH (item, block->select->items) {
        if (span_contains(item->expr->span, call->span))
            continue;
        if (item->expr->kind != AST_COLUMN || item->expr->table.text || !is_extreme(call) ||
            !dialect_has(block->draft->dialect, EXTREME_PICKS_ROW))
            return NULL;
        names = SAY(block->draft, "%s%s, ", names, text_of(block, item->expr->span));
    }
    return names;
}

static void repair_nested(const Block *block, const AstExpr *call) {
    Draft *draft = block->draft;
    const AstSelect *select = block->select;
    Repair repair = {
        "SQL-056",
        call->span,
        COST_LIKELY,
        _("An aggregate cannot be inside another."),
        _("A query groups its rows once. A second step needs a second query, around the first."),
        _("Compute the inner aggregate in a subquery, and the outer one over that.")};
    bool in_having = select->having && span_contains(select->having->span, call->span);
    const char *others = in_having ? ""
                         : span_contains(tree_items_span(block->query), call->span)
                             ? companions(block, call)
                             : NULL;
    if (select->group_by.count > 0 && select->from && others) {
        repair.caveat = *others ? _("If groups tie, the fix shows only one of them.") : NULL;
        int from = clause_place(block, "FROM");
        int end = clause_place(block, in_having ? "HAVING" : "ORDER");
        const char *outer = SAY(draft, "%s(per_group)", text_of(block, call->name.span));
        const char *inner =
            SAY(draft, "%s %s%s %s per_group ", keywords(block, "FROM (SELECT"), others,
                text_of(block, call->args.items[0]->span), keywords(block, "AS"));
        const char *closing = keywords(block, ") AS grouped");
        if (in_having) {
            repair.edits = draft_replace(draft, call->span,
                                         SAY(draft, "(%s %s %s%s%s)", keywords(block, "SELECT"),
                                             outer, inner, tokens_text(draft, from, end), closing));
        } else {
            repair.edits = draft_replace(draft, call->span, outer);
            edits_insert(draft->arena, &repair.edits, token_at(draft, from)->span.start, inner);
            edits_insert(draft->arena, &repair.edits, token_at(draft, end - 1)->span.end, closing);
        }
        draft_offer(draft, repair);
    }
    repair.remedy = sentences_join(
        draft->arena,
        (TextList){(const char *[]){
                       repair.remedy,
                       _("For the group with the most, sort by the inner one and use `LIMIT`.")},
                   2});
    draft_offer_placeholder(block->draft, repair);
}

/* What the outer query selects once the block is its subquery. NULL if a column has no name. */
static const char *outer_items(const Block *block) {
    TextList names = tree_output(block->draft, block->query);
    const char *items = NULL;
    for (int i = 0; i < names.count; i++) {
        if (!*names.items[i] || names_find((TextList){names.items, i}, names.items[i]))
            return NULL;
        items = SAY(block->draft, "%s%s%s", items ? items : "", items ? ", " : "",
                    draft_name(block->draft, names.items[i]));
    }
    return items;
}

static void repair_window_filter(const Block *block, AstExpr *clause) {
    Draft *draft = block->draft;
    const AstExpr *use = find_use(block, clause, is_window);
    if (!use)
        return;
    Repair repair = {
        "SQL-056",
        use->span,
        COST_LIKELY,
        SAY(draft, _("`%s` is a window function, and cannot be used to filter in the same query."),
            draft_quote(draft, use->span)),
        _("Window functions are computed after `WHERE` and `HAVING`."),
        _("Select it in a subquery, and filter outside that.")};
    Split split = part_conditions(block, clause, is_window);
    const char *items = outer_items(block);
    if (items && !block->select->distinct) {
        const char *condition = joined(block, split.with);
        repair.edits = keep_only(block, clause, split.without);
        if (is_window(use)) {
            g_autoptr(GString) named = g_string_new(condition);
            g_string_replace(named, text_of(block, use->span), "window_value", 0);
            condition = arena_strdup(draft->arena, named->str);
            edits_insert(draft->arena, &repair.edits, tree_items_span(block->query).end,
                         SAY(draft, ", %s %s window_value", text_of(block, use->span),
                             keywords(block, "AS")));
        }
        edits_insert(
            draft->arena, &repair.edits, block->select->keyword.start,
            SAY(draft, "%s %s %s (", keywords(block, "SELECT"), items, keywords(block, "FROM")));
        int end =
            find_ahead(draft, token_after(draft, clause->span.end), "ORDER|LIMIT|" SET_OPERATORS);
        edits_insert(draft->arena, &repair.edits, token_at(draft, end - 1)->span.end,
                     SAY(draft, "%s %s", keywords(block, ") AS windowed WHERE"), condition));
        LIST_FOREACH (term, block->query->order)
            if (term->expr->kind == AST_COLUMN && term->expr->table.text)
                edits_replace(draft->arena, &repair.edits,
                              (Span){term->expr->table.span.start, term->expr->name.span.start},
                              "");
        draft_offer(draft, repair);
    }
    draft_offer_placeholder(block->draft, repair);
}

static void repair_having(const Block *block) {
    Draft *draft = block->draft;
    const AstSelect *select = block->select;
    if (!select->having || select->group_by.count > 0)
        return;
    LIST_FOREACH (item, select->items)
        if (find_part(item->expr, is_aggregate))
            return;
    int keyword = token_after(draft, select->having->span.start) - 1;
    Span word = token_at(draft, keyword)->span;
    Repair repair = {"SQL-044", span_join(word, select->having->span), COST_LIKELY,
                     _("`HAVING` filters groups, and this query has none.")};
    const char *grouping = implied_grouping(block);
    if (!find_use(block, select->having, is_aggregate) || reads_rows(block, select->having)) {
        repair.remedy = _("A condition on rows belongs in `WHERE`.");
        repair.edits = draft_replace(draft, word, keywords(block, select->where ? "AND" : "WHERE"));
        for (const AstExpr *const *part = (const AstExpr *[]){select->where, select->having, NULL};
             *part; part++)
            if (outline_is_operator(*part, "or"))
                edits_replace(draft->arena, &repair.edits, (*part)->span,
                              tree_operand_text(draft, *part));
    } else if (grouping) {
        repair.remedy = SAY(draft, _("Add `%s`."), grouping);
        repair.edits = add_clause(draft, keyword, grouping);
    } else {
        repair.remedy = _("Add a `GROUP BY`.");
    }
    draft_offer(draft, repair);
}

static void repair_grouping(const Block *block) {
    Draft *draft = block->draft;
    AstExprList keys = block->select->group_by;
    for (int i = 0; i < keys.count; i++) {
        const AstItem *item = select_item_at(block->select, keys.items[i]);
        if (!find_use(block, item ? item->expr : keys.items[i], is_aggregate))
            continue;
        Span span = keys.items[i]->span;
        Repair repair = {"SQL-074",
                         span,
                         COST_LIKELY,
                         _("An aggregate cannot be in `GROUP BY`."),
                         _("It is computed from the groups, so it cannot say how they are formed."),
                         _("Group by the plain columns only.")};
        const char *grouping = implied_grouping(block);
        if (keys.count > 1)
            repair.edits = draft_replace(draft,
                                         i > 0 ? (Span){keys.items[i - 1]->span.end, span.end}
                                               : (Span){span.start, keys.items[1]->span.start},
                                         "");
        else if (grouping)
            repair.edits = draft_replace(draft, span, grouping + strlen("GROUP BY "));
        draft_offer(draft, repair);
        return;
    }
}

static void repair_ordering(const Block *block) {
    const char *grouping = implied_grouping(block);
    LIST_FOREACH (term, block->query->order) {
        const AstExpr *call = find_part(term->expr, is_aggregate);
        if (!call || block->select->group_by.count > 0)
            continue;
        Repair repair = {"SQL-074", call->span, COST_LIKELY + 1,
                         _("The query sorts by an aggregate, but has no groups."),
                         .remedy =
                             SAY(block->draft, _("Add `%s`."), grouping ? grouping : "GROUP BY")};
        if (grouping)
            repair.edits = add_clause(block->draft, clause_place(block, "HAVING"), grouping);
        draft_offer(block->draft, repair);
    }
}

static void repair_missing_over(const Block *block, const AstExpr *call) {
    static const char WINDOWED[] = "row_number rank dense_rank ntile lag lead first_value "
                                   "last_value nth_value percent_rank cume_dist";
    if (call->kind == AST_CALL && !call->window && word_in(call->name.text, WINDOWED))
        draft_offer_placeholder(
            block->draft,
            (Repair){"SQL-076", call->span,
                     .message = SAY(block->draft, _("`%s` needs `OVER (...)`."),
                                    text_of(block, call->name.span)),
                     .remedy = _("Say in what order to take the rows: `OVER (ORDER BY ...)`.")});
}

void repair_aggregates(Draft *draft) {
    LIST_FOREACH (query, draft->syntax->queries) {
        if ((*query)->kind != QUERY_SELECT)
            continue;
        Block block = {draft, *query, &(*query)->select};
        repair_where(&block);
        repair_window_filter(&block, block.select->where);
        repair_window_filter(&block, block.select->having);
        repair_having(&block);
        repair_grouping(&block);
        repair_ordering(&block);
    }
    LIST_FOREACH (expr, draft->syntax->exprs) {
        const SelectScope *scope =
            (*expr)->kind == AST_CALL ? tree_scope(draft, (*expr)->span) : NULL;
        if (!scope)
            continue;
        Block block = {draft, scope->query, &scope->query->select};
        if (is_nested(*expr))
            repair_nested(&block, *expr);
        repair_missing_over(&block, *expr);
    }
}

void repair_ungrouped(Draft *draft) {
    if (draft->blamed < 0)
        return;
    Span span = tokens_span(draft, draft->blamed,
                            MAX(operand_end(draft, draft->blamed), draft->blamed + 1));
    const SelectScope *scope = tree_scope(draft, span);
    if (!scope)
        return;
    Block block = {draft, scope->query, &scope->query->select};
    const char *grouping = block.select->group_by.count == 0 ? implied_grouping(&block) : NULL;
    Repair repair = {
        grouping ? "SQL-029" : "SQL-009", span, COST_LIKELY,
        SAY(draft, _("`%s` is neither grouped nor aggregated."), draft_quote(draft, span)),
        _("A group becomes one row, and this column may have several values in it.")};
    if (grouping) {
        repair.remedy = SAY(draft, _("Add `%s`."), grouping);
        repair.edits = add_clause(draft, clause_place(&block, "HAVING"), grouping);
        draft_offer(draft, repair);
    }
    repair.remedy = _("Add it to `GROUP BY`, put it in an aggregate, or leave it out.");
    draft_offer_placeholder(draft, repair);
}
