/* From a suspicion to a finding: only what a database shows, or a proof backs, is reported. */
#include "diagnose/rules/rule.h"

enum { QUOTED_BYTES = 80 };

/*
 * Likelihoods are no probabilities: they only order the findings. A weight gains about a step if
 * the user's rows show it or the goal has a cue, and less if the fix fills an empty result.
 */
enum { SEEN_BONUS = 20, CUE_BONUS = 20, FILLING_BONUS = 10 };

static const struct {
    int likelihood;
    Effort with_rows;
    Effort without_rows;
} POLICIES[] = {
    [WEIGHT_FAULT] = {60, EFFORT_PROOF, EFFORT_PROOF},
    [WEIGHT_LATENT] = {45, EFFORT_PROOF, EFFORT_PROOF},
    [WEIGHT_RISK] = {40, EFFORT_PROOF, EFFORT_PROOF},
    [WEIGHT_QUESTION] = {35, EFFORT_PROOF, EFFORT_PROOF},
    [WEIGHT_DOUBT] = {18, EFFORT_DATA, EFFORT_SEARCH},
    [WEIGHT_SLIGHT] = {5, EFFORT_DATA, EFFORT_DATA},
    [WEIGHT_GOAL] = {5, EFFORT_DATA, EFFORT_SEARCH},
};

static const char *apply(const Review *review, EditList edits) {
    return edits.count > 0 ? edits_apply(review->arena, review->analysis->source, edits) : NULL;
}

/* A rule's own query may read the common table expressions of the user's. */
static const char *with_ctes(const Review *review, const char *sql) {
    const AstQuery *query = review->analysis->syntax->query;
    if (query->ctes.count == 0)
        return sql;
    int last = query->ctes.items[query->ctes.count - 1].query->span.end;
    Span clause = {query->span.start, outline_token_at(review->analysis->tokens, last)->span.end};
    return arena_printf(review->arena, "%s %s", analysis_text(review->analysis, clause), sql);
}

static bool is_never(const Review *review, const Suspicion *suspicion, TextList *limits) {
    ContrastOptions options = {.effort = EFFORT_PROOF, .sql = with_ctes(review, suspicion->never)};
    Contrast contrast = analysis_contrast(review->analysis, "SELECT 1 WHERE 1 = 0", options);
    if (contrast.kind == CONTRAST_SAME)
        LIST_PUSH(review->arena, limits,
                  _("The solver proved this for every row that obeys the schema."));
    return contrast.kind == CONTRAST_SAME;
}

/* For evidence that does not come from running the fix. */
static void replace_limits(const Review *review, Contrast *contrast, const char **fix) {
    const Analysis *analysis = review->analysis;
    contrast->limits = (TextList){0};
    if (analysis->has_rows && contrast->evidence.ground != GROUND_USER_DATA)
        LIST_PUSH(review->arena, &contrast->limits, _("Your present data does not show this."));
    if (*fix && !analysis_runs(analysis, *fix, NULL))
        *fix = NULL;
    if (*fix)
        LIST_PUSH(review->arena, &contrast->limits,
                  _("The fix runs, but it is only one of several ways to settle the choice."));
}

static Contrast compare_readings(const Review *review, const Suspicion *suspicion,
                                 ContrastOptions options, const char **fix) {
    const Analysis *analysis = review->analysis;
    options.sql = apply(review, suspicion->readings[0]);
    const char *other = apply(review, suspicion->readings[1]);
    Contrast contrast = options.sql && other ? analysis_contrast(analysis, other, options)
                                             : (Contrast){CONTRAST_FAILS};
    if (contrast.kind != CONTRAST_DIFFERS)
        return (Contrast){contrast.kind == CONTRAST_SAME ? CONTRAST_SAME : CONTRAST_FAILS,
                          .unfinished = contrast.unfinished};
    Evidence *evidence = &contrast.evidence;
    bool seen = evidence->ground == GROUND_USER_DATA;
    evidence->summary = seen ? _("On your data the result depends on which row the engine takes.")
                             : _("On this generated database the result depends on which row the "
                                 "engine takes.");
    evidence->before.title = evidence->before.title ? _("With the lowest value") : NULL;
    evidence->after.title = evidence->after.title ? _("With the highest value") : NULL;

    replace_limits(review, &contrast, fix);
    return contrast;
}

static Contrast find_witness(const Review *review, const Suspicion *suspicion,
                             ContrastOptions options, const char **fix) {
    const Analysis *analysis = review->analysis;
    options.sql = with_ctes(review, suspicion->witness);
    Contrast contrast = analysis_contrast(
        analysis, arena_printf(review->arena, "%s LIMIT 0", options.sql), options);
    if (contrast.kind != CONTRAST_DIFFERS)
        return (Contrast){contrast.kind == CONTRAST_SAME ? CONTRAST_SAME : CONTRAST_FAILS,
                          .unfinished = contrast.unfinished};
    Evidence *evidence = &contrast.evidence;
    bool seen = evidence->ground == GROUND_USER_DATA;
    evidence->summary =
        seen ? _("Your data has such rows.") : _("This generated database has such rows.");
    evidence->before.title = evidence->before.title ? suspicion->witness_title : NULL;
    evidence->before.marked = NULL;
    evidence->after = (Excerpt){0};
    replace_limits(review, &contrast, fix);
    return contrast;
}

static Contrast test(const Review *review, const Suspicion *suspicion, Effort effort,
                     const char **fix) {
    const Analysis *analysis = review->analysis;
    ContrastOptions options = {.effort = effort};
    /* An open result is evidence enough, and the solver would only try to prove that it is all. */
    if (suspicion->about_order || suspicion->about_choice)
        options.effort = MIN(effort, EFFORT_SEARCH);
    if (suspicion->about_order)
        options.comparison = analysis_comparison(analysis);
    if (suspicion->witness)
        return find_witness(review, suspicion, options, fix);
    if (suspicion->readings[0].count > 0)
        return compare_readings(review, suspicion, options, fix);
    Contrast contrast =
        *fix ? analysis_contrast(analysis, *fix, options) : (Contrast){CONTRAST_FAILS};
    if (contrast.kind == CONTRAST_OPEN && (suspicion->about_order || suspicion->about_choice))
        contrast.kind = CONTRAST_DIFFERS;
    if (contrast.kind != CONTRAST_DIFFERS)
        contrast.evidence = (Evidence){0};
    if (contrast.kind == CONTRAST_FAILS) {
        *fix = NULL;
        contrast.limits = (TextList){0};
    }
    return contrast;
}

static const char *remedy_of(const Review *review, const Suspicion *suspicion) {
    if (suspicion->remedy)
        return suspicion->remedy;
    Edit edit = suspicion->fix.items[0];
    const char *old =
        edit_quote(review->arena, analysis_text(review->analysis, edit.span), QUOTED_BYTES);
    const char *new = edit_quote(review->arena, edit.text, QUOTED_BYTES);
    const char *change =
        !*new   ? arena_printf(review->arena, _("Remove `%s`"), old)
        : !*old ? arena_printf(review->arena, _("Add `%s`"), new)
                : arena_printf(review->arena, _("Write `%s` in place of `%s`"), new, old);
    return arena_printf(
        review->arena, suspicion->fix.count > 1 ? _("%s, and change the rest to match.") : _("%s."),
        change);
}

static bool is_void(const Excerpt *excerpt) {
    LIST_FOREACH (row, excerpt->result.rows)
        for (int i = 0; i < excerpt->result.width; i++)
            if (!value_is_null((*row)[i]))
                return false;
    return true;
}

static void rate(const Review *review, const Suspicion *suspicion, bool cued, Finding *finding) {
    const Evidence *evidence = &finding->evidence;
    bool seen = evidence->ground == GROUND_USER_DATA;
    bool fills = seen && is_void(&evidence->before) && !is_void(&evidence->after);
    int likelihood = POLICIES[suspicion->weight].likelihood + suspicion->bonus + seen * SEEN_BONUS +
                     cued * CUE_BONUS + fills * FILLING_BONUS;
    finding->likelihood = CLAMP(likelihood, 0, 100);

    bool dormant = suspicion->weight == WEIGHT_LATENT && review->analysis->has_rows && !seen;
    bool is_sure =
        suspicion->weight == WEIGHT_RISK ? seen : suspicion->weight <= WEIGHT_LATENT && !dormant;
    finding->severity = is_sure ? SEVERITY_WARNING : SEVERITY_HINT;
    const char *question = dormant ? _("Your present rows are not affected; could later ones be?")
                                   : suspicion->question;
    if (!is_sure && question)
        finding->message = sentences_join(
            review->arena, (TextList){(const char *[]){finding->message, question}, 2});
}

static bool is_offered(const Analysis *analysis, const char *fix) {
    return LIST_ANY(finding, analysis->findings, fix && g_strcmp0(finding->fix, fix) == 0);
}

bool confirm(Review *review, const Suspicion *suspicion, bool cued) {
    Analysis *analysis = review->analysis;
    Effort effort = analysis->has_rows ? POLICIES[suspicion->weight].with_rows
                                       : POLICIES[suspicion->weight].without_rows;
    if (cued && suspicion->weight != WEIGHT_GOAL)
        effort = MAX(effort, EFFORT_SEARCH);
    if ((effort == EFFORT_DATA && !analysis->has_rows) ||
        (suspicion->weight == WEIGHT_GOAL && !cued))
        return false;

    Finding finding = {.rule = suspicion->id,
                       .span = suspicion->span,
                       .message = suspicion->message,
                       .cause = suspicion->cause,
                       .fix = apply(review, suspicion->fix)};
    if (is_offered(analysis, finding.fix))
        return false;
    if (suspicion->never && !is_never(review, suspicion, &finding.limits))
        return true;
    Contrast contrast = test(review, suspicion, effort, &finding.fix);
    bool stands = suspicion->evident && contrast.kind != CONTRAST_SAME;
    if (contrast.kind != CONTRAST_DIFFERS && !stands) {
        review->unfinished |= contrast.unfinished && contrast.kind != CONTRAST_SAME;
        return true;
    }

    finding.evidence = contrast.evidence;
    finding.remedy = finding.fix                 ? remedy_of(review, suspicion)
                     : suspicion->fix.count == 0 ? suspicion->remedy
                                                 : NULL;
    LIST_APPEND(review->arena, &finding.limits, contrast.limits);
    if (finding.limits.count == 0 && finding.evidence.ground == GROUND_NONE)
        LIST_PUSH(review->arena, &finding.limits,
                  _("This rests on the query and the schema alone."));
    rate(review, suspicion, cued, &finding);
    analysis_report(analysis, finding);
    return true;
}
