/* Output that is whole or absent: a file takes its name only once all of it is written. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    const char *path; /* NULL for standard output */
    char *target;     /* the file to replace; NULL when writing straight to a device or pipe */
    char *draft;      /* the name of what is being written, if it has one */
} Output;

/* A NULL path or "-" is standard output. */
bool output_open(Output *output, const char *path, Error *error);

/* Flushes, reports any failed write, and moves the file into place. */
bool output_commit(Output *output, Error *error);

/* Drops what was not committed. Safe on a zeroed or committed Output. */
void output_discard(Output *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, output_discard)
