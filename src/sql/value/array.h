/* PostgreSQL's arrays of one dimension, as their text: {1,NULL,"a b"}. */
#pragma once

#include "sql/value/structure.h"

/* The texts of the elements of a literal, with NULL for NULL. */
ParseStatus array_split(Arena *arena, const char *text, TextList *items);

/* An element's text as it stands between the braces. It may be NULL. */
const char *array_quote(Arena *arena, const char *item);

/* The same for a value. NULL if the digits that PostgreSQL would write are not known. */
const char *array_item(Arena *arena, const Type *element, Value value);

/* The elements of an array as it is shown. False for another spelling, or more dimensions. */
bool array_read(Arena *arena, const Type *element, const char *text, ValueList *elements);

/* NULL if array_item is for an element. */
const char *array_write(Arena *arena, const Type *element, ValueList elements);
