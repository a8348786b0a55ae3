/* What the files that make mutants share. */
#pragma once

#include "reason/gen/mutants.h"

typedef struct {
    Schema *schema;
    Arena *arena;
    const Query *query;
    const Source *source;
    MutantList mutants;
    GHashTable *texts;
    int64_t first_node;
} MutationRun;

/* mutants.c */

const char *mutation_text(const MutationRun *mutation, Span span);

/* Replaces `part`. `context`, which holds it, is what the description shows. */
void mutation_add(MutationRun *mutation, Span context, Span part, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* mutants_write.c */

void mutate_write(MutationRun *mutation, const AstQuery *query);
