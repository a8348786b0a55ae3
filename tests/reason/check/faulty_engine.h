/* The embedded SQLite with one fault injected. */
#pragma once

#include "engine/drivers/engine.h"

typedef struct {
    /* It runs queries with each `from` replaced by `to`, */
    const char *from;
    const char *to;
    /* or ends those that hold `from` with this status, */
    EngineStatus status;
    /* or changes each value of a result. */
    Value (*distort)(Value value);

    /* Only since a statement that holds this text, until the next reset. May be NULL. */
    const char *after;
    int least_rows; /* only while the table t has so many rows */
    bool once;
} Fault;

Engine *faulty_engine_open(Fault fault);
