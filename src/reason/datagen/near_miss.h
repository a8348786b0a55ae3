/* Texts that tell a pattern from those that it is easily mistaken for. */
#pragma once

#include "reason/solver/pattern.h"

typedef struct {
    const char *glob;   /* takes such texts, and minds their case */
    const char *sample; /* the shortest of them */
    const char *words;  /* how they differ, such as "in another case" */
} PatternMiss;

typedef LIST(PatternMiss) PatternMissList;

/* Each differs from the pattern's own texts in one way. The pattern may take it, or not. */
PatternMissList near_misses_of(Arena *arena, Pattern pattern);
