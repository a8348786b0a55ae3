/* A test in parts that can be dropped. */
#pragma once

#include "harness/script.h"
#include "harness/spec.h"
#include "harness/venue.h"

/* From the simplest kind of test to the least simple. */
typedef enum { DRAFT_SPEC, DRAFT_SCENARIO, DRAFT_SCRIPT } DraftKind;

typedef struct {
    DraftKind kind;
    CaseOrigin origin;
    const char *source;
    TextList settings; /* of a spec or a scenario */
    Spec spec;
    const EmbeddedFile *scenario;
    TextList workload; /* of a scenario */
    Script script;
} Draft;

typedef LIST(Draft) DraftList;

/* With no comment, no expected output and no goals. */
HarnessTest draft_test(Arena *arena, const Draft *draft, int major);

/* The specs and the TAP scripts of a tree. */
DraftList drafts_of_corpus(Arena *arena, const char *root);

/*
 * Specs in which the last of the statements has to wait for another transaction: one that does the
 * same, or one that has updated all rows. None if the statements cannot be put in a spec.
 */
DraftList drafts_of_race(Arena *arena, TextList statements, const char *source);

/* Runs a draft in the quick manner. NULL unless it passes and reaches the goals; else its output.
 */
typedef const char *(*DraftTrial)(void *context, const Draft *draft);

/* `output` is that of the draft. The result is the last one that `trial` accepted, or the draft. */
Draft draft_shrink(Arena *arena, const Draft *draft, const char *output, DraftTrial trial,
                   void *context, Deadline deadline);
