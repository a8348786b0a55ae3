/* Cases from outside this run are proposals like any other: the tree or the targets may have
 * changed. */
#include "pgcover/cover/job.h"

#include "pgcover/trial/statement.h"

typedef struct {
    CoverJob *job;
    CaseList saved;
} Resumption;

static void note_case(void *context, const SqlCase *test_case) {
    const CoverJob *job = context;
    run_state_note_case(job->state, test_case);
}

static bool reaches_a_goal(const TrialSetup *setup, const SqlCase *test_case) {
    return LIST_ANY(goal, test_case->goals, setup->goals.items[*goal].kind != GOAL_WAYPOINT);
}

/* A change may have another name by now. */
static const BuildComparison *comparison_for(const CoverJob *job, const SqlCase *saved) {
    ComparisonList all = job->setup.comparisons;
    return !saved->differs ? NULL
                           : LIST_FIND(each, all, strcmp(each->name, saved->differs->name) == 0)
                                 ?: job->changes.count == 1 ? all.items : NULL;
}

static void remeasure(TrialRunner *runner, void *context) {
    Resumption *resumption = context;
    const CoverJob *job = resumption->job;
    for (int i = 0; trial_runner_take_task(runner, &i);) {
        g_autoptr(Arena) arena = arena_new();
        SqlCase test_case = resumption->saved.items[i];
        if ((job->request.model_only && test_case.origin != ORIGIN_MODEL) ||
            (job->setup.plain && test_case.settings))
            continue;
        trial_runner_use_settings(runner, test_case.settings);
        TrialResult trial = trial_run(arena, runner, test_case.statements, TRIAL_EXACT);
        test_case.failures = trial.failures;
        for (int goal = 0; goal < job->setup.goals.count; goal++)
            if (trial.distances[goal] == 0)
                LIST_PUSH(arena, &test_case.goals, goal);
        const BuildComparison *comparison = comparison_for(job, &test_case);
        Difference difference = comparison
                                    ? trial_compare(arena, runner, comparison, test_case.statements,
                                                    &trial, TRIAL_EXACT)
                                    : (Difference){0};
        test_case.differs = difference.kind != DIFFERENCE_NONE ? comparison : NULL;
        if (test_case.differs)
            case_store_put_differing(job->store, &test_case, &difference);
        else if (reaches_a_goal(&job->setup, &test_case))
            case_store_put(job->store, &test_case);
    }
}

bool cover_resume(CoverJob *job, Error *error) {
    job->store = case_store_new(job->arena, &job->setup, note_case, job);
    Resumption resumption = {job, run_state_cases(job->arena, job->state)};
    if (resumption.saved.count == 0)
        return true;
    bool measured =
        run_in_parallel(&job->setup, resumption.saved.count, remeasure, &resumption, error);
    cover_end_phase(job, "earlier cases");
    return measured;
}

/* It is made steady and given a clean-up, but not shrunk: its author chose its words. */
bool cover_adopt_kept(CoverJob *job, Error *error) {
    if (!job->kept)
        return true;
    Arena *arena = job->arena;
    g_autoptr(TrialRunner) runner = trial_runner_new(&job->setup);
    TextList statements = statements_of(arena, job->kept->text);
    TrialResult trial = trial_run(arena, runner, statements, TRIAL_EXACT);
    CaseAim aim = {0};
    Difference difference = {0};
    LIST_FOREACH (comparison, job->setup.comparisons)
        if (!aim.comparison &&
            (difference = trial_compare(arena, runner, comparison, statements, &trial, TRIAL_EXACT))
                .kind)
            aim.comparison = comparison;
    SqlCase made = {0};
    if (!trial.ran || !case_finish(arena, runner, statements, aim, &made))
        return trial_runner_check(runner, error) &&
               error_set(
                   error, ERROR_INPUT, "%s cannot be a test: %s", job->kept->name,
                   trial.refusal
                       ?: !trial.ran
                          ? "it ends its session or the server"
                          : "its output varies, or it leaves something that cannot be dropped");
    made.origin = ORIGIN_USER;
    made.source = job->kept->name;
    if (aim.comparison)
        case_store_put_differing(job->store, &made, &difference);
    else if (reaches_a_goal(&job->setup, &made))
        case_store_put(job->store, &made);
    else
        return error_set(error, ERROR_INPUT,
                         "%s reaches no changed line, and does the same without the change",
                         job->kept->name);
    return true;
}
