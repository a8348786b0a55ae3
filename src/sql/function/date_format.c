/* Dates as text: SQLite's strftime, MySQL's DATE_FORMAT and PostgreSQL's to_char. */
#include "base/language.h"
#include "base/words.h"
#include "sql/function/builtin.h"
#include "sql/function/moment.h"

typedef enum {
    STYLE_NUMBER,  /* padded with zeros to the width */
    STYLE_ORDINAL, /* 1st, 2nd */
    STYLE_NAME,    /* cut to the width, or for to_char padded to it */
    STYLE_MERIDIEM,
    STYLE_EPOCH,
    STYLE_JULIAN,
    STYLE_FORMAT, /* short for another format */
} Style;

typedef struct {
    const char *code;
    unsigned dialects;
    Style style;
    DatePart part;
    int width;
    const char *format;
} FormatCode;

/* A code comes before any shorter one that it starts with. */
static const FormatCode CODES[] = {
    {"%Y", SQLITE | MYSQL, STYLE_NUMBER, PART_YEAR, 4},
    {"%m", SQLITE | MYSQL, STYLE_NUMBER, PART_MONTH, 2},
    {"%d", SQLITE | MYSQL, STYLE_NUMBER, PART_DAY, 2},
    {"%H", SQLITE | MYSQL, STYLE_NUMBER, PART_HOUR, 2},
    {"%S", SQLITE | MYSQL, STYLE_NUMBER, PART_SECOND, 2},
    {"%j", SQLITE | MYSQL, STYLE_NUMBER, PART_DAY_OF_YEAR, 3},
    {"%w", SQLITE | MYSQL, STYLE_NUMBER, PART_SUNDAY_0, 1},

    {"%M", SQLITE, STYLE_NUMBER, PART_MINUTE, 2},
    {"%W", SQLITE, STYLE_NUMBER, PART_MONDAY_WEEK, 2},
    {"%f", SQLITE, STYLE_FORMAT, .format = "%S.000"},
    {"%s", SQLITE, STYLE_EPOCH},
    {"%J", SQLITE, STYLE_JULIAN},

    {"%y", MYSQL, STYLE_NUMBER, PART_SHORT_YEAR, 2},
    {"%c", MYSQL, STYLE_NUMBER, PART_MONTH, 1},
    {"%e", MYSQL, STYLE_NUMBER, PART_DAY, 1},
    {"%D", MYSQL, STYLE_ORDINAL, PART_DAY},
    {"%M", MYSQL, STYLE_NAME, PART_MONTH},
    {"%b", MYSQL, STYLE_NAME, PART_MONTH, 3},
    {"%W", MYSQL, STYLE_NAME, PART_SUNDAY_0},
    {"%a", MYSQL, STYLE_NAME, PART_SUNDAY_0, 3},
    {"%U", MYSQL, STYLE_NUMBER, PART_SUNDAY_WEEK, 2},
    {"%v", MYSQL, STYLE_NUMBER, PART_ISO_WEEK, 2},
    {"%x", MYSQL, STYLE_NUMBER, PART_ISO_YEAR, 4},
    {"%k", MYSQL, STYLE_NUMBER, PART_HOUR, 1},
    {"%h", MYSQL, STYLE_NUMBER, PART_HOUR_12, 2},
    {"%I", MYSQL, STYLE_NUMBER, PART_HOUR_12, 2},
    {"%l", MYSQL, STYLE_NUMBER, PART_HOUR_12, 1},
    {"%i", MYSQL, STYLE_NUMBER, PART_MINUTE, 2},
    {"%s", MYSQL, STYLE_NUMBER, PART_SECOND, 2},
    {"%p", MYSQL, STYLE_MERIDIEM},
    {"%f", MYSQL, STYLE_FORMAT, .format = "000000"},
    {"%T", MYSQL, STYLE_FORMAT, .format = "%H:%i:%s"},
    {"%r", MYSQL, STYLE_FORMAT, .format = "%h:%i:%s %p"},

    {"YYYY", POSTGRES, STYLE_NUMBER, PART_YEAR, 4},
    {"YY", POSTGRES, STYLE_NUMBER, PART_SHORT_YEAR, 2},
    {"IYYY", POSTGRES, STYLE_NUMBER, PART_ISO_YEAR, 4},
    {"IW", POSTGRES, STYLE_NUMBER, PART_ISO_WEEK, 2},
    {"ID", POSTGRES, STYLE_NUMBER, PART_MONDAY_1, 1},
    {"Q", POSTGRES, STYLE_NUMBER, PART_QUARTER, 1},
    {"MM", POSTGRES, STYLE_NUMBER, PART_MONTH, 2},
    {"MONTH", POSTGRES, STYLE_NAME, PART_MONTH, 9},
    {"MON", POSTGRES, STYLE_NAME, PART_MONTH, 3},
    {"DAY", POSTGRES, STYLE_NAME, PART_SUNDAY_0, 9},
    {"DY", POSTGRES, STYLE_NAME, PART_SUNDAY_0, 3},
    {"DDD", POSTGRES, STYLE_NUMBER, PART_DAY_OF_YEAR, 3},
    {"DD", POSTGRES, STYLE_NUMBER, PART_DAY, 2},
    {"D", POSTGRES, STYLE_NUMBER, PART_SUNDAY_1, 1},
    {"HH24", POSTGRES, STYLE_NUMBER, PART_HOUR, 2},
    {"HH12", POSTGRES, STYLE_NUMBER, PART_HOUR_12, 2},
    {"HH", POSTGRES, STYLE_NUMBER, PART_HOUR_12, 2},
    {"MI", POSTGRES, STYLE_NUMBER, PART_MINUTE, 2},
    {"SS", POSTGRES, STYLE_NUMBER, PART_SECOND, 2},
    {"AM", POSTGRES, STYLE_MERIDIEM},
    {"PM", POSTGRES, STYLE_MERIDIEM},
};

static const char *name_of(Moment moment, DatePart part) {
    static const char *const MONTHS[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};
    static const char *const DAYS[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday"};
    int number = moment_part(moment, part);
    return part == PART_MONTH ? MONTHS[number - 1] : DAYS[number];
}

static const char *ordinal_suffix(int number) {
    static const char *const SUFFIXES[] = {"th", "st", "nd", "rd"};
    return SUFFIXES[number % 10 > 3 || number / 10 == 1 ? 0 : number % 10];
}

/* Versions print different numbers of digits, so only midnight and noon are sure. */
static FormatStatus write_julian(GString *out, Moment moment) {
    const int julian_day_of_1970 = 2440587; /* and a half */
    if (moment.second > 0 && moment.second != SECONDS_A_DAY / 2)
        return FORMAT_UNMODELLED;
    bool is_noon = moment.second > 0;
    g_string_append_printf(out, "%d%s", moment.day + julian_day_of_1970 + is_noon,
                           is_noon ? "" : ".5");
    return FORMAT_DONE;
}

static FormatStatus write_code(GString *out, const Dialect *dialect, const FormatCode *code,
                               bool padded, Moment moment) {
    int width = padded ? code->width : 0;
    int number = moment_part(moment, code->part);
    switch (code->style) {
    case STYLE_NUMBER:
        g_string_append_printf(out, "%0*d", width, number);
        break;
    case STYLE_ORDINAL:
        g_string_append_printf(out, "%d%s", number, ordinal_suffix(number));
        break;
    case STYLE_NAME:
        g_string_append_printf(out, "%-*.*s", width, code->width > 0 ? code->width : -1,
                               name_of(moment, code->part));
        break;
    case STYLE_MERIDIEM:
        g_string_append(out, moment.second < SECONDS_A_DAY / 2 ? "AM" : "PM");
        break;
    case STYLE_EPOCH:
        g_string_append_printf(out, "%" G_GINT64_FORMAT, moment_seconds(moment));
        break;
    case STYLE_JULIAN:
        return write_julian(out, moment);
    case STYLE_FORMAT:
        return moment_format(out, dialect, code->format, moment);
    }
    return FORMAT_DONE;
}

static const FormatCode *find_code(const Dialect *dialect, const char *at) {
    WordOrder *order = dialect_has(dialect, DATE_TEMPLATES) ? g_ascii_strncasecmp : strncmp;
    return TABLE_FIND(code, CODES,
                      (code->dialects & dialect->id) &&
                          order(at, code->code, strlen(code->code)) == 0);
}

static FormatStatus format_percent_codes(GString *out, const Dialect *dialect, const char *at,
                                         Moment moment) {
    /* SQLite 3.44 and 3.46 added these; before, they made the result NULL. */
    const char *recent_codes = "eFGgIklpPRTuUV";
    FormatStatus status = *at == '\0' ? FORMAT_UNMODELLED : FORMAT_DONE;
    while (*at != '\0' && status == FORMAT_DONE) {
        const FormatCode *code = *at == '%' ? find_code(dialect, at) : NULL;
        if (code)
            status = write_code(out, dialect, code, true, moment);
        else if (*at != '%' || at[1] == '%')
            g_string_append_c(out, *at);
        else
            return dialect_has(dialect, UNKNOWN_DATE_CODE_IS_NULL) && !strchr(recent_codes, at[1])
                       ? FORMAT_WRONG
                       : FORMAT_UNMODELLED;
        at += *at == '%' ? 2 : 1;
    }
    return status;
}

/* A name takes the case of its code: MONTH, Month or month. False for any other mixture. */
static bool copy_case(char *written, const char *spelt, const FormatCode *code) {
    size_t length = strlen(code->code), capitals = strspn(spelt, "ABCDEFGHIJKLMNOPQRSTUVWXYZ124");
    size_t skipped = code->style == STYLE_NAME && capitals == 1;
    bool upper = capitals >= length;
    if (!upper && strspn(spelt + skipped, "abcdefghijklmnopqrstuvwxyz124") < length - skipped)
        return false;
    for (char *at = written + skipped; *at != '\0'; at++)
        *at = upper ? g_ascii_toupper(*at) : g_ascii_tolower(*at);
    return true;
}

/* Whether a code runs on into a longer one that is not modelled, such as YYY or SSSS. */
static bool runs_on(const char *end) {
    return g_ascii_tolower(*end) == g_ascii_tolower(end[-1]);
}

static FormatStatus format_template(GString *out, const Dialect *dialect, const char *at,
                                    Moment moment) {
    if (*at == '\0')
        return FORMAT_UNMODELLED;
    while (*at != '\0') {
        bool padded = !g_str_has_prefix(at, "FM") && !g_str_has_prefix(at, "fm");
        const char *start = padded ? at : at + 2;
        const FormatCode *code = find_code(dialect, start);
        if (!code) {
            if (g_ascii_isalpha(*at) || *at == '"' || *at == '\\')
                return FORMAT_UNMODELLED;
            g_string_append_c(out, *at++);
            continue;
        }
        size_t written = out->len;
        write_code(out, dialect, code, padded, moment);
        at = start + strlen(code->code);
        if (!copy_case(out->str + written, start, code) || runs_on(at))
            return FORMAT_UNMODELLED;
    }
    return FORMAT_DONE;
}

FormatStatus moment_format(GString *out, const Dialect *dialect, const char *format,
                           Moment moment) {
    return dialect_has(dialect, DATE_TEMPLATES)
               ? format_template(out, dialect, format, moment)
               : format_percent_codes(out, dialect, format, moment);
}

bool signature_format_is_modelled(const Signature *signature, int index) {
    const char *format = signature_text(signature, index);
    g_autoptr(GString) out = g_string_new(NULL);
    return !format ||
           moment_format(out, signature->dialect, format, (Moment){0}) != FORMAT_UNMODELLED;
}

CallStatus yield_formatted(Call *call, const char *format, Moment moment) {
    g_autoptr(GString) out = g_string_new(NULL);
    FormatStatus status = moment_format(out, call->dialect, format, moment);
    bool shows_fraction = moment.micro != 0 && (strstr(format, "%f") || strstr(format, "%J"));
    if (status == FORMAT_UNMODELLED || shows_fraction || calendar_civil(moment.day).year <= 1000)
        return call_unsure(call, N_("a date format is not modelled"));
    return status == FORMAT_DONE ? yield_string(call, out) : yield(call, value_null());
}
