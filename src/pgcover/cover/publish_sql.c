/* From each change's cases to its tests for pg_regress. */
#include "pgcover/cover/job.h"

#include "base/progress.h"
#include "pgcover/cover/record.h"

typedef struct {
    int change;
    const char *name;
    SqlTest test;
    bool apart; /* its cases need an extension, which a test of the core may not install */
    Known fails_on_base;
    Arena *arena; /* its own, since a thread records it */
    Error error;
} PendingTest;

typedef struct {
    CoverJob *job;
    LIST(PendingTest) tests;
    GMutex lock;
    Progress progress;
} Publisher;

/* One plain test, one for what needs contrib, and one more for each set of settings. */
static void plan_tests(Arena *arena, Publisher *publisher, int index, ChoiceList choices) {
    const Change *change = &publisher->job->changes.items[index];
    const char *title = change_title(change);
    bool in_contrib = LIST_ANY(target, change->targets, g_str_has_prefix(target->file, "contrib/"));
    int first = publisher->tests.count;
    int with_settings = 0;
    LIST_PUSH(arena, &publisher->tests, (PendingTest){index, change->id, {title}});
    LIST_FOREACH (choice, choices) {
        const char *settings = choice->test_case->settings;
        bool apart = !settings && !in_contrib && case_needs_extension(choice->test_case);
        int at = first;
        while (at < publisher->tests.count &&
               (g_strcmp0(publisher->tests.items[at].test.settings, settings) != 0 ||
                publisher->tests.items[at].apart != apart))
            at++;
        if (at == publisher->tests.count)
            LIST_PUSH(arena, &publisher->tests,
                      (PendingTest){
                          index,
                          apart ? arena_printf(arena, "%s-contrib", change->id)
                                : arena_printf(arena, "%s-settings%d", change->id, ++with_settings),
                          {title, .settings = settings},
                          apart});
        LIST_PUSH(arena, &publisher->tests.items[at].test.choices, *choice);
    }
}

static void record_tests(TrialRunner *runner, void *context) {
    Publisher *publisher = context;
    const CoverJob *job = publisher->job;
    g_autoptr(Cluster) cluster = NULL;
    for (int i = 0; trial_runner_take_task(runner, &i);) {
        PendingTest *pending = &publisher->tests.items[i];
        SqlTest *test = &pending->test;
        const Build *base = job->setup.comparisons.items[pending->change].build;
        pending->arena = arena_new();
        test->base = base_in_words(&job->report);
        if (!test_record(pending->arena, &job->setup, &cluster, test, &pending->error))
            return;
        if (base && test->choices.count > 0)
            pending->fails_on_base = test_fails_on(base, test, job->setup.cancelled);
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
                               own->origin, own->source,
                               pending->fails_on_base == KNOWN_YES ? choice->difference
                                                                   : (Difference){0}});
        LIST_PUSH(arena, &job->work[pending->change].cases, *choice);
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
    if ((test->settings || pending->apart) && test->choices.count == 0)
        return true;
    const char *path = arena_printf(arena, "sql/%s.sql", pending->name);
    if (test->choices.count > 0)
        report_test(job, pending, path);
    return cover_write(job, arena_printf(arena, "expected/%s.out", pending->name), test->expected,
                       error) &&
           cover_write(job, arena_printf(arena, "expected/%s_1.out", pending->name),
                       test->expected_in_utf8, error) &&
           cover_write(job, arena_printf(arena, "conf/%s.conf", pending->name), test->settings,
                       error) &&
           cover_write(job, path, test->script, error);
}

static void report_mutants(CoverJob *job) {
    for (int i = 0; i < job->mutants.count; i++) {
        const SourceMutant *mutant = &job->mutants.items[i];
        int index = job->changes.count + i;
        const BuildComparison *comparison = &job->setup.comparisons.items[index];
        if (comparison->build)
            LIST_PUSH(job->arena, &job->report.changes.items[comparison->change].mutants,
                      (ReportMutant){mutant->file, mutant->line, mutant->edit,
                                     LIST_ANY(choice, job->work[comparison->change].cases,
                                              LIST_HAS(choice->comparisons, index))});
    }
}

bool cover_write_sql_tests(CoverJob *job, Error *error) {
    Arena *arena = job->arena;
    Publisher publisher = {job};
    int changes = job->changes.count;
    ChoiceList *choices = ARENA_ARRAY(arena, ChoiceList, changes);
    for (int i = 0; i < changes; i++) {
        choices[i] = choose_cover(arena, job->work[i].cases);
        job->work[i].cases = (ChoiceList){0};
    }
    choose_within(choices, changes, job->request.max_statements);
    for (int i = 0; i < changes; i++)
        plan_tests(arena, &publisher, i, choices[i]);

    publisher.progress =
        progress_start_logged("tests recorded", publisher.tests.count, (Deadline){0});
    bool written =
        run_in_parallel(&job->setup, publisher.tests.count, record_tests, &publisher, error);
    progress_clear(&publisher.progress);
    LIST_FOREACH (pending, publisher.tests) {
        written = written && !cover_cancelled(job) && write_test(job, pending, error);
        arena_free(pending->arena);
    }
    report_mutants(job);
    return written;
}
