/* Workspaces from texts, and replay on SQLite that shares no code with the product's. */
#pragma once

#include "reason/workspace/workspace.h"

/* `right` may be NULL. Aborts on bad input. */
Workspace *fixture_open(Arena *arena, const char *dialect, const char *schema, const char *left,
                        const char *right, bool whole_schema);

/* Loads the scripts with foreign keys enforced, and gives the query's rows. */
Result fixture_replay(Arena *arena, const char *schema, const char *inserts, const char *query);
