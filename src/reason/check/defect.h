/* A fault of an engine: confirmed from a fresh start, made small, and written up. */
#pragma once

#include "reason/check/runner.h"

/* All that it takes to see a fault. */
typedef struct {
    CheckedQuery *checked;
    PhysicalDesign design;
    Database database;
    Discrepancy discrepancy;
} Repro;

/* Whether the discrepancy shows, with the engine in whatever state suits. */
bool repro_shows(Runner *runner, const Repro *repro);

/* Removes settings, indexes, statistics and rows while the fault stays. The new parts are in
 * `arena`. */
void repro_shrink(Runner *runner, Arena *arena, Repro *repro, Deadline deadline);

typedef struct {
    Discrepancy discrepancy;

    /* With the schema and the query as they were given. */
    Example example; /* `inserts` may change indexes and settings first, and end with ANALYZE */
    Result expected;
    Result actual;       /* without rows after a crash or a hang */
    const char *message; /* the engine's, after a crash or a hang */

    /* With those shrunk too. */
    const char *script;    /* ready for a bug report */
    const char *signature; /* the features that the script needs; defects that share it are alike */
} Defect;

/* NULL if the discrepancy does not show again from a fresh start. The defect lives in `arena`. */
Defect *defect_make(Runner *runner, Arena *arena, Repro repro, Deadline deadline);

/* Such as "wrong rows". */
const char *discrepancy_name(Discrepancy discrepancy);

/* Adds `symptom`, `inserts`, `expected`, `actual` or `message`, `script` and `signature`. */
void defect_to_json(const Defect *defect, json_t *object);
