/* A CSV file as people save it: any usual separator, a title above the header, empty rows. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char **cells; /* NULL for an empty one, and "" for two quotes */
    int count;
    int used;   /* up to the last cell that holds something */
    int offset; /* where the row begins */
} SheetRow;

typedef struct {
    const Source *source;
    char separator;
    TextList names; /* of the columns; with no header, empty texts */
    bool has_header;
    bool has_bare_empties; /* so that two quotes mean empty text, rather than no value */
    LIST(SheetRow) rows;
    int cell_count;
    TextList notes;
} Sheet;

/*
 * `known` are the names that the header is likely to have; it may be empty. The first row is taken
 * for data if it has none of them, and has numbers or dates.
 */
bool sheet_read(Arena *arena, const Source *source, TextList known, Sheet *sheet, Error *error);

/* Whether a header names the column, apart from case, spaces and punctuation. */
bool sheet_same_name(const char *header, const char *column);

static inline const char *sheet_cell(const SheetRow *row, int column) {
    return column < row->count ? row->cells[column] : NULL;
}

/* The first line of the row. */
Span sheet_span(const Sheet *sheet, const SheetRow *row);

/* Adds a note on that row, or with NULL on the whole file. */
void sheet_note(Arena *arena, Sheet *sheet, const SheetRow *row, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
