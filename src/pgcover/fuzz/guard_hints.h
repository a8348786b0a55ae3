/* What the C around a goal suggests that SQL should hold. */
#pragma once

#include "pgcover/fuzz/dictionary.h"
#include "pgcover/patch/context.h"

typedef struct {
    TextList numbers;
    TextList texts; /* strings and characters */
    TextList words; /* of names and messages, in lower case */
    IntList rules;  /* of the grammar: those that build what the code tests, or that its messages
                       quote */
    Inventory settings;  /* that the code reads, or that it serves as a hook */
    Inventory functions; /* of SQL, through which it can be called */
} GuardHints;

/* `context` may be NULL. */
GuardHints guard_hints_of(Arena *arena, const FuzzDictionary *dict, const LineGoal *goal,
                          const TargetContext *context);
