/* Texts that have a chance of being valid, and of mattering, where nothing is modelled. */
#pragma once

#include "sql/value/value.h"

/* Documents whose keys and values are the constants, which are in the order of their statement. */
TextList json_documents(Arena *arena, ValueList constants);

/* PostgreSQL's arrays of none, one and several of the elements. */
TextList array_literals(Arena *arena, ValueList elements);

/* Texts that may lie in or beside a constant, as a subnet does in a network or a point in a box. */
TextList related_literals(Arena *arena, ValueList constants);

/* Forms that ranges, rows and the types of common extensions take. `size` is as in vector(3). */
TextList assorted_literals(Arena *arena, int size);

/* Texts that the regular expression is likely to match. The same pattern gives the same ones. */
TextList regex_samples(Arena *arena, const char *pattern, int count);
