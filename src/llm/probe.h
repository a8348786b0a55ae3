/* The connection test: a whole round of a tool call, its result and the model's answer. */
#pragma once

#include "llm/model.h"

typedef struct {
    ModelOutcome outcome; /* above all: answered, unreachable, bad key, unknown model, no tools */
    const char *message;  /* for people */
    const char *hint;     /* what to try; may be NULL */
    TextList models;      /* with an unknown model, some that the server lists */
    double seconds;
    ModelUsage usage;
} ModelProbe;

/* False only if model_open fails: what the server does is an outcome. */
bool model_probe(Arena *arena, const ModelSettings *settings, Deadline deadline, ModelProbe *probe,
                 Error *error);

/* {"status": model_outcome_name, "message", "hint", "models", "elapsed_ms", "usage"} */
json_t *model_probe_to_json(const ModelProbe *probe);
