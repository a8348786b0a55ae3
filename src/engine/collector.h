/* Gathers an engine's rows into a Result, up to a size that a runaway query cannot exceed. */
#pragma once

#include "base/text.h"
#include "sql/value/result.h"

#include <stdatomic.h>

/* Far beyond any result that a check compares, and yet within the memory of a small machine. */
enum { COLLECTOR_MOST_ROWS = 1000000, COLLECTOR_MOST_MEBIBYTES = 256 };

/* Start with {arena, result}. With a NULL result, it keeps nothing. */
typedef struct {
    Arena *arena;
    Result *result;
    bool is_unbounded; /* the caller keeps its own limits */
    size_t size;
    atomic_bool full; /* a row was refused; another thread may watch this */
} Collector;

void collector_set_width(Collector *collector, int width);
void collector_set_name(Collector *collector, int column, const char *name);

/* A new row of NULLs to fill, or NULL if the row is not wanted. */
Value *collector_add_row(Collector *collector);

/* Copies of the bytes. Text that is not valid UTF-8 becomes a blob. */
Value collector_blob(Collector *collector, const void *bytes, size_t length);
Value collector_text(Collector *collector, const char *bytes, size_t length);
