#include "diagnose/diagnose.h"

#include "base/language.h"
#include "diagnose/dataset/scan.h"
#include "diagnose/dataset/selection.h"
#include "diagnose/findings/changes.h"
#include "diagnose/invalid/repair.h"
#include "diagnose/reference/guide.h"
#include "diagnose/rules/rules.h"
#include "diagnose/trace/trace.h"

const char GOAL_NOT_CHECKED[] =
    N_("A goal in words is not checked: it only helps to choose the hints.");

const char EMPTY_RESULT_RULE[] = "SQL-161";

/* Of the time that is left, to find where the rows of an empty result went. */
static const double EMPTINESS_SHARE = 0.5;

/* Of the time that is left, when a goal has to be checked afterwards. */
static const double RULES_SHARE = 0.3;

typedef struct {
    Arena *arena;
    const DiagnoseRequest *request;
    Diagnosis *diagnosis;
    bool finished;   /* every suspicion was tested */
    bool skips_rows; /* the user's, on which it could not be run */
    GoalAnswer goal;
} Job;

static bool has_goal(const DiagnoseRequest *request) {
    return !request->quick && (request->reference || request->expected);
}

static void note_limit(const Job *job, const char *sentence) {
    LIST_PUSH(job->arena, &job->diagnosis->limits, sentence);
}

static void apply_rules(Job *job, Analysis *analysis) {
    Deadline whole = analysis->setup.deadline;
    if (has_goal(job->request))
        analysis->setup.deadline = analysis_share(analysis, RULES_SHARE);
    job->finished = rules_apply(analysis);
    analysis->setup.deadline = whole;

    if (!job->finished)
        note_limit(job,
                   _("Not every suspicion was tested: the time or the number of tests ran out."));
    if (!analysis->syntax)
        note_limit(job, arena_printf(job->arena, _("The rules could not read the query: %s."),
                                     analysis->problem.message));
    else if (!analysis->query)
        note_limit(job, arena_printf(job->arena, _("The solver could not be used: %s."),
                                     analysis->problem.message));
    job->finished = job->finished && analysis->syntax;
}

static bool check(Job *job, Analysis *analysis, Error *error) {
    const DiagnoseRequest *request = job->request;
    apply_rules(job, analysis);
    /* Expected rows say nothing of a query that could not be run on theirs. */
    Goal goal = {request->reference, job->skips_rows ? NULL : request->expected, request->hints};
    if (goal.hints && goal.reference &&
        sql_asks_about_engine(job->arena, analysis->source->text, analysis->setup.schema->text,
                              goal.reference->text)) {
        note_limit(job, _("The query asks the engine about itself, so it was not compared with the "
                          "reference."));
        goal.reference = NULL;
    }
    if (has_goal(request) && (goal.reference || goal.expected) &&
        !goal_check(analysis, &goal, &job->goal, error))
        return false;
    LIST_APPEND(job->arena, &job->diagnosis->limits, job->goal.limits);
    findings_sort(&analysis->findings);
    /* A hint asks what was meant, and the goal has answered that. */
    FindingList *findings = &analysis->findings;
    while (job->goal.verdict == GOAL_MET && findings->count > 0 &&
           findings->items[findings->count - 1].severity == SEVERITY_HINT)
        findings->count--;
    return true;
}

/* A repair may have moved the text, which edits do not show. */
static Span trace_finding(const Analysis *analysis, EditList edits, const Finding *finding) {
    Span span = edits_trace_back(edits, finding->span);
    const char *text = analysis->source->text;
    const char *found = strstr(text, finding->fragment);
    if (!found || found != g_strrstr(text, finding->fragment))
        return span;
    Span only = {(int)(found - text), (int)(found - text + strlen(finding->fragment))};
    return only.end - only.start > 2 * (span.end - span.start) ? only : span;
}

/* A query that only runs is not the one to copy, if there is one that meets the goal. */
static void share_goal_fix(Arena *arena, FindingList errors, FindingList later) {
    const Finding *miss =
        LIST_FIND(finding, later, finding->severity == SEVERITY_ERROR && finding->fix);
    for (int i = 0; miss && i < errors.count; i++) {
        Finding *error = &errors.items[i];
        error->fix = miss->fix;
        error->evidence = (Evidence){.summary = error->evidence.summary};
        LIST_PUSH(arena, &error->limits, _("The fix also makes the changes that the goal needs."));
    }
}

/* The repaired query's findings come after the errors, at their places in the user's text. */
static bool check_repair(Job *job, Analysis *analysis, const char *repaired, Error *error) {
    g_autoptr(Analysis) next = analysis_reopen(analysis, repaired);
    if (!check(job, next, error))
        return false;
    share_goal_fix(job->arena, analysis->findings, next->findings);
    EditList edits = edits_between(job->arena, analysis->source->text, repaired);
    LIST_FOREACH (finding, next->findings) {
        finding->span = trace_finding(analysis, edits, finding);
        LIST_PUSH(
            job->arena, &finding->limits,
            _("This was found once the query's errors were mended, and builds on that repair."));
        analysis_report(analysis, *finding);
    }
    return true;
}

static bool check_failure(Job *job, Analysis *analysis, Error *error) {
    if (deadline_cancelled(analysis->setup.deadline)) {
        note_limit(job, _("The diagnosis was interrupted."));
        return true;
    }
    const DiagnoseRequest *request = job->request;
    Goal goal = {request->reference, request->expected, request->hints};
    const char *repaired =
        repair_query(analysis, has_goal(request) ? goal_guide(analysis, &goal) : NULL);
    if (analysis->findings.count == 0)
        analysis_report(analysis, (Finding){.rule = "SQL-065",
                                            .span = {0, analysis->source->length},
                                            .message = _("The query does not run."),
                                            .evidence.summary = arena_strdup(
                                                job->arena, analysis->refusal.message)});
    if (repaired)
        return check_repair(job, analysis, repaired, error);

    note_limit(job, _("Nothing else was checked, because the query does not run."));
    return true;
}

/* What is too slow on the user's rows, as a forgotten join is, may show on a few generated ones. */
static bool check_without_rows(Job *job, Analysis *analysis, Error *error) {
    AnalysisSetup setup = analysis->setup;
    setup.schema = data_schema(analysis->sandbox);
    setup.data = NULL;
    job->skips_rows = true;
    g_autoptr(Analysis) bare = analysis_open(job->arena, &setup, error);
    if (!bare || !(bare->runs ? check : check_failure)(job, bare, error))
        return false;
    analysis->runs = bare->runs;
    analysis->findings = bare->findings;
    return true;
}

static void note_untried(Job *job, const Analysis *analysis) {
    bool is_about_rows = data_has_rows(analysis->sandbox);
    if (analysis->untried && analysis->runs)
        note_limit(job, arena_printf(job->arena,
                                     is_about_rows ? _("It could not be run on your data: %s.")
                                                   : _("No engine could check it: %s."),
                                     analysis->untried));
    else if (is_about_rows && !analysis->has_rows)
        note_limit(job, _("It was not run on your data, since its parameters have no values."));
    if (analysis->is_slow && analysis->runs &&
        LIST_ANY(token, analysis->tokens, token_is(token, "RECURSIVE")))
        note_limit(job, _("A recursion does not end if your rows form a cycle."));
    bool is_partial =
        analysis->result && analysis->cut_short && analysis->total < 0 && !job->request->quick;
    if (is_partial)
        note_limit(
            job,
            _("Only the first rows were computed in time, and a later one may raise an error."));
    job->finished = job->finished && !analysis->untried && !is_partial;
}

/* A goal, or a finding about that place, says more than a hint could. */
static void explain_emptiness(const Job *job, Analysis *analysis) {
    Arena *arena = job->arena;
    if (job->request->quick || analysis->writes || !analysis->result ||
        analysis->result->rows.count > 0)
        return;
    TraceSetup setup = {analysis->sandbox, analysis->source,
                        .deadline = analysis_share(analysis, EMPTINESS_SHARE)};
    const WhyNot *loss = trace_why_empty(arena, &setup);
    if (!loss)
        return;
    const char *sentence = job->diagnosis->emptied = arena_printf(
        arena,
        loss->verdict == WHY_NOT_ABSENT ? _("The result is empty, because `%s` has no rows.")
                                        : _("The result is empty, because no row gets past `%s`."),
        analysis_quote(analysis, loss->span));
    if (job->goal.verdict != GOAL_UNDECIDED ||
        LIST_ANY(finding, analysis->findings, span_overlaps(finding->span, loss->span)))
        return;
    Finding hint = {EMPTY_RESULT_RULE, SEVERITY_HINT, .span = loss->span,
                    .message = sentences_join(
                        arena, (TextList){(const char *[]){sentence, _("Is that meant?")}, 2}),
                    .evidence.ground = GROUND_USER_DATA};
    if (loss->sample.rows.count > 0)
        hint.evidence.before = excerpt_of(arena, _("Some of the rows that get that far"),
                                          &loss->sample, NULL, COMPARE_BAG);
    analysis_report(analysis, hint);
}

static bool examine(Job *job, Analysis *analysis, Error *error) {
    bool is_done = !analysis->runs ? check_failure(job, analysis, error)
                   : analysis->untried && analysis->has_rows
                       ? check_without_rows(job, analysis, error)
                       : check(job, analysis, error);
    note_untried(job, analysis);
    if (is_done)
        explain_emptiness(job, analysis);
    return is_done;
}

static const char *tally(Arena *arena, FindingList findings) {
    int counts[SEVERITY_HINT + 1] = {0};
    LIST_FOREACH (finding, findings)
        counts[finding->severity]++;
    TextList words = {0};
    const char *const all[] = {
        count_of(arena, counts[SEVERITY_ERROR], "%s error", "%s errors"),
        count_of(arena, counts[SEVERITY_WARNING], "%s warning", "%s warnings"),
        count_of(arena, counts[SEVERITY_HINT], "%s hint", "%s hints")};
    for (Severity severity = SEVERITY_ERROR; severity <= SEVERITY_HINT; severity++)
        if (counts[severity] > 0)
            LIST_PUSH(arena, &words, all[severity]);
    return text_list_join(arena, words, _(", "));
}

static void conclude(const Job *job) {
    Arena *arena = job->arena;
    Diagnosis *diagnosis = job->diagnosis;
    FindingList findings = diagnosis->findings;
    if (findings.count > 0 && findings.items[0].severity != SEVERITY_HINT) {
        diagnosis->standing = STANDING_PROBLEMS;
        diagnosis->summary = arena_printf(arena, _("Problems found: %s."), tally(arena, findings));
        if (job->goal.verdict == GOAL_MET)
            note_limit(job, arena_printf(arena,
                                         diagnosis->runs ? _("Even so, the query agrees with %s.")
                                                         : _("The repair agrees with %s."),
                                         job->goal.against));
    } else if (job->goal.verdict == GOAL_MET) {
        diagnosis->standing = STANDING_VERIFIED;
        diagnosis->against = job->goal.against;
        diagnosis->summary = arena_printf(arena, _("Verified against %s."), job->goal.against);
    } else if (has_goal(job->request) || !job->finished) {
        diagnosis->standing = STANDING_UNDECIDED;
        diagnosis->summary =
            has_goal(job->request)
                ? _("Undecided: no problem was found, but the goal is not settled.")
                : _("Undecided: no problem was found, but not everything was checked.");
    } else {
        diagnosis->standing = STANDING_UNCHECKED;
        diagnosis->summary =
            findings.count == 0
                ? _("No problem found. No goal was checked.")
                : arena_printf(
                      arena,
                      _("The query runs, but may be wrong: %s to consider. No goal was checked."),
                      tally(arena, findings));
    }
}

/* `total` is -1 if the rows go on past those of `result`, and could not be counted. */
static Excerpt excerpt_of_all(Arena *arena, const char *title, const Result *result,
                              int64_t total) {
    Excerpt excerpt = excerpt_of(arena, title, result, NULL, COMPARE_BAG);
    excerpt.is_over = total < 0;
    excerpt.total = MAX(excerpt.total, total);
    return excerpt;
}

/* Where a write cannot be tried, the rows that it picks are the next best thing. */
static void show_selection(const Job *job, const Analysis *analysis) {
    const Source *query = write_selection(job->arena, analysis->dialect, analysis->source);
    Run run = query ? analysis_run(analysis, job->arena, query->text) : (Run){RUN_UNSUPPORTED};
    if (run_has_result(&run))
        job->diagnosis->result =
            excerpt_of_all(job->arena, _("The statement picks"), &run.result,
                           run.status == RUN_DONE ? 0 : analysis_count(analysis, query->text));
}

static void show_outcome(const Job *job, const Analysis *analysis) {
    const Result *result = analysis->result;
    Diagnosis *diagnosis = job->diagnosis;
    if (result && result->width > 0)
        diagnosis->result = excerpt_of_all(job->arena, _("Your query returns"), result,
                                           analysis->cut_short ? analysis->total : 0);
    if (result && result->is_of_write) {
        const Catalog *catalog = analysis->schema->catalog;
        diagnosis->changes =
            changes_excerpts(job->arena, catalog, _("In `%s` it changes"), result, EXCERPT_ROWS);
        diagnosis->effect = arena_printf(
            job->arena,
            _("On your data the statement %s. That was tried on a copy, and taken back."),
            changes_describe(job->arena, catalog, result));
        if (data_is_live(analysis->sandbox))
            LIST_PUSH(job->arena, &diagnosis->limits,
                      _("The copy has what your account can see of this database, on a server of "
                        "this machine, whose version may differ."));
    }
    if (!result && analysis->writes && analysis->runs && analysis->has_rows)
        show_selection(job, analysis);
}

static void present(const Job *job, const Analysis *analysis) {
    const DiagnoseRequest *request = job->request;
    Diagnosis *diagnosis = job->diagnosis;
    diagnosis->findings = analysis->findings;
    diagnosis->runs = analysis->runs;
    diagnosis->met = job->goal.verdict == GOAL_MET ? job->goal.against : NULL;
    LIST_FOREACH (finding, diagnosis->findings) {
        if (request->knowledge && finding->rule)
            finding->citation = knowledge_find(request->knowledge, finding->rule);
        if (request->hints)
            finding->fix = finding->remedy = NULL;
    }
    show_outcome(job, analysis);
    if (request->hints && diagnosis->findings.count > 0)
        note_limit(job, _("The fixes are withheld, as asked."));
    if (request->goal && request->goal[0] && !has_goal(request))
        note_limit(job, _(GOAL_NOT_CHECKED));
}

/* What is wrong with a reference is said in its own words. Returns false. */
static bool withhold_reference(const DiagnoseRequest *request, Error *error) {
    if (!request->hints || !request->reference ||
        (request->expected && error->source != request->reference))
        return false;
    ErrorCode kind = error->kind;
    *error = (Error){0};
    return error_set(error, kind, "%s", _("the reference cannot be used, and why is withheld"));
}

bool diagnose_run(Arena *arena, const DiagnoseRequest *request, Diagnosis *diagnosis,
                  Error *error) {
    *diagnosis = (Diagnosis){.query = request->query};
    AnalysisSetup setup = {.dialect = request->dialect,
                           .schema = request->schema ? request->schema : data_schema(request->data),
                           .query = request->query,
                           .data = request->data,
                           .goal = request->goal,
                           .deadline = request->deadline,
                           .seed = request->seed,
                           .lenient = request->lenient,
                           .quick = request->quick,
                           .catalog = request->catalog,
                           .throwaways = request->throwaways,
                           .is_valid = request->is_valid};
    g_autoptr(Analysis) analysis = analysis_open(arena, &setup, error);
    Job job = {arena, request, diagnosis, .goal.verdict = GOAL_UNDECIDED};
    if (!analysis)
        return false;
    if (!examine(&job, analysis, error))
        return withhold_reference(request, error);
    present(&job, analysis);
    conclude(&job);
    return true;
}

const char *standing_name(Standing standing) {
    static const char *const NAMES[] = {"problems", "verified", "unchecked", "undecided"};
    return NAMES[standing];
}

json_t *diagnosis_to_json(const Diagnosis *diagnosis) {
    json_t *json = json_pack(
        "{s:s, s:s, s:s?, s:b, s:o, s:o, s:o}", "verdict", standing_name(diagnosis->standing),
        "summary", diagnosis->summary, "against", diagnosis->against, "runs", diagnosis->runs,
        "result", excerpt_to_json(&diagnosis->result), "findings",
        findings_to_json(diagnosis->findings), "limits", text_list_to_json(diagnosis->limits));
    if (diagnosis->emptied)
        json_object_set_new(json, "emptied", text_to_json(diagnosis->emptied));
    if (diagnosis->effect)
        json_object_update_new(json,
                               json_pack("{s:o, s:o}", "effect", text_to_json(diagnosis->effect),
                                         "changes", excerpts_to_json(diagnosis->changes)));
    return json;
}
