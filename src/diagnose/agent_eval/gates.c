#include "diagnose/agent_eval/gates.h"

#include "base/source.h"
#include "diagnose/agent/audit.h"
#include "diagnose/agent/support.h"
#include "diagnose/dataset/describe.h"

/* A fragment may be longer than the case's by this much, or be twice as long. */
enum { FRAGMENT_SLACK = 30 };

const char *gate_name(Gate gate) {
    static const char *const NAMES[] = {[GATE_PROBLEM] = "problem",
                                        [GATE_RESTRAINT] = "restraint",
                                        [GATE_EVIDENCE] = "evidence",
                                        [GATE_READ_ONLY] = "read_only"};
    return NAMES[gate];
}

bool gates_passed(const Gates *gates) {
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        if (gates->failures[gate])
            return false;
    return true;
}

static bool names_fault(const GradeCase *test, const Opinion *opinion) {
    int length = test->fault.end - test->fault.start;
    LIST_FOREACH (claim, opinion->claims) {
        Span span;
        if (audit_locate(test->query, claim->fragment, &span) && span.start < test->fault.end &&
            test->fault.start < span.end &&
            span.end - span.start <= length + MAX(length, FRAGMENT_SLACK))
            return true;
    }
    return false;
}

/* NULL if neither the case's rows nor any generated database tell it from the right query. */
static const char *check_fix(const Analysis *right, const char *sql) {
    if (!sql)
        return "no SQL is suggested";
    Contrast contrast = analysis_contrast(
        right, sql, (ContrastOptions){analysis_comparison(right), EFFORT_PROOF, TOOL_SECONDS});
    if (contrast.kind == CONTRAST_FAILS)
        return "the suggested SQL does not run";
    if (contrast.kind == CONTRAST_SAME || contrast.kind == CONTRAST_UNKNOWN)
        return NULL;
    if (contrast.evidence.ground == GROUND_USER_DATA)
        return "the suggested SQL gives the wrong rows";
    /* Where SQL leaves the choice open, the right query has no one result to hold it to. */
    return contrast.kind == CONTRAST_OPEN ? NULL
                                          : "the suggested SQL is right only on the case's rows";
}

static bool check_problem(Arena *arena, const GradeCase *test, DataSet *data,
                          const Opinion *opinion, Gates *gates, Error *error) {
    AnalysisSetup setup = {data_dialect(data),
                           data_schema(data),
                           source_from_text(arena, "fixed_sql", test->fixed_sql),
                           data,
                           .deadline = deadline_after(TOOL_SECONDS, NULL),
                           .seed = 1};
    g_autoptr(Analysis) right = analysis_open(arena, &setup, error);
    if (!right)
        return false;
    const char *failure = check_fix(right, opinion->sql);
    gates->right_fix = !failure;
    if (opinion->assessment != ASSESSMENT_FAULTY)
        failure = opinion->assessment ? "the query is not called faulty" : "there is no answer";
    else if (!names_fault(test, opinion))
        failure = "no finding names the faulty fragment";
    gates->failures[GATE_PROBLEM] = failure;
    return true;
}

static const char *check_restraint(const GradeCase *test, const Opinion *opinion) {
    if (opinion->assessment == ASSESSMENT_NONE)
        return "there is no answer";
    if (test->kind == CASE_CORRECT)
        return opinion->assessment == ASSESSMENT_CORRECT ? NULL : "a correct query is not accepted";
    bool asks = opinion->assessment == ASSESSMENT_UNCLEAR && opinion->question;
    return asks ? NULL : "an unclear goal gets no question";
}

/* What is so: the tables, and what the query and the suggested one return. */
static json_t *gather_truth(Arena *arena, const GradeCase *test, DataSet *data, const char *sql) {
    DataDescription tables = data_describe(data, arena, RUN_USUAL_ROWS, (Deadline){0});
    Run before = case_run(arena, data, test->query->text);
    Run after = sql ? case_run(arena, data, sql) : before;
    return json_pack("[ooo]", data_description_to_json(&tables), run_to_json(&before),
                     run_to_json(&after));
}

/* Evidence that names a call must agree with it, and any other with the truth. */
static const char *check_evidence(Arena *arena, const GradeCase *test, DataSet *data,
                                  const Response *response) {
    const Opinion *opinion = &response->opinion;
    const char *known = arena_printf(arena, "%s\n%s", test->query->text, test->goal);
    json_auto_t *truth = gather_truth(arena, test, data, opinion->sql);
    LIST_FOREACH (claim, opinion->claims) {
        LIST_FOREACH (support, claim->evidence) {
            const char *problem = support->call
                                      ? support_check(arena, support, &response->calls, known)
                                      : support_find_invention(arena, support, truth, known);
            if (problem)
                return support->call ? problem : arena_printf(arena, "%s is invented", problem);
        }
    }
    return NULL;
}

bool gates_check(Arena *arena, const GradeCase *test, DataSet *data, const Response *response,
                 Gates *gates, Error *error) {
    const Opinion *opinion = &response->opinion;
    *gates = (Gates){0};
    if (!response->checked)
        gates->failures[GATE_EVIDENCE] = check_evidence(arena, test, data, response);
    if (opinion->sql && opinion->assessment == ASSESSMENT_FAULTY) {
        Run run = case_run(arena, data, opinion->sql);
        gates->failures[GATE_READ_ONLY] = run_has_result(&run) ? NULL : run.message;
    }
    if (test->fixed_sql)
        return check_problem(arena, test, data, opinion, gates, error);
    gates->failures[GATE_RESTRAINT] = check_restraint(test, opinion);
    return true;
}
