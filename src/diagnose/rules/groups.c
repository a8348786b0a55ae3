/* What goes into groups, and what may be read above them. */
#include "diagnose/rules/rule.h"

#include "base/regex.h"

/* Whether SQLite takes the bare columns from the row of the query's one MIN or MAX. */
static bool has_deciding_extreme(const Review *review, const Select *select) {
    int extremes = 0;
    LIST_FOREACH (node, select->nodes)
        extremes += node_is_aggregate(*node) && node_calls(*node, "min max") &&
                    node_is_first_of_its_kind(*node);
    return dialect_has(review->dialect, EXTREME_PICKS_ROW) && extremes == 1;
}

static void gather_bare(const Review *review, const Closure *group, Node *node, NodeList *bare) {
    if (node_is_aggregate(node) || node->alias || closure_covers(review->arena, group, node))
        return;
    if (node->field || node->kind == AST_STAR)
        LIST_PUSH(review->arena, bare, node);
    LIST_FOREACH (part, node->parts)
        gather_bare(review, group, *part, bare);
}

static bool is_row_filter(const Review *review, const Closure *group, Node *conjunct) {
    return !node_has_aggregate(conjunct) && !closure_covers(review->arena, group, conjunct);
}

static const char *write_extreme(const Review *review, const Node *node, const char *function) {
    const char *call = write_keywords(review, function);
    TextList items = {0};
    LIST_FOREACH (field, node->starred)
        LIST_PUSH(review->arena, &items,
                  write_sql(review, "%s(%s) AS %s", call, write_field(review, *field),
                            write_name(review, (*field)->name)));
    if (node->kind == AST_STAR)
        return write_list(review, items, ", ");
    const char *text = write_sql(review, "%s(%s)", call, text_of(review, node));
    LIST_FOREACH (item, node->select->syntax->items)
        if (item->expr == node->syntax && !item->alias.text)
            return write_sql(review, "%s AS %s", text,
                             analysis_text(review->analysis, node->syntax->name.span));
    return text;
}

/* The field by which a derived table is sorted, in the hope that this picks each group's row. */
static const Field *presorted_field(const Select *select, const Closure *group) {
    const Range *range = select->ranges.count == 1 ? select->ranges.items[0] : NULL;
    if (!range || !range->query || range->inner.count != 1 || range->query->limit)
        return NULL;
    LIST_FOREACH (term, range->inner.items[0]->order)
        LIST_FOREACH (field, range->fields)
            if ((*field)->origin && (*field)->origin == node_meant(*term)->field &&
                !field_list_has(group->fields, *field))
                return *field;
    return NULL;
}

static void propose_grouping(const Review *review, Suspicion *suspicion, NodeList bare) {
    const Select *select = bare.items[0]->select;
    TextList terms = {0};
    LIST_FOREACH (node, bare) {
        LIST_FOREACH (field, (*node)->starred)
            LIST_PUSH(review->arena, &terms, write_field(review, *field));
        if ((*node)->field && (*node)->place == IN_SELECT &&
            !text_list_has(terms, text_of(review, *node)))
            LIST_PUSH(review->arena, &terms, text_of(review, *node));
    }
    const char *list = write_list(review, terms, ", ");
    int at = end_of_rows(select);
    if (terms.count == 0) {
        bool falling =
            bare.items[0]->place != IN_ORDER_BY || select->query->order.items[0].descending;
        LIST_FOREACH (node, bare)
            propose(review, suspicion, (*node)->span, falling ? "MAX(%s)" : "MIN(%s)",
                    text_of(review, *node));
    } else if (select->group_by.count > 0) {
        propose(review, suspicion,
                span_at(select->group_by.items[select->group_by.count - 1]->span.end), ", %s",
                list);
    } else {
        propose(review, suspicion, span_at(at), "%sGROUP BY %s",
                edit_clause_break(review->arena, review->analysis->source, at), list);
    }
    suspicion->remedy = terms.count > 0
                            ? _("Group by it, or else say with an aggregate which value you want.")
                            : _("Say with an aggregate which value you want.");
}

static void bare_columns(Review *review, Select *select) {
    if (!select->grouped || has_deciding_extreme(review, select))
        return;
    Closure group = closure_of_group(review->arena, select, NULL);
    NodeList bare = {0};
    LIST_FOREACH (item, select->items)
        gather_bare(review, &group, *item, &bare);
    NodeList tests = node_flatten(review->arena, select->having, "and");
    LIST_FOREACH (test, tests)
        if (node_has_aggregate(*test))
            gather_bare(review, &group, *test, &bare);
    for (int i = 0; select->group_by.count > 0 && i < select->order.count; i++)
        gather_bare(review, &group, select->order.items[i], &bare);
    if (bare.count == 0)
        return;

    const Node *first = bare.items[0];
    bool ungrouped = select->group_by.count == 0;
    Suspicion *suspicion = suspect(review, WEIGHT_LATENT, first->span,
                                   ungrouped ? N_("With an aggregate and no GROUP BY there is one "
                                                  "row, and `%s` is taken from any of "
                                                  "the rows behind it.")
                                             : N_("`%s` is neither grouped nor aggregated, so it "
                                                  "is taken from any row of its group."),
                                   quote_of(review, first));
    suspicion->id = ungrouped ? "SQL-029" : "SQL-009";
    suspicion->about_order = first->place == IN_ORDER_BY;
    LIST_FOREACH (node, bare)
        for (int i = 0; i < 2; i++)
            edits_replace(review->arena, &suspicion->readings[i], (*node)->span,
                          write_extreme(review, *node, i ? "MAX" : "MIN"));
    const Field *sorted = ungrouped ? NULL : presorted_field(select, &group);
    if (!sorted) {
        propose_grouping(review, suspicion, bare);
        return;
    }
    if (!dialect_has(review->dialect, EXTREME_PICKS_ROW)) {
        suspicion->remedy = _("Sorting first does not choose the row. Number each group's rows "
                              "with ROW_NUMBER, and keep the first.");
        return;
    }
    const char *name = write_field(review, sorted);
    add_to_having(review, &suspicion->fix, select, write_sql(review, "%s = MAX(%s)", name, name));
    suspicion->remedy = _("Sorting first does not choose the row, but one MIN or MAX does.");
}

static void row_filter_in_having(Review *review, Select *select) {
    if (!select->having || !select->grouped)
        return;
    Closure group = closure_of_group(review->arena, select, NULL);
    NodeList tests = node_flatten(review->arena, select->having, "and");
    NodeList filters = {0};
    LIST_FOREACH (test, tests)
        if (is_row_filter(review, &group, *test))
            LIST_PUSH(review->arena, &filters, *test);
    if (filters.count == 0)
        return;
    bool defined = has_deciding_extreme(review, select);
    Suspicion *suspicion =
        suspect(review, defined ? WEIGHT_DOUBT : WEIGHT_LATENT, filters.items[0]->span,
                "`%s` is tested on just one row of each group, after the others were aggregated.",
                quote_of(review, filters.items[0]));
    suspicion->question = _("Should it filter the rows first?");
    add_to_where(review, &suspicion->fix, select, write_conjuncts(review, filters));
    remove_conjuncts(review, &suspicion->fix, filters);
    suspicion->remedy = _("Move the condition to WHERE.");
    suspicion->about_choice = true;
}

static bool is_aggregated(const Review *review, const Field *field) {
    return LIST_ANY(node, field->range->select->nodes,
                    node_is_aggregate(*node) && !node_calls(*node, "count") && (*node)->left &&
                        field_list_has(node_fields(review->arena, (*node)->left), field));
}

/* The items that are no aggregates, as GROUP BY would list them. */
static TextList plain_items(const Review *review, const Select *select) {
    TextList items = {0};
    LIST_FOREACH (item, select->items)
        if (!node_has_aggregate(*item) && !node_is_literal(*item) && !(*item)->syntax->window)
            LIST_PUSH(review->arena, &items, text_of(review, *item));
    return items;
}

static bool is_shown(const Select *select, Node *term) {
    return LIST_ANY(item, select->items, (*item)->kind == AST_STAR || node_equal(*item, term));
}

static void propose_without(const Review *review, Suspicion *suspicion, const Select *select,
                            int index) {
    NodeList terms = select->group_by;
    Span span = terms.items[index]->span;
    TextList items = plain_items(review, select);
    if (terms.count > 1 && index > 0)
        propose(review, suspicion, (Span){terms.items[index - 1]->span.end, span.end}, "%s", "");
    else if (terms.count > 1)
        propose(review, suspicion, (Span){span.start, terms.items[1]->span.start}, "%s", "");
    else if (items.count > 0)
        propose(review, suspicion, span, "%s", write_list(review, items, ", "));
    else
        propose_removal(review, suspicion, with_keywords(review, span, 2));
}

static void groups_too_fine(Review *review, Select *select) {
    bool aggregates = LIST_ANY(node, select->nodes, node_is_aggregate(*node));
    Closure group = closure_of_group(review->arena, select, NULL);
    bool single = group.ranges.count == select->ranges.count;
    for (int i = select->group_by.count - 1; aggregates && i >= 0; i--) {
        Node *term = select->group_by.items[i];
        const Field *field = node_meant(term)->field;
        bool shown = is_shown(select, term);
        bool summed = field && is_aggregated(review, field);
        /* A key beside the name that is shown keeps namesakes apart, as it should. */
        if (shown || term->kind >= AST_ROW ||
            (!summed && !single &&
             (select->group_by.count == 1 || (field && field == range_key(field->range)))))
            continue;
        Suspicion *suspicion = suspect(
            review, summed || single ? WEIGHT_DOUBT : WEIGHT_SLIGHT, term->span,
            single
                ? N_("Grouping by `%s` leaves one row in each group. Should the groups be wider?")
            : summed ? N_("`%s` is aggregated, but also splits the groups by its value. Should it?")
                     : N_("`%s` splits the groups, but is not shown. Should it split them?"),
            quote_of(review, term));
        propose_without(review, suspicion, select, i);
        suspicion->bonus = 10;
        return;
    }
}

static void groups_too_coarse(Review *review, Select *select) {
    Closure group = closure_of_group(review->arena, select, NULL);
    LIST_FOREACH (term, select->group_by) {
        const Field *field = node_meant(*term)->field;
        const Field *key = field ? range_key(field->range) : NULL;
        /* A column that refers to another table's row names the group well enough. */
        if (!key || range_list_has(group.ranges, key->range) || select->ranges.count < 2 ||
            regex_matches(field->name, "(?i)_id$"))
            continue;
        /* Only a table that others hang on has rows that a group can stand for. */
        if (closure_of_group(review->arena, select, key->range).ranges.count ==
            select->ranges.count)
            continue;
        Suspicion *suspicion =
            suspect(review, WEIGHT_SLIGHT,
                    with_keywords(review, (*term)->span, term == select->group_by.items ? 2 : 0),
                    "Different rows of `%s` with the same `%s` fall into one group. Should each "
                    "have its own?",
                    key->range->label, quote_of(review, node_meant(*term)));
        propose(review, suspicion, span_at((*term)->span.end), ", %s", write_field(review, key));
        suspicion->bonus = 10;
        return;
    }
}

static void where_removes_groups(Review *review, Select *select) {
    if (!select->where || select->group_by.count == 0)
        return;
    Closure group = {select};
    LIST_FOREACH (term, select->group_by)
        LIST_PUSH(review->arena, &group.exprs, node_meant(*term));
    NodeList filters = {0};
    NodeList tests = node_flatten(review->arena, select->where, "and");
    LIST_FOREACH (test, tests)
        if (node_range(review->arena, *test) && !closure_covers(review->arena, &group, *test))
            LIST_PUSH(review->arena, &filters, *test);
    if (filters.count == 0)
        return;
    const char *condition = write_conjuncts(review, filters);
    Suspicion *suspicion = suspect(
        review, WEIGHT_GOAL, filters.items[0]->span,
        "A group in which no row has `%s` is missing from the result. Should it show with 0?",
        quote_of(review, filters.items[0]));
    LIST_FOREACH (listed, select->nodes) {
        const Node *call = *listed;
        if (node_is_aggregate(call) && !call->left)
            propose(review, suspicion, call->span, "COUNT(CASE WHEN %s THEN 1 END)", condition);
        else if (node_is_aggregate(call))
            propose(review, suspicion, call->left->span,
                    node_calls(call, "sum") ? "CASE WHEN %s THEN %s ELSE 0 END"
                                            : "CASE WHEN %s THEN %s END",
                    condition, text_of(review, call->left));
    }
    if (suspicion->fix.count > 0)
        remove_conjuncts(review, &suspicion->fix, filters);
    suspicion->remedy = _("Move the condition into the aggregate.");
    suspicion->bonus = 5;
}

static const char ONE_ROW_A_GROUP[] =
    N_("GROUP BY gives one row for each combination of values of all its terms.");

const Rule GROUP_RULES[] = {
    {"SQL-009", SQLITE | MYSQL, .select = bare_columns,
     .cause = N_("A group has many rows but gives one. Standard SQL refuses a column that may vary "
                 "within it; this engine picks a row and does not say which.")},
    {"SQL-044", SQLITE | MYSQL, .select = row_filter_in_having,
     .cause = N_(
         "WHERE chooses rows before they are grouped; HAVING chooses among the finished groups.")},
    {"SQL-020", ANY_DIALECT, .select = groups_too_fine, .cause = ONE_ROW_A_GROUP},
    {"SQL-020", ANY_DIALECT, .select = groups_too_coarse, .cause = ONE_ROW_A_GROUP},
    {"SQL-055", ANY_DIALECT, .select = where_removes_groups,
     .cause = N_("WHERE runs before GROUP BY, and a group exists only if a row of it is left."),
     .cues = "0|zero|none|even|including|零|包括"},
    {0},
};
