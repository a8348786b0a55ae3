#include "diagnose/dataset/notation.h"

#include "base/words.h"

#include <math.h>

static bool skip(const char **at, const char *text) {
    size_t length = strlen(text);
    bool found = g_ascii_strncasecmp(*at, text, length) == 0;
    *at += found ? length : 0;
    return found;
}

/* Numbers */

/* Beside the signs, which Unicode lists. */
static const char CURRENCIES[] = "USD EUR GBP CHF JPY CNY RMB CAD AUD INR BRL MXN SEK NOK DKK PLN "
                                 "CZK HUF RUB US$ R$ A$ C$ HK$ kr kr. руб. Ft zł Kč 元 円 원";
static const char MEASURES[] = "% ％ ‰ kg g mg lb lbs oz km m cm mm mi ft m² m³ l L ml h hrs min "
                               "sec ms days pcs °C °F ℃ kWh km/h 个 件 岁 分 人";

typedef struct {
    const char *at;
    WrittenNumber *numeral;
    int length; /* of numeral->plain */
} NumeralReader;

static bool skip_space(const char **at) {
    return (**at == ' ' || **at & 0x80) &&
           (skip(at, " ") || skip(at, "\u00A0") || skip(at, "\u202F") || skip(at, "\u2009"));
}

static bool skip_minus(const char **at) {
    return (**at == '-' || **at & 0x80) &&
           (skip(at, "-") || skip(at, "\u2212") || skip(at, "\u2013") || skip(at, "－"));
}

static bool skip_mark(const char **at, bool point) {
    return **at && (skip(at, point ? "." : ",") || skip(at, point ? "．" : "，"));
}

/* -1 if no digit is here. */
static int digit_at(const char *at) {
    return *at & 0x80 ? g_unichar_digit_value(g_utf8_get_char(at)) : g_ascii_digit_value(*at);
}

static void put(NumeralReader *reader, int character) {
    reader->numeral->plain[reader->length++] = (char)character;
}

static int copy_digits(NumeralReader *reader) {
    int count = 0;
    for (int digit = 0; (digit = digit_at(reader->at)) >= 0; count++) {
        put(reader, '0' + digit);
        reader->at = g_utf8_next_char(reader->at);
    }
    return count;
}

static size_t currency_length(const char *at) {
    if (!*at || g_ascii_isdigit(*at))
        return 0;
    if (g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_CURRENCY_SYMBOL)
        return (size_t)(g_utf8_next_char(at) - at);
    size_t length = strcspn(at, "0123456789 ()-\xC2");
    return word_n_in(at, length, CURRENCIES) ? length : 0;
}

/* Takes the spaces around it too, or those that stand in its place. */
static void read_currency(NumeralReader *reader) {
    skip_space(&reader->at);
    size_t length = *reader->numeral->currency ? 0 : currency_length(reader->at);
    memcpy(reader->numeral->currency, reader->at, length);
    reader->at += length;
    skip_space(&reader->at);
}

static bool skip_thousands_mark(const char **at, unsigned style) {
    const char *next = *at;
    bool found = *next &&
                 (skip_mark(&next, style != STYLE_POINT) || skip_space(&next) || skip(&next, "'") ||
                  skip(&next, "\u2019")) &&
                 digit_at(next) >= 0;
    *at = found ? next : *at;
    return found;
}

/* False if the digits are grouped wrongly. India groups all but the last three in twos. */
static bool copy_whole_part(NumeralReader *reader, unsigned style) {
    WrittenNumber *numeral = reader->numeral;
    bool may_group = digit_at(reader->at) > 0;
    int group = numeral->whole_digits = copy_digits(reader);
    may_group = may_group && group <= 3;
    for (char mark = *reader->at; may_group && skip_thousands_mark(&reader->at, style);) {
        bool may_be_pair = mark == ',' && group <= 2;
        group = copy_digits(reader);
        if (group != 3 && !(group == 2 && may_be_pair))
            return false;
        numeral->whole_digits += group;
        numeral->grouped = true;
    }
    return !numeral->grouped || group == 3;
}

static bool copy_unsigned(NumeralReader *reader, unsigned style) {
    WrittenNumber *numeral = reader->numeral;
    if (!copy_whole_part(reader, style))
        return false;
    if ((numeral->fractional = skip_mark(&reader->at, style == STYLE_POINT))) {
        put(reader, '.');
        numeral->places = copy_digits(reader);
    }
    if (numeral->whole_digits + numeral->places == 0)
        return false;
    const char *at = reader->at;
    if (g_ascii_tolower(*at) != 'e' || !g_ascii_isdigit(at[1 + (at[1] == '-' || at[1] == '+')]))
        return true;
    numeral->fractional = numeral->has_exponent = true;
    while (!g_ascii_isdigit(*reader->at))
        put(reader, *reader->at++);
    return copy_digits(reader) > 0;
}

/* [currency] ['('] [sign] [currency] digits [currency] ['-' | ')'] [currency] */
bool notation_read_numeral(const char *text, unsigned style, WrittenNumber *numeral) {
    if (strlen(text) > LONGEST_NUMERAL)
        return false;
    *numeral = (WrittenNumber){"-"};
    NumeralReader reader = {text, numeral, 1};
    read_currency(&reader);
    bool bracketed = *reader.at == '(' && skip(&reader.at, "(");
    bool minus = !bracketed && skip_minus(&reader.at);
    numeral->plus = !bracketed && !minus && *reader.at == '+' && skip(&reader.at, "+");
    read_currency(&reader);
    if (!copy_unsigned(&reader, style))
        return false;
    read_currency(&reader);
    numeral->bookkeeping =
        bracketed ? skip(&reader.at, ")") : !minus && !numeral->plus && skip_minus(&reader.at);
    read_currency(&reader);
    if (!minus && !numeral->bookkeeping)
        memmove(numeral->plain, numeral->plain + 1, (size_t)reader.length);
    return !*reader.at && (!bracketed || numeral->bookkeeping);
}

bool numeral_to_value(const WrittenNumber *numeral, Value *number) {
    if (numeral->fractional) {
        *number = value_real(g_ascii_strtod(numeral->plain, NULL));
        return isfinite(number->real);
    }
    *number = value_integer(0);
    return g_ascii_string_to_signed(numeral->plain, 10, INT64_MIN, INT64_MAX, &number->integer,
                                    NULL);
}

unsigned notation_number_styles(const char *text) {
    WrittenNumber numeral;
    bool by_point = notation_read_numeral(text, STYLE_POINT, &numeral);
    if (by_point && !numeral.fractional && !numeral.grouped)
        return EITHER_WAY;
    return (by_point ? STYLE_POINT : 0) |
           (notation_read_numeral(text, STYLE_COMMA, &numeral) ? STYLE_COMMA : 0);
}

bool notation_is_unit(const char *text) {
    return word_in(text, MEASURES) || (*text && currency_length(text) == strlen(text));
}

const char *notation_measure(const char *text) {
    const char *unit = text + strlen(text);
    while (unit > text && !g_ascii_isdigit(unit[-1]))
        unit--;
    g_autofree char *number = g_strndup(text, (size_t)(unit - text));
    skip_space(&unit);
    return word_in(unit, MEASURES) && notation_number_styles(number) ? unit : NULL;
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

bool notation_read_time(const char *text, int *second) {
    const char *at = text;
    DateField hour = {0};
    DateField minute = {0};
    DateField seconds = {0};
    if (!read_digits(&at, &hour) || !(skip(&at, ":") || skip(&at, "时") || skip(&at, "時")) ||
        !read_digits(&at, &minute) ||
        ((skip(&at, ":") || (skip(&at, "分") && *at)) && !read_digits(&at, &seconds)))
        return false;
    skip(&at, "秒");
    if (skip(&at, ".0"))
        at += strspn(at, "0");
    skip_space(&at);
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
    return !*at || (gap > 0 && notation_read_time(at + gap, &moment->second));
}

unsigned notation_date_orders(const char *text) {
    Moment moment = {0};
    return (notation_read_date(text, ORDER_DAY_FIRST, &moment) ? ORDER_DAY_FIRST : 0) |
           (notation_read_date(text, ORDER_MONTH_FIRST, &moment) ? ORDER_MONTH_FIRST : 0);
}

bool notation_is_instant(const char *text) {
    return strlen(text) > strlen("2024-03-05 14:30") && text[4] == '-' && text[7] == '-' &&
           text[13] == ':' && strspn(text, "0123456789-+:.TZ ") == strlen(text);
}

/* With dots or dashes alone it must be written in full, or it may be a version such as 1.2.10. */
bool notation_is_short_date(const char *text, bool expected) {
    g_autoptr(Arena) arena = arena_new();
    return (notation_with_century(arena, text, ORDER_DAY_FIRST) ||
            notation_with_century(arena, text, ORDER_YEAR_FIRST)) &&
           (expected ||
            g_regex_match_simple("^(\\d\\d?/\\d\\d?/|\\d\\d[-.]\\d\\d[-.]|\\d\\d年|"
                                 "\\d\\d?\\.?[- ][A-Za-z]{3}[- ]|[A-Za-z]{3} \\d\\d?, )",
                                 text, 0, 0));
}

const char *notation_with_century(Arena *arena, const char *text, unsigned order) {
    DateField field;
    const char *at = text;
    bool year_first = order == ORDER_YEAR_FIRST || strstr(text, "年");
    for (int i = 0; !year_first && i < 2; i++) {
        if (!read_field(&at, &field) || field.digits == 4)
            return NULL;
        at += strspn(at, "-/., ");
    }
    const char *start = at;
    if (!read_digits(&at, &field) || field.digits != 2)
        return NULL;
    int year = FIRST_SHORT_YEAR + (field.value + 100 - FIRST_SHORT_YEAR % 100) % 100;
    const char *full = arena_printf(arena, "%.*s%d%s", (int)(start - text), text, year, at);
    return notation_date_orders(full) || notation_is_instant(full) ? full : NULL;
}

/* Cells */

bool notation_is_missing(const char *cell) {
    return !cell || !*cell ||
           (!g_ascii_isdigit(*cell) &&
            keyword_in(cell, "NULL (null) \\N NA N/A N.A. #N/A <NA> NaN NaT None - -- – — . ?"));
}

CellLook notation_kind(const char *cell) {
    if (notation_is_missing(cell))
        return CELL_MISSING;
    if (notation_number_styles(cell))
        return CELL_NUMBER;
    return notation_date_orders(cell) || notation_is_instant(cell) ? CELL_DATE : CELL_TEXT;
}
