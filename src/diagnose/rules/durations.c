/* Lengths of time, and spans that overlap. */
#include "diagnose/rules/rule.h"

static bool is_difference(const Node *node) {
    return node_is(node, "-") && node->left && node->right && node->left->type == TYPE_DATETIME &&
           !type_is_number(node->right->type) && node->right->kind != AST_INTERVAL &&
           !node_has_structure(node->right, STRUCTURE_INTERVAL);
}

static bool is_interval(Node *node) {
    node = node_meant(node);
    if (node_calls(node, "avg sum min max coalesce") && node->left)
        return is_interval(node->left);
    return node_has_structure(node, STRUCTURE_INTERVAL) || node_calls(node, "age timediff") ||
           is_difference(node);
}

static void field_of_interval(Review *review, Node *node) {
    static const struct {
        const char *unit;
        const char *scale; /* from seconds */
        double most;       /* that the field can be */
    } FIELDS[] = {{"millisecond", " * 1000", 60000}, {"second", "", 60},
                  {"minute", " / 60", 60},           {"hour", " / 3600", 24},
                  {"day", " / 86400", 31},           {"month", NULL, 12}};
    Node *interval = NULL;
    const char *unit = node->kind == AST_CALL ? node_date_part(node, &interval) : NULL;
    const __typeof__(*FIELDS) *field = TABLE_FIND(each, FIELDS, g_strcmp0(each->unit, unit) == 0);
    if (!unit || !field || !is_interval(interval))
        return;
    /* Only age() counts months, and MySQL's hours go on past a day. */
    bool is_mysql = dialect_has(review->dialect, MYSQL);
    if (word_in(unit, is_mysql ? "hour day month" : node_calls(interval, "age") ? "" : "day month"))
        return;
    /* Whoever takes several fields knows that each is a part. */
    LIST_FOREACH (other, node->select->nodes) {
        Node *its = NULL;
        const char *part = node_date_part(*other, &its);
        if (part && strcmp(part, unit) != 0 && node_equal(its, interval))
            return;
    }
    const Node *bound = node_is_comparison(node->parent) ? node_sibling(node) : NULL;
    bool is_beyond = bound && bound->kind == AST_NUMBER && !interval->field &&
                     g_ascii_strtod(bound->syntax->text, NULL) >= field->most;
    Suspicion *suspicion =
        suspect(review, is_beyond ? WEIGHT_FAULT : WEIGHT_QUESTION, node->span,
                "This is one field of `%s`, which starts again at %.0f, and not its whole length.",
                quote_of(review, interval), field->most);
    suspicion->question = _("Did you mean the length?");
    suspicion->evident = is_beyond;
    const char *text = text_of(review, interval);
    const char *whole =
        !field->scale
            ? write_sql(review, "EXTRACT(YEAR FROM %s) * 12 + %s", text, text_of(review, node))
            : write_sql(review, is_mysql ? "TIME_TO_SEC(%s)%s" : "EXTRACT(EPOCH FROM %s)%s", text,
                        field->scale);
    bool binds =
        (node_is(node->parent, "* / % - ||") || (node->parent && node->parent->kind == AST_CAST)) &&
        (!field->scale || *field->scale);
    propose(review, suspicion, node->span, binds ? "(%s)" : "%s", whole);
}

static TypeKind calendar_type(const Node *node) {
    if (node_calls(node, "curdate current_date utc_date date"))
        return TYPE_DATE;
    return type_is_calendar(node->type) ? node->type : TYPE_ANY;
}

static void moments_as_numbers(Review *review, Node *node) {
    if (!node_is(node, "+ -") || !node->right || calendar_type(node->left) == TYPE_ANY ||
        node->right->kind == AST_INTERVAL)
        return;
    bool has_time = calendar_type(node->left) == TYPE_DATETIME;
    bool subtracts =
        node_is(node, "-") && (calendar_type(node->right) != TYPE_ANY || node_string(node->right));
    const char *left = text_of(review, node->left), *right = text_of(review, node->right);
    /* `+ 0` asks for the number, and the sign of a difference is right. */
    const Node *bound = node_is_comparison(node->parent) ? node_sibling(node) : NULL;
    if (subtracts ? bound && g_str_equal(text_of(review, bound), "0")
                  : g_str_equal(right, "0") || calendar_type(node->right) != TYPE_ANY)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, node->span,
                "This takes `%s` for a number like %s, in which a month has 100 days.",
                quote_of(review, node->left), has_time ? "20240305143000" : "20240305");
    Span span = span_join(node->left->span, node->right->span);
    if (subtracts && (has_time || calendar_type(node->right) == TYPE_DATETIME))
        propose(review, suspicion, span, "TIMESTAMPDIFF(SECOND, %s, %s)", right, left);
    else if (subtracts)
        propose(review, suspicion, span, "DATEDIFF(%s, %s)", left, right);
    else
        propose(review, suspicion, node->right->span,
                has_time ? "INTERVAL %s SECOND" : "INTERVAL %s DAY",
                operand_of(review, node->right));
    suspicion->evident = true;
}

/* A column that the test bounds from below, as `x >= a` does, or else from above. */
static Node *bounded_column(const Node *test, bool from_below) {
    if (!node_is(test, "< <= > >="))
        return NULL;
    Node *side = (test->syntax->text[0] == '>') == from_below ? test->left : test->right;
    return side->field && node_is_constant(node_sibling(side)) ? side : NULL;
}

/* Two columns of a table that follow each other, as the start and the end of something do. */
static bool are_ends(const Node *first, const Node *last) {
    const Field *a = first ? first->field : NULL, *b = last ? last->field : NULL;
    return a && b && a->range == b->range && a->column && b->column && b->column == a->column + 1 &&
           a->type == b->type &&
           (type_is_calendar(a->type) || a->type == TYPE_TIME ||
            (a->type == TYPE_TEXT && text_mentions(a->name, "start|begin|from|in"))) &&
           !text_mentions(b->name, "updated|modified|changed|deleted");
}

static void suspect_overlap(Review *review, Weight weight, Span span, const Node *first,
                            const Node *last, const Node *from, const Node *to) {
    Suspicion *suspicion = suspect(review, weight, span,
                                   "This misses a row that starts before `%s` and ends after `%s`. "
                                   "Should all that overlap count?",
                                   quote_of(review, from), quote_of(review, to));
    propose(review, suspicion, span, "%s <= %s AND %s >= %s", text_of(review, first),
            text_of(review, to), text_of(review, last), text_of(review, from));
    suspicion->remedy =
        _("Test that it starts before the period ends, and ends after the period starts.");
}

static void overlap_misses_enclosing(Review *review, Node *node) {
    if (!node_is(node, "and or"))
        return;
    const Node *a = node_is(node->left, node->syntax->text) && !node_is_bracketed(node->left)
                        ? node->left->right
                        : node->left;
    const Node *b = node->right;
    Span span = span_join(a->span, b->span);
    if (node_is(node, "and") && are_ends(bounded_column(a, true), bounded_column(b, false))) {
        const Node *first = bounded_column(a, true), *last = bounded_column(b, false);
        suspect_overlap(review, WEIGHT_DOUBT, span, first, last, node_sibling(first),
                        node_sibling(last));
    } else if (node_is(node, "or") && a == node->left && !node_is(node->parent, "or") &&
               a->kind == AST_BETWEEN && b->kind == AST_BETWEEN && are_ends(a->left, b->left) &&
               node_equal(a->right, b->right) && node_equal(a->args.items[2], b->args.items[2])) {
        suspect_overlap(review, WEIGHT_QUESTION, span, a->left, b->left, a->right,
                        a->args.items[2]);
    }
}

const Rule DURATION_RULES[] = {
    {"SQL-099", POSTGRES | MYSQL, .node = field_of_interval,
     .cause = N_("A length of time is kept as days, hours, minutes and seconds: 2 minutes have 0 "
                 "seconds.")},
    {"SQL-100", MYSQL, .node = moments_as_numbers,
     .cause = N_("`+` and `-` work on numbers, and know nothing of the calendar.")},
    {"SQL-112", ANY_DIALECT, .node = overlap_misses_enclosing,
     .cause =
         N_("Two periods also overlap when one lies across an end of the other, or encloses it."),
     .cues = "overlap|overlaps|clash|conflict|available|during|重叠|冲突"},
    {0},
};
