/* Users' text files, as they are on disk or as a commit has them. A path is the same in both. */
#pragma once

#include "base/git.h"
#include "base/source.h"

typedef struct {
    Arena *arena;
    const char *encoding; /* as in source.h */
    GitCommit *commit;    /* NULL for the disk */
    GHashTable *memo; /* by a text, what a reader has made of it; views share one. May be NULL. */
} FileView;

PathKind view_kind(const FileView *view, const char *path);

/* NULL on failure. */
const Source *view_read(const FileView *view, const char *path, Error *error);

/*
 * The files under a folder, relative to it, in a fixed order. Links count, since build tools fill
 * folders with them. Hidden names and node_modules do not.
 */
TextList view_walk(const FileView *view, const char *folder);

/* The files that a pattern of the shell names, in that order. A `*` also matches a slash. */
TextList view_glob(const FileView *view, const char *pattern);
