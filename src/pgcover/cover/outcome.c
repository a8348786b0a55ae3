/* What can be said of a target: whether a test or the suite reaches it, and else how near one came.
 */
#include "pgcover/cover/job.h"

static void mark_in_suite(CoverJob *job, int change) {
    const ReportChange *own = &job->report.changes.items[change];
    const LineGoal *goals = job->setup.goals.items;
    for (int target = 0; target < own->change->targets.count; target++) {
        const TargetGoals *ids = &job->work[change].targets[target];
        if (ids->line != NO_GOAL)
            own->outcomes[target].in_suite = goals[ids->line].in_suite ? KNOWN_YES
                                             : job->profile.cut_short  ? NOT_KNOWN
                                                                       : KNOWN_NO;
        for (int i = 0; i < ids->branches.count; i++)
            if (ids->branches.items[i] != NO_GOAL && goals[ids->branches.items[i]].in_suite)
                own->branches[target].in_suite |= (uint64_t)1 << i;
    }
}

/* A word that is said twice counts for more. */
static const char *changes_in_words(const CoverJob *job) {
    Arena *arena = job->arena;
    TextList texts = {0};
    LIST_FOREACH (change, job->changes)
        LIST_PUSH(arena, &texts,
                  arena_printf(arena, "%1$s %1$s %1$s %2$s", change->subject, change->message));
    LIST_FOREACH (goal, job->setup.goals) {
        const CodeFunction *function =
            goal->routes.count > 0 ? goal->routes.items[0].function : NULL;
        if (function)
            text_list_add(arena, &texts,
                          arena_printf(arena, "%s %s %s", strrchr(goal->file, '/'), function->name,
                                       text_list_join(arena, function->sql_names, " ")));
    }
    return text_list_join(arena, texts, "\n");
}

bool cover_profile(CoverJob *job, ProfileDepth depth, Error *error) {
    if (job->setup.goals.count == 0 && !cover_has_diffs(job))
        return true;
    if (!corpus_profile_run(job->arena, &job->setup,
                            &(ProfileRequest){job->request.corpus, depth, changes_in_words(job)},
                            &job->profile, error))
        return false;
    LIST_FOREACH (goal, job->setup.goals)
        goal->in_suite = hit_index_has(job->profile.hits, goal->sites);
    for (int change = 0; change < job->changes.count; change++)
        mark_in_suite(job, change);
    return true;
}

const CoverReport *cover_survey(CoverJob *job, ProfileDepth depth, Error *error) {
    cover_plan(job);
    if (!cover_profile(job, depth, error) || !cover_goes_on(job, error))
        return NULL;
    for (int goal = 0; goal < job->setup.goals.count; goal++)
        cover_note_miss(job, goal, NULL);
    cover_end_phase(job, "corpus");
    return &job->report;
}

static bool ran(const CoverJob *job, LineSiteList sites, Coverage *coverage) {
    return (coverage && coverage_reaches(coverage, sites)) ||
           (job->profile.hits && hit_index_has(job->profile.hits, sites));
}

const CodeGuard *cover_last_guard(const CoverJob *job, const TargetContext *context,
                                  const char *file, Coverage *coverage) {
    g_autoptr(Arena) arena = arena_new();
    for (int i = context ? context->guards.count - 1 : -1; i >= 0; i--) {
        const CodeGuard *guard = &context->guards.items[i];
        for (int line = guard->line; line <= guard->last_line; line++)
            if (ran(job, counter_map_sites(arena, job->build->map, file, line), coverage))
                return guard;
    }
    return NULL;
}

void cover_note_miss(CoverJob *job, int index, Coverage *coverage) {
    const LineGoal *goal = &job->setup.goals.items[index];
    const CodeGuard *guard =
        cover_last_guard(job, job->contexts.items[index], goal->file, coverage);
    bool entered =
        LIST_ANY(site, goal->sites,
                 (coverage && coverage_blocks(coverage, site->routine)) ||
                     (job->profile.hits && hit_index_enters(job->profile.hits, site->routine)));
    for (int change = 0; change < job->changes.count; change++) {
        for (int target = 0; target < job->changes.items[change].targets.count; target++) {
            TargetOutcome *outcome = &job->report.changes.items[change].outcomes[target];
            if (job->work[change].targets[target].line == index)
                *outcome =
                    (TargetOutcome){STATUS_MISSED, .in_suite = outcome->in_suite, guard, entered};
        }
    }
}

static void review_goals(TrialRunner *runner, void *context) {
    CoverJob *job = context;
    for (int goal = 0; trial_runner_take_task(runner, &goal);) {
        g_autoptr(Arena) arena = arena_new();
        NearMiss nearest = case_store_nearest(job->store, goal);
        bool wanted = job->setup.goals.items[goal].kind == GOAL_LINE && nearest.distance != FAR &&
                      !case_store_reaches(job->store, goal);
        if (wanted)
            trial_runner_use_settings(runner, nearest.settings);
        bool measured = wanted && trial_run(arena, runner, nearest.statements, TRIAL_EXACT).ran;
        cover_note_miss(job, goal, measured ? trial_runner_coverage(runner) : NULL);
    }
}

bool cover_explain_misses(CoverJob *job, Error *error) {
    return run_in_parallel(&job->setup, job->setup.goals.count, review_goals, job, error);
}

void cover_credit(CoverJob *job, int change, int goal, int test_case) {
    const ReportChange *own = &job->report.changes.items[change];
    for (int target = 0; target < own->change->targets.count; target++) {
        const TargetGoals *ids = &job->work[change].targets[target];
        TargetOutcome *outcome = &own->outcomes[target];
        if (ids->line == goal && outcome->status == STATUS_MISSED)
            *outcome =
                (TargetOutcome){STATUS_REACHED, own->tests.count - 1, test_case, outcome->in_suite};
        for (int i = 0; i < ids->branches.count; i++)
            own->branches[target].taken |= (uint64_t)(ids->branches.items[i] == goal) << i;
    }
}
