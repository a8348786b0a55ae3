/* Whether the user's rows keep what their schema declares. Each answer is found only once. */
#pragma once

#include "diagnose/dataset/store.h"

typedef enum {
    DECLARATION_KEPT,
    DECLARATION_BROKEN,
    DECLARATION_UNTESTED, /* time ran out, or the test cannot run here */
} DeclarationState;

typedef struct {
    DataSet *data;
    Arena *arena;
    const Schema *schema; /* loaded from the data's */
    Deadline deadline;
} BreachSearch;

DeclarationState breach_of_type(const BreachSearch *search, const Table *table,
                                const Column *column);
DeclarationState breach_of_not_null(const BreachSearch *search, const Table *table,
                                    const char *column);

/* A primary key counts as a unique one; see breach_of_not_null for its columns. */
DeclarationState breach_of_constraint(const BreachSearch *search, const Table *table,
                                      const AstConstraint *constraint);
