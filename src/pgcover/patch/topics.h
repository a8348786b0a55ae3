/* What a change is about, in the words of someone who writes SQL. */
#pragma once

#include "pgcover/patch/change.h"

/* The part of PostgreSQL that a file belongs to: "planner", "btree", "contrib/hstore", "other". */
const char *module_of_file(Arena *arena, const char *file);

/*
 * The SQL features that the subject, paths, changed lines and targets suggest, the likeliest first:
 * "partitioning", "triggers", "window functions"... The table in topics.c has all the names.
 */
TextList features_of_change(Arena *arena, const Change *change);
