/* What a draft entered when it last ran, kept with the build so that it need not run again. */
#pragma once

#include "pgcover/harness/tap_runner.h"

typedef struct SavedCoverage SavedCoverage;

/* A draft that failed has entered nothing. With `test` NULL, or on failure, it is not saved. */
SavedCoverage *saved_coverage_record(Arena *arena, const Build *build, const HarnessTest *test,
                                     const TapResult *result);

/* NULL if a test of this text has not run, on this build or an earlier state of it. */
SavedCoverage *saved_coverage_load(Arena *arena, const Build *build, const HarnessTest *test);

double saved_coverage_seconds(const SavedCoverage *saved);

/* As goal_distance. In a function that has changed since, the run is taken to have just missed. */
Distance saved_coverage_distance(const SavedCoverage *saved, const LineGoal *goal);

/* Whether it reached the goal, or entered code on the way there that may have changed since. */
bool saved_coverage_may_reach(const SavedCoverage *saved, const LineGoal *goal);
