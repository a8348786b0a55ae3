/* A suite as `gen --format json` wrote it. Private to this folder. */
#pragma once

#include "reason/check/check.h"

/* Its texts belong to the JSON. */
typedef struct {
    int format;
    const Dialect *dialect;
    const char *schema;
    const char *query;
    json_t *cases;
    bool is_recorded;        /* its results are only what an engine did */
    const char *recorded_on; /* which one; may be NULL */
} StoredSuite;

bool stored_suite_unpack(json_t *json, const char *name, StoredSuite *suite, Error *error);

Value value_from_json(Arena *arena, const json_t *json);
Result result_from_json(Arena *arena, const json_t *json);

/* The clock that a case names, or NULL. */
const char *stored_clock(Arena *arena, const json_t *test);

/* replay.c. As check_suite, for a suite that is recorded. */
bool replay_recorded(Arena *arena, const Setup *setup, const StoredSuite *suite, Check *check,
                     Error *error);
