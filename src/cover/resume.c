/* An earlier run's cases are proposals like any other: the tree or the targets may have changed. */
#include "cover/campaign.h"

typedef struct {
    Campaign *campaign;
    CaseList saved;
    atomic_int next;
} Resumption;

static void note_case(void *context, const Case *test_case) {
    const Campaign *campaign = context;
    logbook_note_case(campaign->logbook, test_case);
}

static void remeasure(Lab *lab, void *context) {
    Resumption *resumption = context;
    const Campaign *campaign = resumption->campaign;
    for (int i = 0; (i = atomic_fetch_add(&resumption->next, 1)) < resumption->saved.count;) {
        g_autoptr(Arena) arena = arena_new();
        Case test_case = resumption->saved.items[i];
        if ((campaign->request.model_only && test_case.origin != ORIGIN_MODEL) ||
            (campaign->brief.plain && test_case.settings))
            continue;
        lab_use_settings(lab, test_case.settings);
        Trial trial = lab_try(arena, lab, test_case.statements, PACE_EXACT);
        for (int goal = 0; goal < campaign->brief.goals.count; goal++)
            if (trial.distances[goal] == 0)
                LIST_PUSH(arena, &test_case.goals, goal);
        if (test_case.goals.count > 0)
            shelf_put(campaign->shelf, &test_case);
    }
}

bool campaign_resume(Campaign *campaign, Error *error) {
    campaign->shelf = shelf_new(&campaign->brief, note_case, campaign);
    Resumption resumption = {campaign, logbook_cases(campaign->arena, campaign->logbook)};
    if (resumption.saved.count == 0)
        return true;
    bool measured =
        labs_run(&campaign->brief, resumption.saved.count, remeasure, &resumption, error);
    campaign_lap(campaign, "earlier cases");
    return measured;
}
