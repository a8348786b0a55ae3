/* The cases found so far, and the nearest miss for each goal. Threads may share it. */
#pragma once

#include "pgcover/trial/case.h"

typedef struct CaseStore CaseStore;

/* `added` hears of each new case, on one thread at a time. It may be NULL. */
CaseStore *case_store_new(Arena *parent, const TrialSetup *setup,
                          void (*added)(void *context, const SqlCase *test_case), void *context);

/* Adds a finished case. */
void case_store_put(CaseStore *store, const SqlCase *test_case);

typedef struct {
    TextList statements;
    const TrialResult *trial; /* an exact one of them, on this runner */
    CaseOrigin origin;
    const char *source;
} Proposal;

/* Shrinks and finishes the proposal for these goals, and adds it. Gives all that it reaches. */
IntList case_store_adopt(Arena *arena, CaseStore *store, TrialRunner *runner,
                         const Proposal *proposal, IntList goals);

/* Adopts it for each group in which it reaches a goal that is wanted, and notes its near misses.
 * Returns how many goals were gained. */
int case_store_offer(CaseStore *store, TrialRunner *runner, const Proposal *proposal);

/* How well the cases show a difference. */
typedef enum {
    SHOWN_NOT,
    SHOWN_BY_ASSERTION, /* so only on a build that has them */
    SHOWN_WITH_ERROR,   /* which may be the point, or beside it */
    SHOWN_WELL,
} Showing;

Showing showing_of(DifferenceKind kind, int failures);
Showing case_store_showing(CaseStore *store, const BuildComparison *comparison);

/* Adds a finished case that differs in this way on its comparison. */
void case_store_put_differing(CaseStore *store, const SqlCase *test_case,
                              const Difference *difference);

/*
 * Adopts the proposal if it shows the difference better than any case does. True if it did. Where
 * changes share a base, a difference counts for only one of them, which may be another.
 */
bool case_store_offer_difference(CaseStore *store, TrialRunner *runner, const Proposal *proposal,
                                 const BuildComparison *comparison);

/* Only notes its near misses, for which a rollback trial will do. */
void case_store_note_misses(CaseStore *store, const TrialRunner *runner, const Proposal *proposal);

bool case_store_reaches(CaseStore *store, int goal);
IntList case_store_missed(Arena *arena, CaseStore *store);
IntList case_store_missed_lines(Arena *arena, CaseStore *store);

/* Whether a case with so many errors would be the first to reach it, or the first with none. */
bool case_store_wants(CaseStore *store, int goal, int failures);

/* A copy of the list; the cases live as long as the store. */
CaseList case_store_cases(Arena *arena, CaseStore *store);

typedef struct {
    Distance distance; /* FAR if nothing was offered that got anywhere */
    TextList statements;
    const char *settings;
    const char *source;
} NearMiss;

NearMiss case_store_nearest(CaseStore *store, int goal);
