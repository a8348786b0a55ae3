/* Picks the fewest cases that hold the differences and the coverage. */
#pragma once

#include "pgcover/trial/case.h"

typedef struct {
    const SqlCase *test_case;
    IntList goals;         /* the ones that count here */
    Difference difference; /* on the base */
    IntList comparisons;   /* those whose difference it shows as well as any case does */
    bool varies;           /* between two servers of one build, by their pasts */
    bool depends_on_encoding;
} CaseChoice;

typedef LIST(CaseChoice) ChoiceList;

/*
 * Some of the candidates that together reach every goal and show every difference that any does.
 * None is made redundant by the others, unless a person wrote it, or it alone differs on the base
 * at one of its goals. Those that differ there come first, and else they keep their order.
 */
ChoiceList choose_cover(Arena *arena, ChoiceList candidates);

/* Drops from the lists those cases that add least for their size, until so many statements are
 * left. */
void choose_within(ChoiceList *lists, int count, int most_statements);

void choice_remove(ChoiceList *list, int index);

bool choice_differs(const CaseChoice *choice);
