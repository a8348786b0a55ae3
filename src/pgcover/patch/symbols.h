/* The inside of a CodeIndex, for the files that fill it. */
#pragma once

#include "pgcover/patch/index.h"
#include "pgcover/patch/token.h"

typedef LIST(CodeFunction *) FunctionList;

typedef struct {
    const char *name;
    FunctionList definitions;
    const CodeFunction *hidden_in; /* the last function seen to have a variable of this name */
    bool is_constant;
    const char *definition; /* of a macro without arguments, up to the end of its first line */
} CodeSymbol;

/* A name that may turn out to be a function's, once all files are read. */
typedef struct {
    const CodeSymbol *symbol;
    CodeCall call;
} SymbolUse;

struct CodeIndex {
    Arena *arena;
    const char *root;
    GHashTable *symbols; /* name -> CodeSymbol */
    GHashTable *files;   /* path -> FunctionList */
    GArray *uses;        /* of SymbolUse; only while the index is made */
};

/* A file of the tree; "" if it cannot be read. Free with g_free. */
char *index_read(const CodeIndex *index, const char *path);

/* Made if it is new. */
CodeSymbol *symbol_of(CodeIndex *index, CToken token);

/* Records the definitions and uses in a C, yacc or lex file. `file` must outlive the index. */
void scan_source(CodeIndex *index, const char *file, const char *text);

/* Marks the functions that are entry points by their names or by pg_proc.dat. */
void entries_mark(CodeIndex *index);

/* Gives an extension's functions the names that one of its scripts declares them by. */
void entries_read_script(CodeIndex *index, const char *file, const char *text);
