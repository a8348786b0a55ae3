/*
 * Every change to the query is scored by the test set. The few that come nearest the goal, and the
 * few that read most like the reference, are changed again. One that passes the test set is
 * verified, and a database on which it then fails joins the test set.
 */
#include "diagnose/reference/attempt.h"

/* Guesses that trade the depth of the search against its time. */
enum {
    NEAREST = 4, /* how many are changed again for their distance, */
    LIKEST = 3,  /* and how many for their likeness to the reference */
    MOST_TRIED = 15000,
    MOST_VERIFIED = 12,
    TINY_EDIT = 8, /* one of this size is not worth bettering */
};

typedef LIST(Attempt *) AttemptList;

typedef struct {
    const Mending *mending;
    Arena *arena;
    GHashTable *seen;
    int largest; /* the size of a fix that is still of use */
    int tried;
    int verified;
    int nearest[NEAREST]; /* the least distances at this depth, in order */
    Attempt *best;
    Attempt *but_for_ties; /* the first at DISTANCE_OF_TIES */
} Search;

static bool is_over(const Search *search) {
    return search->tried >= MOST_TRIED || search->verified >= MOST_VERIFIED ||
           deadline_passed(search->mending->deadline);
}

static bool is_small(const Search *search, Attempt *attempt) {
    int size = attempt_size(search->mending, attempt);
    bool is_one_rewrite =
        !attempt->parent->parent && !LIST_ANY(change, attempt->changes, change->borrowed);
    return attempt->restyled.removed <= search->mending->most_removed &&
           (is_one_rewrite || attempt->restyled.added <= search->mending->most_added) &&
           size <= search->largest;
}

/* Making and scoring attempts */

/* Keeps the least distances in order. The last is the bound past which scoring may stop. */
static void note_distance(Search *search, int distance) {
    for (int i = 0; i < NEAREST; i++) {
        int displaced = MAX(search->nearest[i], distance);
        search->nearest[i] = MIN(search->nearest[i], distance);
        distance = displaced;
    }
}

static void try_attempt(Search *search, Attempt attempt, AttemptList *attempts) {
    if (!attempt.sql || !g_hash_table_add(search->seen, (char *)attempt.sql))
        return;
    attempt.number = search->tried++;
    attempt.distance = test_set_distance(search->mending->set, attempt.sql,
                                         search->best ? 0 : search->nearest[NEAREST - 1]);
    if (attempt.distance == DISTANCE_INVALID)
        return;
    if (attempt.distance > 0 && attempt.distance < search->nearest[NEAREST - 1] &&
        is_small(search, &attempt))
        note_distance(search, attempt.distance);
    attempt.unlikeness = mending_unlikeness(search->mending, attempt.sql);
    LIST_PUSH(search->arena, attempts,
              (Attempt *)arena_copy(search->arena, &attempt, sizeof attempt));
}

static void expand(Search *search, const Attempt *parent, AttemptList *attempts) {
    const Mending *mending = search->mending;
    Proposer proposer = {search->arena, mending_parse(mending, parent->sql), mending->reference,
                         mending->target->reference ? NULL : mending->target};
    if (proposer.parsed)
        propose_all(&proposer);
    LIST_FOREACH (change, proposer.changes)
        if (!is_over(search))
            try_attempt(
                search,
                (Attempt){parent,
                          edits_apply(search->arena, proposer.parsed->source, change->edits),
                          {change, 1},
                          -1},
                attempts);
}

/* Choosing among them */

static int by_distance(const void *left, const void *right) {
    const Attempt *a = *(Attempt *const *)left;
    const Attempt *b = *(Attempt *const *)right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->unlikeness != b->unlikeness ? a->unlikeness - b->unlikeness : a->number - b->number;
}

static int by_likeness(const void *left, const void *right) {
    const Attempt *a = *(Attempt *const *)left;
    const Attempt *b = *(Attempt *const *)right;
    return a->unlikeness != b->unlikeness ? a->unlikeness - b->unlikeness
                                          : by_distance(left, right);
}

static bool is_plainer(const Search *search, Attempt *a, Attempt *b) {
    if (a->parent == b->parent && a->changes.items[0].guessed && b->changes.items[0].guessed)
        return a->number < b->number;
    int order = attempt_size(search->mending, a) - attempt_size(search->mending, b);
    order = order ?: a->changes.items[0].borrowed - b->changes.items[0].borrowed;
    order = order ?: a->unlikeness - b->unlikeness;
    return order < 0 || (order == 0 && a->changes.items[0].fault < b->changes.items[0].fault);
}

/* The smallest that passes the tests. A rule's own fix goes first: its finding explains more. */
static Attempt *next_finalist(const Search *search, AttemptList attempts) {
    Attempt *finalist = NULL;
    LIST_FOREACH (attempt, attempts) {
        if ((*attempt)->distance == 0 && (*attempt)->finding >= 0)
            return *attempt;
        if ((*attempt)->distance == 0 && is_small(search, *attempt) &&
            (!finalist || is_plainer(search, *attempt, finalist)))
            finalist = *attempt;
    }
    return finalist;
}

static bool is_verified(Search *search, Attempt *attempt) {
    attempt_size(search->mending, attempt);
    if (!mending_passes(search->mending, attempt->restyled.text))
        return false;
    search->verified++;
    return attempt_verify(search->mending, attempt);
}

static void verify_finalists(Search *search, AttemptList attempts) {
    Attempt *finalist = NULL;
    while (search->verified < MOST_VERIFIED &&
           !deadline_passed(search->mending->analysis->setup.deadline) &&
           (finalist = next_finalist(search, attempts))) {
        if (is_verified(search, finalist)) {
            search->best = finalist;
            search->largest = attempt_size(search->mending, finalist) - 1;
            return;
        }
        /* The test set may have grown, and a near miss is a good start for another change. */
        finalist->distance =
            MAX(1, test_set_distance(search->mending->set, finalist->sql, DISTANCE_FAR));
    }
}

static void take_first(const Search *search, AttemptList attempts, int count, AttemptList *taken) {
    LIST_FOREACH (attempt, attempts) {
        if (count > 0 && (*attempt)->distance > 0 && !LIST_HAS(*taken, *attempt) &&
            is_small(search, *attempt)) {
            LIST_PUSH(search->arena, taken, *attempt);
            count--;
        }
    }
}

static AttemptList choose_parents(const Search *search, AttemptList attempts) {
    AttemptList parents = {0};
    LIST_SORT(attempts, by_distance);
    take_first(search, attempts, NEAREST, &parents);
    LIST_SORT(attempts, by_likeness);
    take_first(search, attempts, search->mending->reference ? LIKEST : 0, &parents);
    return parents;
}

/* Returns the single change that comes nearest the goal, or NULL. */
static const Attempt *explore(Search *search, const Attempt *root, int steps) {
    const Attempt *lead = NULL;
    Attempt *first = arena_copy(search->arena, root, sizeof *root);
    AttemptList parents = {&first, 1};
    for (int depth = 1; depth <= steps && !is_over(search); depth++) {
        AttemptList attempts = {0};
        for (int i = 0; i < NEAREST; i++)
            search->nearest[i] = DISTANCE_FAR;
        for (int i = 0; depth == 1 && i < search->mending->analysis->findings.count; i++)
            try_attempt(
                search,
                (Attempt){root, search->mending->analysis->findings.items[i].fix, .finding = i},
                &attempts);
        bool had_one = search->best != NULL;
        LIST_FOREACH (parent, parents)
            if (!is_over(search))
                expand(search, *parent, &attempts);
        verify_finalists(search, attempts);
        /* Two small changes may still beat one large one. */
        if (search->best && (had_one || search->best->finding >= 0 ||
                             attempt_size(search->mending, search->best) <= TINY_EDIT))
            break;
        parents = choose_parents(search, attempts);
        if (!search->but_for_ties && parents.count > 0 &&
            parents.items[0]->distance == DISTANCE_OF_TIES)
            search->but_for_ties = parents.items[0];
        /* A change is worth pointing at only if it gets a good part of the way. */
        if (depth == 1 && parents.count > 0 && parents.items[0]->distance < root->distance * 3 / 4)
            lead = parents.items[0];
    }
    return lead;
}

BeamOutcome beam_search(const Mending *mending, const Attempt *own, int steps, int largest) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(seen, (char *)own->sql);
    Search search = {mending, mending->arena, seen, largest};
    const Attempt *lead = explore(&search, own, steps);
    if (!search.best && search.but_for_ties && !mending->target->reference &&
        attempt_verify(mending, search.but_for_ties))
        search.best = search.but_for_ties;
    return (BeamOutcome){search.best ? prune_fix(mending, search.best) : NULL, lead};
}
