/* Keeps a copy of a source tree up to date, touching only what changed, so make does little. */
#pragma once

#include "base/error.h"
#include "pgcover/patch/tree.h"

typedef struct {
    const char *source; /* only read */
    Overlay overlay;    /* stands in for files of the source */
    const char *copy;
    const char *manifest; /* a file that remembers what was copied */
    const char *stale;    /* a file that is removed before the copy first changes */
} Mirror;

/* The files of a source tree, less what a build has left there. */
TextList source_files(Arena *arena, const char *root);

/* Copies those. */
bool mirror_update(const Mirror *mirror, Error *error);
