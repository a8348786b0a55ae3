/* A test in parts that can be dropped. */
#pragma once

#include "pgcover/harness/script.h"
#include "pgcover/harness/spec.h"
#include "pgcover/harness/tap_runner.h"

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
} TestDraft;

typedef LIST(TestDraft) TestDraftList;

/* With no comment, no expected output and no goals. */
HarnessTest draft_test(Arena *arena, const TestDraft *draft, int major);

/* The specs and the TAP scripts of a tree. */
TestDraftList drafts_of_corpus(Arena *arena, const char *root);

/*
 * Specs in which the last of the statements has to wait for another transaction: one that does the
 * same, or one that has updated all rows. None if the statements cannot be put in a spec.
 */
TestDraftList drafts_of_race(Arena *arena, TextList statements, const char *source);

/* Runs a draft quickly. Its output if it passes and reaches the goals; else NULL. */
typedef const char *(*DraftTrial)(void *context, const TestDraft *draft);

/* `output` is that of the draft. The result is the last one that `trial` accepted, or the draft. */
TestDraft draft_shrink(Arena *arena, const TestDraft *draft, const char *output, DraftTrial trial,
                       void *context, Deadline deadline);
