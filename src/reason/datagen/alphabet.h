/* The values that each column ranges over in a scope. */
#pragma once

#include "reason/datagen/enumerate.h"

/* A cell is a code: an index into its column's `values`. */
typedef struct {
    ValueList values;
    int first_anonymous; /* codes from here on are texts that may be renamed, in the same order
                            everywhere */
} Alphabet;

/* By slot and column. NULL if the scope is too large. */
Alphabet **alphabets_of(Arena *arena, const Schema *schema, const Query *query,
                        const EnumerationScope *scope, Error *error);
