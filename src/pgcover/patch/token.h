/* The tokens of C source, without preprocessing. Any text can be read: nothing is an error. */
#pragma once

#include "base/arena.h"

typedef enum {
    C_END,
    C_NAME, /* keywords too */
    C_NUMBER,
    C_STRING,
    C_CHAR,
    C_MARK,          /* one character of punctuation, or one of -> && || == */
    C_DIRECTIVE,     /* the # that starts one */
    C_DIRECTIVE_END, /* the newline that ends it */
} CTokenKind;

typedef struct {
    CTokenKind kind;
    const char *start;
    int length;
    int line;
} CToken;

/* Start with {text, line}. A copy reads ahead without moving the original. */
typedef struct {
    const char *at;
    int line;
    bool in_directive;
} CLexer;

CToken c_next(CLexer *lexer);
CToken c_peek(CLexer lexer);

bool c_is(CToken token, const char *text);

/* Whether it is one of the words, which are parted by spaces. */
bool c_is_any(CToken token, const char *words);

/* Whether it is one character of punctuation, and among `marks`. */
bool c_is_mark(CToken token, const char *marks);

/* 1 for an opening bracket of any kind, -1 for a closing one, else 0. */
int c_nesting(CToken token);

/* Reads up to one of `marks` that is in no bracket opened on the way, and returns it or the end. */
CToken c_skip_to(CLexer *lexer, const char *marks);

/* The tokens from the lexer's place up to `end`, on one line, less comments and directives. */
const char *c_text(Arena *arena, CLexer lexer, const char *end);

/* Appends what a string or a character stands for. `literal` has its quotes. */
void c_append_unquoted(GString *value, const char *literal, size_t length);
