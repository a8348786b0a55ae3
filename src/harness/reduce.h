/* Drops parts of a list while something still holds of it. */
#pragma once

#include "base/arena.h"
#include "base/deadline.h"

typedef struct {
    bool (*holds)(void *context, TextList parts);
    void *context;
    Deadline deadline; /* nothing is tried after it */
} Property;

/* In these, the property holds of `parts`, and of the result, which is the last list that held. */

/* The shortest beginning, of one part or more, by halving. */
TextList reduce_to_prefix(TextList parts, const Property *property);

/* Drops runs of parts, the longest first and from the end. It may drop all. */
TextList reduce_parts(Arena *arena, TextList parts, const Property *property);
