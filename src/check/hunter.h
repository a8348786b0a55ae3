/* What a hunt does in each of its processes. Private to this folder. */
#pragma once

#include "base/workers.h"
#include "check/hunt.h"

typedef struct {
    const char *address;
    int64_t end;    /* of the deadline */
    Engine *engine; /* opened for the first task */
} Hunter;

/*
 * For Work. The task's number is a seed. The reply is the JSON of the check with `dialect`,
 * `schema` and `query`, or else has `warning`, or `error` if the engine is out of reach.
 */
void hunter_perform(void *context, const Task *task, GString *reply);
void hunter_leave(void *context);
