/* The rows that a query returned, and what it means for two results to be equal. */
#pragma once

#include "sql/value/value.h"

#include <jansson.h>

typedef LIST(Value *) RowList;

typedef struct {
    int width;
    const char **names;
    RowList rows;
} Result;

typedef enum {
    COMPARE_BAG,  /* order does not count, repeats do */
    COMPARE_SET,  /* neither counts */
    COMPARE_LIST, /* both count */
} Comparison;

/* Numbers compare by value to 10 significant digits, unless both are integers; text by bytes. */
int result_compare_rows(const Value *a, const Value *b, int width);

/* As many columns, and the same rows. Names do not count. */
bool result_equal(const Result *a, const Result *b, Comparison comparison);

/* For each row of `result`, whether `other` has no row to pair with it. */
bool *result_unmatched(Arena *arena, const Result *result, const Result *other,
                       Comparison comparison);

/* A deep copy. */
Result result_copy(Arena *arena, const Result *result);

/* A blob is {"blob": "hex digits"}; an infinite real is {"real": "inf"} or "-inf". */
json_t *value_to_json(Value value);

/* {"columns": [...], "rows": [[...]]} */
json_t *result_to_json(const Result *result);
