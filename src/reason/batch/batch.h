/* Many pairs of queries compared on all cores, with the records in the order of the input. */
#pragma once

#include "reason/batch/format.h"
#include "reason/batch/pair_worker.h"

typedef struct {
    PairInput input;
    PairSettings settings;
    int jobs; /* 0 for all cores */
    const Format *format;
    const char *output_path; /* for a file, a journal beside it lets the batch resume */
    const atomic_bool *cancelled;
} BatchOptions;

typedef struct {
    BatchCounts counts;
    int64_t resumed;     /* answers that came from the journal */
    int64_t outdated;    /* answers in the journal that fit no pair */
    int64_t retries;     /* pairs that failed through no fault of theirs; the journal then stays */
    const char *journal; /* its path, or NULL */
} BatchSummary;

/* False if the batch as a whole fails or is cancelled. A bad pair is no failure. */
bool batch_run(Arena *arena, const BatchOptions *options, BatchSummary *summary, Error *error);
