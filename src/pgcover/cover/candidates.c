/* Each change's share of the store's cases, under names of its own, and what they do on its other
 * builds. */
#include "pgcover/cover/job.h"

#include "base/progress.h"
#include "pgcover/post/rename.h"

/* When more reach a change, as they do if every statement runs its lines, only the needed ones are
 * compared. */
enum { FEW_CASES = 12 };

typedef struct {
    CoverJob *job;
    CaseList cases;
    GMutex lock;
    Progress progress;
} Comparer;

static ChoiceList candidates_for(Arena *arena, const Comparer *comparer, int change) {
    const CoverJob *job = comparer->job;
    ChoiceList reaching = {0};
    ChoiceList made_for_it = {0};
    LIST_FOREACH (test_case, comparer->cases) {
        CaseChoice choice = {test_case};
        LIST_FOREACH (goal, job->work[change].goals)
            if (LIST_HAS(test_case->goals, *goal))
                LIST_PUSH(arena, &choice.goals, *goal);
        if (test_case->differs && test_case->differs->change == change)
            LIST_PUSH(arena, &made_for_it, choice);
        else if (case_enters(&job->setup, test_case, &job->setup.comparisons.items[change]))
            LIST_PUSH(arena, &reaching, choice);
    }
    bool compared = job->setup.comparisons.items[change].build != NULL;
    if (reaching.count > FEW_CASES || !compared)
        reaching = choose_cover(arena, reaching);
    LIST_APPEND(arena, &made_for_it, reaching);
    return made_for_it;
}

/* Of the cases that differ, only those that show it best count as showing it. */
static void compare_on(TrialRunner *runner, ChangeWork *work, int index) {
    const TrialSetup *setup = trial_runner_setup(runner);
    const BuildComparison *comparison = &setup->comparisons.items[index];
    Arena *arena = work->arena;
    Showing *showings = ARENA_ARRAY(arena, Showing, work->cases.count);
    Showing best = SHOWN_BY_ASSERTION;
    for (int i = 0; comparison->build && i < work->cases.count; i++) {
        CaseChoice *choice = &work->cases.items[i];
        const SqlCase *own = choice->test_case;
        if (choice->varies || (comparison->goals.count > 0 &&
                               !LIST_ANY(goal, comparison->goals, LIST_HAS(own->goals, *goal))))
            continue;
        trial_runner_use_settings(runner, own->settings);
        TrialResult trial = trial_run(arena, runner, own->statements, TRIAL_EXACT);
        Difference difference =
            trial_compare(arena, runner, comparison, own->statements, &trial, TRIAL_EXACT);
        /* Any case will do for a mutant. */
        bool is_base = index == comparison->change;
        if (is_base && difference.kind != DIFFERENCE_NONE) {
            choice->difference = difference =
                trial_compare_afresh(arena, runner, comparison, own->statements);
            choice->varies = difference.kind == DIFFERENCE_NONE;
        }
        showings[i] =
            is_base || !difference.kind ? showing_of(difference.kind, trial.failures) : SHOWN_WELL;
        best = MAX(best, showings[i]);
    }
    for (int i = 0; i < work->cases.count; i++)
        if (showings[i] == best)
            LIST_PUSH(arena, &work->cases.items[i].comparisons, index);
}

static void note_progress(Comparer *comparer, int change) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&comparer->lock);
    progress_update(&comparer->progress, comparer->progress.done + 1, "%s",
                    comparer->job->changes.items[change].id);
}

static void compare_on_bases(TrialRunner *runner, void *context) {
    Comparer *comparer = context;
    for (int change = 0; trial_runner_take_task(runner, &change);) {
        ChangeWork *work = &comparer->job->work[change];
        work->cases = candidates_for(work->arena, comparer, change);
        LIST_FOREACH (choice, work->cases)
            choice->test_case = case_rename(work->arena, runner, choice->test_case, choice->goals,
                                            work->stem, comparer->job->tests_text);
        compare_on(runner, work, change);
        note_progress(comparer, change);
    }
}

static void compare_on_mutants(TrialRunner *runner, void *context) {
    Comparer *comparer = context;
    CoverJob *job = comparer->job;
    for (int change = 0; trial_runner_take_task(runner, &change);) {
        for (int i = job->changes.count; i < job->setup.comparisons.count; i++)
            if (job->setup.comparisons.items[i].change == change)
                compare_on(runner, &job->work[change], i);
        note_progress(comparer, change);
    }
}

bool cover_compare_cases(CoverJob *job, Error *error) {
    int changes = job->changes.count;
    Comparer comparer = {
        job, cover_cases(job->arena, job),
        .progress = progress_start_logged("changes compared", 2L * changes, (Deadline){0})};
    const char *tested = cover_has_diffs(job) ? NULL : job->request.corpus;
    job->tests_text = tests_text(job->arena, tested ?: job->build->tree);
    TextList stems = {0};
    for (int i = 0; i < changes; i++)
        LIST_PUSH(job->arena, &stems,
                  job->work[i].stem = stem_for(job->arena, job->changes.items[i].id, stems));
    bool compared = run_in_parallel(&job->setup, changes, compare_on_bases, &comparer, error);
    /* With no difference to show, what tells good tests from idle ones is the mutants. */
    for (int i = 0; compared && i < changes; i++)
        if (job->work[i].cases.count > 0 &&
            !LIST_ANY(choice, job->work[i].cases, choice_differs(choice)))
            compared = cover_build_mutants(job, i, error);
    compared =
        compared && run_in_parallel(&job->setup, changes, compare_on_mutants, &comparer, error);
    progress_clear(&comparer.progress);
    cover_end_phase(job, "comparing");
    return compared;
}
