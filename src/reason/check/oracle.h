/* What an engine must return, and which departures from that are no fault of its own. */
#pragma once

#include "reason/check/checked_query.h"

typedef enum {
    DISCREPANCY_NONE,
    DISCREPANCY_UNDECIDED, /* the evaluator gives no single, sure result */
    DISCREPANCY_REJECTED,
    /* The rest are findings. */
    DISCREPANCY_ROWS,
    DISCREPANCY_ORDER,
    DISCREPANCY_CRASH,
    DISCREPANCY_HANG,
} Discrepancy;

static inline bool discrepancy_is_fault(Discrepancy discrepancy) {
    return discrepancy >= DISCREPANCY_ROWS;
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
bool oracle_expect(const CheckedQuery *checked, Arena *arena, const Database *database,
                   Expectation *expectation);

/* With DISCREPANCY_ORDER, the expected rows are left in the right order. */
Discrepancy oracle_judge(const CheckedQuery *checked, Arena *arena, const Database *database,
                         Expectation *expectation, const Result *actual);
