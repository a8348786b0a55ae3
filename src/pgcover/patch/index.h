/*
 * The functions of a PostgreSQL tree and who calls them, found by their tokens alone: no compiler,
 * no build. Both arms of an #if count. All results live as long as the index.
 */
#pragma once

#include "base/arena.h"

typedef struct CodeFunction CodeFunction;

typedef struct {
    const CodeFunction *caller;
    int line;        /* in the caller's file */
    bool by_pointer; /* the name is used but not called there */
} CodeCall;

typedef LIST(CodeCall) CallList;

typedef enum {
    ENTRY_NONE,
    ENTRY_BUILTIN,   /* in pg_proc.dat */
    ENTRY_EXTENSION, /* has PG_FUNCTION_INFO_V1, or is run when its module is loaded */
    ENTRY_UTILITY,   /* dispatches utility statements */
    ENTRY_PARSER,
    ENTRY_REWRITER,
    ENTRY_PLANNER,
    ENTRY_EXECUTOR,
    ENTRY_PROCESS, /* the main function of a server process: no statement leads here directly */
} EntryKind;

/* Also a macro, a table at file level or a grammar's rules: whatever can name a function. */
struct CodeFunction {
    const char *name;
    const char *file;
    int first_line; /* where its declaration starts */
    int last_line;
    enum { CODE_FUNCTION, CODE_MACRO, CODE_TABLE } kind;
    bool is_static;
    EntryKind entry;
    TextList sql_names; /* of a builtin or an extension's function */
    CallList callers;   /* by file and line */
};

typedef struct CodeIndex CodeIndex;

/* Reads the server's sources: src/backend, include, common, port, pl, timezone and contrib. */
CodeIndex *code_index_new(Arena *parent, const char *root);

/* What holds a line; NULL if nothing does. */
const CodeFunction *code_function_at(const CodeIndex *index, const char *file, int line);

/* What `name` means in `file`, which may be NULL. NULL if the tree does not define it. */
const CodeFunction *code_function_named(const CodeIndex *index, const char *name, const char *file);

/* Whether the tree has an enum constant or a macro without arguments of this name. */
bool code_is_constant(const CodeIndex *index, const char *name);

/* The number that such a macro stands for, if it is a product or a sum, read from the left. */
bool code_constant_value(const CodeIndex *index, const char *name, int64_t *value);

/* From a direct caller up to an entry point, the last caller. Empty if the function is one. */
typedef struct {
    CallList calls;
    const CodeFunction *entry;
} Chain;

typedef LIST(Chain) ChainList;

/* The shortest chains to at most `most` different entry points, those that SQL reaches first. */
ChainList code_chains(Arena *arena, const CodeFunction *function, int most);

/* "SQL function", "utility statement", "planner"... */
const char *entry_kind_name(EntryKind kind);
