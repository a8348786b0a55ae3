/* For each missed goal, the cases worth mutating, and whose turn it is. Threads may share it. */
#pragma once

#include "base/random.h"
#include "pgcover/trial/case_store.h"

typedef struct {
    TextList statements;
    const char *settings;
    const char *source; /* of its first ancestor */
    TrialMode mode;     /* the fastest at which it comes as near */
    Distance distance;
    bool trimmed; /* it has no statement that it does not need */
    int point;    /* how many statements follow the one that matters */
    int failures; /* how many of its statements raise an error */
} FuzzSeed;

typedef struct SeedQueue SeedQueue;

/* Each goal's share of the time is in proportion to its weight, among other things. */
SeedQueue *seed_queue_new(Arena *arena, const TrialSetup *setup, CaseStore *store,
                          const double *weights);

/*
 * Of these goals, the one that has had least time for its priority; -1 if none is left. One that is
 * reached only with an error has a few more turns.
 */
int seed_queue_next_goal(SeedQueue *queue, IntList among);

/* Adds to the time that a goal has had. */
void seed_queue_charge(SeedQueue *queue, int goal, double seconds);

/* Keeps the seed for each goal that no trial has come as near to. True if there is one. */
bool seed_queue_offer(SeedQueue *queue, const FuzzSeed *seed, const TrialResult *trial);

/* Keeps it for this goal and its neighbours if it is nearly as good as their best, for variety. */
void seed_queue_admit(SeedQueue *queue, int goal, const FuzzSeed *seed, const TrialResult *trial);

/* A copy of one, more likely a near one. It has no statements if the goal has no seed. */
FuzzSeed seed_queue_draw(Arena *arena, SeedQueue *queue, int goal, Random *random);

/* Puts a trimmed seed in the place of the one that it came from. */
void seed_queue_replace(SeedQueue *queue, int goal, const FuzzSeed *old, const FuzzSeed *seed);

/* How often it has been asked this for the goal before. */
int seed_queue_count_turn(SeedQueue *queue, int goal);

/* False once rollback trials have claimed the goal too often in vain. `in_vain` counts one more. */
bool seed_queue_trusts(SeedQueue *queue, int goal, bool in_vain);
