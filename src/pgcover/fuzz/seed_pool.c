#include "pgcover/fuzz/seed_pool.h"

#include "pgcover/corpus/effect.h"
#include "pgcover/patch/text.h"

#include <math.h>

/* Guesses. The limit for a source keeps the offspring of one seed from crowding out the others. */
enum { MOST_SEEDS = 64, MOST_FROM_ONE_SOURCE = 8 };

typedef struct {
    Arena *arena;
    FuzzSeed seed;
    IntList reached;
    double merit; /* the part of its worth that does not change */
    int draws;
} PooledSeed;

struct SeedPool {
    const TrialSetup *setup;
    const BuildComparison *comparison;
    const Topic *topic;
    PooledSeed seeds[MOST_SEEDS];
    int count;
    int trials;
    int *hits;         /* for each goal, how many of those trials reached it */
    GHashTable *paths; /* the hashes of the sets of goals that they reached */
};

static void free_seeds(void *opaque) {
    const SeedPool *pool = opaque;
    for (int i = 0; i < pool->count; i++)
        arena_free(pool->seeds[i].arena);
}

SeedPool *seed_pool_new(Arena *arena, const TrialSetup *setup, const BuildComparison *comparison,
                        const Topic *topic) {
    SeedPool *pool = ARENA_MAKE(arena, SeedPool, setup, comparison, topic,
                                .hits = ARENA_ARRAY(arena, int, setup->goals.count),
                                .paths = arena_new_table(arena, NULL, NULL));
    return arena_own(arena, pool, free_seeds);
}

bool seed_pool_note(SeedPool *pool, const TrialResult *trial) {
    guint path = 1;
    pool->trials++;
    LIST_FOREACH (goal, pool->comparison->goals) {
        pool->hits[*goal] += trial->distances[*goal] == 0;
        path = path * 31 + (trial->distances[*goal] == 0);
    }
    return g_hash_table_add(pool->paths, GUINT_TO_POINTER(path));
}

static bool is_tied(const Effect *effect, const Effect *effects, const bool *kept, int count) {
    for (int i = 0; i < count; i++) {
        const Effect *other = &effects[i];
        if (kept[i] && (text_lists_overlap(effect->made, other->mentions) ||
                        text_lists_overlap(other->made, effect->mentions)))
            return true;
    }
    return false;
}

FuzzSeed seed_pool_essence(Arena *arena, const SeedPool *pool, FuzzSeed seed,
                           const TrialResult *trial) {
    TextList all = seed.statements;
    IntList goals = pool->comparison->goals;
    int point = all.count - 1;
    while (trial->steps && goals.count > 0 && point > 0 &&
           !LIST_ANY(goal, goals, trial->steps[point][*goal] == 0))
        point--;
    Effect *effects = ARENA_ARRAY(arena, Effect, all.count);
    bool *kept = ARENA_ARRAY(arena, bool, all.count);
    for (int i = 0; i < all.count; i++) {
        PsqlStatement statement = statement_read(arena, all.items[i]);
        effects[i] = effect_of(arena, &statement);
        /* Settings, transactions, extensions and event triggers act without being named. */
        kept[i] = i == point || !trial->steps ||
                  (i < point && (effects[i].kind >= EFFECT_SETTING ||
                                 statement_at(&statement, 1, "extension event")));
    }
    for (bool grown = true; grown;) {
        grown = false;
        for (int i = 0; i < all.count; i++)
            if (!kept[i] && !trial->replies[i].failed &&
                is_tied(&effects[i], effects, kept, all.count))
                grown = kept[i] = true;
    }
    seed.statements = (TextList){0};
    seed.point = seed.failures = 0;
    for (int i = 0; i < all.count; i++) {
        if (kept[i])
            LIST_PUSH(arena, &seed.statements, all.items[i]);
        seed.point += kept[i] && i > point;
        seed.failures += kept[i] && trial->replies[i].failed;
    }
    return seed;
}

double seed_pool_affinity(const SeedPool *pool, TextList statements) {
    g_autoptr(Arena) arena = arena_new();
    return topic_affinity(pool->topic, text_list_join(arena, statements, " "));
}

/* The existing tests pass without most fixes, so what they reach too seldom differs. */
static double worth_of(const SeedPool *pool, const PooledSeed *pooled) {
    double rarest = 0;
    LIST_FOREACH (goal, pooled->reached) {
        double rarity = log((pool->trials + 10.0) / (pool->hits[*goal] + 10.0));
        rarest = MAX(rarest, pool->setup->goals.items[*goal].in_suite ? rarity : 3 + 2 * rarity);
    }
    return pooled->merit * (1 + rarest) / (1 + pooled->draws);
}

/* The factors are guesses: the topic may count twentyfold, and each of the others by half. */
static double merit_of(const SeedPool *pool, const FuzzSeed *seed, double seconds) {
    static const double SLOW_SECONDS = 0.2, LONG_BYTES = 1500;
    double bytes = 0;
    LIST_FOREACH (statement, seed->statements)
        bytes += (double)strlen(*statement);
    return exp(3 * MIN(seed_pool_affinity(pool, seed->statements), 1.2)) / (1 + seed->failures) /
           (1 + seconds / SLOW_SECONDS) / (1 + bytes / LONG_BYTES);
}

/* A new place, or that of the seed which should give way. */
static PooledSeed *place_for(SeedPool *pool, const char *source) {
    PooledSeed *worst = NULL;
    PooledSeed *worst_of_source = NULL;
    int of_source = 0;
    for (PooledSeed *each = pool->seeds; each < pool->seeds + pool->count; each++) {
        if (!worst || worth_of(pool, each) < worth_of(pool, worst))
            worst = each;
        if (g_strcmp0(each->seed.source, source) != 0)
            continue;
        of_source++;
        if (!worst_of_source || worth_of(pool, each) < worth_of(pool, worst_of_source))
            worst_of_source = each;
    }
    return of_source >= MOST_FROM_ONE_SOURCE ? worst_of_source
           : pool->count == MOST_SEEDS       ? worst
                                             : &pool->seeds[pool->count++];
}

static FuzzSeed seed_copy(Arena *arena, FuzzSeed seed) {
    SqlCase kept =
        case_keep(arena, &(SqlCase){seed.statements, seed.settings, .source = seed.source});
    return (FuzzSeed){kept.statements, kept.settings,       kept.source,
                      seed.mode,       .point = seed.point, seed.failures};
}

void seed_pool_add(SeedPool *pool, const FuzzSeed *seed, const TrialResult *trial, double seconds) {
    PooledSeed added = {arena_new(), .merit = merit_of(pool, seed, seconds)};
    added.seed = seed_copy(added.arena, *seed);
    added.reached = trial_goals_reached(added.arena, trial, pool->comparison->goals);
    PooledSeed *place = place_for(pool, seed->source);
    bool better = !place->arena || worth_of(pool, &added) > worth_of(pool, place);
    arena_free(better ? place->arena : added.arena);
    if (better)
        *place = added;
}

FuzzSeed seed_pool_draw(Arena *arena, SeedPool *pool, Random *random) {
    enum { STEPS = 1 << 20 };
    PooledSeed *drawn = NULL;
    double total = 0;
    for (PooledSeed *each = pool->seeds; each < pool->seeds + pool->count; each++) {
        double worth = worth_of(pool, each);
        total += worth;
        if (random_below(random, STEPS) < worth / total * STEPS)
            drawn = each;
    }
    if (!drawn)
        return (FuzzSeed){0};
    drawn->draws++;
    return seed_copy(arena, drawn->seed);
}
