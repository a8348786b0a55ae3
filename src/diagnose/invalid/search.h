/* The search for the cheapest series of repairs after which a query runs. */
#pragma once

#include "diagnose/invalid/draft.h"

typedef LIST(const Draft *) DraftList;

typedef struct {
    DraftList repaired; /* the drafts that run and tie for the least cost */
    const Draft *stuck; /* for when there are none: the one that got furthest by likely repairs */
} RepairOutcome;

/* The work is bounded, and ends early at the analysis's deadline. */
RepairOutcome repairs_search(Arena *arena, const Analysis *analysis);
