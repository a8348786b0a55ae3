/* Queries that do not run: where the fault is, what was probably meant, and the repaired text. */
#pragma once

#include "diagnose/findings/analysis.h"

/* What is known of the query that was meant. It settles what the text alone leaves unclear. */
typedef struct {
    const void *context;
    int (*unlikeness)(const void *context, const char *sql);
    /* Edits, in order, after which the text runs; or none. `unknown` is a name, or else empty. */
    EditList (*replace)(const void *context, Arena *arena, const Source *source, Span unknown);
} RepairGuide;

/*
 * Reports each error of a query that does not run, with its span in the query's own text. If all
 * of them can be repaired, every finding's fix is the one text that repairs them all, and that text
 * is returned: it has run. Otherwise no finding has a fix, and NULL is returned.
 *
 * For a query that runs, this reports nothing and returns NULL. `guide` may be NULL.
 */
const char *repair_query(Analysis *analysis, const RepairGuide *guide);
