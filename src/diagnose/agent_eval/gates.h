/* The four gates that an answer must pass to score at all. Running SQL decides, not a model. */
#pragma once

#include "diagnose/agent_eval/arms.h"

typedef enum {
    GATE_PROBLEM,   /* for a faulty query, the problem and the fix are right */
    GATE_RESTRAINT, /* a correct query is accepted, and an unclear goal gets a question */
    GATE_EVIDENCE,  /* no result is invented */
    GATE_READ_ONLY, /* the fix is one read-only query that runs */
    GATE_COUNT,
} Gate;

typedef struct {
    const char *failures[GATE_COUNT]; /* why each is failed; NULL if it is passed */
    bool right_fix;                   /* the SQL on offer is right, whatever the verdict */
} Gates;

/* "problem", "restraint", "evidence" or "read_only" */
const char *gate_name(Gate gate);

bool gates_passed(const Gates *gates);

bool gates_check(Arena *arena, const GradeCase *test, DataSet *data, const Response *response,
                 Gates *gates, Error *error);
