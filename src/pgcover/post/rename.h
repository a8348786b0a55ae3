/* Gives the objects of a case names that no other test uses, so that it can go into any file. */
#pragma once

#include "pgcover/trial/case.h"

/* The SQL of all tests of a tree, in lower case. */
const char *tests_text(Arena *arena, const char *tree);

/* A word or two of a change's id to start its names with, and none of `others`. */
const char *stem_for(Arena *arena, const char *id, TextList others);

/*
 * A copy whose objects are named like `stem`_tbl, by names that are nowhere in `taken`. It is the
 * case itself if it makes none, or if the goals or its difference depend on its names.
 */
const SqlCase *case_rename(Arena *arena, TrialRunner *runner, const SqlCase *test_case,
                           IntList goals, const char *stem, const char *taken);

/* The names that the statements bring into a schema or the cluster. */
TextList names_made(Arena *arena, TextList statements);
