/*
 * Databases that are built to get a row through a plan, where chance would never meet all its joins
 * and conditions at once. They are valid, but what they show is for the evaluator to say.
 */
#pragma once

#include "reason/datagen/domains.h"
#include "sql/evaluator/eval.h"

typedef struct Constructor Constructor;

/* It lives in the domains' arena. The same seed gives the same databases. */
Constructor *constructor_new(Schema *schema, const Domains *domains, Evaluator *evaluator,
                             uint64_t seed);

/*
 * One try at a database on which the plan has a row. The first, with `attempt` 0, adds the fewest
 * rows that it can. False if it came to nothing valid.
 */
bool construct_row(Constructor *constructor, Arena *arena, const Rel *plan, int attempt,
                   Database *database);

/* An endless series of such databases, and of near misses for each condition in turn. */
typedef struct Tour Tour;

/* It lives in the domains' arena. */
Tour *tour_new(Constructor *constructor, const Rel *plan);

/* About how many turns it takes to come to every condition. */
int tour_length(const Tour *tour);

/* False if this turn came to nothing valid. */
bool tour_next(Tour *tour, Arena *arena, Database *database);

/* The rows that the statement is about: its result, or those that it first changes. */
Rel *query_main_rows(const Query *query);

/* Whether those come from so many tables that random rows seldom get all the way through. */
bool query_is_large(Arena *arena, const Query *query);
