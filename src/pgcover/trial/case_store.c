#include "pgcover/trial/case_store.h"

/* A goal whose proposals keep failing to become cases is reached by chance, or leaves a mess. */
enum { MOST_REJECTIONS = 8 };

typedef struct {
    bool reached;
    bool reached_without_error;
    int rejections;
    NearMiss nearest;
} GoalState;

typedef struct {
    Showing showing;
    const char *gist; /* of the difference that is shown; NULL if none is */
} ComparisonState;

struct CaseStore {
    const TrialSetup *setup;
    void (*added)(void *context, const SqlCase *test_case);
    void *context;
    Arena *arena;
    CaseList cases;
    GoalState *states;
    ComparisonState *comparisons;
    GMutex lock;
};

#define HOLD(store) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(store)->lock)

CaseStore *case_store_new(Arena *parent, const TrialSetup *setup,
                          void (*added)(void *context, const SqlCase *test_case), void *context) {
    Arena *arena = arena_new_child(parent);
    CaseStore *store =
        ARENA_MAKE(arena, CaseStore, setup, added, context, arena,
                   .states = ARENA_ARRAY(arena, GoalState, setup->goals.count),
                   .comparisons = ARENA_ARRAY(arena, ComparisonState, setup->comparisons.count));
    for (int goal = 0; goal < setup->goals.count; goal++) {
        bool needless = setup->goals.items[goal].kind == GOAL_WAYPOINT;
        store->states[goal] = (GoalState){needless, needless, .nearest.distance = FAR};
    }
    return store;
}

static bool are_the_same(const SqlCase *one, const SqlCase *other) {
    return statements_equal(one->statements, other->statements) &&
           g_strcmp0(one->settings, other->settings) == 0;
}

void case_store_put(CaseStore *store, const SqlCase *test_case) {
    HOLD(store);
    SqlCase *same = LIST_FIND(each, store->cases, are_the_same(each, test_case));
    if (!same) {
        LIST_PUSH(store->arena, &store->cases, case_keep(store->arena, test_case));
    } else {
        same->differs = test_case->differs ?: same->differs;
        same->origin = test_case->origin == ORIGIN_USER ? ORIGIN_USER : same->origin;
    }
    LIST_FOREACH (goal, test_case->goals) {
        store->states[*goal].reached = true;
        store->states[*goal].reached_without_error |= test_case->failures == 0;
    }
    if (store->added)
        store->added(store->context, test_case);
}

static bool make_case(Arena *arena, TrialRunner *runner, const Proposal *proposal, CaseAim aim,
                      SqlCase *made) {
    if (!case_finish(arena, runner, case_shrink(arena, runner, proposal->statements, aim), aim,
                     made))
        return false;
    made->origin = proposal->origin;
    made->source = proposal->source;
    return true;
}

IntList case_store_adopt(Arena *arena, CaseStore *store, TrialRunner *runner,
                         const Proposal *proposal, IntList goals) {
    SqlCase made = {0};
    if (!make_case(arena, runner, proposal, (CaseAim){goals}, &made))
        return (IntList){0};
    case_store_put(store, &made);
    return made.goals;
}

Showing showing_of(DifferenceKind kind, int failures) {
    return kind == DIFFERENCE_NONE        ? SHOWN_NOT
           : kind == DIFFERENCE_ASSERTION ? SHOWN_BY_ASSERTION
           : failures > 0                 ? SHOWN_WITH_ERROR
                                          : SHOWN_WELL;
}

Showing case_store_showing(CaseStore *store, const BuildComparison *comparison) {
    HOLD(store);
    return store->comparisons[comparison - store->setup->comparisons.items].showing;
}

void case_store_put_differing(CaseStore *store, const SqlCase *test_case,
                              const Difference *difference) {
    case_store_put(store, test_case);
    HOLD(store);
    ComparisonState *state =
        &store->comparisons[test_case->differs - store->setup->comparisons.items];
    Showing showing = showing_of(difference->kind, test_case->failures);
    if (showing > state->showing)
        *state = (ComparisonState){
            showing, arena_strdup(store->arena, difference_gist(store->arena, difference))};
}

static bool is_shown_elsewhere(CaseStore *store, const BuildComparison *comparison,
                               const Difference *difference) {
    g_autoptr(Arena) arena = arena_new();
    const char *gist = difference_gist(arena, difference);
    HOLD(store);
    const ComparisonList *all = &store->setup->comparisons;
    return LIST_ANY(other, *all,
                    other != comparison && other->build == comparison->build &&
                        g_strcmp0(store->comparisons[other - all->items].gist, gist) == 0);
}

static bool reaches_untested(const TrialSetup *setup, const SqlCase *test_case,
                             const BuildComparison *comparison) {
    return LIST_ANY(goal, comparison->goals,
                    !setup->goals.items[*goal].in_suite && LIST_HAS(test_case->goals, *goal));
}

/* Of the changes with one base, the likeliest cause is one whose untested lines the case reaches.
 */
static const BuildComparison *likeliest_cause(CaseStore *store, const SqlCase *test_case) {
    const TrialSetup *setup = store->setup;
    const BuildComparison *own = test_case->differs;
    if (reaches_untested(setup, test_case, own))
        return own;
    return LIST_FIND(other, setup->comparisons,
                     other->build == own->build && reaches_untested(setup, test_case, other) &&
                         case_store_showing(store, other) == SHOWN_NOT)
               ?: own;
}

bool case_store_offer_difference(CaseStore *store, TrialRunner *runner, const Proposal *proposal,
                                 const BuildComparison *comparison) {
    g_autoptr(Arena) arena = arena_new();
    Difference seen = trial_compare(arena, runner, comparison, proposal->statements,
                                    proposal->trial, TRIAL_EXACT);
    CaseAim aim = {.comparison = comparison,
                   .without_assertions = seen.kind != DIFFERENCE_ASSERTION};
    SqlCase made = {0};
    if (showing_of(seen.kind, proposal->trial->failures) <= case_store_showing(store, comparison) ||
        is_shown_elsewhere(store, comparison, &seen) ||
        !trial_compare_afresh(arena, runner, comparison, proposal->statements).kind ||
        !make_case(arena, runner, proposal, aim, &made))
        return false;
    Difference kept = trial_compare_afresh(arena, runner, comparison, made.statements);
    if (!kept.kind || is_shown_elsewhere(store, comparison, &kept))
        return false;
    made.differs = likeliest_cause(store, &made);
    case_store_put_differing(store, &made, &kept);
    return true;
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

static bool is_wanted(const GoalState *state, int failures) {
    return !(failures > 0 ? state->reached : state->reached_without_error) &&
           state->rejections < MOST_REJECTIONS;
}

bool case_store_wants(CaseStore *store, int goal, int failures) {
    HOLD(store);
    return is_wanted(&store->states[goal], failures);
}

/* Those of the goal's group that the trial reaches and that are wanted, from that goal on. */
static IntList gains_from(Arena *arena, CaseStore *store, const TrialResult *trial, int first) {
    HOLD(store);
    const GoalList *goals = &store->setup->goals;
    IntList gains = {0};
    for (int goal = first; goal < goals->count && (goal == first || gains.count > 0); goal++)
        if (trial->distances[goal] == 0 && goals->items[goal].group == goals->items[first].group &&
            is_wanted(&store->states[goal], trial->failures))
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

IntList case_store_missed_lines(Arena *arena, CaseStore *store) {
    IntList goals = case_store_missed(arena, store);
    LIST_REMOVE_IF(goal, &goals, store->setup->goals.items[*goal].kind != GOAL_LINE);
    return goals;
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
