/* Members that several replies have, so that a page can show grids and need not read SQL. */
#pragma once

#include "sql/evaluator/database.h"

/* "tables": those that have rows, each a result with a "title". */
void reply_add_tables(Arena *arena, const Database *database, json_t *object);

/* For a write: "effect", a sentence, and "changes", excerpts of at most so many rows. */
void reply_add_changes(Arena *arena, const Catalog *catalog, const Result *outcome, int most_rows,
                       json_t *object);
