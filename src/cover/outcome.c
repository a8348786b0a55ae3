/* What can be said of a target beside whether it was reached, and the measuring of one attempt. */
#include "cover/campaign.h"

#include "lab/statement.h"

enum { ATTEMPT_SECONDS = 600 };

static bool ran(const Campaign *campaign, SpotList spots, Tally *tally) {
    return (tally && tally_reaches(tally, spots)) ||
           (campaign->survey.reach && reach_has(campaign->survey.reach, spots));
}

const Guard *campaign_last_guard(const Campaign *campaign, const TargetContext *context,
                                 const char *file, Tally *tally) {
    g_autoptr(Arena) arena = arena_new();
    for (int i = context ? context->guards.count - 1 : -1; i >= 0; i--) {
        const Guard *guard = &context->guards.items[i];
        for (int line = guard->line; line <= guard->last_line; line++)
            if (ran(campaign, atlas_spots(arena, campaign->build->atlas, file, line), tally))
                return guard;
    }
    return NULL;
}

static TargetOutcome outcome_if_missed(const Campaign *campaign, int index, Tally *tally) {
    const Goal *goal = &campaign->brief.goals.items[index];
    TargetOutcome outcome = {.last_guard = campaign_last_guard(
                                 campaign, campaign->contexts.items[index], goal->file, tally)};
    if (campaign->survey.reach)
        outcome.in_suite = reach_has(campaign->survey.reach, goal->spots) ? KNOWN_YES : KNOWN_NO;
    LIST_FOREACH (spot, goal->spots) {
        Spot entry = {spot->routine, {(int[]){ENTRY_BLOCK}, 1}};
        outcome.function_entered |= ran(campaign, (SpotList){&entry, 1}, tally);
    }
    return outcome;
}

static void set_outcome(Campaign *campaign, int goal, TargetOutcome outcome) {
    for (int change = 0; change < campaign->changes.count; change++)
        for (int target = 0; target < campaign->changes.items[change].targets.count; target++)
            if (campaign->goal_of[change][target] == goal)
                campaign->report.changes.items[change].outcomes[target] = outcome;
}

typedef struct {
    Campaign *campaign;
    atomic_int next;
} Review;

static void review_goals(Lab *lab, void *context) {
    Review *review = context;
    Campaign *campaign = review->campaign;
    for (int goal = 0; (goal = atomic_fetch_add(&review->next, 1)) < campaign->brief.goals.count;) {
        g_autoptr(Arena) arena = arena_new();
        NearMiss nearest = shelf_nearest(campaign->shelf, goal);
        bool wanted = nearest.distance != FAR && !shelf_reaches(campaign->shelf, goal);
        if (wanted)
            lab_use_settings(lab, nearest.settings);
        bool measured = wanted && lab_try(arena, lab, nearest.statements, PACE_EXACT).ran;
        set_outcome(campaign, goal,
                    outcome_if_missed(campaign, goal, measured ? lab_tally(lab) : NULL));
    }
}

bool campaign_explain_misses(Campaign *campaign, Error *error) {
    return labs_run(&campaign->brief, campaign->brief.goals.count, review_goals,
                    &(Review){campaign}, error);
}

static void report_attempt(Campaign *campaign, const Source *script, Tally *tally) {
    Arena *arena = campaign->arena;
    Case whole = {statements_of(arena, script->text)};
    ReportTest test = {TEST_SQL, script->name};
    LIST_PUSH(arena, &test.cases,
              (ReportCase){script->text, case_size(&whole), ORIGIN_USER, script->name});
    LIST_FOREACH (change, campaign->report.changes)
        LIST_PUSH(arena, &change->tests, test);
    for (int goal = 0; goal < campaign->brief.goals.count; goal++)
        set_outcome(campaign, goal,
                    tally_reaches(tally, campaign->brief.goals.items[goal].spots)
                        ? (TargetOutcome){STATUS_REACHED}
                        : outcome_if_missed(campaign, goal, tally));
}

const CoverReport *campaign_try(Campaign *campaign, const Source *script, const char **transcript,
                                Error *error) {
    Arena *arena = campaign->arena;
    PsqlRefusal refusal = psql_screen(arena, script->text, campaign->request.rounds.screening);
    if (refusal.reason) {
        error_at(error, ERROR_INPUT, script, refusal.span, "refused: %s", refusal.reason);
        return NULL;
    }
    g_autoptr(Cluster) cluster = cluster_open(
        campaign->build, &(ClusterOptions){.cancelled = campaign->request.cancelled}, error);
    if (!cluster)
        return NULL;
    Reply reply = cluster_run_script(arena, cluster, "regression", script->text, ATTEMPT_SECONDS);
    if (campaign_cancelled(campaign)) {
        error_set(error, ERROR_SYSTEM, "interrupted");
        return NULL;
    }
    if (!build_has_room(campaign->build, error))
        return NULL;
    *transcript = reply.output;
    if (reply.fate == FATE_CRASHED || reply.fate == FATE_HUNG)
        LIST_PUSH(arena, &campaign->report.findings,
                  (ReportFinding){reply.fate == FATE_HUNG ? INCIDENT_HANG : INCIDENT_CRASH,
                                  script->text, reply.last_words});
    else
        cluster_stop(cluster);
    g_autoptr(Tally) tally = tally_new(campaign->build->atlas);
    cluster_drain(cluster, tally);
    campaign_set_goals(campaign);
    report_attempt(campaign, script, tally);
    return &campaign->report;
}
