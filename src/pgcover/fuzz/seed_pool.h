/*
 * The cases that pass through one change, and which to mutate next. None is nearer to a difference
 * than another in any way that can be measured, so they are ranked by what makes one likely: a rare
 * way through the changed lines, and having much of what the change is about. For one thread.
 */
#pragma once

#include "pgcover/corpus/topic.h"
#include "pgcover/fuzz/seed_queue.h"

typedef struct SeedPool SeedPool;

/* It keeps its arguments. */
SeedPool *seed_pool_new(Arena *arena, const TrialSetup *setup, const BuildComparison *comparison,
                        const Topic *topic);

/* Counts what a trial reached. True if none has reached just those of the comparison's goals. */
bool seed_pool_note(SeedPool *pool, const TrialResult *trial);

/*
 * The seed's last statement that passes through the change, with those that are tied to it by
 * names. Others would lend it the topic's words for nothing.
 */
FuzzSeed seed_pool_essence(Arena *arena, const SeedPool *pool, FuzzSeed seed,
                           const TrialResult *trial);

double seed_pool_affinity(const SeedPool *pool, TextList statements);

/* Keeps a copy, if it ranks above the worst. `seconds` is what it takes to run. */
void seed_pool_add(SeedPool *pool, const FuzzSeed *seed, const TrialResult *trial, double seconds);

/* A copy of one, which then ranks lower. It has no statements if the pool has no seed. */
FuzzSeed seed_pool_draw(Arena *arena, SeedPool *pool, Random *random);
