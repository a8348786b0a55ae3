/* Data sets from text, and results as text. */
#pragma once

#include "diagnose/dataset/run.h"

/* `schema` may be NULL, and so may `name`, which is that of a file that holds `text`. */
DataSet *sample_open(Arena *arena, DialectId dialect, const char *schema, const char *name,
                     const char *text, Error *error);

/* The rows as literals, with `,` between values and `;` between rows. The query must succeed. */
const char *sample_rows(DataSet *data, Arena *arena, const char *sql);

#define assert_contains(text, part) g_assert_cmpstr(strstr(text, part) ? (part) : (text), ==, part)
