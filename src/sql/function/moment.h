/* What the date functions of the dialects share: reading, parts, intervals and formats. */
#pragma once

#include "sql/function/function.h"

/* Reads the spellings that both servers accept: also 2024-3-5, 2024/03/05, 20240305 and 14:30. */
bool moment_read(Value text, Moment *moment);

/*
 * For the servers; an instant is read off the session's clocks. False, with the moment at 1970, if
 * it is no date or a problem was recorded.
 */
bool moment_argument(Call *call, int index, Moment *moment);

/* The kind of date that an argument is or spells; else TYPE_TEXT. */
TypeKind signature_moment_type(const Signature *signature, int index);

/* `type` is TYPE_DATE or TYPE_DATETIME. The moment is a local one. Unsure outside the calendar. */
CallStatus yield_moment(Call *call, Moment moment, TypeKind type);

/* With no more places of a second than the call's result has. */
Moment moment_to_places(Call *call, Moment moment);

/* What the session's clocks show at an instant, and the instant at which they show a time. */
Moment moment_in_session(Call *call, Moment instant);
Moment instant_in_session(Call *call, Moment local);

/* As PostgreSQL writes it in the session's time zone. */
Value instant_to_text(Call *call, Value instant);

typedef enum {
    PART_CENTURY,
    PART_DECADE,
    PART_YEAR,
    PART_SHORT_YEAR,
    PART_YEAR_MONTH, /* 202403 */
    PART_QUARTER,
    PART_MONTH,
    PART_DAY,
    PART_DAY_OF_YEAR,
    PART_SUNDAY_0, /* days of the week, named by their first and its number */
    PART_SUNDAY_1,
    PART_MONDAY_0,
    PART_MONDAY_1,
    PART_SUNDAY_WEEK, /* 0 before the year's first Sunday */
    PART_MONDAY_WEEK,
    PART_ISO_WEEK,
    PART_ISO_YEAR,
    PART_HOUR, /* this and the rest are parts of the time */
    PART_HOUR_12,
    PART_MINUTE,
    PART_SECOND,
} DatePart;

int moment_part(Moment moment, DatePart part);

/* The part that EXTRACT calls `name`, in any case. */
bool date_part_find(const Dialect *dialect, const char *name, DatePart *part);

/* A unit of intervals: so many months, or else so many seconds. */
typedef struct {
    const char *name;
    unsigned dialects;
    int months;
    int seconds;
} DateUnit;

/* In any case, singular or plural. NULL if the dialect has none of that name. */
const DateUnit *date_unit_find(const Dialect *dialect, const char *name);

/* The year and month so many months on, with the same day even if it is past the month's end. */
CivilDate civil_add_months(CivilDate date, int64_t months);

/* The function "op interval", in which a day past the month's end becomes its last. */
SignatureStatus check_interval(Signature *signature);
CallStatus apply_interval(Call *call);

CallStatus apply_days_between(Call *call);

/* STR_TO_DATE and to_date, for the one format that is modelled. */
CallStatus apply_read_iso_date(Call *call);

typedef enum {
    FORMAT_DONE,
    FORMAT_WRONG, /* SQLite has never had one of its codes */
    FORMAT_UNMODELLED,
} FormatStatus;

/* Appends a moment as the dialect's strftime, DATE_FORMAT or to_char writes it. */
FormatStatus moment_format(GString *out, const Dialect *dialect, const char *format, Moment moment);

/* False if the argument is a constant format that is not modelled. */
bool signature_format_is_modelled(const Signature *signature, int index);

CallStatus yield_formatted(Call *call, const char *format, Moment moment);

/* The first argument as a date or a datetime. For the second, the variant is the type. */
CallStatus yield_as_calendar(Call *call, TypeKind type);
CallStatus apply_calendar(Call *call);
