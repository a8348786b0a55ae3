/* The lines of a file or a pipe as they come, without ever holding all of them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Lines Lines;

typedef enum {
    READ_DONE,
    READ_LATER, /* a pipe has nothing yet */
    READ_END,   /* of the input, or with an error */
} ReadStatus;

typedef struct {
    const char *bytes; /* until the next read; meant as UTF-8, but not checked */
    size_t size;
    int64_t number; /* from 1 */
} Line;

/* "-" is standard input. UTF-16 and UTF-32 are converted. NULL on failure. */
Lines *lines_open(const char *path, Error *error);
void lines_close(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_close)

/*
 * The next line that is not blank, without a byte-order mark or its line end. If `patient`, it
 * waits a tenth of a second for a pipe.
 */
ReadStatus lines_read(Lines *lines, bool patient, Line *line, Error *error);
