/* What each engine implements. Private to this folder. */
#pragma once

#include "engine/engine.h"

typedef struct {
    /* Exactly one of these two is set, and stands in for the other. */
    EngineStatus (*run)(Engine *engine, Statement statement, Deadline deadline, Arena *arena,
                        Result *result, Error *error);
    EngineStatus (*run_batch)(Engine *engine, Batch *batch, Deadline deadline, Arena *arena,
                              Error *error);

    EngineStatus (*reset)(Engine *engine, Deadline deadline, Error *error);
    void (*close)(Engine *engine);
} Driver;

/* The first member of each driver's own state. */
struct Engine {
    const Driver *driver;
    EngineTraits traits;
    char version[128];
};

/* These set `error` as engine_run promises, and return the status. */
EngineStatus driver_reject(Error *error, int offset, const char *message);
EngineStatus driver_time_out(Error *error, Deadline deadline);
EngineStatus driver_fail(Error *error, EngineStatus status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
