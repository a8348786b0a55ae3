/* The two ways to make a suite. Private to this folder. */
#pragma once

#include "reason/gen/gen.h"

/*
 * From a plan, with results by the evaluator. The plan is the subject's own or a partial one, whose
 * cases are only seeds and are not tried on the engine. `rejections` counts those that it refused.
 */
bool suite_from_plan(Workspace *workspace, Query *query, const GenOptions *options, Suite *suite,
                     int *rejections, Error *error);

/* From what the engine does, on the databases of `seeds` and on variations of them. */
bool suite_from_engine(Workspace *workspace, const Suite *seeds, Suite *suite, Error *error);
