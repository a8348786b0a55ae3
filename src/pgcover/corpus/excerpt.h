/* Cuts out of a corpus the SQL that does what one of its statements did. */
#pragma once

#include "pgcover/corpus/profile.h"

typedef struct {
    TextList statements; /* none if nothing came near enough */
    TrialResult trial;   /* an exact one */
    const char *source;  /* the file and line */
    int match;           /* which one it came from */
} CorpusExcerpt;

/*
 * Tries the matches with ever more of what came before them, until one comes as near to the goal
 * from an empty database as it did in its suite. The runner is left with the settings that it
 * needs.
 */
CorpusExcerpt excerpt_for(Arena *arena, TrialRunner *runner, const CorpusProfile *profile, int goal,
                          CorpusMatchList matches);

/* The statement with just what it seems to need, untried. */
TextList excerpt_narrowly(Arena *arena, const CorpusProfile *profile, int statement);

const char *excerpt_source(Arena *arena, const CorpusProfile *profile, int statement);
