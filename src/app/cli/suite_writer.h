/* Writing cases, one at a time, in each of the formats of `gen`. */
#pragma once

#include "reason/gen/gen.h"

#include <stdio.h>

typedef struct SuiteFormat SuiteFormat;

typedef struct {
    const SuiteFormat *format;
    FILE *stream;
    Workspace *workspace;
    int64_t written;
} SuiteWriter;

/* `format` is text, json, sql or sqllogictest. */
SuiteWriter suite_writer_start(const char *format, FILE *stream, Workspace *workspace);

/* `arena` is for scratch. */
void suite_writer_add(SuiteWriter *writer, Arena *arena, const Case *test);

/* `rest` holds the fields that follow the cases in JSON; it is released. */
void suite_writer_finish(SuiteWriter *writer, json_t *rest);
