/* A proof that needs no plan: a statement that has one outcome is equal to itself. */
#pragma once

#include "reason/workspace/workspace.h"

/*
 * Whether the two subjects are one statement but for layout, comments, the case of words, and
 * aliases, and it has one outcome on each database. Rows that its last ORDER BY leaves tied may
 * still fall either way. False where there is any doubt, and once the deadline has passed.
 */
bool subjects_are_identical(const Workspace *workspace);
