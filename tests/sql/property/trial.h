/* Queries on random databases: what the evaluator allows against what an engine does. */
#pragma once

#include "engine/drivers/engine.h"

typedef struct {
    int queries;
    int modelled;
    int accepted;   /* of those, the engine ran */
    int with_rows;  /* of those, some database gave a row */
    int compared;   /* results */
    int undecided;  /* results that the evaluator is unsure of, or that are too open */
    int unloadable; /* valid databases that the engine refused */
} Tally;

typedef struct {
    const char *sql;    /* the query, and any view that it reads */
    const char *report; /* for people: the schema, a small database, the query and both results */
} Disagreement;

typedef struct {
    Arena *arena; /* for the disagreements */
    Engine *engine;
    Tally tally;
    LIST(Disagreement) disagreements;
} Findings;

/* Tries the queries on so many random databases, and adds to the findings. */
void trial_run(Findings *findings, const char *schema, TextList queries, int databases,
               uint64_t seed);

/* The rows in JSON, on one line. */
const char *show_rows(Arena *arena, const Result *result);

/* Runs statements that each end with a semicolon and a line break. */
bool run_script(Engine *engine, const char *script, Error *error);
