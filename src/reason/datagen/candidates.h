/* From the constants that a family of columns meets to the values worth trying in it. */
#pragma once

#include "reason/datagen/domains.h"

typedef struct {
    Value value;
    CompareOp op;    /* how the column is compared with it, as in `column op value` */
    bool is_pattern; /* of a LIKE or a GLOB */
    bool is_loose;   /* of SQL that has no plan, so nothing is known of its use */
} Seed;

typedef LIST(Seed) SeedList;

void family_grow_candidates(Arena *arena, const Dialect *dialect, Family *family, SeedList seeds);

/* Adds the extremes of its columns' types, which most jobs never need. */
void family_grow_extremes(Arena *arena, const Dialect *dialect, Family *family, ValueList edges);
