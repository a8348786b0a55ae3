/* Whether rows meet their schema: types, NOT NULL, CHECK, keys and references. */
#pragma once

#include "sql/evaluator/eval.h"

/* Computes the row's generated columns; then says whether it meets the rules for one row alone. */
bool row_complete(Evaluator *evaluator, Arena *arena, const Database *database, const Table *table,
                  Value *row);

/* Whether the row shares a key with one of the first `count` rows of its table. */
bool row_collides(Evaluator *evaluator, Arena *arena, const Database *database, const Table *table,
                  const Value *row, int count);

enum { PARENT_MISSING = -1, PARENT_NOT_NEEDED = -2 };

/* The index of the parent row that the row refers to, or one of the constants above. */
int row_parent(Evaluator *evaluator, Arena *arena, const Database *database, const Table *table,
               const Value *row, const ForeignKey *key);

/* Completes every row, and says whether the database meets all of the schema that is modelled. */
bool database_complete(Evaluator *evaluator, Arena *arena, Database *database);
