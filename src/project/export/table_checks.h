/* The queries by which a script sees what a write has done. */
#pragma once

#include "reason/workspace/workspace.h"

typedef struct {
    const char *sql;
    Result expected; /* in any order, and with no fresh value */
} TableCheck;

typedef LIST(TableCheck) TableChecks;

/* For each table that changes, and each that the statement writes to but must leave as it is. */
TableChecks list_table_checks(const Workspace *workspace, Arena *arena, const Database *database,
                              const Result *expected);
