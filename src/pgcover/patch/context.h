/* What stands between a statement and a line of C: its function, its guards and its callers. */
#pragma once

#include "pgcover/patch/change.h"
#include "pgcover/patch/index.h"

typedef enum {
    GUARD_IF,   /* the line is in one arm */
    GUARD_CASE, /* under labels of a switch */
    GUARD_LOOP, /* in a loop's body, or a macro like foreach */
    GUARD_EXIT, /* an earlier `if` leaves by return, break, continue, goto or an error */
} GuardKind;

typedef struct {
    GuardKind kind;
    int line; /* the condition's first line; for a case, that of the switch */
    int last_line;
    const char *text; /* the condition, on one line; for a case, what is switched on */
    bool holds;       /* what the condition must be for the line to run; true for a case */
    TextList labels;  /* of a case: any of these values, or "default" */
} CodeGuard;

typedef LIST(CodeGuard) GuardList;

typedef enum {
    CLUE_NUMBER,   /* as written, less any suffix */
    CLUE_STRING,   /* its value, with escapes resolved */
    CLUE_CHAR,     /* likewise */
    CLUE_MESSAGE,  /* the format of an errmsg, errdetail, errhint or elog */
    CLUE_CONSTANT, /* an enum constant or a macro without arguments, such as RELKIND_VIEW */
    CLUE_NODE,     /* a node type: X of T_X, IsA(_, X), castNode(X, _) or makeNode(X) */
    CLUE_CALL,     /* a function or a macro with arguments */
    CLUE_NAME,     /* a variable or a field */
} ClueKind;

typedef struct {
    ClueKind kind;
    const char *text;
    int line;
} Clue;

typedef LIST(Clue) ClueList;

typedef struct {
    const CodeFunction *function; /* NULL outside any */
    GuardList guards;             /* in the order in which they are passed: outermost first */
    ClueList clues;               /* of its own statement, then its guards from the nearest out */
    bool inactive;                /* under an #if that is false in this build */
    bool unbuilt;                 /* the build made no object of its file */
} TargetContext;

typedef struct {
    const CodeFunction *function;
    const char *comment; /* the one above it, as plain text; may be "" */
    ChainList chains;
} FunctionContext;

typedef struct {
    const char *module;              /* such as "planner" */
    const char *file_comment;        /* less the copyright and identification; may be "" */
    LIST(FunctionContext) functions; /* those that hold its targets, by line */
} GroupContext;

typedef struct {
    TargetContext *targets; /* one for each of the change's, zeroed if it was not found */
    GroupContext *groups;   /* one for each of the change's */
    TextList features;      /* see pgcover/patch/topics.h */
} ChangeContext;

typedef struct CodeAnalyzer CodeAnalyzer;

/*
 * `root` is a configured and built tree, with the changes applied. This indexes it, in about a
 * second, and never fails: without libclang there are no guards, and clues of the line alone.
 */
CodeAnalyzer *analyzer_new(Arena *parent, const char *root);

/* NULL, or a sentence for the user on why there are no guards and what to install. */
const char *analyzer_warning(const CodeAnalyzer *analyzer);

const CodeIndex *analyzer_index(const CodeAnalyzer *analyzer);

/*
 * For any line, such as a call on the way to a target. The first question about a file parses it,
 * in about a fifth of a second; later ones are cheap. Results live as long as both arguments.
 */
TargetContext context_of_line(Arena *arena, CodeAnalyzer *analyzer, const char *file, int line);

/*
 * CodeCall it after changes_group. Targets that are inactive or unbuilt, and not known to be
 * executable, become TARGET_NOT_COMPILED.
 */
ChangeContext context_of_change(Arena *arena, CodeAnalyzer *analyzer, Change *change);

/* "x > 0 is true", "kind is A or B", "the loop foreach(l, list) runs" */
const char *guard_describe(Arena *arena, const CodeGuard *guard);

/* "f <- g (file.c:12) <- h (file.c:80), the SQL function h()" */
const char *chain_describe(Arena *arena, const CodeFunction *function, const Chain *chain);

/* The JSON form of --explain, for one change. A new reference. */
json_t *context_to_json(const Change *change, const ChangeContext *context);

/* The JSON forms of its parts, which report.json shares. New references. */
json_t *guard_to_json(const CodeGuard *guard);
json_t *target_to_json(const Target *target, const TargetContext *context); /* which may be NULL */
json_t *change_to_json(const Change *change,
                       const ChangeContext *context); /* no targets; likewise */
