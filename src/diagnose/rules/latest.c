/* The latest row of each group, or the one with any other extreme. */
#include "diagnose/rules/rule.h"

static Field *extreme_of(const Node *node) {
    return node_calls(node, "min max") && node_is_aggregate(node) && node->args.count == 1
               ? node->left->field
               : NULL;
}

static const char *write_terms(const Review *review, NodeList terms) {
    TextList texts = {0};
    LIST_FOREACH (term, terms)
        LIST_PUSH(review->arena, &texts, text_of(review, node_meant(*term)));
    return write_list(review, texts, ", ");
}

/* `MAX(seen_at), MAX(status)` */
static void two_extremes(Review *review, Select *select) {
    Node **when =
        LIST_FIND(item, select->items, extreme_of(*item) && type_is_calendar((*item)->type));
    if (!when || select->group_by.count == 0 || select->outer)
        return;
    const Field *moment = extreme_of(*when);
    Node **what =
        LIST_FIND(item, select->items,
                  extreme_of(*item) && !type_is_calendar((*item)->type) &&
                      extreme_of(*item)->range == moment->range &&
                      g_str_equal((*item)->syntax->name.text, (*when)->syntax->name.text));
    /* The greatest of a number beside other sums is a statistic of its own. */
    if (!what || (type_is_number((*what)->type) &&
                  LIST_ANY(node, select->nodes, node_is_aggregate(*node) && !extreme_of(*node))))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, (*what)->span,
                "`%s` need not come from the row that has `%s`. Do you want that row's value?",
                quote_of(review, *what), quote_of(review, *when));
    const char *keys = write_terms(review, select->group_by);
    const char *time = text_of(review, (*when)->left);
    const char *is_latest =
        write_sql(review, "(%s, %s) IN (SELECT %s, %s FROM %s GROUP BY %s)", keys, time, keys,
                  text_of(review, *when), write_rows(review, select, NULL), keys);
    /* The other aggregates still need all the rows. */
    if (LIST_ANY(node, select->nodes,
                 node_is_aggregate(*node) && *node != *when && *node != *what)) {
        propose(review, suspicion, (*what)->left->span, "CASE WHEN %s THEN %s END", is_latest,
                text_of(review, (*what)->left));
        return;
    }
    add_to_where(review, &suspicion->fix, select, is_latest);
    suspicion->remedy = _("Keep only that row of each group.");
}

/* `seen_at IN (SELECT MAX(seen_at) FROM visit GROUP BY guest)` */
static void extreme_of_any_group(Review *review, Node *node) {
    const Select *inner = node->kind == AST_QUANTIFIED && g_str_equal(node->syntax->text, "=") &&
                                  node->subquery.count == 1
                              ? node->subquery.items[0]
                              : NULL;
    const Field *own = inner ? node->left->field : NULL;
    const Field *theirs = own && inner->items.count == 1 ? extreme_of(inner->items.items[0]) : NULL;
    if (!theirs || !own->column || theirs->column != own->column || own == range_key(own->range) ||
        inner->group_by.count == 0)
        return;
    TextList keys = {0};
    LIST_FOREACH (term, inner->group_by) {
        const Field *key = node_meant(*term)->field;
        const Field *outer =
            key && key->range == theirs->range ? range_find(own->range, key->name) : NULL;
        if (!outer)
            return;
        LIST_PUSH(review->arena, &keys, write_field(review, outer));
    }
    Suspicion *suspicion = suspect(
        review, WEIGHT_RISK, span_join(node->left->span, inner->items.items[0]->span),
        "A row passes if its `%s` is the extreme of any group, not only of its own.", own->name);
    suspicion->question = _("Should it be its own group's?");
    propose(review, suspicion, node->left->span, "(%s, %s)", write_list(review, keys, ", "),
            text_of(review, node->left));
    propose(review, suspicion, span_at(inner->items.items[0]->span.start), "%s, ",
            write_terms(review, inner->group_by));
    suspicion->remedy = _("Compare the group's key too.");
}

static void distinct_on_without_order(Review *review, Select *select) {
    AstExprList keys = select->syntax->distinct_on;
    if (keys.count == 0 || select->order.count > keys.count)
        return;
    Span span = span_join(select->syntax->keyword, keys.items[keys.count - 1]->span);
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, span,
                "Nothing says which row of each group this keeps. Which do you want?");
    TextList terms = {0};
    for (int i = select->order.count; i < keys.count; i++)
        LIST_PUSH(review->arena, &terms, analysis_text(review->analysis, keys.items[i]->span));
    read_both_ways(review, suspicion, select, terms);
    suspicion->remedy = _("Sort by the keys of DISTINCT ON, and then by what picks the row, such "
                          "as a time with DESC.");
}

static const char SEPARATE_EXTREMES[] =
    N_("MAX and MIN give a value, not a row, and each looks at its column alone.");

const Rule LATEST_RULES[] = {
    {"SQL-110", ANY_DIALECT, .select = two_extremes, .cause = SEPARATE_EXTREMES,
     .cues = "latest|last|newest|recent|earliest|first|最新|最近"},
    {"SQL-110", ANY_DIALECT, .node = extreme_of_any_group, .cause = SEPARATE_EXTREMES},
    {"SQL-110", POSTGRES, .select = distinct_on_without_order,
     .cause = N_("DISTINCT ON keeps the first row of each group in the order of ORDER BY, and any "
                 "row if that leaves a tie.")},
    {0},
};
