/* A crash that the base has too is PostgreSQL's own, and no fault of the patch. */
#include "pgcover/cover/job.h"

enum { FINDING_SECONDS = 30 };

static Known crashes(const CoverJob *job, const Build *build, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Cluster) cluster =
        cluster_open(build, &(ClusterOptions){.cancelled = job->request.cancelled}, &(Error){0});
    ClusterOutcome outcome =
        cluster ? cluster_run_script(arena, cluster, "regression", sql, FINDING_SECONDS).outcome
                : CLUSTER_DROPPED;
    if (!build_has_room(build, &(Error){0}))
        return NOT_KNOWN;
    return outcome == CLUSTER_CRASHED ? KNOWN_YES : outcome == CLUSTER_OK ? KNOWN_NO : NOT_KNOWN;
}

/* Yes only if no change's going ends the crash. */
static Known crashes_on_bases(const CoverJob *job, const char *sql) {
    Known known = KNOWN_YES;
    const Build *previous = NULL;
    for (int change = 0; change < job->changes.count && known != KNOWN_NO; change++) {
        const Build *base = job->setup.comparisons.items[change].build;
        Known own = !base ? NOT_KNOWN : base == previous ? known : crashes(job, base, sql);
        known = own == KNOWN_YES ? known : own;
        previous = base;
    }
    return known;
}

/* It may have needed other settings or a used server, and then a base that survives says nothing.
 */
static void try_findings(TrialRunner *runner, void *context) {
    const CoverJob *job = context;
    for (int i = 0; !cover_cancelled(job) && trial_runner_take_task(runner, &i);) {
        ReportFinding *finding = &job->report.findings.items[i];
        if (finding->kind == INCIDENT_CRASH && crashes(job, job->build, finding->sql) == KNOWN_YES)
            finding->on_base = crashes_on_bases(job, finding->sql);
    }
}

bool cover_report_findings(CoverJob *job, Error *error) {
    run_state_report_incidents(job->arena, job->state, &job->report);
    return run_in_parallel(&job->setup, job->report.findings.count, try_findings, job, error);
}
