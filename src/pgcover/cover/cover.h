/* Writes tests that execute the lines of changes to PostgreSQL. See src/pgcover/README.md. */
#pragma once

#include "pgcover/llm_rounds/task.h"
#include "pgcover/report/report.h"

typedef enum { INPUT_COMMITS, INPUT_PATCH, INPUT_DATASET, INPUT_LINES } CoverInput;

typedef struct {
    const char *source;
    CoverInput input_kind;
    const char *input;
    const char *configure; /* see BuildRequest */
    int limit;             /* of changes; 0 for all */
    int group_window;

    const char *folder;
    const char *corpus; /* NULL for the tree's own tests */
    const char *base;   /* the tree without the changes; may be NULL */
    double budget;      /* seconds of search; negative for a little for each missed line */
    int max_statements;
    bool sql_only; /* no test with settings, several sessions or a script */
    bool model_only;
    RoundSettings rounds;
    uint64_t seed;

    const atomic_bool *cancelled;
    void (*announce)(const char *step); /* may be NULL */
} CoverRequest;

typedef struct CoverJob CoverJob;

/* Reads the changes, builds the tree, and finds and classes the targets. NULL on failure. */
CoverJob *cover_open(const CoverRequest *request, Error *error);
void cover_close(CoverJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CoverJob, cover_close)

/* The changes with their C context, and no outcomes yet. It lives as long as the job. */
const CoverReport *cover_explain(CoverJob *job);

/* Finds cases and writes the folder, going on from what a run left there. NULL on failure. */
const CoverReport *cover_run(CoverJob *job, Error *error);

/* Measures a person's own script, and writes nothing. `transcript` gets what psql printed. */
const CoverReport *cover_try(CoverJob *job, const Source *script, const char **transcript,
                             Error *error);
