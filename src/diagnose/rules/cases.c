/* Choices among values: the bands of a CASE, and arguments that can never count. */
#include "diagnose/rules/rule.h"

#include <math.h>

typedef struct {
    double value;
    bool is_in;
    const Node *test; /* that sets it; NULL if there is no bound */
    const Node *literal;
} Bound;

/* The numbers that one WHEN takes. */
typedef struct {
    Bound low, high;
    const Node *condition;
} Band;
typedef LIST(Band) BandList;

static bool read_bound(const Review *review, const Node *test, const Node *literal, bool is_in,
                       Bound *bound) {
    char *rest = NULL;
    *bound = (Bound){g_ascii_strtod(text_of(review, literal), &rest), is_in, test, literal};
    return node_is_literal(literal) && !node_string(literal) && !*rest;
}

/* False unless the condition only compares `*subject` with numbers. The first sets that. */
static bool narrow(const Review *review, Node *test, Node **subject, Band *band) {
    if (node_is(test, "and"))
        return narrow(review, test->left, subject, band) &&
               narrow(review, test->right, subject, band);
    bool is_between = test->kind == AST_BETWEEN && !test->syntax->negated;
    if (!is_between && !node_is(test, "< <= > >= ="))
        return false;
    *subject = *subject ?: test->left;
    const char *op = is_between ? "=" : test->syntax->text;
    bool is_in = strchr(op, '=') != NULL;
    return node_equal(*subject, test->left) &&
           (*op == '<' || read_bound(review, test, test->right, is_in, &band->low)) &&
           (*op == '>' ||
            read_bound(review, test, test->args.items[test->args.count - 1], is_in, &band->high));
}

/* None unless the CASE sorts one value into bands. A test for NULL may stand among them. */
static BandList read_bands(const Review *review, const Node *node, Node **subject) {
    BandList bands = {0};
    for (int i = 0; node->kind == AST_CASE && !node->syntax->operand && i + 1 < node->args.count;
         i += 2) {
        Band band = {{-INFINITY}, {INFINITY}, node->args.items[i]};
        if (node_seeks_null(node->args.items[i]))
            continue;
        if (!narrow(review, node->args.items[i], subject, &band))
            return (BandList){0};
        LIST_PUSH(review->arena, &bands, band);
    }
    return bands;
}

static bool takes(const Band *band, double value) {
    return (value > band->low.value || (band->low.is_in && value == band->low.value)) &&
           (value < band->high.value || (band->high.is_in && value == band->high.value));
}

static bool is_taken(BandList bands, double value) {
    return LIST_ANY(band, bands, takes(band, value));
}

/* The band that starts next at or above the value, or NULL. */
static const Band *band_above(BandList bands, const Band *below) {
    const Band *next = NULL;
    LIST_FOREACH (band, bands)
        if (band != below && band->low.value >= below->high.value &&
            (!next || band->low.value < next->low.value))
            next = band;
    return next;
}

static void suspect_gap(Review *review, const Node *subject, const Band *below, const Band *above) {
    const Node *test = below->high.test;
    const char *from = quote_of(review, below->high.literal),
               *to = quote_of(review, above->low.literal);
    Suspicion *suspicion = below->high.value == above->low.value
                               ? suspect(review, WEIGHT_QUESTION, test->span,
                                         "No WHEN takes a `%s` of exactly %s. Which should?",
                                         quote_of(review, subject), to)
                               : suspect(review, WEIGHT_QUESTION, test->span,
                                         "No WHEN takes a `%s` between %s and %s. Which should?",
                                         quote_of(review, subject), from, to);
    const char *upper =
        write_sql(review, "%s %s %s", text_of(review, test->left),
                  above->low.is_in ? "<" : "<=", text_of(review, above->low.literal));
    if (test == below->low.test)
        upper = write_sql(review, "%s >= %s AND %s", text_of(review, test->left),
                          text_of(review, below->low.literal), upper);
    propose(review, suspicion, test->span, "%s", upper);
}

static void gap_between_bands(Review *review, Node *node) {
    Node *subject = NULL;
    BandList bands = read_bands(review, node, &subject);
    bool has_else = node->args.count % 2 == 1;
    LIST_FOREACH (below, bands) {
        const Band *above = band_above(bands, below);
        if (!above || node_is(below->high.test, "=") || node_is(above->low.test, "="))
            continue;
        double from = below->high.value, to = above->low.value;
        /* ELSE may be the band in the middle, unless the gap is only a crack. */
        if ((has_else && (to - from > 1 || (from == to && bands.count == 2))) ||
            (is_taken(bands, from) && is_taken(bands, (from + to) / 2) && is_taken(bands, to)))
            continue;
        suspect_gap(review, subject, below, above);
        return;
    }
}

static bool encloses(const Band *outer, const Band *inner) {
    return (outer->low.value < inner->low.value ||
            (outer->low.value == inner->low.value && outer->low.is_in >= inner->low.is_in)) &&
           (outer->high.value > inner->high.value ||
            (outer->high.value == inner->high.value && outer->high.is_in >= inner->high.is_in));
}

/* A WHEN's condition and its value. */
static Span branch_of(const Node *node, const Band *band) {
    Node **condition = LIST_FIND(arg, node->args, *arg == band->condition);
    return span_join(condition[0]->span, condition[1]->span);
}

static void band_never_reached(Review *review, Node *node) {
    Node *subject = NULL;
    BandList bands = read_bands(review, node, &subject);
    LIST_FOREACH (later, bands) {
        const Band *earlier =
            ARRAY_FIND(band, bands.items, later - bands.items, encloses(band, later));
        if (!earlier)
            continue;
        Suspicion *suspicion = suspect(review, WEIGHT_FAULT, later->condition->span,
                                       "This branch is never taken, since `%s` comes first.",
                                       quote_of(review, earlier->condition));
        propose(review, suspicion, branch_of(node, earlier), "%s",
                analysis_text(review->analysis, branch_of(node, later)));
        propose(review, suspicion, branch_of(node, later), "%s",
                analysis_text(review->analysis, branch_of(node, earlier)));
        suspicion->remedy = _("Put the narrower test first.");
        return;
    }
}

static void constant_comes_first(Review *review, Node *node) {
    if (!node_calls(node, "coalesce ifnull") || !node->right || !node_is_literal(node->left) ||
        node->left->kind == AST_COLUMN)
        return;
    bool is_swapped = !node_is_constant(node->right);
    /* Programs that write SQL put their own values there. */
    Suspicion *suspicion = suspect(
        review, WEIGHT_QUESTION, node->span,
        is_swapped ? N_("This is always `%s`, whatever follows. Should that come last?")
                   : N_("This is always `%s`, whatever follows. Should a column come first?"),
        quote_of(review, node->left));
    suspicion->evident = !is_swapped;
    if (is_swapped)
        propose(review, suspicion, span_join(node->left->span, node->right->span), "%s, %s",
                text_of(review, node->right), text_of(review, node->left));
}

static void extreme_of_null(Review *review, Node *node) {
    if (!node_calls(node, "greatest least max min") || node->args.count != 2 ||
        node->syntax->window)
        return;
    Suspicion *suspicion = NULL;
    LIST_FOREACH (arg, node->args) {
        if (!(*arg)->field || !node_is_nullable(*arg))
            continue;
        suspicion =
            suspicion
                ?: suspect(review, WEIGHT_DOUBT, node->span,
                           "This is NULL where `%s` is. Should it be the other value there?",
                           quote_of(review, *arg));
        propose(review, suspicion, (*arg)->span, "COALESCE(%s, %s)", text_of(review, *arg),
                text_of(review, node_sibling(*arg)));
    }
}

static const char FIRST_WHEN[] =
    N_("CASE takes the first WHEN that holds. With none, it gives its ELSE, or NULL.");

const Rule CASE_RULES[] = {
    {"SQL-102", ANY_DIALECT, .node = gap_between_bands, .cause = FIRST_WHEN},
    {"SQL-102", ANY_DIALECT, .node = band_never_reached, .cause = FIRST_WHEN},
    {"SQL-117", ANY_DIALECT, .node = constant_comes_first,
     .cause = N_("COALESCE gives its first argument that is not NULL.")},
    {"SQL-119", SQLITE | MYSQL, .node = extreme_of_null,
     .cause = N_("The greater or the lesser of several values is NULL here if any of them is.")},
    {0},
};
