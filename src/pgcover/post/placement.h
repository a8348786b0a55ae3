/* Finds the test file where some cases belong, and what they print at its end. */
#pragma once

#include "pgcover/corpus/profile.h"
#include "pgcover/patch/change.h"
#include "pgcover/trial/case.h"

typedef struct {
    const TrialSetup *setup;
    const CorpusProfile *profile; /* what says which tests are near; its index may be NULL */
    const CorpusProfile *own;     /* the built tree's tests and their dependencies */
    const Change *change;
    IntList goals; /* the change's */
    CaseList cases;
    const char *new_name; /* for a test of their own, if no other will do */
} PlacementRequest;

typedef struct {
    const char *path; /* of the test's SQL, within the tree; NULL if there is no place */
    int file;         /* of the tree's corpus; -1 for a new one */
    const char *sql;
    const char *output;
} Placement;

/* Whether a case would print the same among the suite's objects, and could disturb none of them. */
bool case_suits_the_suite(Arena *arena, const SqlCase *test_case, const Change *change, Tree *tree,
                          const char *taken);

/* Runs the likeliest files with the cases at their end, until these print what they print alone.
 * With no such file, or if they must run alone, they get a new one. */
Placement cases_place(Arena *arena, const PlacementRequest *request, Error *error);
