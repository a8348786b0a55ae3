/* A result as SQLite's sqllogictest runner prints it under `rowsort`. */
#pragma once

#include "sql/value/result.h"

typedef struct {
    const char *types; /* a letter for each column */
    const char *lines; /* one value on each */
    int hashed_values; /* if not 0, `lines` is the hash of so many, which needs a lower threshold */
} LogicResult;

LogicResult logic_result(Arena *arena, const Result *result);
