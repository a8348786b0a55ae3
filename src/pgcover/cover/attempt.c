/* A person's own script, measured with and without each change. */
#include "pgcover/cover/job.h"

#include "pgcover/trial/statement.h"

enum { ATTEMPT_SECONDS = 600 };

/* `coverage` may be NULL. The output is NULL on failure. */
static Reply run_script(CoverJob *job, const Build *build, const Source *script, Coverage *coverage,
                        Error *error) {
    g_autoptr(Cluster) cluster =
        cluster_open(build, &(ClusterOptions){.cancelled = job->request.cancelled}, error);
    if (!cluster)
        return (Reply){0};
    Reply reply =
        cluster_run_script(job->arena, cluster, "regression", script->text, ATTEMPT_SECONDS);
    if (!cover_goes_on(job, error) || !build_has_room(build, error))
        return (Reply){0};
    if (reply.outcome != CLUSTER_CRASHED && reply.outcome != CLUSTER_HUNG)
        cluster_stop(cluster);
    cluster_drain(cluster, coverage);
    return reply;
}

static void report_reach(CoverJob *job, const Source *script, Coverage *coverage) {
    Arena *arena = job->arena;
    int statements = case_size(&(SqlCase){statements_of(arena, script->text)});
    for (int goal = 0; goal < job->setup.goals.count; goal++)
        cover_note_miss(job, goal, coverage);
    for (int change = 0; change < job->changes.count; change++) {
        ReportTest test = {TEST_SQL, script->name};
        LIST_PUSH(arena, &test.cases,
                  (ReportCase){script->text, statements, ORIGIN_USER, script->name});
        LIST_PUSH(arena, &job->report.changes.items[change].tests, test);
        IntList reached = goals_reached(arena, &job->setup, coverage, job->work[change].goals);
        LIST_FOREACH (goal, reached)
            cover_credit(job, change, *goal, 0);
    }
}

/* Of a series, only the changes that the script passes through are worth a build. */
static IntList changes_passed(CoverJob *job, Coverage *coverage) {
    IntList changes = {0};
    for (int change = 0; change < job->changes.count; change++) {
        IntList goals = job->setup.comparisons.items[change].goals;
        if (job->changes.count == 1 || goals.count == 0 ||
            goals_reached(job->arena, &job->setup, coverage, goals).count > 0)
            LIST_PUSH(job->arena, &changes, change);
    }
    return changes;
}

/* Statement by statement, which tells a real difference from one of times or OIDs. */
static Difference find_difference(CoverJob *job, const Build *base, const Source *script) {
    TrialSetup setup = {job->build, .screen = job->setup.screen, .cancelled = job->setup.cancelled};
    g_autoptr(TrialRunner) runner = trial_runner_new(&setup);
    return trial_compare_afresh(job->arena, runner, &(BuildComparison){.build = base},
                                statements_of(job->arena, script->text));
}

static bool compare_with_base(CoverJob *job, int change, const Source *script,
                              const char *transcript, Error *error) {
    const Build *base = job->setup.comparisons.items[change].build;
    ReportChange *own = &job->report.changes.items[change];
    ReportTest *test = &own->tests.items[0];
    if (!base || !(own->base_output = run_script(job, base, script, NULL, error).output))
        return !base;
    bool same = strcmp(own->base_output, transcript) == 0;
    Difference difference = same ? (Difference){0} : find_difference(job, base, script);
    test->cases.items[0].difference = difference;
    test->fails_on_base = same                                 ? KNOWN_NO
                          : difference.kind != DIFFERENCE_NONE ? KNOWN_YES
                                                               : NOT_KNOWN;
    return true;
}

const CoverReport *cover_try(CoverJob *job, const Source *script, const char **transcript,
                             Error *error) {
    g_autoptr(Coverage) coverage = coverage_new(job->build->map);
    Reply reply = cover_screen(job, script, error)
                      ? run_script(job, job->build, script, coverage, error)
                      : (Reply){0};
    if (!(*transcript = reply.output))
        return NULL;
    if (reply.outcome == CLUSTER_CRASHED || reply.outcome == CLUSTER_HUNG)
        LIST_PUSH(job->arena, &job->report.findings,
                  (ReportFinding){reply.outcome == CLUSTER_HUNG ? INCIDENT_HANG : INCIDENT_CRASH,
                                  script->text, reply.crash_message});
    cover_plan(job);
    report_reach(job, script, coverage);
    IntList changes = reply.outcome == CLUSTER_OK ? changes_passed(job, coverage) : (IntList){0};
    bool compared =
        cover_open_base(job, error) &&
        cover_build_bases(job->arena, job, changes, &job->report.warnings, error) &&
        LIST_ALL(change, changes, compare_with_base(job, *change, script, reply.output, error));
    return compared ? &job->report : NULL;
}
