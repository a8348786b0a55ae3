/*
 * Each turn takes one goal and one of its seeds, and tries a few dozen mutants of it. Most differ
 * from the seed only at the end, so in a rollback trial they cost one statement each.
 */
#include "pgcover/fuzz/fuzzer.h"

/* Guesses all. Long turns spread the cost of a seed's set-up; short ones follow progress sooner. */
static const double TURN_SECONDS = 0.4;
enum {
    MUTANTS_A_TURN = 80,
    MOST_MATCHES = 40, /* corpus statements that become seeds of one goal */
    TURNS_A_MATCH = 3,
    FIRST_CALLS = 60,
    TRIM_EFFORT = 40,
    LONG_SEED = 12, /* one with more statements is always trimmed */
};

static void seed_from_match(FuzzThread *thread, int goal, int number) {
    const FuzzRequest *request = thread->fuzzer->request;
    Arena *arena = thread->arena;
    CorpusMatchList matches = hit_index_nearest(arena, request->profile->hits,
                                                &request->setup->goals.items[goal], MOST_MATCHES);
    if (number >= matches.count)
        return;
    const CorpusMatch *match = &matches.items[number];
    FuzzSeed whole = fuzz_seed_from_corpus(thread, match->statement);
    const char *settings = corpus_suite_of(request->profile->corpus, match->statement)->settings;
    FuzzSeed forms[] = {
        {rollback_part(arena, whole.statements), NULL, whole.source, TRIAL_ROLLBACK},
        {whole.statements, NULL, whole.source, TRIAL_WARM},
        {whole.statements, settings, whole.source, TRIAL_WARM},
    };
    for (int i = 0; i < (settings && !request->setup->plain ? 3 : 2); i++) {
        if (forms[i].statements.count == 0)
            continue;
        TrialResult trial = fuzz_try(arena, thread, &forms[i], ORIGIN_SEARCH);
        if (trial.distances[goal] <= match->distance || i > 0)
            seed_queue_admit(thread->fuzzer->queue, goal, &forms[i], &trial);
        if (trial.distances[goal] <= match->distance)
            return;
    }
}

static void admit(FuzzThread *thread, int goal, FuzzSeed seed) {
    if (seed.statements.count == 0)
        return;
    TrialResult trial = fuzz_try(thread->arena, thread, &seed, ORIGIN_SEARCH);
    if (trial.novel || trial.failures == 0)
        seed_queue_admit(thread->fuzzer->queue, goal, &seed, &trial);
}

/* The functions through which SQL calls the goal's, with edge values and the code's constants. */
static void call_first(FuzzThread *thread, int goal, const GuardHints *hints) {
    const FuzzRequest *request = thread->fuzzer->request;
    for (int i = 0; i < FIRST_CALLS && !deadline_passed(request->deadline); i++) {
        FuzzSeed seed = fuzz_seed_of_call(thread, hints);
        if (seed.statements.count == 0)
            return;
        TrialResult trial = fuzz_try(thread->arena, thread, &seed, ORIGIN_SEARCH);
        if (trial.novel)
            seed_queue_admit(thread->fuzzer->queue, goal, &seed, &trial);
    }
}

static const GuardHints *hints_for(Fuzzer *fuzzer, int goal) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&fuzzer->lock);
    if (!fuzzer->hints[goal]) {
        GuardHints hints = hints_of_goal(fuzzer->arena, &fuzzer->sources, goal);
        fuzzer->hints[goal] = arena_copy(fuzzer->arena, &hints, sizeof hints);
    }
    return fuzzer->hints[goal];
}

/* From the corpus, by nearness and by topic in turn, and from what was found for other goals. */
static void gather_seeds(FuzzThread *thread, int goal, const GuardHints *hints) {
    const FuzzRequest *request = thread->fuzzer->request;
    int turn = seed_queue_count_turn(thread->fuzzer->queue, goal);
    int round = turn / TURNS_A_MATCH;
    NearMiss nearest = case_store_nearest(request->store, goal);
    if (turn == 0 && nearest.distance != FAR)
        admit(thread, goal,
              (FuzzSeed){nearest.statements, nearest.settings, nearest.source, TRIAL_ROLLBACK});
    if (turn == 0)
        call_first(thread, goal, hints);
    if (turn < 2 || turn % TURNS_A_MATCH == 0)
        seed_from_match(thread, goal, turn < 2 ? turn : 1 + round);
    else if (turn % (2 * TURNS_A_MATCH) == 2 && round / 2 < hints->related.count)
        admit(thread, goal, fuzz_seed_from_corpus(thread, hints->related.items[round / 2]));
}

static FuzzSeed choose_seed(FuzzThread *thread, int goal, const GuardHints *hints) {
    SeedQueue *queue = thread->fuzzer->queue;
    gather_seeds(thread, goal, hints);
    FuzzSeed seed = seed_queue_draw(thread->arena, queue, goal, &thread->random);
    /* What one part of a change makes is what another part has to cope with. */
    TextList found =
        random_percent(&thread->random, 8)
            ? fuzz_find_of(thread, thread->fuzzer->request->setup->goals.items[goal].change)
            : (TextList){0};
    if (found.count > 0)
        return (FuzzSeed){found, NULL, "another case", TRIAL_ROLLBACK, FAR, true};
    if (seed.statements.count == 0 || random_percent(&thread->random, 5))
        return fuzz_seed_at_random(thread, hints);
    /* Set-up that is not needed slows each trial, but gives mutations more to work with. */
    if (!seed.trimmed && (seed.statements.count > LONG_SEED ||
                          (seed.mode == TRIAL_ROLLBACK && random_percent(&thread->random, 40)))) {
        FuzzSeed old = seed;
        trial_runner_use_settings(thread->runner, seed.settings);
        seed.statements = case_trim(thread->arena, thread->runner, seed.statements, goal,
                                    seed.distance, seed.mode, TRIM_EFFORT);
        seed.trimmed = true;
        seed_queue_replace(queue, goal, &old, &seed);
    }
    return seed;
}

static void take_turn(FuzzThread *thread, int goal) {
    Fuzzer *fuzzer = thread->fuzzer;
    const GuardHints *hints = hints_for(fuzzer, goal);
    FuzzSeed seed = choose_seed(thread, goal, hints);
    /* Some code runs only at a commit. */
    if (random_percent(&thread->random, 3))
        seed.mode = TRIAL_WARM;
    Mutator mutator = fuzz_mutator(thread, &seed, hints);
    if (random_percent(&thread->random, 40))
        mutator.partner = fuzz_find_of(thread, fuzzer->request->setup->goals.items[goal].change);
    if (mutator.partner.count == 0)
        mutator.partner =
            seed_queue_draw(thread->arena, fuzzer->queue, goal, &thread->random).statements;
    g_autoptr(Arena) arena = mutator.arena = arena_new();
    Deadline deadline = deadline_within(fuzzer->request->deadline, TURN_SECONDS);
    for (int i = 0; i < MUTANTS_A_TURN && !deadline_passed(deadline) &&
                    case_store_wants(fuzzer->request->store, goal, 0);
         i++) {
        arena_clear(arena);
        FuzzSeed mutant = {mutate(&mutator, seed.statements), seed.settings, seed.source,
                           seed.mode};
        if (fuzz_is_too_slow(&mutator, &seed, mutant.statements))
            continue;
        TrialResult trial = fuzz_try_mended(thread, &mutator, &mutant, USUAL_REPAIRS);
        /* A few mutants that are no nearer become seeds too, or the search could not cross a
         * plateau. */
        bool drifts = trial.failures == 0 && trial.distances[goal] <= seed.distance &&
                      random_percent(&thread->random, seed.failures > 0 ? 50 : 4);
        if ((trial.novel && (trial.failures == 0 || random_percent(&thread->random, 30))) || drifts)
            seed_queue_admit(fuzzer->queue, goal, &mutant, &trial);
    }
}

void fuzz_goal(FuzzThread *thread, int goal) {
    int64_t start = g_get_monotonic_time();
    take_turn(thread, goal);
    seed_queue_charge(thread->fuzzer->queue, goal, seconds_since(start));
}
