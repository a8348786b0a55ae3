/* Whether evidence says only what a tool gave. It checks the values, not the reasoning. */
#pragma once

#include "diagnose/agent/calls.h"
#include "diagnose/agent/opinion.h"

/*
 * The first row, number or quoted text of `support` that `source` lacks, as a phrase; or NULL.
 * A quoted row must lie within one row of a "rows" array there. A value in the words may be
 * anywhere in it, or in `known`; a number may also be a count of rows, or be rounded.
 */
const char *support_find_invention(Arena *arena, const Support *support, const json_t *source,
                                   const char *known);

/* NULL if it names a call that happened and agrees with it; else why not, as a sentence. */
const char *support_check(Arena *arena, const Support *support, const Calls *calls,
                          const char *known);
