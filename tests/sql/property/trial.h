/* Queries on random databases: what the evaluator allows against what an engine does. */
#pragma once

#include "engine/drivers/engine.h"
#include "support/server.h"

typedef struct {
    int queries;
    int modelled;
    int accepted;   /* of those, the engine ran */
    int with_rows;  /* of those, some database gave a row */
    int compared;   /* results */
    int undecided;  /* results that the evaluator is unsure of, or that are too open */
    int failed;     /* of those compared, errors that were expected */
    int unloadable; /* valid databases that the engine refused */
} Tally;

typedef struct {
    const char *sql;    /* the query, and any view that it reads */
    const char *report; /* for people: the schema, a small database, the query and both results */
} Mismatch;

typedef struct {
    Arena *arena; /* for the disagreements */
    Engine *engine;
    Tally tally;
    LIST(Mismatch) disagreements;
} Findings;

/* Tries the queries on so many random databases, and adds to the findings. */
void trial_run(Findings *findings, const char *schema, TextList queries, int databases,
               uint64_t seed);

/* The rows in JSON, on one line. */
const char *show_rows(Arena *arena, const Result *result);

/* Runs statements that each end with a semicolon and a line break. */
bool run_script(Engine *engine, const char *script, Error *error);

/*
 * Starts the server that `kind` names, if it needs one: "sqlite", a kind of test server, or
 * "postgres en-US" for a database with a linguistic collation. SQLATTEST_ENGINE takes its place.
 */
Engine *trial_open_engine(const char *kind, TestServer **server);
