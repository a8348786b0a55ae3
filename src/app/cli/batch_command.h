/* `diff` for many pairs: with --batch, or with several answers to one reference. */
#pragma once

#include "app/cli/each.h"
#include "reason/diff/diff.h"

/* The options as they were typed; each text may be NULL. */
typedef struct {
    const char *path;
    SplitFlags split;
} BatchFlags;

/* Whether the command line asks for a batch, if only a batch of one. */
bool batch_is_wanted(const Invocation *invocation, const BatchFlags *flags);

Status batch_diff(Invocation *invocation, const BatchFlags *flags, const DiffOptions *diff);
