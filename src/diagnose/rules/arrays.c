/* ANY and ALL, arrays that are empty, and whole rows. */
#include "diagnose/rules/rule.h"

static void quantifier_swapped(Review *review, Node *node) {
    const AstExpr *syntax = node->syntax;
    if (node->kind != AST_QUANTIFIED)
        return;
    bool is_unequal = g_str_equal(syntax->text, "<>") && !syntax->all;
    /* `= ALL (SELECT ...)` is a fair way to ask whether all are alike. */
    bool is_equal = g_str_equal(syntax->text, "=") && syntax->all && !syntax->query &&
                    !node_is_constant(node->left);
    const Token *word = outline_token_at(review->analysis->tokens, node->left->span.end);
    while (word->span.start < node->span.end && !token_is_keyword_in(word, "any some all"))
        word++;
    if ((!is_unequal && !is_equal) || word->span.start >= node->span.end ||
        node_is(node->parent, "not"))
        return;
    bool is_listed = node->right && node->right->kind == AST_ARRAY && node->right->args.count > 1 &&
                     LIST_ALL(element, node->right->args, node_is_literal(*element));
    Suspicion *suspicion =
        suspect(review, is_listed ? WEIGHT_FAULT : WEIGHT_QUESTION,
                (Span){node->left->span.start, word->span.end},
                is_unequal ? N_("This holds once `%s` differs from one of the "
                                "values, so with two different ones it always does.")
                           : N_("This needs `%s` to equal each of the values, so "
                                "with two different ones it never holds."),
                quote_of(review, node->left));
    suspicion->question = is_unequal ? _("Should it differ from all?") : _("Should one be enough?");
    propose(review, suspicion, word->span, is_unequal ? "ALL" : "ANY");
}

static void length_of_empty_array(Review *review, Node *node) {
    if (!node_calls(node, "array_length array_upper") || !node->right ||
        !node_is_literal(node->right))
        return;
    const Node *test =
        node_is_comparison(node->parent) && node->parent->left == node ? node->parent : NULL;
    const char *bound = test ? text_of(review, test->right) : "";
    bool seeks_empty = (node_is(test, "= <=") && g_str_equal(bound, "0")) ||
                       (node_is(test, "<") && g_str_equal(bound, "1"));
    if (node_calls(node->parent, "coalesce generate_series") || node_is(node->parent, "is"))
        return;
    Suspicion *suspicion =
        suspect(review,
                seeks_empty            ? WEIGHT_FAULT
                : test || node->parent ? WEIGHT_DOUBT
                                       : WEIGHT_SLIGHT,
                test ? test->span : node->span, "`%s` is NULL for an empty array, not 0.",
                quote_of(review, node));
    suspicion->question = _("Should it be 0?");
    suspicion->evident = seeks_empty;
    propose(review, suspicion, node->span, "CARDINALITY(%s)", text_of(review, node->left));
}

static void element_zero(Review *review, Node *node) {
    if (node->kind != AST_CALL || !g_str_equal(node->syntax->name.text, "op subscript") ||
        !g_str_equal(text_of(review, node->right), "0") ||
        node_has_structure(node->left, STRUCTURE_JSONB))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "Arrays count from 1, so this is NULL. Did you mean the first element?");
    propose(review, suspicion, node->right->span, "1");
}

static void collects_padding(Review *review, Node *node) {
    const Range *range = node_calls(node, "array_agg json_agg jsonb_agg json_group_array") &&
                                 node->left && !node->syntax->filter && !node->syntax->window
                             ? node_range(review->arena, node->left)
                             : NULL;
    const Field *present =
        range && range->padding && range->select == node->select ? joined_field(range) : NULL;
    if (!present || node_calls(node->parent, "array_remove nullif") ||
        (node->parent && node->parent->kind == AST_CASE))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->span,
                                   "For a row with no partner in `%s`, this collects one element "
                                   "of NULLs instead of none. Should it be left out?",
                                   range->label);
    propose(review, suspicion, span_at(node->span.end), " FILTER (WHERE %s IS NOT NULL)",
            write_field(review, present));
}

static void unnest_drops_rows(Review *review, Select *select) {
    LIST_FOREACH (listed, select->ranges) {
        const AstFrom *from = (*listed)->syntax, *join = (*listed)->join;
        if (from->kind != FROM_CALL || !join || join->join != JOIN_INNER || join->on ||
            join->using.count > 0 || from->call->args.count != 1 ||
            from->call->args.items[0]->kind != AST_COLUMN)
            continue;
        /* Only a result that counts the elements of each row has a place for a row with none. */
        Node *first = select->group_by.count > 0 ? node_meant(select->group_by.items[0]) : NULL;
        Suspicion *suspicion = suspect(
            review,
            first && first->field && first->field == range_key(first->field->range) ? WEIGHT_DOUBT
                                                                                    : WEIGHT_GOAL,
            from->span, "A row whose `%s` is empty or NULL is dropped here. Should it stay?",
            analysis_quote(review->analysis, from->call->args.items[0]->span));
        propose(review, suspicion, join->keyword, "%sLEFT JOIN",
                join->keyword.start == join->left->span.end ? " " : "");
        propose(review, suspicion, span_at(from->span.end), " ON TRUE");
        suspicion->remedy = _("Make it an outer join.");
    }
}

static void whole_row_not_null(Review *review, Node *node) {
    const Node *name = node_is(node, "is") && node->syntax->negated && node->right->kind == AST_NULL
                           ? node->left
                           : NULL;
    if (!name || name->field || name->alias || (name->kind != AST_COLUMN && name->kind != AST_STAR))
        return;
    const char *table = name->kind == AST_STAR     ? name->syntax->table.text
                        : name->syntax->table.text ? NULL
                                                   : name->syntax->name.text;
    Range **range =
        LIST_FIND(each, node->select->ranges, table && g_strcmp0((*each)->name, table) == 0);
    const Field *present = range ? joined_field(*range) : NULL;
    if (!present)
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_QUESTION, node->span,
        "This is false if any column of `%s` is NULL. Do you only ask whether there is a row?",
        (*range)->label);
    propose(review, suspicion, name->span, "%s", write_field(review, present));
}

static const char EMPTY_ARRAY[] =
    N_("An empty array has no dimension and no element, so what asks for one gets NULL or no row.");

const Rule ARRAY_RULES[] = {
    {"SQL-103", POSTGRES | MYSQL, .node = quantifier_swapped,
     .cause = N_("ANY needs the comparison to hold for one value, and ALL for each. NOT IN is `<> "
                 "ALL`, and IN is `= ANY`.")},
    {"SQL-104", POSTGRES, .node = length_of_empty_array, .cause = EMPTY_ARRAY},
    {"SQL-104", POSTGRES, .node = element_zero,
     .cause = N_("An element outside an array's bounds is NULL, and no error.")},
    {"SQL-104", POSTGRES | SQLITE, .node = collects_padding,
     .cause = N_("An outer join keeps such a row, and an aggregate that collects values keeps its "
                 "NULL too.")},
    {"SQL-104", POSTGRES, .select = unnest_drops_rows, .cause = EMPTY_ARRAY,
     .cues = "every|all|including|even|包括|所有"},
    {"SQL-111", POSTGRES, .node = whole_row_not_null,
     .cause = N_("A row IS NOT NULL only if all its columns are not, so that is not the opposite "
                 "of IS NULL.")},
    {0},
};
