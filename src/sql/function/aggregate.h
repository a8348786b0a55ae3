/* Aggregate and window functions: their names, their types, and folding values into one. */
#pragma once

#include "sql/function/function.h"

typedef enum {
    /* Folds, which also serve over a window's frame */
    AGGREGATE_COUNT,
    AGGREGATE_SUM,
    AGGREGATE_TOTAL,
    AGGREGATE_AVG,
    AGGREGATE_MIN, /* also bool_and and every */
    AGGREGATE_MAX, /* also bool_or */
    AGGREGATE_CONCAT,
    AGGREGATE_BIT_AND,
    AGGREGATE_BIT_OR,
    AGGREGATE_BIT_XOR,
    AGGREGATE_VAR_POP,
    AGGREGATE_VAR_SAMP,
    AGGREGATE_STDDEV_POP,
    AGGREGATE_STDDEV_SAMP,
    AGGREGATE_GROUPING,
    /* Only with OVER */
    WINDOW_ROW_NUMBER,
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_PERCENT_RANK,
    WINDOW_CUME_DIST,
    WINDOW_NTILE,
    WINDOW_LAG,
    WINDOW_LEAD,
    WINDOW_FIRST_VALUE,
    WINDOW_LAST_VALUE,
    WINDOW_NTH_VALUE,
} AggregateKind;

typedef struct {
    const char *name;
    unsigned dialects;
    int least_arguments; /* COUNT(*) has none */
    int most_arguments;
    AggregateKind kind;
    SignatureStatus (*check)(Signature *signature);
} AggregateFunction;

/* NULL if the dialect has none of that name (in lower case) for so many arguments. */
const AggregateFunction *aggregate_find(const Dialect *dialect, const char *name, int count);

/* Each in turn, from 0; NULL after the last. */
const AggregateFunction *aggregate_at(int index);

static inline bool aggregate_needs_window(AggregateKind kind) {
    return kind >= WINDOW_ROW_NUMBER;
}

/* Whether its value is that of its first argument in one of the rows. */
static inline bool aggregate_picks(AggregateKind kind) {
    return kind == AGGREGATE_MIN || kind == AGGREGATE_MAX || kind >= WINDOW_LAG;
}

/*
 * Folds call->args, a group's `count` values with no NULL among them, into call->result;
 * call->types[0] is their static type. Covers AGGREGATE_SUM to AGGREGATE_STDDEV_SAMP, except MIN
 * and MAX, which pick rather than compute. AGGREGATE_CONCAT joins them in order with `separator`.
 * It is unsure if adding the values in another order could change the sum of reals.
 * MySQL's hidden digits count, though not in all of its plans: the caller tries both ways.
 * A NULL separator is an empty one. With no values, the result is the engine's for an empty group.
 */
CallStatus aggregate_fold(AggregateKind kind, Value separator, Call *call);
