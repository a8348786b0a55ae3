/* Commas where a condition needs AND, OR or IN, and DISTINCT out of its place. */
#include "diagnose/invalid/strategies.h"

#define ENDS_CONDITION "AND|OR|THEN|" CLAUSE_WORDS "|" SET_OPERATORS "|" JOIN_WORDS

static const char ONE_CONDITION[] =
    N_("`WHERE`, `ON` and `HAVING` take one condition, not a list.");

/* Past values with commas between them. Bare words count, to be quoted later. */
static int values_end(const Draft *draft, int at) {
    int end = operand_end(draft, at);
    while (sees(draft, end, ",") && operand_end(draft, end + 1) > end + 1 &&
           !sees(draft, arithmetic_end(draft, end + 1), COMPARISONS "|IN|IS|NOT|LIKE|BETWEEN"))
        end = operand_end(draft, end + 1);
    return end;
}

/* `x = 1, 2`, or `x IN 1, 2`. */
static void offer_in_list(Draft *draft, int test) {
    int end = values_end(draft, test + 1);
    bool is_in = sees(draft, test, "IN");
    if (end <= test + 1 + !is_in || sees(draft, test + 1, "("))
        return;
    Span values = tokens_span(draft, test + 1, end);
    const char *word = is_in ? token_at(draft, test)->text
                             : draft_keywords(draft, sees(draft, test, "=|==") ? "IN" : "NOT IN");
    Span span = tokens_span(draft, test, end);
    draft_offer(
        draft,
        (Repair){"SQL-014", span, COST_LIKELY + 1,
                 is_in ? _("The values after `IN` need brackets.")
                       : SAY(draft, _("`%s` compares with one value, not with a list."),
                             token_at(draft, test)->text),
                 .remedy = SAY(draft, _("Write `%s (%s)`."), word, draft_quote(draft, values)),
                 .edits = draft_replace(draft, span,
                                        SAY(draft, "%s (%s)", word, draft_text(draft, values)))});
}

/* 1,000,000 */
static bool offer_thousands(Draft *draft, int comma) {
    int end = comma;
    g_autoptr(GString) digits = g_string_new(token_at(draft, comma - 1)->text);
    while (sees(draft, end, ",") && token_at(draft, end - 1)->kind == TOKEN_NUMBER &&
           strspn(token_at(draft, end + 1)->text, G_CSET_DIGITS) == 3 &&
           token_at(draft, end + 1)->kind == TOKEN_NUMBER &&
           token_at(draft, end + 1)->span.start == token_at(draft, end - 1)->span.end + 1) {
        g_string_append(digits, token_at(draft, end + 1)->text);
        end += 2;
    }
    /* `= 101,102` is a list. */
    if (end == comma ||
        (sees(draft, comma - 2, "=|IN") && *token_at(draft, comma + 1)->text != '0'))
        return false;
    Span span = tokens_span(draft, comma - 1, end);
    const char *number = arena_strdup(draft->arena, digits->str);
    draft_offer_text(
        draft, number,
        (Repair){"SQL-014", span, COST_LIKELY, _("A number cannot have commas in it.")});
    return true;
}

/* Whether the condition at `at` says that `subject` equals a value. */
static bool is_equality_of(const Draft *draft, int at, const char *subject) {
    int test = arithmetic_end(draft, at);
    return sees(draft, test, "=") &&
           g_ascii_strcasecmp(tokens_text(draft, at, test), subject) == 0 &&
           !sees(draft, test + 2, ".");
}

/* One column cannot equal two values at once, so in `x = 1, x = 2` either is meant. */
static bool offer_alternatives(Draft *draft, Repair repair, int comma) {
    int first = find_behind(draft, comma, ",|ON|WHEN|" ENDS_CONDITION) + 1;
    const char *subject = tokens_text(draft, first, arithmetic_end(draft, first));
    int end = comma;
    for (; sees(draft, end, ",") && is_equality_of(draft, end + 1, subject);
         end = find_ahead(draft, end + 1, ",|" ENDS_CONDITION))
        repair.edits = draft_both(
            draft, repair.edits,
            draft_replace(draft, token_at(draft, end)->span, draft_keywords(draft, "OR")));
    if (end == comma || !is_equality_of(draft, first, subject))
        return false;
    if (sees(draft, first - 1, "AND") || sees(draft, end, "AND|,")) {
        edits_insert(draft->arena, &repair.edits, token_at(draft, first)->span.start, "(");
        edits_insert(draft->arena, &repair.edits, token_at(draft, end - 1)->span.end, ")");
    }
    repair.remedy = _("Write `OR`.");
    draft_offer(draft, repair);
    return true;
}

static void offer_connective(Draft *draft, int comma) {
    bool in_range = sees(draft, find_behind(draft, comma, "BETWEEN|AND"), "BETWEEN");
    if (!in_range && !sees(draft, comma + 1, "(") &&
        !sees(draft, arithmetic_end(draft, comma + 1),
              COMPARISONS "|IN|IS|NOT|LIKE|BETWEEN|EXISTS"))
        return;
    Span span = token_at(draft, comma)->span;
    Repair repair = {"SQL-014",        span,
                     COST_LIKELY + 2,  _("A comma cannot join conditions."),
                     _(ONE_CONDITION), _("Write `AND`.")};
    if (offer_alternatives(draft, repair, comma))
        return;
    repair.edits = draft_replace(draft, span, draft_keywords(draft, "AND"));
    if (!in_range)
        repair.caveat =
            _("The fix assumes that both conditions must hold; if either will do, use `OR`.");
    draft_offer(draft, repair);
}

/* `x > 1 AND < 5` */
static void offer_subject(Draft *draft, int test) {
    int first = find_behind(draft, test - 1, "ON|WHEN|" ENDS_CONDITION) + 1;
    int end = arithmetic_end(draft, first);
    if (end == first)
        return;
    const char *subject = tokens_text(draft, first, end);
    draft_offer(draft, (Repair){"SQL-004", tokens_span(draft, test - 1, test + 1), COST_LIKELY,
                                SAY(draft, _("`%s` has nothing on its left to compare."),
                                    token_at(draft, test)->text),
                                _("Each side of `AND` or `OR` must be a whole condition."),
                                SAY(draft, _("Repeat `%s`."), subject),
                                .edits = draft_insert(draft, token_at(draft, test)->span.start,
                                                      SAY(draft, "%s ", subject))});
}

static void offer_distinct(Draft *draft, int at) {
    int select = clause_of(draft, at);
    Span span = token_at(draft, at)->span;
    if (!sees(draft, select, "SELECT") || find_behind(draft, at, "SELECT") != select) {
        draft_offer(
            draft,
            (Repair){
                "SQL-016", span, COST_PLACEHOLDER, _("`DISTINCT` cannot stand here."),
                .remedy = _(
                    "It goes directly after `SELECT`, or first inside an aggregate's brackets.")});
        return;
    }
    if (select == at - 1)
        return;
    Repair repair = {
        "SQL-016",
        span,
        COST_LIKELY + 2,
        _("`DISTINCT` must come directly after `SELECT`."),
        _("It applies to whole rows, and cannot be given to one column of several."),
        _("Move it there."),
        _("The fix removes rows that repeat in all columns. For one row for each value of "
          "one column, use `GROUP BY`."),
        draft_remove(draft, span)};
    if (!sees(draft, select + 1, "DISTINCT"))
        edits_insert(draft->arena, &repair.edits, token_at(draft, select)->span.end,
                     SAY(draft, " %s", token_at(draft, at)->text));
    draft_offer(draft, repair);
}

void repair_lists(Draft *draft) {
    int at = draft->blamed;
    if (at < 1)
        return;
    if (sees(draft, at, "DISTINCT"))
        offer_distinct(draft, at);
    if (sees(draft, at, COMPARISONS "|LIKE|IN|BETWEEN|IS") && sees(draft, at - 1, "AND|OR"))
        offer_subject(draft, at);
    int test = find_behind(draft, at, "=|==|<>|!=|IN|,|" ENDS_CONDITION);
    if (sees(draft, at, ",") && offer_thousands(draft, at))
        return;
    if (sees(draft, test, "IN") || (sees(draft, at, ",") && sees(draft, test, "=|==|<>|!=")))
        offer_in_list(draft, test);
    if (sees(draft, at, ","))
        offer_connective(draft, at);
    /* After ON, a comma starts another table, and only the comparison fails. */
    int comma = find_behind(draft, at, ",|ON|" ENDS_CONDITION);
    if (sees(draft, comma, ",") && sees(draft, clause_of(draft, comma), "ON"))
        offer_connective(draft, comma);
}
