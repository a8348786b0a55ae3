/* What optimisers react to, though it cannot change a result: indexes and statistics. */
#pragma once

#include "base/random.h"
#include "check/specimen.h"

/* All zeroes is the schema as it was written. */
typedef struct {
    bool bare;        /* without the schema's own indexes */
    TextList indexes; /* statements that create more; the engine may refuse them */
    bool analyzes;    /* gathers statistics after each load */
} Scene;

/* The scenes of a series, from 0, take each kind of variation in turn. */
Scene scene_draw(const Specimen *specimen, Arena *arena, Random *random, int turn);

/* The statements that follow the schema's. */
TextList scene_changes(const Scene *scene, const Specimen *specimen, Arena *arena);

/* The statements that follow the rows. */
TextList scene_analysis(const Scene *scene, const Specimen *specimen, Arena *arena);
