/*
 * What an engine does with the subjects, where no plan says what they must do.
 *
 * One run proves little, since SQL leaves some choices to the engine and some to its settings. So
 * a result counts only if it is steady while those are varied.
 */
#pragma once

#include "reason/workspace/workspace.h"

/* Draws of empty tables, until the query takes the values of its parameters. */
enum { TRIES_FOR_PARAMETERS = 10 };

/* Loads each stage. `loaded` gets the database as each subject's schema holds it. */
EngineStatus observe_load(Workspace *workspace, Arena *arena, const Database *database,
                          Deadline deadline, Database *loaded, Error *problem);

/* The same in a moment's time. False if the rows do not load. */
bool observe_loads(Workspace *workspace, const Database *database);

/* Whether the rows meet the rules that only an engine can judge. Quick if there are none. */
bool observe_rows_load(Workspace *workspace, const Database *database);

/* One result for each subject. False if the rows do not load, or a subject has no outcome. */
bool observe_outcomes(Workspace *workspace, Arena *arena, const Database *database,
                      Result *results);

/* For other SQL like the subject's. It uses the database that was loaded last, or observed. */
bool observe_variant(Workspace *workspace, const Subject *subject, Arena *arena,
                     const Database *database, const char *sql, Result *result);

typedef enum { STEADY_LIKELY, STEADY_SURE } Steadiness;

/* Whether they stay so under other orders of the rows, other plans, and other orders of ties. */
bool observe_is_steady(Workspace *workspace, const Database *database, const Result *results,
                       Comparison comparison, Steadiness wanted);

/* Whether they change under another collation, as far as the server has one. */
bool observe_needs_collation(Workspace *workspace, const Database *database, const Result *results);

/* As workspace_settings_needed, for what only the engine knows. */
unsigned observe_settings_needed(Workspace *workspace, const Database *database);
