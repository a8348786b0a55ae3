/* Writes tests that execute the lines of changes to PostgreSQL. src/cover/README.md has the method.
 */
#pragma once

#include "base/deadline.h"
#include "prompt/task.h"
#include "report/report.h"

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

typedef struct Campaign Campaign;

/* Reads the changes, builds the tree, and finds and classes the targets. NULL on failure. */
Campaign *campaign_open(const CoverRequest *request, Error *error);
void campaign_close(Campaign *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_close)

/* The changes with their C context, and no outcomes yet. It lives as long as the campaign. */
const CoverReport *campaign_explain(Campaign *campaign);

/* Finds cases and writes the folder, going on from what an earlier run left there. NULL on failure.
 */
const CoverReport *campaign_run(Campaign *campaign, Error *error);

/* Measures a person's own script, and writes nothing. `transcript` gets what psql printed. */
const CoverReport *campaign_try(Campaign *campaign, const Source *script, const char **transcript,
                                Error *error);
