/* Changes that push a database towards the corners of an engine. */
#pragma once

#include "base/random.h"
#include "reason/check/checked_query.h"

typedef enum {
    PERTURB_SHUFFLE,  /* another order of insertion */
    PERTURB_EMPTY,    /* a table without rows */
    PERTURB_EXTREMES, /* negative numbers, and the ends of each type's range */
    PERTURB_REPEATS,  /* dozens of copies of a row */
} Perturbation;

/* Changes the database in place. False if it is then not valid. */
bool perturb_database(Perturbation perturbation, const CheckedQuery *checked, Arena *arena,
                      Random *random, Database *database);
