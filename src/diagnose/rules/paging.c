/* Paging by a cursor: a WHERE that goes on from the last row of the page before. */
#include "diagnose/rules/rule.h"

/* The place in ORDER BY of the column that the test compares with a constant; or -1. */
static int sort_place(const Select *select, const Node *test) {
    if (!node_is_comparison(test) || !test->left->field || !node_is_constant(test->right))
        return -1;
    Node **term = LIST_FIND(each, select->order, node_meant(*each)->field == test->left->field);
    return term ? (int)(term - select->order.items) : -1;
}

/* Whether the test lets through what comes later in the order of that term. */
static bool goes_on(const Select *select, const Node *test, int place) {
    return sort_place(select, test) == place &&
           node_is(test, select->query->order.items[place].descending ? "< <=" : "> >=");
}

static bool is_paged(const Select *select) {
    return select->query->limit && select->order.count > 0 && !select->grouped;
}

static void propose_strict(const Review *review, Suspicion *suspicion, const Node *test) {
    if (node_is(test, "<= >="))
        propose(review, suspicion, test->syntax->keyword, "%.1s", test->syntax->text);
}

/* `k >= v OR (k = v AND id > w)` */
static void cursor_repeats(Review *review, Node *node) {
    const Select *select = node->select;
    if (!is_paged(select) || select->order.count < 2 || node->place != IN_WHERE ||
        !node_is(node, "or"))
        return;
    const Node *tie = node_is(node->right, "and") ? node->right : node->left;
    const Node *first = node_sibling(tie);
    if (!node_is(tie, "and") || !goes_on(select, first, 0) || !node_is(tie->left, "=") ||
        sort_place(select, tie->left) != 0 || !node_equal(tie->left->right, first->right) ||
        !goes_on(select, tie->right, 1) ||
        !(node_is(first, "<= >=") || node_is(tie->right, "<= >=")))
        return;
    Suspicion *suspicion =
        node_is(first, "<= >=")
            ? suspect(review, WEIGHT_FAULT, first->span,
                      "This lets in every row that ties with the cursor, whatever `%s` says, so "
                      "pages repeat rows.",
                      quote_of(review, tie->right))
            : suspect(review, WEIGHT_DOUBT, tie->right->span,
                      "This lets in the cursor's own row. Was that on the page before?");
    propose_strict(review, suspicion, first);
    propose_strict(review, suspicion, tie->right);
}

static const Node *find_test(const Select *select, int place) {
    Node **test = LIST_FIND(each, select->conditions,
                            (*each)->place == IN_WHERE && goes_on(select, *each, place));
    return test ? *test : NULL;
}

/* `k > v AND id > w`, or `k > v` alone */
static void cursor_skips(Review *review, Select *select) {
    const Node *first = is_paged(select) && select->order.count > 1 ? find_test(select, 0) : NULL;
    const Node *second = first ? find_test(select, 1) : NULL;
    const char *key = first ? text_of(review, first->left) : NULL;
    if (second) {
        Suspicion *suspicion =
            suspect(review, WEIGHT_QUESTION, span_join(first->span, second->span),
                    "This skips the later rows whose `%s` happens to come earlier. Should that "
                    "count only in a tie?",
                    quote_of(review, second->left));
        const char *value = text_of(review, first->right);
        propose(review, suspicion, first->span, "(%s %.1s %s OR (%s = %s AND %s))", key,
                first->syntax->text, value, key, value, text_of(review, second));
        remove_conjuncts(review, &suspicion->fix, (NodeList){(Node **)&second, 1});
        suspicion->remedy = _("Compare the second key only where the first is equal.");
    } else if (first && node_is(first, "< >") &&
               first->left->field != range_key(first->left->field->range) &&
               node_meant(select->order.items[1])->field &&
               !node_calls(first->right, "now current_timestamp") &&
               (first->right->kind <= AST_PARAMETER || first->right->kind == AST_CAST) &&
               !LIST_ANY(node, select->nodes,
                         (*node)->place == IN_WHERE &&
                             (*node)->field == node_meant(select->order.items[1])->field)) {
        Suspicion *suspicion = suspect(
            review, type_is_calendar(first->left->type) ? WEIGHT_DOUBT : WEIGHT_GOAL, first->span,
            "If a page ends among rows that tie on `%s`, this skips the rest of them. Is it a "
            "cursor?",
            quote_of(review, first->left));
        suspicion->witness =
            write_sql(review, "SELECT %s, COUNT(*) AS ties FROM %s GROUP BY %s HAVING COUNT(*) > 1",
                      key, write_rows(review, select, NULL), key);
        suspicion->witness_title = _("Values that several rows have");
        suspicion->remedy = arena_printf(
            review->arena,
            _("Keep `%s` in the cursor too, and compare it where the first key is equal."),
            quote_of(review, select->order.items[1]));
    }
}

/* `(k, id) < (v, w)` under `ORDER BY k DESC, id` */
static void cursor_against_order(Review *review, Node *node) {
    const Select *select = node->select;
    AstOrder order = select->query->order;
    if (!is_paged(select) || order.count != 2 ||
        order.items[0].descending == order.items[1].descending || !node_is(node, "< >") ||
        node->left->kind != AST_ROW || node->left->args.count != 2 ||
        !node_equal(node->left->left, select->order.items[0]) ||
        !node_equal(node->left->right, select->order.items[1]))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "This compares both keys in one direction, but they are sorted in two, so pages "
                "repeat and skip rows. Should they be sorted alike?");
    propose(review, suspicion, order.items[1].span, order.items[0].descending ? "%s DESC" : "%s",
            text_of(review, select->order.items[1]));
    suspicion->about_order = true;
}

/* `id > w` under `ORDER BY k, id` */
static void cursor_on_other_key(Review *review, Select *select) {
    const Field *sorted = is_paged(select) ? node_meant(select->order.items[0])->field : NULL;
    const Field *key = sorted ? range_key(sorted->range) : NULL;
    Node **test = LIST_FIND(each, select->conditions,
                            key && key != sorted && node_is(*each, "< >") &&
                                (*each)->left->field == key && node_is_constant((*each)->right));
    if (!test || LIST_ANY(each, select->conditions, sort_place(select, *each) == 0))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, (*test)->span,
                "The cursor is on `%s`, but the pages are sorted by `%s`, so they can repeat and "
                "skip rows. Should they be sorted by the cursor?",
                key->name, sorted->name);
    AstOrder order = select->query->order;
    propose(review, suspicion, span_join(order.items[0].span, order.items[order.count - 1].span),
            node_is(*test, "<") ? "%s DESC" : "%s", text_of(review, (*test)->left));
    suspicion->about_order = true;
}

/* `k >= v`, `k > v` or `id < w` under `ORDER BY` that column alone. Each may be a plain filter. */
static void cursor_on_one_key(Review *review, Node *node) {
    const Select *select = node->select;
    if (!is_paged(select) || select->order.count != 1 || node->place != IN_WHERE ||
        !node_is_conjunct(node) || node_is(node, "= <>") || sort_place(select, node) != 0)
        return;
    bool is_key = node->left->field == range_key(node->left->field->range);
    if (!is_key && !type_is_calendar(node->left->type))
        return;
    if (!goes_on(select, node, 0)) {
        if (!is_key || find_test(select, 0))
            return;
        Suspicion *suspicion = suspect(review, WEIGHT_SLIGHT, node->span,
                                       "This picks the rows before the cursor in the order of "
                                       "ORDER BY, so the first page comes again. Is it a cursor?");
        propose(review, suspicion, node->syntax->keyword, node_is(node, "< <=") ? ">" : "<");
    } else if (node_is(node, "<= >=")) {
        propose_strict(review,
                       suspect(review, WEIGHT_SLIGHT, node->span,
                               "This lets in the cursor's own row. Was that on the page before?"),
                       node);
    } else if (!is_key) {
        Suspicion *suspicion = suspect(review, WEIGHT_SLIGHT, node->span,
                                       "If a page ends among rows that tie on `%s`, this skips the "
                                       "rest of them. Is it a cursor?",
                                       quote_of(review, node->left));
        const char *key = text_of(review, node->left);
        suspicion->witness = write_sql(
            review,
            "SELECT %s, COUNT(*) AS ties FROM %s WHERE %s = %s GROUP BY %s HAVING COUNT(*) > 1",
            key, analysis_text(review->analysis, select->syntax->from->span), key,
            text_of(review, node->right), key);
        suspicion->witness_title = _("Values that several rows have");
        suspicion->remedy = _("Add the table's key to ORDER BY and to the cursor.");
    }
}

#define PAGE_CUES "page|pages|paging|pagination|cursor|next|分页|下一页|游标"
static const char CURSOR[] = N_("A cursor must let through exactly the rows that come after the "
                                "last one shown, in the order of ORDER BY.");

const Rule PAGING_RULES[] = {
    {"SQL-108", ANY_DIALECT, .node = cursor_repeats, .cause = CURSOR, .cues = PAGE_CUES},
    {"SQL-108", ANY_DIALECT, .select = cursor_skips, .cause = CURSOR, .cues = PAGE_CUES},
    {"SQL-108", ANY_DIALECT, .node = cursor_on_one_key, .cause = CURSOR, .cues = PAGE_CUES},
    {"SQL-108", ANY_DIALECT, .node = cursor_against_order, .cause = CURSOR},
    {"SQL-108", ANY_DIALECT, .select = cursor_on_other_key, .cause = CURSOR, .cues = PAGE_CUES},
    {0},
};
