/*
 * What is to be covered: changes, and the lines of each that a test should execute.
 *
 *     changes_from_git / _patch / _dataset / _lines      read them
 *     overlay_plan (pgcover/patch/overlay.h)                     what the tree lacks of them
 *     changes_locate                                     find each target in the patched tree
 *     changes_classify                                   ask the build which lines are code
 *     changes_group                                      put neighbours together
 */
#pragma once

#include "base/deadline.h"
#include "pgcover/patch/diff.h"
#include "pgcover/patch/tree.h"

typedef enum {
    TARGET_NOT_FOUND,      /* no such file or text in the tree */
    TARGET_NOT_COMPILED,   /* in a file that is not built, or under an #if that is false */
    TARGET_NOT_EXECUTABLE, /* compiled, but no counter belongs to the line */
    TARGET_EXECUTABLE,
} TargetClass;

typedef enum {
    MATCH_NONE,
    MATCH_EXACT, /* the text is at the given line, spacing aside */
    MATCH_MOVED, /* the text is at another line, chosen by its neighbours */
    MATCH_LINE,  /* only a number was given */
} TargetMatch;

typedef struct {
    const char *file; /* relative to the tree */
    int line;         /* in the tree; 0 until located, and if not found */
    int given_line;   /* as the input has it */
    const char *code; /* as the input has it, trimmed; for a list of lines, the tree's */
    TargetMatch match;
    TargetClass class;
} Target;

/* Targets of one file that lie near each other. */
typedef struct {
    const char *file;
    int first_line;
    int last_line;
    IntList targets; /* indexes into the change's, by rising line */
} TargetGroup;

typedef enum { FROM_GIT, FROM_PATCH, FROM_DATASET, FROM_LINES } ChangeOrigin;

typedef struct {
    const char *id;       /* unique; [a-z0-9_], at most 48: the name of its test */
    const char *given_id; /* the commit's hash, or the input's id as text */
    bool id_is_number;    /* the data set wrote it as a JSON integer */
    ChangeOrigin origin;
    bool in_history;      /* a commit that the tree's HEAD descends from */
    const char *subject;  /* may be "" */
    const char *message;  /* what follows the subject; may be "" */
    FileDiffList files;   /* for a list of lines, empty unless there is a base */
    int meaningful_added; /* see line_is_meaningful */
    LIST(Target) targets; /* in the input's order; once for each file and given line */
    LIST(TargetGroup) groups;

    const char *reference_tests; /* the data set's `generated_sql_tests`, or NULL */
} Change;

typedef LIST(Change) ChangeList;

/* Readers. Each appends to `changes`, and fails if the input holds none. */

/*
 * One change a commit, oldest first, merges left out. `revisions` is a commit or a range (A..B).
 * The targets of this reader and the next are the added lines of C, yacc and lex files, less empty
 * lines, comments, preprocessor lines and lone braces.
 */
bool changes_from_git(Arena *arena, const char *folder, const char *revisions,
                      const atomic_bool *cancelled, ChangeList *changes, Error *error);

/*
 * A diff, a mail or a mailbox, perhaps gzipped, or a folder of them; "-" is standard input. The
 * tree decides the -p level.
 */
bool changes_from_patch(Arena *arena, const char *path, Tree *tree, ChangeList *changes,
                        Error *error);

/* The commit data set's JSON. The targets are exactly those that its evaluator takes. */
bool changes_from_dataset(Arena *arena, const char *path, ChangeList *changes, Error *error);

/* Rows of `id`, `file` and `line`, with or without that header; one change for each id. */
bool changes_from_lines(Arena *arena, const char *path, ChangeList *changes, Error *error);

/* Gives each list of lines the diff of its files, from another tree to this one. */
bool changes_diff_against(Arena *arena, ChangeList changes, Tree *tree, const char *base,
                          Error *error);

/* Makes their paths those of a tree that has theirs in this folder. */
void changes_move_into(Arena *arena, ChangeList changes, const char *folder);

/*
 * Sets each target's line and match, and each diff line's tree_line. The class becomes
 * TARGET_NOT_FOUND or, until changes_classify, TARGET_NOT_EXECUTABLE.
 */
void changes_locate(Arena *arena, ChangeList changes, Tree *tree);

/*
 * What the build knows of a line: TARGET_EXECUTABLE if it has a counter, TARGET_NOT_COMPILED if
 * its file has no notes, else TARGET_NOT_EXECUTABLE. (context_of_change tells false #ifs apart.)
 */
typedef TargetClass (*LineProbe)(void *context, const char *file, int line);

/* Asks about each target that was found. */
void changes_classify(ChangeList changes, LineProbe probe, void *context);

/* Groups the targets that were found: a gap of over `window` lines starts a new group. */
void changes_group(Arena *arena, ChangeList changes, int window);

/* Whether its diff adds this line of the tree. */
bool change_adds_line(const Change *change, const char *path, int line);

/* Its subject, or else the id that it was given. */
const char *change_title(const Change *change);

/* The id as the input had it, an integer or a string. A new reference. */
json_t *change_given_id(const Change *change);

/* "executable", "not_executable", "not_compiled", "not_found" */
const char *target_class_name(TargetClass class);

/* "exact", "moved", "line", "none" */
const char *target_match_name(TargetMatch match);
