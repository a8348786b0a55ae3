/* From the outcome of the search to findings in the user's own text. */
#include "diagnose/invalid/repair.h"

#include "diagnose/invalid/search.h"
#include "diagnose/invalid/tokens.h"

/* For each proof that two repairs agree. Without one, the user is shown both. */
static const double TIE_SECONDS = 0.3;

typedef struct {
    Analysis *analysis;
    const char *fix;   /* or NULL */
    Evidence evidence; /* what all the findings share */
    int first;         /* the first finding that is ours */
} Report;

static const char *keep(const Report *report, const char *text) {
    return text ? arena_strdup(report->analysis->arena, text) : NULL;
}

static const char *evidence_summary(const Report *report, const Draft *draft) {
    const char *speaker =
        dialect_has(draft->dialect, IS_EMBEDDED) ? draft->dialect->title : "the check";
    char *summary = arena_printf(report->analysis->arena, "%s%s says: %s",
                                 draft->parent ? "With other errors out of the way, " : "", speaker,
                                 draft->symptom.message);
    summary[0] = g_ascii_toupper(summary[0]);
    return summary;
}

static const char *what_was_verified(const Report *report) {
    const Analysis *analysis = report->analysis;
    if (!dialect_has(analysis->dialect, IS_EMBEDDED))
        return arena_printf(
            analysis->arena,
            "The fix was checked by sqlattest's own reading of %s, not on a server.",
            analysis->dialect->title);
    return analysis->has_rows
               ? "The fix runs on your data. That does not show that it answers your question."
               : "The fix runs on empty tables. That does not show that it answers your question.";
}

/* `repair` was offered for `draft`. A mistake that is repeated is reported where it first is. */
static void report_repair(Report *report, const Draft *draft, const Repair *repair) {
    Analysis *analysis = report->analysis;
    Finding finding = {.rule = repair->rule,
                       .severity = SEVERITY_ERROR,
                       .span = repair->span,
                       .message = keep(report, repair->message),
                       .cause = keep(report, repair->cause),
                       .evidence = report->evidence,
                       .fix = report->fix,
                       .remedy = keep(report, repair->remedy)};
    for (const Draft *step = draft; step->parent; step = step->parent)
        finding.span = draft_trace_back(step, finding.span);
    for (int i = report->first; i < analysis->findings.count; i++) {
        Finding *earlier = &analysis->findings.items[i];
        if (strcmp(earlier->message, finding.message) != 0 ||
            strcmp(earlier->fragment, analysis_text(analysis, finding.span)) != 0)
            continue;
        if (finding.span.start < earlier->span.start)
            earlier->span = finding.span;
        return;
    }
    finding.evidence.summary = evidence_summary(report, draft);
    if (repair->caveat)
        LIST_PUSH(analysis->arena, &finding.limits, keep(report, repair->caveat));
    LIST_PUSH(analysis->arena, &finding.limits,
              report->fix ? what_was_verified(report)
                          : "No repaired query is offered, since not all that was meant is clear.");
    analysis_report(analysis, finding);
}

/* The draft on the way to `draft` that has had so many repairs. */
static const Draft *ancestor(const Draft *draft, int depth) {
    while (draft->depth > depth)
        draft = draft->parent;
    return draft;
}

/* The repair that made `step`, with those that the rivals chose in its place. */
static Repair with_alternatives(const Draft *step, DraftList rivals) {
    Repair repair = *step->repair;
    TextList remedies = {0};
    LIST_PUSH(step->arena, &remedies, repair.remedy);
    LIST_FOREACH (rival, rivals) {
        const Draft *other = ancestor(*rival, step->depth);
        if (repair.remedy && other->parent == step->parent && other->repair->remedy)
            text_list_add(step->arena, &remedies, other->repair->remedy);
    }
    if (remedies.count > 1) {
        repair.remedy = SAY(step, "It is unclear what was meant. %s",
                            text_list_join(step->arena, remedies, " Or: "));
    }
    return repair;
}

static void report_steps(Report *report, const Draft *draft, DraftList rivals) {
    for (int depth = 1; depth <= draft->depth; depth++) {
        const Draft *step = ancestor(draft, depth);
        Repair repair = with_alternatives(step, rivals);
        report_repair(report, step->parent, &repair);
    }
}

/* When no strategy has anything to say, there is still the engine's word and place. */
static Repair describe_plainly(const Draft *draft) {
    bool is_syntax = draft->symptom.code == ERROR_SYNTAX;
    const char *rule = draft->symptom.code == ERROR_TYPE_CLASH ? "SQL-052" : "SQL-065";
    Repair repair = {is_syntax ? "SQL-004" : rule, tokens_span(draft, 0, draft->tokens.count - 1),
                     .message = SAY(draft, "The query fails: %s.", draft->symptom.message)};
    if (draft->lexing.kind && draft->symptom.code != ERROR_SYSTEM) {
        repair.span = draft->lexing.span;
        repair.message =
            SAY(draft, "The query cannot be read from here: %s.", draft->lexing.message);
    } else if (is_syntax && draft->blamed > 0 && sees_end(draft, draft->blamed)) {
        repair.span = token_at(draft, draft->blamed - 1)->span;
        repair.message =
            SAY(draft, "The query ends too soon, after `%s`.", draft_quote(draft, repair.span));
    } else if (draft->blamed < 0) {
        for (int at = draft->tokens.count - 1; *draft->symptom.name && at >= 0; at--)
            if (sees(draft, at, draft->symptom.name))
                repair.span = token_at(draft, at)->span;
    } else {
        repair.span = token_at(draft, draft->blamed)->span;
        /* If it parses, the dialect's own rule says more. */
        if (is_syntax && (!draft->syntax || dialect_has(draft->dialect, IS_EMBEDDED))) {
            repair.message = SAY(draft, "`%s` cannot stand here.", draft_quote(draft, repair.span));
            repair.cause = "The statement makes sense up to this point, so the mistake is here or "
                           "just before. It is unclear what was meant.";
        }
    }
    return repair;
}

static void report_stuck(Report *report, const Draft *draft) {
    report_steps(report, draft, (DraftList){0});
    LIST_FOREACH (repair, draft->offers) {
        if (repair->edits.count == 0 ||
            (repair->placeholder && draft->symptom.code != ERROR_SYNTAX)) {
            report_repair(report, draft, repair);
            return;
        }
    }
    Repair plain = describe_plainly(draft);
    report_repair(report, draft, &plain);
}

/* Repairs that tie leave no doubt if they are proved to mean the same. */
static bool all_agree(const Analysis *analysis, DraftList repaired) {
    ContrastOptions options = {.comparison = COMPARE_LIST,
                               .effort = EFFORT_PROOF,
                               .seconds = TIE_SECONDS,
                               .sql = repaired.items[0]->source->text};
    for (int i = 1; i < repaired.count; i++)
        if (analysis_contrast(analysis, repaired.items[i]->source->text, options).kind !=
            CONTRAST_SAME)
            return false;
    return true;
}

static void report_repaired(Report *report, DraftList repaired) {
    Analysis *analysis = report->analysis;
    const Draft *best = repaired.items[0];
    bool sound = !draft_has_placeholder(best);
    if (!sound || !all_agree(analysis, repaired)) {
        report_steps(report, best, repaired);
        return;
    }
    report->fix = keep(report, best->source->text);
    Result result = {0};
    if (analysis_ask(analysis, report->fix, &result)) {
        report->evidence.ground = GROUND_USER_DATA;
        report->evidence.after =
            excerpt_of(analysis->arena, "The fix returns", &result, NULL, COMPARE_BAG);
    }
    report_steps(report, best, (DraftList){0});
}

static int compare_places(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const Finding *)a)->span.start - ((const Finding *)b)->span.start;
}

const char *repair_query(Analysis *analysis) {
    if (analysis->runs)
        return NULL;
    g_autoptr(Arena) arena = arena_new();
    RepairOutcome outcome = repairs_search(arena, analysis);
    Report report = {analysis, .first = analysis->findings.count};
    if (outcome.repaired.count > 0)
        report_repaired(&report, outcome.repaired);
    else
        report_stuck(&report, outcome.stuck);

    /* All are certain, so they go in the order of the text. */
    Finding *ours = analysis->findings.items + report.first;
    int count = analysis->findings.count - report.first;
    g_qsort_with_data(ours, count, sizeof *ours, compare_places, NULL);
    for (int i = 0; i < count; i++)
        ours[i].likelihood = 100;
    return report.fix;
}
