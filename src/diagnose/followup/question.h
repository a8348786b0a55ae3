/* What a learner's question asks, by set phrases of English and Chinese. */
#pragma once

#include "base/arena.h"

/* A question may ask several things. */
enum {
    ASKS_WHY = 1 << 0,   /* what is wrong, or whether anything is */
    ASKS_FIX = 1 << 1,   /* what to change */
    ASKS_EMPTY = 1 << 2, /* why there are no rows */
    ASKS_ROWS = 1 << 3,  /* why rows are missing, there, or repeated */
    ASKS_STEPS = 1 << 4, /* how the query comes to its result */
    ASKS_CAUSE = 1 << 5, /* a "why" or a surprise of any kind, which says little by itself */
};

/* Stands in a question for a value that was found in the rows, whose words then ask nothing. */
#define QUESTION_VALUE " § "

/*
 * On one line, with plain letters and signs for their wide forms and a space between Chinese and
 * English. It is cut if it is very long.
 */
const char *question_tidy(Arena *arena, const char *message);

/* The functions below take such a text. */

unsigned question_asks(const char *text);

/* What it wants defined, as "LEFT JOIN" in "What is a LEFT JOIN?"; or else the text's own parts. */
TextList question_terms(Arena *arena, const char *text);

/* What stands in quotes of any kind. */
TextList question_quotes(Arena *arena, const char *text);

/* The runs of words that are left without those of any question about SQL, and without `known`. */
TextList question_rest(Arena *arena, const char *text, TextList known);

/* Those of the rest that seem to name a row. */
TextList question_names(Arena *arena, const char *text, TextList known);

/* Its words such as NULL and JOIN. */
TextList question_sql_words(Arena *arena, const char *text);
