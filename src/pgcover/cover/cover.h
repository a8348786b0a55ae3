/* Writes tests that fail without changes to PostgreSQL, and execute their lines. See
 * src/pgcover/README.md. */
#pragma once

#include "pgcover/corpus/profile.h"
#include "pgcover/llm_rounds/task.h"
#include "pgcover/report/report.h"

typedef enum { INPUT_COMMITS, INPUT_PATCH, INPUT_DATASET, INPUT_LINES } CoverInput;

typedef struct {
    const char *source;
    const char *extension; /* a folder for PGXS, which the changes are to; may be NULL */
    CoverInput input_kind;
    TextList inputs;
    const char *configure; /* see BuildRequest */
    int limit;             /* of changes; 0 for all */
    int group_window;

    const char *folder;
    const char *corpus; /* NULL for the tree's own tests */
    const char *base;   /* a tree without the changes; NULL to undo each */
    bool refactoring;   /* all changes are meant to keep the behaviour, whatever they say */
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
CoverJob *cover_open(Arena *arena, const CoverRequest *request, Error *error);
void cover_close(CoverJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CoverJob, cover_close)

/* The changes with their C context, and no outcomes yet. It lives as long as the job. */
const CoverReport *cover_explain(CoverJob *job);

/* A job can do one of the following. Each is NULL on failure. */

/* Finds cases and writes the folder, going on from what a run left there. */
const CoverReport *cover_run(CoverJob *job, Error *error);

/* Adds a person's own script to the folder's cases, and writes it anew, with no search. */
const CoverReport *cover_keep(CoverJob *job, const Source *script, Error *error);

/* Measures such a script, with and without each change. `transcript` gets what psql printed. */
const CoverReport *cover_try(CoverJob *job, const Source *script, const char **transcript,
                             Error *error);

/* Only learns which targets the existing tests execute.  */
const CoverReport *cover_survey(CoverJob *job, ProfileDepth depth, Error *error);
