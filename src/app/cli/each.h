/* A command's work for many statements, in as many processes as there are cores. */
#pragma once

#include "app/cli/command.h"
#include "reason/batch/pairs.h"

/* The options as they were typed; each may be NULL. */
typedef struct {
    const char *jobs;
    const char *shard;
} SplitFlags;

/* For work that needs an open connection, whose thread a forked process would lack. */
enum { IN_THIS_PROCESS = -1 };

typedef struct {
    int jobs; /* 0 for one on each core, or IN_THIS_PROCESS */
    Shard shard;
} Split;

static const Split NO_SHARDS = {.shard = {1, 1}};

bool split_read(const SplitFlags *flags, Split *split, Error *error);

static inline bool split_has(const Split *split, int index) {
    return index % split->shard.count == split->shard.index - 1;
}

/* It gets an invocation of its own, with no engine open, and writes to that one's output. */
typedef Status StatementWork(Invocation *invocation, int index, const void *context);

typedef struct {
    Status status;
    const char *output;
    const json_t *error;   /* NULL unless it failed */
    const char *complaint; /* the same for people */
} WorkOutcome;

/* Fills the outcomes at these indexes. False if it is interrupted. */
bool each_run(Invocation *invocation, IntList indexes, int jobs, StatementWork *work,
              const void *context, WorkOutcome *outcomes);

/*
 * The same for each statement of the shard. It shows their outputs under their names, or as
 * `statements` in JSON, and gives the worst status.
 */
Status each_show(Invocation *invocation, NamedStatements statements, const Split *split,
                 StatementWork *work, const void *context);

/* As with diff(1), trouble outranks a finding. */
Status status_worse(Status a, Status b);
