/* An earlier run's cases are proposals like any other: the tree or the targets may have changed. */
#include "pgcover/cover/job.h"

typedef struct {
    CoverJob *job;
    CaseList saved;
} Resumption;

static void note_case(void *context, const SqlCase *test_case) {
    const CoverJob *job = context;
    run_state_note_case(job->state, test_case);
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
        for (int goal = 0; goal < job->setup.goals.count; goal++)
            if (trial.distances[goal] == 0)
                LIST_PUSH(arena, &test_case.goals, goal);
        if (test_case.goals.count > 0)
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
