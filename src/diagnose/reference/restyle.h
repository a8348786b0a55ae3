/* An edited query, measured against the user's text and made to look like it. */
#pragma once

#include "sql/syntax/lexer.h"

/* Words are tokens, but a qualified name is one word. */
typedef struct {
    const char *text;
    int removed; /* words of the user's */
    int added;
    int places; /* runs of changed tokens */
} Restyled;

/*
 * The tokens of `sql`, with the user's spelling and layout wherever they are the user's tokens,
 * and with all of the user's comments and no others.
 */
Restyled restyle_edit(Arena *arena, const Dialect *dialect, const Source *original,
                      const char *sql);

/* Sorted hashes of a query's words, without its qualifiers. */
IntList words_of(Arena *arena, const Dialect *dialect, const char *sql);

/* How many words are in one list and not in the other. */
int words_apart(IntList a, IntList b);

/* Whether two texts have the same tokens in the same order. */
bool words_same(Arena *arena, const Dialect *dialect, const char *a, const char *b);

/* New text, with its keywords in the case of the user's. */
const char *restyle_keywords(Arena *arena, const Dialect *dialect, const Source *original,
                             const char *sql);
