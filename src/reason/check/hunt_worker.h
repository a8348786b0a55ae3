/* What a hunt does in each of its processes. Private to this folder. */
#pragma once

#include "base/workers.h"
#include "reason/check/hunt.h"

enum { CONNECT_SECONDS = 30 };

typedef struct {
    const char *address;
    Throwaways *throwaways;
    int64_t end;            /* of the deadline */
    const Catalog *catalog; /* of the user's schema, or NULL */
    Engine *engine;         /* opened for the first task */
} HuntWorker;

/*
 * For Work. The task's number is a seed. The reply is the JSON of the check with `dialect`,
 * `schema` and `query`, or else has `warning`, or `error` if the engine is out of reach.
 */
void hunt_worker_perform(void *context, const Task *task, GString *reply);
void hunt_worker_leave(void *context);
