/*
 * Values with parts: UUIDs, bit strings, arrays, JSON documents and intervals. Each is the text
 * that the engine shows for it, under a type of the kind TYPE_OPAQUE that names its Structure.
 */
#pragma once

#include "sql/value/type.h"

typedef enum {
    PARSE_DONE,
    PARSE_INVALID,    /* every engine refuses the text */
    PARSE_UNMODELLED, /* some may take it */
} ParseStatus;

/* The type with the structure, which is not an array's. */
Type type_structured(Structure structure);

/* It has no structure if arrays of such elements are not modelled. */
Type type_array_of(Arena *arena, Type element);

static inline bool type_is_array(const Type *type) {
    return type->structure == STRUCTURE_ARRAY;
}

static inline bool type_is_document(const Type *type) {
    return type->structure >= STRUCTURE_JSON;
}

/* Whether the two have one structure and one set of labels, and so have their elements. */
bool types_are_akin(const Type *a, const Type *b);

/* Whether the text is a value of the type, spelt as the engine shows it. */
bool structure_admits(const Type *type, const char *text);

/* Whether equal values may have different texts, as 1.0 and 1, or `1 day` and `24:00:00`. */
bool structure_has_respellings(const Type *type);

/* A text that just the values which equal this one share. */
Value structure_key(Arena *arena, const Type *type, Value value);

/* Any of PostgreSQL's spellings in the usual one; NULL if it is no UUID. */
const char *uuid_respell(Arena *arena, const char *text);
