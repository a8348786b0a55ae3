/* What optimisers react to, though it cannot change a result: indexes, statistics, settings. */
#pragma once

#include "base/random.h"
#include "reason/check/checked_query.h"

/* All zeroes is the schema as it was written. */
typedef struct {
    bool bare;        /* without the schema's own indexes */
    TextList indexes; /* statements that create more; the engine may refuse them */
    bool analyzes;    /* gathers statistics after each load */
    TextList planner; /* statements that change the settings of its planner */
} PhysicalDesign;

/* The designs of a series, from 0, take each kind of variation in turn. */
PhysicalDesign design_draw(const CheckedQuery *checked, Arena *arena, Random *random, int turn);

/* The statements that follow the schema's. */
TextList design_changes(const PhysicalDesign *design, const CheckedQuery *checked, Arena *arena);

/* The statements that follow the rows. */
TextList design_analysis(const PhysicalDesign *design, const CheckedQuery *checked, Arena *arena);
