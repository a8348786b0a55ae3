#include "cover/campaign.h"

#include "base/files.h"
#include "base/regex.h"
#include "cover/choose.h"
#include "score/merge.h"

enum { STATEMENT_SECONDS = 30 };

/* A case goes with the first change that it serves. */
static int change_of(const Campaign *campaign, const Choice *choice) {
    return campaign->owners.items[choice->goals.items[0]].change;
}

static Fate send_all(Arena *arena, Cluster *cluster, TextList statements) {
    Fate fate = FATE_FINE;
    for (int i = 0; i < statements.count && fate == FATE_FINE; i++)
        fate = cluster_send(arena, cluster, statements.items[i], STATEMENT_SECONDS).fate;
    return fate;
}

/* In one connection caches are warm and contrib is missing, so each case is measured again. */
static bool measure_together(Arena *arena, const Campaign *campaign, ChoiceList *measured,
                             Error *error) {
    const Brief *brief = &campaign->brief;
    CaseList cases = campaign_cases(arena, campaign);
    if (cases.count == 0)
        return true;
    ClusterOptions options = {.without_contrib = true, .cancelled = brief->cancelled};
    g_autoptr(Cluster) cluster = cluster_open(brief->build, &options, error);
    g_autoptr(Tally) tally = tally_new(brief->build->atlas);
    if (!cluster)
        return false;
    cluster_send(arena, cluster, SCORE_PRELUDE, STATEMENT_SECONDS);
    LIST_FOREACH (own, cases) {
        const char *sql = text_list_join(arena, own->statements, "\n");
        if (own->settings || !submission_can_hold(sql) ||
            regex_matches(sql, "(?i)create\\s+extension"))
            continue;
        tally_clear(tally);
        cluster_drain(cluster, NULL);
        if (send_all(arena, cluster, own->statements) != FATE_FINE) {
            if (!cluster_renew(cluster, NULL, error))
                return false;
            continue;
        }
        cluster_drain(cluster, tally);
        Choice choice = {own};
        LIST_FOREACH (goal, own->goals)
            if (tally_reaches(tally, brief->goals.items[*goal].spots))
                LIST_PUSH(arena, &choice.goals, *goal);
        if (choice.goals.count > 0)
            LIST_PUSH(arena, measured, choice);
    }
    return true;
}

bool campaign_write_submission(Campaign *campaign, const char *path, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    ChoiceList measured = {0};
    if (!measure_together(arena, campaign, &measured, error))
        return false;
    ChoiceList chosen = choose_cover(arena, measured);
    choose_within(&chosen, 1, campaign->request.max_statements);
    json_t *entries = json_array();
    for (int change = 0; change < campaign->changes.count; change++) {
        TextList descriptions = {0};
        TextList sql = {0};
        LIST_FOREACH (choice, chosen) {
            if (change_of(campaign, choice) != change)
                continue;
            LIST_PUSH(arena, &descriptions,
                      goals_describe(arena, &campaign->brief, choice->goals, " "));
            LIST_PUSH(arena, &sql, text_list_join(arena, choice->test_case->statements, "\n"));
        }
        json_array_append_new(
            entries,
            submission_entry(change_given_id(&campaign->changes.items[change]), descriptions, sql));
    }
    char *text = json_dumps(entries, JSON_INDENT(1));
    bool written = file_write(path, arena_printf(arena, "%s\n", text), error);
    free(text);
    json_decref(entries);
    return written;
}
