/* Which draft to run next, and which to keep. Threads may share it. */
#pragma once

#include "pgcover/harness/draft.h"
#include "pgcover/harness/saved_coverage.h"
#include "pgcover/harness/settings.h"

typedef struct DraftQueue DraftQueue;

/* Holds the scenarios, races, and the corpus's specs and scripts. */
DraftQueue *draft_queue_new(Arena *parent, const MissedGoals *missed, const Tunings *tunings,
                            bool with_scripts);

/* How likely a draft is to reach a goal. */
typedef struct {
    int goal;
    double odds;
} GoalChance;

typedef struct {
    TestDraft draft;
    double seconds; /* a guess, until it has run */
    LIST(GoalChance) chances;
    bool aimed;          /* made for those goals, so each try makes the next less likely */
    bool has_follow_ups; /* a scenario to be run again with other workloads, if it comes near */
    bool taken;
    IntList reached; /* none again once it has been chosen */
    const char *output;
} QueuedDraft;

/* Takes the one that promises most for its time, and should end within `seconds`. NULL if none. */
QueuedDraft *draft_queue_take(DraftQueue *queue, double seconds);

void draft_queue_record(DraftQueue *queue, QueuedDraft *attempt, const SavedCoverage *saved,
                        IntList reached, const char *output);

typedef struct {
    const TestDraft *draft;
    IntList goals; /* for which it was chosen */
    double seconds;
    IntList reached;
    const char *output;
} Pick;

typedef LIST(Pick) PickList;

/* The fewest and simplest drafts that hold what was reached and is not yet closed. */
PickList draft_queue_preview(Arena *arena, DraftQueue *queue);

/* The same, and none of them is offered again. */
PickList draft_queue_choose(Arena *arena, DraftQueue *queue);

/* A finished test reaches these. */
void draft_queue_close(DraftQueue *queue, IntList goals);
