/* The ways of answering a case that an evaluation compares. All are given the same task. */
#pragma once

#include "diagnose/agent/calls.h"
#include "diagnose/agent/opinion.h"
#include "diagnose/agent_eval/cases.h"

typedef enum {
    ARM_MODEL,   /* the model alone */
    ARM_FIXED,   /* with the query's result and the rules' findings, in one request */
    ARM_GENERIC, /* with the SQL tools, but no rules, knowledge, advice or checks */
    ARM_AGENT,   /* the agent, as users have it */
    ARM_RULES,   /* the rules, with no model */
    ARM_COUNT,
} Arm;

/* "model", "fixed", "generic", "agent" or "rules" */
const char *arm_name(Arm arm);

typedef struct {
    const ModelSettings *model;
    int steps; /* as in AgentRequest */
    const Knowledge *knowledge;
    const atomic_bool *cancelled;
} ArmSetup;

/* An arm's answer to a case, in the one form that is graded. */
typedef struct {
    Opinion opinion; /* ASSESSMENT_NONE if there was no answer */
    Turn turn;
    bool checked;   /* it is a card: its evidence has passed the checks, or is from our own runs */
    int removed;    /* the parts that those checks refused */
    bool fell_back; /* a model was asked, but the card is the rules' own */
    Calls calls;    /* unless it is checked */
    json_t *events;
} Response;

/* The response lives in the arena. A failure of the model is a response too: its turn tells. */
bool arm_respond(Arena *arena, Arm arm, const ArmSetup *setup, const GradeCase *test, DataSet *data,
                 Response *response, Error *error);
