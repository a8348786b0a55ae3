/* PostgreSQL's intervals, whose months, days and time do not turn into each other. */
#pragma once

#include "sql/value/calendar.h"

typedef struct {
    int64_t months;
    int64_t days;
    int64_t micros;
} Interval;

static const int64_t MICROS_A_DAY = (int64_t)SECONDS_A_DAY * MICROS_A_SECOND;

/* Whether no part is beyond 90,000 years. Sums and lengths of such do not overflow. */
bool interval_in_range(Interval interval);

/*
 * Reads amounts with their units and a time, as `1 year -2 days 03:04:05.6`, or a number of
 * seconds. False for anything else, valid or not, and for one that is out of range.
 */
bool interval_parse(const char *text, Interval *interval);

/* As the default IntervalStyle does. */
const char *interval_format(Arena *arena, Interval interval);

/* The microseconds by which it compares: a month counts as 30 days. */
int64_t interval_length(Interval interval);

/* The one of that length with no months, and less than a day of time. */
Interval interval_justified(Interval interval);
