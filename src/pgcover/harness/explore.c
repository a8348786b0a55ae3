/* In rounds: run drafts while time can be spared, then shrink and confirm what they found. */
#include "base/progress.h"
#include "base/regex.h"
#include "pgcover/harness/draft_queue.h"

enum {
    LONGEST_RUN = 60, /* in seconds, as is the next */
    CONFIRM_SECONDS = 240,
    RUNS_TO_SHRINK = 12, /* a guess, for setting time aside */
    SECONDS_FOR_INITDB = 3,
    LEAST_SECONDS = 8,  /* for the preparations, one run, and confirming it */
    GRACE_SECONDS = 20, /* past the deadline, in which what was found may still be confirmed */
};

/* Of the time left. Guesses that leave the greater part for finding drafts. */
static const double SHARE_FOR_SETTINGS = 0.2, MOST_FOR_SHRINKING = 0.4;

typedef struct Explorer Explorer;

struct Explorer {
    Arena *arena; /* the caller's, under the lock */
    const HarnessRequest *request;
    const TrialSetup *setup;
    IntList goals; /* that the store misses */
    DraftQueue *queue;
    PickList picks;
    HarnessTestList tests;
    Deadline last_call; /* no pick is begun after it */

    void (*job)(Explorer *explorer, TrialRunner *runner, TapRunner *tap);
    GAsyncQueue *idle_runners; /* they have made their data folder already */
    Progress progress;
    GMutex lock;
    Error *error;
};

#define HOLD(explorer) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(explorer)->lock)

static int cores(void) {
    return (int)g_get_num_processors();
}

static TapRunner *borrow_runner(Explorer *explorer) {
    Error error = {0};
    TapRunner *tap = g_async_queue_try_pop(explorer->idle_runners);
    if (tap || (tap = tap_runner_open(explorer->setup->build, explorer->setup->cancelled, &error)))
        return tap;
    HOLD(explorer);
    error_copy(explorer->error, &error);
    return NULL;
}

static void work(TrialRunner *runner, void *context) {
    Explorer *explorer = context;
    TapRunner *tap = borrow_runner(explorer);
    if (!tap)
        return;
    explorer->job(explorer, runner, tap);
    g_async_queue_push(explorer->idle_runners, tap);
}

static bool on_all_cores(Explorer *explorer, int most,
                         void (*job)(Explorer *explorer, TrialRunner *runner, TapRunner *tap)) {
    explorer->job = job;
    return run_in_parallel(explorer->setup, most, work, explorer, explorer->error);
}

static void note_progress(Explorer *explorer, const char *source) {
    HOLD(explorer);
    progress_update(&explorer->progress, explorer->progress.done + 1, "%s", source ?: "");
    if (explorer->request->tick)
        explorer->request->tick(explorer->request->context);
}

/* Keeps the test if it passes as a developer would run it. Gives the goals that it reaches. */
static IntList confirm(Arena *scratch, Explorer *explorer, TapRunner *tap, HarnessTest test,
                       IntList goals) {
    TapResult result = tap_runner_run(scratch, tap, &test, TAP_FULL,
                                      deadline_after(CONFIRM_SECONDS, explorer->setup->cancelled));
    test.goals = tap_result_goals(scratch, &result, explorer->setup, goals);
    HOLD(explorer);
    if (test.goals.count > 0)
        LIST_PUSH(explorer->arena, &explorer->tests, harness_test_keep(explorer->arena, &test));
    if (explorer->queue)
        draft_queue_close(explorer->queue, test.goals);
    return test.goals;
}

static void measure_earlier(Explorer *explorer, TrialRunner *runner, TapRunner *tap) {
    for (int i = 0; trial_runner_take_task(runner, &i);) {
        g_autoptr(Arena) arena = arena_new();
        HarnessTest test = explorer->request->earlier.items[i];
        test.text = regex_replace_all(arena, test.text, "\\A# Reaches .*\n(#.*\n)*\n", "");
        confirm(arena, explorer, tap, test, explorer->goals);
        note_progress(explorer, test.source);
    }
}

/* For all cores together, from the pick at `first` on. */
static double seconds_to_run(PickList picks, int first, int runs, int more_each) {
    double seconds = 0;
    for (int i = first; i < picks.count; i++)
        seconds += runs * picks.items[i].seconds + more_each;
    return seconds / MAX(MIN(cores(), picks.count - first), 1);
}

static double seconds_to_confirm(PickList picks, int first) {
    return seconds_to_run(picks, first, 2, SECONDS_FOR_INITDB);
}

static void run_attempt(Explorer *explorer, TapRunner *tap, QueuedDraft *attempt) {
    g_autoptr(Arena) arena = arena_new();
    const Build *build = explorer->setup->build;
    HarnessTest test = draft_test(arena, &attempt->draft, build->major);
    /* A generated draft may wait for ever, so it gets only a wide margin over its estimate. */
    double patience = attempt->aimed ? MIN(20 * attempt->seconds, LONGEST_RUN) : LONGEST_RUN;
    TapResult result = tap_runner_run(arena, tap, &test, TAP_QUICK,
                                      deadline_within(explorer->request->deadline, patience));
    /* Past a short limit it may have been the machine that was slow. */
    bool fair = !result.cut_short || result.seconds >= LONGEST_RUN;
    draft_queue_record(
        explorer->queue, attempt, saved_coverage_record(arena, build, fair ? &test : NULL, &result),
        tap_result_goals(arena, &result, explorer->setup, explorer->goals), result.output);
    note_progress(explorer, test.source);
}

static void discover(Explorer *explorer, G_GNUC_UNUSED TrialRunner *runner, TapRunner *tap) {
    Deadline deadline = explorer->request->deadline;
    double most_for_shrinking = deadline_seconds_left(deadline) * MOST_FOR_SHRINKING;
    while (!deadline_passed(deadline)) {
        g_autoptr(Arena) arena = arena_new();
        PickList picks = draft_queue_preview(arena, explorer->queue);
        double left = deadline_seconds_left(deadline);
        double spare = left - seconds_to_confirm(picks, 0) -
                       MIN(seconds_to_run(picks, 0, RUNS_TO_SHRINK, 0), most_for_shrinking);
        /* A long one must leave time to be run again. */
        QueuedDraft *attempt = draft_queue_take(explorer->queue, MIN(spare, MAX(left / 3, 2)));
        if (!attempt)
            return;
        run_attempt(explorer, tap, attempt);
    }
}

typedef struct {
    Arena *arena;
    TapRunner *tap;
    const TrialSetup *setup;
    IntList goals;
    double seconds; /* of the latest run that was accepted */
    bool shrunk;
} Finisher;

/* A draft that has lost too much may wait for ever. */
static TapResult run_quickly(Finisher *finisher, const TestDraft *draft) {
    Deadline deadline = deadline_after(2 * finisher->seconds + 3, finisher->setup->cancelled);
    HarnessTest test = draft_test(finisher->arena, draft, finisher->setup->build->major);
    return tap_runner_run(finisher->arena, finisher->tap, &test, TAP_QUICK, deadline);
}

static const char *try_smaller(void *context, const TestDraft *draft) {
    Finisher *finisher = context;
    TapResult result = run_quickly(finisher, draft);
    if (tap_result_goals(finisher->arena, &result, finisher->setup, finisher->goals).count <
        finisher->goals.count)
        return NULL;
    finisher->seconds = result.seconds;
    finisher->shrunk = true;
    return result.output;
}

/* Confirms a draft for the goals that it has just reached. Returns those that hold. */
static IntList submit(Explorer *explorer, const Finisher *finisher, const TestDraft *draft,
                      const char *output, IntList goals) {
    HarnessTest test = draft_test(finisher->arena, draft, explorer->setup->build->major);
    test.expected = test.kind == TEST_ISOLATION ? output : NULL;
    IntList held =
        goals.count > 0 ? confirm(finisher->arena, explorer, finisher->tap, test, goals) : goals;
    HOLD(explorer);
    if (held.count > 0 && explorer->request->found)
        explorer->request->found(explorer->request->context, &test);
    return held;
}

/* Shrinking favours lucky runs, so its result must prove itself anew. Returns whether it did. */
static bool submit_smaller(Explorer *explorer, Finisher *finisher, const Pick *pick,
                           Deadline deadline) {
    Arena *arena = finisher->arena;
    const TrialSetup *setup = explorer->setup;
    /* A goal that was reached by luck would make every step fail. */
    if (deadline_seconds_left(deadline) > RUNS_TO_SHRINK / 2.0 * pick->seconds) {
        TapResult again = run_quickly(finisher, pick->draft);
        if (!again.cut_short)
            finisher->goals = tap_result_goals(arena, &again, setup, pick->goals);
        if (finisher->goals.count == 0)
            return false;
    }
    TestDraft draft =
        draft_shrink(arena, pick->draft, pick->output, try_smaller, finisher, deadline);
    if (!finisher->shrunk)
        return false;
    TapResult small = run_quickly(finisher, &draft);
    IntList held = submit(explorer, finisher, &draft, small.output,
                          tap_result_goals(arena, &small, setup, explorer->goals));
    return LIST_ALL(goal, finisher->goals, LIST_HAS(held, *goal));
}

/* Each has a share of the spare time by how long it runs. What one leaves goes to the rest. */
static void finish_picks(Explorer *explorer, TrialRunner *runner, TapRunner *tap) {
    Deadline deadline = explorer->request->deadline;
    PickList picks = explorer->picks;
    for (int i = 0; trial_runner_take_task(runner, &i) && !deadline_passed(explorer->last_call);) {
        g_autoptr(Arena) arena = arena_new();
        const Pick *pick = &picks.items[i];
        double spare = deadline_seconds_left(deadline) - seconds_to_confirm(picks, i);
        double share = spare * MIN(pick->seconds / seconds_to_run(picks, i, 1, 0), 1);
        Finisher finisher = {arena, tap, explorer->setup, pick->goals, pick->seconds};
        if (share <= 0 ||
            !submit_smaller(explorer, &finisher, pick, deadline_within(deadline, share)))
            submit(explorer, &finisher, pick->draft, pick->output,
                   finisher.goals.count < pick->goals.count ? finisher.goals : pick->reached);
        note_progress(explorer, pick->draft->source);
    }
}

static int by_yield(const void *left, const void *right) {
    const Pick *a = left;
    const Pick *b = right;
    double difference = b->goals.count / b->seconds - a->goals.count / a->seconds;
    return (difference > 0) - (difference < 0);
}

static bool can_run_scripts(Explorer *explorer) {
    TapRunner *tap = borrow_runner(explorer);
    if (!tap)
        return false;
    bool can =
        tap_runner_has_perl(tap, deadline_after(CONFIRM_SECONDS, explorer->setup->cancelled));
    g_async_queue_push(explorer->idle_runners, tap);
    if (!can && explorer->request->warnings)
        LIST_PUSH(explorer->arena, explorer->request->warnings,
                  "No TAP test was tried, for want of Perl's prove and IPC::Run: install the "
                  "package libipc-run-perl.");
    return can;
}

static bool is_reached(HarnessTestList tests, int goal) {
    return LIST_ANY(test, tests, LIST_HAS(test->goals, goal));
}

static bool search(Explorer *explorer) {
    const HarnessRequest *request = explorer->request;
    g_autoptr(Arena) arena = arena_new();
    IntList open = {0};
    LIST_FOREACH (goal, explorer->goals)
        if (!is_reached(explorer->tests, *goal))
            LIST_PUSH(arena, &open, *goal);
    if (open.count == 0 || deadline_seconds_left(request->deadline) < LEAST_SECONDS)
        return true;
    const MissedGoals *missed = missed_goals_new(arena, request, open);
    Tunings tunings = {0};
    Deadline for_settings = deadline_within(
        request->deadline, deadline_seconds_left(request->deadline) * SHARE_FOR_SETTINGS);
    if (!tunings_find(arena, missed, &tunings, explorer->error) ||
        !tunings_replay(missed, &tunings, for_settings, explorer->error))
        return false;
    if (deadline_passed(request->deadline))
        return true;

    DraftQueue *queue = explorer->queue =
        draft_queue_new(arena, missed, &tunings, can_run_scripts(explorer));
    LIST_FOREACH (test, explorer->tests)
        draft_queue_close(queue, test->goals);
    do {
        if (!on_all_cores(explorer, cores(), discover))
            return false;
        explorer->picks = draft_queue_choose(arena, queue);
        LIST_SORT(explorer->picks, by_yield);
        if (!on_all_cores(explorer, explorer->picks.count, finish_picks))
            return false;
    } while (explorer->picks.count > 0 && !deadline_passed(request->deadline));
    return true;
}

/* Specs before scripts, then those that reach more. The order does not depend on the threads. */
static int by_merit(const void *left, const void *right) {
    const HarnessTest *a = left;
    const HarnessTest *b = right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    return a->goals.count != b->goals.count ? b->goals.count - a->goals.count
                                            : strcmp(a->text, b->text);
}

static const char *with_comment(Arena *arena, const TrialSetup *setup, const HarnessTest *test) {
    const char *credit =
        test->source
            ? arena_printf(arena, "# %s %s.\n",
                           test->origin == ORIGIN_MINED ? "Cut from PostgreSQL's" : "Made from",
                           regex_replace_all(arena, test->source, "[\r\n]", " "))
            : "";
    return arena_printf(arena, "# %s\n%s\n%s", goals_describe(arena, setup, test->goals, "\n#   "),
                        credit, test->text);
}

/* Each goal goes to the first test that reaches it. A test that is left with none is dropped. */
static void hand_over(Explorer *explorer, HarnessTestList *tests) {
    LIST_SORT(explorer->tests, by_merit);
    LIST_FOREACH (test, explorer->tests) {
        HarnessTest kept = *test;
        kept.goals = (IntList){0};
        LIST_FOREACH (goal, test->goals)
            if (!is_reached(*tests, *goal) && !case_store_reaches(explorer->request->store, *goal))
                LIST_PUSH(explorer->arena, &kept.goals, *goal);
        kept.text = with_comment(explorer->arena, explorer->setup, &kept);
        if (kept.goals.count > 0)
            LIST_PUSH(explorer->arena, tests, kept);
    }
}

bool harness_explore(Arena *arena, const HarnessRequest *request, HarnessTestList *tests,
                     Error *error) {
    g_autoptr(GAsyncQueue) idle_runners = g_async_queue_new_full((GDestroyNotify)tap_runner_close);
    Explorer explorer = {
        arena,
        request,
        request->setup,
        case_store_missed_lines(arena, request->store),
        .last_call = deadline_after(deadline_seconds_left(request->deadline) + GRACE_SECONDS,
                                    request->setup->cancelled),
        .idle_runners = idle_runners,
        .progress = progress_start_logged("specs and scripts run", 0, request->deadline),
        .error = error};
    bool sound =
        explorer.goals.count == 0 ||
        (on_all_cores(&explorer, request->earlier.count, measure_earlier) && search(&explorer));
    progress_clear(&explorer.progress);
    hand_over(&explorer, tests);
    return sound;
}
