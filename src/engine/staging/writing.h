/* Running a write, and finding out what it did to the tables. Private to this folder. */
#pragma once

#include "engine/drivers/engine.h"
#include "sql/plan/schema.h"

typedef struct {
    const Table *table;
    Result rows;
} TableState;

/* The tables that have rows. */
typedef LIST(TableState) Snapshot;

EngineStatus snapshot_take(Engine *engine, const Schema *schema, Deadline deadline, Arena *arena,
                           Snapshot *snapshot, Error *error);

/* Gives the result, which is that of the statements, the tables that differ. */
void snapshots_compare(Arena *arena, const Schema *schema, TextList statements, Snapshot before,
                       Snapshot after, Result *result);

/*
 * Runs the statements on tables that are as in `before`, inside a transaction, and takes them back.
 * The result has the rows of the last, and the changes. They are not undone if they end the
 * transaction.
 */
EngineStatus write_and_undo(Engine *engine, const Schema *schema, Snapshot before,
                            TextList statements, Deadline deadline, Arena *arena, Result *result,
                            bool *is_undone, Error *error);
