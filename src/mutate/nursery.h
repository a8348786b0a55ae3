/* For each missed goal, the cases worth mutating, and whose turn it is. Threads may share it. */
#pragma once

#include "base/random.h"
#include "lab/shelf.h"

typedef struct {
    TextList statements;
    const char *settings;
    const char *source; /* of its first ancestor */
    Pace pace;          /* the fastest at which it comes as near */
    Distance distance;
    bool trimmed; /* it has no statement that it does not need */
    bool fails;   /* a statement of it raises an error */
} Seed;

typedef struct Nursery Nursery;

/* Each goal's share of the time is in proportion to its hope, among other things. */
Nursery *nursery_new(const Brief *brief, Shelf *shelf, const double *hopes);
void nursery_free(Nursery *nursery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nursery, nursery_free)

/* The missed goal that has had least time for its promise; -1 if none is left. */
int nursery_next_goal(Nursery *nursery);

/* Adds to the time that a goal has had. */
void nursery_charge(Nursery *nursery, int goal, double seconds);

/* Keeps the seed for each goal that the trial comes nearer to than any before. True if there is
 * one. */
bool nursery_offer(Nursery *nursery, const Seed *seed, const Trial *trial);

/* Keeps it for this goal and its neighbours if it is nearly as good as their best, for variety. */
void nursery_admit(Nursery *nursery, int goal, const Seed *seed, const Trial *trial);

/* A copy of one, more likely a near one. It has no statements if the goal has no seed. */
Seed nursery_draw(Arena *arena, Nursery *nursery, int goal, Random *random);

/* Puts a trimmed seed in the place of the one that it came from. */
void nursery_replace(Nursery *nursery, int goal, const Seed *old, const Seed *seed);

/* How often it has been asked this for the goal before. */
int nursery_count_turn(Nursery *nursery, int goal);

/* False once hasty trials have claimed the goal too often in vain. `in_vain` counts one more. */
bool nursery_trusts(Nursery *nursery, int goal, bool in_vain);
