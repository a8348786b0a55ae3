/* The proleptic Gregorian calendar. A day is a count of days from 1970-01-01. */
#pragma once

#include "sql/value/value.h"

enum {
    SECONDS_A_DAY = 86400,
    MICROS_A_SECOND = 1000000,
    MICRO_DIGITS = 6,
    /* The days that a valid column may hold, which every engine accepts. */
    CALENDAR_FIRST_DAY = -719162, /* 0001-01-01 */
    CALENDAR_LAST_DAY = 2932896,  /* 9999-12-31 */
};

typedef struct {
    int year;
    int month;
    int day;
} CivilDate;

/* A day of the month past its end runs on into the next. */
int calendar_day(CivilDate date);
CivilDate calendar_civil(int day);

int calendar_month_length(int year, int month);

/* From 0 for Sunday to 6 for Saturday. */
int calendar_weekday(int day);

typedef struct {
    int day;
    int second; /* of the day; -1 for a date with no time */
    int micro;
} Moment;

/* Whole seconds since 1970, and back. A count too large for the calendar gives a day outside it. */
int64_t moment_seconds(Moment moment);
Moment moment_at(int64_t seconds);
Moment moment_shifted(Moment moment, int64_t seconds);
bool moment_in_range(Moment moment);

/*
 * Reads exactly `2024-03-05`, `2024-03-05 14:30:00` or `2024-03-05 14:30:00.25`, and only a date
 * that exists. A fraction never ends in 0, so equal moments have equal texts.
 */
bool calendar_parse(Value text, Moment *moment);

/* The year is from 0 to 9999. */
Value calendar_format(Arena *arena, Moment moment);

/* The same for a time of day alone, `14:30:00`, which lies on day 0. */
bool calendar_parse_time(Value text, Moment *time);
Value calendar_format_time(Arena *arena, Moment time);

/* A time without the zeros that end its fraction, and without UTC's offset. Other text stays. */
Value calendar_trim(Arena *arena, Value text);

/* Steps over a point and up to six digits, if they are there. */
int calendar_take_fraction(const char **at);

/* How many digits the fraction of the second has. */
int moment_places(Moment moment);
