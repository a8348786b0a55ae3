/* The search for an edit that makes a write do what its reference does. */
#pragma once

#include "diagnose/reference/fix_search.h"

/* As fix_search. */
GoalFix write_fix_search(const GoalTarget *target);
