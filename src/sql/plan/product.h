/* `FROM a, b, c WHERE ...` taken apart: its inputs, and which of them each condition reads. */
#pragma once

#include "sql/plan/plan.h"

/* A bit for each input, by its index. */
typedef uint64_t InputSet;

typedef struct {
    Expr *condition;
    InputSet reads;
} Conjunct;

typedef struct {
    RelList inputs;           /* none reads another; the first of very many stay joined */
    LIST(Conjunct) conjuncts; /* the filter keeps a row just when all are true */
} Product;

static inline bool rel_is_cross_join(const Rel *rel) {
    return rel->kind == REL_JOIN && rel->join == JOIN_INNER && !rel->condition && !rel->lateral;
}

/* A filter over anything but a cross join has one input. */
Product filter_product(Arena *arena, const Rel *filter);

static inline InputSet input_bit(int index) {
    return (InputSet)1 << index;
}
