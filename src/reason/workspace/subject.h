/* A query under study. If it has no plan but an engine accepts it, the engine can still run it. */
#pragma once

#include "engine/staging/stage.h"
#include "reason/workspace/mentions.h"
#include "reason/workspace/partial.h"

typedef struct {
    const Source *source;
    Query *query;  /* NULL if it is not modelled */
    Error problem; /* why not */
    const char *sql;
    const char *staged; /* that, as its stage takes it */
    int offset;         /* of the SQL in its source */
    int width;          /* 0 until a server has run it, if it has no plan */
    const char **names; /* of the columns */
    bool sorts;         /* it ends in ORDER BY */

    /* With skips_added_columns: those that `width` and `names` leave out, and the places of the
     * rest. */
    TextList added_columns;
    IntList kept_columns;
    bool added_can_fail;

    bool is_migrated; /* its engine makes its rows of the other subject's */
    Mentions mentions;

    /* These are there if an engine may have to give its results. */
    const char *shuffled; /* see ties.h */
    Partial partial;      /* with no plan */

    /* Two subjects over one schema share these, but for a stage on an engine of its own. */
    Schema *schema;
    Evaluator *evaluator;
    Stage *stage;     /* NULL if there is no engine to confirm its answers */
    Engine *embedded; /* if it has opened one */
} Subject;

/*
 * Binds the query, unless `known` says already why it has no plan. False if that fails and no
 * engine could take over.
 */
bool subject_bind(Subject *subject, Schema *schema, const Source *source, bool takes_writes,
                  const Error *known, Error *error);

/* Lets a server have the last word on whether this is a query, and on its parameters' types. */
bool subject_prepare(Subject *subject, WholeSchema *whole, Error *error);

/* Lets SQLite, with the tables in place, have the last word on whether this is a query. */
bool subject_vet(Subject *subject, Arena *arena, Engine *sqlite, Error *error);

/* Whether it ends in ORDER BY, as far as its words tell. */
bool sql_sorts(Arena *arena, const Dialect *dialect, const char *sql);

/* The plan by which to look for data: its own, a partial one, or NULL. */
static inline Query *subject_guide(const Subject *subject) {
    return subject->query ?: subject->partial.query;
}

/* The database as the subject's schema holds it. False if it is not valid there. */
bool subject_database(const Subject *subject, Arena *arena, const Database *database,
                      Database *own);
