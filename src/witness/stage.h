/* The used part of a schema, set up on a real engine, where databases are loaded and queries run.
 */
#pragma once

#include "engine/engine.h"
#include "eval/eval.h"

typedef struct Stage Stage;

/* Creates the tables and views. It lives in the schema's arena, and does not own the engine. */
Stage *stage_new(const Schema *schema, Engine *engine, Deadline deadline, Error *error);

Engine *stage_engine(const Stage *stage);

/* Replaces the rows of all tables. The database's idle columns must have been filled. */
EngineStatus stage_load(Stage *stage, Evaluator *evaluator, Arena *arena, const Database *database,
                        Deadline deadline, Error *error);

/* Runs a query with the parameters of `database`, which is the one loaded. */
EngineStatus stage_run(Stage *stage, Arena *arena, const Database *database, const char *sql,
                       Deadline deadline, Result *result, Error *error);
