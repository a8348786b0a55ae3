/*
 * Random schemas, and random queries over them that lean towards what optimisers get wrong.
 *
 * Both are text, and a seed gives the same text on every machine. Queries are well typed, but an
 * engine may still refuse a few, and a few are not modelled: callers pass over those.
 */
#pragma once

#include "base/arena.h"
#include "sql/plan/catalog.h"

#include <stdint.h>

typedef struct {
    const Dialect *dialect;
    bool partial_indexes;
    bool expression_indexes;
    bool no_quotients; /* no AVG, and no division but of integers */
    bool conservative; /* only standard SQL that every engine has: no windows, for one */
    bool wide;         /* also more forms of row values, UUIDs, arrays, JSON and actions of keys */
} InventOptions;

typedef struct Inventor Inventor;

/* Invents a schema. The inventor and all its texts live in `arena`. */
Inventor *inventor_new(Arena *arena, InventOptions options, uint64_t seed);

/* Takes a few related tables of the catalog instead. NULL if none has a column of a plain type. */
Inventor *inventor_over(Arena *arena, InventOptions options, uint64_t seed, const Catalog *catalog);

/* Tables, indexes and views; each statement ends with a semicolon and a line break. */
const char *inventor_schema(const Inventor *inventor);

/* The next query over the schema, on one line and without a semicolon. */
const char *inventor_query(Inventor *inventor);

/* The same for a write to one of its tables. Not with `conservative`. */
const char *inventor_write(Inventor *inventor);
