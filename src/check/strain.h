/* Changes that push a database towards the corners of an engine. */
#pragma once

#include "base/random.h"
#include "check/specimen.h"

typedef enum {
    STRAIN_SHUFFLE,  /* another order of insertion */
    STRAIN_EMPTY,    /* a table without rows */
    STRAIN_EXTREMES, /* negative numbers, and the ends of each type's range */
    STRAIN_REPEATS,  /* dozens of copies of a row */
} Strain;

/* Changes the database in place. False if it is then not valid. */
bool strain_apply(Strain strain, const Specimen *specimen, Arena *arena, Random *random,
                  Database *database);
