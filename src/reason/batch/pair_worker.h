/* What a worker does with a pair. A question goes in as bytes, and an answer comes out as JSON. */
#pragma once

#include "base/workers.h"
#include "reason/batch/pairs.h"
#include "reason/diff/diff.h"

enum { CONNECTING_SECONDS = 10 };

typedef struct {
    DiffOptions diff;
    double timeout; /* for each pair */
    uint64_t seed;
    const char *engine_address; /* may be NULL */
    bool lenient;
    Throwaways *throwaways; /* as in Setup; the workers share them */
} PairSettings;

typedef struct {
    PairSettings settings;
    Engine *engine; /* each worker opens its own, and keeps it from pair to pair */
} PairWorker;

/* A task's reply is empty if it was cancelled, since a search cut short is no answer. */
Work pair_worker_work(PairWorker *pair_worker, int jobs, const atomic_bool *cancelled);

/* All that the answer depends on, beside the settings. The pair has a dialect and no problem. */
GString *pair_worker_question(const Pair *pair);

/* The answer for a pair that has no verdict. Free with g_free. */
char *pair_worker_error(const Error *error);

/* The answer that an ended task amounts to, or NULL if it was cancelled. Free with g_free. */
char *pair_worker_answer(const TaskReport *report);
