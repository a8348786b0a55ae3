/* What every job starts from: a schema with its queries bound, and the tools to find databases. */
#pragma once

#include "base/json.h"
#include "search/generator.h"
#include "search/shrink.h"
#include "solve/solver.h"
#include "witness/stage.h"
#include "witness/subject.h"

enum { MOST_SUBJECTS = 2 };

typedef struct {
    const Dialect *dialect;
    const Source *schema;
    const Source *queries[MOST_SUBJECTS]; /* the second may be NULL */
    Deadline deadline;
    uint64_t seed;
    Engine *engine;    /* confirms answers; if NULL, embedded SQLite does so for its own dialect */
    bool whole_schema; /* use every table and column, not just those that the queries need */
} Setup;

/* False if its engine speaks another dialect. */
bool setup_check_engine(const Setup *setup, Error *error);

/* As schema_close, once the queries are bound, and with regard to `whole_schema`. */
bool setup_close_schema(const Setup *setup, Schema *schema, Error *error);

typedef struct {
    Arena *arena;
    Deadline deadline;
    Schema *schema;
    Subject subjects[MOST_SUBJECTS];
    int subject_count;
    bool modelled; /* every subject has a plan */
    Domains *domains;
    Evaluator *evaluator;
    Generator *generator;
    Engine *embedded; /* NULL outside the SQLite dialect */
    Stage *stage;     /* NULL if there is no engine to confirm answers */
    Solver *solver;   /* NULL until workspace_solver */
    Error solver_problem;
} Workspace;

/* Everything that it hands out lives in `arena`, which must outlive it. NULL on failure. */
Workspace *workspace_open(Arena *arena, const Setup *setup, Error *error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* Starts the solver on first use. If that fails, the answer is unknown and says why. */
Answer workspace_ask(Workspace *workspace, Arena *arena, const Question *question,
                     Deadline deadline);
Solver *workspace_solver(Workspace *workspace);

/* A database as it is shown to users. */
typedef struct {
    Database database;
    const char *inserts;
} Exhibit;

/* Copies the database into `arena` and fills its idle columns. */
Exhibit workspace_exhibit(Workspace *workspace, Arena *arena, const Database *database);

/* Adds `inserts`, and `parameters` if there are any. */
void exhibit_to_json(const Exhibit *exhibit, json_t *object);

/* "1 row", "2 rows" */
const char *counted(Arena *arena, int64_t count, const char *noun);
