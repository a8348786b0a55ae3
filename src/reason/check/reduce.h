/* Shrinking a fault's query and schema. The evaluator says anew what each try must give. */
#pragma once

#include "reason/check/defect.h"

typedef struct {
    Arena *arena; /* holds the repro; NULL if there is none */
    Repro repro;
} Reduction;

void reduction_clear(Reduction *reduction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reduction, reduction_clear)

/* The smallest found by the deadline, with the design's indexes as part of its schema. */
Reduction reduce(Runner *runner, const Repro *repro, Deadline deadline);
