/* Runs every rule over every part of the query, then tests the suspicions, the weightiest first. */
#include "diagnose/rules/rules.h"

#include "diagnose/rules/rule.h"

/* Nobody reads more cards than this, and each test costs a search. */
enum { MOST_TESTS = 40 };

enum { NODES_BETWEEN_CHECKS = 64 }; /* of the deadline */

static const Rule *const FAMILIES[] = {
    LOGIC_RULES,      CONTRADICTION_RULES, NULL_RULES,      QUOTE_RULES,    TEXT_RULES,
    NUMBER_RULES,     DATE_RULES,          CALENDAR_RULES,  DURATION_RULES, CASE_RULES,
    ARRAY_RULES,      JSON_RULES,          JOIN_RULES,      LATEST_RULES,   GROUP_RULES,
    OUTER_JOIN_RULES, FAN_OUT_RULES,       AGGREGATE_RULES, ORDER_RULES,    PAGING_RULES,
    SUBQUERY_RULES,   RECURSION_RULES,     SETTING_RULES,   REACH_RULES,    WORDING_RULES,
};

Suspicion *suspect(Review *review, Weight weight, Span span, const char *message, ...) {
    message = _(message);
    g_autofree char *text = FORMAT_ARGUMENTS(message);
    Suspicion *suspicion =
        ARENA_MAKE(review->arena, Suspicion, .rule = review->rule, .id = review->rule->id,
                   .weight = weight, .span = span, .message = arena_strdup(review->arena, text),
                   .cause = _(review->rule->cause));
    LIST_PUSH(review->arena, &review->suspicions, suspicion);
    return suspicion;
}

/* Chinese has no spaces, so only a letter or digit next to one of its kind continues a word. */
static bool has_phrase(const char *text, const char *phrase) {
    size_t length = strlen(phrase);
    for (const char *found = text; (found = strcasestr(found, phrase)); found++)
        if ((found == text || !g_ascii_isalnum(phrase[0]) || !g_ascii_isalnum(found[-1])) &&
            (!g_ascii_isalnum(phrase[length - 1]) || !g_ascii_isalnum(found[length])))
            return true;
    return false;
}

bool goal_mentions(const Review *review, const char *cues) {
    return text_mentions(review->analysis->setup.goal, cues);
}

bool text_mentions(const char *text, const char *cues) {
    g_auto(GStrv) phrases = text && cues ? g_strsplit(cues, "|", -1) : NULL;
    for (char **phrase = phrases; phrase && *phrase; phrase++)
        if (has_phrase(text, *phrase))
            return true;
    return false;
}

static void apply_rule(Review *review, const Rule *rule, SelectList selects) {
    Deadline deadline = review->analysis->setup.deadline;
    review->rule = rule;
    if (rule->query)
        LIST_FOREACH (query, review->analysis->syntax->queries)
            rule->query(review, *query);
    LIST_FOREACH (select, selects) {
        void (*look)(Review *, Select *) = (*select)->write ? rule->write : rule->select;
        if (look && !deadline_passed(deadline))
            look(review, *select);
        for (int i = 0; rule->node && i < (*select)->nodes.count; i++)
            if ((i + 1) % NODES_BETWEEN_CHECKS == 0 && deadline_passed(deadline))
                return;
            else
                rule->node(review, (*select)->nodes.items[i]);
    }
}

static int compare_weights(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    const Suspicion *x = *(Suspicion *const *)a;
    const Suspicion *y = *(Suspicion *const *)b;
    return x->weight != y->weight ? (int)x->weight - (int)y->weight : y->bonus - x->bonus;
}

/* Whether one fragment is a part of another, and not of a subquery in that. */
static bool is_part_of(const Analysis *analysis, Span part, Span whole) {
    LIST_FOREACH (query, analysis->syntax->queries)
        if (span_contains(whole, (*query)->span) && span_contains((*query)->span, part))
            return false;
    return span_contains(whole, part);
}

/* A fragment that is plainly wrong needs no lesser questions about it. */
static bool is_redundant(const Analysis *analysis, const Suspicion *suspicion) {
    LIST_FOREACH (finding, analysis->findings) {
        bool inside = is_part_of(analysis, suspicion->span, finding->span);
        bool around = is_part_of(analysis, finding->span, suspicion->span);
        if ((inside && around && strcmp(finding->rule, suspicion->id) == 0) ||
            ((inside || around) && finding->severity == SEVERITY_WARNING &&
             suspicion->weight >= WEIGHT_DOUBT))
            return true;
    }
    return false;
}

bool review_selects(Analysis *analysis, SelectList selects, Weight lightest) {
    Review review = {analysis, analysis->arena, analysis->schema, analysis->dialect};

    for (size_t i = 0; i < G_N_ELEMENTS(FAMILIES); i++)
        for (const Rule *rule = FAMILIES[i]; rule->id; rule++)
            if (dialect_has(analysis->dialect, rule->dialects))
                apply_rule(&review, rule, selects);
    LIST_SORT_WITH(review.suspicions, compare_weights, NULL);

    int tests = 0;
    LIST_FOREACH (suspicion, review.suspicions) {
        if (tests == MOST_TESTS || deadline_passed(analysis->setup.deadline))
            return false;
        if ((*suspicion)->weight <= lightest && !is_redundant(analysis, *suspicion))
            tests += confirm(&review, *suspicion, goal_mentions(&review, (*suspicion)->rule->cues));
    }
    return !review.unfinished && !deadline_passed(analysis->setup.deadline);
}

bool rules_apply(Analysis *analysis) {
    if (!analysis->syntax)
        return true;
    SelectList selects = annotate_query(analysis);
    bool is_finished = review_selects(analysis, selects, WEIGHT_GOAL);
    return review_views(analysis, selects) && is_finished;
}

TextList rules_ids(Arena *arena) {
    TextList ids = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(FAMILIES); i++)
        for (const Rule *rule = FAMILIES[i]; rule->id; rule++)
            text_list_add(arena, &ids, rule->id);
    return ids;
}
