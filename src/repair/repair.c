/* From the outcome of the search to findings in the user's own text. */
#include "repair/repair.h"

#include "repair/search.h"
#include "repair/tokens.h"

#include <string.h>

static const double TIE_SECONDS = 0.3;

typedef struct {
    Inquiry *inquiry;
    const char *fix;   /* or NULL */
    Evidence evidence; /* what all the findings share */
    int first;         /* the first finding that is ours */
} Report;

static const char *keep(const Report *report, const char *text) {
    return text ? arena_strdup(report->inquiry->arena, text) : NULL;
}

static const char *evidence_summary(const Report *report, const Draft *draft) {
    const char *speaker = draft->shop->dialect->id == SQLITE ? "SQLite says" : "the check says";
    char *summary = arena_printf(report->inquiry->arena, "%s%s: %s",
                                 draft->parent ? "With other errors out of the way, " : "", speaker,
                                 draft->symptom.message);
    summary[0] = g_ascii_toupper(summary[0]);
    return summary;
}

static const char *what_was_verified(const Report *report) {
    const Inquiry *inquiry = report->inquiry;
    if (inquiry->dialect->id != SQLITE)
        return arena_printf(
            inquiry->arena,
            "The fix was checked by sqlattest's own reading of %s, not on a server.",
            inquiry->dialect->title);
    return inquiry->has_rows
               ? "The fix runs on your data. That does not show that it answers your question."
               : "The fix runs on empty tables. That does not show that it answers your question.";
}

/* `mend` was offered for `draft`. A mistake that is repeated is reported where it first is. */
static void report_mend(Report *report, const Draft *draft, const Mend *mend) {
    Inquiry *inquiry = report->inquiry;
    Finding finding = {.rule = mend->rule,
                       .severity = SEVERITY_ERROR,
                       .span = mend->span,
                       .message = keep(report, mend->message),
                       .cause = keep(report, mend->cause),
                       .evidence = report->evidence,
                       .fix = report->fix,
                       .remedy = keep(report, mend->remedy)};
    for (const Draft *step = draft; step->parent; step = step->parent)
        finding.span = draft_trace_back(step, finding.span);
    for (int i = report->first; i < inquiry->findings.count; i++) {
        Finding *earlier = &inquiry->findings.items[i];
        if (strcmp(earlier->message, finding.message) != 0 ||
            strcmp(earlier->fragment, inquiry_text(inquiry, finding.span)) != 0)
            continue;
        if (finding.span.start < earlier->span.start)
            earlier->span = finding.span;
        return;
    }
    finding.evidence.summary = evidence_summary(report, draft);
    if (mend->caveat)
        LIST_PUSH(inquiry->arena, &finding.limits, keep(report, mend->caveat));
    LIST_PUSH(inquiry->arena, &finding.limits,
              report->fix ? what_was_verified(report)
                          : "No repaired query is offered, since not all that was meant is clear.");
    inquiry_report(inquiry, finding);
}

/* The draft on the way to `draft` that has had so many mends. */
static const Draft *ancestor(const Draft *draft, int depth) {
    while (draft->depth > depth)
        draft = draft->parent;
    return draft;
}

/* The mend that made `step`, with those that the rivals chose in its place. */
static Mend with_alternatives(const Draft *step, DraftList rivals) {
    Mend mend = *step->mend;
    TextList remedies = {0};
    LIST_PUSH(step->arena, &remedies, mend.remedy);
    LIST_FOREACH (rival, rivals) {
        const Draft *other = ancestor(*rival, step->depth);
        if (mend.remedy && other->parent == step->parent && other->mend->remedy &&
            !text_list_has(remedies, other->mend->remedy))
            LIST_PUSH(step->arena, &remedies, other->mend->remedy);
    }
    if (remedies.count > 1) {
        mend.remedy = SAY(step, "It is unclear what was meant. %s",
                          text_list_join(step->arena, remedies, " Or: "));
    }
    return mend;
}

static void report_steps(Report *report, const Draft *draft, DraftList rivals) {
    for (int depth = 1; depth <= draft->depth; depth++) {
        const Draft *step = ancestor(draft, depth);
        Mend mend = with_alternatives(step, rivals);
        report_mend(report, step->parent, &mend);
    }
}

/* When no mender has anything to say, there is still the engine's word and place. */
static Mend plain_complaint(const Draft *draft) {
    bool is_syntax = draft->symptom.kind == SYMPTOM_SYNTAX;
    const char *rule = draft->symptom.kind == SYMPTOM_TYPES ? "SQL-052" : "SQL-065";
    Mend mend = {is_syntax ? "SQL-004" : rule, tokens_span(draft, 0, draft->tokens.count - 1),
                 .message = SAY(draft, "The query fails: %s.", draft->symptom.message)};
    if (draft->lexing.kind && draft->symptom.kind != SYMPTOM_LIMIT) {
        mend.span = draft->lexing.span;
        mend.message = SAY(draft, "The query cannot be read from here: %s.", draft->lexing.message);
    } else if (is_syntax && draft->blamed > 0 && sees_end(draft, draft->blamed)) {
        mend.span = token_at(draft, draft->blamed - 1)->span;
        mend.message =
            SAY(draft, "The query ends too soon, after `%s`.", draft_quote(draft, mend.span));
    } else if (draft->blamed < 0) {
        for (int at = draft->tokens.count - 1; *draft->symptom.name && at >= 0; at--)
            if (sees(draft, at, draft->symptom.name))
                mend.span = token_at(draft, at)->span;
    } else {
        mend.span = token_at(draft, draft->blamed)->span;
        if (is_syntax) {
            mend.message = SAY(draft, "`%s` cannot stand here.", draft_quote(draft, mend.span));
            mend.cause = "The statement makes sense up to this point, so the mistake is here or "
                         "just before. It is unclear what was meant.";
        }
    }
    return mend;
}

static void report_stuck(Report *report, const Draft *draft) {
    report_steps(report, draft, (DraftList){0});
    LIST_FOREACH (mend, draft->offers) {
        if (mend->edits.count == 0 || (mend->stand_in && draft->symptom.kind != SYMPTOM_SYNTAX)) {
            report_mend(report, draft, mend);
            return;
        }
    }
    Mend plain = plain_complaint(draft);
    report_mend(report, draft, &plain);
}

/* Repairs that tie leave no doubt if they are proved to mean the same. */
static bool all_agree(const Inquiry *inquiry, DraftList repaired) {
    ContrastOptions options = {.comparison = COMPARE_LIST,
                               .effort = EFFORT_PROOF,
                               .seconds = TIE_SECONDS,
                               .sql = repaired.items[0]->source->text};
    for (int i = 1; i < repaired.count; i++)
        if (inquiry_contrast(inquiry, repaired.items[i]->source->text, options).kind !=
            CONTRAST_SAME)
            return false;
    return true;
}

static void report_repaired(Report *report, DraftList repaired) {
    Inquiry *inquiry = report->inquiry;
    const Draft *best = repaired.items[0];
    bool sound = !draft_has_stand_in(best);
    if (!sound || !all_agree(inquiry, repaired)) {
        report_steps(report, best, repaired);
        return;
    }
    report->fix = keep(report, best->source->text);
    Result result = {0};
    if (inquiry_ask(inquiry, report->fix, &result)) {
        report->evidence.ground = GROUND_USER_DATA;
        report->evidence.after =
            excerpt_of(inquiry->arena, "The fix returns", &result, NULL, COMPARE_BAG);
    }
    report_steps(report, best, (DraftList){0});
}

static int compare_places(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const Finding *)a)->span.start - ((const Finding *)b)->span.start;
}

const char *repair_query(Inquiry *inquiry) {
    if (inquiry->runs)
        return NULL;
    g_autoptr(Arena) arena = arena_new();
    Workshop shop = {arena, inquiry, inquiry->dialect,
                     schema_load(arena, inquiry->dialect, inquiry->setup.schema, &(Error){0})};
    Repairs outcome = repairs_search(&shop);
    Report report = {inquiry, .first = inquiry->findings.count};
    if (outcome.repaired.count > 0)
        report_repaired(&report, outcome.repaired);
    else
        report_stuck(&report, outcome.stuck);

    /* All are certain, so they go in the order of the text. */
    Finding *ours = inquiry->findings.items + report.first;
    int count = inquiry->findings.count - report.first;
    g_qsort_with_data(ours, count, sizeof *ours, compare_places, NULL);
    for (int i = 0; i < count; i++)
        ours[i].likelihood = 100;
    return report.fix;
}
