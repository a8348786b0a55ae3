/* The cases found so far, and the nearest miss for each goal. Threads may share it. */
#pragma once

#include "lab/case.h"

typedef struct Shelf Shelf;

/* `added` hears of each new case, on one thread at a time. It may be NULL. */
Shelf *shelf_new(const Brief *brief, void (*added)(void *context, const Case *test_case),
                 void *context);
void shelf_free(Shelf *shelf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shelf, shelf_free)

/* Adds a finished case. */
void shelf_put(Shelf *shelf, const Case *test_case);

typedef struct {
    TextList statements;
    const Trial *trial; /* an exact one of them, on this lab */
    CaseOrigin origin;
    const char *source;
} Proposal;

/* Shrinks and finishes the proposal for these goals, and adds it. Returns all that the case
 * reaches. */
IntList shelf_adopt(Arena *arena, Shelf *shelf, Lab *lab, const Proposal *proposal, IntList goals);

/* Adopts it for each group in which it reaches a goal that no case does, and notes its near misses.
 * Returns how many goals were gained. */
int shelf_offer(Shelf *shelf, Lab *lab, const Proposal *proposal);

/* Only notes its near misses, for which a hasty trial will do. */
void shelf_note_misses(Shelf *shelf, const Lab *lab, const Proposal *proposal);

bool shelf_reaches(Shelf *shelf, int goal);
IntList shelf_missed(Arena *arena, Shelf *shelf);

/* A copy of the list; the cases live as long as the shelf. */
CaseList shelf_cases(Arena *arena, Shelf *shelf);

typedef struct {
    Distance distance; /* FAR if nothing was offered that got anywhere */
    TextList statements;
    const char *settings;
    const char *source;
} NearMiss;

NearMiss shelf_nearest(Shelf *shelf, int goal);
