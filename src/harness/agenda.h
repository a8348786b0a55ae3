/* Which draft to run next, and which of those that reached something to keep. Threads may share it.
 */
#pragma once

#include "harness/draft.h"
#include "harness/footprint.h"
#include "harness/settings.h"

typedef struct Agenda Agenda;

/* Holds the scenarios, races, and the corpus's specs and scripts. */
Agenda *agenda_new(const Quarry *quarry, const Tunings *tunings, bool with_scripts);
void agenda_free(Agenda *agenda);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Agenda, agenda_free)

/* How likely a draft is to reach a goal. */
typedef struct {
    int goal;
    double odds;
} Hope;

typedef struct {
    Draft draft;
    double seconds; /* a guess, until it has run */
    LIST(Hope) hopes;
    bool aimed;       /* made for those goals, so each try makes the next less likely */
    bool has_sequels; /* a scenario to be run again with other workloads, if it comes near */
    bool taken;
    IntList reached; /* none again once it has been chosen */
    const char *output;
} Attempt;

/* Takes the one that promises most for its time, and should end within `seconds`. NULL if none. */
Attempt *agenda_take(Agenda *agenda, double seconds);

void agenda_settle(Agenda *agenda, Attempt *attempt, const Footprint *footprint, IntList reached,
                   const char *output);

typedef struct {
    const Draft *draft;
    IntList goals; /* for which it was chosen */
    double seconds;
    IntList reached;
    const char *output;
} Pick;

typedef LIST(Pick) PickList;

/* The fewest and simplest drafts that hold what was reached and is not yet closed. */
PickList agenda_preview(Arena *arena, Agenda *agenda);

/* The same, and none of them is offered again. */
PickList agenda_choose(Arena *arena, Agenda *agenda);

/* A finished test reaches these. */
void agenda_close(Agenda *agenda, IntList goals);
