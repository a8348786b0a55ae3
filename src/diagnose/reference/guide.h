/* The reference as a guide to repairing a query that does not run. */
#pragma once

#include "diagnose/invalid/repair.h"
#include "diagnose/reference/goal.h"

/*
 * It lives in the analysis's arena. NULL if there is no reference that can be read, and with hints:
 * what it chose or wrote would show in the findings on the repaired query.
 */
const RepairGuide *goal_guide(const Analysis *analysis, const Goal *goal);
