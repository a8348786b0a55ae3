/* What the black boxes of a formula say about single texts, in a form that automata can follow. */
#pragma once

#include "reason/solver/encoder.h"
#include "reason/solver/text_step.h"

/* In the order in which a text is made to meet them, if it cannot meet them all. */
typedef enum {
    READING_LIMIT,  /* it is in a column that holds `limit` characters at most */
    READING_MATCH,  /* `value` is above zero if it matches `pattern`, and else zero */
    READING_LENGTH, /* `value` is its length */
    READING_KEY,    /* `value` is the point of its key under `collation`; this only leads guesses */
    READING_PLACE,  /* `value` is its point on the text line */
} ReadingKind;

/* Something that is known of the text which `steps` make of `root`. */
typedef struct {
    ReadingKind kind;
    Term root;
    LIST(TextStep) steps;
    const char *name; /* readings of one name differ only in their roots */
    Term defined;     /* the root and all that is made of it are text */
    Term value;
    Pattern pattern;
    Collation collation;
    int limit;
} TextReading;

typedef LIST(TextReading) TextReadingList;

/* None for a text that no box reads in a known way. */
TextReadingList text_readings_of(Encoder *encoder);
