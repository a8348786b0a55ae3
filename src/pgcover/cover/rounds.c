/* Plays host to the model's rounds: measures what it writes, and keeps what reaches a goal. */
#include "pgcover/cover/job.h"

#include "base/files.h"
#include "base/source.h"
#include "pgcover/llm_rounds/rounds.h"
#include "pgcover/score/run.h"
#include "pgcover/trial/statement.h"

enum { SNAPSHOT_SECONDS = 600 };

typedef struct {
    CoverJob *job;
    const RoundSettings *settings;
    TrialRunner *runner;
    int round;
} Host;

static const char *model_of(const Host *host) {
    return (host->round == 0 ? &host->settings->first : &host->settings->later)->model;
}

static Miss miss_of(Arena *arena, const CoverJob *job, int change, int target, TextList nearest,
                    Coverage *coverage) {
    const ReportChange *own = &job->report.changes.items[change];
    const TargetContext *context = own->context ? &own->context->targets[target] : NULL;
    return (Miss){
        target, nearest.count > 0 ? text_list_join(arena, nearest, "\n") : NULL,
        cover_last_guard(job, context, own->change->targets.items[target].file, coverage)};
}

static RoundTask task_for(Arena *arena, const Host *host, int change) {
    const CoverJob *job = host->job;
    RoundTask task = {&job->changes.items[change], job->report.changes.items[change].context};
    for (int target = 0; target < task.change->targets.count; target++) {
        int goal = job->work[change].targets[target].line;
        if (goal == NO_GOAL || case_store_reaches(job->store, goal))
            continue;
        NearMiss nearest = case_store_nearest(job->store, goal);
        bool measured = nearest.distance != FAR && !nearest.settings &&
                        trial_run(arena, host->runner, nearest.statements, TRIAL_EXACT).ran;
        LIST_PUSH(arena, &task.missed,
                  miss_of(arena, job, change, target, nearest.statements,
                          measured ? trial_runner_coverage(host->runner) : NULL));
    }
    const BuildComparison *base = &job->setup.comparisons.items[change];
    task.wants_difference = base->build && !cover_is_refactoring(job, change) &&
                            case_store_showing(job->store, base) == SHOWN_NOT;
    CaseList cases = cover_cases(arena, job);
    LIST_FOREACH (own, cases)
        if (LIST_ANY(goal, job->work[change].goals, LIST_HAS(own->goals, *goal)))
            LIST_PUSH(arena, &task.cases, text_list_join(arena, own->statements, "\n"));
    return task;
}

static bool measure(void *context, Arena *arena, int change, const char *sql, RoundTrial *outcome,
                    Error *error) {
    const Host *host = context;
    const CoverJob *job = host->job;
    TextList statements = statements_of(arena, sql);
    TrialResult trial = trial_run(arena, host->runner, statements, TRIAL_EXACT);
    for (int i = 0; i < statements.count; i++)
        if (trial.replies[i].failed)
            LIST_PUSH(arena, &outcome->errors,
                      arena_printf(arena, "%s\n%s", statements.items[i], trial.replies[i].output));
    int targets = job->changes.items[change].targets.count;
    for (int target = 0; target < targets; target++) {
        int goal = job->work[change].targets[target].line;
        if (goal != NO_GOAL && trial.distances[goal] > 0 &&
            trial.distances[goal] < case_store_nearest(job->store, goal).distance)
            LIST_PUSH(arena, &outcome->nearer,
                      miss_of(arena, job, change, target, statements,
                              trial_runner_coverage(host->runner)));
    }
    const char *source = arena_printf(arena, "%s in round %d", model_of(host), host->round + 1);
    Proposal proposal = {statements, &trial, ORIGIN_MODEL, source};
    outcome->differs = case_store_offer_difference(job->store, host->runner, &proposal,
                                                   &job->setup.comparisons.items[change]);
    case_store_offer(job->store, host->runner, &proposal);
    for (int target = 0; target < targets; target++) {
        int goal = job->work[change].targets[target].line;
        if (goal != NO_GOAL && trial.distances[goal] == 0 && case_store_reaches(job->store, goal))
            LIST_PUSH(arena, &outcome->reached, target);
    }
    return trial_runner_check(host->runner, error);
}

static void note_question(void *context, int round, int change) {
    Host *host = context;
    g_autofree char *step = g_strdup_printf("Round %d: asking about %s.", round + 1,
                                            host->job->changes.items[change].id);
    host->round = round;
    if (host->job->request.announce)
        host->job->request.announce(step);
}

static bool save_snapshot(CoverJob *job, int round, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const char *folder = arena_printf(arena, "%s/rounds/%d", job->request.folder, round + 1);
    const char *path = path_join(arena, folder, "submission.json");
    if (!cover_write_submission(job, path, error))
        return false;
    Submission submission = {0};
    ScoreResult result = {0};
    ScoreRequest request = {job->build,
                            job->tree,
                            job->changes,
                            &submission,
                            job->setup.screen,
                            .seconds = SNAPSHOT_SECONDS,
                            .cancelled = job->request.cancelled};
    const Source *source = source_read(arena, path, error);
    return source && submission_parse(arena, source, &submission, error) &&
           score_run(arena, &request, &result, error) && score_result_save(&result, folder, error);
}

static bool end_round(void *context, const RoundReport *round, Error *error) {
    Host *host = context;
    CoverJob *job = host->job;
    Arena *arena = job->arena;
    host->round = round->round;
    int reached = 0;
    for (int goal = 0; goal < job->setup.goals.count; goal++)
        reached +=
            job->setup.goals.items[goal].kind == GOAL_LINE && case_store_reaches(job->store, goal);
    LIST_PUSH(arena, &job->report.rounds,
              (ReportRound){round->round + 1, model_of(host), round->replies + round->unanswered,
                            round->unanswered, round->usage.prompt_tokens,
                            round->usage.completion_tokens, round->cases, round->useful, reached});
    if (round->problem)
        LIST_PUSH(arena, &job->report.warnings,
                  arena_printf(arena, "Round %d: %s", round->round + 1, round->problem));
    return save_snapshot(job, round->round, error);
}

bool cover_ask_model(CoverJob *job, Error *error) {
    RoundSettings settings = job->request.rounds;
    if (!settings.first.endpoint)
        return true;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(TrialRunner) runner = trial_runner_new(&job->setup);
    Host host = {job, &settings, runner};
    if (!settings.cache_folder)
        settings.cache_folder = path_join(arena, job->request.folder, "replies");
    RoundTaskList tasks = {0};
    for (int change = 0; change < job->changes.count; change++)
        LIST_PUSH(arena, &tasks, task_for(arena, &host, change));
    RoundHost callbacks = {job->tree,
                           job->build->version,
                           {.cancelled = job->request.cancelled},
                           &host,
                           measure,
                           note_question,
                           end_round};
    bool asked = rounds_run(arena, &settings, tasks, &callbacks, &(RoundReportList){0}, error);
    cover_end_phase(job, "model");
    return asked;
}
