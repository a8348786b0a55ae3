/* The state of one run of `cover`, and its stages. Private to this folder. */
#pragma once

#include "pgcover/corpus/profile.h"
#include "pgcover/cover/choose.h"
#include "pgcover/cover/cover.h"
#include "pgcover/cover/run_state.h"
#include "pgcover/fuzz/dictionary.h"
#include "pgcover/patch/mutants.h"
#include "pgcover/trial/case_store.h"

enum { NO_GOAL = -1 };

/* NO_GOAL stands for what is not executable, or what start-up runs. */
typedef struct {
    int line;
    IntList branches;
} TargetGoals;

/* What a run holds for one change. Its base is the comparison with the change's own index. */
typedef struct {
    TargetGoals *targets;
    IntList goals;     /* its lines and branches, each once */
    IntList waypoints; /* and neighbours */
    const char *stem;  /* of the names in its tests */
    Arena *arena;      /* for the rest, which one thread at a time works on */
    ChoiceList cases;  /* those that may go into its tests, and in the end those that did */
} ChangeWork;

struct CoverJob {
    Arena *arena;
    CoverRequest request;
    ChangeList changes;
    Tree *tree;
    Build *build;
    Build *base; /* that of the request */
    CodeAnalyzer *analyzer;
    CoverReport report;

    TrialSetup setup;
    ChangeWork *work;                     /* for each change */
    LIST(const TargetContext *) contexts; /* for each goal; any may be NULL */
    SourceMutantList mutants; /* in the order of the comparisons that follow the bases */
    Overlay mutated;          /* the source with them all */
    CorpusProfile profile;
    FuzzDictionary *dict; /* NULL if there is no time for a search */
    CaseStore *store;
    HarnessTestList scripts; /* isolation specs and TAP tests */
    const char *tests_text;  /* in which no new name may occur */
    RunState *state;
    const Source *kept; /* the script of cover_keep */
    int64_t phase_start;
};

bool cover_cancelled(const CoverJob *job);

/* Fails once it is cancelled. */
bool cover_goes_on(const CoverJob *job, Error *error);

/* Whether the changes are diffs, which can be undone and to which tests can be added. */
bool cover_has_diffs(const CoverJob *job);

/* Adds the time since the last call to the report. */
void cover_end_phase(CoverJob *job, const char *phase);

void cover_warn(CoverJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Builds the tree of --base, if there is one. */
bool cover_open_base(CoverJob *job, Error *error);

/* Explains the job, and sets its goals and comparisons. */
void cover_plan(CoverJob *job);

/* The store's cases, in a fixed order. */
CaseList cover_cases(Arena *arena, const CoverJob *job);

/* Fails if the script may not be run. */
bool cover_screen(const CoverJob *job, const Source *script, Error *error);

/* goals.c */
void cover_set_goals(CoverJob *job);

/* comparisons.c */
void cover_set_comparisons(CoverJob *job);

/* Gives these changes their bases, where it can. It uses only the arena given, and adds warnings
 * there. */
bool cover_build_bases(Arena *arena, CoverJob *job, IntList changes, TextList *warnings,
                       Error *error);

/* Gives the mutants of a change their build. */
bool cover_build_mutants(CoverJob *job, int change, Error *error);

/* Whether the change is meant to keep the behaviour. */
bool cover_is_refactoring(const CoverJob *job, int change);

/* resume.c: opens the store, with those cases of an earlier run that still serve. */
bool cover_resume(CoverJob *job, Error *error);

/* Adds the script of cover_keep to the store. */
bool cover_adopt_kept(CoverJob *job, Error *error);

/* explore.c: spends the budget on differences, and on what is still missed. */
bool cover_search(CoverJob *job, Error *error);
bool cover_go_beyond_sql(CoverJob *job, Error *error);
bool cover_search_again(CoverJob *job, Error *error);

/* rounds.c */
bool cover_ask_model(CoverJob *job, Error *error);

/* outcome.c: runs the suites as far as needed, and marks what they reach. */
bool cover_profile(CoverJob *job, ProfileDepth depth, Error *error);

/* The last of a target's guards that ran in the corpus or the coverage, if any. */
const CodeGuard *cover_last_guard(const CoverJob *job, const TargetContext *context,
                                  const char *file, Coverage *coverage);

/* Says of each target with the goal at this index how near the coverage came, which may be NULL. */
void cover_note_miss(CoverJob *job, int index, Coverage *coverage);
bool cover_explain_misses(CoverJob *job, Error *error);

/* Gives the goal to a case of the change's latest test, unless an earlier one has it. */
void cover_credit(CoverJob *job, int change, int goal, int test_case);

/* candidates.c: gives each change its cases under names of its own, and runs them on its other
 * builds. */
bool cover_compare_cases(CoverJob *job, Error *error);

/* findings.c: reports the SQL that crashed or hung a server, and whether a change is to blame. */
bool cover_report_findings(CoverJob *job, Error *error);

/* publish.c: writes the tests, the submission and the report. */
bool cover_publish(CoverJob *job, Error *error);

/* A test's file, by its path within the folder. With no text, nothing is written. */
bool cover_write(CoverJob *job, const char *path, const char *text, Error *error);

/* publish_sql.c: chooses among the cases, and records and writes their tests. */
bool cover_write_sql_tests(CoverJob *job, Error *error);

/* publish_scripts.c: the specs and TAP tests that reach what those do not. */
bool cover_write_scripts(CoverJob *job, Error *error);

/* publish_patch.c: the patch that adds the chosen cases to the tree's own tests. */
bool cover_write_patch(CoverJob *job, Error *error);

/* submit.c: the cases that are needed when all run in one connection, in the data set's format. */
bool cover_write_submission(CoverJob *job, const char *path, Error *error);
