/* Where NULL makes a condition unknown, or a value vanish. */
#include "diagnose/rules/rule.h"

#define ZERO_CUES "0|zero|none|nothing|missing|empty|blank|unknown|零|空"

static void equals_null(Review *review, Node *node) {
    if (!node_is(node, "= <>") || (node->left->kind == AST_NULL) == (node->right->kind == AST_NULL))
        return;
    const Node *value = node->left->kind == AST_NULL ? node->right : node->left;
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, node->span, "`%s` is never true, whatever `%s` holds.",
                quote_of(review, node), quote_of(review, value));
    propose(review, suspicion, span_join(node->left->span, node->right->span),
            node_is(node, "=") ? "%s IS NULL" : "%s IS NOT NULL", text_of(review, value));
    suspicion->evident = true;
}

static void equals_word_null(Review *review, Node *node) {
    const char *word = node_is(node, "= <> is") ? node_string(node->right) : NULL;
    if (!word || g_ascii_strcasecmp(word, "null") != 0 || !node_is_nullable(node->left))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, node->span,
                "In quotes, `%s` is a word of four letters. Did you mean a missing value?",
                quote_of(review, node->right));

    propose(review, suspicion, span_join(node->left->span, node->right->span),
            node_is_negative(node) ? "%s IS NOT NULL" : "%s IS NULL", text_of(review, node->left));
}

static void null_in_list(Review *review, Node *node) {
    TextList values = {0};
    for (int i = 1; node->kind == AST_IN_LIST && i < node->args.count; i++)
        if (node->args.items[i]->kind != AST_NULL)
            LIST_PUSH(review->arena, &values, text_of(review, node->args.items[i]));
    if (node->kind != AST_IN_LIST || values.count == node->args.count - 1 || values.count == 0)
        return;
    const char *subject = text_of(review, node->left);
    const char *list = write_list(review, values, ", ");
    bool negated = node->syntax->negated;
    Suspicion *suspicion = suspect(review, WEIGHT_FAULT, node->span,
                                   negated ? N_("NOT IN is never true when its list has a NULL.")
                                           : N_("The NULL in this list never matches anything."));
    if (negated)
        propose(review, suspicion, node->span, "%s NOT IN (%s)", subject, list);
    else
        propose(review, suspicion, node->span, "(%s IN (%s) OR %s IS NULL)", subject, list,
                subject);
}

static void when_null(Review *review, Node *node) {
    Suspicion *suspicion = NULL;
    int tests = node->kind == AST_CASE && node->syntax->operand ? node->args.count / 2 : 0;
    for (int i = 0; i < 2 * tests && !suspicion; i += 2)
        if (node->args.items[i]->kind == AST_NULL)
            suspicion =
                suspect(review, WEIGHT_FAULT, with_keywords(review, node->args.items[i]->span, 1),
                        "This branch is never taken.");
    if (!suspicion)
        return;
    const Node *operand = node->parts.items[node->args.count];
    propose_removal(review, suspicion, operand->span);
    for (int i = 0; i < 2 * tests; i += 2) {
        const Node *value = node->args.items[i];
        propose(review, suspicion, value->span, value->kind == AST_NULL ? "%s IS %s" : "%s = %s",
                operand_of(review, operand), operand_of(review, value));
    }
    suspicion->remedy = _("Give each WHEN a whole condition, with IS NULL for this one.");
}

static bool is_not_in(const Node *node) {
    const AstExpr *syntax = node->syntax;
    if (node->kind != AST_QUANTIFIED || !syntax->query)
        return false;
    bool negated = syntax->negated != node_is(node->parent, "not");
    return strcmp(syntax->text, syntax->all ? "<>" : "=") == 0 && negated != syntax->all;
}

static void not_in_nullable(Review *review, Node *node) {
    if (!is_not_in(node))
        return;
    Suspicion *suspicion = NULL;
    LIST_FOREACH (select, node->subquery) {
        Node *item = (*select)->items.items[0];
        if ((*select)->items.count != 1 || item->kind == AST_STAR || node_has_aggregate(item) ||
            item->syntax->window || !node_is_nullable(item) || (*select)->query->limit)
            continue;
        if (!suspicion)
            suspicion = suspect(
                review, WEIGHT_LATENT,
                (Span){node->syntax->keyword.start,
                       outline_token_at(review->analysis->tokens, node->syntax->query->span.end)
                           ->span.end},
                N_("One NULL in `%s` makes this NOT IN reject every row."), quote_of(review, item));
        add_to_where(review, &suspicion->fix, *select,
                     write_sql(review, "%s IS NOT NULL", operand_of(review, item)));
        suspicion->remedy = _("Keep NULL out of the subquery, or use NOT EXISTS.");
    }
}

static bool is_null_tested(const Field *field) {
    return LIST_ANY(node, field->range->select->nodes,
                    node_is(*node, "is") && (*node)->left->field == field);
}

static void unequal_drops_null(Review *review, Node *node) {
    const Node *test = node_is(node, "not") ? node->left : node;
    const Field *field = node_tested_field(test);
    bool negative = node_is_negative(test) != (test != node);
    if (!field || !negative || node_guards_write(test) || node_is(test, "is") ||
        node->place != IN_WHERE || !node_is_conjunct(node) || !field->nullable ||
        is_null_tested(field))
        return;
    const Node *column = test->left->field ? test->left : test->right;
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, node->span,
                "This also leaves out the rows where `%s` is NULL. Should they stay?",
                quote_of(review, column));
    propose(review, suspicion, node->span, node->parent ? "(%s OR %s IS NULL)" : "%s OR %s IS NULL",
            text_of(review, node), text_of(review, column));
}

const char *write_distinct(const Review *review, const char *left, const char *right) {
    switch (review->dialect->id) {
    case SQLITE:
        return write_sql(review, "%s IS NOT %s", left, right);
    case POSTGRES:
        return write_sql(review, "%s IS DISTINCT FROM %s", left, right);
    case MYSQL:
        return write_sql(review, "NOT (%s <=> %s)", left, right);
    }
    g_assert_not_reached();
}

static void unequal_columns(Review *review, Node *node) {
    if (!node_is(node, "<>") || !node->left->field || !node->right->field ||
        node->place != IN_WHERE || !node_is_conjunct(node) || node_guards_write(node) ||
        (!node_is_nullable(node->left) && !node_is_nullable(node->right)))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_SLIGHT, node->span,
                "This also leaves out the rows where just one side is NULL. Do those differ too?");
    propose(review, suspicion, node->span, "%s",
            write_distinct(review, text_of(review, node->left), text_of(review, node->right)));
    suspicion->bonus = 10;
}

/* `status = COALESCE($1, status)`, for a filter that may be left out */
static void optional_filter(Review *review, Node *node) {
    if (!node_is(node, "=") || !node_calls(node->right, "coalesce ifnull") || !node->left->field ||
        !node->right->right || !node_equal(node->left, node->right->right) ||
        !node_is_nullable(node->left) || node->place != IN_WHERE)
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->span,
                                   "Even with nothing to filter by, this leaves out the rows where "
                                   "`%s` is NULL. Should they stay?",
                                   quote_of(review, node->left));
    propose(review, suspicion, node->syntax->keyword, "%s",
            write_keywords(review, dialect_has(review->dialect, MYSQL)      ? "<=>"
                                   : dialect_has(review->dialect, POSTGRES) ? "IS NOT DISTINCT FROM"
                                                                            : "IS"));
}

/* `HAVING SUM(paid.amount) < total` after an outer join */
static void sum_of_nothing_compared(Review *review, Node *node) {
    const Node *test = node->parent;
    const Range *range =
        node_calls(node, "sum") && node->left ? node_range(review->arena, node->left) : NULL;
    if (!range || !range->padding || node->left->kind == AST_CASE ||
        node_calls(node->left, "coalesce ifnull") || !node_is_comparison(test) ||
        !node_is(test, test->left == node ? "< <= <>" : "> >= <>"))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->span,
                                   "`%s` is NULL where there is nothing to add. Should it be 0?",
                                   quote_of(review, node));
    propose(review, suspicion, node->span, "COALESCE(%s, 0)", text_of(review, node));
}

/* Whether the value goes into the result, with nothing on the way that deals with NULL. */
static bool is_shown_as_it_is(const Node *node) {
    for (const Node *above = node->parent; above; above = above->parent)
        if (!node_is(above, "+ - * / ||") && !node_calls(above, "round abs concat") &&
            above->kind != AST_CAST)
            return false;
    const Node *host = node->select->host;
    return node->place <= IN_SET &&
           (!host || (host->kind == AST_SUBQUERY && is_shown_as_it_is(host)));
}

static void sum_of_nothing(Review *review, Node *node) {
    if (!node_calls(node, "sum") || !node_is_aggregate(node) || !is_shown_as_it_is(node) ||
        (node->select->group_by.count > 0 && !node_is_nullable(node->left) &&
         !node->syntax->filter))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_SLIGHT, node->span,
                                   "`%s` is NULL where there is nothing to add. Should it be 0?",
                                   quote_of(review, node));
    propose(review, suspicion, node->span, "COALESCE(%s, 0)", text_of(review, node));
    suspicion->bonus = 10;
}

static void null_operand(Review *review, Node *node) {
    bool joins = node_is(node, "||") ||
                 (node_calls(node, "concat") && dialect_has(review->dialect, CONCAT_IS_STRICT));
    const char *op = joins ? "||" : "+ -";
    if ((!joins && !(node_is(node, op) && node->right)) || node_is(node->parent, op))
        return;
    const Node *shown = node_is_aggregate(node->parent) ? node->parent : node;
    if (!is_shown_as_it_is(shown) && !node_is_comparison(node->parent))
        return;
    NodeList operands = node->kind == AST_CALL ? node->args : node_flatten(review->arena, node, op);
    Suspicion *suspicion = NULL;
    LIST_FOREACH (listed, operands) {
        const Node *operand = *listed;
        if (!operand->field || !node_is_nullable(operand) ||
            (!joins && !type_is_number(operand->type)))
            continue;
        if (!suspicion)
            suspicion = suspect(
                review, WEIGHT_SLIGHT, node->span,
                joins ? N_("All of this is NULL where `%s` is. Should that count as empty text?")
                      : N_("All of this is NULL where `%s` is. Should that count as 0?"),
                quote_of(review, operand));
        propose(review, suspicion, operand->span, "COALESCE(%s, %s)", text_of(review, operand),
                joins ? "''" : "0");
        suspicion->remedy = _("Give what may be NULL a default with COALESCE.");
        suspicion->bonus = 10;
    }
}

static void zero_divisor(Review *review, Node *node) {
    if (!node_is(node, "/") || node_is_literal(node->right) || node_calls(node->right, "nullif") ||
        !is_shown_as_it_is(node))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_SLIGHT, node->span, "This is NULL where `%s` is 0. Should it be 0?",
                quote_of(review, node->right));
    propose(review, suspicion, node->span, "CASE WHEN %s = 0 THEN 0 ELSE %s END",
            text_of(review, node->right), text_of(review, node));
}

static void average_skips_null(Review *review, Node *node) {
    if (!node_calls(node, "avg") || !node->left || !node->left->field ||
        !node_is_nullable(node->left))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_SLIGHT, node->span,
                "The rows where `%s` is NULL are not in this average. Should they count as 0?",
                quote_of(review, node->left));
    propose(review, suspicion, node->left->span, "COALESCE(%s, 0)", text_of(review, node->left));
}

static const char NOTHING_EQUALS_NULL[] =
    N_("NULL stands for an unknown value, so a comparison with it is unknown too, and never true.");

static const char UNKNOWN_IS_DROPPED[] =
    N_("For NULL the test is neither true nor false, and WHERE keeps only what is true.");

static const char EMPTY_SUM[] = N_("SUM gives NULL, not 0, for no rows or for nothing but NULL.");

const Rule NULL_RULES[] = {
    {"SQL-025", ANY_DIALECT, .node = equals_null, .cause = NOTHING_EQUALS_NULL},
    {"SQL-025", ANY_DIALECT, .node = null_in_list, .cause = NOTHING_EQUALS_NULL},
    {"SQL-025", ANY_DIALECT, .node = equals_word_null,
     .cause = N_("NULL is not a text, and only IS NULL finds it.")},
    {"SQL-080", ANY_DIALECT, .node = when_null,
     .cause = N_("`CASE x WHEN y` tests `x = y`, and nothing equals NULL.")},
    {"SQL-038", ANY_DIALECT, .node = not_in_nullable,
     .cause =
         N_("NOT IN is true only if the value differs from every one in the list, and whether it "
            "differs from NULL is unknown.")},
    {"SQL-049", ANY_DIALECT, .node = unequal_drops_null, .cause = UNKNOWN_IS_DROPPED,
     .cues = "null|unknown|missing|no|without|except|including|空|没有"},
    {"SQL-049", ANY_DIALECT, .node = unequal_columns, .cause = UNKNOWN_IS_DROPPED},
    {"SQL-049", ANY_DIALECT, .node = optional_filter, .cause = UNKNOWN_IS_DROPPED},
    {"SQL-054", ANY_DIALECT, .node = sum_of_nothing_compared, .cause = EMPTY_SUM},
    {"SQL-054", ANY_DIALECT, .node = sum_of_nothing, .cause = EMPTY_SUM, .cues = ZERO_CUES},
    {"SQL-054", ANY_DIALECT, .node = null_operand,
     .cause = N_("Arithmetic and concatenation give NULL if any operand is NULL."),
     .cues = ZERO_CUES},
    {"SQL-054", SQLITE | MYSQL, .node = zero_divisor,
     .cause = N_("A division by zero raises no error here; it gives NULL."), .cues = ZERO_CUES},
    {"SQL-079", ANY_DIALECT, .node = average_skips_null,
     .cause = N_("AVG divides by the number of values that are not NULL."), .cues = "0|zero|零"},
    {0},
};
