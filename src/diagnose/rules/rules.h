/* Queries that run but mislead. README.md says how a rule is written and tested. */
#pragma once

#include "diagnose/findings/analysis.h"

/*
 * Reports what the rules find in a query that runs. False if some suspicion was left untested,
 * for lack of time or because there were too many.
 */
bool rules_apply(Analysis *analysis);

/* The ids that the rules report under, each once. */
TextList rules_ids(Arena *arena);
