/* What the C around a goal suggests that SQL should hold. */
#pragma once

#include "mutate/stock.h"
#include "patch/context.h"

typedef struct {
    TextList numbers;
    TextList texts; /* strings and characters */
    TextList words; /* of names and messages, in lower case */
    IntList rules;  /* of the grammar: those that build what the code tests, or that its messages
                       quote */
    Inventory settings;  /* that the code reads, or that it serves as a hook */
    Inventory functions; /* of SQL, through which it can be called */
} Scent;

/* `context` may be NULL. */
Scent scent_of(Arena *arena, const Stock *stock, const Goal *goal, const TargetContext *context);
