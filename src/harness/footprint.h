/* What a draft entered when it last ran, kept with the build so that it need not run again. */
#pragma once

#include "harness/venue.h"

typedef struct Footprint Footprint;

/* A draft that failed has entered nothing. With `test` NULL, or on failure, it is not saved. */
Footprint *footprint_record(Arena *arena, const Build *build, const HarnessTest *test,
                            const Showing *showing);

/* NULL if a test of this text has not run, on this build or an earlier state of it. */
Footprint *footprint_load(Arena *arena, const Build *build, const HarnessTest *test);

double footprint_seconds(const Footprint *footprint);

/* As goal_distance. In a function that has changed since, the run is taken to have just missed. */
Distance footprint_distance(const Footprint *footprint, const Goal *goal);

/* Whether it reached the goal, or entered code on the way there that may have changed since. */
bool footprint_may_reach(const Footprint *footprint, const Goal *goal);
