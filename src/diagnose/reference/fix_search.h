/*
 * The search for a small edit that makes a query meet its goal.
 *
 * Every change to the query is scored by the test set. The few that come nearest the goal, and the
 * few that read most like the reference, are changed again, up to MOST_STEPS times. One that passes
 * the test set is verified, and a database on which it then fails joins the test set.
 */
#pragma once

#include "diagnose/reference/fault.h"
#include "diagnose/reference/verify.h"

enum { MOST_STEPS = 5 };

typedef struct {
    Fault fault;
    Span span; /* in the user's query */
    const char *clause;
    const char *remedy;
    int finding; /* the index of the analysis's finding whose fix this step is, or -1 */
} FixStep;

typedef struct {
    LIST(FixStep) steps; /* with no fix: at most one, which brings the query nearer its goal */
    const char *fix;     /* NULL if none was found */
    GoalCheck check;     /* of the fix */
} GoalFix;

/* `missed` is the check of the analysis's query. The answer lives in the analysis's arena. */
GoalFix fix_search(const GoalTarget *target, const GoalCheck *missed);
