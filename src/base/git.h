/* The files of a commit, read from git's store. Nothing in the repository is changed. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct GitCommit GitCommit;

/*
 * Starts git in the repository that holds the folder, and returns while that gets ready. It dies
 * with `arena`. NULL on failure.
 */
GitCommit *git_start(Arena *arena, const char *folder, Error *error);

/* Says which commit is meant. Call it once, before those below. A new HEAD has no files. */
bool git_choose(GitCommit *commit, const char *revision, Error *error);

typedef enum { PATH_MISSING, PATH_FILE, PATH_FOLDER } PathKind;

typedef struct {
    PathKind kind;
    const char *bytes; /* of a file; a zero follows them */
    size_t size;
    TextList names;   /* in a folder, sorted */
    TextList folders; /* those of them that may be folders */
} GitObject;

/* What the commit has at a path of the working tree. Links are followed within the commit. */
GitObject git_read(GitCommit *commit, const char *path);

/* False if git has stopped answering, so that paths only seemed to be missing. */
bool git_check(const GitCommit *commit, Error *error);

/* Copies one of its folders to the disk, without the names that start with a dot. */
bool git_extract(GitCommit *commit, const char *folder, const char *target, Error *error);

/* The top of the working tree that the folder is in; or NULL. */
const char *git_top(Arena *arena, const char *folder);
