/* Brackets that do not pair up. Many places would do for the engine, so the costs must choose. */
#include "diagnose/invalid/strategies.h"

enum { MOST_PLACES = 40 }; /* for one bracket; each costs the search a draft */

#define ENDS_EXPRESSION \
    "AS|ASC|DESC|THEN|WHEN|ELSE|END|OVER|FILTER|ON|" CLAUSE_WORDS "|" SET_OPERATORS "|" JOIN_WORDS
#define TESTS COMPARISONS "|IN|IS|NOT|LIKE|BETWEEN"

/* How many more brackets open than close, up to the end of the statement. */
static int surplus(const Draft *draft) {
    int depth = 0;
    for (int at = 0; !sees_end(draft, at); at++)
        depth += sees(draft, at, "(") - sees(draft, at, ")");
    return depth;
}

static bool is_call(const Draft *draft, int open) {
    return sees_name(draft, open - 1) && !sees(draft, open + 1, "SELECT|WITH");
}

static bool has_between(const Draft *draft, int open, int end, const char *choices) {
    return find_ahead(draft, open + 1, choices) < end;
}

/* What speaks against the bracket at `open` closing before `at`. -1 rules it out. */
static int closing_doubt(const Draft *draft, int open, int at) {
    bool last = sees_end(draft, at) || sees(draft, at, ")");
    if (sees(draft, open + 1, "SELECT|WITH")) {
        if (last || sees(draft, at, "AS") || (sees_name(draft, at) && !sees(draft, at - 1, ".")))
            return sees(draft, at, "AS|)") || last ? 0 : 1;
        /* A subquery's rows have no order, so ORDER BY with no LIMIT is the outer query's. */
        if (sees(draft, at, "ORDER") && !sees(draft, find_ahead(draft, at, "LIMIT"), "LIMIT"))
            return -2;
        return sees(draft, at, "AND|OR|,|" ENDS_EXPRESSION "|" COMPARISONS) ? 2 : -1;
    }
    if (last || sees(draft, at, ENDS_EXPRESSION))
        return 2;
    /* A condition seldom goes on inside a call, but an item of SELECT may be one. */
    bool ends_call = sees(draft, at, TESTS "|AND|OR") &&
                     !sees(draft, clause_of(draft, open), "SELECT") &&
                     find_ahead(draft, open + 1, TESTS "|AND|OR") == at;
    if (sees_aggregate(draft, open - 1) && find_ahead(draft, open + 1, ",") == at)
        return 1;
    if (is_call(draft, open) || sees(draft, open - 1, "IN"))
        return ends_call ? 0 : sees(draft, at, ",|+|-|*|/|" TESTS) || sees_name(draft, at) ? 3 : -1;
    /* Brackets are written where they change the meaning. */
    if (sees(draft, at, "AND") && has_between(draft, open, at, "OR"))
        return 0;
    if (sees(draft, at, "*|/") && has_between(draft, open, at, "+|-"))
        return 0;
    return sees(draft, at, ",|" TESTS) ? 3 : -1;
}

/* Where the text after `open` could end, were each bracket inside it to have its partner. */
static void offer_closings(Draft *draft, int open) {
    const char *opening = draft_quote(draft, tokens_span(draft, open - is_call(draft, open),
                                                         MIN(open + 2, draft->tokens.count - 1)));
    int places = 0;
    for (int at = skip_token(draft, open + 1); places < MOST_PLACES; at = skip_token(draft, at)) {
        int doubt = closing_doubt(draft, open, at);
        Span before = token_at(draft, at - 1)->span;
        if (doubt != -1 && !sees(draft, at, ")")) {
            places++;
            draft_offer(
                draft,
                (Repair){"SQL-004", tokens_span(draft, open - is_call(draft, open), at),
                         COST_LIKELY + 2 + doubt,
                         SAY(draft, _("The bracket in `%s` is never closed."), opening),
                         .remedy =
                             SAY(draft, _("Put `)` after `%s`."),
                                 draft_quote(draft, tokens_span(draft, MAX(open, at - 3), at))),
                         .caveat = doubt != 2 && !sees_end(draft, at) && !is_call(draft, open)
                                       ? _("Check that the bracket closes where you meant.")
                                       : NULL,
                         .edits = draft_insert(draft, before.end, ")"),
                         .anywhere = sees_end(draft, at)});
        }
        if (sees_end(draft, at) || sees(draft, at, ")"))
            break;
    }
}

/* The bracket that seems unclosed may have lent its partner to one inside it. */
static void offer_all_closings(Draft *draft) {
    int outer = find_behind(draft, draft->blamed, "");
    while (outer >= 0 && sees(draft, token_at(draft, outer)->closer, ")"))
        outer = find_behind(draft, outer, "");
    for (int open = MAX(outer, 0); open < draft->blamed; open++)
        if (sees(draft, open, "("))
            offer_closings(draft, open);
}

static void offer_opening(Draft *draft, int at, int cost) {
    Span span = token_at(draft, at)->span;
    const char *text = draft_quote(draft, span);
    bool calls = sees_name(draft, at - 1);
    Span gap = {calls ? token_at(draft, at - 1)->span.end : span.start, span.start};
    draft_offer(draft, (Repair){"SQL-004", tokens_span(draft, at - 1, at + 1), cost,
                                SAY(draft, _("A bracket should open before `%s`."), text),
                                .remedy = SAY(draft, _("Put `(` before `%s`."), text),
                                .edits = draft_replace(draft, gap, "(")});
}

/* A closing bracket with no partner is one too many, unless a partner would change the meaning. */
static void offer_for_closer(Draft *draft, int close) {
    int start = find_behind(draft, close, CLAUSE_WORDS "|ON|,");
    bool guards_or = sees(draft, close + 1, "AND") && has_between(draft, start, close, "OR");
    bool guards_sum = sees(draft, close + 1, "*|/") && has_between(draft, start, close, "+|-");
    if (guards_or)
        offer_opening(
            draft, find_behind(draft, find_behind(draft, close, "OR"), CLAUSE_WORDS "|ON|AND") + 1,
            COST_LIKELY + 1);
    if (guards_sum)
        offer_opening(draft,
                      find_behind(draft, close, CLAUSE_WORDS "|ON|,|AND|OR|" COMPARISONS) + 1,
                      COST_LIKELY + 1);
    Span span = token_at(draft, close)->span;
    draft_offer(draft, (Repair){"SQL-004", span, COST_LIKELY + 2, _("This bracket closes nothing."),
                                .remedy = _("Remove the `)`."), .edits = draft_remove(draft, span),
                                .anywhere = sees(draft, close + 1, ")")});
}

static void offer_enclosed_query(Draft *draft, int select) {
    int end = find_ahead(draft, select, "");
    Span span = tokens_span(draft, select, end);
    draft_offer(draft,
                (Repair){"SQL-004", tokens_span(draft, select - 1, select + 1), COST_LIKELY + 5,
                         _("A query inside another needs brackets around it."),
                         .remedy = _("Put the inner query in brackets."),
                         .edits = draft_both(draft, draft_insert(draft, span.start, "("),
                                             draft_insert(draft, span.end, ")"))});
}

void repair_brackets(Draft *draft) {
    int blamed = draft->blamed;
    if (blamed < 0)
        return;
    int unclosed = surplus(draft);
    if (unclosed > 0)
        offer_all_closings(draft);
    if (unclosed < 0 && sees(draft, blamed, ")") && find_behind(draft, blamed, "") < 0)
        offer_for_closer(draft, blamed);
    for (int at = MAX(1, blamed - 2); unclosed < 0 && at <= blamed; at++)
        if (sees(draft, at, "SELECT") || sees(draft, at - 1, "IN|OVER|USING|CAST") ||
            (sees_name(draft, at - 1) && is_function_name(draft, token_at(draft, at - 1)->text)))
            offer_opening(draft, at, COST_LIKELY);
    if (sees(draft, blamed, "SELECT") &&
        sees(draft, blamed - 1, COMPARISONS "|IN|EXISTS|FROM|JOIN|AS"))
        offer_enclosed_query(draft, blamed);
}
