/*
 * The search for a small edit that makes a query meet its goal.
 *
 * There are two ways to one. The direct way makes up the differences from the reference, however
 * many they are, but needs queries that are built alike. The beam search tries changes of every
 * kind, so it also mends a query that goes about it in another way, or has no reference.
 */
#pragma once

#include "diagnose/reference/steps.h"

typedef struct {
    FixStepList steps; /* with no fix: at most one, which brings the query nearer its goal */
    const char *fix;   /* NULL if none was found */
    GoalCheck check;   /* of the fix */
} GoalFix;

/* `missed` is the check of the analysis's query. The answer lives in the analysis's arena. */
GoalFix fix_search(const GoalTarget *target, const GoalCheck *missed);
