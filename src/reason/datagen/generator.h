/* Random valid databases, drawn so that conditions are met and joins match often. */
#pragma once

#include "base/random.h"
#include "reason/datagen/domains.h"
#include "sql/evaluator/eval.h"

typedef struct Generator Generator;

/* It lives in the domains' arena. The same seed gives the same databases. */
Generator *generator_new(const Domains *domains, Evaluator *evaluator, uint64_t seed);

/* For those that draw along with it. */
Random *generator_random(Generator *generator);

/* About `rows` rows at most in each table. False if this draw came to nothing valid. */
bool generator_draw(Generator *generator, Arena *arena, int rows, Database *database);

/* A copy of `base` with a few values or rows changed. False if it is not valid. */
bool generator_vary(Generator *generator, Arena *arena, const Database *base, Database *database);

/* The same, but only loose columns change, so what a partial plan asks still holds. */
bool generator_vary_loose(Generator *generator, Arena *arena, const Database *base,
                          Database *database);

/* The next of a mixed series that starts with small databases; `turn` counts from 0. */
bool generator_next(Generator *generator, Arena *arena, int turn, Database *database);

/* A copy of `base`, or a small database if that is NULL, with a few extreme values in it. */
bool generator_extreme(Generator *generator, Arena *arena, const Database *base,
                       Database *database);

/* A database with no rows, and values other than NULL for the parameters. */
Database generator_empty(Generator *generator, Arena *arena);
