/* Any script, split into the statements that a client would send. They are not parsed. */
#pragma once

#include "sql/syntax/lexer.h"

/* It lasts until the next is read. */
typedef struct {
    Span span;        /* with the comments around it, and without what ends it */
    TokenList tokens; /* at least one, and then TOKEN_END */
    const char *head; /* the first of them in upper case, each followed by a space */
    Span rows;        /* that follow a COPY */
} SplitStatement;

typedef struct {
    Lexer lexer;
    Arena *lasting;
    Arena *scratch;
    Arena *current;
} Splitter;

void splitter_start(Splitter *splitter, const Dialect *dialect, const Source *source, Error *error);

/* Right after the start: it reads only this part. */
void splitter_restrict(Splitter *splitter, Span part);

void splitter_clear(Splitter *splitter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splitter, splitter_clear)

/* False at the end, and on failure. It passes over a client's commands. */
bool splitter_next(Splitter *splitter, SplitStatement *statement);
