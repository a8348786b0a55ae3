/* A query under study. If it has no plan but SQLite accepts it, SQLite can still run it. */
#pragma once

#include "engine/staging/stage.h"
#include "sql/plan/bind.h"

typedef struct {
    const Source *source;
    Query *query;  /* NULL if it is not modelled */
    Error problem; /* why not */
    const char *sql;
    int offset; /* of the SQL in its source */
    int width;
    const char **names; /* of the columns */
    bool sorts;         /* it ends in ORDER BY */

    /* With no plan: the SQL with its ties broken at random. If SQLite rejects that, as it does for
     * a compound with a LIMIT, no result of the query counts as settled. */
    const char *shuffled;
    const char *limits_shuffled; /* only the ties before a LIMIT, which SQLite accepts more often */

    /* Two subjects over one schema share these, but for a stage on an engine of its own. */
    Schema *schema;
    Evaluator *evaluator;
    Stage *stage;     /* NULL if there is no engine to confirm its answers */
    Engine *embedded; /* if it has opened one */
} Subject;

/*
 * Binds the query. False if that fails and no engine can take over. With no plan, every table and
 * column that its words name counts as read, and its literals are added to `constants`.
 */
bool subject_bind(Subject *subject, Schema *schema, const Source *source, ValueList *constants,
                  Error *error);

/* Lets SQLite, with the tables in place, have the last word on whether this is a query. */
bool subject_vet(Subject *subject, Arena *arena, Engine *sqlite, Error *error);

/* The database as the subject's schema holds it. False if it is not valid there. */
bool subject_database(const Subject *subject, Arena *arena, const Database *database,
                      Database *own);
