/* Whether a case does something else on another build, in a way that a test could rely on. */
#pragma once

#include "pgcover/report/report.h"
#include "pgcover/trial/runner.h"

/* Whether the trial came where the comparison's build differs. */
bool trial_may_differ(const TrialResult *trial, const BuildComparison *comparison);

/* Runs the statements on the comparison's build as `trial` ran them, and gives the first
 * difference. */
Difference trial_compare(Arena *arena, TrialRunner *runner, const BuildComparison *comparison,
                         TextList statements, const TrialResult *trial, TrialMode mode);

/* The same on two new servers. Used ones differ by their pasts, as in the sizes of their catalogs.
 */
Difference trial_compare_afresh(Arena *arena, TrialRunner *runner,
                                const BuildComparison *comparison, TextList statements);

/* What two cases have in common if they show one difference, as far as their texts can tell. */
const char *difference_gist(Arena *arena, const Difference *difference);

/* What changes between machines and days, even if two runs here and now agree. */
bool output_may_vary(const char *output);
bool rows_may_vary(const char *statement);

/* Whether the order of the reply's rows is left to the server. */
bool rows_are_unordered(Arena *arena, const char *statement, const Reply *reply);
