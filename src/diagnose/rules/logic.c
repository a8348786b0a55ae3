/* Conditions that do not say what they seem to. */
#include "base/words.h"
#include "diagnose/rules/rule.h"

static bool is_open(const Node *node, const char *operators) {
    return node_is(node, operators) && !node_is_bracketed(node);
}

static void gather_terms(Arena *arena, Node *node, NodeList *terms) {
    LIST_FOREACH (side, node->args) {
        if (is_open(*side, "or"))
            gather_terms(arena, *side, terms);
        else
            LIST_PUSH(arena, terms, *side);
    }
}

/* The conjunct of a term that stands next to the OR on the given side of it. */
static Node *edge_of(Node *term, bool last) {
    while (is_open(term, "and"))
        term = last ? term->right : term->left;
    return term;
}

static void and_beside_or(Review *review, Node *node) {
    if (!node_is(node, "or") || (node_is(node->parent, "or") && !node_is_bracketed(node)))
        return;
    NodeList terms = {0};
    gather_terms(review->arena, node, &terms);
    g_assert(terms.count >= 2);
    Node *head = terms.items[0];
    Node *tail = terms.items[terms.count - 1];
    Node *first = edge_of(head, true);
    Node *last = edge_of(tail, false);
    for (int i = 1; i + 1 < terms.count; i++)
        if (is_open(terms.items[i], "and"))
            return;
    if ((first == head && last == tail) || node_is_literal(last))
        return;

    bool alike = node_tested_field(first) && node_tested_field(first) == node_tested_field(last);
    bool balanced = first != head && last != tail;
    Span span = span_join(first->span, last->span);
    Span clash =
        span_join(node->syntax->keyword, (last != tail ? last : first)->parent->syntax->keyword);
    Suspicion *suspicion = suspect(review,
                                   alike      ? WEIGHT_QUESTION
                                   : balanced ? WEIGHT_SLIGHT
                                              : WEIGHT_DOUBT,
                                   clash, "Only one side of the OR has to meet `%s`. Should both?",
                                   quote_of(review, last != tail ? tail->right : head->left));
    propose(review, suspicion, span, "(%s)", analysis_text(review->analysis, span));
    suspicion->remedy = _("Put brackets around the alternatives.");
}

/* The AND or OR that is written just before the node, or NULL. */
static Node *connective_before(const Node *node) {
    while (is_open(node->parent, "and") && node->parent->left == node)
        node = node->parent;
    return node_is(node->parent, "and or") && node->parent->right == node ? node->parent : NULL;
}

/* The comparison that a bare value follows, as `x = 1` in `x = 1 OR 2 OR 3`; or NULL. */
static Node *bare_value_test(const Node *node) {
    while (node_is_literal(node) && connective_before(node)) {
        Node *before = connective_before(node)->left;
        while (is_open(before, "and or"))
            before = before->right;
        if (node_is_comparison(before) || before->kind == AST_PATTERN)
            return node_is_condition(before->left) ? NULL : before;
        node = before;
    }
    return NULL;
}

static void bare_value(Review *review, Node *node) {
    Node *test = bare_value_test(node);
    const Node *link = test ? connective_before(node) : NULL;
    if (!link || token_before(review, link->syntax->keyword.start)->span.end != test->span.end)
        return;
    /* Programs write `AND 1` and `OR 0` on purpose, and people switch a filter off with `OR 1`. */
    bool is_truth = node->kind == AST_NUMBER && word_in(node->syntax->text, "0 1");
    if (is_truth && (node_is(link, "and") || test->right->kind != AST_NUMBER))
        return;
    Suspicion *suspicion =
        suspect(review, is_truth ? WEIGHT_QUESTION : WEIGHT_FAULT,
                span_join(link->syntax->keyword, node->span),
                "`%s` is not compared with anything: it stands as a condition of its own.",
                quote_of(review, node));
    suspicion->question = _("Is that meant?");

    const char *head =
        node_is_literal(test->left) && node_is(test, "= <>")
            ? write_sql(review, "%s %s", text_of(review, test->right), test->syntax->text)
            : analysis_text(review->analysis, span_join(test->left->span, test->syntax->keyword));
    bool excludes = node_is_negative(test);
    const Node *last = node;
    LIST_FOREACH (value, node->select->nodes) {
        if (bare_value_test(*value) != test)
            continue;
        last = *value;
        propose(review, suspicion, connective_before(last)->syntax->keyword,
                excludes ? "AND" : "OR");
        propose(review, suspicion, span_at(last->span.start), "%s ", head);
    }
    /* In `a AND x = 1 OR 2`, the values belong together. */
    bool beside_and = link->left != test || last->parent->left == last ||
                      (node_is(last->parent->parent, "and") && !node_is_bracketed(last->parent));
    if (!excludes && beside_and) {
        propose(review, suspicion, span_at(test->span.start), "(");
        propose(review, suspicion, span_at(last->span.end), ")");
    }
    suspicion->remedy = arena_printf(review->arena, _("Repeat `%s` for each value."), head);
}

/* A chain of literals with commas for its operator; NULL if it has anything else. */
static const char *write_as_list(const Review *review, Node *chain) {
    NodeList values = node_flatten(review->arena, chain, chain->syntax->text);
    TextList texts = {0};
    LIST_FOREACH (value, values) {
        if (!node_is_literal(*value))
            return NULL;
        LIST_PUSH(review->arena, &texts, text_of(review, *value));
    }
    return write_list(review, texts, ", ");
}

/* `kind = ('a' OR 'b')` and `kind IN ('a' OR 'b')` */
static void connected_values(Review *review, Node *node) {
    Node *test = node->parent;
    if (!node_is(node, "and or") || !test || test->left == node ||
        (!node_is(test, "= <>") && test->kind != AST_IN_LIST))
        return;
    const char *list = write_as_list(review, node);
    if (!list)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, node->span,
                "`%s` is one value, 0 or 1, not a choice of values.", quote_of(review, node));

    if (test->kind == AST_IN_LIST)
        propose(review, suspicion, node->span, "%s", list);
    else
        propose(review, suspicion, (Span){test->left->span.end, node->span.end},
                node_is(test, "=") ? " IN (%s)" : " NOT IN (%s)", list);
}

/* `first OR last = 'Ann'` */
static void bare_column(Review *review, Node *node) {
    if (!node->field || !node_is(node->parent, "and or") || node->parent->left != node ||
        !type_is_text(node->type))
        return;
    const Node *test = edge_of(node->parent->right, false);
    if (!node_tested_field(test) || !test->left->field || !type_is_text(test->left->type))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, span_join(node->span, node->parent->syntax->keyword),
                "`%s` is not compared with anything. Should it pass the same test as `%s`?",
                quote_of(review, node), quote_of(review, test->left));
    Span rest = {test->syntax->keyword.start, test->parts.items[test->parts.count - 1]->span.end};
    if (test->kind == AST_IN_LIST)
        rest.end = test->span.end;
    propose(review, suspicion, node->span, "%s %s", text_of(review, node),
            analysis_text(review->analysis, rest));
}

static bool is_chain_link(const Node *node) {
    return node_is_test(node) || node_is(node, "is");
}

/* `a = 1 || b = 2` is read as `a = (1 || b) = 2`. */
static bool is_pipe_between_tests(const Node *node) {
    if (!node_is(node, "||"))
        return false;
    if (node_is_condition(node->left))
        return node_is_condition(node->right) ||
               (is_chain_link(node->parent) && node->parent->left == node && node->right->field);
    const Node *test = node->parent;
    return !node_is_bracketed(node) && is_chain_link(test) && !node_is_bracketed(test) &&
           is_chain_link(test->parent) && (test->left == node) == (test->parent->left != test);
}

static void pipes_as_or(Review *review, Select *select) {
    Suspicion *suspicion = NULL;
    LIST_FOREACH (node, select->nodes) {
        if (!is_pipe_between_tests(*node) || ((*node)->place == IN_SELECT && !(*node)->parent))
            continue;
        Span pipes = (*node)->syntax->keyword;
        if (!suspicion)
            suspicion =
                suspect(review, WEIGHT_FAULT, pipes, "`||` joins text; it does not mean OR.");
        suspicion->span = pipes.start < suspicion->span.start ? pipes : suspicion->span;
        const char *text = review->analysis->source->text;
        propose(review, suspicion, pipes, "%sOR%s",
                g_ascii_isspace(text[pipes.start - 1]) ? "" : " ",
                g_ascii_isspace(text[pipes.end]) ? "" : " ");
        suspicion->remedy = _("Write OR.");
    }
}

/* `kind = 'a' || 'b'` */
static void pipes_between_values(Review *review, Node *node) {
    if (!node_is(node, "= <>") || !node->left->field || !node_is(node->right, "||") ||
        is_chain_link(node->parent))
        return;
    const char *list = write_as_list(review, node->right);
    if (!list)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->right->span,
                "`%s` is one text, glued together. Did you mean any of these values?",
                quote_of(review, node->right));
    propose(review, suspicion, span_join(node->syntax->keyword, node->right->span),
            node_is(node, "=") ? "IN (%s)" : "NOT IN (%s)", list);
}

static bool has_pipes(const Node *node) {
    return LIST_ANY(arg, node->args,
                    is_pipe_between_tests(*arg) || (node_is_comparison(*arg) && has_pipes(*arg)));
}

static void chained_comparison(Review *review, Node *node) {
    const Node *first = node->left;
    bool orders = node_is(node, "< <= > >=") && is_open(first, "< <= > >=");
    bool equates = node_is(node, "=") && is_open(first, "=") && node->right->field &&
                   node->right->type != TYPE_BOOLEAN;
    if ((!orders && !equates) || has_pipes(node))
        return;
    Suspicion *suspicion = suspect(review, orders ? WEIGHT_FAULT : WEIGHT_QUESTION, node->span,
                                   "This compares `%s`, which is 0 or 1, with `%s`.",
                                   quote_of(review, first), quote_of(review, node->right));
    suspicion->question = _("Should all three be equal?");
    bool loose =
        node->parent && !node_is(node->parent, "and or") && node->parent->kind <= AST_PATTERN;
    propose(review, suspicion, span_join(first->span, node->right->span),
            loose ? "(%s AND %s %s %s)" : "%s AND %s %s %s", text_of(review, first),
            text_of(review, first->right), analysis_text(review->analysis, node->syntax->keyword),
            text_of(review, node->right));
}

const Rule LOGIC_RULES[] = {
    {"SQL-013", ANY_DIALECT, .node = and_beside_or,
     .cause = N_("AND binds more tightly than OR, so `a OR b AND c` means `a OR (b AND c)`.")},
    {"SQL-033", SQLITE | MYSQL, .node = bare_value,
     .cause =
         N_("OR and AND join whole conditions. A value on its own is false if it is 0 or a word, "
            "and true if it is any other number.")},
    {"SQL-033", SQLITE | MYSQL, .node = connected_values,
     .cause = N_("OR and AND join conditions; a choice of values takes IN and commas.")},
    {"SQL-033", SQLITE | MYSQL, .node = bare_column,
     .cause = N_("OR and AND join whole conditions, and text on its own counts as false.")},
    {"SQL-032", SQLITE, .select = pipes_as_or, .write = pipes_as_or,
     .cause = N_("`||` binds more tightly than any comparison, so it glues its neighbours into one "
                 "text, and that is what gets compared.")},
    {"SQL-032", SQLITE | POSTGRES, .node = pipes_between_values,
     .cause = N_("`||` joins text; it does not mean OR.")},
    {"SQL-061", SQLITE | MYSQL, .node = chained_comparison,
     .cause = N_("Comparisons do not chain: `a < x < b` means `(a < x) < b`.")},
    {0},
};
