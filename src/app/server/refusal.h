/* Every way in which the API says no. */
#pragma once

#include "base/error.h"

typedef enum {
    REFUSAL_NONE,
    REFUSAL_BAD_REQUEST,
    REFUSAL_TOKEN,
    REFUSAL_ORIGIN,
    REFUSAL_ENDPOINT,
    REFUSAL_NOT_FOUND,
    REFUSAL_METHOD,
    REFUSAL_DATA_MISSING,
    REFUSAL_TOO_LARGE,
    REFUSAL_MEDIA_TYPE,
    REFUSAL_INPUT,
    REFUSAL_UNMODELLED,
    REFUSAL_TIMEOUT,
    REFUSAL_MEMORY,
    REFUSAL_SYSTEM,
    REFUSAL_CRASHED,
    REFUSAL_NO_ENGINE,
    REFUSAL_BUSY,
} RefusalCode;

/* Start with {0}. If only `error` is set, as by a job that knows no HTTP, its kind is the code. */
typedef struct {
    RefusalCode code;
    Error error;
} Refusal;

/* The first refusal wins. Returns false. */
bool refuse(Refusal *refusal, RefusalCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline bool refused(const Refusal *refusal) {
    return refusal->error.kind != ERROR_NONE;
}

unsigned refusal_status(const Refusal *refusal);

/* {"error": {"code", ...}}, with the fields of error_to_json. */
json_t *refusal_to_json(const Refusal *refusal);
