#include "cover/campaign.h"

#include "base/files.h"

bool campaign_write(Campaign *campaign, const char *path, const char *text, Error *error) {
    if (!text)
        return true;
    logbook_claim(campaign->logbook, path);
    return file_write(path_join(campaign->arena, campaign->request.folder, path), text, error);
}

void campaign_credit(Campaign *campaign, int change, int goal, int test_case) {
    const ReportChange *own = &campaign->report.changes.items[change];
    for (int target = 0; target < own->change->targets.count; target++) {
        TargetOutcome *outcome = &own->outcomes[target];
        if (campaign->goal_of[change][target] == goal && outcome->status == STATUS_MISSED)
            *outcome =
                (TargetOutcome){STATUS_REACHED, own->tests.count - 1, test_case, outcome->in_suite};
    }
}

bool campaign_publish(Campaign *campaign, Error *error) {
    const char *folder = campaign->request.folder;
    const char *submission = path_join(campaign->arena, folder, "submission.json");
    if (!campaign_write_sql_tests(campaign, error) ||
        !campaign_write_submission(campaign, submission, error) ||
        !campaign_write_scripts(campaign, error) || campaign_cancelled(campaign))
        return false;
    logbook_remove_unclaimed(campaign->logbook);
    logbook_report_incidents(campaign->arena, campaign->logbook, &campaign->report);
    campaign_lap(campaign, "recording");
    return cover_report_write(&campaign->report, folder, error);
}
