/* What an engine's complaint is about, whichever engine made it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Bits, so that a mender can name several. */
typedef enum {
    SYMPTOM_NONE = 0,
    SYMPTOM_SYNTAX = 1 << 0,
    SYMPTOM_COLUMN = 1 << 1, /* there is none of that name */
    SYMPTOM_AMBIGUOUS = 1 << 2,
    SYMPTOM_TABLE = 1 << 3,
    SYMPTOM_FUNCTION = 1 << 4,
    SYMPTOM_ARGUMENTS = 1 << 5,
    SYMPTOM_AGGREGATE = 1 << 6, /* an aggregate, a window function or HAVING is misplaced */
    SYMPTOM_UNGROUPED = 1 << 7,
    SYMPTOM_WIDTH = 1 << 8,    /* numbers of columns differ */
    SYMPTOM_POSITION = 1 << 9, /* a term of ORDER BY or GROUP BY names no output column */
    SYMPTOM_USING = 1 << 10,
    SYMPTOM_OVERFLOW = 1 << 11,
    SYMPTOM_JSON = 1 << 12,
    SYMPTOM_MISMATCH = 1 << 13,
    SYMPTOM_ESCAPE = 1 << 14,
    SYMPTOM_LIMIT = 1 << 15, /* of time, memory or size */
    SYMPTOM_TYPES = 1 << 16,
    SYMPTOM_LABELS = 1 << 17, /* of a JSON object */
    SYMPTOM_OTHER = 1 << 18,
    SYMPTOM_ANY = (1 << 19) - 1,
} SymptomKind;

typedef struct {
    SymptomKind kind;
    const char *message; /* the engine's own */
    const char *name;    /* what the message names, such as "e.salery"; or empty */
    int offset;          /* the byte that is blamed, or -1 */
} Symptom;

/* Reads a message of SQLite, or of our parser and binder. `length` is that of the query. */
Symptom symptom_read(Arena *arena, const Error *refusal, int length);
