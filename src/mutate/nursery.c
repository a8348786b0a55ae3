#include "mutate/nursery.h"

#include <math.h>

enum { MOST_SEEDS = 24, SLACK = 3, MOST_FALSE_CLAIMS = 6 };

/* A goal is charged so much when it is taken, so that other threads take others. */
static const double LEAST_CHARGE = 0.1;

typedef struct {
    Seed seed;
    char *text; /* holds its statements */
} Slot;

typedef struct {
    Slot slots[MOST_SEEDS];
    int count;
    int oldest; /* among equals, they give way in turn */
    Distance best;
    double seconds;
    double hope;
    int turns;
    int false_claims;
    int neighbours; /* goals of the same function, itself included */
} Quarry;

struct Nursery {
    const Brief *brief;
    Shelf *shelf;
    Quarry *quarries;
    GMutex lock;
};

#define HOLD(nursery) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(nursery)->lock)

static bool are_neighbours(const Nursery *nursery, int goal, int other) {
    const Goal *goals = nursery->brief->goals.items;
    return goals[goal].spots.items[0].routine == goals[other].spots.items[0].routine;
}

Nursery *nursery_new(const Brief *brief, Shelf *shelf, const double *hopes) {
    Nursery *nursery = g_new0(Nursery, 1);
    *nursery = (Nursery){brief, shelf, g_new0(Quarry, brief->goals.count)};
    for (int goal = 0; goal < brief->goals.count; goal++) {
        nursery->quarries[goal].best = FAR;
        nursery->quarries[goal].hope = hopes[goal];
        for (int other = 0; other < brief->goals.count; other++)
            nursery->quarries[goal].neighbours += are_neighbours(nursery, goal, other);
    }
    return nursery;
}

static void slot_clear(Slot *slot) {
    g_free(slot->text);
    g_free(slot->seed.statements.items);
    *slot = (Slot){0};
}

void nursery_free(Nursery *nursery) {
    if (!nursery)
        return;
    for (int goal = 0; goal < nursery->brief->goals.count; goal++)
        for (int i = 0; i < nursery->quarries[goal].count; i++)
            slot_clear(&nursery->quarries[goal].slots[i]);
    g_free(nursery->quarries);
    g_free(nursery);
}

/* Seeds come and go for as long as the search runs, so they cannot live in an arena. */
static void slot_fill(Slot *slot, const Seed *seed, Distance distance) {
    size_t size = 0;
    LIST_FOREACH (statement, seed->statements)
        size += strlen(*statement) + 1;
    slot_clear(slot);
    *slot = (Slot){*seed, g_malloc(size)};
    slot->seed.distance = distance;
    slot->seed.settings = g_intern_string(seed->settings);
    slot->seed.source = g_intern_string(seed->source);
    slot->seed.statements.items = g_new(const char *, seed->statements.count);
    char *end = slot->text;
    for (int i = 0; i < seed->statements.count; i++) {
        slot->seed.statements.items[i] = end;
        end = stpcpy(end, seed->statements.items[i]) + 1;
    }
}

static bool is_same(const Seed *seed, const Seed *other) {
    for (int i = 0; i < MIN(seed->statements.count, other->statements.count); i++)
        if (strcmp(seed->statements.items[i], other->statements.items[i]) != 0)
            return false;
    return seed->statements.count == other->statements.count;
}

static void keep(Quarry *quarry, const Seed *seed, Distance distance) {
    int worst = quarry->oldest = (quarry->oldest + 1) % MOST_SEEDS;
    for (int i = 0; i < quarry->count; i++) {
        if (is_same(&quarry->slots[i].seed, seed))
            return;
        if (quarry->slots[i].seed.distance > quarry->slots[worst].seed.distance)
            worst = i;
    }
    if (quarry->count < MOST_SEEDS)
        slot_fill(&quarry->slots[quarry->count++], seed, distance);
    else if (distance <= quarry->slots[worst].seed.distance)
        slot_fill(&quarry->slots[worst], seed, distance);
    quarry->best = MIN(quarry->best, distance);
}

/* Time goes first to goals whose function has been entered, and is shared within a function. */
static double promise_of(const Nursery *nursery, int goal) {
    const Quarry *quarry = &nursery->quarries[goal];
    const Goal *own = &nursery->brief->goals.items[goal];
    bool entered =
        quarry->best != FAR && quarry->best <= own->approaches.items[0].distances[ENTRY_BLOCK];
    double nearness = entered ? 1 : quarry->turns < 2 ? 0.5 : quarry->best == FAR ? 0.03 : 0.2;
    return quarry->hope * nearness / pow(quarry->neighbours, 0.8);
}

int nursery_next_goal(Nursery *nursery) {
    g_autoptr(Arena) arena = arena_new();
    IntList missed = shelf_missed(arena, nursery->shelf);
    HOLD(nursery);
    int next = -1;
    double least = INFINITY;
    LIST_FOREACH (goal, missed) {
        double had = (nursery->quarries[*goal].seconds + LEAST_CHARGE) / promise_of(nursery, *goal);
        if (had < least) {
            least = had;
            next = *goal;
        }
    }
    if (next >= 0)
        nursery->quarries[next].seconds += LEAST_CHARGE;
    return next;
}

void nursery_charge(Nursery *nursery, int goal, double seconds) {
    HOLD(nursery);
    nursery->quarries[goal].seconds += seconds;
}

bool nursery_offer(Nursery *nursery, const Seed *seed, const Trial *trial) {
    HOLD(nursery);
    bool nearer = false;
    for (int goal = 0; goal < nursery->brief->goals.count; goal++) {
        Quarry *quarry = &nursery->quarries[goal];
        Distance distance = MAX(trial->distances[goal], 1);
        if (distance >= quarry->best)
            continue;
        /* Progress earns a goal some of its time back. */
        quarry->seconds *= 0.7;
        keep(quarry, seed, distance);
        nearer = true;
    }
    return nearer;
}

void nursery_admit(Nursery *nursery, int goal, const Seed *seed, const Trial *trial) {
    HOLD(nursery);
    for (int other = 0; other < nursery->brief->goals.count; other++) {
        Distance distance = MAX(trial->distances[other], 1);
        if (are_neighbours(nursery, goal, other) && distance != FAR &&
            distance <= nursery->quarries[other].best + SLACK)
            keep(&nursery->quarries[other], seed, distance);
    }
}

Seed nursery_draw(Arena *arena, Nursery *nursery, int goal, Random *random) {
    enum { CONTESTANTS = 4 };
    HOLD(nursery);
    const Quarry *quarry = &nursery->quarries[goal];
    const Seed *winner = NULL;
    for (int i = 0; i < CONTESTANTS && quarry->count > 0; i++) {
        const Seed *seed = &quarry->slots[random_below(random, quarry->count)].seed;
        if (!winner || seed->distance * 2 + seed->fails < winner->distance * 2 + winner->fails)
            winner = seed;
    }
    Seed copy = winner ? *winner : (Seed){.distance = FAR};
    copy.statements = case_keep(arena, &(Case){copy.statements}).statements;
    return copy;
}

void nursery_replace(Nursery *nursery, int goal, const Seed *old, const Seed *seed) {
    HOLD(nursery);
    Quarry *quarry = &nursery->quarries[goal];
    for (int i = 0; i < quarry->count; i++)
        if (is_same(&quarry->slots[i].seed, old))
            slot_fill(&quarry->slots[i], seed, seed->distance);
}

int nursery_count_turn(Nursery *nursery, int goal) {
    HOLD(nursery);
    return nursery->quarries[goal].turns++;
}

bool nursery_trusts(Nursery *nursery, int goal, bool in_vain) {
    HOLD(nursery);
    nursery->quarries[goal].false_claims += in_vain;
    return nursery->quarries[goal].false_claims < MOST_FALSE_CLAIMS;
}
