/*
 * Each turn takes one goal and one of its seeds, and tries a few dozen mutants of it. Most differ
 * from the seed only at the end, so in a rollback trial they cost one statement each.
 */
#include "pgcover/fuzz/directed.h"

#include "base/progress.h"
#include "pgcover/corpus/excerpt.h"
#include "pgcover/fuzz/mutator.h"
#include "pgcover/fuzz/seed_queue.h"

/* Guesses all. Long turns spread the cost of a seed's set-up; short ones follow progress sooner. */
static const double TURN_SECONDS = 0.4;
enum {
    MUTANTS_A_TURN = 80,
    MOST_MATCHES = 40,   /* corpus statements that become seeds of one goal */
    LONGEST_MATCH = 120, /* in statements, with its set-up */
    TURNS_A_MATCH = 3,
    TRIM_EFFORT = 40,
    LONG_SEED = 12, /* one with more statements is always trimmed */
};

/*
 * Shares of a usual goal's time; guesses, and never 0. elog(ERROR) is PostgreSQL's way to say
 * "cannot happen". Other settings cost a restart, and --sql-only rules them out.
 */
static const double CANNOT_HAPPEN = 0.15, NEEDS_SETTINGS = 0.4, NEEDS_BARRED_SETTINGS = 0.05;

typedef struct {
    const FuzzRequest *request;
    SeedQueue *queue;
    GuardHints *hints; /* for each goal, worked out at its first turn */
    bool *has_hints;
    IntList watched;
    Arena *arena;
    atomic_int next_start;
    atomic_int threads;
    atomic_llong trials;
    int64_t next_tick;
    Progress progress;
    GMutex lock;
} Fuzzer;

typedef struct {
    Fuzzer *fuzzer;
    TrialRunner *runner;
    Random random;
    Arena *arena; /* cleared after each turn */
} FuzzThread;

static bool claims_a_goal(const FuzzThread *thread, const TrialResult *trial, bool in_vain) {
    const FuzzRequest *request = thread->fuzzer->request;
    bool claims = false;
    for (int goal = 0; goal < request->setup->goals.count; goal++)
        claims |= trial->distances[goal] == 0 && !case_store_reaches(request->store, goal) &&
                  seed_queue_trusts(thread->fuzzer->queue, goal, in_vain);
    return claims;
}

/* What a rollback trial reached may need the transaction that it ran in. */
static void confirm(Arena *arena, FuzzThread *thread, const FuzzSeed *seed,
                    const TrialResult *claim, CaseOrigin origin) {
    CaseStore *store = thread->fuzzer->request->store;
    TextList in_transaction = statements_of(arena, "BEGIN;");
    for (int i = 0; i < seed->statements.count; i++)
        if (!claim->replies[i].failed || i == seed->statements.count - 1)
            LIST_PUSH(arena, &in_transaction, seed->statements.items[i]);
    const TextList forms[] = {seed->statements, in_transaction};
    for (size_t i = 0; i < G_N_ELEMENTS(forms) && claims_a_goal(thread, claim, false); i++) {
        TrialResult trial = trial_run(arena, thread->runner, forms[i], TRIAL_EXACT);
        case_store_offer(store, thread->runner,
                         &(Proposal){forms[i], &trial, origin, seed->source});
    }
    claims_a_goal(thread, claim, true);
}

static TrialResult try_seed(Arena *arena, FuzzThread *thread, FuzzSeed *seed, CaseOrigin origin) {
    trial_runner_use_settings(thread->runner, seed->settings);
    TrialResult trial = trial_run(arena, thread->runner, seed->statements, seed->mode);
    seed->fails = trial.failures > 0;
    atomic_fetch_add(&thread->fuzzer->trials, 1);
    if (claims_a_goal(thread, &trial, false))
        confirm(arena, thread, seed, &trial, origin);
    if (seed_queue_offer(thread->fuzzer->queue, seed, &trial))
        case_store_note_misses(thread->fuzzer->request->store, thread->runner,
                               &(Proposal){seed->statements, &trial, origin, seed->source});
    return trial;
}

static TextList rollback_part(Arena *arena, TextList statements) {
    TextList kept = {0};
    LIST_FOREACH (text, statements)
        if (can_roll_back(arena, (TextList){text, 1}))
            LIST_PUSH(arena, &kept, *text);
    return kept;
}

static void seed_from_corpus(FuzzThread *thread, int goal, int number) {
    const FuzzRequest *request = thread->fuzzer->request;
    Arena *arena = thread->arena;
    CorpusMatchList matches = hit_index_nearest(arena, request->profile->hits,
                                                &request->setup->goals.items[goal], MOST_MATCHES);
    if (number >= matches.count)
        return;
    const CorpusMatch *match = &matches.items[number];
    TextList statements = excerpt_narrowly(arena, request->profile, match->statement);
    if (statements.count > LONGEST_MATCH)
        return;
    const char *source = excerpt_source(arena, request->profile, match->statement);
    const char *settings = corpus_suite_of(request->profile->corpus, match->statement)->settings;
    FuzzSeed forms[] = {
        {rollback_part(arena, statements), NULL, source, TRIAL_ROLLBACK},
        {statements, NULL, source, TRIAL_WARM},
        {statements, settings, source, TRIAL_WARM},
    };
    for (int i = 0; i < (settings && !request->setup->plain ? 3 : 2); i++) {
        if (forms[i].statements.count == 0)
            continue;
        TrialResult trial = try_seed(arena, thread, &forms[i], ORIGIN_SEARCH);
        if (trial.distances[goal] <= match->distance || i > 0)
            seed_queue_admit(thread->fuzzer->queue, goal, &forms[i], &trial);
        if (trial.distances[goal] <= match->distance)
            return;
    }
}

/* A template, or an example of the manual that has one of the goal's words. */
static FuzzSeed random_seed(FuzzThread *thread, const GuardHints *hints) {
    const FuzzDictionary *dict = thread->fuzzer->request->dict;
    Random *random = &thread->random;
    const Template *picked = &dict->templates.items[random_below(random, dict->templates.count)];
    if (hints->words.count > 0 && random_percent(random, 50)) {
        const char *word = hints->words.items[random_below(random, hints->words.count)];
        int seen = 0;
        LIST_FOREACH (example, dict->examples)
            if (strcasestr(example->statements.items[example->statements.count - 1], word) &&
                random_below(random, ++seen) == 0)
                picked = example;
    }
    return (FuzzSeed){picked->statements, NULL, picked->name, TRIAL_ROLLBACK, FAR, true};
}

static const GuardHints *hints_for(Fuzzer *fuzzer, int goal) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&fuzzer->lock);
    const FuzzRequest *request = fuzzer->request;
    if (!fuzzer->has_hints[goal])
        fuzzer->hints[goal] =
            guard_hints_of(fuzzer->arena, request->dict, &request->setup->goals.items[goal],
                           request->contexts[goal]);
    fuzzer->has_hints[goal] = true;
    return &fuzzer->hints[goal];
}

static FuzzSeed choose_seed(FuzzThread *thread, int goal, const GuardHints *hints) {
    SeedQueue *queue = thread->fuzzer->queue;
    int turn = seed_queue_count_turn(queue, goal);
    NearMiss nearest = case_store_nearest(thread->fuzzer->request->store, goal);
    if (turn == 0 && nearest.distance != FAR)
        try_seed(thread->arena, thread,
                 &(FuzzSeed){nearest.statements, nearest.settings, nearest.source, TRIAL_ROLLBACK},
                 ORIGIN_SEARCH);
    if (turn < 2 || turn % TURNS_A_MATCH == 0)
        seed_from_corpus(thread, goal, turn < 2 ? turn : 1 + turn / TURNS_A_MATCH);
    FuzzSeed seed = seed_queue_draw(thread->arena, queue, goal, &thread->random);
    if (seed.statements.count == 0 || random_percent(&thread->random, 5))
        return random_seed(thread, hints);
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
    trial_runner_use_settings(thread->runner, seed.settings);
    Mutator mutator = {
        .random = &thread->random,
        .dict = fuzzer->request->dict,
        .hints = hints,
        .inventory = inventory_after(thread->arena, thread->runner, seed.statements, seed.mode),
        .partner = seed_queue_draw(thread->arena, fuzzer->queue, goal, &thread->random).statements,
    };
    g_autoptr(Arena) arena = mutator.arena = arena_new();
    Deadline deadline = deadline_within(fuzzer->request->deadline, TURN_SECONDS);
    bool quick = seed.mode == TRIAL_ROLLBACK && can_roll_back(arena, seed.statements);
    for (int i = 0; i < MUTANTS_A_TURN && !deadline_passed(deadline) &&
                    !case_store_reaches(fuzzer->request->store, goal);
         i++) {
        arena_clear(arena);
        FuzzSeed mutant = {mutate(&mutator, seed.statements), seed.settings, seed.source,
                           seed.mode};
        /* Such a mutant costs as much as twenty others. */
        if (quick && !can_roll_back(arena, mutant.statements) &&
            random_percent(&thread->random, 75))
            continue;
        TrialResult trial = try_seed(arena, thread, &mutant, ORIGIN_SEARCH);
        /* A few mutants that are no nearer become seeds too, or the search could not cross a
         * plateau. */
        bool drifts = trial.failures == 0 && trial.distances[goal] <= seed.distance &&
                      random_percent(&thread->random, 4);
        if ((trial.novel && (!mutant.fails || random_percent(&thread->random, 30))) || drifts)
            seed_queue_admit(fuzzer->queue, goal, &mutant, &trial);
    }
}

static void tick(Fuzzer *fuzzer, Arena *arena) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&fuzzer->lock);
    const FuzzRequest *request = fuzzer->request;
    if (g_get_monotonic_time() < fuzzer->next_tick)
        return;
    fuzzer->next_tick = g_get_monotonic_time() + G_USEC_PER_SEC;
    progress_update(&fuzzer->progress, fuzzer->trials, "%d lines missed",
                    case_store_missed(arena, request->store).count);
    request->tick(request->context);
}

static void try_starts(FuzzThread *thread) {
    Fuzzer *fuzzer = thread->fuzzer;
    const FuzzRequest *request = fuzzer->request;
    for (int i = 0; (i = atomic_fetch_add(&fuzzer->next_start, 1)) < request->starts.count &&
                    case_store_missed(thread->arena, request->store).count > 0;) {
        const Template *start = &request->starts.items[i];
        /* The rollback form goes first, so that it is the seed where both come as near. */
        FuzzSeed forms[] = {
            {rollback_part(thread->arena, start->statements), NULL, start->name, TRIAL_ROLLBACK},
            {start->statements, NULL, start->name, TRIAL_WARM}};
        for (size_t k = forms[0].statements.count == 0; k < G_N_ELEMENTS(forms); k++)
            try_seed(thread->arena, thread, &forms[k], ORIGIN_TEMPLATE);
        arena_clear(thread->arena);
    }
}

static void fuzz(TrialRunner *runner, void *context) {
    Fuzzer *fuzzer = context;
    const FuzzRequest *request = fuzzer->request;
    g_autoptr(Arena) arena = arena_new();
    FuzzThread thread = {fuzzer,
                         runner,
                         {request->seed * 1000 + (uint64_t)atomic_fetch_add(&fuzzer->threads, 1)},
                         arena};
    try_starts(&thread);
    if (!request->dict)
        return;
    trial_runner_watch_for_novelty(runner, fuzzer->watched);
    for (int goal = 0; !deadline_passed(request->deadline) && trial_runner_works(runner) &&
                       (goal = seed_queue_next_goal(fuzzer->queue)) >= 0;) {
        int64_t start = g_get_monotonic_time();
        take_turn(&thread, goal);
        seed_queue_charge(fuzzer->queue, goal,
                          (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
        tick(fuzzer, arena);
        arena_clear(arena);
    }
}

/* The goals' own functions and their direct callers. */
static IntList routines_to_watch(Arena *arena, const FuzzRequest *request) {
    enum { NEAREST = 4 };
    IntList routines = {0};
    IntList missed = case_store_missed(arena, request->store);
    LIST_FOREACH (index, missed) {
        const LineGoal *goal = &request->setup->goals.items[*index];
        for (int i = 0; i < MIN(goal->routes.count, NEAREST); i++)
            int_list_add(arena, &routines, goal->routes.items[i].routine);
    }
    return routines;
}

static double *weights_of(Arena *arena, const FuzzRequest *request) {
    double *weights = ARENA_ARRAY(arena, double, request->setup->goals.count);
    Tree *tree = tree_new(arena, request->setup->build->tree);
    for (int i = 0; i < request->setup->goals.count; i++) {
        const LineGoal *goal = &request->setup->goals.items[i];
        const char *code = tree_line(tree, goal->file, goal->line);
        CorpusMatchList matches = hit_index_nearest(arena, request->profile->hits, goal, 1);
        bool needs_settings =
            matches.count > 0 &&
            corpus_suite_of(request->profile->corpus, matches.items[0].statement)->settings;
        weights[i] = code && strstr(code, "elog(ERROR") ? CANNOT_HAPPEN : 1;
        if (needs_settings)
            weights[i] *= request->setup->plain ? NEEDS_BARRED_SETTINGS : NEEDS_SETTINGS;
    }
    return weights;
}

bool fuzz_goals(const FuzzRequest *request, int64_t *trials, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    SeedQueue *queue =
        seed_queue_new(arena, request->setup, request->store, weights_of(arena, request));
    int goals = request->setup->goals.count;
    Fuzzer fuzzer = {request,
                     queue,
                     .hints = ARENA_ARRAY(arena, GuardHints, goals),
                     .has_hints = ARENA_ARRAY(arena, bool, goals),
                     .watched = routines_to_watch(arena, request),
                     .arena = arena,
                     .progress = progress_start("mutants", 0, request->deadline)};
    bool fuzzed = run_in_parallel(request->setup, G_MAXINT, fuzz, &fuzzer, error);
    progress_clear(&fuzzer.progress);
    *trials += fuzzer.trials;
    return fuzzed;
}
