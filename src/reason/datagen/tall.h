/* Tall databases, for queries whose answers turn on counts, shares, ranks or depth. */
#pragma once

#include "base/random.h"
#include "reason/datagen/domains.h"
#include "sql/evaluator/eval.h"

enum { TALLEST_TABLE = 1000 };

/* `base` with some of its rows many times over. False if that came to nothing valid. */
bool database_heighten(const Domains *domains, Evaluator *evaluator, Random *random, Arena *arena,
                       const Database *base, Database *tall);
