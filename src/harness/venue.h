/* Runs a spec or a script in a jail, on new clusters, and counts as a stock coverage build would.
 */
#pragma once

#include "harness/harness.h"

/* For one thread at a time. */
typedef struct Venue Venue;

/* NULL on failure. */
Venue *venue_open(const Build *build, const atomic_bool *cancelled, Error *error);
void venue_close(Venue *venue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Venue, venue_close)

/* Whether Perl has what PostgreSQL's TAP modules need. */
bool venue_can_run_scripts(Venue *venue, Deadline deadline);

typedef enum {
    MANNER_QUICK,    /* on copies of a data folder; a spec passes if it runs to its end */
    MANNER_FAITHFUL, /* through initdb and PostgreSQL's own drivers, as a developer would run it */
} Manner;

typedef struct {
    bool passed;
    bool cut_short; /* by the deadline */
    const char *output;
    double seconds;
    Tally *tally; /* of the processes that exited in good order; good until the next run */
} Showing;

Showing venue_run(Arena *arena, Venue *venue, const HarnessTest *test, Manner manner,
                  Deadline deadline);

/* Those of the goals that it reached; none unless it passed. */
IntList showing_reached(Arena *arena, const Showing *showing, const Brief *brief, IntList goals);
