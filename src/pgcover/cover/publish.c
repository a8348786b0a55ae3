#include "pgcover/cover/job.h"

#include "base/files.h"

bool cover_write(CoverJob *job, const char *path, const char *text, Error *error) {
    if (!text)
        return true;
    run_state_claim(job->state, path);
    return file_write(path_join(job->arena, job->request.folder, path), text, error);
}

bool cover_publish(CoverJob *job, Error *error) {
    const char *folder = job->request.folder;
    const char *submission = path_join(job->arena, folder, "submission.json");
    if (!cover_write_sql_tests(job, error) || !cover_write_submission(job, submission, error) ||
        !cover_write_scripts(job, error) || cover_cancelled(job))
        return false;
    cover_end_phase(job, "recording");
    if (!cover_write_patch(job, error) || cover_cancelled(job))
        return false;
    run_state_remove_unclaimed(job->state);
    cover_end_phase(job, "placing");
    return cover_report_write(&job->report, folder, error);
}
