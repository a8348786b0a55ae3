/* Slightly wrong versions of a query, made by the small edits that people make by mistake. */
#pragma once

#include "sql/plan/bind.h"

typedef struct {
    const char *description;
    Query *query;
} Mutant;

typedef LIST(Mutant) MutantList;

/* They read only what the query reads, and have as many columns. */
MutantList mutants_of(Schema *schema, const Query *query);
