/* A small suite of databases for one query, each with its expected result. */
#pragma once

#include "reason/workspace/workspace.h"

typedef struct {
    int rows; /* the bound for "impossible"; 0 for three, and more where the query needs it */
} GenOptions;

typedef struct {
    Example example;
    TextList covers;
    Result expected; /* never an open one; in order if the query sorts */
} Case;

/* Slightly wrong versions of the query. Each is counted once. */
typedef struct {
    int total;
    int killed;
    int equivalent;    /* up to the bound, wherever the results are not open */
    TextList survived; /* descriptions of the rest */
} MutationScore;

typedef struct {
    LIST(Case) cases;
    TextList impossible;
    TextList undecided;
    int bound;
    MutationScore mutants;
    const char *replayed_on; /* the engine's version; NULL if only the evaluator ran */
    TextList warnings;
} Suite;

/*
 * The workspace has one subject. Without a plan, the results are the engine's, and the workspace
 * `is_observed`. The suite lives in the workspace's arena. If the workspace has a stage, a
 * database is used only if the engine agrees on it; set workspace->subjects[0].stage to NULL to
 * skip that.
 */
bool gen_run(Workspace *workspace, const GenOptions *options, Suite *suite, Error *error);

/* The version of the JSON below, which is also how suites are stored. */
enum { SUITE_FORMAT = 2 };

/* `format`, `oracle`, `dialect`, and the texts `schema` and `query`: all that a rerun needs besides
 * cases. */
json_t *suite_head_to_json(const Workspace *workspace);

/* `covers`, `inserts`, `parameters` if there are any, `tables` and `expected`. */
json_t *case_to_json(const Case *test);

/* The fields that follow `cases`. */
json_t *suite_tail_to_json(const Suite *suite);

/* The head, `cases` and the tail, as one object. */
json_t *suite_to_json(const Workspace *workspace, const Suite *suite);
