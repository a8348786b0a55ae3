/*
 * Random schemas, and random queries over them that lean towards what optimisers get wrong.
 *
 * Both are text, and a seed gives the same text on every machine. Queries are well typed, but an
 * engine may still refuse a few, and a few are not modelled: callers pass over those.
 */
#pragma once

#include "base/arena.h"
#include "sql/syntax/dialect.h"

#include <stdint.h>

typedef struct {
    const Dialect *dialect;
    bool partial_indexes;
    bool expression_indexes;
    bool no_quotients; /* no AVG, and no division but of integers */
    bool conservative; /* only standard SQL that every engine has: no windows, for one */
} InventOptions;

typedef struct Inventor Inventor;

/* Invents a schema. The inventor and all its texts live in `arena`. */
Inventor *inventor_new(Arena *arena, InventOptions options, uint64_t seed);

/* Tables, indexes and views; each statement ends with a semicolon and a line break. */
const char *inventor_schema(const Inventor *inventor);

/* The next query over the schema, on one line and without a semicolon. */
const char *inventor_query(Inventor *inventor);
