/* One query or write over one schema, bound for the evaluator and drafted for an engine. */
#pragma once

#include "reason/workspace/workspace.h"

typedef struct {
    Schema *schema;
    Query *query;
    Query *ordered; /* the same with its order as part of the result; NULL without ORDER BY */
    bool expects_failures; /* else a database on which the query fails is passed over */
    Evaluator *evaluator;
    Engine *engine;
    Stage *stage;     /* not built; NULL if it needs the whole schema, as a write does */
    Domains *domains; /* NULL until checked_query_domains */
} CheckedQuery;

/*
 * Unlike a workspace, it asks no engine, so it takes SQL that the embedded SQLite is too old for.
 * It lives in `arena`. NULL on failure, with ERROR_UNMODELLED if the query cannot be checked.
 */
CheckedQuery *checked_query_open(Arena *arena, const Setup *setup, Error *error);

const Domains *checked_query_domains(CheckedQuery *checked);
