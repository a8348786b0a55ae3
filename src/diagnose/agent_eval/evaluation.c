#include "diagnose/agent_eval/evaluation.h"

#include "base/json.h"
#include "base/progress.h"
#include "diagnose/agent/agent.h"
#include "diagnose/agent_eval/folder.h"
#include "diagnose/agent_eval/grader.h"

#include <math.h>

/* One case under one arm. */
typedef struct {
    Arena *arena;
    const EvaluationRequest *request;
    const GradeCase *test;
    DataSet *data;
    Arm arm;
} Trial;

/* Whether the failure says nothing of the model's skill, and would befall the other cases too. */
static bool halts(ModelOutcome outcome) {
    return outcome == MODEL_UNREACHABLE || outcome == MODEL_BAD_KEY ||
           outcome == MODEL_UNKNOWN_MODEL || outcome == MODEL_NO_QUOTA ||
           outcome == MODEL_REFUSED || outcome == MODEL_CANCELLED;
}

static bool halt(const Trial *trial, const char *reason, Error *error) {
    error_set(error, ERROR_SYSTEM, "stopped at case %s, arm %s: %s", trial->test->id,
              arm_name(trial->arm), reason);
    return error_hint(error, "the answers so far are kept: run the same command to go on");
}

/* Answering and grading */

static json_t *gates_to_json(const Gates *gates) {
    json_t *json = json_object();
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        if (gates->failures[gate])
            json_object_set_new(json, gate_name(gate), json_string(gates->failures[gate]));
    return json;
}

/* The transcript, as yet without points. NULL on failure. */
static json_t *answer(const Trial *trial, Error *error) {
    const GradeCase *test = trial->test;
    const ArmSetup *setup = &trial->request->setup;
    Response response;
    Gates gates;
    if (!arm_respond(trial->arena, trial->arm, setup, test, trial->data, &response, error))
        return NULL;
    if (response.turn.status == TURN_CANCELLED || halts(response.turn.outcome)) {
        halt(trial, response.turn.reason ?: model_outcome_name(response.turn.outcome), error);
        return NULL;
    }
    if (!gates_check(trial->arena, test, trial->data, &response, &gates, error))
        return NULL;
    bool answered = response.opinion.assessment != ASSESSMENT_NONE;
    return json_pack("{ss ss ss so? ss* sb sb so sb si sn so sO}", "case", test->id, "arm",
                     arm_name(trial->arm), "digest", test->digest, "answer",
                     answered ? opinion_to_json(&response.opinion) : NULL, "unusable_reply",
                     response.turn.unusable, "unanswered", !answered || response.fell_back,
                     "passed", gates_passed(&gates), "failed_gates", gates_to_json(&gates),
                     "right_fix", gates.right_fix, "removed", response.removed, "grade", "turn",
                     turn_to_json(&response.turn), "events", response.events);
}

/* Points from another grader, or none, are asked for again. */
static bool needs_grade(const json_t *transcript, const Model *grader) {
    const json_t *grade = json_object_get(transcript, "grade");
    return grader && member_is_true(transcript, "passed") &&
           (!json_is_object(json_object_get(grade, "points")) ||
            g_strcmp0(member_text(grade, "grader"), model_settings(grader)->model) != 0);
}

static bool grade(const Trial *trial, Model *grader, json_t *transcript, Error *error) {
    Marks marks;
    Error problem = {0};
    grader_mark(grader, trial->arena, trial->test, trial->data,
                json_object_get(transcript, "answer"),
                (Deadline){.cancelled = trial->request->setup.cancelled}, &marks, &problem);
    if (halts(marks.reply.outcome))
        return halt(trial, arena_printf(trial->arena, "grading failed: %s", problem.message),
                    error);
    json_object_set_new(transcript, "grade",
                        json_pack("{ss so? ss so}", "grader", model_settings(grader)->model,
                                  "points", marks.points, "reply",
                                  problem.kind ? problem.message : marks.reply.text, "usage",
                                  model_usage_to_json(marks.reply.usage)));
    return run_folder_keep(trial->request->folder, trial->test, trial->arm, transcript, error);
}

/* Summing up, always from a transcript, so that a resumed run gives the same report */

static ModelUsage usage_of(const json_t *owner) {
    const json_t *usage = json_object_get(owner, "usage");
    return (ModelUsage){member_integer(usage, "prompt_tokens"),
                        member_integer(usage, "completion_tokens"),
                        member_integer(usage, "cached_tokens"),
                        (int)member_integer(usage, "requests"), member_is_true(usage, "estimated")};
}

static void count(Evaluation *evaluation, const Trial *trial, const json_t *transcript) {
    ArmTotals *totals = &evaluation->arms[trial->arm];
    const json_t *turn = json_object_get(transcript, "turn");
    const json_t *given = evaluation->grader ? json_object_get(transcript, "grade") : NULL;
    json_t *points = json_object_get(given, "points");
    bool passed = member_is_true(transcript, "passed");
    totals->answers++;
    totals->passed += passed;
    totals->passed_by_kind[trial->test->kind] += passed;
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        totals->failed_by_gate[gate] +=
            json_object_get(json_object_get(transcript, "failed_gates"), gate_name(gate)) != NULL;
    totals->right_fixes += member_is_true(transcript, "right_fix");
    totals->unanswered += member_is_true(transcript, "unanswered");
    totals->removed += (int)member_integer(transcript, "removed");
    totals->ungraded += passed && !json_is_object(points);
    const char *name;
    json_t *point;
    json_object_foreach(points, name, point) {
        totals->points += (int)json_integer_value(point);
    }
    totals->seconds += (double)member_integer(turn, "elapsed_ms") / 1000;
    model_usage_add(&totals->usage, usage_of(turn));
    model_usage_add(&evaluation->grader_usage, usage_of(given));
}

static bool try_arm(const Trial *trial, Model *grader, Evaluation *evaluation, Error *error) {
    const char *folder = trial->request->folder;
    json_auto_t *transcript = run_folder_find(folder, trial->test, trial->arm);
    evaluation->resumed += transcript != NULL;
    if (!transcript) {
        transcript = answer(trial, error);
        if (!transcript || !run_folder_keep(folder, trial->test, trial->arm, transcript, error))
            return false;
    }
    if (needs_grade(transcript, grader) && !grade(trial, grader, transcript, error))
        return false;
    count(evaluation, trial, transcript);
    return true;
}

static bool try_case(const EvaluationRequest *request, const GradeCase *test, Model *grader,
                     Progress *progress, Evaluation *evaluation, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DataSet) data = case_open_data(arena, test, error);
    if (!data)
        return false;
    for (Arm arm = 0; arm < ARM_COUNT; arm++) {
        if (!request->arms[arm])
            continue;
        progress_update(progress, evaluation->cases, "%s, %s", test->id, arm_name(arm));
        if (!try_arm(&(Trial){arena, request, test, data, arm}, grader, evaluation, error))
            return false;
    }
    evaluation->cases++;
    evaluation->cases_by_kind[test->kind]++;
    return true;
}

/* What shapes the answers. Where the model is served, and how patiently it is asked, do not. */
static json_t *settings_of(const ArmSetup *setup) {
    ModelSettings none = model_settings_default();
    json_t *settings = model_settings_to_json(setup->model ? setup->model : &none);
    json_object_del(settings, "endpoint");
    json_object_del(settings, "retries");
    json_object_del(settings, "model_timeout");
    json_object_set_new(settings, "max_steps",
                        json_integer(setup->steps ? setup->steps : AGENT_USUAL_STEPS));
    return settings;
}

bool evaluation_run(const EvaluationRequest *request, Evaluation *evaluation, Error *error) {
    *evaluation = (Evaluation){.model = request->setup.model ? request->setup.model->model : NULL,
                               .grader = request->grader ? request->grader->model : NULL};
    json_auto_t *settings = settings_of(&request->setup);
    g_autoptr(Model) grader = request->grader ? model_open(request->grader, error) : NULL;
    if ((request->grader && !grader) || !run_folder_open(request->folder, settings, error))
        return false;
    g_auto(Progress) progress = progress_start("cases", request->cases.count, (Deadline){0});
    LIST_FOREACH (test, request->cases)
        if (!try_case(request, test, grader, &progress, evaluation, error))
            return false;
    json_auto_t *report = evaluation_to_json(evaluation);
    return run_folder_write(request->folder, "report.json", report, error);
}

/* The report */

double arm_mean_points(const ArmTotals *totals) {
    return totals->ungraded > 0 ? -1 : (double)totals->points / totals->answers;
}

static json_t *by_kind_to_json(const int *counts) {
    json_t *json = json_object();
    for (CaseKind kind = 0; kind < CASE_KIND_COUNT; kind++)
        json_object_set_new(json, case_kind_name(kind), json_integer(counts[kind]));
    return json;
}

static json_t *totals_to_json(const ArmTotals *totals) {
    json_t *failed = json_object();
    for (Gate gate = 0; gate < GATE_COUNT; gate++)
        json_object_set_new(failed, gate_name(gate), json_integer(totals->failed_by_gate[gate]));
    double mean = arm_mean_points(totals);
    return json_pack("{si so so si si si si so? sI so}", "passed", totals->passed, "passed_by_kind",
                     by_kind_to_json(totals->passed_by_kind), "failed_by_gate", failed,
                     "right_fixes", totals->right_fixes, "unanswered", totals->unanswered,
                     "removed", totals->removed, "ungraded", totals->ungraded,
                     "model_graded_points", mean < 0 ? NULL : json_real(mean), "elapsed_ms",
                     llround(totals->seconds * 1000), "usage", model_usage_to_json(totals->usage));
}

json_t *evaluation_to_json(const Evaluation *evaluation) {
    json_t *arms = json_object();
    for (Arm arm = 0; arm < ARM_COUNT; arm++)
        if (evaluation->arms[arm].answers > 0)
            json_object_set_new(arms, arm_name(arm), totals_to_json(&evaluation->arms[arm]));
    return json_pack("{si ss? ss? si so so so}", "version", RUN_FOLDER_VERSION, "model",
                     evaluation->model, "grader", evaluation->grader, "cases", evaluation->cases,
                     "cases_by_kind", by_kind_to_json(evaluation->cases_by_kind), "arms", arms,
                     "grader_usage", model_usage_to_json(evaluation->grader_usage));
}
