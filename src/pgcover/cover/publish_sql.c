/* From the store's cases to a test for each change, for pg_regress. */
#include "pgcover/cover/job.h"

#include "base/progress.h"
#include "pgcover/cover/record.h"

typedef struct {
    int change;
    const char *name;
    SqlTest test;
    Known fails_on_base;
    Arena *arena; /* its own, since a thread records it */
    Error error;
} PendingTest;

typedef struct {
    CoverJob *job;
    CaseList cases;
    bool *notices; /* for each case */
    LIST(PendingTest) tests;
    GMutex lock;
    Progress progress;
} Publisher;

static bool same_outcome(const TrialResult *trial, const TrialResult *other, int statements) {
    for (int i = 0; trial->ran && other->ran && i < statements; i++)
        if (strcmp(trial->replies[i].output, other->replies[i].output) != 0)
            return false;
    return trial->ran == other->ran;
}

static void compare_with_base(TrialRunner *runner, void *context) {
    Publisher *publisher = context;
    const CoverJob *job = publisher->job;
    TrialSetup setup = {job->base, .screen = job->setup.screen, .cancelled = job->setup.cancelled};
    g_autoptr(TrialRunner) base = trial_runner_new(&setup);
    for (int i = 0; trial_runner_take_task(runner, &i);) {
        g_autoptr(Arena) arena = arena_new();
        const SqlCase *own = &publisher->cases.items[i];
        trial_runner_use_settings(runner, own->settings);
        trial_runner_use_settings(base, own->settings);
        TrialResult after = trial_run(arena, runner, own->statements, TRIAL_EXACT);
        TrialResult before = trial_run(arena, base, own->statements, TRIAL_EXACT);
        publisher->notices[i] = !same_outcome(&after, &before, own->statements.count);
    }
}

static ChoiceList choose_for(Arena *arena, const Publisher *publisher, int change) {
    IntList wanted = cover_goals_of(arena, publisher->job, change);
    ChoiceList candidates = {0};
    for (int i = 0; i < publisher->cases.count; i++) {
        CaseChoice choice = {&publisher->cases.items[i], .notices_change = publisher->notices[i]};
        LIST_FOREACH (goal, wanted)
            if (LIST_HAS(choice.test_case->goals, *goal))
                LIST_PUSH(arena, &choice.goals, *goal);
        if (choice.goals.count > 0)
            LIST_PUSH(arena, &candidates, choice);
    }
    return choose_cover(arena, candidates);
}

/* One plain test, and one more for each set of settings. */
static void plan_tests(Arena *arena, Publisher *publisher, int index, ChoiceList choices) {
    const Change *change = &publisher->job->changes.items[index];
    const char *title = change_title(change);
    int first = publisher->tests.count;
    LIST_PUSH(arena, &publisher->tests, (PendingTest){index, change->id, {title}});
    LIST_FOREACH (choice, choices) {
        const char *settings = choice->test_case->settings;
        int at = first;
        while (at < publisher->tests.count &&
               g_strcmp0(publisher->tests.items[at].test.settings, settings) != 0)
            at++;
        if (at == publisher->tests.count)
            LIST_PUSH(arena, &publisher->tests,
                      (PendingTest){index,
                                    arena_printf(arena, "%s-settings%d", change->id, at - first),
                                    {title, .settings = settings}});
        LIST_PUSH(arena, &publisher->tests.items[at].test.choices, *choice);
    }
}

static void record_tests(TrialRunner *runner, void *context) {
    Publisher *publisher = context;
    const CoverJob *job = publisher->job;
    g_autoptr(Cluster) cluster = NULL;
    g_autoptr(Cluster) base = NULL;
    for (int i = 0; trial_runner_take_task(runner, &i);) {
        PendingTest *pending = &publisher->tests.items[i];
        SqlTest *test = &pending->test;
        pending->arena = arena_new();
        if (!test_record(pending->arena, &job->setup, &cluster, test, &pending->error))
            return;
        if (job->base && test->choices.count > 0)
            pending->fails_on_base = test_fails_on(job->base, &base, test, job->setup.cancelled);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&publisher->lock);
        progress_update(&publisher->progress, publisher->progress.done + 1, "%s", pending->name);
    }
}

static void report_test(CoverJob *job, const PendingTest *pending, const char *path) {
    Arena *arena = job->arena;
    const SqlTest *test = &pending->test;
    ReportTest reported = {test->settings ? TEST_SETTINGS : TEST_SQL, path, test->settings,
                           pending->fails_on_base};
    LIST_FOREACH (choice, test->choices) {
        const SqlCase *own = choice->test_case;
        LIST_PUSH(arena, &reported.cases,
                  (ReportCase){text_list_join(arena, own->statements, "\n"), case_size(own),
                               own->origin, own->source});
    }
    LIST_PUSH(arena, &job->report.changes.items[pending->change].tests, reported);
    /* What no case reached alone, the end of the session or of the server did, after the last. */
    for (int i = 0; i < test->choices.count; i++)
        LIST_FOREACH (goal, test->goals)
            if (i == test->choices.count - 1 || LIST_HAS(test->choices.items[i].goals, *goal))
                cover_credit(job, pending->change, *goal, i);
}

static bool write_test(CoverJob *job, const PendingTest *pending, Error *error) {
    Arena *arena = job->arena;
    const SqlTest *test = &pending->test;
    if (pending->error.kind != ERROR_NONE || !test->expected) {
        error_set(error, ERROR_SYSTEM, "cannot record the test %s: %s", pending->name,
                  pending->error.message);
        return error_hint(error, "%s", pending->error.hint);
    }
    if (test->settings && test->choices.count == 0)
        return true;
    const char *path = arena_printf(arena, "sql/%s.sql", pending->name);
    report_test(job, pending, path);
    return cover_write(job, arena_printf(arena, "expected/%s.out", pending->name), test->expected,
                       error) &&
           cover_write(job, arena_printf(arena, "expected/%s_1.out", pending->name),
                       test->expected_in_utf8, error) &&
           cover_write(job, arena_printf(arena, "conf/%s.conf", pending->name), test->settings,
                       error) &&
           cover_write(job, path, test->script, error);
}

bool cover_write_sql_tests(CoverJob *job, Error *error) {
    Arena *arena = job->arena;
    Publisher publisher = {job, cover_cases(arena, job)};
    publisher.notices = ARENA_ARRAY(arena, bool, publisher.cases.count);
    if (job->base &&
        !run_in_parallel(&job->setup, publisher.cases.count, compare_with_base, &publisher, error))
        return false;
    int changes = job->changes.count;
    ChoiceList *choices = ARENA_ARRAY(arena, ChoiceList, changes);
    for (int i = 0; i < changes; i++)
        choices[i] = choose_for(arena, &publisher, i);
    choose_within(choices, changes, job->request.max_statements);
    for (int i = 0; i < changes; i++)
        plan_tests(arena, &publisher, i, choices[i]);

    publisher.progress = progress_start("tests recorded", publisher.tests.count, (Deadline){0});
    bool written =
        run_in_parallel(&job->setup, publisher.tests.count, record_tests, &publisher, error);
    progress_clear(&publisher.progress);
    LIST_FOREACH (pending, publisher.tests) {
        written = written && !cover_cancelled(job) && write_test(job, pending, error);
        arena_free(pending->arena);
    }
    return written;
}
