/* The statements of a C file as libclang parses them, kept small so that its syntax tree can go. */
#pragma once

#include "base/error.h"
#include "pgcover/patch/token.h"

typedef enum {
    NODE_PLAIN, /* an expression, a declaration, or a macro with no statement of the file */
    NODE_JUMP,  /* return, break, continue or goto */
    NODE_BLOCK,
    NODE_IF,     /* its children are the arms */
    NODE_SWITCH, /* its child is the body, as for the next two */
    NODE_LOOP,
    NODE_DO,
    NODE_CASE, /* or default; as with a label, its statement is the next in the block */
    NODE_LABEL,
} NodeKind;

typedef struct CNode CNode;
struct CNode {
    NodeKind kind;
    CLexer start; /* at its first token, or at the macro that makes it */
    int last_line;
    LIST(CNode) children;
};

typedef struct {
    CNode bodies;    /* a block of the functions' bodies */
    IntList skipped; /* the first and last line of each region that an #if leaves out */
} COutline;

typedef struct Clang Clang;

/* Loads $SQLATTEST_LIBCLANG, or else the newest libclang installed. NULL if there is none. */
Clang *clang_load(Error *error);
void clang_unload(Clang *clang);

/* `text` is the file's at `path`, and must outlive the outline. Empty if it cannot be parsed. */
COutline outline_parse(Arena *arena, const Clang *clang, const char *path, const char *text,
                       TextList flags);
