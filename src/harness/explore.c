/* In rounds: run drafts until the time left is needed for what they found; shrink and confirm that.
 */
#include "base/progress.h"
#include "base/regex.h"
#include "harness/agenda.h"

enum {
    LONGEST_RUN = 60,
    CONFIRM_SECONDS = 240,
    RUNS_TO_SHRINK = 12,
    SECONDS_FOR_INITDB = 3,
    LEAST_SECONDS = 8,  /* for the preparations, one run, and confirming it */
    GRACE_SECONDS = 20, /* past the deadline, in which what was found may still be confirmed */
};

static const double SHARE_FOR_SETTINGS = 0.2, MOST_FOR_SHRINKING = 0.4;

typedef struct Explorer Explorer;

struct Explorer {
    Arena *arena; /* the caller's, under the lock */
    const HarnessRequest *request;
    const Brief *brief;
    IntList goals; /* that the shelf misses */
    Agenda *agenda;
    PickList picks;
    atomic_int next; /* of the picks, or of the earlier tests */
    HarnessTestList tests;
    Deadline last_call; /* no pick is begun after it */

    void (*job)(Explorer *explorer, Venue *venue);
    GAsyncQueue *venues; /* idle ones, which have made their data folder already */
    Progress progress;
    GMutex lock;
    Error *error;
};

#define HOLD(explorer) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(explorer)->lock)

static int cores(void) {
    return (int)g_get_num_processors();
}

static Venue *borrow_venue(Explorer *explorer) {
    Error error = {0};
    Venue *venue = g_async_queue_try_pop(explorer->venues);
    if (venue || (venue = venue_open(explorer->brief->build, explorer->brief->cancelled, &error)))
        return venue;
    HOLD(explorer);
    if (explorer->error->kind == ERROR_NONE)
        *explorer->error = error;
    return NULL;
}

static void work(G_GNUC_UNUSED Lab *lab, void *context) {
    Explorer *explorer = context;
    Venue *venue = borrow_venue(explorer);
    if (!venue)
        return;
    explorer->job(explorer, venue);
    g_async_queue_push(explorer->venues, venue);
}

static bool on_all_cores(Explorer *explorer, int most,
                         void (*job)(Explorer *explorer, Venue *venue)) {
    explorer->job = job;
    explorer->next = 0;
    return labs_run(explorer->brief, most, work, explorer, explorer->error);
}

static void note_progress(Explorer *explorer, const char *source) {
    HOLD(explorer);
    progress_update(&explorer->progress, explorer->progress.done + 1, "%s", source ? source : "");
    if (explorer->request->tick)
        explorer->request->tick(explorer->request->context);
}

/* Keeps the test if it passes as a developer would run it, for those of the goals that it then
 * reaches. */
static IntList confirm(Arena *scratch, Explorer *explorer, Venue *venue, HarnessTest test,
                       IntList goals) {
    Showing showing = venue_run(scratch, venue, &test, MANNER_FAITHFUL,
                                deadline_after(CONFIRM_SECONDS, explorer->brief->cancelled));
    test.goals = showing_reached(scratch, &showing, explorer->brief, goals);
    HOLD(explorer);
    if (test.goals.count > 0)
        LIST_PUSH(explorer->arena, &explorer->tests, harness_test_keep(explorer->arena, &test));
    if (explorer->agenda)
        agenda_close(explorer->agenda, test.goals);
    return test.goals;
}

static void measure_earlier(Explorer *explorer, Venue *venue) {
    for (int i = 0;
         (i = atomic_fetch_add(&explorer->next, 1)) < explorer->request->earlier.count;) {
        g_autoptr(Arena) arena = arena_new();
        HarnessTest test = explorer->request->earlier.items[i];
        test.text = regex_replace_all(arena, test.text, "\\A# Reaches .*\n(#.*\n)*\n", "");
        confirm(arena, explorer, venue, test, explorer->goals);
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

static void run_attempt(Explorer *explorer, Venue *venue, Attempt *attempt) {
    g_autoptr(Arena) arena = arena_new();
    const Build *build = explorer->brief->build;
    HarnessTest test = draft_test(arena, &attempt->draft, build->major);
    double patience = attempt->aimed ? MIN(20 * attempt->seconds, LONGEST_RUN) : LONGEST_RUN;
    Showing showing = venue_run(arena, venue, &test, MANNER_QUICK,
                                deadline_within(explorer->request->deadline, patience));
    /* Past a short limit it may have been the machine that was slow. */
    bool fair = !showing.cut_short || showing.seconds >= LONGEST_RUN;
    agenda_settle(
        explorer->agenda, attempt, footprint_record(arena, build, fair ? &test : NULL, &showing),
        showing_reached(arena, &showing, explorer->brief, explorer->goals), showing.output);
    note_progress(explorer, test.source);
}

static void discover(Explorer *explorer, Venue *venue) {
    Deadline deadline = explorer->request->deadline;
    double most_for_shrinking = deadline_seconds_left(deadline) * MOST_FOR_SHRINKING;
    while (!deadline_passed(deadline)) {
        g_autoptr(Arena) arena = arena_new();
        PickList picks = agenda_preview(arena, explorer->agenda);
        double left = deadline_seconds_left(deadline);
        double spare = left - seconds_to_confirm(picks, 0) -
                       MIN(seconds_to_run(picks, 0, RUNS_TO_SHRINK, 0), most_for_shrinking);
        /* A long one must leave time to be run again. */
        Attempt *attempt = agenda_take(explorer->agenda, MIN(spare, MAX(left / 3, 2)));
        if (!attempt)
            return;
        run_attempt(explorer, venue, attempt);
    }
}

typedef struct {
    Arena *arena;
    Venue *venue;
    const Brief *brief;
    IntList goals;
    double seconds; /* of the latest run that was accepted */
    bool shrunk;
} Finisher;

/* A draft that has lost too much may wait for ever. */
static Showing run_quickly(Finisher *finisher, const Draft *draft) {
    Deadline deadline = deadline_after(2 * finisher->seconds + 3, finisher->brief->cancelled);
    HarnessTest test = draft_test(finisher->arena, draft, finisher->brief->build->major);
    return venue_run(finisher->arena, finisher->venue, &test, MANNER_QUICK, deadline);
}

static const char *try_smaller(void *context, const Draft *draft) {
    Finisher *finisher = context;
    Showing showing = run_quickly(finisher, draft);
    if (showing_reached(finisher->arena, &showing, finisher->brief, finisher->goals).count <
        finisher->goals.count)
        return NULL;
    finisher->seconds = showing.seconds;
    finisher->shrunk = true;
    return showing.output;
}

/* Confirms a draft for the goals that it has just reached. Returns those that hold. */
static IntList submit(Explorer *explorer, const Finisher *finisher, const Draft *draft,
                      const char *output, IntList goals) {
    HarnessTest test = draft_test(finisher->arena, draft, explorer->brief->build->major);
    test.expected = test.kind == TEST_ISOLATION ? output : NULL;
    IntList held =
        goals.count > 0 ? confirm(finisher->arena, explorer, finisher->venue, test, goals) : goals;
    HOLD(explorer);
    if (held.count > 0 && explorer->request->found)
        explorer->request->found(explorer->request->context, &test);
    return held;
}

/* Shrinking favours lucky runs, so its result must prove itself anew. Returns whether it did. */
static bool submit_smaller(Explorer *explorer, Finisher *finisher, const Pick *pick,
                           Deadline deadline) {
    Arena *arena = finisher->arena;
    const Brief *brief = explorer->brief;
    /* A goal that was reached by luck would make every step fail. */
    if (deadline_seconds_left(deadline) > RUNS_TO_SHRINK / 2.0 * pick->seconds) {
        Showing again = run_quickly(finisher, pick->draft);
        if (!again.cut_short)
            finisher->goals = showing_reached(arena, &again, brief, pick->goals);
        if (finisher->goals.count == 0)
            return false;
    }
    Draft draft = draft_shrink(arena, pick->draft, pick->output, try_smaller, finisher, deadline);
    if (!finisher->shrunk)
        return false;
    Showing small = run_quickly(finisher, &draft);
    IntList held = submit(explorer, finisher, &draft, small.output,
                          showing_reached(arena, &small, brief, explorer->goals));
    LIST_FOREACH (goal, finisher->goals)
        if (!int_list_has(held, *goal))
            return false;
    return true;
}

/* Each has a share of the spare time by how long it runs. What one leaves goes to the rest. */
static void finish_picks(Explorer *explorer, Venue *venue) {
    Deadline deadline = explorer->request->deadline;
    PickList picks = explorer->picks;
    for (int i = 0; (i = atomic_fetch_add(&explorer->next, 1)) < picks.count &&
                    !deadline_passed(explorer->last_call);) {
        g_autoptr(Arena) arena = arena_new();
        const Pick *pick = &picks.items[i];
        double spare = deadline_seconds_left(deadline) - seconds_to_confirm(picks, i);
        double share = spare * MIN(pick->seconds / seconds_to_run(picks, i, 1, 0), 1);
        Finisher finisher = {arena, venue, explorer->brief, pick->goals, pick->seconds};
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
    Venue *venue = borrow_venue(explorer);
    if (!venue)
        return false;
    bool can =
        venue_can_run_scripts(venue, deadline_after(CONFIRM_SECONDS, explorer->brief->cancelled));
    g_async_queue_push(explorer->venues, venue);
    if (!can && explorer->request->warnings)
        LIST_PUSH(explorer->arena, explorer->request->warnings,
                  "No TAP test was tried, for want of Perl's prove and IPC::Run: install the "
                  "package libipc-run-perl.");
    return can;
}

static bool is_reached(HarnessTestList tests, int goal) {
    LIST_FOREACH (test, tests)
        if (int_list_has(test->goals, goal))
            return true;
    return false;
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
    const Quarry *quarry = quarry_new(arena, request, open);
    Tunings tunings = {0};
    Deadline for_settings = deadline_within(
        request->deadline, deadline_seconds_left(request->deadline) * SHARE_FOR_SETTINGS);
    if (!tunings_find(arena, quarry, &tunings, explorer->error) ||
        !tunings_replay(quarry, &tunings, for_settings, explorer->error))
        return false;
    if (deadline_passed(request->deadline))
        return true;

    g_autoptr(Agenda) agenda = explorer->agenda =
        agenda_new(quarry, &tunings, can_run_scripts(explorer));
    LIST_FOREACH (test, explorer->tests)
        agenda_close(agenda, test->goals);
    do {
        if (!on_all_cores(explorer, cores(), discover))
            return false;
        explorer->picks = agenda_choose(arena, agenda);
        if (explorer->picks.count > 1)
            qsort(explorer->picks.items, (size_t)explorer->picks.count, sizeof(Pick), by_yield);
        if (!on_all_cores(explorer, explorer->picks.count, finish_picks))
            return false;
    } while (explorer->picks.count > 0 && !deadline_passed(request->deadline));
    return true;
}

/* Specs before scripts, and then those that reach more. The order does not depend on the threads.
 */
static int by_merit(const void *left, const void *right) {
    const HarnessTest *a = left;
    const HarnessTest *b = right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    return a->goals.count != b->goals.count ? b->goals.count - a->goals.count
                                            : strcmp(a->text, b->text);
}

static const char *with_comment(Arena *arena, const Brief *brief, const HarnessTest *test) {
    const char *credit =
        test->source
            ? arena_printf(arena, "# %s %s.\n",
                           test->origin == ORIGIN_MINED ? "Cut from PostgreSQL's" : "Made from",
                           regex_replace_all(arena, test->source, "[\r\n]", " "))
            : "";
    return arena_printf(arena, "# %s\n%s\n%s", goals_describe(arena, brief, test->goals, "\n#   "),
                        credit, test->text);
}

/* Each goal goes to the first test that reaches it, and a test that is left with none is dropped.
 */
static void hand_over(Explorer *explorer, HarnessTestList *tests) {
    if (explorer->tests.count > 1)
        qsort(explorer->tests.items, (size_t)explorer->tests.count, sizeof(HarnessTest), by_merit);
    LIST_FOREACH (test, explorer->tests) {
        HarnessTest kept = *test;
        kept.goals = (IntList){0};
        LIST_FOREACH (goal, test->goals)
            if (!is_reached(*tests, *goal) && !shelf_reaches(explorer->request->shelf, *goal))
                LIST_PUSH(explorer->arena, &kept.goals, *goal);
        kept.text = with_comment(explorer->arena, explorer->brief, &kept);
        if (kept.goals.count > 0)
            LIST_PUSH(explorer->arena, tests, kept);
    }
}

static void close_venue(void *venue) {
    venue_close(venue);
}

bool harness_explore(Arena *arena, const HarnessRequest *request, HarnessTestList *tests,
                     Error *error) {
    g_autoptr(GAsyncQueue) venues = g_async_queue_new_full(close_venue);
    Explorer explorer = {
        arena,
        request,
        request->brief,
        shelf_missed(arena, request->shelf),
        .last_call = deadline_after(deadline_seconds_left(request->deadline) + GRACE_SECONDS,
                                    request->brief->cancelled),
        .venues = venues,
        .progress = progress_start("specs and scripts run", 0, request->deadline),
        .error = error};
    bool sound =
        explorer.goals.count == 0 ||
        (on_all_cores(&explorer, request->earlier.count, measure_earlier) && search(&explorer));
    progress_clear(&explorer.progress);
    hand_over(&explorer, tests);
    return sound;
}
