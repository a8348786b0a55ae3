/* Making a database as small and as readable as it can be while it still shows something. */
#pragma once

#include "base/deadline.h"
#include "reason/datagen/domains.h"
#include "sql/evaluator/eval.h"

typedef struct {
    const Domains *domains;
    Evaluator *evaluator;
    Deadline deadline;

    /* Whether a valid database still shows it. `arena` is cleared after each call. */
    bool (*shows)(Arena *arena, const Database *database, void *context);
    void *context;
} Shrinker;

/* Both take a database that shows it and give one that does too, whole in `arena`. */
Database shrink_rows(const Shrinker *shrinker, Arena *arena, const Database *database);
Database shrink_values(const Shrinker *shrinker, Arena *arena, const Database *database);

/* For those two: makes `trial` the best so far if it is valid and shows it. Clears `scratch`. */
bool shrinker_try(const Shrinker *shrinker, Arena *arena, Arena *scratch, Database *trial,
                  Database *best);
