/* Servers send each value as text. This reads it back. */
#pragma once

#include "engine/collector.h"

typedef enum {
    CELL_TEXT,
    CELL_PADDED, /* CHAR(n), whose trailing spaces are no part of the value */
    CELL_BYTES,
    CELL_BYTEA, /* bytes as \x and hex digits, or with octal escapes */
    CELL_BITS,  /* an unsigned number as big-endian bytes */
    CELL_BOOLEAN,
    CELL_INTEGER,
    CELL_DECIMAL,
    CELL_FLOAT,
    CELL_DOUBLE,
    CELL_CLOCK, /* a time of day, perhaps after a date */
} CellKind;

/* `text` ends in a zero. What is not of its kind, such as NaN, stays text. */
Value cell_read(Collector *collector, CellKind kind, const char *text, size_t length);
