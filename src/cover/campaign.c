#include "cover/campaign.h"

#include "base/files.h"
#include "mine/mine.h"
#include "patch/overlay.h"

void campaign_announce(const Campaign *campaign, const char *step) {
    if (campaign->request.announce)
        campaign->request.announce(step);
}

bool campaign_cancelled(const Campaign *campaign) {
    return deadline_cancelled((Deadline){.cancelled = campaign->request.cancelled});
}

void campaign_lap(Campaign *campaign, const char *phase) {
    int64_t now = g_get_monotonic_time();
    LIST_PUSH(campaign->arena, &campaign->report.timings,
              (ReportTiming){phase, (double)(now - campaign->lap_start) / G_USEC_PER_SEC});
    campaign->lap_start = now;
}

static bool read_changes(Campaign *campaign, Error *error) {
    const CoverRequest *request = &campaign->request;
    Arena *arena = campaign->arena;
    switch (request->input_kind) {
    case INPUT_COMMITS:
        return changes_from_git(arena, request->source, request->input, &campaign->changes, error);
    case INPUT_PATCH:
        return changes_from_patch(arena, request->input, campaign->tree, &campaign->changes, error);
    case INPUT_DATASET:
        return changes_from_dataset(arena, request->input, &campaign->changes, error);
    case INPUT_LINES:
        return changes_from_lines(arena, request->input, &campaign->changes, error);
    }
    g_assert_not_reached();
}

static TargetClass probe_line(void *context, const char *file, int line) {
    const Atlas *atlas = context;
    g_autoptr(Arena) arena = arena_new();
    if (atlas_routines_in(atlas, file).count == 0)
        return TARGET_NOT_COMPILED;
    return atlas_spots(arena, atlas, file, line).count > 0 ? TARGET_EXECUTABLE
                                                           : TARGET_NOT_EXECUTABLE;
}

static Build *open_build(const Campaign *campaign, const char *source, Overlay overlay,
                         const char *purpose, Error *error) {
    const CoverRequest *request = &campaign->request;
    return build_open(&(BuildRequest){source, overlay, request->configure, purpose,
                                      request->cancelled, request->announce},
                      error);
}

static bool trees_are_sound(Campaign *campaign, Error *error) {
    const char *const trees[] = {campaign->request.source, campaign->request.corpus,
                                 campaign->request.base};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        if (trees[i] && !tree_is_postgres(campaign->arena, trees[i], NULL, error))
            return false;
    return true;
}

Campaign *campaign_open(const CoverRequest *request, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(Campaign) campaign = ARENA_NEW(arena, Campaign);
    *campaign = (Campaign){arena, *request, .tree = tree_new(request->source),
                           .lap_start = g_get_monotonic_time()};
    Overlay overlay = {0};
    if (!trees_are_sound(campaign, error) || !read_changes(campaign, error))
        return NULL;
    if (request->limit > 0)
        campaign->changes.count = MIN(campaign->changes.count, request->limit);
    /* A folder that cannot be used should be refused before minutes of building. */
    if (!overlay_plan(arena, campaign->changes, campaign->tree, &overlay, error) ||
        (request->folder && !(campaign->logbook = logbook_open(request->folder, error))) ||
        !(campaign->build = open_build(campaign, request->source, overlay, NULL, error)))
        return NULL;
    changes_locate(arena, campaign->changes, campaign->tree);
    changes_classify(campaign->changes, probe_line, campaign->build->atlas);
    changes_group(arena, campaign->changes, request->group_window);

    campaign->report = (CoverReport){request->source, campaign->build->version, request->corpus,
                                     request->base, campaign->tree};
    LIST_FOREACH (change, campaign->changes)
        LIST_PUSH(arena, &campaign->report.changes,
                  (ReportChange){change, .outcomes = ARENA_ARRAY(arena, TargetOutcome,
                                                                 change->targets.count)});
    campaign_lap(campaign, "build");
    return g_steal_pointer(&campaign);
}

void campaign_close(Campaign *campaign) {
    if (!campaign)
        return;
    logbook_close(campaign->logbook);
    shelf_free(campaign->shelf);
    stock_free(campaign->stock);
    survey_clear(&campaign->survey);
    surveyor_free(campaign->surveyor);
    build_close(campaign->base);
    build_close(campaign->build);
    tree_free(campaign->tree);
    arena_free(campaign->arena);
}

const CoverReport *campaign_explain(Campaign *campaign) {
    Arena *arena = campaign->arena;
    campaign->surveyor = surveyor_new(campaign->build->tree);
    for (int i = 0; i < campaign->changes.count && !campaign_cancelled(campaign); i++) {
        ChangeContext context =
            context_of_change(arena, campaign->surveyor, &campaign->changes.items[i]);
        campaign->report.changes.items[i].context = arena_copy(arena, &context, sizeof context);
    }
    if (surveyor_warning(campaign->surveyor))
        LIST_PUSH(arena, &campaign->report.warnings, surveyor_warning(campaign->surveyor));
    campaign_lap(campaign, "context");
    return &campaign->report;
}

static int goal_for(Campaign *campaign, Owner owner) {
    const Target *target = &campaign->changes.items[owner.change].targets.items[owner.target];
    GoalList *goals = &campaign->brief.goals;
    if (target->class != TARGET_EXECUTABLE)
        return NO_GOAL;
    for (int i = 0; i < goals->count; i++)
        if (goals->items[i].line == target->line && strcmp(goals->items[i].file, target->file) == 0)
            return i;
    const CodeIndex *index = campaign->surveyor ? surveyor_index(campaign->surveyor) : NULL;
    Goal goal =
        goal_new(campaign->arena, campaign->build->atlas, index, target->file, target->line);
    if (tally_reaches(campaign->build->startup, goal.spots)) {
        campaign->report.changes.items[owner.change].outcomes[owner.target] =
            (TargetOutcome){STATUS_STARTUP, .in_suite = KNOWN_YES};
        return NO_GOAL;
    }
    const Goal *last = goals->count > 0 ? &goals->items[goals->count - 1] : NULL;
    if (last)
        goal.group =
            last->group + (campaign->owners.items[goals->count - 1].change != owner.change ||
                           strcmp(last->file, goal.file) != 0);
    LIST_PUSH(campaign->arena, goals, goal);
    LIST_PUSH(campaign->arena, &campaign->owners, owner);
    const ChangeContext *context = campaign->report.changes.items[owner.change].context;
    LIST_PUSH(campaign->arena, &campaign->contexts,
              context ? &context->targets[owner.target] : NULL);
    return goals->count - 1;
}

static void note_incident(void *context, Fate fate, const char *sql, const char *detail) {
    Campaign *campaign = context;
    logbook_note_incident(campaign->logbook, fate == FATE_HUNG, sql, detail);
}

void campaign_set_goals(Campaign *campaign) {
    campaign->brief = (Brief){campaign->build,
                              .screen = campaign->request.rounds.screening,
                              .cancelled = campaign->request.cancelled,
                              .on_incident = note_incident,
                              .context = campaign,
                              .plain = campaign->request.sql_only};
    campaign->goal_of = ARENA_ARRAY(campaign->arena, int *, campaign->changes.count);
    for (int change = 0; change < campaign->changes.count; change++) {
        int targets = campaign->changes.items[change].targets.count;
        campaign->goal_of[change] = ARENA_ARRAY(campaign->arena, int, targets);
        for (int target = 0; target < targets; target++)
            campaign->goal_of[change][target] = goal_for(campaign, (Owner){change, target});
    }
}

IntList campaign_goals_of(Arena *arena, const Campaign *campaign, int change) {
    IntList goals = {0};
    for (int target = 0; target < campaign->changes.items[change].targets.count; target++) {
        int goal = campaign->goal_of[change][target];
        if (goal != NO_GOAL && !int_list_has(goals, goal))
            LIST_PUSH(arena, &goals, goal);
    }
    return goals;
}

/* The same input must give the same tests, whichever thread found a case first. */
static int by_first_goal_then_text(const void *left, const void *right) {
    const Case *a = left;
    const Case *b = right;
    int order = a->goals.items[0] - b->goals.items[0];
    for (int i = 0; order == 0 && i < MIN(a->statements.count, b->statements.count); i++)
        order = strcmp(a->statements.items[i], b->statements.items[i]);
    return order != 0 ? order : a->statements.count - b->statements.count;
}

CaseList campaign_cases(Arena *arena, const Campaign *campaign) {
    CaseList cases = shelf_cases(arena, campaign->shelf);
    qsort(cases.items, (size_t)cases.count, sizeof(Case), by_first_goal_then_text);
    return cases;
}

static bool open_base(Campaign *campaign, Error *error) {
    if (!campaign->request.base)
        return true;
    g_autofree char *source = realpath(campaign->request.source, NULL);
    g_autofree char *base = realpath(campaign->request.base, NULL);
    campaign->base = open_build(campaign, base, (Overlay){0},
                                g_strcmp0(source, base) == 0 ? "base" : NULL, error);
    campaign_lap(campaign, "base build");
    return campaign->base != NULL;
}

static bool mine(Campaign *campaign, Error *error) {
    if (campaign->request.model_only || campaign->brief.goals.count == 0)
        return true;
    if (!survey_run(campaign->arena, &campaign->brief, campaign->request.corpus, &campaign->survey,
                    error))
        return false;
    campaign_lap(campaign, "corpus");
    bool mined = mine_goals(&campaign->brief, &campaign->survey, campaign->shelf, error);
    campaign_lap(campaign, "mining");
    return mined;
}

const CoverReport *campaign_run(Campaign *campaign, Error *error) {
    bool (*const STAGES[])(Campaign *, Error *) = {
        campaign_resume,         mine,
        campaign_search,         campaign_ask_model,
        campaign_go_beyond_sql,  campaign_search_again,
        campaign_explain_misses, open_base,
        campaign_publish,
    };
    campaign_explain(campaign);
    campaign_set_goals(campaign);
    for (size_t i = 0; i < G_N_ELEMENTS(STAGES) && !campaign_cancelled(campaign); i++)
        if (!(STAGES[i](campaign, error) && logbook_is_sound(campaign->logbook, error)) &&
            !campaign_cancelled(campaign))
            return NULL;
    if (!campaign_cancelled(campaign))
        return &campaign->report;
    *error = (Error){0};
    error_set(error, ERROR_SYSTEM, "interrupted");
    error_hint(error, "the same command goes on from here");
    return NULL;
}
