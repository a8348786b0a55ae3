/* From the shelf's cases to a test for each change, for pg_regress. */
#include "cover/campaign.h"

#include "base/progress.h"
#include "cover/record.h"

typedef struct {
    int change;
    const char *name;
    SqlTest test;
    Known fails_on_base;
    Arena *arena; /* its own, since a thread records it */
    Error error;
} Draft;

typedef struct {
    Campaign *campaign;
    CaseList cases;
    bool *notices; /* for each case */
    LIST(Draft) drafts;
    atomic_int next;
    GMutex lock;
    Progress progress;
} Publisher;

static bool same_outcome(const Trial *trial, const Trial *other, int statements) {
    for (int i = 0; trial->ran && other->ran && i < statements; i++)
        if (strcmp(trial->replies[i].output, other->replies[i].output) != 0)
            return false;
    return trial->ran == other->ran;
}

static void compare_with_base(Lab *lab, void *context) {
    Publisher *publisher = context;
    const Campaign *campaign = publisher->campaign;
    Brief brief = {campaign->base, .screen = campaign->brief.screen,
                   .cancelled = campaign->brief.cancelled};
    g_autoptr(Lab) base = lab_new(&brief);
    for (int i = 0; (i = atomic_fetch_add(&publisher->next, 1)) < publisher->cases.count;) {
        g_autoptr(Arena) arena = arena_new();
        const Case *own = &publisher->cases.items[i];
        lab_use_settings(lab, own->settings);
        lab_use_settings(base, own->settings);
        Trial after = lab_try(arena, lab, own->statements, PACE_EXACT);
        Trial before = lab_try(arena, base, own->statements, PACE_EXACT);
        publisher->notices[i] = !same_outcome(&after, &before, own->statements.count);
    }
}

static ChoiceList choose_for(Arena *arena, const Publisher *publisher, int change) {
    IntList wanted = campaign_goals_of(arena, publisher->campaign, change);
    ChoiceList candidates = {0};
    for (int i = 0; i < publisher->cases.count; i++) {
        Choice choice = {&publisher->cases.items[i], .notices_change = publisher->notices[i]};
        LIST_FOREACH (goal, wanted)
            if (int_list_has(choice.test_case->goals, *goal))
                LIST_PUSH(arena, &choice.goals, *goal);
        if (choice.goals.count > 0)
            LIST_PUSH(arena, &candidates, choice);
    }
    return choose_cover(arena, candidates);
}

/* One plain test, and one more for each set of settings. */
static void draft_tests(Arena *arena, Publisher *publisher, int index, ChoiceList choices) {
    const Change *change = &publisher->campaign->changes.items[index];
    const char *title = *change->subject ? change->subject : change->given_id;
    int first = publisher->drafts.count;
    LIST_PUSH(arena, &publisher->drafts, (Draft){index, change->id, {title}});
    LIST_FOREACH (choice, choices) {
        const char *settings = choice->test_case->settings;
        int at = first;
        while (at < publisher->drafts.count &&
               g_strcmp0(publisher->drafts.items[at].test.settings, settings) != 0)
            at++;
        if (at == publisher->drafts.count)
            LIST_PUSH(arena, &publisher->drafts,
                      (Draft){index,
                              arena_printf(arena, "%s-settings%d", change->id, at - first),
                              {title, .settings = settings}});
        LIST_PUSH(arena, &publisher->drafts.items[at].test.choices, *choice);
    }
}

static void record_drafts(G_GNUC_UNUSED Lab *lab, void *context) {
    Publisher *publisher = context;
    const Campaign *campaign = publisher->campaign;
    g_autoptr(Cluster) cluster = NULL;
    g_autoptr(Cluster) base = NULL;
    for (int i = 0; (i = atomic_fetch_add(&publisher->next, 1)) < publisher->drafts.count;) {
        Draft *draft = &publisher->drafts.items[i];
        SqlTest *test = &draft->test;
        draft->arena = arena_new();
        if (!test_record(draft->arena, &campaign->brief, &cluster, test, &draft->error))
            return;
        if (campaign->base && test->choices.count > 0)
            draft->fails_on_base =
                test_fails_on(campaign->base, &base, test, campaign->brief.cancelled);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&publisher->lock);
        progress_update(&publisher->progress, publisher->progress.done + 1, "%s", draft->name);
    }
}

static void report_draft(Campaign *campaign, const Draft *draft, const char *path) {
    Arena *arena = campaign->arena;
    const SqlTest *test = &draft->test;
    ReportTest reported = {test->settings ? TEST_SETTINGS : TEST_SQL, path, test->settings,
                           draft->fails_on_base};
    LIST_FOREACH (choice, test->choices) {
        const Case *own = choice->test_case;
        LIST_PUSH(arena, &reported.cases,
                  (ReportCase){text_list_join(arena, own->statements, "\n"), case_size(own),
                               own->origin, own->source});
    }
    LIST_PUSH(arena, &campaign->report.changes.items[draft->change].tests, reported);
    /* What no case reached alone, the end of the session or of the server did, after the last. */
    for (int i = 0; i < test->choices.count; i++)
        LIST_FOREACH (goal, test->goals)
            if (i == test->choices.count - 1 || int_list_has(test->choices.items[i].goals, *goal))
                campaign_credit(campaign, draft->change, *goal, i);
}

static bool write_draft(Campaign *campaign, const Draft *draft, Error *error) {
    Arena *arena = campaign->arena;
    const SqlTest *test = &draft->test;
    if (draft->error.kind != ERROR_NONE || !test->expected) {
        error_set(error, ERROR_SYSTEM, "cannot record the test %s: %s", draft->name,
                  draft->error.message);
        return error_hint(error, "%s", draft->error.hint);
    }
    if (test->settings && test->choices.count == 0)
        return true;
    const char *path = arena_printf(arena, "sql/%s.sql", draft->name);
    report_draft(campaign, draft, path);
    return campaign_write(campaign, arena_printf(arena, "expected/%s.out", draft->name),
                          test->expected, error) &&
           campaign_write(campaign, arena_printf(arena, "expected/%s_1.out", draft->name),
                          test->expected_in_utf8, error) &&
           campaign_write(campaign, arena_printf(arena, "conf/%s.conf", draft->name),
                          test->settings, error) &&
           campaign_write(campaign, path, test->script, error);
}

bool campaign_write_sql_tests(Campaign *campaign, Error *error) {
    Arena *arena = campaign->arena;
    Publisher publisher = {campaign, campaign_cases(arena, campaign)};
    publisher.notices = ARENA_ARRAY(arena, bool, publisher.cases.count);
    if (campaign->base &&
        !labs_run(&campaign->brief, publisher.cases.count, compare_with_base, &publisher, error))
        return false;
    int changes = campaign->changes.count;
    ChoiceList *choices = ARENA_ARRAY(arena, ChoiceList, changes);
    for (int i = 0; i < changes; i++)
        choices[i] = choose_for(arena, &publisher, i);
    choose_within(choices, changes, campaign->request.max_statements);
    for (int i = 0; i < changes; i++)
        draft_tests(arena, &publisher, i, choices[i]);

    publisher.next = 0;
    publisher.progress = progress_start("tests recorded", publisher.drafts.count, (Deadline){0});
    bool written =
        labs_run(&campaign->brief, publisher.drafts.count, record_drafts, &publisher, error);
    progress_clear(&publisher.progress);
    LIST_FOREACH (draft, publisher.drafts) {
        written = written && !campaign_cancelled(campaign) && write_draft(campaign, draft, error);
        arena_free(draft->arena);
    }
    return written;
}
