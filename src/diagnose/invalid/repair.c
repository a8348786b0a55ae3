/* From the outcome of the search to findings in the user's own text. */
#include "diagnose/invalid/repair.h"

#include "diagnose/invalid/search.h"
#include "diagnose/invalid/tokens.h"
#include "sql/syntax/parse.h"

/* For each proof that two repairs agree. Without one, the user is shown both. */
static const double TIE_SECONDS = 0.3;

typedef struct {
    Analysis *analysis;
    const RepairGuide *guide; /* or NULL */
    const char *fix;          /* or NULL */
    Evidence evidence;        /* what all the findings share */
    int first;                /* the first finding that is ours */
} Report;

static const char *keep(const Report *report, const char *text) {
    return text ? arena_strdup(report->analysis->arena, text) : NULL;
}

static const char *evidence_summary(const Report *report, const Draft *draft) {
    Arena *arena = report->analysis->arena;
    const char *message = draft->symptom.message;
    if (data_is_on_engine(report->analysis->sandbox) && !draft->symptom.is_ours)
        return arena_printf(arena,
                            draft->parent ? _("With other errors out of the way, %s says: %s")
                                          : _("%s says: %s"),
                            draft->dialect->title, message);
    return arena_printf(arena,
                        draft->parent ? _("With other errors out of the way, the check says: %s")
                                      : _("The check says: %s"),
                        message);
}

static const char *what_was_verified(const Report *report) {
    const Analysis *analysis = report->analysis;
    if (!data_is_on_engine(analysis->sandbox) ||
        !(analysis->has_rows || dialect_has(analysis->dialect, IS_EMBEDDED)))
        return arena_printf(
            analysis->arena,
            _("The fix was checked by sqlattest's own reading of %s, not on a server."),
            analysis->dialect->title);
    return analysis->has_rows
               ? _("The fix runs on your data. That does not show that it answers your question.")
               : _("The fix runs on empty tables. That does not show that it answers your "
                   "question.");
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
        if (g_strcmp0(earlier->message, finding.message) != 0 ||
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
              report->fix
                  ? what_was_verified(report)
                  : _("No repaired query is offered, since not all that was meant is clear."));
    analysis_report(analysis, finding);
}

/* The draft on the way to `draft` that has had so many repairs. */
static const Draft *ancestor(const Draft *draft, int depth) {
    while (draft->parent && draft->depth > depth)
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
        repair.remedy = SAY(step, _("It is unclear what was meant. %s"),
                            text_list_join(step->arena, remedies, _(" Or: ")));
    }
    return repair;
}

static void report_steps(Report *report, const Draft *draft, DraftList rivals) {
    if (!draft->parent)
        return;
    report_steps(report, draft->parent, rivals);
    Repair repair = with_alternatives(draft, rivals);
    report_repair(report, draft->parent, &repair);
}

/* When no strategy has anything to say, there is still the engine's word and place. */
static Repair describe_plainly(const Draft *draft) {
    bool is_syntax = draft->symptom.code == ERROR_SYNTAX;
    const char *rule = draft->symptom.code == ERROR_TYPE_CLASH ? "SQL-052"
                       : dialect_has(draft->dialect, IS_EMBEDDED) || draft->symptom.is_ours
                           ? "SQL-065"
                           : "SQL-123";
    Repair repair = {is_syntax ? "SQL-004" : rule, tokens_span(draft, 0, draft->tokens.count - 1),
                     .message = SAY(draft, _("The query fails: %s."), draft->symptom.message)};
    if (draft->lexing.kind && draft->symptom.code != ERROR_SYSTEM) {
        repair.span = draft->lexing.span;
        repair.message =
            SAY(draft, _("The query cannot be read from here: %s."), draft->lexing.message);
    } else if (is_syntax && draft->blamed > 0 && sees_end(draft, draft->blamed)) {
        repair.span = token_at(draft, draft->blamed - 1)->span;
        repair.message =
            SAY(draft, _("The query ends too soon, after `%s`."), draft_quote(draft, repair.span));
    } else if (draft->blamed < 0) {
        for (int at = draft->tokens.count - 1; *draft->symptom.name && at >= 0; at--)
            if (sees(draft, at, draft->symptom.name))
                repair.span = token_at(draft, at)->span;
    } else {
        repair.span = token_at(draft, draft->blamed)->span;
        /* If it parses, the dialect's own rule says more. */
        if (is_syntax && (!draft->syntax || dialect_has(draft->dialect, IS_EMBEDDED))) {
            repair.message =
                SAY(draft, _("`%s` cannot stand here."), draft_quote(draft, repair.span));
            repair.cause =
                _("The statement makes sense up to this point, so the mistake is here or "
                  "just before. It is unclear what was meant.");
        }
    }
    return repair;
}

/* The fault that no repair gets past. */
static Repair describe_stuck(const Draft *draft) {
    const Repair *told = LIST_FIND(
        repair, draft->offers,
        repair->edits.count == 0 || (repair->placeholder && draft->symptom.code != ERROR_SYNTAX));
    return told ? *told : describe_plainly(draft);
}

static void report_stuck(Report *report, const Draft *draft) {
    report_steps(report, draft, (DraftList){0});
    Repair fault = describe_stuck(draft);
    report_repair(report, draft, &fault);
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

static void adopt_fix(Report *report, const char *sql) {
    Analysis *analysis = report->analysis;
    report->fix = keep(report, sql);
    Result result = {0};
    if (analysis_ask(analysis, report->fix, &result) && result.width > 0) {
        report->evidence.ground = GROUND_USER_DATA;
        report->evidence.after =
            excerpt_of(analysis->arena, _("The fix returns"), &result, NULL, COMPARE_BAG);
    }
}

/* Of the drafts that tie, the one that reads most like the guide; with none, the first. */
static const Draft *choose_repaired(const RepairGuide *guide, DraftList repaired) {
    const Draft *best = repaired.items[0];
    LIST_FOREACH (draft, repaired)
        if (guide && !draft_has_placeholder(*draft) &&
            guide->unlikeness(guide->context, (*draft)->source->text) <
                guide->unlikeness(guide->context, best->source->text))
            best = *draft;
    return best;
}

static const char *describe_replacement(const Draft *draft, const Edit *edit) {
    enum { QUOTED_BYTES = 80 };
    const char *old = edit_quote(draft->arena, draft_text(draft, edit->span), QUOTED_BYTES);
    const char *new = edit_quote(draft->arena, edit->text, QUOTED_BYTES);
    if (*old && *new)
        return SAY(draft, _("Write `%s` in place of `%s`."), new, old);
    return *new ? SAY(draft, _("Add `%s`."), new) : SAY(draft, _("Remove `%s`."), old);
}

/* The fault itself comes first. Each edit that is not at its place, or its name, mends another. */
static void report_replacements(Report *report, const Draft *draft, Repair fault, EditList edits) {
    const Edit *mending =
        LIST_FIND(edit, edits, spans_overlap(edit->span, fault.span)) ?: edits.items;
    fault.remedy = describe_replacement(draft, mending);
    fault.caveat =
        _("The text does not show what was meant here, so the fix follows the reference.");
    report_repair(report, draft, &fault);
    LIST_FOREACH (edit, edits) {
        const char *remedy = describe_replacement(draft, edit);
        Span span = edit->span;
        span.start = MIN(span.end, token_at(draft, token_after(draft, span.start))->span.start);
        if (!names_equal(remedy, fault.remedy))
            report_repair(
                report, draft,
                &(Repair){"SQL-004", span,
                          .message = span_is_empty(edit->span)
                                         ? _("A clause is missing here.")
                                         : _("This clause keeps the query from running too."),
                          .remedy = remedy, .caveat = fault.caveat});
    }
}

/* Whether the last repair only led to a fault in its own place, or in the very next token. */
static bool is_futile(const Draft *draft) {
    Span fault = draft_trace_back(draft, describe_stuck(draft).span);
    Span repaired = draft->repair->span;
    repaired.end = token_at(draft->parent, token_after(draft->parent, repaired.end))->span.end;
    return draft->symptom.code == ERROR_SYNTAX && spans_overlap(fault, repaired);
}

/* The guide takes over where the repairs that are more than guesses end. */
static bool report_guided(Report *report, const Draft *draft) {
    for (const Draft *step = draft; step->parent; step = step->parent)
        if (step->repair->placeholder || step->repair->cost >= COST_FAIR)
            draft = step->parent;
    while (draft->parent && is_futile(draft))
        draft = draft->parent;
    ErrorCode code = draft->symptom.code;
    if (code == ERROR_SYSTEM)
        return false;
    Repair fault = describe_stuck(draft);
    bool is_name = code == ERROR_NO_COLUMN || code == ERROR_NO_TABLE;
    EditList edits = report->guide->replace(report->guide->context, draft->arena, draft->source,
                                            is_name ? fault.span : (Span){0});
    if (edits.count == 0)
        return false;
    adopt_fix(report, edits_apply(draft->arena, draft->source, edits));
    report_steps(report, draft, (DraftList){0});
    report_replacements(report, draft, fault, edits);
    return true;
}

static void report_repaired(Report *report, DraftList repaired) {
    const Draft *first = repaired.items[0];
    if (!draft_has_placeholder(first) && (report->guide || all_agree(report->analysis, repaired))) {
        const Draft *best = choose_repaired(report->guide, repaired);
        adopt_fix(report, best->source->text);
        report_steps(report, best, (DraftList){0});
    } else if (!report->guide || !report_guided(report, first)) {
        report_steps(report, first, repaired);
    }
}

static int compare_places(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const Finding *)a)->span.start - ((const Finding *)b)->span.start;
}

const char *repair_query(Analysis *analysis, const RepairGuide *guide) {
    if (analysis->runs)
        return NULL;
    g_autoptr(Arena) arena = arena_new();
    Report report = {analysis, guide, .first = analysis->findings.count};
    RepairOutcome outcome = repairs_search(arena, analysis);
    if (outcome.repaired.count > 0)
        report_repaired(&report, outcome.repaired);
    else if (!guide || !report_guided(&report, outcome.stuck))
        report_stuck(&report, outcome.stuck);

    /* All are certain, so they go in the order of the text. */
    Finding *ours = analysis->findings.items + report.first;
    int count = analysis->findings.count - report.first;
    g_qsort_with_data(ours, count, sizeof *ours, compare_places, NULL);
    for (int i = 0; i < count; i++)
        ours[i].likelihood = 100;
    return report.fix;
}
