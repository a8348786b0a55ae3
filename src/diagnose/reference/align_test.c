/* How one test of a condition differs from another. */
#include "diagnose/reference/align.h"

/* With any NOT worked in, and a constant on the right. */
typedef struct {
    const char *sign; /* NULL if it is no comparison */
    const AstExpr *left;
    const AstExpr *right;
    bool as_written;
} Comparing;

static const struct Sign {
    const char *sign;
    const char *mirrored;
    const char *negated;
} SIGNS[] = {{"=", "=", "<>"}, {"<>", "<>", "="}, {"<", ">", ">="},
             {">", "<", "<="}, {"<=", ">=", ">"}, {">=", "<=", "<"}};

static bool is_constant(const ParsedQuery *parsed, const AstExpr *expr) {
    return expr->kind == AST_NUMBER || parsed_is_text(parsed, expr) ||
           (expr->kind == AST_UNARY && is_constant(parsed, expr->args.items[0]));
}

static bool is_not(const AstExpr *expr) {
    return expr->kind == AST_UNARY && g_str_equal(expr->text, "not");
}

static const struct Sign *sign_of(const char *text) {
    return TABLE_FIND(row, SIGNS, g_str_equal(row->sign, text));
}

static Comparing mirrored(Comparing test) {
    return (Comparing){sign_of(test.sign)->mirrored, test.right, test.left};
}

static Comparing read_comparison(const ParsedQuery *parsed, const AstExpr *expr) {
    if (is_not(expr)) {
        Comparing inner = read_comparison(parsed, expr->args.items[0]);
        return inner.sign ? (Comparing){sign_of(inner.sign)->negated, inner.left, inner.right}
                          : inner;
    }
    if (expr->kind != AST_BINARY || !sign_of(expr->text))
        return (Comparing){0};
    Comparing test = {expr->text, expr->args.items[0], expr->args.items[1], true};
    return is_constant(parsed, test.left) ? mirrored(test) : test;
}

/* The model's comparison, turned so that its sides stand as the user's do. */
static Comparing read_facing(const Pairing *pairing, Comparing own, const AstExpr *theirs) {
    Comparing test = read_comparison(pairing->from, theirs);
    bool turned = own.sign && test.sign && !pairing_same(pairing, own.left, test.left) &&
                  (pairing_same(pairing, own.left, test.right) ||
                   pairing_same(pairing, own.right, test.left));
    return turned ? mirrored(test) : test;
}

bool test_names_a_value(const ParsedQuery *parsed, const AstExpr *test) {
    Comparing read = read_comparison(parsed, test);
    return read.sign && g_str_equal(read.sign, "=") && read.left->kind == AST_COLUMN &&
           is_constant(parsed, read.right);
}

/* `<` and `<=` do. */
static bool point_alike(const char *a, const char *b) {
    return a[0] == b[0] && (a[1] == '>') == (b[1] == '>');
}

static const AstExpr *without_not(const AstExpr *test) {
    return is_not(test) ? test->args.items[0] : test;
}

/* Only the order counts: what is tested says most, then what it is tested against, then how. */
int test_likeness(const Pairing *pairing, const AstExpr *own, const AstExpr *theirs) {
    enum { OF_OBJECT = 20, OF_SIGN = 5 };
    if (pairing_same(pairing, own, theirs))
        return LIKENESS_OF_SAME;
    Comparing a = read_comparison(pairing->to, own);
    Comparing b = read_facing(pairing, a, theirs);
    if (a.sign && b.sign) {
        bool alike = point_alike(a.sign, b.sign);
        int sides = LIKENESS_OF_SUBJECT * pairing_same(pairing, a.left, b.left) +
                    (alike ? OF_OBJECT : 1) * pairing_same(pairing, a.right, b.right);
        return sides > 1 ? sides + OF_SIGN * (alike + g_str_equal(a.sign, b.sign)) : 0;
    }
    own = without_not(own);
    theirs = without_not(theirs);
    if (own->args.count > 0 && theirs->args.count > 0)
        return pairing_same(pairing, own->args.items[0], theirs->args.items[0]) ? OF_OBJECT : 0;
    return own->query && theirs->query ? OF_OBJECT : 0;
}

/* The same test of two subqueries differs only as those do. */
static bool align_subqueries(Proposer *proposer, const Pairing *pairing, const AstExpr *own,
                             const AstExpr *theirs) {
    if (is_not(own) && is_not(theirs))
        return align_subqueries(proposer, pairing, own->args.items[0], theirs->args.items[0]);
    if (!own->query || !theirs->query || own->kind != theirs->kind ||
        own->negated != theirs->negated || own->all != theirs->all ||
        g_strcmp0(own->text, theirs->text) != 0 ||
        (own->args.count > 0 && !pairing_same(pairing, own->args.items[0], theirs->args.items[0])))
        return false;
    int before = proposer->changes.count;
    align_query(proposer, pairing, own->query, theirs->query);
    return proposer->changes.count > before;
}

static void replace_side(Proposer *proposer, const Pairing *pairing, const AstExpr *own,
                         const AstExpr *theirs) {
    if (align_subqueries(proposer, pairing, own, theirs))
        return;
    propose_text(proposer,
                 is_constant(pairing->to, own) ? FAULT_CONSTANT
                                               : fault_of_value(pairing, own, theirs),
                 own->span, "%s", translate_span(pairing, theirs->span));
}

static bool align_comparisons(Proposer *proposer, const Pairing *pairing, const AstExpr *own,
                              const AstExpr *theirs) {
    Comparing a = read_comparison(pairing->to, own);
    Comparing b = read_facing(pairing, a, theirs);
    if (!a.as_written || !b.sign ||
        is_constant(pairing->to, a.right) != is_constant(pairing->from, b.right))
        return false;
    bool same_left = pairing_same(pairing, a.left, b.left);
    bool same_right = pairing_same(pairing, a.right, b.right);
    bool same_sign = g_str_equal(a.sign, b.sign);
    if (same_left ? !same_right && !point_alike(a.sign, b.sign) : !same_right || !same_sign)
        return false;
    /* A boundary that moves takes its `=` along: that is one mistake, and it is the constant's. */
    if (!same_right && !same_sign && is_constant(pairing->to, a.right)) {
        propose_text(proposer, FAULT_CONSTANT, span_join(own->keyword, a.right->span), "%s%s%s",
                     b.sign,
                     parsed_text(pairing->to, (Span){own->keyword.end, a.right->span.start}),
                     translate_span(pairing, b.right->span))
            ->span = a.right->span;
        return true;
    }
    if (!same_left)
        replace_side(proposer, pairing, a.left, b.left);
    if (!same_sign)
        propose_text(proposer, FAULT_OPERATOR, own->keyword, "%s", b.sign)->span = own->span;
    if (!same_right)
        replace_side(proposer, pairing, a.right, b.right);
    return true;
}

void align_test(Proposer *proposer, const Pairing *pairing, const AstExpr *own,
                const AstExpr *theirs) {
    if (!align_comparisons(proposer, pairing, own, theirs) &&
        !align_subqueries(proposer, pairing, own, theirs))
        propose_text(proposer, FAULT_CONDITION, own->span, "%s",
                     translate_span(pairing, theirs->span));
}
