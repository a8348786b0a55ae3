/*
 * A query against its goal: the rows missing and extra, a smallest database on which it goes wrong,
 * the clause at fault, and the smallest edit of the user's own text that makes it right.
 */
#pragma once

#include "diagnose/findings/analysis.h"

/* It has a reference, expected rows, or both. */
typedef struct {
    const Source *reference; /* a query that is right; its ORDER BY, if any, makes order count */
    const Source *expected;  /* the right rows on the user's data, as CSV */
    bool hints; /* give no fix, no remedy and no word of the reference's text in the findings */
} Goal;

typedef enum { GOAL_MET, GOAL_MISSED, GOAL_UNDECIDED } GoalVerdict;

typedef struct {
    GoalVerdict verdict;
    const char *against; /* with GOAL_MET: "the reference query, on ..." */
    TextList limits;     /* sentences on what was not checked */
} GoalAnswer;

/*
 * With GOAL_MISSED, adds at least one error to analysis->findings. Call it after the rules: a fix
 * of theirs that meets the goal makes its finding that error. A query that does not run is
 * GOAL_UNDECIDED. False for a bad reference or CSV, or for expected rows with no user's rows.
 */
bool goal_check(Analysis *analysis, const Goal *goal, GoalAnswer *answer, Error *error);
