/* The commit data set's metrics, from the counts of lines. */
#pragma once

#include "pgcover/patch/change.h"
#include "pgcover/score/submission.h"

typedef struct {
    bool has_data; /* the file was compiled with counters */
    bool executable;
    int64_t count;
} LineCount;

typedef LineCount (*LineCounter)(void *context, const char *file, int line);

typedef struct {
    const Target *target;
    int line; /* whose count was read; 0 if the file has no data */
    LineCount count;
    const char *match_type;
} ScoredLine;

typedef struct {
    int meaningful_added;
    int matched;
    int not_found;
    int executable;
    int covered;
    int matched_without_control;
    int covered_without_control;
} ScoreCounts;

typedef struct {
    const Change *change;
    ScoreCounts counts;
    LIST(ScoredLine) lines;
} ScoredChange;

typedef struct {
    ScoreCounts total;
    int sql_cases;
    int sql_statements;
    LIST(ScoredChange) changes;
} Score;

/* Lines are looked for as the data set's evaluator does, so the changes need not be located. */
Score score_compute(Arena *arena, ChangeList changes, Tree *tree, const Submission *submission,
                    LineCounter counter, void *context);

/* PrecNF: the share of the targets in files with coverage data that were executed. */
double score_precision_found(ScoreCounts counts);

/* Whether PrecNF, to the four places that are reported, is at least so much. */
bool score_reaches(const Score *score, double least);

/* Lower is better; infinite if nothing was covered. */
double score_efficiency(const Score *score);

/* A flag for json_dumps, so that a ratio prints as it was rounded. */
#define SCORE_JSON_DIGITS JSON_REAL_PRECISION(10)

/* {"summary", "results"}, the second an object by commit. A new reference. */
json_t *score_to_json(const Score *score);
