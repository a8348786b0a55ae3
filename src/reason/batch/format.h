/* The ways to write the records of a batch. In each of them, users' text stays text. */
#pragma once

#include "reason/batch/pairs.h"
#include "reason/batch/record.h"

#include <stdio.h>

typedef struct {
    const char *name;
    const char *extension;
    bool is_document; /* it is of use only when whole, and its head needs the counts */

    /* `head` and `tail` may be NULL. */
    void (*head)(FILE *stream, Shard shard, const BatchCounts *counts);
    void (*record)(FILE *stream, Arena *scratch, const json_t *record, bool first);
    const char *tail;
} Format;

/* Both give NULL if there is none. */
const Format *format_named(const char *name);
const Format *format_of_file(const char *path);
