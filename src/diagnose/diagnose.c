#include "diagnose/diagnose.h"

#include "goal/goal.h"
#include "repair/repair.h"
#include "rules/rules.h"

/* Of the time that is left, when a goal has to be checked afterwards. */
static const double RULES_SHARE = 0.3;

typedef struct {
    Arena *arena;
    const DiagnoseRequest *request;
    Diagnosis *diagnosis;
    bool finished; /* every suspicion was tested */
    GoalAnswer goal;
} Examination;

static bool has_goal(const DiagnoseRequest *request) {
    return !request->quick && (request->reference || request->expected);
}

static void note_limit(const Examination *exam, const char *sentence) {
    LIST_PUSH(exam->arena, &exam->diagnosis->limits, sentence);
}

static void apply_rules(Examination *exam, Inquiry *inquiry) {
    Deadline whole = inquiry->setup.deadline;
    if (has_goal(exam->request) && whole.end)
        inquiry->setup.deadline =
            deadline_within(whole, deadline_seconds_left(whole) * RULES_SHARE);
    exam->finished = rules_apply(inquiry);
    inquiry->setup.deadline = whole;

    if (!exam->finished)
        note_limit(exam,
                   "Not every suspicion was tested: the time or the number of tests ran out.");
    if (!inquiry->syntax)
        note_limit(exam, arena_printf(exam->arena, "The rules could not read the query: %s.",
                                      inquiry->problem.message));
    else if (!inquiry->query)
        note_limit(exam, arena_printf(exam->arena, "The solver could not be used: %s.",
                                      inquiry->problem.message));
    exam->finished = exam->finished && inquiry->syntax;
}

static bool examine(Examination *exam, Inquiry *inquiry, Error *error) {
    const DiagnoseRequest *request = exam->request;
    apply_rules(exam, inquiry);
    Goal goal = {request->reference, request->expected, request->hints};
    if (has_goal(request) && !goal_check(inquiry, &goal, &exam->goal, error))
        return false;
    LIST_FOREACH (limit, exam->goal.limits)
        note_limit(exam, *limit);
    findings_sort(&inquiry->findings);
    /* A hint asks what was meant, and the goal has answered that. */
    FindingList *findings = &inquiry->findings;
    while (exam->goal.verdict == GOAL_MET && findings->count > 0 &&
           findings->items[findings->count - 1].severity == SEVERITY_HINT)
        findings->count--;
    return true;
}

/* What is wrong with the repaired query is reported after the errors, at its place in the user's.
 */
static bool examine_repair(Examination *exam, Inquiry *inquiry, const char *repaired,
                           Error *error) {
    g_autoptr(Inquiry) next = inquiry_reopen(inquiry, repaired);
    if (!examine(exam, next, error))
        return false;
    EditList edits = edits_between(exam->arena, inquiry->source->text, repaired);
    LIST_FOREACH (finding, next->findings) {
        finding->span = edits_trace_back(edits, finding->span);
        LIST_PUSH(exam->arena, &finding->limits,
                  "This was found once the query's errors were mended, and builds on that repair.");
        inquiry_report(inquiry, *finding);
    }
    return true;
}

/* What is too slow on the user's rows, as a forgotten join is, may show on a few generated ones. */
static bool examine_without_rows(Examination *exam, Inquiry *inquiry, Error *error) {
    InquirySetup setup = inquiry->setup;
    setup.schema = data_schema(inquiry->sandbox);
    setup.data = NULL;
    g_autoptr(Inquiry) bare = inquiry_open(exam->arena, &setup, error);
    if (!bare)
        return false;
    if (bare->runs)
        apply_rules(exam, bare);
    findings_sort(&bare->findings);
    LIST_FOREACH (finding, bare->findings)
        inquiry_report(inquiry, *finding);
    return true;
}

static bool examine_failure(Examination *exam, Inquiry *inquiry, Error *error) {
    if (deadline_cancelled(inquiry->setup.deadline)) {
        note_limit(exam, "The diagnosis was interrupted.");
        return true;
    }
    const char *repaired = repair_query(inquiry);
    if (inquiry->findings.count == 0)
        inquiry_report(inquiry, (Finding){.rule = "SQL-065",
                                          .span = {0, inquiry->source->length},
                                          .message = "The query does not run.",
                                          .evidence.summary =
                                              arena_strdup(exam->arena, inquiry->refusal.message)});
    if (repaired)
        return examine_repair(exam, inquiry, repaired, error);
    if (inquiry->refusal.kind == ERROR_SYSTEM && inquiry->has_rows && inquiry->syntax)
        return examine_without_rows(exam, inquiry, error);
    note_limit(exam, "Nothing else was checked, because the query does not run.");
    return true;
}

static const char *tally(Arena *arena, FindingList findings) {
    int counts[SEVERITY_HINT + 1] = {0};
    LIST_FOREACH (finding, findings)
        counts[finding->severity]++;
    TextList words = {0};
    for (Severity severity = SEVERITY_ERROR; severity <= SEVERITY_HINT; severity++)
        if (counts[severity] > 0)
            LIST_PUSH(arena, &words, counted(arena, counts[severity], severity_name(severity)));
    return text_list_join(arena, words, ", ");
}

static void conclude(const Examination *exam) {
    Arena *arena = exam->arena;
    Diagnosis *diagnosis = exam->diagnosis;
    FindingList findings = diagnosis->findings;
    if (findings.count > 0 && findings.items[0].severity != SEVERITY_HINT) {
        diagnosis->standing = STANDING_PROBLEMS;
        diagnosis->summary = arena_printf(arena, "Problems found: %s.", tally(arena, findings));
        if (exam->goal.verdict == GOAL_MET)
            note_limit(exam, arena_printf(arena, "%s agrees with %s.",
                                          diagnosis->runs ? "Even so, the query" : "The repair",
                                          exam->goal.against));
    } else if (exam->goal.verdict == GOAL_MET) {
        diagnosis->standing = STANDING_VERIFIED;
        diagnosis->against = exam->goal.against;
        diagnosis->summary = arena_printf(arena, "Verified against %s.", exam->goal.against);
    } else if (has_goal(exam->request) || !exam->finished) {
        diagnosis->standing = STANDING_UNDECIDED;
        diagnosis->summary =
            has_goal(exam->request)
                ? "Undecided: no problem was found, but the goal is not settled."
                : "Undecided: no problem was found, but not everything was checked.";
    } else {
        diagnosis->standing = STANDING_UNCHECKED;
        diagnosis->summary =
            findings.count == 0
                ? "No problem found. No goal was checked."
                : arena_printf(arena,
                               "No sure problem found, and %s to consider. No goal was checked.",
                               tally(arena, findings));
    }
}

static void present(const Examination *exam, const Inquiry *inquiry) {
    const DiagnoseRequest *request = exam->request;
    Diagnosis *diagnosis = exam->diagnosis;
    diagnosis->findings = inquiry->findings;
    diagnosis->runs = inquiry->runs;
    LIST_FOREACH (finding, diagnosis->findings) {
        if (request->knowledge && finding->rule)
            finding->citation = knowledge_find(request->knowledge, finding->rule);
        if (request->hints)
            finding->fix = finding->remedy = NULL;
    }
    if (inquiry->result)
        diagnosis->result =
            excerpt_of(exam->arena, "Your query returns", inquiry->result, NULL, COMPARE_BAG);
    if (inquiry->result && inquiry->cut_short && !request->quick) {
        int64_t total = inquiry_count(inquiry, inquiry->source->text);
        diagnosis->result.total = MAX(diagnosis->result.total, total);
    }
    if (request->hints && diagnosis->findings.count > 0)
        note_limit(exam, "The fixes are withheld, as asked.");
    if (request->goal && request->goal[0] && !has_goal(request))
        note_limit(exam, "A goal in words is not checked: it only helps to choose the hints.");
}

bool diagnose_run(Arena *arena, const DiagnoseRequest *request, Diagnosis *diagnosis,
                  Error *error) {
    *diagnosis = (Diagnosis){.query = request->query};
    InquirySetup setup = {.dialect = request->dialect,
                          .schema = request->schema ? request->schema : data_schema(request->data),
                          .query = request->query,
                          .data = request->data,
                          .goal = request->goal,
                          .deadline = request->deadline,
                          .seed = request->seed,
                          .quick = request->quick};
    g_autoptr(Inquiry) inquiry = inquiry_open(arena, &setup, error);
    Examination exam = {arena, request, diagnosis, .goal.verdict = GOAL_UNDECIDED};
    if (!inquiry || !(inquiry->runs ? examine : examine_failure)(&exam, inquiry, error))
        return false;
    present(&exam, inquiry);
    conclude(&exam);
    return true;
}

const char *standing_name(Standing standing) {
    static const char *const NAMES[] = {"problems", "verified", "unchecked", "undecided"};
    return NAMES[standing];
}

json_t *diagnosis_to_json(const Diagnosis *diagnosis) {
    return json_pack(
        "{s:s, s:s, s:s?, s:b, s:o, s:o, s:o}", "verdict", standing_name(diagnosis->standing),
        "summary", diagnosis->summary, "against", diagnosis->against, "runs", diagnosis->runs,
        "result", excerpt_to_json(&diagnosis->result), "findings",
        findings_to_json(diagnosis->findings), "limits", text_list_to_json(diagnosis->limits));
}
