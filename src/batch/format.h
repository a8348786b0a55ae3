/* The ways to write the records of a batch. In each of them, users' text stays text. */
#pragma once

#include "batch/pairs.h"
#include "batch/record.h"

#include <stdio.h>

typedef struct {
    const char *name;
    const char *extension;
    bool is_document; /* it is of use only when whole, and its head needs the tally */

    /* `head` and `tail` may be NULL. */
    void (*head)(FILE *stream, Shard shard, const Tally *tally);
    void (*record)(FILE *stream, Arena *scratch, const json_t *record, bool first);
    void (*tail)(FILE *stream);
} Format;

/* Both give NULL if there is none. */
const Format *format_named(const char *name);
const Format *format_of_file(const char *path);
