#include "mine/mine.h"

#include "base/progress.h"
#include "mine/excerpt.h"

enum { MOST_LEADS = 12, MOST_EXCERPTS = 4 };

typedef struct {
    const Brief *brief;
    const Survey *survey;
    Shelf *shelf;
    LIST(IntList) groups;
    atomic_int next;
    GMutex lock;
    Progress progress;
} Mining;

static LeadList reaching_leads(Arena *arena, const Mining *mining, int goal) {
    LeadList leads =
        reach_leads(arena, mining->survey->reach, &mining->brief->goals.items[goal], MOST_LEADS);
    while (leads.count > 0 && leads.items[leads.count - 1].distance > 0)
        leads.count--;
    return leads;
}

static void mine_goal(Arena *arena, Mining *mining, Lab *lab, int goal, IntList group,
                      IntList *done) {
    LeadList leads = reaching_leads(arena, mining, goal);
    for (int tries = 0; tries < MOST_EXCERPTS && leads.count > 0; tries++) {
        Excerpt excerpt = excerpt_for(arena, lab, mining->survey, goal, leads);
        if (excerpt.statements.count == 0)
            return;
        IntList wanted = {0};
        LIST_FOREACH (other, group)
            if (excerpt.trial.distances[*other] == 0 && !int_list_has(*done, *other) &&
                (tries < 2 || *other == goal))
                LIST_PUSH(arena, &wanted, *other);
        Proposal proposal = {excerpt.statements, &excerpt.trial, ORIGIN_MINED, excerpt.source};
        IntList reached = shelf_adopt(arena, mining->shelf, lab, &proposal, wanted);
        LIST_APPEND(arena, done, reached);
        if (reached.count > 0)
            return;
        leads.items += excerpt.lead + 1;
        leads.count -= excerpt.lead + 1;
    }
}

/* A goal that few statements reach lies deep, and its case takes the shallow ones along. */
static int next_goal(Arena *arena, const Mining *mining, IntList group, IntList done) {
    int best = -1;
    int highest = -1;
    LIST_FOREACH (goal, group) {
        LeadList leads =
            int_list_has(done, *goal) ? (LeadList){0} : reaching_leads(arena, mining, *goal);
        int weight =
            leads.count > 0 ? reach_weight(mining->survey->reach, leads.items[0].statement) : -1;
        if (weight > highest) {
            highest = weight;
            best = *goal;
        }
    }
    return best;
}

/* A group heeds only its own cases, so that the outcome does not depend on which thread is first.
 */
static void mine_groups(Lab *lab, void *context) {
    Mining *mining = context;
    for (int i = 0; (i = atomic_fetch_add(&mining->next, 1)) < mining->groups.count;) {
        g_autoptr(Arena) arena = arena_new();
        IntList group = mining->groups.items[i];
        IntList done = {0};
        for (int goal = 0; lab_works(lab) && (goal = next_goal(arena, mining, group, done)) >= 0;) {
            mine_goal(arena, mining, lab, goal, group, &done);
            LIST_PUSH(arena, &done, goal);
        }
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mining->lock);
        progress_update(&mining->progress, mining->progress.done + 1, "%s",
                        mining->brief->goals.items[group.items[0]].file);
    }
}

bool mine_goals(const Brief *brief, const Survey *survey, Shelf *shelf, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Mining mining = {brief, survey, shelf};
    IntList missed = shelf_missed(arena, shelf);
    int group = -1;
    LIST_FOREACH (goal, missed) {
        if (mining.groups.count == 0 || brief->goals.items[*goal].group != group)
            LIST_PUSH(arena, &mining.groups, (IntList){0});
        group = brief->goals.items[*goal].group;
        LIST_PUSH(arena, &mining.groups.items[mining.groups.count - 1], *goal);
    }
    mining.progress = progress_start("groups mined", mining.groups.count, (Deadline){0});
    bool mined = labs_run(brief, mining.groups.count, mine_groups, &mining, error);
    progress_clear(&mining.progress);
    return mined;
}
