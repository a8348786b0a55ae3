#include "sql/value/calendar.h"

enum {
    DAYS_AN_ERA = 146097,  /* 400 years, after which the calendar repeats */
    EPOCH_OFFSET = 719162, /* from 0001-01-01 to 1970-01-01 */
    DATE_LENGTH = 10,
    TIME_LENGTH = 8,
};

static int floor_divide(int dividend, int divisor) {
    return dividend / divisor - (dividend % divisor < 0);
}

static bool is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* `month` may be 13, for the length of the year. */
static int days_before_month(int year, int month) {
    static const int DAYS[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    g_assert(month >= 1 && month <= 13);
    return DAYS[month - 1] + (month > 2 && is_leap(year));
}

static int first_day_of(int year) {
    int past = year - 1;
    int leap_days = floor_divide(past, 4) - floor_divide(past, 100) + floor_divide(past, 400);
    return past * 365 + leap_days - EPOCH_OFFSET;
}

int calendar_month_length(int year, int month) {
    return days_before_month(year, month + 1) - days_before_month(year, month);
}

int calendar_day(CivilDate date) {
    return first_day_of(date.year) + days_before_month(date.year, date.month) + date.day - 1;
}

CivilDate calendar_civil(int day) {
    int year = 1970 + (int)((int64_t)day * 400 / DAYS_AN_ERA) + 1;
    while (first_day_of(year) > day)
        year--;
    int day_of_year = day - first_day_of(year);
    int month = day_of_year / 31 + 1;
    if (days_before_month(year, month + 1) <= day_of_year)
        month++;
    return (CivilDate){year, month, day_of_year - days_before_month(year, month) + 1};
}

int calendar_weekday(int day) {
    return (day % 7 + 11) % 7;
}

/* -1 unless they are all digits. */
static int read_digits(const char *text, int count) {
    int number = 0;
    for (int i = 0; i < count; i++) {
        if (!g_ascii_isdigit(text[i]))
            return -1;
        number = number * 10 + (text[i] - '0');
    }
    return number;
}

static bool read_date(const char *text, int *day) {
    CivilDate date = {read_digits(text, 4), read_digits(text + 5, 2), read_digits(text + 8, 2)};
    if (text[4] != '-' || text[7] != '-' || date.year < 0 || date.month < 1 || date.month > 12 ||
        date.day < 1 || date.day > calendar_month_length(date.year, date.month))
        return false;
    *day = calendar_day(date);
    return true;
}

static bool read_time(const char *text, int *second) {
    int hours = read_digits(text, 2);
    int minutes = read_digits(text + 3, 2);
    int seconds = read_digits(text + 6, 2);
    if (text[2] != ':' || text[5] != ':' || hours < 0 || hours > 23 || minutes < 0 ||
        minutes > 59 || seconds < 0 || seconds > 59)
        return false;
    *second = hours * 3600 + minutes * 60 + seconds;
    return true;
}

bool calendar_parse(Value text, Moment *moment) {
    if (text.kind != VALUE_TEXT || text.length < DATE_LENGTH ||
        !read_date(text.bytes, &moment->day))
        return false;
    moment->second = -1;
    if (text.length == DATE_LENGTH)
        return true;
    return text.length == DATE_LENGTH + 1 + TIME_LENGTH && text.bytes[DATE_LENGTH] == ' ' &&
           read_time(text.bytes + DATE_LENGTH + 1, &moment->second);
}

bool calendar_parse_time(Value text, int *second) {
    return text.kind == VALUE_TEXT && text.length == TIME_LENGTH && read_time(text.bytes, second);
}

static void write_digits(char *text, int count, int number) {
    for (int i = count - 1; i >= 0; i--, number /= 10)
        text[i] = (char)('0' + number % 10);
}

static void write_time(char *text, int second) {
    write_digits(text, 2, second / 3600);
    write_digits(text + 3, 2, second / 60 % 60);
    write_digits(text + 6, 2, second % 60);
}

Value calendar_format(Arena *arena, Moment moment) {
    CivilDate date = calendar_civil(moment.day);
    g_assert(date.year >= 0 && date.year <= 9999);
    char *text = arena_strdup(arena, moment.second < 0 ? "YYYY-MM-DD" : "YYYY-MM-DD hh:mm:ss");
    write_digits(text, 4, date.year);
    write_digits(text + 5, 2, date.month);
    write_digits(text + 8, 2, date.day);
    if (moment.second >= 0)
        write_time(text + DATE_LENGTH + 1, moment.second);
    return value_text(text);
}

Value calendar_format_time(Arena *arena, int second) {
    char *text = arena_strdup(arena, "hh:mm:ss");
    write_time(text, second);
    return value_text(text);
}
