/* From the cells of a sheet to values. A column is read one way throughout, or not at all. */
#pragma once

#include "diagnose/dataset/sheet.h"
#include "sql/value/type.h"

typedef struct {
    /* Given as the declared kind, or TYPE_ANY; then settled as the kind that is read. */
    TypeKind kind;
    /* Given, with TYPE_ANY: the cells are only to be compared, so any that look like numbers are.
     */
    bool compared;
    unsigned way;          /* a style or an order of diagnose/dataset/notation.h */
    const char *null_word; /* what stands for NULL among text, beside \N; or NULL */
} Conversion;

/*
 * Settles the conversion of each column. False if a cell does not fit its column, or if nothing in
 * the file tells which of two things a column means, as with 01/02/2024.
 */
bool convert_plan(Arena *arena, Sheet *sheet, Conversion *columns, Error *error);

/* The value may point into the sheet. With TYPE_DECIMAL it is the number's exact text. */
Value convert_cell(Arena *arena, const Sheet *sheet, Conversion conversion, const char *cell);
