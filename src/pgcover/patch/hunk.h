/* The hunks of a diff, in either format. Private to the diff parser. */
#pragma once

#include "pgcover/patch/diff.h"

typedef struct {
    Arena *arena;
    const char *name;
    TextList lines;
    int at; /* the index of the next line */
    Error *error;
} DiffReader;

/* The line so many after the next; "" past the end. */
const char *reader_peek(const DiffReader *reader, int ahead);

bool reader_at_end(const DiffReader *reader);

/* These blame the next line, and return false. The second hints that the patch is damaged. */
bool reader_refuse(const DiffReader *reader, const char *message, const char *hint);
bool reader_fail(const DiffReader *reader, const char *message);

bool hunk_starts(const DiffReader *reader);

/* Reads the hunk that starts at the next line, or fails if that only starts with @@. */
bool hunk_read(DiffReader *reader, Hunk *hunk);
