#include "pgcover/trial/case_store.h"

/* A goal whose proposals keep failing to become cases is reached by chance, or leaves a mess. */
enum { MOST_REJECTIONS = 8 };

typedef struct {
    bool reached;
    int rejections;
    NearMiss nearest;
} GoalState;

struct CaseStore {
    const TrialSetup *setup;
    void (*added)(void *context, const SqlCase *test_case);
    void *context;
    Arena *arena;
    CaseList cases;
    GoalState *states;
    GMutex lock;
};

#define HOLD(store) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(store)->lock)

CaseStore *case_store_new(Arena *parent, const TrialSetup *setup,
                          void (*added)(void *context, const SqlCase *test_case), void *context) {
    Arena *arena = arena_new_child(parent);
    CaseStore *store = ARENA_MAKE(arena, CaseStore, setup, added, context, arena,
                                  .states = ARENA_ARRAY(arena, GoalState, setup->goals.count));
    for (int goal = 0; goal < setup->goals.count; goal++)
        store->states[goal].nearest.distance = FAR;
    return store;
}

void case_store_put(CaseStore *store, const SqlCase *test_case) {
    HOLD(store);
    LIST_PUSH(store->arena, &store->cases, case_keep(store->arena, test_case));
    LIST_FOREACH (goal, test_case->goals)
        store->states[*goal].reached = true;
    if (store->added)
        store->added(store->context, test_case);
}

IntList case_store_adopt(Arena *arena, CaseStore *store, TrialRunner *runner,
                         const Proposal *proposal, IntList goals) {
    SqlCase finished = {0};
    if (!case_finish(arena, runner, case_shrink(arena, runner, proposal->statements, goals), goals,
                     &finished))
        return (IntList){0};
    finished.origin = proposal->origin;
    finished.source = proposal->source;
    case_store_put(store, &finished);
    return finished.goals;
}

void case_store_note_misses(CaseStore *store, const TrialRunner *runner, const Proposal *proposal) {
    HOLD(store);
    SqlCase kept = {0};
    for (int goal = 0; goal < store->setup->goals.count; goal++) {
        GoalState *state = &store->states[goal];
        Distance distance = MAX(proposal->trial->distances[goal], 1);
        if (state->reached || distance >= state->nearest.distance)
            continue;
        if (kept.statements.count == 0)
            kept = case_keep(store->arena,
                             &(SqlCase){proposal->statements, trial_runner_settings(runner),
                                        .source = proposal->source});
        state->nearest = (NearMiss){distance, kept.statements, kept.settings, kept.source};
    }
}

/* Those of the goal's group that the trial is the first to reach, from that goal on. */
static IntList gains_from(Arena *arena, CaseStore *store, const TrialResult *trial, int first) {
    HOLD(store);
    const GoalList *goals = &store->setup->goals;
    IntList gains = {0};
    for (int goal = first; goal < goals->count && (goal == first || gains.count > 0); goal++)
        if (trial->distances[goal] == 0 && goals->items[goal].group == goals->items[first].group &&
            !store->states[goal].reached && store->states[goal].rejections < MOST_REJECTIONS)
            LIST_PUSH(arena, &gains, goal);
    return gains;
}

int case_store_offer(CaseStore *store, TrialRunner *runner, const Proposal *proposal) {
    g_autoptr(Arena) arena = arena_new();
    case_store_note_misses(store, runner, proposal);
    int gained = 0;
    IntList rejected = {0};
    for (int goal = 0; goal < store->setup->goals.count; goal++) {
        if (proposal->trial->distances[goal] != 0 || LIST_HAS(rejected, goal))
            continue;
        IntList gains = gains_from(arena, store, proposal->trial, goal);
        if (gains.count > 0 && case_store_adopt(arena, store, runner, proposal, gains).count > 0)
            gained += gains.count;
        else
            LIST_APPEND(arena, &rejected, gains);
    }
    HOLD(store);
    LIST_FOREACH (goal, rejected)
        store->states[*goal].rejections++;
    return gained;
}

bool case_store_reaches(CaseStore *store, int goal) {
    HOLD(store);
    return store->states[goal].reached;
}

IntList case_store_missed(Arena *arena, CaseStore *store) {
    HOLD(store);
    IntList missed = {0};
    for (int goal = 0; goal < store->setup->goals.count; goal++)
        if (!store->states[goal].reached)
            LIST_PUSH(arena, &missed, goal);
    return missed;
}

CaseList case_store_cases(Arena *arena, CaseStore *store) {
    HOLD(store);
    CaseList cases = store->cases;
    LIST_KEEP(arena, &cases);
    return cases;
}

NearMiss case_store_nearest(CaseStore *store, int goal) {
    HOLD(store);
    return store->states[goal].nearest;
}
