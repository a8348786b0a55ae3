/*
 * Asking a model for cases, round by round. It knows nothing of clusters: the caller measures each
 * case, and shrinks and keeps what is good. app/cli/cover/round_options.h makes the settings.
 */
#pragma once

#include "llm/model.h"
#include "pgcover/llm_rounds/task.h"

/* What running a case showed. */
typedef struct {
    TextList errors; /* the server's, each with its statement if that is known */
    IntList reached; /* indexes into the change's targets */
    MissList nearer; /* targets to which it got nearer than any case before; may be empty */
    bool differs;    /* it does something else without the change */
} RoundTrial;

typedef struct {
    int round;          /* the first is 0 */
    int replies;        /* from the model or the cache */
    int cached_replies; /* which cost nothing */
    int unanswered;     /* questions that failed, or that the cap or an earlier failure stopped */
    int cases;
    int refused;
    int useful; /* cases that reached a missed target, or were the first to differ */
    int reached;
    int still_missed;
    ModelUsage usage;    /* what this run paid */
    const char *problem; /* why the first question went unanswered; else NULL */
} RoundReport;

typedef LIST(RoundReport) RoundReportList;

typedef struct {
    Tree *tree;                 /* with the changes applied */
    const char *server_version; /* such as "13.23" */
    Deadline deadline;
    void *context;

    /* Runs a screened case for the task at this index. `trial` starts zeroed, and what it points to
     * must be in `arena` or outlive the rounds. Failure is for a broken harness, not for bad SQL.
     */
    bool (*measure)(void *context, Arena *arena, int task, const char *sql, RoundTrial *trial,
                    Error *error);

    /* Both may be NULL. The second is the time for a snapshot and its score. */
    void (*asking)(void *context, int round, int task);
    bool (*round_ended)(void *context, const RoundReport *report, Error *error);
} RoundHost;

/*
 * Ends early when nothing is wanted or the deadline passes. A failed call is no failure here: it
 * shows in the reports. It fails if the examples cannot be read, a model cannot be opened, or a
 * callback fails. The tasks are not changed. Replies are cached by change, round and settings, and
 * not by what is still missed, so a resumed run replays them whatever it has kept.
 */
bool rounds_run(Arena *arena, const RoundSettings *settings, RoundTaskList tasks,
                const RoundHost *host, RoundReportList *reports, Error *error);
