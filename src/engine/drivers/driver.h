/* What each engine implements. Private to this folder. */
#pragma once

#include "engine/drivers/engine.h"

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
    const char *collation; /* by default; NULL for the first that its dialect may have */
    const char *time_zone; /* NULL likewise */
    const char *address;   /* of a server */
    EngineOptions options;
};

/* These set `error` as engine_run promises, and return the status. */
EngineStatus driver_reject(Error *error, ErrorCode code, const char *sqlstate, int offset,
                           const char *message);
EngineStatus driver_reject_second(Error *error, int offset); /* a statement after the first */
EngineStatus driver_time_out(Error *error, Deadline deadline);
EngineStatus driver_overflow(Error *error); /* of a Collector that is full */
EngineStatus driver_fail(Error *error, EngineStatus status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A server has refused a statement for want of memory or disk. */
EngineStatus driver_out_of_room(Error *error);
