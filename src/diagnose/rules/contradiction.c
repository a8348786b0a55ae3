/* Conditions that no row can meet, or that every row does. */
#include "diagnose/rules/rule.h"
#include "sql/syntax/print.h"

/* Each conjunct is tried against every other. */
enum { MOST_CONJUNCTS = 60 };

/* A query for the stored rows that meet a condition on one field; NULL if it is computed. */
static const char *rows_meeting(const Review *review, const Field *field, const char *condition) {
    const Range *range = field->range;
    if (!range->table || range->padding)
        return NULL;
    return write_sql(review, "SELECT 1 FROM %s AS %s WHERE %s LIMIT 1",
                     write_table(review, range->table), range->label, condition);
}

static const char *write_both(const Review *review, Node *a, Node *b) {
    return write_conjuncts(review, (NodeList){(Node *[]){a, b}, 2});
}

static Suspicion *suspect_both(Review *review, const Node *a, const Node *b) {
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, with_keywords(review, b->span, 1),
                "No row can meet both `%s` and `%s`.", quote_of(review, a), quote_of(review, b));
    suspicion->evident = true;
    return suspicion;
}

/* The operands of the chain whose top this node is; nothing if it is no such top. */
static NodeList chain_below(const Review *review, Node *node, const char *op) {
    bool is_top = node_is(node, op) && !node_is(node->parent, op);
    NodeList chain = is_top ? node_flatten(review->arena, node, op) : (NodeList){0};
    return chain.count <= MOST_CONJUNCTS ? chain : (NodeList){0};
}

/* NULL if it cannot be read. */
static Value literal_value(const Review *review, const Node *literal) {
    if (node_string(literal))
        return value_text(node_string(literal));
    const Node *number = node_is(literal, "- +") ? literal->left : literal;
    const char *sign = node_is(literal, "-") ? "-" : "";
    Value value = value_null();
    if (number->kind == AST_NUMBER)
        value_parse_number(arena_printf(review->arena, "%s%s", sign, number->syntax->text),
                           review->dialect, &value);
    return value;
}

/* 0 also if that is not known. */
static int compare_literals(const Review *review, const Node *a, const Node *b) {
    Value left = literal_value(review, a);
    Value right = literal_value(review, b);
    return value_is_null(left) || value_is_null(right)
               ? 0
               : value_compare(left, right, COLLATION_BINARY);
}

/* Where one sets a floor and the other a ceiling: 1 if that leaves room, -1 if not. Else 0. */
static int room_between(const Review *review, const Node *a, const Node *b) {
    if (!node_is(a, "< <= > >=") || !node_is(b, "< <= > >=") || !a->left->field ||
        !b->left->field || a->syntax->text[0] == b->syntax->text[0])
        return 0;
    int order = compare_literals(review, a->right, b->right);
    return (a->syntax->text[0] == '>' ? order < 0 : order > 0) ? 1 : -1;
}

static void join_by_or(const Review *review, Suspicion *suspicion, NodeList chain, Node *first) {
    NodeList others = {0};
    TextList texts = {0};
    LIST_FOREACH (test, chain) {
        if (node_tested_field(*test) != node_tested_field(first) ||
            (*test)->span.start < first->span.start)
            continue;
        LIST_PUSH(review->arena, &texts, text_of(review, *test));
        if (*test != first)
            LIST_PUSH(review->arena, &others, *test);
    }
    bool whole = texts.count == chain.count && !first->parent->parent;
    propose(review, suspicion, first->span, whole ? "%s" : "(%s)",
            write_list(review, texts, " OR "));
    LIST_FOREACH (other, others)
        propose_removal(review, suspicion,
                        span_join((*other)->span, (*other)->parent->syntax->keyword));
    suspicion->remedy = _("If either will do, write OR.");
}

/* Two values of the column's own kind that differ need no solver. */
static bool plainly_differ(const Review *review, const Node *a, const Node *b) {
    if (!node_is(a, "=") || !node_is(b, "=") || !a->left->field || !b->left->field)
        return false;
    const Field *field = a->left->field;
    Collation collation = collation_of_equality(field->column ? field->column->type.collation
                                                              : collation_default(review->dialect));
    bool texts = field->type == TYPE_TEXT && collation == COLLATION_BINARY &&
                 node_string(a->right) && node_string(b->right);
    bool numbers = type_is_number(field->type) && !node_string(a->right) && !node_string(b->right);
    return (texts || numbers) && compare_literals(review, a->right, b->right) != 0;
}

static bool point_one_way(const Node *a, const Node *b) {
    return node_is(a, "< <= > >=") && node_is(b, "< <= > >=") && a->left->field && b->left->field &&
           a->syntax->text[0] == b->syntax->text[0];
}

static bool suspect_pair(Review *review, NodeList chain, Node *a, Node *b) {
    const Field *field = node_tested_field(a);
    if (!field || node_tested_field(b) != field || (node_is_negative(a) && node_is_negative(b)) ||
        room_between(review, a, b) > 0 || point_one_way(a, b))
        return false;
    bool plain = plainly_differ(review, a, b);
    const char *rows = rows_meeting(review, field, write_both(review, a, b));
    if (!plain && !rows)
        return false;
    Suspicion *suspicion = suspect_both(review, a, b);
    suspicion->never = plain ? NULL : rows;
    join_by_or(review, suspicion, chain, a);
    return plain;
}

/* `a < b AND b < a`, or `f(x) = 1 AND f(x) = 2`: tests of the same columns that need the solver. */
static void suspect_computed_pair(Review *review, Node *a, Node *b) {
    if (!node_is(a, "= < >") || !node_is(b, "= < >") || node_tested_field(a) ||
        node_has_aggregate(a))
        return;
    bool same = node_equal(a->left, b->left);
    bool opposed = (same && node_equal(a->right, b->right)) ||
                   (node_equal(a->left, b->right) && node_equal(a->right, b->left));
    bool two_values = same && node_is(a, "=") && node_is(b, "=") && node_is_literal(a->right) &&
                      node_is_literal(b->right);
    if (!opposed && !two_values)
        return;
    TextList tables = {0};
    LIST_FOREACH (range, a->select->ranges)
        if ((*range)->table && !(*range)->padding && node_reads(review->arena, a, *range))
            LIST_PUSH(review->arena, &tables,
                      write_sql(review, "%s AS %s", write_table(review, (*range)->table),
                                (*range)->label));
    if (tables.count == 0)
        return;
    Suspicion *suspicion = suspect_both(review, a, b);
    suspicion->never = write_sql(review, "SELECT 1 FROM %s WHERE %s LIMIT 1",
                                 write_list(review, tables, ", "), write_both(review, a, b));
    if (b->parent->right == b &&
        token_before(review, b->parent->syntax->keyword.start)->span.end == a->span.end)
        propose(review, suspicion, span_join(a->span, b->span), "(%s OR %s)", text_of(review, a),
                text_of(review, b));
}

static void contradiction(Review *review, Node *node) {
    NodeList chain = chain_below(review, node, "and");
    for (int i = 0; i < chain.count; i++)
        for (int j = i + 1; j < chain.count; j++) {
            suspect_computed_pair(review, chain.items[i], chain.items[j]);
            if (suspect_pair(review, chain, chain.items[i], chain.items[j]))
                return;
        }
}

static void reversed_between(Review *review, Node *node) {
    if (node->kind != AST_BETWEEN)
        return;
    const Node *low = node->right;
    const Node *high = node->args.items[2];
    bool comparable = node_is_literal(low) && node_is_literal(high) &&
                      type_is_text(low->type) == type_is_text(high->type) &&
                      (type_is_text(low->type) ? type_is_text : type_is_number)(node->left->type);
    if (!comparable || compare_literals(review, low, high) <= 0 ||
        (node_string(low) && g_ascii_strcasecmp(node_string(low), node_string(high)) <= 0) ||
        (node_string(low) && type_is_calendar(node->left->type) &&
         !dialect_has(review->dialect, DATES_ARE_TEXT) &&
         strlen(node_string(low)) != strlen(node_string(high))))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, span_join(node->syntax->keyword, high->span),
                "Nothing lies between `%s` and `%s`: the first is the greater.",
                quote_of(review, low), quote_of(review, high));
    propose(review, suspicion, low->span, "%s", text_of(review, high));
    propose(review, suspicion, high->span, "%s", text_of(review, low));
    suspicion->remedy = _("Put the smaller bound first.");
}

static bool has_check_on(const Review *review, const Field *field) {
    if (field->column->type.labels.count > 0)
        return true;
    LIST_FOREACH (constraint, field->table->definition->constraints)
        if (constraint->kind == CONSTRAINT_CHECK &&
            strcasestr(
                print_span(review->arena, review->schema->catalog->source, constraint->condition),
                field->column->name))
            return true;
    return false;
}

/* Queries that audit data look for just such rows, so this is a question. */
static void ruled_out_by_schema(Review *review, Node *node) {
    const Field *field = node_is_conjunct(node) ? node_tested_field(node) : NULL;
    if (!field || !field->range->table || field->range->padding)
        return;
    if (node_seeks_null(node) ? field->nullable || node->select->ranges.count > 1
                              : !has_check_on(review, field))
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_QUESTION, node->span,
        "The schema allows no row with `%s`. Is that the value you meant?", quote_of(review, node));
    suspicion->never = rows_meeting(review, field, text_of(review, node));
    suspicion->evident = true;
}

static void always_true(Review *review, Node *node) {
    NodeList chain = chain_below(review, node, "or");
    for (int i = 1; i < chain.count; i++) {
        Node *a = chain.items[i - 1];
        Node *b = chain.items[i];
        const Field *field = node_tested_field(a);
        if (!field || node_tested_field(b) != field || !a->left->field || !b->left->field)
            continue;
        bool excludes = node_is(a, "<>") && node_is(b, "<>") &&
                        compare_literals(review, a->right, b->right) != 0;
        if (!excludes && room_between(review, a, b) <= 0 &&
            !(a->kind == AST_PATTERN && b->kind == AST_PATTERN && node_is_negative(a) &&
              node_is_negative(b)))
            continue;
        Suspicion *suspicion = suspect(
            review, excludes ? WEIGHT_FAULT : WEIGHT_QUESTION, with_keywords(review, b->span, 1),
            a->kind == AST_PATTERN
                ? N_("Only a value of `%s` that matches both patterns fails this.")
                : N_("Every value of `%s` passes one of these tests."),
            quote_of(review, a->left));
        suspicion->question = _("Should it have to pass both?");
        for (int j = i; j < chain.count && node_tested_field(chain.items[j]) == field; j++)
            propose(review, suspicion, token_before(review, chain.items[j]->span.start)->span,
                    "AND");
        suspicion->remedy = _("Write AND.");
        return;
    }
}

/* `x OR NOT x`, and `x = 1 OR x <> 1` */
static void test_or_its_opposite(Review *review, Node *node) {
    if (!node_is(node, "or") || !node->right)
        return;
    Node *a = node->left, *b = node->right;
    bool opposed =
        (node_is(b, "not") && node_equal(a, b->left)) ||
        (node_is(a, "not") && node_equal(a->left, b)) ||
        (node_is(a, "= <>") && node_is(b, "= <>") && node_is_negative(a) != node_is_negative(b) &&
         node_equal(a->left, b->left) && node_equal(a->right, b->right));
    if (!opposed)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "This is not always true: it is unknown where `%s` is. Should those rows pass too?",
                quote_of(review, node_is(a, "not") ? b : a));
    propose(review, suspicion, span_join(a->span, b->span), "1 = 1");
    suspicion->remedy = _("Leave the condition out.");
}

const Rule CONTRADICTION_RULES[] = {
    {"SQL-019", ANY_DIALECT, .node = contradiction,
     .cause =
         N_("A condition looks at one row at a time, and a row has one value in each column.")},
    {"SQL-090", ANY_DIALECT, .node = reversed_between,
     .cause = N_("`x BETWEEN a AND b` means `x >= a AND x <= b`, in that order.")},
    {"SQL-019", ANY_DIALECT, .node = ruled_out_by_schema,
     .cause = N_("A constraint of the table rules such rows out.")},
    {"SQL-045", ANY_DIALECT, .node = always_true,
     .cause = N_("OR needs only one side to hold, and what fails one side here passes the other.")},
    {"SQL-049", ANY_DIALECT, .node = test_or_its_opposite,
     .cause =
         N_("For NULL the test is neither true nor false, and WHERE keeps only what is true.")},
    {0},
};
