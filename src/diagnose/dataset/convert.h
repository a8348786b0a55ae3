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
    bool chosen;         /* given: the kind is the user's choice for this very file */
    SheetChoice way_out; /* if the column is refused, what may settle it; `kind` is then a guess */
    unsigned way;        /* a style or an order of diagnose/dataset/notation.h */
    const char *null_word; /* what stands for NULL among text, beside \N; or NULL */
} Conversion;

/*
 * Settles the conversion of each column. False if a cell does not fit its column, or if nothing in
 * the file tells which of two things a column means, as with 01/02/2024. The error is the
 * first column's, and the others are settled all the same.
 */
bool convert_plan(Arena *arena, Sheet *sheet, Conversion *columns, Error *error);

/* A step of that: writes out in full the cells that the user's choices have settled, as 3/25/24. */
void convert_respell(Arena *arena, Sheet *sheet, int column, const Conversion *conversion);

/* The value may point into the sheet. With TYPE_DECIMAL it is the number's exact text. */
Value convert_cell(Arena *arena, const Sheet *sheet, Conversion conversion, const char *cell);
