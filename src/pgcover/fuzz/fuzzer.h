/* What the kinds of turn share: running a seed, and keeping what it finds. Private to this folder.
 */
#pragma once

#include "base/progress.h"
#include "pgcover/fuzz/mutator.h"
#include "pgcover/fuzz/search.h"
#include "pgcover/fuzz/seed_queue.h"

typedef struct ComparisonState ComparisonState;

typedef struct {
    const FuzzRequest *request;
    SeedQueue *queue;
    HintSources sources;
    GuardHints **hints; /* for each goal, worked out at its first turn */
    ComparisonState **comparisons;
    IntList watched;
    Arena *arena;
    atomic_int next_start;
    atomic_int threads;
    atomic_llong trials;
    atomic_llong mutants;
    atomic_llong failed_mutants;
    int64_t next_tick;
    Progress progress;
    GMutex lock; /* for the arena, the hints, the comparisons and the progress */
} Fuzzer;

typedef struct {
    Fuzzer *fuzzer;
    TrialRunner *runner;
    Random random;
    Arena *arena; /* cleared after each turn */
} FuzzThread;

/* fuzzer.c */

/* Adopts it if it reaches a goal that is wanted, and queues it for those that it comes nearer to.
 */
TrialResult fuzz_try(Arena *arena, FuzzThread *thread, FuzzSeed *seed, CaseOrigin origin);

enum { USUAL_REPAIRS = 2 };

/* The same, and then so many times mended while it has an error. */
TrialResult fuzz_try_mended(FuzzThread *thread, Mutator *mutator, FuzzSeed *seed, int repairs);

/* For mutants of the seed, whose objects it lists. The caller gives it an arena. */
Mutator fuzz_mutator(FuzzThread *thread, const FuzzSeed *seed, const GuardHints *hints);

/* Whether a mutant should be skipped: one that cannot roll back costs as much as twenty others. */
bool fuzz_is_too_slow(Mutator *mutator, const FuzzSeed *parent, TextList mutant);

/* Those that a rollback trial can run. */
TextList rollback_part(Arena *arena, TextList statements);

/* A statement of the corpus with its set-up, which has no statements if that is too long. */
FuzzSeed fuzz_seed_from_corpus(FuzzThread *thread, int statement);

/* One of the cases that were found for a change; empty if there is none. */
TextList fuzz_find_of(FuzzThread *thread, int change);

/* A SELECT of one of the hints' nearest functions. It has no statements if there is none. */
FuzzSeed fuzz_seed_of_call(FuzzThread *thread, const GuardHints *hints);

/* A template, or an example of the manual that has one of the hints' words. */
FuzzSeed fuzz_seed_at_random(FuzzThread *thread, const GuardHints *hints);

/* directed.c: a turn for a goal, which is charged for it. */
void fuzz_goal(FuzzThread *thread, int goal);

/* likely_statements.c: by their numbers in the corpus, the likeliest first. */
IntList statements_to_compare(Arena *arena, const FuzzRequest *request,
                              const BuildComparison *comparison, const Topic *topic);

/* differential.c */
ComparisonState *comparison_state_new(Arena *arena);

/* The open comparison that has had least time for its weight; -1 if there is none. */
int fuzz_next_comparison(Fuzzer *fuzzer);
void fuzz_comparison(FuzzThread *thread, int index);
