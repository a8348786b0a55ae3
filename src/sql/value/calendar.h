/* The proleptic Gregorian calendar. A day is a count of days from 1970-01-01. */
#pragma once

#include "sql/value/value.h"

enum {
    SECONDS_A_DAY = 86400,
    /* The days that a valid column may hold, which every engine accepts. */
    CALENDAR_FIRST_DAY = -354285, /* 1000-01-01 */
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
} Moment;

/* Reads exactly `2024-03-05` or `2024-03-05 14:30:00`, and only a date that exists. */
bool calendar_parse(Value text, Moment *moment);

/* The year is from 0 to 9999. */
Value calendar_format(Arena *arena, Moment moment);

/* Reads exactly `14:30:00`, as a second of the day. */
bool calendar_parse_time(Value text, int *second);
Value calendar_format_time(Arena *arena, int second);
