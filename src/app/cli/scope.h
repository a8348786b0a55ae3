/* The options of bounded-exhaustive generation. */
#pragma once

#include "app/cli/command.h"
#include "reason/datagen/enumerate.h"

typedef struct {
    gboolean all;
    const char *rows;
    const char *ints;
    const char *texts;
} ScopeOptions;

/* These options, followed by `own`, which may be NULL. */
const GOptionEntry *scope_entries(Arena *arena, ScopeOptions *options, const GOptionEntry *own);

/* Without --all, only `most_rows` means anything, and it is 0 if it was not given. */
bool scope_read(const ScopeOptions *options, EnumerationScope *scope, Error *error);
