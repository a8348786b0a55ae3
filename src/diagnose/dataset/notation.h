/* Numbers and dates as they are written in different countries. */
#pragma once

#include "sql/value/calendar.h"

/* Bits. What is written may be valid in several ways, and its neighbours must tell which. */
enum {
    STYLE_POINT = 1, /* 1,234.5 */
    STYLE_COMMA = 2, /* 1.234,5 */
    ORDER_DAY_FIRST = 1,
    ORDER_MONTH_FIRST = 2,
    EITHER_WAY = 3,
    ORDER_YEAR_FIRST = 4, /* only for a year of two digits, since one of four shows its place */
};

enum { FIRST_SHORT_YEAR = 1930 }; /* as spreadsheets read a year of two digits */

enum { LONGEST_NUMERAL = 96 }; /* in bytes */

/* A number, and how it was written. */
typedef struct {
    char plain[LONGEST_NUMERAL + 2]; /* as C writes it */
    char currency[8];                /* empty if it has none */
    int whole_digits;
    int places;      /* after the decimal mark */
    bool fractional; /* it has that mark or an exponent */
    bool grouped;    /* its thousands are parted */
    bool plus;
    bool bookkeeping; /* negative as (5) or 5- */
    bool has_exponent;
} WrittenNumber;

/*
 * `style` is one bit. Spaces and apostrophes may part the thousands in both, the digits may be of
 * any script, and a currency may stand on either side.
 */
bool notation_read_numeral(const char *text, unsigned style, WrittenNumber *numeral);

/* False if it does not fit in 64 bits. */
bool numeral_to_value(const WrittenNumber *numeral, Value *number);

/* The styles in which the text is a number. */
unsigned notation_number_styles(const char *text);

/* Whether the text is a currency or a common unit, such as kg or %. */
bool notation_is_unit(const char *text);

/* The unit of a text such as `1,5 kg` or `12%`, which points into it; or NULL. */
const char *notation_measure(const char *text);

/* A date with a four-digit year, and perhaps a time. `order` is one bit. */
bool notation_read_date(const char *text, unsigned order, Moment *moment);

/* The orders in which the text is a date. */
unsigned notation_date_orders(const char *text);

/* In ISO's form, perhaps with a zone or a fraction of a second. The engines read these. */
bool notation_is_instant(const char *text);

/* Whether it is a date with a two-digit year, such as 3/25/24; or 1.2.24, if one is `expected`. */
bool notation_is_short_date(const char *text, bool expected);

/* The text with four digits for the year, if it has just two where `order` puts that; or NULL. */
const char *notation_with_century(Arena *arena, const char *text, unsigned order);

/* H:MM[:SS][.000][ AM], as a second of the day. */
bool notation_read_time(const char *text, int *second);

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_DATE, CELL_TEXT } CellLook;

/* Whether it is NULL, empty, or what stands for no value where no text can be meant, as N/A. */
bool notation_is_missing(const char *cell);

/* What a cell looks like by itself. */
CellLook notation_kind(const char *cell);
