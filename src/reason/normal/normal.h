/* Proves that two statements are the same on every database, whatever the size of its tables. */
#pragma once

#include "base/deadline.h"
#include "sql/plan/bind.h"
#include "sql/value/result.h"

/* Steps for a thorough attempt. They take about a second. */
enum { NORMAL_MOST_STEPS = 8000000 };

typedef struct {
    const Query *left; /* in a list, the right must keep its order */
    const Query *right;
    Comparison comparison; /* with COMPARE_LIST, both show their order */
    bool choices_agree;    /* asks only whether they are the same but for what SQL leaves open */
    int64_t most_steps;    /* a clock that every machine shares */
    Deadline deadline;
} NormalQuestion;

typedef struct {
    bool is_proved;
    int64_t steps;     /* that it took to decide; past `most_steps`, more might prove it */
    TextList premises; /* the constraints that the proof rests on, for people */
} NormalAnswer;

/* Assumes the rules that are in force in the schema. It never finds a difference. */
NormalAnswer normal_prove(Arena *arena, const Schema *schema, const NormalQuestion *question);
