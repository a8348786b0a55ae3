/* The body of a request. It starts as most servers want it, and drops what one refuses. */
#pragma once

#include "llm/model.h"

typedef enum {
    QUIRK_COMPLETION_TOKENS = 1 << 0,     /* the output limit is max_completion_tokens */
    QUIRK_ALWAYS_REASONING = 1 << 1,      /* every assistant message needs reasoning_content */
    QUIRK_TOOLS_WITHOUT_THOUGHT = 1 << 2, /* tools need a reasoning_effort of "none" */
    QUIRK_NO_USAGE = 1 << 3,
    QUIRK_NO_TEMPERATURE = 1 << 4,
    QUIRK_NO_SCHEMA = 1 << 5,
    QUIRK_NO_EFFORT = 1 << 6,
    QUIRK_NO_THINKING = 1 << 7,
} Quirk;

typedef unsigned Quirks;

/* `refused` is an object whose keys are the extras to leave out. Free with g_free. */
char *request_body(const ModelSettings *settings, const ModelRequest *request, Quirks quirks,
                   const json_t *refused);
