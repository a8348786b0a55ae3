/* Diffs as data, and a parser for the unified and the context format that reads no file. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { HIGHEST_LINE = 100 * 1000 * 1000 };

typedef struct {
    char mark;         /* ' ', '+' or '-' */
    const char *bytes; /* as the patch has them, without the mark and the line's end */
    const char *text;  /* the same as valid UTF-8 */
    int new_line;      /* 0 for a removed line */
    int tree_line;     /* where changes_locate found it in the tree; 0 if nowhere, or removed */
    bool unended;      /* the last of its file, with no newline after it */
} DiffLine;

typedef LIST(DiffLine) DiffLineList;

typedef struct {
    int old_start; /* the first line; on a side with no lines, the one that would follow */
    int new_start;
    const char *heading; /* what follows the numbers, usually a function; may be "" */
    DiffLineList lines;
} Hunk;

typedef struct {
    const char *old_path; /* NULL for a new file */
    const char *new_path; /* NULL for a deleted file */
    bool renamed;         /* the old file becomes the new one */
    bool copied;          /* likewise, and the old one stays */
    bool binary;          /* it has no hunks, and cannot be laid over a tree */
    LIST(Hunk) hunks;
} FileDiff;

typedef LIST(FileDiff) FileDiffList;

/* The path after the change, or before it for a deleted file. */
const char *file_diff_path(const FileDiff *file);

/*
 * Appends the files of a diff, and passes over the prose around them. Paths are as written, less
 * git's `a/` and `b/`. Fails on a hunk that is cut short or damaged. The text may be in any
 * encoding that extends ASCII; all but the `bytes` of lines comes out as valid UTF-8.
 */
bool diff_parse(Arena *arena, const char *name, const char *text, FileDiffList *files,
                Error *error);

/* As a unified diff, for people and prompts. */
const char *diff_format(Arena *arena, FileDiffList files);
