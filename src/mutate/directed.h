/* Searches for cases that reach the missed goals, by mutating those that come nearest. */
#pragma once

#include "lab/shelf.h"
#include "mine/survey.h"
#include "mutate/stock.h"

typedef struct {
    const Brief *brief;
    Shelf *shelf;                   /* gets the cases and the near misses */
    const Survey *survey;           /* may be NULL */
    const Stock *stock;             /* NULL to try only the starts */
    const TargetContext **contexts; /* for each goal; any may be NULL */
    TemplateList starts;            /* tried first, in order, whatever the deadline */
    uint64_t seed;
    Deadline deadline;

    void (*tick)(void *context); /* called about once a second, on any thread; may be NULL */
    void *context;
} Quest;

/* `trials` is raised by the number of mutants that ran. */
bool quest_pursue(const Quest *quest, int64_t *trials, Error *error);
