/* One query over one schema, bound for the evaluator and drafted for an engine. */
#pragma once

#include "witness/workspace.h"

typedef struct {
    Schema *schema;
    Query *query;
    Query *ordered; /* the same with its order as part of the result; NULL without ORDER BY */
    Evaluator *evaluator;
    Stage *stage;     /* not built */
    Domains *domains; /* NULL until specimen_domains */
} Specimen;

/*
 * Unlike a workspace, it asks no engine, so it takes SQL that the embedded SQLite is too old for.
 * It lives in `arena`. NULL on failure, with ERROR_UNMODELLED if the query cannot be checked.
 */
Specimen *specimen_open(Arena *arena, const Setup *setup, Error *error);
void specimen_close(Specimen *specimen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Specimen, specimen_close)

const Domains *specimen_domains(Specimen *specimen);

/*
 * Copies the rows of a database over a similar schema, matching tables and columns by name.
 * False if the copy is not valid.
 */
bool specimen_adopt(Specimen *specimen, Arena *arena, const Database *foreign, Database *database);
