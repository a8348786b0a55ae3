/* Counting the wrong thing, dropping repeats that are real, and window frames. */
#include "diagnose/rules/rule.h"

#define DISTINCT_CUES "different|distinct|unique|once|duplicates|repeats|不同|去重"

static bool is_count(const Node *node) {
    return node_calls(node, "count") && node->args.count == 1 && !node->syntax->distinct;
}

static void count_of_condition(Review *review, Node *node) {
    const Node *test = node->left;
    if (!is_count(node) || !node_is_condition(test) ||
        (node_is(test, "or") && test->right->kind == AST_NULL))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, node->span, "This counts the rows where `%s` is false, too.",
                quote_of(review, test));
    propose(review, suspicion, test->span, "CASE WHEN %s THEN 1 END", text_of(review, test));
}

static bool is_zero(const Node *node) {
    return node->kind == AST_NUMBER && strcmp(node->syntax->text, "0") == 0;
}

static void count_of_zero(Review *review, Node *node) {
    if (!is_count(node))
        return;
    const Node *choice = node->left;
    bool is_case = choice->kind == AST_CASE && choice->args.count % 2 == 1;
    if (!is_case && !(node_calls(choice, "iif if") && choice->args.count == 3))
        return;
    const Node *otherwise = choice->args.items[choice->args.count - 1];
    if (!is_zero(otherwise))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_FAULT,
                                   is_case ? with_keywords(review, otherwise->span, 1) : node->span,
                                   "COUNT counts the rows that give 0, too.");
    if (is_case)
        propose_removal(review, suspicion, with_keywords(review, otherwise->span, 1));
    else
        propose(review, suspicion, otherwise->span, "NULL");
}

bool select_counts_rows(const Select *select) {
    return LIST_ANY(node, select->nodes, node_calls(*node, "count") && !(*node)->left);
}

static void count_of_nullable(Review *review, Node *node) {
    const Field *field = is_count(node) ? node->left->field : NULL;
    if (!field || !field->nullable || field->range->padding || select_counts_rows(node->select))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_SLIGHT, node->span,
                "This leaves out the rows where `%s` is NULL. Should every row count?",
                quote_of(review, node->left));
    propose(review, suspicion, node->left->span, "*");
    suspicion->bonus = 10;
}

static void count_of_repeats(Review *review, Node *node) {
    if (!is_count(node) || !node->left->field || node->syntax->window)
        return;
    bool misplaced = node->select->syntax->distinct && node->select->group_by.count == 0;
    Suspicion *suspicion =
        suspect(review, misplaced ? WEIGHT_DOUBT : WEIGHT_GOAL, node->span,
                "This counts a value of `%s` each time it occurs. Should each count once?",
                quote_of(review, node->left));
    propose(review, suspicion, node->left->span, "DISTINCT %s", text_of(review, node->left));
    suspicion->bonus = 10;
}

static void rows_repeat(Review *review, Select *select) {
    if (select->query != review->analysis->syntax->query || select->syntax->distinct ||
        select->grouped)
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_GOAL, span_join(select->syntax->keyword, select->items.items[0]->span),
        "The same row can come out several times. Should each appear once?");
    propose(review, suspicion, select->syntax->keyword, "SELECT DISTINCT");
}

static void sum_of_distinct(Review *review, Node *node) {
    if (!node_calls(node, "sum avg total") || !node->syntax->distinct ||
        aggregate_is_multiplied(review, node))
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_QUESTION, node->span,
        "Where several rows have the same `%s`, this takes only one. Should they all count?",
        quote_of(review, node->left));
    propose_removal(review, suspicion, node->syntax->keyword);
}

static void suspect_union(Review *review, const AstQuery *query, Weight weight) {
    Suspicion *suspicion = NULL;
    for (; query->kind == QUERY_SET && query->set == SET_UNION; query = query->left) {
        if (query->all)
            continue;
        if (!suspicion)
            suspicion = suspect(review, weight, query->keyword,
                                "UNION keeps only one of equal rows. Should they all count?");
        suspicion->span = query->keyword;
        propose(review, suspicion, query->keyword, "UNION ALL");
        suspicion->remedy = _("Write UNION ALL.");
    }
}

static void union_under_sum(Review *review, Select *select) {
    bool sums = false;
    bool counts = false;
    LIST_FOREACH (node, select->nodes) {
        sums = sums || (node_calls(*node, "sum avg total") && !(*node)->syntax->distinct);
        counts = counts || (node_calls(*node, "count") && !(*node)->syntax->distinct);
    }
    LIST_FOREACH (range, select->ranges)
        if ((sums || counts) && (*range)->query && (*range)->inner.count > 1)
            suspect_union(review, (*range)->query, sums ? WEIGHT_QUESTION : WEIGHT_DOUBT);
}

static void distinct_under_sum(Review *review, Node *node) {
    const Field *field = node_calls(node, "sum avg total") && node->left ? node->left->field : NULL;
    const Select *inner = field && field->range->query && field->range->inner.count == 1
                              ? field->range->inner.items[0]
                              : NULL;
    if (!inner || !inner->syntax->distinct || inner->ranges.count != 1)
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_DOUBT, inner->syntax->keyword,
        "DISTINCT keeps only one of equal rows before `%s` sees them. Should they all count?",
        quote_of(review, node));
    propose(review, suspicion, inner->syntax->keyword, "SELECT");
}

static void union_of_result(Review *review, const AstQuery *query) {
    if (query == review->analysis->syntax->query)
        suspect_union(review, query, WEIGHT_SLIGHT);
}

/* The window that gives a call its ORDER BY, if no frame is written anywhere on the way. */
static const AstWindow *ordered_without_frame(const Review *review, const Node *call) {
    const AstWindow *window = call->syntax->window;
    for (int depth = 0; window && depth <= call->select->syntax->windows.count; depth++) {
        if (window->has_frame || window->order.count > 0)
            return window->has_frame ? NULL : window;
        const char *base = window->base.text;
        window = NULL;
        LIST_FOREACH (named, call->select->syntax->windows)
            if (base && catalog_same_name(review->schema->catalog, (*named)->name.text, base))
                window = *named;
    }
    return NULL;
}

static void propose_frame(const Review *review, Suspicion *suspicion, const Node *call,
                          const char *frame) {
    const AstWindow *window = call->syntax->window;
    frame = write_keywords(review, frame);
    if (review->analysis->source->text[window->span.start] == '(')
        propose(review, suspicion, span_at(token_before(review, window->span.end - 1)->span.end),
                " %s", frame);
    else
        propose(review, suspicion, window->span, "(%s %s)",
                analysis_text(review->analysis, window->span), frame);
}

static void last_value_frame(Review *review, Node *node) {
    if (!node_calls(node, "last_value nth_value") || !ordered_without_frame(review, node))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "`%s` sees no further than the current row. Should it see the whole partition?",
                analysis_text(review->analysis, node->syntax->name.span));
    propose_frame(review, suspicion, node,
                  "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING");
    suspicion->bonus = 10;
}

static void running_total_ties(Review *review, Node *node) {
    if (!node_calls(node, "sum count avg total") || !ordered_without_frame(review, node))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, with_keywords(review, node->syntax->window->span, 1),
                "Rows that tie in this window's ORDER BY all get the value of "
                "the last of them. Should it advance row by row?");
    propose_frame(review, suspicion, node, "ROWS UNBOUNDED PRECEDING");
}

static const char COUNT_COUNTS_VALUES[] =
    N_("COUNT(x) counts the rows where x is not NULL, whatever its value.");
static const char DROPS_REPEATS[] = N_("UNION and DISTINCT compare values, and cannot tell a copy "
                                       "from another row that happens to be equal.");
static const char DEFAULT_FRAME[] = N_(
    "With ORDER BY and no frame, a window ends at the current row and the rows that tie with it.");

const Rule AGGREGATE_RULES[] = {
    {"SQL-043", ANY_DIALECT, .node = count_of_condition, .cause = COUNT_COUNTS_VALUES},
    {"SQL-043", ANY_DIALECT, .node = count_of_zero, .cause = COUNT_COUNTS_VALUES},
    {"SQL-043", ANY_DIALECT, .node = count_of_nullable, .cause = COUNT_COUNTS_VALUES},
    {"SQL-043", ANY_DIALECT, .node = count_of_repeats, .cause = COUNT_COUNTS_VALUES,
     .cues = DISTINCT_CUES},
    {"SQL-008", ANY_DIALECT, .select = rows_repeat,
     .cause = N_("SELECT keeps equal rows unless it says DISTINCT."), .cues = DISTINCT_CUES},
    {"SQL-058", ANY_DIALECT, .node = sum_of_distinct, .cause = DROPS_REPEATS},
    {"SQL-058", ANY_DIALECT, .select = union_under_sum, .cause = DROPS_REPEATS},
    {"SQL-058", ANY_DIALECT, .node = distinct_under_sum, .cause = DROPS_REPEATS},
    {"SQL-058", ANY_DIALECT, .query = union_of_result, .cause = DROPS_REPEATS},
    {"SQL-064", ANY_DIALECT, .node = last_value_frame, .cause = DEFAULT_FRAME},
    {"SQL-064", ANY_DIALECT, .node = running_total_ties, .cause = DEFAULT_FRAME,
     .cues = "running|cumulative|balance|累计"},
    {0},
};
