/*
 * The output of a batch. Lines for a terminal or a pipe go out as they come. A file or a document
 * gathers in an unnamed file until it is whole, so that even a killed run leaves no part of it.
 */
#pragma once

#include "base/output.h"
#include "reason/batch/format.h"

typedef struct {
    const Format *format;
    const char *path; /* NULL or "-" for standard output */
    Shard shard;
    BatchCounts counts;
    Output output;
    FILE *spool; /* NULL while records go straight to the output */
} Report;

/* Whether the path is, or would become, an ordinary file. */
bool report_is_file(const char *path);

/* The report's first three fields are set, and the rest are zero. */
bool report_open(Report *report, Error *error);
bool report_add(Report *report, Arena *scratch, const json_t *record, Error *error);
bool report_commit(Report *report, Error *error);

/* Drops what was not committed. */
void report_close(Report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_close)
