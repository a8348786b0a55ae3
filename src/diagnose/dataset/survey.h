/* What the cells of a sheet's column could be. convert.h decides what they are. */
#pragma once

#include "diagnose/dataset/sheet.h"

typedef enum { FAMILY_NUMBER, FAMILY_DATE, FAMILIES } CellFamily;

/* How a column's cells fare when all are read as numbers, or all as dates. */
typedef struct {
    unsigned ways; /* that suit every cell that any way suits */
    int fitting;
    LIST(const SheetRow *) misfits; /* the first ones, if there are many */
    const SheetRow *ambiguous;      /* the first cell that means two things */
    const SheetRow *telling;        /* the first that only one way suits */
    bool timed;                     /* some date has a time of day */
    bool respelt;                   /* some date is not written as SQL writes it */
} Fit;

Fit survey_fit(Arena *arena, const Sheet *sheet, int column, CellFamily family);

static inline bool fit_suits_all(const Fit *fit) {
    return fit->fitting > 0 && fit->misfits.count == 0;
}

static inline unsigned fit_first_way(const Fit *fit) {
    return fit->ways == EITHER_WAY ? STYLE_POINT : fit->ways;
}

/* How those cells of a column that are numbers in one style are written. */
typedef struct {
    bool fractional;
    bool quantity;          /* some cell is written as no code is: -5, $5, 1,5 or 1.2E+3 */
    const SheetRow *code;   /* the first that no number could stand for: 007, or 20 digits */
    const SheetRow *styled; /* the first that a number would not read back as: 1.10, +49 or 12E3 */
    bool even; /* but they only fill up places that all the others have, as 1.50 does */
    const SheetRow *grouped;     /* the first with a space between its digits */
    const SheetRow *huge;        /* the first that does not fit in 64 bits */
    const SheetRow *fraction;    /* the first that is no whole number */
    const SheetRow *money;       /* the first with a currency, */
    const SheetRow *other_money; /* and the first with another */
    char currency[sizeof((WrittenNumber){0}).currency];
} NumberForms;

NumberForms survey_numbers(const Sheet *sheet, int column, unsigned style);

/* Whether the test holds for every cell that is not missing, and there is one. */
bool survey_all(const Sheet *sheet, int column, bool (*test)(const char *cell));

/* What a header says of its column. It only settles what the cells leave open. */
bool survey_named_as_quantity(const char *name);
bool survey_named_as_code(const char *name);
bool survey_named_as_date(const char *name);
