/* How a CSV file was read, or how far, for people to check before they rely on it. */
#pragma once

#include "diagnose/dataset/convert.h"
#include "diagnose/dataset/data_file.h"
#include "sql/value/result.h"

enum { REPORTED_ROWS = 10 };

/* Start with just `arena`, in which all the rest then lives. */
struct SheetReport {
    Arena *arena;
    const char *table; /* NULL if the file was never reached */
    char separator;
    unsigned dates, decimal; /* as in SheetChoices; 0 if no cell needs one */
    bool has_header;
    Result rows;     /* the first ones. Where a column is refused, its cells are text as written */
    TypeKind *kinds; /* of those columns; for one that is refused, what it seems meant to be */
    int row_count;
    TextList notes;
    SheetChoice way_out; /* what may settle the refusal */
    const char *column;  /* which that is about, or NULL */
};

/*
 * Fills it, once the file is loaded or refused. `names` and `conversions` are those of the columns;
 * they are empty and NULL if no table was found.
 */
void report_fill(SheetReport *report, const char *table, const Sheet *sheet, TextList names,
                 const Conversion *conversions);
