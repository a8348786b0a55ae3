/*
 * The used part of a schema, set up on a real engine, where databases are loaded and queries run.
 *
 * SQLite gets the user's own statements. A server gets statements written from the model, and no
 * name with a qualifier, since that would lead out of the scratch space. Where the model does not
 * suffice, as for a write, a stage stands for the whole schema instead; see whole.h.
 */
#pragma once

#include "engine/staging/whole.h"
#include "sql/evaluator/eval.h"

typedef struct Stage Stage;

/* One statement of those that create the tables and views. */
typedef struct {
    const char *sql;
    Span origin;      /* what it stands for in the schema's source */
    const char *undo; /* drops it, if it is an index that restricts nothing; else NULL */
    bool optional;    /* the results are the same without it, so the engine may refuse it */
    bool refused;     /* as it did in the last stage_build */
} StageStep;

typedef LIST(StageStep) StageSteps;
typedef LIST(Statement) StatementList;

/* Drafts and builds. It lives in the schema's arena, and does not own the engine. */
Stage *stage_new(const Schema *schema, Engine *engine, Deadline deadline, Error *error);

/* It has no steps, and does not own `whole`. Its queries are those that whole_prepare gives. */
Stage *stage_of_whole(const Schema *schema, WholeSchema *whole);

/* Writes the steps, and runs none. NULL on failure. */
Stage *stage_plan(const Schema *schema, Engine *engine, Error *error);

/* Runs the steps, in an engine that is new or was reset. */
EngineStatus stage_build(Stage *stage, Deadline deadline, Error *error);

Engine *stage_engine(const Stage *stage);
StageSteps stage_steps(const Stage *stage);

/* Replaces the rows of all tables. The database's idle columns must have been filled. */
EngineStatus stage_load(Stage *stage, Evaluator *evaluator, Arena *arena, const Database *database,
                        Deadline deadline, Error *error);

/* Runs a query with the parameters of `database`, which is the one loaded. A write is taken back.
 */
EngineStatus stage_run(Stage *stage, Arena *arena, const Database *database, const char *sql,
                       Deadline deadline, Result *result, Error *error);

/* The same, but an error that the query raises on these rows is a result too. */
EngineStatus stage_outcome(Stage *stage, Arena *arena, const Database *database, const char *sql,
                           Deadline deadline, Result *result, Error *error);

/* Makes the engine plan the next queries in another way. Variation 0 is its own. */
void stage_vary_plans(Stage *stage, int variation);

/* The parts of stage_load and stage_run, for callers that put many databases in one batch. */

/* Appends the statements of stage_load. */
void stage_add_load(Stage *stage, Evaluator *evaluator, Arena *arena, const Database *database,
                    StatementList *statements);

/* The statement of stage_run. False if the query cannot be kept inside the scratch space. */
bool stage_query(Stage *stage, Arena *arena, const Database *database, const char *sql,
                 Statement *statement, Error *error);
