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

/* What a build leaves in the source is not copied. */
bool mirror_update(const Mirror *mirror, Error *error);
