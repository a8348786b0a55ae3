/* The state of one run of `cover`, and its stages. Private to this folder. */
#pragma once

#include "cover/cover.h"
#include "cover/logbook.h"
#include "lab/shelf.h"
#include "mine/survey.h"
#include "mutate/stock.h"

enum { NO_GOAL = -1 };

/* The target that first named a goal. Others may name the same line. */
typedef struct {
    int change;
    int target;
} Owner;

struct Campaign {
    Arena *arena;
    CoverRequest request;
    ChangeList changes;
    Tree *tree;
    Build *build;
    Build *base;
    Surveyor *surveyor;
    CoverReport report;

    Brief brief;
    int **goal_of; /* by change and target; NO_GOAL if it is not executable, or start-up runs it */
    LIST(Owner) owners;
    LIST(const TargetContext *) contexts; /* for each goal; any may be NULL */
    Survey survey;
    Stock *stock; /* NULL until a search needs it */
    Shelf *shelf;
    HarnessTestList scripts; /* isolation specs and TAP tests */
    Logbook *logbook;
    int64_t lap_start;
};

void campaign_announce(const Campaign *campaign, const char *step);
bool campaign_cancelled(const Campaign *campaign);

/* Adds the time since the last call to the report. */
void campaign_lap(Campaign *campaign, const char *phase);

/* With the call graph if the campaign has been explained. */
void campaign_set_goals(Campaign *campaign);

/* Each once. */
IntList campaign_goals_of(Arena *arena, const Campaign *campaign, int change);

/* The shelf's cases, in a fixed order. */
CaseList campaign_cases(Arena *arena, const Campaign *campaign);

/* resume.c: opens the shelf, with those cases of an earlier run that still reach a goal. */
bool campaign_resume(Campaign *campaign, Error *error);

/* explore.c: spends the budget on what is still missed. */
bool campaign_search(Campaign *campaign, Error *error);
bool campaign_go_beyond_sql(Campaign *campaign, Error *error);
bool campaign_search_again(Campaign *campaign, Error *error);

/* rounds.c */
bool campaign_ask_model(Campaign *campaign, Error *error);

/* outcome.c: the last of a target's guards that ran in the corpus or the tally, if any. */
const Guard *campaign_last_guard(const Campaign *campaign, const TargetContext *context,
                                 const char *file, Tally *tally);
bool campaign_explain_misses(Campaign *campaign, Error *error);

/* publish.c: writes the tests, the submission and the report. */
bool campaign_publish(Campaign *campaign, Error *error);

/* A test's file, by its path within the folder. With no text, nothing is written. */
bool campaign_write(Campaign *campaign, const char *path, const char *text, Error *error);

/* Gives the goal to a case of the change's latest test, unless an earlier one has it. */
void campaign_credit(Campaign *campaign, int change, int goal, int test_case);

/* publish_sql.c: chooses among the cases, and records and writes their tests. */
bool campaign_write_sql_tests(Campaign *campaign, Error *error);

/* publish_scripts.c: the specs and TAP tests that reach what those do not. */
bool campaign_write_scripts(Campaign *campaign, Error *error);

/* submit.c: the cases that are needed when all run in one connection, in the data set's format. */
bool campaign_write_submission(Campaign *campaign, const char *path, Error *error);
