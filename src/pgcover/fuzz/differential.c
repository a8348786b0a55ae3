/*
 * Each turn takes one comparison, and runs on both builds the mutants that pass through its change.
 * Turns are long, since each starts a server of the other build.
 */
#include "base/words.h"
#include "pgcover/fuzz/fuzzer.h"
#include "pgcover/fuzz/seed_pool.h"

#include <math.h>

/* Guesses all. */
static const double TURN_SECONDS = 5, SEED_SECONDS = 0.6, GATHERING_SECONDS = 1.5,
                    NEW_CASE_WEIGHT = 4, UNENTERED_TURN_COST = 3;
enum {
    MUTANTS_A_SEED = 60,
    CALLS_A_TURN = 30,
    MOST_FALSE_ALARMS = 3, /* for one seed, whose output must vary by itself */
    EXAMPLE_REPAIRS = 8,
};

/* By how well a difference is shown already: the share of the time, and for how many more turns. */
static const struct {
    double weight;
    int turns;
} EFFORTS[] = {
    [SHOWN_NOT] = {1, G_MAXINT},
    [SHOWN_BY_ASSERTION] = {0.3, 8},
    [SHOWN_WITH_ERROR] = {0.3, 1},
    [SHOWN_WELL] = {1, 0},
};

struct ComparisonState {
    Arena *arena;
    GMutex lock; /* for the pool and what is yet to be gathered, when two threads share it */
    GuardHints hints;
    SeedPool *pool;   /* NULL before its first turn */
    IntList excerpts; /* statements of the corpus, in the order in which they become seeds */
    int next_excerpt;
    int next_case; /* of the store */

    /* Under the fuzzer's lock. */
    double seconds;
    int turns_once_shown;
};

typedef struct {
    FuzzThread *thread;
    const BuildComparison *comparison;
    ComparisonState *state;
    Showing showing; /* at its start */
    Deadline deadline;
    int false_alarms;
} Turn;

#define HOLD(owner) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(owner)->lock)

ComparisonState *comparison_state_new(Arena *arena) {
    return ARENA_MAKE(arena, ComparisonState, arena_new_child(arena));
}

static bool has_new_case(const FuzzRequest *request, const BuildComparison *comparison,
                         ComparisonState *state) {
    g_autoptr(Arena) arena = arena_new();
    CaseList cases = case_store_cases(arena, request->store);
    HOLD(state);
    int seen = MIN(state->next_case, cases.count);
    return ARRAY_ANY(found, cases.items + seen, cases.count - seen,
                     case_enters(request->setup, found, comparison));
}

int fuzz_next_comparison(Fuzzer *fuzzer) {
    HOLD(fuzzer);
    const FuzzRequest *request = fuzzer->request;
    int next = -1;
    double least = INFINITY;
    for (int i = 0; i < request->setup->comparisons.count; i++) {
        const BuildComparison *comparison = &request->setup->comparisons.items[i];
        ComparisonState *state = fuzzer->comparisons[i];
        Showing showing = case_store_showing(request->store, comparison);
        double had =
            (state->seconds + TURN_SECONDS) / (comparison->weight * EFFORTS[showing].weight);
        /* A line that was reached at last is the best lead there is. */
        if (showing == SHOWN_NOT && has_new_case(request, comparison, state))
            had /= NEW_CASE_WEIGHT;
        if (comparison->build && had < least && state->turns_once_shown < EFFORTS[showing].turns) {
            least = had;
            next = i;
        }
    }
    if (next < 0)
        return -1;
    fuzzer->comparisons[next]->seconds += TURN_SECONDS;
    fuzzer->comparisons[next]->turns_once_shown +=
        case_store_showing(request->store, &request->setup->comparisons.items[next]) != SHOWN_NOT;
    return next;
}

static bool goes_on(const Turn *turn) {
    return !deadline_passed(turn->deadline) && trial_runner_works(turn->thread->runner) &&
           case_store_showing(turn->thread->fuzzer->request->store, turn->comparison) ==
               turn->showing;
}

/* Offers the case up to the statement that differs, less those before it that fail anyway. */
static void compare(Arena *arena, Turn *turn, const FuzzSeed *seed, const TrialResult *trial) {
    TrialRunner *runner = turn->thread->runner;
    Difference difference =
        trial_compare(arena, runner, turn->comparison, seed->statements, trial, seed->mode);
    if (difference.kind == DIFFERENCE_NONE)
        return;
    TextList point = {0};
    int last = difference.index;
    for (int i = 0; i <= last; i++)
        if (i == last || !trial->replies[i].failed)
            LIST_PUSH(arena, &point, seed->statements.items[i]);
    if (showing_of(difference.kind, trial->replies[last].failed) <= turn->showing)
        return;
    const TextList forms[] = {
        point, statements_splice(arena, point, 0, 0, "BEGIN;"), {seed->statements.items, last + 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms) - (point.count == last + 1); i++) {
        TrialResult exact = trial_run(arena, runner, forms[i], TRIAL_EXACT);
        if (case_store_offer_difference(turn->thread->fuzzer->request->store, runner,
                                        &(Proposal){forms[i], &exact, ORIGIN_SEARCH, seed->source},
                                        turn->comparison))
            return;
    }
    turn->false_alarms++;
}

/* Runs a new seed, compares it, and pools it if it passes through the change. True if it does. */
static bool take_in(Turn *turn, FuzzSeed seed, int repairs) {
    FuzzThread *thread = turn->thread;
    if (seed.statements.count == 0)
        return false;
    Mutator mutator = {thread->arena, &thread->random, thread->fuzzer->request->dict,
                       &turn->state->hints};
    int64_t start = g_get_monotonic_time();
    TrialResult trial = fuzz_try_mended(thread, &mutator, &seed, repairs);
    double seconds = seconds_since(start);
    if (!trial_may_differ(&trial, turn->comparison))
        return false;
    compare(thread->arena, turn, &seed, &trial);
    HOLD(turn->state);
    seed_pool_note(turn->state->pool, &trial);
    seed = seed_pool_essence(thread->arena, turn->state->pool, seed, &trial);
    seed_pool_add(turn->state->pool, &seed, &trial, seconds);
    return true;
}

/* In the fastest way in which it still passes through the change. */
static void take_in_somehow(Turn *turn, FuzzSeed seed, int repairs) {
    FuzzSeed quick = seed;
    quick.statements = rollback_part(turn->thread->arena, seed.statements);
    if (!take_in(turn, quick, repairs) && quick.statements.count < seed.statements.count)
        take_in(turn, seed, repairs);
}

/* True if this is the comparison's first turn. */
static bool begin(Turn *turn) {
    Fuzzer *fuzzer = turn->thread->fuzzer;
    ComparisonState *state = turn->state;
    HOLD(fuzzer);
    if (state->pool)
        return false;
    state->hints = hints_of_comparison(state->arena, &fuzzer->sources, turn->comparison);
    state->excerpts =
        statements_to_compare(state->arena, fuzzer->request, turn->comparison, state->hints.topic);
    state->pool =
        seed_pool_new(state->arena, fuzzer->request->setup, turn->comparison, state->hints.topic);
    return true;
}

static int take_next(ComparisonState *state, int *cursor, int end) {
    HOLD(state);
    return *cursor < end ? (*cursor)++ : -1;
}

static void gather_seeds(Turn *turn) {
    FuzzThread *thread = turn->thread;
    const FuzzRequest *request = thread->fuzzer->request;
    ComparisonState *state = turn->state;
    if (begin(turn))
        LIST_FOREACH (example, request->examples[turn->comparison->change])
            take_in_somehow(turn,
                            (FuzzSeed){example->statements, NULL, example->name, TRIAL_ROLLBACK},
                            EXAMPLE_REPAIRS);
    CaseList cases = case_store_cases(thread->arena, request->store);
    for (int i = 0; goes_on(turn) && (i = take_next(state, &state->next_case, cases.count)) >= 0;) {
        const SqlCase *found = &cases.items[i];
        FuzzSeed seed = {case_body(found), found->settings, found->source, TRIAL_ROLLBACK};
        if (case_enters(request->setup, found, turn->comparison) && !take_in(turn, seed, 0)) {
            seed.mode = TRIAL_WARM;
            take_in(turn, seed, 0);
        }
    }
    for (int i = 0; i < CALLS_A_TURN && goes_on(turn); i++)
        take_in(turn, fuzz_seed_of_call(thread, &state->hints), 0);
    Deadline enough = deadline_within(turn->deadline, GATHERING_SECONDS);
    for (int i = 0; goes_on(turn) && !deadline_passed(enough) &&
                    (i = take_next(state, &state->next_excerpt, state->excerpts.count)) >= 0;)
        take_in_somehow(turn, fuzz_seed_from_corpus(thread, state->excerpts.items[i]), 0);
}

static FuzzSeed draw(const Turn *turn) {
    HOLD(turn->state);
    return seed_pool_draw(turn->thread->arena, turn->state->pool, &turn->thread->random);
}

/* A name that is not known is refused by both builds alike, unless the way there is new. */
static bool is_misnamed(const TrialResult *trial, int statements) {
    const Reply *last = &trial->replies[statements - 1];
    return last->failed && word_in(last->sqlstate, "42601 42703 42704 42883 42P01");
}

static void try_mutant(Turn *turn, Mutator *mutator, FuzzSeed mutant, double affinity,
                       double seconds) {
    FuzzThread *thread = turn->thread;
    SeedPool *pool = turn->state->pool;
    TrialResult trial = fuzz_try_mended(thread, mutator, &mutant, USUAL_REPAIRS);
    if (!trial_may_differ(&trial, turn->comparison))
        return;
    FuzzSeed essence = seed_pool_essence(mutator->arena, pool, mutant, &trial);
    g_mutex_lock(&turn->state->lock);
    bool novel = seed_pool_note(pool, &trial) || trial.novel;
    if (novel || (trial.failures == 0 && (seed_pool_affinity(pool, essence.statements) > affinity ||
                                          mutator_chance(mutator, 4))))
        seed_pool_add(pool, &essence, &trial, seconds);
    g_mutex_unlock(&turn->state->lock);
    if (novel || !is_misnamed(&trial, mutant.statements.count))
        compare(mutator->arena, turn, &mutant, &trial);
    if (trial.failures > 0 || !goes_on(turn) || !(novel || mutator_chance(mutator, 60)))
        return;
    mutant.statements = mutator_observe(mutator, mutant.statements);
    trial = fuzz_try(mutator->arena, thread, &mutant, ORIGIN_SEARCH);
    if (trial.failures == 0)
        compare(mutator->arena, turn, &mutant, &trial);
}

static void mutate_seed(Turn *turn, FuzzSeed seed) {
    FuzzThread *thread = turn->thread;
    int64_t start = g_get_monotonic_time();
    Mutator mutator = fuzz_mutator(thread, &seed, &turn->state->hints);
    double seconds = seconds_since(start);
    double affinity = seed_pool_affinity(turn->state->pool, seed.statements);
    mutator.partner = draw(turn).statements;
    g_autoptr(Arena) arena = mutator.arena = arena_new();
    Deadline enough = deadline_within(turn->deadline, SEED_SECONDS + 2 * seconds);
    turn->false_alarms = 0;
    for (int i = 0; i < MUTANTS_A_SEED && !deadline_passed(enough) && goes_on(turn) &&
                    turn->false_alarms < MOST_FALSE_ALARMS;
         i++) {
        arena_clear(arena);
        FuzzSeed mutant = {mutate(&mutator, seed.statements), seed.settings, seed.source,
                           seed.mode};
        if (!fuzz_is_too_slow(&mutator, &seed, mutant.statements))
            try_mutant(turn, &mutator, mutant, affinity, seconds);
    }
}

void fuzz_comparison(FuzzThread *thread, int index) {
    const FuzzRequest *request = thread->fuzzer->request;
    const BuildComparison *comparison = &request->setup->comparisons.items[index];
    Turn turn = {thread, comparison, thread->fuzzer->comparisons[index],
                 case_store_showing(request->store, comparison),
                 deadline_within(request->deadline, TURN_SECONDS)};
    gather_seeds(&turn);
    for (FuzzSeed seed; goes_on(&turn) && (seed = draw(&turn)).statements.count > 0;)
        mutate_seed(&turn, seed);
    /* With nothing that passes through the change, the way there comes first. */
    for (int goal = 0;
         goes_on(&turn) && !has_new_case(request, comparison, turn.state) &&
         (goal = seed_queue_next_goal(thread->fuzzer->queue, comparison->goals)) >= 0;)
        fuzz_goal(thread, goal);
    if (goes_on(&turn) && !has_new_case(request, comparison, turn.state))
        take_in_somehow(&turn, fuzz_seed_at_random(thread, &turn.state->hints), 0);
    /* Often no SQL can, as in the code for recovery, so the others' turns come sooner. */
    if (draw(&turn).statements.count == 0) {
        HOLD(thread->fuzzer);
        turn.state->seconds += (UNENTERED_TURN_COST - 1) * TURN_SECONDS;
    }
}
