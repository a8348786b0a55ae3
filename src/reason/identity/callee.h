/* What kind of function a name before a bracket calls. */
#pragma once

#include "engine/drivers/engine.h"
#include "reason/identity/sketch.h"

typedef enum {
    CALLEE_STEADY,    /* no call, or one whose value follows from its arguments and the settings */
    CALLEE_SET,       /* the same, for several rows */
    CALLEE_AGGREGATE, /* whose value does not turn on the order of the rows */
    CALLEE_COLLECTOR, /* an aggregate whose value may */
    CALLEE_VOLATILE,  /* or not known */
} Callee;

typedef struct {
    Arena *arena;
    Engine *server; /* with the whole schema; or NULL */
    Deadline deadline;
    GHashTable *answers; /* the server's, by name; NULL at first */
} Callees;

/* A routine of the schema is taken for steady here: its text must tell. */
Callee callee_at(Callees *callees, const Sketch *sketch, const Token *token);

/* Whether the token may call a routine of the schema that has not been dropped. */
bool token_calls_routine(const Sketch *sketch, const Token *token);

static inline bool callee_aggregates(Callee callee) {
    return callee == CALLEE_AGGREGATE || callee == CALLEE_COLLECTOR;
}
