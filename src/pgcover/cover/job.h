/* The state of one run of `cover`, and its stages. Private to this folder. */
#pragma once

#include "pgcover/corpus/profile.h"
#include "pgcover/cover/cover.h"
#include "pgcover/cover/run_state.h"
#include "pgcover/fuzz/dictionary.h"
#include "pgcover/trial/case_store.h"

enum { NO_GOAL = -1 };

/* The target that first named a goal. Others may name the same line. */
typedef struct {
    int change;
    int target;
} Owner;

struct CoverJob {
    Arena *arena;
    CoverRequest request;
    ChangeList changes;
    Tree *tree;
    Build *build;
    Build *base;
    CodeAnalyzer *analyzer;
    CoverReport report;

    TrialSetup setup;
    int **goal_of; /* by change and target; NO_GOAL if it is not executable, or start-up runs it */
    LIST(Owner) owners;
    LIST(const TargetContext *) contexts; /* for each goal; any may be NULL */
    CorpusProfile profile;
    FuzzDictionary *dict; /* NULL until a search needs it */
    CaseStore *store;
    HarnessTestList scripts; /* isolation specs and TAP tests */
    RunState *state;
    int64_t phase_start;
};

bool cover_cancelled(const CoverJob *job);

/* Adds the time since the last call to the report. */
void cover_end_phase(CoverJob *job, const char *phase);

/* With the call graph if the job has been explained. */
void cover_set_goals(CoverJob *job);

/* Each once. */
IntList cover_goals_of(Arena *arena, const CoverJob *job, int change);

/* The store's cases, in a fixed order. */
CaseList cover_cases(Arena *arena, const CoverJob *job);

/* resume.c: opens the store, with those cases of an earlier run that still reach a goal. */
bool cover_resume(CoverJob *job, Error *error);

/* explore.c: spends the budget on what is still missed. */
bool cover_search(CoverJob *job, Error *error);
bool cover_go_beyond_sql(CoverJob *job, Error *error);
bool cover_search_again(CoverJob *job, Error *error);

/* rounds.c */
bool cover_ask_model(CoverJob *job, Error *error);

/* outcome.c: the last of a target's guards that ran in the corpus or the coverage, if any. */
const CodeGuard *cover_last_guard(const CoverJob *job, const TargetContext *context,
                                  const char *file, Coverage *coverage);
bool cover_explain_misses(CoverJob *job, Error *error);

/* publish.c: writes the tests, the submission and the report. */
bool cover_publish(CoverJob *job, Error *error);

/* A test's file, by its path within the folder. With no text, nothing is written. */
bool cover_write(CoverJob *job, const char *path, const char *text, Error *error);

/* Gives the goal to a case of the change's latest test, unless an earlier one has it. */
void cover_credit(CoverJob *job, int change, int goal, int test_case);

/* publish_sql.c: chooses among the cases, and records and writes their tests. */
bool cover_write_sql_tests(CoverJob *job, Error *error);

/* publish_scripts.c: the specs and TAP tests that reach what those do not. */
bool cover_write_scripts(CoverJob *job, Error *error);

/* submit.c: the cases that are needed when all run in one connection, in the data set's format. */
bool cover_write_submission(CoverJob *job, const char *path, Error *error);
