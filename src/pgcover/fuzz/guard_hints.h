/* What the C around a goal, and the words of its change, suggest that SQL should hold. */
#pragma once

#include "pgcover/fuzz/dictionary.h"
#include "pgcover/patch/context.h"

typedef struct {
    TextList numbers;
    TextList texts; /* strings and characters */
    TextList words; /* of names and messages, in lower case */
    IntList rules;  /* of the grammar: those that build what the code tests, or that it quotes */
    Inventory settings;  /* that the code reads, or that it serves as a hook */
    Inventory functions; /* of SQL, through which it can be called; the nearest first */
    int near_functions;  /* how many of those call it almost directly */
    TextList labels;     /* the words of the case labels over it, such as "week" for DTK_WEEK */
    TextList siblings;   /* those of its function's other labels */
    Topic *topic;        /* may be NULL */
    IntList related;     /* statements of the corpus on that topic, the nearest first */
} GuardHints;

/* What hints are read from. */
typedef struct {
    const FuzzDictionary *dict;
    const TrialSetup *setup;
    const TargetContext **contexts; /* for each goal; any may be NULL */
    ChangeList changes;
    const CodeIndex *index;
    Tree *tree; /* for one thread at a time */
} HintSources;

GuardHints hints_of_goal(Arena *arena, const HintSources *sources, int goal);

/* From all of a change, the lines that it removes too. */
GuardHints hints_of_comparison(Arena *arena, const HintSources *sources,
                               const BuildComparison *comparison);
