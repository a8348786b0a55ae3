/* A fault of an engine: confirmed from a fresh start, made small, and written up. */
#pragma once

#include "check/rig.h"

/* All that it takes to see a fault. */
typedef struct {
    Specimen *specimen;
    Scene scene;
    Database database;
    Symptom symptom;
} Repro;

/* Whether the symptom shows, with the engine in whatever state suits. */
bool repro_shows(Rig *rig, const Repro *repro);

/* Removes indexes, statistics and rows while the symptom stays. The new parts are in `arena`. */
void repro_shrink(Rig *rig, Arena *arena, Repro *repro, Deadline deadline);

typedef struct {
    Symptom symptom;

    /* With the schema and the query as they were given. */
    Exhibit exhibit; /* `inserts` may change indexes before the rows, and end with ANALYZE */
    Result expected;
    Result actual;       /* without rows after a crash or a hang */
    const char *message; /* the engine's, after a crash or a hang */

    /* With those shrunk too. */
    const char *script;    /* ready for a bug report */
    const char *signature; /* the features that the script needs; defects that share it are alike */
} Defect;

/* NULL if the symptom does not show again from a fresh start. The defect lives in `arena`. */
Defect *defect_make(Rig *rig, Arena *arena, Repro repro, Deadline deadline);

/* Such as "wrong rows". */
const char *symptom_name(Symptom symptom);

/* Adds `symptom`, `inserts`, `expected`, `actual` or `message`, `script` and `signature`. */
void defect_to_json(const Defect *defect, json_t *object);
