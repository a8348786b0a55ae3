#include "pgcover/fuzz/seed_queue.h"

#include <math.h>

/* Guesses. More seeds, up to SLACK branches worse than the best, trade depth for variety. */
enum { MOST_SEEDS = 24, SLACK = 3, MOST_FALSE_CLAIMS = 6, TURNS_TO_LOSE_AN_ERROR = 3 };

/* A goal is charged so much when it is taken, so that other threads take others. */
static const double LEAST_CHARGE = 0.1;

typedef struct {
    FuzzSeed slots[MOST_SEEDS]; /* their statements are each a GStrv */
    int count;
    int oldest; /* among equals, they give way in turn */
    Distance best;
    double seconds;
    double weight;
    int turns;
    int turns_once_reached;
    int false_claims;
    int neighbours; /* goals of the same function, itself included */
} GoalSeeds;

struct SeedQueue {
    const TrialSetup *setup;
    CaseStore *store;
    GoalSeeds *goals;
    GMutex lock;
};

#define HOLD(queue) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(queue)->lock)

static bool are_neighbours(const SeedQueue *queue, int goal, int other) {
    const LineGoal *goals = queue->setup->goals.items;
    return goals[goal].sites.items[0].routine == goals[other].sites.items[0].routine;
}

static void free_seeds(void *opaque) {
    const SeedQueue *queue = opaque;
    for (int goal = 0; goal < queue->setup->goals.count; goal++)
        for (int i = 0; i < queue->goals[goal].count; i++)
            g_strfreev((char **)queue->goals[goal].slots[i].statements.items);
}

SeedQueue *seed_queue_new(Arena *arena, const TrialSetup *setup, CaseStore *store,
                          const double *weights) {
    SeedQueue *queue = ARENA_MAKE(arena, SeedQueue, setup, store,
                                  ARENA_ARRAY(arena, GoalSeeds, setup->goals.count));
    for (int goal = 0; goal < setup->goals.count; goal++) {
        queue->goals[goal].best = FAR;
        queue->goals[goal].weight = weights[goal];
        for (int other = 0; other < setup->goals.count; other++)
            queue->goals[goal].neighbours += are_neighbours(queue, goal, other);
    }
    return arena_own(arena, queue, free_seeds);
}

/* Seeds come and go for as long as the search runs, so they cannot live in an arena. */
static void slot_fill(FuzzSeed *slot, const FuzzSeed *seed, Distance distance) {
    g_strfreev((char **)slot->statements.items);
    *slot = *seed;
    slot->distance = distance;
    slot->settings = g_intern_string(seed->settings);
    slot->source = g_intern_string(seed->source);
    slot->statements.items = g_new0(const char *, seed->statements.count + 1);
    for (int i = 0; i < seed->statements.count; i++)
        slot->statements.items[i] = g_strdup(seed->statements.items[i]);
}

static void keep(GoalSeeds *seeds, const FuzzSeed *seed, Distance distance) {
    int worst = seeds->oldest = (seeds->oldest + 1) % MOST_SEEDS;
    for (int i = 0; i < seeds->count; i++) {
        if (statements_equal(seeds->slots[i].statements, seed->statements))
            return;
        if (seeds->slots[i].distance > seeds->slots[worst].distance)
            worst = i;
    }
    if (seeds->count < MOST_SEEDS)
        slot_fill(&seeds->slots[seeds->count++], seed, distance);
    else if (distance <= seeds->slots[worst].distance)
        slot_fill(&seeds->slots[worst], seed, distance);
    seeds->best = MIN(seeds->best, distance);
}

/*
 * Time goes first to goals whose function has been entered, then to those hardly tried, and least
 * to those that nothing approaches. The goals of a function share their seeds, so together they get
 * little more than one would. The factors are guesses that give this order.
 */
static double priority_of(const SeedQueue *queue, int goal) {
    const GoalSeeds *seeds = &queue->goals[goal];
    const LineGoal *own = &queue->setup->goals.items[goal];
    bool entered = seeds->best != FAR && seeds->best <= own->routes.items[0].distances[ENTRY_BLOCK];
    double nearness = entered ? 1 : seeds->turns < 2 ? 0.5 : seeds->best == FAR ? 0.03 : 0.2;
    /* The untested lines of a change are the likeliest places for its difference. */
    const ComparisonList *comparisons = &queue->setup->comparisons;
    const BuildComparison *base =
        comparisons->count > own->change ? &comparisons->items[own->change] : NULL;
    double urgency =
        base && base->build && !own->in_suite && case_store_showing(queue->store, base) == SHOWN_NOT
            ? 2
            : 1;
    return seeds->weight * nearness * urgency / pow(seeds->neighbours, 0.8);
}

int seed_queue_next_goal(SeedQueue *queue, IntList among) {
    HOLD(queue);
    int next = -1;
    double least = INFINITY;
    LIST_FOREACH (each, among) {
        int goal = *each;
        const GoalSeeds *seeds = &queue->goals[goal];
        double had = (seeds->seconds + LEAST_CHARGE) / priority_of(queue, goal);
        if (had < least && seeds->turns_once_reached < TURNS_TO_LOSE_AN_ERROR &&
            case_store_wants(queue->store, goal, 0)) {
            least = had;
            next = goal;
        }
    }
    if (next >= 0) {
        queue->goals[next].seconds += LEAST_CHARGE;
        queue->goals[next].turns_once_reached += case_store_reaches(queue->store, next);
    }
    return next;
}

void seed_queue_charge(SeedQueue *queue, int goal, double seconds) {
    HOLD(queue);
    queue->goals[goal].seconds += seconds;
}

bool seed_queue_offer(SeedQueue *queue, const FuzzSeed *seed, const TrialResult *trial) {
    HOLD(queue);
    bool nearer = false;
    for (int goal = 0; goal < queue->setup->goals.count; goal++) {
        GoalSeeds *seeds = &queue->goals[goal];
        Distance distance = MAX(trial->distances[goal], 1);
        if (distance >= seeds->best)
            continue;
        /* Progress earns a goal some of its time back. */
        seeds->seconds *= 0.7;
        keep(seeds, seed, distance);
        nearer = true;
    }
    return nearer;
}

void seed_queue_admit(SeedQueue *queue, int goal, const FuzzSeed *seed, const TrialResult *trial) {
    HOLD(queue);
    for (int other = 0; other < queue->setup->goals.count; other++) {
        Distance distance = MAX(trial->distances[other], 1);
        if (are_neighbours(queue, goal, other) && distance != FAR &&
            distance <= queue->goals[other].best + SLACK)
            keep(&queue->goals[other], seed, distance);
    }
}

FuzzSeed seed_queue_draw(Arena *arena, SeedQueue *queue, int goal, Random *random) {
    enum { CONTESTANTS = 4 }; /* of a tournament: the nearest wins, then one with no error */
    HOLD(queue);
    const GoalSeeds *seeds = &queue->goals[goal];
    const FuzzSeed *winner = NULL;
    for (int i = 0; i < CONTESTANTS && seeds->count > 0; i++) {
        const FuzzSeed *seed = &seeds->slots[random_below(random, seeds->count)];
        if (!winner || seed->distance * 2 + (seed->failures > 0) <
                           winner->distance * 2 + (winner->failures > 0))
            winner = seed;
    }
    FuzzSeed copy = winner ? *winner : (FuzzSeed){.distance = FAR};
    copy.statements = case_keep(arena, &(SqlCase){copy.statements}).statements;
    return copy;
}

void seed_queue_replace(SeedQueue *queue, int goal, const FuzzSeed *old, const FuzzSeed *seed) {
    HOLD(queue);
    GoalSeeds *seeds = &queue->goals[goal];
    for (int i = 0; i < seeds->count; i++)
        if (statements_equal(seeds->slots[i].statements, old->statements))
            slot_fill(&seeds->slots[i], seed, seed->distance);
}

int seed_queue_count_turn(SeedQueue *queue, int goal) {
    HOLD(queue);
    return queue->goals[goal].turns++;
}

bool seed_queue_trusts(SeedQueue *queue, int goal, bool in_vain) {
    HOLD(queue);
    queue->goals[goal].false_claims += in_vain;
    return queue->goals[goal].false_claims < MOST_FALSE_CLAIMS;
}
