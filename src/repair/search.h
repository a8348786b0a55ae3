/* The search for the cheapest series of mends after which a query runs. */
#pragma once

#include "repair/draft.h"

typedef LIST(const Draft *) DraftList;

typedef struct {
    DraftList repaired; /* the drafts that run and tie for the least cost */
    const Draft *stuck; /* for when there are none: the one that got furthest by likely mends */
} Repairs;

/* The work is bounded, and ends early at the inquiry's deadline. */
Repairs repairs_search(const Workshop *shop);
