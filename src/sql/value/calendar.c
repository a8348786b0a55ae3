#include "sql/value/calendar.h"

#include "base/regex.h"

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

int64_t moment_seconds(Moment moment) {
    return (int64_t)moment.day * SECONDS_A_DAY + MAX(moment.second, 0);
}

Moment moment_at(int64_t seconds) {
    int64_t second = (seconds % SECONDS_A_DAY + SECONDS_A_DAY) % SECONDS_A_DAY;
    int64_t day = (seconds - second) / SECONDS_A_DAY;
    return (Moment){(int)CLAMP(day, CALENDAR_FIRST_DAY - 1, CALENDAR_LAST_DAY + 1), (int)second};
}

Moment moment_shifted(Moment moment, int64_t seconds) {
    Moment shifted = moment_at(moment_seconds(moment) + seconds);
    shifted.micro = moment.micro;
    return shifted;
}

bool moment_in_range(Moment moment) {
    return moment.day >= CALENDAR_FIRST_DAY && moment.day <= CALENDAR_LAST_DAY;
}

int moment_places(Moment moment) {
    int places = 0;
    for (int rest = moment.micro; rest != 0; rest = rest * 10 % MICROS_A_SECOND)
        places++;
    return places;
}

int calendar_take_fraction(const char **at) {
    int micro = 0;
    if (**at != '.' || !g_ascii_isdigit((*at)[1]))
        return 0;
    ++*at;
    for (int unit = MICROS_A_SECOND / 10; unit > 0 && g_ascii_isdigit(**at); unit /= 10)
        micro += unit * (*(*at)++ - '0');
    return micro;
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

static bool read_time(const char *text, const char *end, Moment *moment) {
    if (end - text < TIME_LENGTH)
        return false;
    int hours = read_digits(text, 2);
    int minutes = read_digits(text + 3, 2);
    int seconds = read_digits(text + 6, 2);
    if (text[2] != ':' || text[5] != ':' || hours < 0 || hours > 23 || minutes < 0 ||
        minutes > 59 || seconds < 0 || seconds > 59)
        return false;
    const char *at = text + TIME_LENGTH;
    moment->second = hours * 3600 + minutes * 60 + seconds;
    moment->micro = calendar_take_fraction(&at);
    return at == end && (end == text + TIME_LENGTH || end[-1] != '0');
}

bool calendar_parse(Value text, Moment *moment) {
    *moment = (Moment){0, -1};
    if (text.kind != VALUE_TEXT || text.length < DATE_LENGTH ||
        !read_date(text.bytes, &moment->day))
        return false;
    return text.length == DATE_LENGTH ||
           (text.bytes[DATE_LENGTH] == ' ' &&
            read_time(text.bytes + DATE_LENGTH + 1, text.bytes + text.length, moment));
}

bool calendar_parse_time(Value text, Moment *time) {
    *time = (Moment){0};
    return text.kind == VALUE_TEXT && read_time(text.bytes, text.bytes + text.length, time);
}

static void write_digits(char *text, int count, int number) {
    for (int i = count - 1; i >= 0; i--, number /= 10)
        text[i] = (char)('0' + number % 10);
}

/* Over "hh:mm:ss.ffffff". */
static void write_time(char *text, Moment moment) {
    int second = MAX(moment.second, 0), places = moment_places(moment);
    write_digits(text, 2, second / 3600);
    write_digits(text + 3, 2, second / 60 % 60);
    write_digits(text + 6, 2, second % 60);
    write_digits(text + TIME_LENGTH + 1, MICRO_DIGITS, moment.micro);
    text[TIME_LENGTH + (places > 0) + places] = '\0';
}

Value calendar_format(Arena *arena, Moment moment) {
    CivilDate date = calendar_civil(moment.day);
    g_assert(date.year >= 0 && date.year <= 9999);
    char *text =
        arena_strdup(arena, moment.second < 0 ? "YYYY-MM-DD" : "YYYY-MM-DD hh:mm:ss.ffffff");
    write_digits(text, 4, date.year);
    write_digits(text + 5, 2, date.month);
    write_digits(text + 8, 2, date.day);
    if (moment.second >= 0)
        write_time(text + DATE_LENGTH + 1, moment);
    return value_text(text);
}

Value calendar_format_time(Arena *arena, Moment time) {
    char *text = arena_strdup(arena, "hh:mm:ss.ffffff");
    write_time(text, time);
    return value_text(text);
}

Value calendar_trim(Arena *arena, Value text) {
    static const char TIME[] =
        "\\A([-0-9 ]*\\d\\d:\\d\\d:\\d\\d)(?:(\\.\\d*[1-9])0*|\\.0+)?(?:\\+00)?\\z";
    return strchr(text.bytes, ':')
               ? value_text(regex_replace_all(arena, text.bytes, TIME, "\\1\\2"))
               : text;
}
