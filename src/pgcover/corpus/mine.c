#include "pgcover/corpus/mine.h"

#include "base/progress.h"
#include "pgcover/corpus/excerpt.h"

enum { MOST_MATCHES = 12, MOST_EXCERPTS = 4 };

typedef struct {
    const TrialSetup *setup;
    const CorpusProfile *profile;
    CaseStore *store;
    LIST(IntList) groups;
    GMutex lock;
    Progress progress;
} Mining;

static CorpusMatchList reaching_matches(Arena *arena, const Mining *mining, int goal) {
    CorpusMatchList matches = hit_index_nearest(arena, mining->profile->hits,
                                                &mining->setup->goals.items[goal], MOST_MATCHES);
    while (matches.count > 0 && matches.items[matches.count - 1].distance > 0)
        matches.count--;
    return matches;
}

/*
 * The first two tries take along all of the group that they reach. In case those are what keeps the
 * case from being finished, later ones are for this goal alone.
 */
static void mine_goal(Arena *arena, Mining *mining, TrialRunner *runner, int goal, IntList group,
                      IntList *done) {
    CorpusMatchList matches = reaching_matches(arena, mining, goal);
    for (int tries = 0; tries < MOST_EXCERPTS && matches.count > 0; tries++) {
        CorpusExcerpt excerpt = excerpt_for(arena, runner, mining->profile, goal, matches);
        if (excerpt.statements.count == 0)
            return;
        IntList wanted = {0};
        LIST_FOREACH (other, group)
            if (excerpt.trial.distances[*other] == 0 && !LIST_HAS(*done, *other) &&
                (tries < 2 || *other == goal))
                LIST_PUSH(arena, &wanted, *other);
        Proposal proposal = {excerpt.statements, &excerpt.trial, ORIGIN_MINED, excerpt.source};
        IntList reached = case_store_adopt(arena, mining->store, runner, &proposal, wanted);
        LIST_APPEND(arena, done, reached);
        if (reached.count > 0)
            return;
        matches.items += excerpt.match + 1;
        matches.count -= excerpt.match + 1;
    }
}

/* A goal that few statements reach lies deep, and its case takes the shallow ones along. */
static int next_goal(Arena *arena, const Mining *mining, IntList group, IntList done) {
    int best = -1;
    int highest = -1;
    LIST_FOREACH (goal, group) {
        CorpusMatchList matches =
            LIST_HAS(done, *goal) ? (CorpusMatchList){0} : reaching_matches(arena, mining, *goal);
        int weight = matches.count > 0
                         ? hit_index_weight(mining->profile->hits, matches.items[0].statement)
                         : -1;
        if (weight > highest) {
            highest = weight;
            best = *goal;
        }
    }
    return best;
}

/* A group heeds only its own cases, so the outcome does not depend on which thread is first. */
static void mine_groups(TrialRunner *runner, void *context) {
    Mining *mining = context;
    for (int i = 0; trial_runner_take_task(runner, &i);) {
        g_autoptr(Arena) arena = arena_new();
        IntList group = mining->groups.items[i];
        IntList done = {0};
        for (int goal = 0;
             trial_runner_works(runner) && (goal = next_goal(arena, mining, group, done)) >= 0;) {
            mine_goal(arena, mining, runner, goal, group, &done);
            LIST_PUSH(arena, &done, goal);
        }
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mining->lock);
        progress_update(&mining->progress, mining->progress.done + 1, "%s",
                        mining->setup->goals.items[group.items[0]].file);
    }
}

bool mine_goals(const TrialSetup *setup, const CorpusProfile *profile, CaseStore *store,
                Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Mining mining = {setup, profile, store};
    IntList missed = case_store_missed(arena, store);
    int group = -1;
    LIST_FOREACH (goal, missed) {
        if (mining.groups.count == 0 || setup->goals.items[*goal].group != group)
            LIST_PUSH(arena, &mining.groups, (IntList){0});
        group = setup->goals.items[*goal].group;
        LIST_PUSH(arena, &mining.groups.items[mining.groups.count - 1], *goal);
    }
    mining.progress = progress_start_logged("groups mined", mining.groups.count, (Deadline){0});
    bool mined = run_in_parallel(setup, mining.groups.count, mine_groups, &mining, error);
    progress_clear(&mining.progress);
    return mined;
}
