/* Every arm on every case: answered, gated, graded, kept on disk and summed up. */
#pragma once

#include "diagnose/agent_eval/gates.h"

typedef struct {
    GradeCaseList cases;
    bool arms[ARM_COUNT];
    ArmSetup setup;              /* its model may be NULL if only the rules answer */
    const ModelSettings *grader; /* NULL leaves the points ungraded */
    const char *folder;
} EvaluationRequest;

/* Counts of answers, unless it says otherwise. */
typedef struct {
    int answers;
    int passed; /* all four gates */
    int passed_by_kind[CASE_KIND_COUNT];
    int failed_by_gate[GATE_COUNT];
    int right_fixes;
    int unanswered; /* the model gave no usable answer; the agent's card is then the rules' */
    int removed;    /* parts that the agent's checks refused */
    int ungraded;   /* passed, but have no points */
    int points;
    double seconds;
    ModelUsage usage;
} ArmTotals;

typedef struct {
    int cases;
    int cases_by_kind[CASE_KIND_COUNT];
    ArmTotals arms[ARM_COUNT];
    int resumed; /* answers that were found in the folder */
    ModelUsage grader_usage;
    const char *model; /* these two may be NULL */
    const char *grader;
} Evaluation;

/*
 * Writes report.json at the end. False if it is cancelled, or if a model cannot be used at all; a
 * later run then goes on from there.
 */
bool evaluation_run(const EvaluationRequest *request, Evaluation *evaluation, Error *error);

/* The mean over all answers, with 0 for those that fail a gate. Negative if some are ungraded. */
double arm_mean_points(const ArmTotals *totals);

json_t *evaluation_to_json(const Evaluation *evaluation);
