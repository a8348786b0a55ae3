/* Cuts out of a corpus the SQL that does what one of its statements did. */
#pragma once

#include "mine/survey.h"

typedef struct {
    TextList statements; /* none if nothing came near enough */
    Trial trial;         /* an exact one */
    const char *source;  /* the file and line */
    int lead;            /* which one it came from */
} Excerpt;

/*
 * Tries the leads with ever more of what came before them, until one comes as near to the goal from
 * an empty database as it did in its suite. The lab is left with the settings that it needs.
 */
Excerpt excerpt_for(Arena *arena, Lab *lab, const Survey *survey, int goal, LeadList leads);

/* The statement with just what it seems to need, untried. */
TextList excerpt_narrowly(Arena *arena, const Survey *survey, int statement);

const char *excerpt_source(Arena *arena, const Survey *survey, int statement);
