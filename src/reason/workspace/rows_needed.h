/* How many rows a table must have before a query can show what it does. */
#pragma once

#include "reason/classes/classes.h"
#include "reason/workspace/workspace.h"

enum { MOST_ROWS_FOR_SUMS = 32 };

/* By the query's own numbers: COUNT(*) > 7 needs 8, LIMIT 6 needs 7, a five-way self-join 5. */
int rows_needed_by_numbers(Arena *arena, Rel *plan);

/* How the size of the tables bears on a query. */
typedef struct {
    int reach;     /* rows that it looks at together, as in a self-join, a frame or a recursion */
    int threshold; /* rows that let it pass a count, and then a limit or a rank among the groups */
    bool
        computes; /* with counts: a share, an average, a bucket. No number of rows is then enough */
    bool recurses; /* through a table, so that it sees further than any join */
} SizeNeeds;

SizeNeeds size_needs(Arena *arena, Rel *plan);

typedef struct {
    int rows;
    bool falls_short; /* some sum is proved to need more than that, or never to get there */
} SumNeeds;

/*
 * Asks the solver how many rows, from `least` to `most`, let each condition on a sum or a ratio be
 * met, missed and hit exactly. What cannot be had before the deadline is left out.
 */
SumNeeds rows_needed_by_solving(Workspace *workspace, ClassList classes, int least, int most,
                                Deadline deadline);

/* Whether one of a query's sum probes is proved to need more rows. */
bool sums_fall_short(Workspace *workspace, RelList probes, int rows, Deadline deadline);
