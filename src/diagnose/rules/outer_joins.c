/* Rows with no partner: kept and then lost, lost and then sought, or counted. */
#include "diagnose/rules/rule.h"

#define KEEP_CUES "including|even|0|zero|none|whether|if any|null|包括|即使"

/* Whether a NULL in every field of the range makes the value NULL. */
static bool is_nulled_by(const Node *node, const Range *range) {
    if (node->field)
        return node->field->range == range;
    if (node_is(node, "or") && node->right)
        return is_nulled_by(node->left, range) && is_nulled_by(node->right, range);
    if (node->kind == AST_IN_LIST || node->kind == AST_QUANTIFIED || node->kind == AST_BETWEEN)
        return is_nulled_by(node->left, range);
    bool is_strict =
        (node->kind >= AST_UNARY && node->kind <= AST_BINARY && !node_is(node, "is")) ||
        node->kind == AST_PATTERN || node->kind == AST_CAST ||
        (node->kind == AST_CALL &&
         !node_calls(node, "coalesce ifnull iif if isnull concat typeof"));
    return LIST_ANY(arg, node->args, is_strict && is_nulled_by(*arg, range));
}

static bool reads_only_within(const Review *review, const Node *node, const AstFrom *join) {
    FieldList fields = node_fields(review->arena, node);
    return !LIST_ANY(field, fields,
                     (*field)->range->select == node->select &&
                         !span_contains(join->span, (*field)->range->syntax->span));
}

static bool is_outer(const AstFrom *join) {
    return join && (join->join == JOIN_LEFT || join->join == JOIN_RIGHT);
}

/* Whether the link makes sure that the field has a value, in a row that is not padded. */
static bool link_fills(const Link *link, const Field *field) {
    return (link->from == field || link->to == field) && link->join &&
           (link->join->join == JOIN_INNER || link->join == field->range->padding);
}

static bool is_join_column(const Field *field) {
    return LIST_ANY(link, field->range->select->links, link_fills(link, field));
}

Field *joined_field(const Range *range) {
    LIST_FOREACH (field, range->fields)
        if (is_join_column(*field))
            return *field;
    return range_key(range);
}

static bool counts_rows(const Node *node) {
    return node_calls(node, "count") && node_is_aggregate(node) && !node->syntax->distinct &&
           !node->syntax->filter && (!node->left || node_is_literal(node->left));
}

/* Once a fix keeps the rows with no partner, the aggregates have to give 0 for them. */
static void adapt_aggregates(const Review *review, Suspicion *suspicion, const Range *padded) {
    const Select *select = padded->select;
    if (select->group_by.count == 0 || node_reads(review->arena, select->group_by.items[0], padded))
        return;
    LIST_FOREACH (listed, select->nodes) {
        const Node *node = *listed;
        if (counts_rows(node) && joined_field(padded))
            propose(review, suspicion, node->span, "COUNT(%s)",
                    write_field(review, joined_field(padded)));
        if (node_calls(node, "sum") && !node->parent && node->place == IN_SELECT &&
            goal_mentions(review, "0|zero|零"))
            propose(review, suspicion, node->span, "COALESCE(%s, 0)", text_of(review, node));
    }
}

static void suspect_where(Review *review, const Range *range, NodeList filters) {
    const AstFrom *join = range->padding;
    const Node *first = filters.items[0];
    Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, first->span,
                                   "This drops the rows with no partner in `%s`, which the `%s` "
                                   "was to keep. Should they stay?",
                                   range->label, analysis_quote(review->analysis, join->keyword));
    suspicion->bonus = 10;
    const char *moved = write_conjuncts(review, filters);
    if (join->on) {
        add_to_on(review, &suspicion->fix, join, moved);
    } else if (range->table) {
        const char *table = analysis_text(review->analysis, range->syntax->span);
        propose(review, suspicion, range->syntax->span, "(SELECT * FROM %s WHERE %s) AS %s", table,
                moved, range->label);
    }
    remove_conjuncts(review, &suspicion->fix, filters);
    adapt_aggregates(review, suspicion, range);
    suspicion->remedy = join->on ? _("Move the condition into the join's ON.")
                                 : _("Filter the table before the join.");
}

static void where_cancels_join(Review *review, Select *select) {
    LIST_FOREACH (listed, select->ranges) {
        const Range *range = *listed;
        NodeList filters = {0};
        LIST_FOREACH (condition, select->conditions)
            if (is_outer(range->padding) && range->label && (*condition)->place == IN_WHERE &&
                is_nulled_by(*condition, range) &&
                reads_only_within(review, *condition, range->padding))
                LIST_PUSH(review->arena, &filters, *condition);
        if (filters.count > 0 && (range->padding->on || range->table))
            suspect_where(review, range, filters);
    }
}

static void inner_cancels_join(Review *review, Node *node) {
    if (!node->join || node->join->join != JOIN_INNER || !node_is_conjunct(node) ||
        node_is(node, "and"))
        return;
    LIST_FOREACH (range, node->select->ranges) {
        const AstFrom *outer = (*range)->padding;
        if (!is_outer(outer) || !span_contains(node->join->left->span, outer->span) ||
            !is_nulled_by(node, *range))
            continue;
        Suspicion *suspicion = suspect(
            review, WEIGHT_QUESTION, span_join(node->join->keyword, node->join->right->span),
            "This inner join drops the rows with no partner in `%s`, which the `%s` "
            "before it was to keep. Should they stay?",
            (*range)->label, analysis_quote(review->analysis, outer->keyword));
        propose(review, suspicion, node->join->keyword, "LEFT JOIN");
        return;
    }
}

static void on_filters_kept_side(Review *review, Node *node) {
    const Field *field =
        node->join && node->parent && node_is_conjunct(node) ? node_tested_field(node) : NULL;
    if (!field || node->join->join != JOIN_LEFT || field->range->padding ||
        !span_contains(node->join->left->span, field->range->syntax->span))
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_DOUBT, node->span,
        "The rows of `%s` that fail this stay in the result, with no partner. Should they go?",
        field->range->label ? field->range->label : quote_of(review, node->left));
    remove_conjuncts(review, &suspicion->fix, (NodeList){&node, 1});
    add_to_where(review, &suspicion->fix, node->select, text_of(review, node));
    suspicion->remedy = _("Move the condition to WHERE.");
    suspicion->cause =
        _("The ON of a LEFT JOIN only chooses partners; it removes no row of the left side.");
}

/* The written inner join that brings the range together with another, or NULL. */
static const AstFrom *inner_join_of(const Range *range) {
    RangeList ranges = range->select->ranges;
    const AstFrom *join =
        range == ranges.items[0] && ranges.count > 1 ? ranges.items[1]->join : range->join;
    return join && join->join == JOIN_INNER && (join->on || join->using.count > 0) ? join : NULL;
}

static void anti_join(Review *review, Node *node) {
    if (!node_seeks_null(node) || !node->left->field || node->place != IN_WHERE ||
        !node_is_conjunct(node))
        return;
    const Field *field = node->left->field;
    const Range *range = field->range;
    bool has_value = !field->nullable || is_join_column(field);
    if (range->select != node->select || !range->label)
        return;
    if (range->padding && !has_value && joined_field(range)) {
        Suspicion *suspicion = suspect(review, WEIGHT_SLIGHT, node->span,
                                       "`%s` is also NULL in some rows that do have a partner. Do "
                                       "you want only those with none?",
                                       quote_of(review, node->left));
        propose(review, suspicion, node->left->span, "%s",
                write_field(review, joined_field(range)));
        suspicion->cause = _("Only a column that the join compares, or that is NOT NULL, tells "
                             "whether there was a partner.");
    }
    const AstFrom *join = inner_join_of(range);
    if (range->padding || !has_value || !join)
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_FAULT, node->span,
                                   "After an inner join `%s` is never NULL, so no row passes.",
                                   quote_of(review, node->left));
    propose(review, suspicion, join->keyword, join == range->join ? "LEFT JOIN" : "RIGHT JOIN");
    suspicion->evident = true;
}

/* The last padded range of which a row of the others can have any number, or NULL. */
static Range *padded_many_side(const Review *review, const Select *select) {
    for (int i = select->ranges.count - 1; i >= 0; i--) {
        Range *range = select->ranges.items[i];
        if (!range->padding || !range->label || !joined_field(range))
            continue;
        Closure others = {select};
        for (int k = 0; k < select->ranges.count; k++)
            if (k < i || !select->ranges.items[k]->padding)
                LIST_PUSH(review->arena, &others.ranges, select->ranges.items[k]);
        closure_grow(review->arena, &others);
        if (!range_list_has(others.ranges, range))
            return range;
    }
    return NULL;
}

static void counts_padding(Review *review, Node *node) {
    bool counts_kept = node_calls(node, "count") && node_is_aggregate(node) &&
                       !node->syntax->distinct && node->left && node->left->field &&
                       !node->left->field->range->padding;
    const Range *range =
        counts_rows(node) || counts_kept ? padded_many_side(review, node->select) : NULL;
    if (!range || !node_is_first_of_its_kind(node))
        return;
    LIST_FOREACH (condition, node->select->conditions)
        if (node_seeks_null(*condition) && (*condition)->left->field &&
            (*condition)->left->field->range == range)
            return;
    bool by_kept_side = node->select->group_by.count > 0;
    /* Beside a count of the partners, this one is there to count something else. */
    LIST_FOREACH (other, node->select->nodes)
        by_kept_side = by_kept_side &&
                       !(node_calls(*other, "count") && node_reads(review->arena, *other, range));
    LIST_FOREACH (term, node->select->group_by)
        by_kept_side = by_kept_side && !node_reads(review->arena, *term, range);
    Suspicion *suspicion =
        suspect(review, by_kept_side ? WEIGHT_QUESTION : WEIGHT_SLIGHT, node->span,
                "`%s` counts 1 for a row with no partner in `%s`. Should that be 0?",
                quote_of(review, node), range->label);
    const char *counted = write_field(review, joined_field(range));
    LIST_FOREACH (other, node->select->nodes)
        if (node_equal(*other, node) && !(*other)->alias)
            propose(review, suspicion, (*other)->span, "COUNT(%s)", counted);
    suspicion->remedy =
        arena_printf(review->arena, _("Count `%s`, which is NULL in those rows."), counted);
    suspicion->bonus = 10;
}

static void move_filters_to_on(const Review *review, Suspicion *suspicion, const AstFrom *join,
                               const Range *padded) {
    const Select *select = padded->select;
    NodeList filters = {0};
    LIST_FOREACH (condition, select->conditions)
        if ((*condition)->place == IN_WHERE && node_range(review->arena, *condition) == padded)
            LIST_PUSH(review->arena, &filters, *condition);
    if (filters.count > 0 && join->on) {
        add_to_on(review, &suspicion->fix, join, write_conjuncts(review, filters));
        remove_conjuncts(review, &suspicion->fix, filters);
    }
}

static void inner_join_drops_rows(Review *review, Select *select) {
    const Node *subject =
        select->group_by.count > 0 ? node_meant(select->group_by.items[0]) : select->items.items[0];
    LIST_FOREACH (listed, select->ranges) {
        const Range *range = *listed;
        const AstFrom *join = inner_join_of(range);
        bool is_subject = node_range(review->arena, subject) == range;
        if (!join || is_subject || !range->label || !joined_field(range) || select->outer)
            continue;
        Suspicion *suspicion = suspect(
            review, WEIGHT_GOAL, span_join(join->keyword, join->right->span),
            "This join drops the rows with no partner in `%s`. Should they stay?", range->label);
        propose(review, suspicion, join->keyword, join == range->join ? "LEFT JOIN" : "RIGHT JOIN");
        move_filters_to_on(review, suspicion, join, range);
        adapt_aggregates(review, suspicion, range);
        suspicion->remedy = _("Make it an outer join.");
    }
}

static const char PADDING[] = N_("For a row with no partner, an outer join fills the other side's "
                                 "columns with NULL, and NULL passes no comparison.");

const Rule OUTER_JOIN_RULES[] = {
    {"SQL-027", ANY_DIALECT, .select = where_cancels_join, .write = where_cancels_join,
     .cause = PADDING, .cues = KEEP_CUES "|every|all"},
    {"SQL-027", ANY_DIALECT, .node = inner_cancels_join, .cause = PADDING,
     .cues = KEEP_CUES "|every|all"},
    {"SQL-027", ANY_DIALECT, .node = on_filters_kept_side},
    {"SQL-062", ANY_DIALECT, .node = anti_join,
     .cause = N_("An inner join has already dropped the rows with no partner; only an outer join "
                 "keeps them, padded with NULL.")},
    {"SQL-036", ANY_DIALECT, .node = counts_padding,
     .cause =
         N_("An outer join keeps such a row, and COUNT counts it unless what it is given is NULL "
            "there."),
     .cues = KEEP_CUES},
    {"SQL-028", ANY_DIALECT, .select = inner_join_drops_rows,
     .cause = N_("An inner join keeps only the rows that have a partner."),
     .cues = KEEP_CUES "|every"},
    {0},
};
