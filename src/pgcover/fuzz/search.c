/* Shares the threads' time between the turns of comparisons and those of goals. */
#include "base/text.h"
#include "pgcover/fuzz/fuzzer.h"

/*
 * Shares of a usual goal's time; guesses, and never 0. elog(ERROR) is PostgreSQL's way to say
 * "cannot happen". Other settings cost a restart, and --sql-only rules them out.
 */
static const double CANNOT_HAPPEN = 0.15, NEEDS_SETTINGS = 0.4, NEEDS_BARRED_SETTINGS = 0.05;

/* A branch is worth less than a line. */
static const double ONLY_A_BRANCH = 0.6;

/* Of the time, while there are goals to reach too. */
static const double SHARE_FOR_DIFFERENCES = 0.7;

static int differences_shown(const FuzzRequest *request) {
    int shown = 0;
    LIST_FOREACH (comparison, request->setup->comparisons)
        shown += case_store_showing(request->store, comparison) != SHOWN_NOT;
    return shown;
}

static void tick(Fuzzer *fuzzer, Arena *arena) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&fuzzer->lock);
    const FuzzRequest *request = fuzzer->request;
    if (g_get_monotonic_time() < fuzzer->next_tick)
        return;
    fuzzer->next_tick = g_get_monotonic_time() + G_USEC_PER_SEC;
    progress_update(&fuzzer->progress, fuzzer->trials, "%s, %d lines and branches missed",
                    counted(arena, differences_shown(request), "difference"),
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
            fuzz_try(thread->arena, thread, &forms[k], ORIGIN_TEMPLATE);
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
    g_autoptr(Arena) lasting = arena_new();
    IntList goals = {0};
    while (goals.count < request->setup->goals.count)
        LIST_PUSH(lasting, &goals, goals.count);
    double on_differences = 0;
    for (double in_all = 0; !deadline_passed(request->deadline) && trial_runner_works(runner);) {
        int64_t start = g_get_monotonic_time();
        bool due = on_differences < SHARE_FOR_DIFFERENCES * in_all;
        int comparison = due ? fuzz_next_comparison(fuzzer) : -1;
        int goal = comparison < 0 ? seed_queue_next_goal(fuzzer->queue, goals) : -1;
        if (goal >= 0)
            fuzz_goal(&thread, goal);
        else if (comparison >= 0 || (comparison = fuzz_next_comparison(fuzzer)) >= 0)
            fuzz_comparison(&thread, comparison);
        else
            return;
        double seconds = seconds_since(start);
        on_differences += goal >= 0 ? 0 : seconds;
        in_all += seconds;
        tick(fuzzer, arena);
        arena_clear(arena);
    }
}

/* The goals' own functions, and the direct callers of those that are missed. */
static IntList routines_to_watch(Arena *arena, const FuzzRequest *request) {
    enum { NEAREST = 4 };
    IntList routines = {0};
    for (int index = 0; index < request->setup->goals.count; index++) {
        const LineGoal *goal = &request->setup->goals.items[index];
        int most = case_store_reaches(request->store, index) ? 1 : NEAREST;
        for (int i = 0; i < MIN(goal->routes.count, most); i++)
            int_list_add(arena, &routines, goal->routes.items[i].routine);
    }
    return routines;
}

static double *weights_of(Arena *arena, const FuzzRequest *request, Tree *tree) {
    double *weights = ARENA_ARRAY(arena, double, request->setup->goals.count);
    for (int i = 0; i < request->setup->goals.count; i++) {
        const LineGoal *goal = &request->setup->goals.items[i];
        const char *code = tree_line(tree, goal->file, goal->line);
        CorpusMatchList matches = hit_index_nearest(arena, request->profile->hits, goal, 1);
        bool needs_settings =
            matches.count > 0 &&
            corpus_suite_of(request->profile->corpus, matches.items[0].statement)->settings;
        weights[i] = code && strstr(code, "elog(ERROR") ? CANNOT_HAPPEN
                     : goal->kind == GOAL_BRANCH        ? ONLY_A_BRANCH
                                                        : 1;
        if (needs_settings)
            weights[i] *= request->setup->plain ? NEEDS_BARRED_SETTINGS : NEEDS_SETTINGS;
    }
    return weights;
}

bool fuzz_search(const FuzzRequest *request, FuzzTally *tally, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const TrialSetup *setup = request->setup;
    Tree *tree = tree_new(arena, setup->build->tree);
    Fuzzer fuzzer = {
        request,
        seed_queue_new(arena, setup, request->store, weights_of(arena, request, tree)),
        {request->dict, setup, request->contexts, request->changes, request->index, tree},
        ARENA_ARRAY(arena, GuardHints *, setup->goals.count),
        ARENA_ARRAY(arena, ComparisonState *, setup->comparisons.count),
        routines_to_watch(arena, request),
        arena,
        .progress = progress_start_logged("cases tried", 0, request->deadline)};
    for (int i = 0; i < setup->comparisons.count; i++)
        fuzzer.comparisons[i] = comparison_state_new(arena);
    bool fuzzed = run_in_parallel(setup, G_MAXINT, fuzz, &fuzzer, error);
    progress_clear(&fuzzer.progress);
    *tally = (FuzzTally){fuzzer.trials, fuzzer.mutants, fuzzer.failed_mutants};
    return fuzzed;
}
