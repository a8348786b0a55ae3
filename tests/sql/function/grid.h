/* Edge values for the arguments of functions, and the SQL that calls each function. */
#pragma once

#include "base/random.h"
#include "sql/function/term.h"

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    Random random;
} Grid;

typedef enum { POOL_COUNTS, POOL_EXACTS, POOL_REALS, POOL_TEXTS, POOL_DATES, POOL_COUNT } Pool;

Term grid_term(Grid *grid, Pool pool);

/* A value that suits that argument of the function, or else any value. */
Term grid_argument(Grid *grid, const char *function, int index);

/* The spelling of a type to cast to. */
const char *grid_target(Grid *grid);

/* NULL if the dialect has no way to write the call. */
const char *grid_call(Grid *grid, const char *function, const Term *terms, int count,
                      const char *target);
