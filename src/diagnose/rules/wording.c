/* Where a set phrase of the goal says the opposite of the query. */
#include "diagnose/rules/rule.h"

#define HIGH_WORDS "most|highest|largest|greatest|biggest|latest|newest|longest|top|最高|最多|最大"
#define LOW_WORDS "least|fewest|lowest|smallest|earliest|shortest|cheapest|最低|最少|最小"

/* The comparison that the goal puts the number in, or NULL. */
static const char *operator_in_goal(const Review *review, const char *number) {
    /* The first that fits is taken, so "no more than" comes before "more than". */
    static const char *const PHRASES[][2] = {
        {">=", "at least #|# or more|# or over|# or above|no less than #|no fewer than #|"
               "至少#|不低于#|不少于#|不小于#|大于等于#|大于或等于#|#及以上|#或以上|#以上"},
        {"<=",
         "at most #|# or less|# or fewer|# or under|no more than #|not more than #|"
         "至多#|最多#|不超过#|不高于#|不多于#|不大于#|小于等于#|小于或等于#|#及以下|#或以下|#以内"},
        {">", "more than #|over #|above #|greater than #|超过#|大于#|高于#|多于#"},
        {"<", "less than #|fewer than #|under #|below #|少于#|小于#|低于#|不足#|不到#"},
    };
    /* Chinese may have spaces around the number, and a unit after it, as in 60 分及以上. */
    g_autoptr(GRegex) filler = g_regex_new(
        "(?<=\\p{Han}) (?=\\d)|(?<=\\d) ?\\p{Han}{0,2}?(?=[及或]?以[上下内])", 0, 0, NULL);
    g_autofree char *goal =
        g_regex_replace_literal(filler, review->analysis->setup.goal ?: "", -1, 0, "", 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(PHRASES); i++) {
        g_autoptr(GString) cues = g_string_new(PHRASES[i][1]);
        g_string_replace(cues, "#", number, 0);
        if (text_mentions(goal, cues->str))
            return PHRASES[i][0];
    }
    return NULL;
}

static void wrong_boundary(Review *review, Node *node) {
    if (!node_is(node, "< <= > >=") || node->right->kind != AST_NUMBER || !node_is_conjunct(node))
        return;
    const char *written = node->syntax->text;
    const char *wanted = operator_in_goal(review, node->right->syntax->text);
    if (!wanted || wanted[0] != written[0] || strcmp(wanted, written) == 0)
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_DOUBT, span_join(node->syntax->keyword, node->right->span),
        wanted[1]
            ? N_("This leaves out exactly %s, which the goal seems to include. Should it be in?")
            : N_("This lets in exactly %s, which the goal seems to exclude. Should it be out?"),
        node->right->syntax->text);
    propose(review, suspicion, node->syntax->keyword, "%s", wanted);
    suspicion->bonus = 20;
}

static void wrong_direction(Review *review, const AstQuery *query) {
    if (query != review->analysis->syntax->query || query->order.count != 1)
        return;
    bool cuts = query->limit && !goal_mentions(review, "at least|at most");
    bool falling =
        goal_mentions(review, "descending|highest first|largest first|newest first|latest "
                              "first|降序|从高到低|从大到小|从多到少|由高到低|由大到小|倒序") ||
        (cuts && goal_mentions(review, HIGH_WORDS));
    bool rising =
        goal_mentions(review, "ascending|lowest first|smallest first|earliest "
                              "first|升序|从低到高|从小到大|从少到多|由低到高|由小到大") ||
        (cuts && goal_mentions(review, LOW_WORDS));
    const AstOrderTerm *term = query->order.items;
    if (falling == rising || falling == term->descending || term->nulls != NULLS_DEFAULT)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, with_keywords(review, term->span, 2),
                falling ? N_("This puts the lowest `%s` first. Does the goal want the other end?")
                        : N_("This puts the highest `%s` first. Does the goal want the other end?"),
                analysis_quote(review->analysis, term->expr->span));
    propose(review, suspicion, term->span, falling ? "%s DESC" : "%s",
            analysis_text(review->analysis, term->expr->span));
    suspicion->about_order = true;
    suspicion->bonus = 10;
}

const Rule WORDING_RULES[] = {
    {"SQL-002", ANY_DIALECT, .node = wrong_boundary,
     .cause = N_("`>` and `<` leave the bound out; `>=` and `<=` take it in.")},
    {"SQL-011", ANY_DIALECT, .query = wrong_direction,
     .cause = N_("ORDER BY sorts from low to high, unless DESC follows the term.")},
    {0},
};
