/* What can be said of a target beside whether it was reached, and the measuring of one attempt. */
#include "pgcover/cover/job.h"

#include "pgcover/trial/statement.h"

enum { ATTEMPT_SECONDS = 600 };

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

static TargetOutcome outcome_if_missed(const CoverJob *job, int index, Coverage *coverage) {
    const LineGoal *goal = &job->setup.goals.items[index];
    TargetOutcome outcome = {
        .last_guard = cover_last_guard(job, job->contexts.items[index], goal->file, coverage)};
    if (job->profile.hits)
        outcome.in_suite = hit_index_has(job->profile.hits, goal->sites) ? KNOWN_YES : KNOWN_NO;
    LIST_FOREACH (site, goal->sites) {
        LineSite entry = {site->routine, {(int[]){ENTRY_BLOCK}, 1}};
        outcome.function_entered |= ran(job, (LineSiteList){&entry, 1}, coverage);
    }
    return outcome;
}

static void set_outcome(CoverJob *job, int goal, TargetOutcome outcome) {
    for (int change = 0; change < job->changes.count; change++)
        for (int target = 0; target < job->changes.items[change].targets.count; target++)
            if (job->goal_of[change][target] == goal)
                job->report.changes.items[change].outcomes[target] = outcome;
}

static void review_goals(TrialRunner *runner, void *context) {
    CoverJob *job = context;
    for (int goal = 0; trial_runner_take_task(runner, &goal);) {
        g_autoptr(Arena) arena = arena_new();
        NearMiss nearest = case_store_nearest(job->store, goal);
        bool wanted = nearest.distance != FAR && !case_store_reaches(job->store, goal);
        if (wanted)
            trial_runner_use_settings(runner, nearest.settings);
        bool measured = wanted && trial_run(arena, runner, nearest.statements, TRIAL_EXACT).ran;
        set_outcome(job, goal,
                    outcome_if_missed(job, goal, measured ? trial_runner_coverage(runner) : NULL));
    }
}

bool cover_explain_misses(CoverJob *job, Error *error) {
    return run_in_parallel(&job->setup, job->setup.goals.count, review_goals, job, error);
}

static void report_attempt(CoverJob *job, const Source *script, Coverage *coverage) {
    Arena *arena = job->arena;
    SqlCase whole = {statements_of(arena, script->text)};
    ReportTest test = {TEST_SQL, script->name};
    LIST_PUSH(arena, &test.cases,
              (ReportCase){script->text, case_size(&whole), ORIGIN_USER, script->name});
    LIST_FOREACH (change, job->report.changes)
        LIST_PUSH(arena, &change->tests, test);
    for (int goal = 0; goal < job->setup.goals.count; goal++)
        set_outcome(job, goal,
                    coverage_reaches(coverage, job->setup.goals.items[goal].sites)
                        ? (TargetOutcome){STATUS_REACHED}
                        : outcome_if_missed(job, goal, coverage));
}

const CoverReport *cover_try(CoverJob *job, const Source *script, const char **transcript,
                             Error *error) {
    Arena *arena = job->arena;
    PsqlRefusal refusal = psql_screen(arena, script->text, job->request.rounds.screening);
    if (refusal.reason) {
        error_at(error, ERROR_INPUT, script, refusal.span, "refused: %s", refusal.reason);
        return NULL;
    }
    g_autoptr(Cluster) cluster =
        cluster_open(job->build, &(ClusterOptions){.cancelled = job->request.cancelled}, error);
    if (!cluster)
        return NULL;
    Reply reply = cluster_run_script(arena, cluster, "regression", script->text, ATTEMPT_SECONDS);
    if (cover_cancelled(job)) {
        error_set(error, ERROR_SYSTEM, "interrupted");
        return NULL;
    }
    if (!build_has_room(job->build, error))
        return NULL;
    *transcript = reply.output;
    if (reply.outcome == CLUSTER_CRASHED || reply.outcome == CLUSTER_HUNG)
        LIST_PUSH(arena, &job->report.findings,
                  (ReportFinding){reply.outcome == CLUSTER_HUNG ? INCIDENT_HANG : INCIDENT_CRASH,
                                  script->text, reply.crash_message});
    else
        cluster_stop(cluster);
    g_autoptr(Coverage) coverage = coverage_new(job->build->map);
    cluster_drain(cluster, coverage);
    cover_set_goals(job);
    report_attempt(job, script, coverage);
    return &job->report;
}
