/* Queries that do not run: where the fault is, what was probably meant, and the repaired text. */
#pragma once

#include "diagnose/findings/analysis.h"

/*
 * Reports each error of a query that does not run, with its span in the query's own text. If all
 * of them can be repaired, every finding's fix is the one text that repairs them all, and that text
 * is returned: it has run. Otherwise no finding has a fix, and NULL is returned.
 *
 * For a query that runs, this reports nothing and returns NULL.
 */
const char *repair_query(Analysis *analysis);
