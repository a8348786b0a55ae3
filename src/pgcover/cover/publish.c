#include "pgcover/cover/job.h"

#include "base/files.h"

bool cover_write(CoverJob *job, const char *path, const char *text, Error *error) {
    if (!text)
        return true;
    run_state_claim(job->state, path);
    return file_write(path_join(job->arena, job->request.folder, path), text, error);
}

void cover_credit(CoverJob *job, int change, int goal, int test_case) {
    const ReportChange *own = &job->report.changes.items[change];
    for (int target = 0; target < own->change->targets.count; target++) {
        TargetOutcome *outcome = &own->outcomes[target];
        if (job->goal_of[change][target] == goal && outcome->status == STATUS_MISSED)
            *outcome =
                (TargetOutcome){STATUS_REACHED, own->tests.count - 1, test_case, outcome->in_suite};
    }
}

bool cover_publish(CoverJob *job, Error *error) {
    const char *folder = job->request.folder;
    const char *submission = path_join(job->arena, folder, "submission.json");
    if (!cover_write_sql_tests(job, error) || !cover_write_submission(job, submission, error) ||
        !cover_write_scripts(job, error) || cover_cancelled(job))
        return false;
    run_state_remove_unclaimed(job->state);
    run_state_report_incidents(job->arena, job->state, &job->report);
    cover_end_phase(job, "recording");
    return cover_report_write(&job->report, folder, error);
}
