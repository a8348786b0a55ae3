/* tests.patch: what the suites lack, added to the files where it belongs. */
#include "pgcover/cover/job.h"

#include "base/progress.h"
#include "pgcover/post/addition.h"
#include "pgcover/post/placement.h"

#define PATCH_FILE "tests.patch"

typedef struct {
    CoverJob *job;
    CorpusProfile own;
    CaseList *cases;        /* for each change */
    Placement *placements;  /* likewise */
    const char **new_names; /* likewise */
    GMutex lock;
    Progress progress;
    Error *error;
} Poster;

static bool adds_to_the_suite(const CoverJob *job, const CaseChoice *choice) {
    return choice_differs(choice) || choice->test_case->origin == ORIGIN_USER ||
           LIST_ANY(goal, choice->goals, !job->setup.goals.items[*goal].in_suite);
}

static CaseList cases_to_post(CoverJob *job, int change) {
    const Change *own = &job->changes.items[change];
    CaseList cases = {0};
    LIST_FOREACH (choice, job->work[change].cases)
        if (adds_to_the_suite(job, choice) && !choice->depends_on_encoding &&
            case_suits_the_suite(job->arena, choice->test_case, own, job->tree, job->tests_text))
            LIST_PUSH(job->arena, &cases, *choice->test_case);
    return cases;
}

static const char *unused_test_name(const CoverJob *job, const char *name) {
    while (tree_file(job->tree, arena_printf(job->arena, MAIN_SUITE "/expected/%s.out", name)))
        name = arena_printf(job->arena, "%s_more", name);
    return name;
}

static void place_cases(TrialRunner *runner, void *context) {
    Poster *poster = context;
    const CoverJob *job = poster->job;
    for (int change = 0; trial_runner_take_task(runner, &change) && !cover_cancelled(job);) {
        const Change *own = &job->changes.items[change];
        PlacementRequest request = {&job->setup,
                                    &job->profile,
                                    &poster->own,
                                    own,
                                    job->setup.comparisons.items[change].goals,
                                    poster->cases[change],
                                    poster->new_names[change]};
        Error error = {0};
        if (request.cases.count > 0)
            poster->placements[change] = cases_place(job->work[change].arena, &request, &error);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&poster->lock);
        error_copy(poster->error, &error);
        progress_update(&poster->progress, poster->progress.done + 1, "%s", own->id);
    }
}

/* It runs alone, after all others. */
static void add_new_test(Arena *arena, AdditionList *additions, Tree *tree, const char *name,
                         const Placement *placement) {
    static const char *const SCHEDULES[] = {MAIN_SUITE "/parallel_schedule",
                                            MAIN_SUITE "/serial_schedule"};
    additions_add(arena, additions, arena_printf(arena, MAIN_SUITE "/expected/%s.out", name),
                  placement->output);
    for (size_t i = 0; i < G_N_ELEMENTS(SCHEDULES); i++)
        if (tree_file(tree, SCHEDULES[i]))
            additions_add(arena, additions, SCHEDULES[i],
                          arena_printf(arena, "\ntest: %s\n", name));
}

/* An alternative that ends early, where a feature is missing, has no part in what is added. */
static void add_to_test(Arena *arena, AdditionList *additions, Tree *tree, const Corpus *corpus,
                        const Placement *placement) {
    TextList expected = corpus_expected_files(arena, corpus, placement->file);
    LIST_FOREACH (path, expected) {
        const TreeFile *file = tree_file(tree, *path);
        if (file && !g_str_has_suffix(file->text, "\\quit\n") &&
            !g_str_has_suffix(file->text, "\\q\n"))
            additions_add(arena, additions, *path, placement->output);
    }
}

static void report_placement(const Poster *poster, int change) {
    CoverJob *job = poster->job;
    const Placement *placement = &poster->placements[change];
    if (poster->cases[change].count > 0 && !placement->path)
        cover_warn(
            job, "No file of the suite could take the cases for \"%s\", so they are only in sql/.",
            change_title(&job->changes.items[change]));
    LIST_FOREACH (posted, poster->cases[change]) {
        const char *text = text_list_join(job->arena, posted->statements, "\n");
        LIST_FOREACH (test, job->report.changes.items[change].tests)
            LIST_FOREACH (reported, test->cases)
                if (strcmp(reported->text, text) == 0)
                    reported->placed_in = placement->path;
    }
}

bool cover_write_patch(CoverJob *job, Error *error) {
    Arena *arena = job->arena;
    int changes = job->changes.count;
    Poster poster = {
        job,
        job->profile,
        ARENA_ARRAY(arena, CaseList, changes),
        ARENA_ARRAY(arena, Placement, changes),
        ARENA_ARRAY(arena, const char *, changes),
        .progress = progress_start_logged("changes placed in the suite", changes, (Deadline){0}),
        .error = error};
    bool any = false;
    for (int i = 0; i < changes && cover_has_diffs(job); i++) {
        any |= (poster.cases[i] = cases_to_post(job, i)).count > 0;
        poster.new_names[i] = unused_test_name(job, job->changes.items[i].id);
    }
    if (!any)
        return true;
    if (job->request.corpus || !job->profile.corpus) {
        poster.own.corpus = corpus_read(arena, job->build->tree, job->setup.screen);
        poster.own.deps = dependencies_trace(arena, poster.own.corpus);
    }
    bool placed = run_in_parallel(&job->setup, changes, place_cases, &poster, error);
    progress_clear(&poster.progress);
    AdditionList additions = {0};
    for (int i = 0; i < changes; i++) {
        const Placement *placement = &poster.placements[i];
        report_placement(&poster, i);
        if (!placement->path)
            continue;
        additions_add(arena, &additions, placement->path, placement->sql);
        if (placement->file < 0)
            add_new_test(arena, &additions, job->tree, poster.new_names[i], placement);
        else
            add_to_test(arena, &additions, job->tree, poster.own.corpus, placement);
    }
    job->report.patch = additions.count > 0 ? PATCH_FILE : NULL;
    return placed &&
           (additions.count == 0 || cover_write(job, PATCH_FILE,
                                                additions_to_diff(arena, additions, job->tree,
                                                                  job->report.extension_in_tree),
                                                error));
}
