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
};

/* `style` is one bit. Spaces and apostrophes may part the thousands in both. */
bool notation_read_number(const char *text, unsigned style, Value *number);

/* The styles in which the text is a number. */
unsigned notation_number_styles(const char *text);

/* A date with a four-digit year, and perhaps a time. `order` is one bit. */
bool notation_read_date(const char *text, unsigned order, Moment *moment);

/* The orders in which the text is a date. */
unsigned notation_date_orders(const char *text);
