/* A CSV file as people save it: any usual separator, a title above the header, empty rows. */
#pragma once

#include "diagnose/dataset/choices.h"
#include "diagnose/dataset/notation.h"

enum { SHEET_SAMPLE_ROWS = 200 }; /* tell the separator, the width and what a column holds */

typedef struct {
    const char **cells; /* NULL for an empty one, and "" for two quotes */
    int count;
    int used;             /* up to the last cell that holds something */
    int offset;           /* where the row begins */
    bool after_gap;       /* an empty row stood above it */
    const char **written; /* the cells as they were, if one has been replaced; else NULL */
} SheetRow;

/* Start with {0}, or with just the choices. */
typedef struct {
    const Source *source;
    char separator;
    TextList names; /* of the columns; an empty text for one that has none */
    bool has_header;
    bool has_bare_empties; /* so that two quotes mean empty text, rather than no value */
    LIST(SheetRow) rows;
    int cell_count;
    TextList notes;
    SheetChoices choices;
    bool takes_choices;                /* its user can make some, so a hint may ask for one */
    SheetChoice way_out;               /* if its layout is refused, what may settle that */
    unsigned dates_read, decimal_read; /* as in the choices; 0 while no cell has needed one */
} Sheet;

/* Whether some separator splits most of its first lines alike. */
bool sheet_is_table(const Source *source);

/*
 * The table in a file. `known` are the names that the header is likely to have; it may be empty.
 * The first row is taken for data if it has none of them, and has numbers or dates.
 */
bool sheet_read(Arena *arena, const Source *source, TextList known, Sheet *sheet, Error *error);

/* Takes out a row of units and rows of totals, which belong to a report but not to its data. */
bool sheet_drop_totals(Arena *arena, Sheet *sheet, Error *error);

/* Whether a header names the column, apart from case, and punctuation that parts no digits. */
bool sheet_same_name(const char *header, const char *column);

/* The index of the wanted name, or failing that of the only one like it; or -1. */
int sheet_find_name(TextList names, const char *wanted);

static inline const char *sheet_cell(const SheetRow *row, int column) {
    return column < row->count ? row->cells[column] : NULL;
}

/* As the file has it, for people. */
static inline const char *sheet_written_cell(const SheetRow *row, int column) {
    return row->written && column < row->count ? row->written[column] : sheet_cell(row, column);
}

/* How many of its cells hold something. */
int sheet_filled(const SheetRow *row);

/* What most of a column's cells look like, from the row `first` on. */
CellLook sheet_column_kind(const Sheet *sheet, int column, int first);

/* The first line of the row. */
Span sheet_span(const Sheet *sheet, const SheetRow *row);

/* Returns false. */
bool sheet_refuse(const Sheet *sheet, const SheetRow *row, Error *error, const char *problem,
                  const char *hint);

/* The same for a row that may be data or not. With the choice `as_is`, it is a note, and true. */
bool sheet_doubt(Arena *arena, Sheet *sheet, const SheetRow *row, Error *error, const char *problem,
                 const char *hint);

/* How messages name a column. */
const char *sheet_column_label(Arena *arena, const Sheet *sheet, int column);

/* Adds a note on that row, or with NULL on the whole file. */
void sheet_note(Arena *arena, Sheet *sheet, const SheetRow *row, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The steps of sheet_read */

/* Fills sheet->rows with every row of the file that is not empty. There is at least one. */
bool sheet_split(Arena *arena, const Source *source, TextList known, Sheet *sheet, Error *error);

/* The width that most of the first rows have, and how many have it. */
int sheet_usual_width(const Sheet *sheet, bool only_used, int *votes);

/* Keeps the rows of the table that begins with the row `top`, and sets sheet->names. */
bool sheet_keep_body(Arena *arena, Sheet *sheet, int top, Error *error);
