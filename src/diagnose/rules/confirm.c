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
    [WEIGHT_QUESTION] = {35, EFFORT_PROOF, EFFORT_PROOF},
    [WEIGHT_DOUBT] = {18, EFFORT_DATA, EFFORT_SEARCH},
    [WEIGHT_SLIGHT] = {5, EFFORT_DATA, EFFORT_DATA},
    [WEIGHT_GOAL] = {5, EFFORT_DATA, EFFORT_SEARCH},
};

static const char *apply(const Review *review, EditList edits) {
    return edits.count > 0 ? edits_apply(review->arena, review->analysis->source, edits) : NULL;
}

static bool is_never(const Review *review, const Suspicion *suspicion, TextList *limits) {
    ContrastOptions options = {.effort = EFFORT_PROOF, .sql = suspicion->never};
    Contrast contrast = analysis_contrast(review->analysis, "SELECT 1 WHERE 1 = 0", options);
    if (contrast.kind == CONTRAST_SAME)
        LIST_PUSH(review->arena, limits,
                  "The solver proved this for every row that obeys the schema.");
    return contrast.kind == CONTRAST_SAME;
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
    evidence->summary = seen ? "On your data the result depends on which row the engine takes."
                             : "On this generated database the result depends on which row the "
                               "engine takes.";
    evidence->before.title = evidence->before.title ? "With the lowest value" : NULL;
    evidence->after.title = evidence->after.title ? "With the highest value" : NULL;

    contrast.limits = (TextList){0};
    if (analysis->has_rows && !seen)
        LIST_PUSH(review->arena, &contrast.limits, "Your present data does not show this.");
    if (*fix && !analysis_runs(analysis, *fix, NULL))
        *fix = NULL;
    if (*fix)
        LIST_PUSH(review->arena, &contrast.limits,
                  "The fix runs, but it is only one of several ways to settle the choice.");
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
    const char *rest = suspicion->fix.count > 1 ? ", and change the rest to match" : "";
    if (!*old || !*new)
        return arena_printf(review->arena, "%s `%s`%s.", *old ? "Remove" : "Add", *old ? old : new,
                            rest);
    return arena_printf(review->arena, "Write `%s` in place of `%s`%s.", new, old, rest);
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
    finding->severity =
        suspicion->weight <= WEIGHT_LATENT && !dormant ? SEVERITY_WARNING : SEVERITY_HINT;
    if (dormant)
        finding->message = arena_printf(
            review->arena, "%s Your present rows are not affected; could later ones be?",
            finding->message);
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
    finding.remedy = finding.fix ? remedy_of(review, suspicion) : NULL;
    LIST_APPEND(review->arena, &finding.limits, contrast.limits);
    if (finding.limits.count == 0 && finding.evidence.ground == GROUND_NONE)
        LIST_PUSH(review->arena, &finding.limits, "This rests on the query and the schema alone.");
    rate(review, suspicion, cued, &finding);
    analysis_report(analysis, finding);
    return true;
}
