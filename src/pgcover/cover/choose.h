/* Picks the fewest cases that hold the coverage. */
#pragma once

#include "pgcover/trial/case.h"

typedef struct {
    const SqlCase *test_case;
    IntList goals;       /* the ones that count here */
    bool notices_change; /* its output differs on the base tree */
} CaseChoice;

typedef LIST(CaseChoice) ChoiceList;

/*
 * Some of the candidates, in their order, that together reach every goal that any does. None is
 * made redundant by the others, unless it alone notices the change at one of its goals.
 */
ChoiceList choose_cover(Arena *arena, ChoiceList candidates);

/* Drops from the lists those cases that add least for their size, until so many statements are
 * left. */
void choose_within(ChoiceList *lists, int count, int most_statements);

void choice_remove(ChoiceList *list, int index);
