/* Rows that break a rule which is not in force. */
#pragma once

#include "sql/evaluator/eval.h"

/* The rule is one of the table's. */
bool database_breaks(Evaluator *evaluator, Arena *arena, const Database *database,
                     const Table *table, const RowRule *rule);

/* A rule of that standing which the database breaks, or NULL. */
const RowRule *database_find_breach(Evaluator *evaluator, Arena *arena, const Database *database,
                                    RuleStanding standing);
