/* The parts of a Client that speak PostgreSQL's protocol through libpq, as HSQLDB does too. */
#pragma once

#include "engine/drivers/server.h"

/* A connection keyword of libpq, which overrides the URL unless its value is NULL. */
typedef struct {
    const char *keyword;
    const char *value;
} PqOption;

/* `options` ends with a NULL keyword. The other functions take the result as `opaque`. */
void *pq_connect(const char *url, const PqOption *options, Deadline deadline, Error *error);
void pq_disconnect(void *opaque);
EngineStatus pq_query(void *opaque, const char *sql, Collector *collector, Error *error);
EngineStatus pq_copy(void *opaque, const char *sql, const char *input, Error *error);
void pq_abort(void *opaque);

/* The password that the link used, wherever libpq found it. */
const char *pq_password(void *opaque);
