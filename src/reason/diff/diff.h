/* Telling two queries apart, or proving that nothing does. */
#pragma once

#include "reason/workspace/workspace.h"

/* For `rows`: only a proof with no bound will do. */
enum { ALL_ROWS = -1 };

typedef struct {
    int rows; /* of a proof that needs a bound; 0 for three, and more where the queries need it */
    Comparison comparison;
    int databases; /* if not 0, try only so many random ones, and never the solver */
    int model;     /* the subject whose order the other must keep */
} DiffOptions;

/* As --compare spells it. With no name, it is COMPARE_AUTO. */
const char *comparison_name(Comparison comparison);
bool comparison_parse(const char *name, Comparison *comparison);

typedef enum { VERDICT_SAME, VERDICT_DIFFER, VERDICT_OPEN, VERDICT_UNKNOWN } Verdict;

/* A database on which the evaluator and an engine give different results for one query. */
typedef struct {
    Example example;
    int subject;
    Result expected;
    Result actual;
} Disagreement;

typedef struct {
    Verdict verdict;
    Comparison comparison; /* never COMPARE_AUTO */

    /* With VERDICT_DIFFER; with VERDICT_OPEN, two of the results that SQL allows. */
    Example example;
    Result results[MOST_SUBJECTS];
    const char *replayed_on; /* the engine's version; NULL if only the evaluator ran */
    const char *only_when;   /* if no ordinary values show it, as in "`a * b` overflows int" */

    int bound; /* the rows a table up to which no difference exists, open results aside; or 0 */
    bool stretched;       /* that also holds if each row stands for any number like it */
    bool unbounded;       /* it holds for tables of every size */
    TextList constraints; /* that such a proof rests on */
    TextList assumptions;
    const char *reason; /* with VERDICT_UNKNOWN */
    TextList warnings;
    TextList added_columns;           /* that were left out of the comparison */
    const Disagreement *disagreement; /* the first, or NULL */
} Diff;

/*
 * The workspace has two subjects. Over two schemas, only databases that are valid in both count,
 * and nothing is proved. The answer lives in its arena. False if an engine is lost.
 */
bool diff_run(Workspace *workspace, const DiffOptions *options, Diff *diff, Error *error);

/*
 * Looks for valid rows on which the setup's migration fails, which is VERDICT_DIFFER, with the
 * failure as the second result. It takes the setup's queries for its own. VERDICT_SAME is for a
 * script that has no statement which rows can make fail. `fault` gets the place of the failure.
 */
bool migration_check(Arena *arena, const Setup *setup, Diff *diff, Error *fault, Error *error);

/* The constraints of the proof, for subjects over one schema. NULL on failure. */
const char *diff_to_smt(Workspace *workspace, const DiffOptions *options, Error *error);

/* Where a proof holds: "every database", or that "with up to 3 rows a table". */
const char *diff_describe_extent(Arena *arena, const Diff *diff);

const char *verdict_name(Verdict verdict);
json_t *diff_to_json(const Diff *diff);
