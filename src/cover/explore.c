/* Spends the budget on what mining missed. Runs that resume each other share one budget. */
#include "cover/campaign.h"

#include "mutate/directed.h"
#include "prompt/reply.h"

static const double LEAST_USUAL_SECONDS = 20;
static const double SECONDS_A_GOAL = 2;
static const double MOST_USUAL_SECONDS = 60;

/* How far into the budget each stage may run. What the second leaves goes to the third. */
static const double FIRST_SEARCH_ENDS = 0.5;
static const double HARNESS_ENDS = 0.9;

static const char *job_key(Arena *arena, const Campaign *campaign) {
    g_autoptr(GString) job = g_string_new(campaign->build->id);
    g_string_append_printf(job, " %" G_GUINT64_FORMAT, campaign->request.seed);
    LIST_FOREACH (goal, campaign->brief.goals)
        g_string_append_printf(job, " %s:%d", goal->file, goal->line);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, job->str, -1);
    return arena_strdup(arena, digest);
}

typedef struct {
    Campaign *campaign;
    const char *key;
    double spent_before;
    int64_t started;
    Deadline deadline;
} Allowance;

static Allowance allowance_until(Arena *arena, Campaign *campaign, double share) {
    if (campaign->request.budget < 0)
        campaign->request.budget =
            MIN(LEAST_USUAL_SECONDS + SECONDS_A_GOAL * shelf_missed(arena, campaign->shelf).count,
                MOST_USUAL_SECONDS);
    const char *key = job_key(arena, campaign);
    double spent = logbook_spent(campaign->logbook, key);
    double seconds = campaign->request.budget * share - spent;
    Deadline over = {1, campaign->request.cancelled};
    return (Allowance){campaign, key, spent, g_get_monotonic_time(),
                       seconds > 0.1 ? deadline_after(seconds, over.cancelled) : over};
}

static void note_spending(void *context) {
    const Allowance *allowance = context;
    int64_t until = CLAMP(allowance->deadline.end, allowance->started, g_get_monotonic_time());
    logbook_note_spent(allowance->campaign->logbook, allowance->key,
                       allowance->spent_before +
                           (double)(until - allowance->started) / G_USEC_PER_SEC);
}

static bool is_about(const Template *template, const ChangeContext *context, const Change *change) {
    bool about = false;
    LIST_FOREACH (feature, context->features)
        about |= strstr(template->tags, *feature) != NULL;
    for (int i = 0; i < change->groups.count; i++)
        about |= strstr(template->tags, context->groups[i].module) != NULL;
    return about;
}

/* SQL in the messages of unfinished changes, and the templates of their modules and features. */
static TemplateList starting_points(Arena *arena, const Campaign *campaign) {
    TemplateList starts = {0};
    TemplateList templates = templates_built_in(arena);
    bool *wanted = ARENA_ARRAY(arena, bool, templates.count);
    int previous = -1;
    IntList missed = shelf_missed(arena, campaign->shelf);
    LIST_FOREACH (goal, missed) {
        int index = campaign->owners.items[*goal].change;
        const ReportChange *change = &campaign->report.changes.items[index];
        if (index == previous)
            continue;
        previous = index;
        TextList scripts = reply_cases(arena, change->change->message);
        LIST_FOREACH (script, scripts)
            LIST_PUSH(arena, &starts,
                      (Template){"the commit message", "", statements_of(arena, *script)});
        for (int i = 0; i < templates.count; i++)
            wanted[i] |= is_about(&templates.items[i], change->context, change->change);
    }
    for (int i = 0; i < templates.count; i++)
        if (wanted[i])
            LIST_PUSH(arena, &starts, templates.items[i]);
    return starts;
}

/* It takes seconds, which a small budget cannot spare. */
static bool gather_stock(Campaign *campaign, Error *error) {
    if (campaign->stock)
        return true;
    g_autoptr(Lab) lab = lab_new(&campaign->brief);
    campaign->stock = stock_gather(lab, campaign->survey.corpus);
    campaign_lap(campaign, "grammar and examples");
    if (lab_error(lab)->kind == ERROR_NONE)
        return true;
    *error = *lab_error(lab);
    return false;
}

static bool search(Campaign *campaign, double share, bool first, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    if (campaign->request.model_only || shelf_missed(arena, campaign->shelf).count == 0)
        return true;
    bool has_time = !deadline_passed(allowance_until(arena, campaign, share).deadline);
    if (!has_time && !first)
        return true;
    if (has_time && !gather_stock(campaign, error))
        return false;
    Allowance allowance = allowance_until(arena, campaign, share);
    Quest quest = {
        .brief = &campaign->brief,
        .shelf = campaign->shelf,
        .survey = &campaign->survey,
        .stock = campaign->stock,
        .contexts = campaign->contexts.items,
        .starts = starting_points(arena, campaign),
        .seed = campaign->request.seed + (uint64_t)allowance.spent_before,
        .deadline = allowance.deadline,
        .tick = note_spending,
        .context = &allowance,
    };
    int64_t trials = 0;
    bool searched = quest_pursue(&quest, &trials, error);
    note_spending(&allowance);
    campaign_lap(campaign,
                 arena_printf(campaign->arena, "search of %" G_GINT64_FORMAT " cases", trials));
    return searched;
}

bool campaign_search(Campaign *campaign, Error *error) {
    bool alone = campaign->request.sql_only && !campaign->request.rounds.first.endpoint;
    return search(campaign, alone ? 1 : FIRST_SEARCH_ENDS, true, error);
}

bool campaign_search_again(Campaign *campaign, Error *error) {
    return search(campaign, 1, false, error);
}

static void note_script(void *context, const HarnessTest *script) {
    const Allowance *allowance = context;
    logbook_note_script(allowance->campaign->logbook, script);
}

bool campaign_go_beyond_sql(Campaign *campaign, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    if (campaign->request.sql_only || campaign->request.model_only ||
        shelf_missed(arena, campaign->shelf).count == 0)
        return true;
    Allowance allowance = allowance_until(arena, campaign, HARNESS_ENDS);
    HarnessRequest request = {
        .brief = &campaign->brief,
        .survey = &campaign->survey,
        .corpus = campaign->request.corpus,
        .shelf = campaign->shelf,
        .contexts = campaign->contexts.items,
        .earlier = logbook_scripts(arena, campaign->logbook),
        .deadline = allowance.deadline,
        .found = note_script,
        .tick = note_spending,
        .context = &allowance,
        .index = surveyor_index(campaign->surveyor),
        .warnings = &campaign->report.warnings,
    };
    if (request.earlier.count == 0 && deadline_passed(allowance.deadline))
        return true;
    bool explored = harness_explore(campaign->arena, &request, &campaign->scripts, error);
    note_spending(&allowance);
    campaign_lap(campaign, "beyond one connection");
    return explored;
}
