/* Plays host to the model's rounds: measures what it writes, and keeps what reaches a goal. */
#include "cover/campaign.h"

#include "base/files.h"
#include "base/source.h"
#include "lab/statement.h"
#include "prompt/rounds.h"
#include "score/run.h"

typedef struct {
    Campaign *campaign;
    const RoundSettings *settings;
    Lab *lab;
    int round;
} Host;

static const char *model_of(const Host *host) {
    return (host->round == 0 ? &host->settings->first : &host->settings->later)->model;
}

static Miss miss_of(Arena *arena, const Campaign *campaign, int change, int target,
                    TextList nearest, Tally *tally) {
    const ReportChange *own = &campaign->report.changes.items[change];
    const TargetContext *context = own->context ? &own->context->targets[target] : NULL;
    return (Miss){
        target, nearest.count > 0 ? text_list_join(arena, nearest, "\n") : NULL,
        campaign_last_guard(campaign, context, own->change->targets.items[target].file, tally)};
}

static RoundTask task_for(Arena *arena, const Host *host, int change) {
    const Campaign *campaign = host->campaign;
    RoundTask task = {&campaign->changes.items[change],
                      campaign->report.changes.items[change].context};
    for (int target = 0; target < task.change->targets.count; target++) {
        int goal = campaign->goal_of[change][target];
        if (goal == NO_GOAL || shelf_reaches(campaign->shelf, goal))
            continue;
        NearMiss nearest = shelf_nearest(campaign->shelf, goal);
        bool measured = nearest.distance != FAR && !nearest.settings &&
                        lab_try(arena, host->lab, nearest.statements, PACE_EXACT).ran;
        LIST_PUSH(arena, &task.missed,
                  miss_of(arena, campaign, change, target, nearest.statements,
                          measured ? lab_tally(host->lab) : NULL));
    }
    CaseList cases = campaign_cases(arena, campaign);
    LIST_FOREACH (own, cases)
        if (campaign->owners.items[own->goals.items[0]].change == change)
            LIST_PUSH(arena, &task.cases, text_list_join(arena, own->statements, "\n"));
    return task;
}

static bool measure(void *context, Arena *arena, int change, const char *sql, RoundTrial *outcome,
                    Error *error) {
    const Host *host = context;
    const Campaign *campaign = host->campaign;
    TextList statements = statements_of(arena, sql);
    Trial trial = lab_try(arena, host->lab, statements, PACE_EXACT);
    for (int i = 0; i < statements.count; i++)
        if (trial.replies[i].failed)
            LIST_PUSH(arena, &outcome->errors,
                      arena_printf(arena, "%s\n%s", statements.items[i], trial.replies[i].output));
    int targets = campaign->changes.items[change].targets.count;
    for (int target = 0; target < targets; target++) {
        int goal = campaign->goal_of[change][target];
        if (goal != NO_GOAL && trial.distances[goal] > 0 &&
            trial.distances[goal] < shelf_nearest(campaign->shelf, goal).distance)
            LIST_PUSH(arena, &outcome->nearer,
                      miss_of(arena, campaign, change, target, statements, lab_tally(host->lab)));
    }
    const char *source = arena_printf(arena, "%s in round %d", model_of(host), host->round + 1);
    shelf_offer(campaign->shelf, host->lab, &(Proposal){statements, &trial, ORIGIN_MODEL, source});
    for (int target = 0; target < targets; target++) {
        int goal = campaign->goal_of[change][target];
        if (goal != NO_GOAL && trial.distances[goal] == 0 && shelf_reaches(campaign->shelf, goal))
            LIST_PUSH(arena, &outcome->reached, target);
    }
    const Error *broken = lab_error(host->lab);
    if (error->kind == ERROR_NONE)
        *error = *broken;
    return broken->kind == ERROR_NONE;
}

static void note_question(void *context, int round, int change) {
    Host *host = context;
    g_autofree char *step = g_strdup_printf("Round %d: asking about %s.", round + 1,
                                            host->campaign->changes.items[change].id);
    host->round = round;
    campaign_announce(host->campaign, step);
}

static bool save_snapshot(Campaign *campaign, int round, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const char *folder = arena_printf(arena, "%s/rounds/%d", campaign->request.folder, round + 1);
    const char *path = path_join(arena, folder, "submission.json");
    if (!campaign_write_submission(campaign, path, error))
        return false;
    Submission submission = {0};
    ScoreResult result = {0};
    ScoreRequest request = {campaign->build,
                            campaign->tree,
                            campaign->changes,
                            &submission,
                            campaign->brief.screen,
                            .seconds = 600,
                            .cancelled = campaign->request.cancelled};
    const Source *source = source_read(arena, path, error);
    return source && submission_parse(arena, source, &submission, error) &&
           score_run(arena, &request, &result, error) && score_result_save(&result, folder, error);
}

static bool end_round(void *context, const RoundReport *round, Error *error) {
    Host *host = context;
    Campaign *campaign = host->campaign;
    Arena *arena = campaign->arena;
    host->round = round->round;
    int reached = campaign->brief.goals.count - shelf_missed(arena, campaign->shelf).count;
    LIST_PUSH(arena, &campaign->report.rounds,
              (ReportRound){round->round + 1, model_of(host), round->replies + round->unanswered,
                            round->unanswered, round->usage.prompt_tokens,
                            round->usage.completion_tokens, round->cases, round->useful, reached});
    if (round->problem)
        LIST_PUSH(arena, &campaign->report.warnings,
                  arena_printf(arena, "Round %d: %s", round->round + 1, round->problem));
    return save_snapshot(campaign, round->round, error);
}

bool campaign_ask_model(Campaign *campaign, Error *error) {
    RoundSettings settings = campaign->request.rounds;
    if (!settings.first.endpoint)
        return true;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Lab) lab = lab_new(&campaign->brief);
    Host host = {campaign, &settings, lab};
    if (!settings.cache_folder)
        settings.cache_folder = path_join(arena, campaign->request.folder, "replies");
    RoundTaskList tasks = {0};
    for (int change = 0; change < campaign->changes.count; change++)
        LIST_PUSH(arena, &tasks, task_for(arena, &host, change));
    RoundHost callbacks = {campaign->tree,
                           campaign->build->version,
                           {.cancelled = campaign->request.cancelled},
                           &host,
                           measure,
                           note_question,
                           end_round};
    bool asked = rounds_run(arena, &settings, tasks, &callbacks, &(RoundReportList){0}, error);
    campaign_lap(campaign, "model");
    return asked;
}
