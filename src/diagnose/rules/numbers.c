/* Integers that lose their fraction, and numbers that are compared as text. */
#include "base/words.h"
#include "diagnose/rules/rule.h"

static bool may_be_integer(const Node *node) {
    return node->type == TYPE_INTEGER || node->type == TYPE_BOOLEAN || node->type == TYPE_NUMBER;
}

static bool is_numeric_cast(const Node *node) {
    return node->kind == AST_CAST && word_in(node->syntax->type->name, "decimal numeric number");
}

/* With its remainder nearby, or rounded down anyway, a whole quotient is what was wanted. */
static bool wants_whole_quotient(Node *node) {
    LIST_FOREACH (other, node->select->nodes)
        if (node_is(*other, "%") && node_equal((*other)->right, node->right))
            return true;
    const Node *parent = node->parent;
    return parent && ((node_is(parent, "*") && node_equal(node_sibling(node), node->right)) ||
                      node_calls(parent, "floor date datetime time strftime julianday substr") ||
                      (parent->kind == AST_CAST && parent->type == TYPE_INTEGER));
}

/* Rounding it, or making it real afterwards, shows that a fraction was expected. */
static bool expects_fraction(const Node *node) {
    for (const Node *above = node->parent; above; above = above->parent) {
        bool scales = node_is(above, "*") && node_is_literal(above->right) &&
                      g_strcmp0(above->right->syntax->text, "100") == 0;
        if (scales || above->type == TYPE_REAL || node_calls(above, "round ceil ceiling") ||
            is_numeric_cast(above))
            return true;
    }
    return false;
}

static void integer_division(Review *review, Node *node) {
    if (!node_is(node, "/") || !may_be_integer(node->left) || !may_be_integer(node->right) ||
        wants_whole_quotient(node))
        return;
    const Node *cast = is_numeric_cast(node->left)    ? node->left
                       : is_numeric_cast(node->right) ? node->right
                                                      : NULL;
    if (cast) {
        Suspicion *suspicion =
            suspect(review, WEIGHT_QUESTION, cast->span,
                    "This CAST leaves a whole number an integer, so the division "
                    "drops its fraction. Should it keep it?");
        propose(review, suspicion, cast->syntax->type->span, "REAL");
        suspicion->cause = _("SQLite has no decimal type: CAST AS DECIMAL or NUMERIC makes an "
                             "integer of whatever fits one.");
        suspicion->bonus = 10;
        return;
    }
    Suspicion *suspicion =
        suspect(review, expects_fraction(node) ? WEIGHT_QUESTION : WEIGHT_DOUBT, node->span,
                "`%s` drops its fraction where both sides are integers. Should it keep it?",
                quote_of(review, node));
    if (node->right->kind == AST_NUMBER && g_ascii_isdigit(text_of(review, node->right)[0]))
        propose(review, suspicion, node->right->span, "%s.0", text_of(review, node->right));
    else
        propose(review, suspicion, node->left->span, "1.0 * %s", text_of(review, node->left));
}

static bool is_numeral(ValueShape shape) {
    return shape == VALUES_INTEGER_TEXT || shape == VALUES_REAL_TEXT;
}

static bool orders(const Node *test) {
    return node_is(test, "< <= > >=") || (test && test->kind == AST_BETWEEN);
}

bool node_is_sorted_on(const Node *node) {
    const Node *parent = node->parent;
    if (!parent)
        return node->place == IN_ORDER_BY;
    const AstWindow *window = parent->syntax->window;
    return orders(parent) || (node_calls(parent, "min max") && parent->left == node) ||
           (window && window->order.count > 0 &&
            node->span.start >= window->order.items[0].span.start);
}

static const char *as_number(const Review *review, Node *node, bool whole) {
    const char *text = text_of(review, node_meant(node));
    if (dialect_has(review->dialect, CASTS_TO_SIGNED))
        return write_sql(review, whole ? "CAST(%s AS SIGNED)" : "CAST(%s AS DOUBLE)", text);
    return write_sql(review, whole ? "CAST(%s AS INTEGER)" : "CAST(%s AS REAL)", text);
}

static void numbers_as_text(Review *review, Node *node) {
    Field *field = node_meant(node)->field;
    if (!field || (node->type != TYPE_TEXT && node->type != TYPE_ANY) || !node_is_sorted_on(node))
        return;
    ValueShape shape = node_profile(review, node).shape;
    bool meets_number = orders(node->parent) && node->parent->left == node &&
                        node->parent->right->kind == AST_NUMBER && node->type == TYPE_TEXT;
    if (!is_numeral(shape) && !(shape == VALUES_UNKNOWN && meets_number))
        return;
    Suspicion *suspicion =
        suspect(review, meets_number ? WEIGHT_QUESTION : WEIGHT_DOUBT,
                node->parent && !node->parent->syntax->window ? node->parent->span : node->span,
                "`%s` holds text, so it is compared letter by letter, and '9' comes after '10'. "
                "Should it be "
                "compared as a number?",
                quote_of(review, node_meant(node)));
    LIST_FOREACH (other, node->select->nodes)
        if (node_meant(*other)->field == field && node_is_sorted_on(*other))
            propose(review, suspicion, (*other)->span, "%s",
                    as_number(review, *other, shape == VALUES_INTEGER_TEXT));
    suspicion->about_order = node->place == IN_ORDER_BY;
    suspicion->bonus = 15;
}

/* A column with no declared type converts nothing. */
static void untyped_text(Review *review, Node *node) {
    if (!node_is(node, "= <>") || node->left->type != TYPE_ANY || node->right->kind != AST_NUMBER)
        return;
    ValueShape shape = node_profile(review, node->left).shape;
    if (!is_numeral(shape))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "`%s` holds text, which never equals a number. Should it be converted?",
                quote_of(review, node->left));
    propose(review, suspicion, node->left->span, "%s",
            as_number(review, node->left, shape == VALUES_INTEGER_TEXT));
}

/* Only columns and casts have an affinity, which would convert the other side. */
static bool lacks_affinity(Node *node) {
    node = node_meant(node);
    while (node->field && node->field->definition && node->field->range->inner.count == 1)
        node = node->field->definition;
    return node->kind == AST_CALL || node->kind == AST_BINARY;
}

static void text_against_number(Review *review, Node *node) {
    if (!node_tests_value(node) || !node->right)
        return;
    bool swapped = node_is_comparison(node) && node->left->kind == AST_NUMBER;
    Node *text = swapped ? node->right : node->left;
    const Node *number = swapped ? node->left : node->right;
    bool is_plain_number =
        number->kind == AST_NUMBER || (type_is_number(number->type) && node_is(number, "+ - * /"));
    if (!type_is_text(text->type) || !lacks_affinity(text) || !is_plain_number ||
        node_calls(node_meant(text), "min max coalesce ifnull iif nullif") || node_is(text, "||") ||
        node_bare_date(review, number))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, span_join(node->syntax->keyword, number->span),
                "`%s` is text, which never equals a number and is greater than all of them.",
                quote_of(review, text));
    propose(review, suspicion, text->span, "%s",
            as_number(review, text, number->type != TYPE_REAL));
    suspicion->evident = true;
}

static void number_against_text(Review *review, Node *node) {
    if (!node_tests_value(node) || !node->right || !type_is_number(node->left->type) ||
        !lacks_affinity(node->left))
        return;
    Suspicion *suspicion = NULL;
    for (int i = 1; i < node->args.count; i++) {
        const Node *value = node->args.items[i];
        ValueShape shape = node_string(value) ? text_shape(node_string(value)) : VALUES_OTHER;
        if (!is_numeral(shape))
            continue;
        if (!suspicion)
            suspicion =
                suspect(review, WEIGHT_FAULT, node->span,
                        "`%s` is text, so the number `%s` never equals it, and is always less.",
                        quote_of(review, value), quote_of(review, node->left));
        propose(review, suspicion, value->span, "%s", node_string(value));
        suspicion->remedy = _("Leave out the quotes.");
    }
}

static void exact_real(Review *review, Node *node) {
    if (!node_is(node, "= <>") || node->left->type != TYPE_REAL ||
        node->right->kind != AST_NUMBER ||
        !(node_is(node->left, "+ - * /") || node_calls(node->left, "sum avg total")))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_SLIGHT, node->span,
                "`%s` misses `%s` by a rounding error. Should it count as equal?",
                quote_of(review, node->left), quote_of(review, node->right));
    propose(review, suspicion, node->left->span, "ROUND(%s, 9)", text_of(review, node->left));
    suspicion->bonus = 25;
}

static const char NO_CONVERSION[] = N_("SQLite converts between text and numbers only for a column "
                                       "with a type, not for a computed value.");

const Rule NUMBER_RULES[] = {
    {"SQL-035", SQLITE | POSTGRES, .node = integer_division,
     .cause = N_("An integer divided by an integer is an integer: 7 / 2 is 3."),
     .cues = "percent|percentage|rate|ratio|fraction|share|average|mean|decimal|比例|百分比|平均"},
    {"SQL-052", SQLITE | POSTGRES, .node = numbers_as_text,
     .cause = N_("Text sorts by its first character that differs, even if it spells a number.")},
    {"SQL-052", SQLITE, .node = untyped_text, .cause = NO_CONVERSION},
    {"SQL-052", SQLITE, .node = text_against_number, .cause = NO_CONVERSION},
    {"SQL-052", SQLITE, .node = number_against_text, .cause = NO_CONVERSION},
    {"SQL-082", SQLITE | MYSQL, .node = exact_real,
     .cause = N_("Most decimal fractions have no exact binary form: 0.1 + 0.2 is not 0.3.")},
    {0},
};
