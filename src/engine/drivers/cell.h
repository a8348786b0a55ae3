/* Servers send each value as text. This reads it back. */
#pragma once

#include "engine/collector.h"

typedef enum {
    CELL_TEXT,
    CELL_BYTES,
    CELL_BYTEA, /* bytes as \x and hex digits, or with octal escapes */
    CELL_BOOLEAN,
    CELL_INTEGER,
    CELL_DECIMAL,
    CELL_REAL,
    CELL_CLOCK, /* a time of day, perhaps after a date, perhaps before an offset */
} CellKind;

/* The value in the form that type_show gives. `text` ends in a zero. What is not of its kind stays
 * text. */
Value cell_read(Collector *collector, CellKind kind, const char *text, size_t length);
