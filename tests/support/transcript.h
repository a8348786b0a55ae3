/*
 * Tests that are files of commands, each followed by the indented lines that it should give. With
 * SQLATTEST_REWRITE set, the files are brought up to date instead.
 */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *word; /* up to the first space */
    const char *rest; /* after it */
} TranscriptLine;

typedef struct {
    const char *name;
    void *(*start)(Arena *arena, GString *out); /* gives the state for one file */
    /* Gets each line that is not indented, and appends to `out` what should follow it. */
    void (*follow)(void *state, TranscriptLine line);
} TranscriptPlayer;

/* A test program's whole `main`: a test for each file of cases/, beside its source. */
int transcript_main(int argc, char **argv, const TranscriptPlayer *player);

/* With a line break for each `\n`. */
const char *transcript_unfold(Arena *arena, const char *text);

/* The reverse. */
const char *transcript_fold(Arena *arena, const char *text);
