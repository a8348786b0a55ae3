/* Data sets from text, and results as text. */
#pragma once

#include "diagnose/dataset/run.h"

/* `schema` may be NULL, and so may `name`, which is that of a file that holds `text`. */
DataSet *sample_open(Arena *arena, DialectId dialect, const char *schema, const char *name,
                     const char *text, Error *error);

/* `files` are names and texts by turns, up to a NULL name; one with a NULL text is left out. One
 * named schema.sql is given as the schema. */
DataSet *sample_open_files(Arena *arena, DialectId dialect, const char *const *files, Error *error);

/* Asserts that the files load, and gives the rows of the query as sample_rows does. */
const char *sample_load(Arena *arena, DialectId dialect, const char *const *files, const char *sql);

/* Asserts that the files are refused, and gives the message with its place and its hint. */
const char *sample_refusal(Arena *arena, DialectId dialect, const char *const *files);

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The rows as literals, with `,` between values and `;` between rows. The query must succeed. */
const char *sample_rows(DataSet *data, Arena *arena, const char *sql);

#define assert_contains(text, part) g_assert_cmpstr(strstr(text, part) ? (part) : (text), ==, part)
