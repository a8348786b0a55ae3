/* What an engine must return, and which departures from that are no fault of its own. */
#pragma once

#include "check/specimen.h"

typedef enum {
    SYMPTOM_NONE,
    SYMPTOM_UNDECIDED, /* the evaluator gives no single, sure result */
    SYMPTOM_REJECTED,
    /* The rest are findings. */
    SYMPTOM_ROWS,
    SYMPTOM_ORDER,
    SYMPTOM_CRASH,
    SYMPTOM_HANG,
} Symptom;

static inline bool symptom_is_fault(Symptom symptom) {
    return symptom >= SYMPTOM_ROWS;
}

/* False, with ERROR_UNMODELLED, if the query's results on this engine cannot be foretold. */
bool oracle_covers(const Schema *schema, const Query *query, const EngineTraits *traits,
                   Error *error);

typedef struct {
    Result result;
    bool had_choice; /* other results may be allowed too */
    bool is_easy;    /* it takes so little work that an engine that takes long must be hung */
} Expectation;

/* False if there is no point in asking the engine. */
bool oracle_expect(const Specimen *specimen, Arena *arena, const Database *database,
                   Expectation *expectation);

/* With SYMPTOM_ORDER, the expected rows are left in the right order. */
Symptom oracle_judge(const Specimen *specimen, Arena *arena, const Database *database,
                     Expectation *expectation, const Result *actual);
