#include "pgcover/cover/choose.h"

/* A case costs its statements, a little for being one more thing to read, and more for an error. */
static double cost_of(const CaseChoice *choice) {
    return case_size(choice->test_case) + 1 + 5 * choice->test_case->failures;
}

bool choice_differs(const CaseChoice *choice) {
    return choice->difference.kind != DIFFERENCE_NONE;
}

/*
 * What a choice has that no other has; with `noticing`, no other that differs on the base. A
 * difference is worth many goals.
 */
static int own_goals(const CaseChoice *choice, ChoiceList others, bool noticing) {
    enum { A_DIFFERENCE = 20 };
    int own = choice->test_case->origin == ORIGIN_USER;
    LIST_FOREACH (comparison, choice->comparisons)
        own += A_DIFFERENCE * !LIST_ANY(other, others,
                                        other->test_case != choice->test_case &&
                                            LIST_HAS(other->comparisons, *comparison));
    LIST_FOREACH (goal, choice->goals)
        own += !LIST_ANY(other, others,
                         other->test_case != choice->test_case &&
                             (choice_differs(other) || !noticing) && LIST_HAS(other->goals, *goal));
    return own;
}

static bool is_chosen(const CaseChoice *choice, ChoiceList chosen) {
    return LIST_ANY(other, chosen, other->test_case == choice->test_case);
}

void choice_remove(ChoiceList *list, int index) {
    memmove(&list->items[index], &list->items[index + 1],
            sizeof(CaseChoice) * (size_t)(--list->count - index));
}

/* By what a case needs of a server. */
static int demands_of(const CaseChoice *choice) {
    return 2 * (choice->test_case->settings != NULL) + case_needs_extension(choice->test_case);
}

/* Among those that need the same, a person's come first, and then those that differ. */
static int rank_of(const CaseChoice *choice) {
    return 4 * demands_of(choice) + 2 * (choice->test_case->origin != ORIGIN_USER) +
           !choice_differs(choice);
}

static const CaseChoice *best_addition(ChoiceList candidates, ChoiceList chosen) {
    const CaseChoice *best = NULL;
    double best_worth = 0;
    LIST_FOREACH (candidate, candidates) {
        double worth = is_chosen(candidate, chosen)
                           ? 0
                           : own_goals(candidate, chosen, false) / cost_of(candidate);
        if (worth > 0 && (!best || rank_of(candidate) < rank_of(best) ||
                          (rank_of(candidate) == rank_of(best) && worth > best_worth))) {
            best = candidate;
            best_worth = worth;
        }
    }
    return best;
}

/* Greedy weighted set cover, and then a pass that drops what later choices made redundant. */
ChoiceList choose_cover(Arena *arena, ChoiceList candidates) {
    ChoiceList chosen = {0};
    for (const CaseChoice *best = NULL; (best = best_addition(candidates, chosen));)
        LIST_PUSH(arena, &chosen, *best);
    for (int i = chosen.count - 1; i >= 0; i--) {
        ChoiceList peers = {0};
        LIST_FOREACH (other, chosen)
            if (demands_of(other) <= demands_of(&chosen.items[i]))
                LIST_PUSH(arena, &peers, *other);
        if (own_goals(&chosen.items[i], peers, choice_differs(&chosen.items[i])) == 0)
            choice_remove(&chosen, i);
    }
    ChoiceList ordered = {0};
    for (int differing = 1; differing >= 0; differing--)
        LIST_FOREACH (candidate, candidates)
            if (is_chosen(candidate, chosen) && choice_differs(candidate) == differing)
                LIST_PUSH(arena, &ordered, *candidate);
    return ordered;
}

void choose_within(ChoiceList *lists, int count, int most_statements) {
    for (;;) {
        int statements = 0;
        ChoiceList *list = NULL;
        int weakest = 0;
        double least = 0;
        for (int l = 0; l < count; l++) {
            for (int i = 0; i < lists[l].count; i++) {
                const CaseChoice *choice = &lists[l].items[i];
                double worth = own_goals(choice, lists[l], false) / cost_of(choice);
                statements += case_size(choice->test_case);
                if (!list || worth <= least) {
                    list = &lists[l];
                    weakest = i;
                    least = worth;
                }
            }
        }
        if (!list || statements <= most_statements)
            return;
        choice_remove(list, weakest);
    }
}
