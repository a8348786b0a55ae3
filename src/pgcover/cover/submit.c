#include "pgcover/cover/job.h"

#include "base/files.h"
#include "pgcover/cover/choose.h"
#include "pgcover/score/merge.h"

enum { STATEMENT_SECONDS = 30 };

/* A case goes with the first change that it serves. */
static int change_of(const CoverJob *job, const CaseChoice *choice) {
    return job->setup.goals.items[choice->goals.items[0]].change;
}

static ClusterOutcome send_all(Arena *arena, Cluster *cluster, TextList statements) {
    ClusterOutcome outcome = CLUSTER_OK;
    for (int i = 0; i < statements.count && outcome == CLUSTER_OK; i++)
        outcome = cluster_send(arena, cluster, statements.items[i], STATEMENT_SECONDS).outcome;
    return outcome;
}

/* In one connection caches are warm and contrib is missing, so each case is measured again. */
static bool measure_together(Arena *arena, const CoverJob *job, ChoiceList *measured,
                             Error *error) {
    const TrialSetup *setup = &job->setup;
    CaseList cases = cover_cases(arena, job);
    if (cases.count == 0)
        return true;
    ClusterOptions options = {.without_contrib = true, .cancelled = setup->cancelled};
    g_autoptr(Cluster) cluster = cluster_open(setup->build, &options, error);
    g_autoptr(Coverage) coverage = coverage_new(setup->build->map);
    if (!cluster)
        return false;
    cluster_send(arena, cluster, SCORE_PRELUDE, STATEMENT_SECONDS);
    LIST_FOREACH (own, cases) {
        const char *sql = text_list_join(arena, own->statements, "\n");
        if (own->settings || !submission_can_hold(sql) || case_needs_extension(own))
            continue;
        coverage_clear(coverage);
        cluster_drain(cluster, NULL);
        if (send_all(arena, cluster, own->statements) != CLUSTER_OK) {
            if (!cluster_renew(cluster, NULL, error))
                return false;
            continue;
        }
        cluster_drain(cluster, coverage);
        CaseChoice choice = {own, goals_reached(arena, setup, coverage, own->goals)};
        LIST_REMOVE_IF(goal, &choice.goals, setup->goals.items[*goal].kind != GOAL_LINE);
        if (choice.goals.count > 0)
            LIST_PUSH(arena, measured, choice);
    }
    return true;
}

bool cover_write_submission(CoverJob *job, const char *path, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    ChoiceList measured = {0};
    if (!measure_together(arena, job, &measured, error))
        return false;
    ChoiceList chosen = choose_cover(arena, measured);
    choose_within(&chosen, 1, job->request.max_statements);
    json_auto_t *entries = json_array();
    for (int change = 0; change < job->changes.count; change++) {
        TextList descriptions = {0};
        TextList sql = {0};
        LIST_FOREACH (choice, chosen) {
            if (change_of(job, choice) != change)
                continue;
            LIST_PUSH(arena, &descriptions, goals_describe(arena, &job->setup, choice->goals, " "));
            LIST_PUSH(arena, &sql, text_list_join(arena, choice->test_case->statements, "\n"));
        }
        json_array_append_new(
            entries,
            submission_entry(change_given_id(&job->changes.items[change]), descriptions, sql));
    }
    g_autofree char *text = json_dumps(entries, JSON_INDENT(1));
    return file_write(path, arena_printf(arena, "%s\n", text), error);
}
