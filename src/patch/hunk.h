/* The hunks of a diff, in either format. Private to the diff parser. */
#pragma once

#include "patch/diff.h"

typedef struct {
    Arena *arena;
    const Source *source;
    TextList lines;
    int at; /* the index of the next line */
    Error *error;
} DiffReader;

/* The line so many after the next; "" past the end. */
const char *reader_peek(const DiffReader *reader, int ahead);

/* Blames the next line, and returns false. */
bool reader_fail(const DiffReader *reader, const char *message);

bool hunk_starts(const DiffReader *reader);

/* Reads the hunk that starts at the next line. */
bool hunk_read(DiffReader *reader, Hunk *hunk);
