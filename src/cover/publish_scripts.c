#include "cover/campaign.h"

/* The first change with a line that no test reaches yet, and the script does; or -1. */
static int change_served(const Campaign *campaign, const HarnessTest *script, int after) {
    for (int change = after + 1; change < campaign->changes.count; change++)
        for (int target = 0; target < campaign->changes.items[change].targets.count; target++)
            if (int_list_has(script->goals, campaign->goal_of[change][target]) &&
                campaign->report.changes.items[change].outcomes[target].status == STATUS_MISSED)
                return change;
    return -1;
}

/* One file, named after the first change that it serves, and listed under each. */
static bool write_script(Campaign *campaign, const HarnessTest *script, Error *error) {
    Arena *arena = campaign->arena;
    int first = change_served(campaign, script, -1);
    if (first < 0 || cover_totals(&campaign->report).statements + script->statements >
                         campaign->request.max_statements)
        return true;
    bool tap = script->kind == TEST_TAP;
    const char *name = arena_printf(arena, "%s-%s%d", campaign->changes.items[first].id,
                                    tap ? "script" : "sessions",
                                    campaign->report.changes.items[first].tests.count);
    ReportTest test = {script->kind,
                       tap ? arena_printf(arena, "t/%s.pl", name)
                           : arena_printf(arena, "specs/%s.spec", name),
                       script->settings};
    if (campaign->base)
        test.fails_on_base =
            harness_test_fails(campaign->base, script, campaign->request.cancelled);
    LIST_PUSH(arena, &test.cases,
              (ReportCase){script->text, script->statements, script->origin, script->source});
    for (int change = first; change >= 0; change = change_served(campaign, script, change)) {
        LIST_PUSH(arena, &campaign->report.changes.items[change].tests, test);
        LIST_FOREACH (goal, script->goals)
            campaign_credit(campaign, change, *goal, 0);
    }
    return campaign_write(campaign, arena_printf(arena, "expected/%s.out", name), script->expected,
                          error) &&
           campaign_write(campaign, arena_printf(arena, "conf/%s.conf", name), script->settings,
                          error) &&
           campaign_write(campaign, test.path, script->text, error);
}

bool campaign_write_scripts(Campaign *campaign, Error *error) {
    LIST_FOREACH (script, campaign->scripts)
        if (!write_script(campaign, script, error))
            return false;
    return true;
}
