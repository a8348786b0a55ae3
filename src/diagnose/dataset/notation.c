#include "diagnose/dataset/notation.h"

#include <math.h>

enum { LONGEST_NUMBER = 64 };

static bool skip(const char **at, const char *text) {
    size_t length = strlen(text);
    bool found = g_ascii_strncasecmp(*at, text, length) == 0;
    *at += found ? length : 0;
    return found;
}

/* Numbers */

typedef struct {
    const char *at;
    char plain[LONGEST_NUMBER + 1]; /* as C writes it */
    int length;
} Numeral;

static int copy_digits(Numeral *numeral) {
    int count = 0;
    for (; g_ascii_isdigit(*numeral->at); count++)
        numeral->plain[numeral->length++] = *numeral->at++;
    return count;
}

static bool skip_thousands_mark(const char **at, unsigned style) {
    return **at && (skip(at, style == STYLE_POINT ? "," : ".") || skip(at, " ") || skip(at, "'") ||
                    skip(at, "\u00A0") || skip(at, "\u202F") || skip(at, "\u2019"));
}

/* Returns how many digits there are, or -1 if they are grouped wrongly. */
static int copy_whole_part(Numeral *numeral, unsigned style) {
    bool may_group = *numeral->at != '0';
    int digits = copy_digits(numeral);
    may_group = may_group && digits >= 1 && digits <= 3;
    for (; may_group && skip_thousands_mark(&numeral->at, style); digits += 3)
        if (copy_digits(numeral) != 3)
            return -1;
    return digits;
}

bool notation_read_number(const char *text, unsigned style, Value *number) {
    if (g_ascii_isalpha(*text) || strlen(text) > LONGEST_NUMBER)
        return false;
    Numeral numeral = {text};
    if (skip(&numeral.at, "-") || skip(&numeral.at, "\u2212"))
        numeral.plain[numeral.length++] = '-';
    else
        skip(&numeral.at, "+");
    int digits = copy_whole_part(&numeral, style);
    int whole_length = numeral.length;
    if (digits >= 0 && skip(&numeral.at, style == STYLE_POINT ? "." : ",")) {
        numeral.plain[numeral.length++] = '.';
        digits += copy_digits(&numeral);
    }
    if (digits > 0 && skip(&numeral.at, "e")) {
        numeral.plain[numeral.length++] = 'e';
        if (*numeral.at == '-' || *numeral.at == '+')
            numeral.plain[numeral.length++] = *numeral.at++;
        digits *= copy_digits(&numeral) > 0;
    }
    if (digits <= 0 || *numeral.at)
        return false;
    if (numeral.length > whole_length) {
        *number = value_real(g_ascii_strtod(numeral.plain, NULL));
        return isfinite(number->real);
    }
    *number = value_integer(0);
    return g_ascii_string_to_signed(numeral.plain, 10, INT64_MIN, INT64_MAX, &number->integer,
                                    NULL);
}

unsigned notation_number_styles(const char *text) {
    Value number = {0};
    if (!strpbrk(text, ".,"))
        return notation_read_number(text, STYLE_POINT, &number) ? EITHER_WAY : 0;
    return (notation_read_number(text, STYLE_POINT, &number) ? STYLE_POINT : 0) |
           (notation_read_number(text, STYLE_COMMA, &number) ? STYLE_COMMA : 0);
}

/* Dates */

typedef struct {
    int value;
    int digits; /* 0 for the name of a month */
} DateField;

static bool read_digits(const char **at, DateField *field) {
    *field = (DateField){0};
    for (; g_ascii_isdigit(**at) && field->digits < 4; field->digits++)
        field->value = field->value * 10 + *(*at)++ - '0';
    return field->digits > 0 && !g_ascii_isdigit(**at);
}

static bool read_field(const char **at, DateField *field) {
    static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    size_t letters = 0;
    while (g_ascii_isalpha((*at)[letters]))
        letters++;
    for (int i = 0; letters >= 3 && i < 12; i++) {
        if (g_ascii_strncasecmp(*at, MONTHS[i], letters) == 0) {
            *field = (DateField){i + 1};
            *at += letters;
            return true;
        }
    }
    return read_digits(at, field);
}

/* H:MM[:SS][.000][ AM], as a second of the day. */
static bool read_time(const char *at, int *second) {
    DateField hour = {0};
    DateField minute = {0};
    DateField seconds = {0};
    if (!read_digits(&at, &hour) || !skip(&at, ":") || !read_digits(&at, &minute) ||
        (skip(&at, ":") && !read_digits(&at, &seconds)))
        return false;
    if (skip(&at, ".0"))
        at += strspn(at, "0");
    skip(&at, " ");
    bool afternoon = skip(&at, "pm");
    if (afternoon || skip(&at, "am"))
        hour.value = hour.value > 12 ? 24 : hour.value % 12 + 12 * afternoon;
    *second = (hour.value * 60 + minute.value) * 60 + seconds.value;
    return !*at && hour.value < 24 && minute.value < 60 && seconds.value < 60;
}

static bool arrange(const DateField *fields, bool day_first, CivilDate *date) {
    bool year_first = fields[0].digits == 4;
    day_first = fields[0].digits > 0 && (day_first || fields[1].digits == 0);
    DateField year = fields[year_first ? 0 : 2];
    DateField month = fields[year_first || day_first ? 1 : 0];
    DateField day = fields[year_first ? 2 : day_first ? 0 : 1];
    *date = (CivilDate){year.value, month.value, day.value};
    return year.digits == 4 && day.digits > 0 && day.digits <= 2 && month.digits <= 2 &&
           date->month >= 1 && date->month <= 12 && date->day >= 1 &&
           date->day <= calendar_month_length(date->year, date->month);
}

bool notation_read_date(const char *text, unsigned order, Moment *moment) {
    DateField fields[3];
    const char *at = text;
    bool dotted = false; /* no country writes the month first with dots */
    for (int i = 0; i < 3; i++) {
        if (!read_field(&at, &fields[i]))
            return false;
        dotted = dotted || (i == 0 && *at == '.');
        if (!skip(&at, (const char *[]){"年", "月", "日"}[i]) && i < 2)
            at += strspn(at, "-/., ");
    }
    CivilDate date = {0};
    if (!arrange(fields, dotted || order == ORDER_DAY_FIRST, &date))
        return false;
    *moment = (Moment){calendar_day(date), -1};
    size_t gap = strspn(at, "T, ");
    return !*at || (gap > 0 && read_time(at + gap, &moment->second));
}

unsigned notation_date_orders(const char *text) {
    Moment moment = {0};
    return (notation_read_date(text, ORDER_DAY_FIRST, &moment) ? ORDER_DAY_FIRST : 0) |
           (notation_read_date(text, ORDER_MONTH_FIRST, &moment) ? ORDER_MONTH_FIRST : 0);
}
