/* SQLite's date functions, which read a time and then change it with each modifier in turn. */
#include "base/language.h"
#include "sql/function/builtin.h"
#include "sql/function/moment.h"

#define JULIAN_DAY_OF_1970 2440587.5

typedef enum {
    READ_DONE,
    READ_NULL, /* no version of SQLite accepts it */
    READ_UNMODELLED,
} Reading;

/* In a shape, 9 stands for any digit. */
static bool starts_like(const char *text, const char *shape) {
    for (; *shape != '\0'; text++, shape++)
        if (*shape == '9' ? !g_ascii_isdigit(*text) : *text != *shape)
            return false;
    return true;
}

static bool starts_with_word(const char *text, const char *word) {
    return g_ascii_strncasecmp(text, word, strlen(word)) == 0;
}

static Reading moment_of_seconds(double seconds, Moment *moment) {
    if (!(fabs(seconds) < 1e12) || seconds != trunc(seconds))
        return READ_UNMODELLED;
    int micro = moment->micro;
    *moment = moment_at((int64_t)seconds);
    moment->micro = micro;
    return READ_DONE;
}

static Reading read_text(Value text, Moment *moment) {
    /* Each version rounds digits past the milliseconds in its own way. */
    const char *point = strchr(text.bytes, '.');
    if (point && g_ascii_isdigit(text.bytes[0]) && strspn(point + 1, "0123456789") > 3)
        return READ_UNMODELLED;
    if (starts_like(text.bytes, "9999-99-99")) {
        bool is_plain = text.length == 10 || starts_like(text.bytes + 11, "99:99");
        return is_plain && moment_read(text, moment) ? READ_DONE : READ_UNMODELLED;
    }
    if (starts_like(text.bytes, "99:99")) {
        bool is_time = calendar_parse_time(text, moment);
        moment->day = calendar_day((CivilDate){2000, 1, 1});
        return is_time ? READ_DONE : READ_UNMODELLED;
    }
    bool is_special = starts_like(text.bytes, "-9999-") ||
                      g_ascii_strcasecmp(text.bytes, "now") == 0 ||
                      starts_with_word(text.bytes, "subsec");
    return is_special ? READ_UNMODELLED : READ_NULL;
}

/* A number is a Julian day, unless the first modifier says that it counts seconds. */
static Reading read_time(Value time, bool counts_seconds, Moment *moment) {
    if (time.kind == VALUE_BLOB || (counts_seconds && !value_is_number(time)))
        return READ_UNMODELLED;
    if (time.kind == VALUE_TEXT)
        return read_text(time, moment);
    double number = value_to_double(time);
    return moment_of_seconds(
        counts_seconds ? number : (number - JULIAN_DAY_OF_1970) * SECONDS_A_DAY, moment);
}

/* start of day | start of month | start of year */
static Reading move_to_start(const char *period, Moment *moment) {
    CivilDate date = calendar_civil(moment->day);
    if (g_ascii_strcasecmp(period, "year") == 0)
        date = (CivilDate){date.year, 1, 1};
    else if (g_ascii_strcasecmp(period, "month") == 0)
        date.day = 1;
    else if (g_ascii_strcasecmp(period, "day") != 0)
        return READ_NULL;
    *moment = (Moment){calendar_day(date), 0};
    return READ_DONE;
}

/* weekday N */
static Reading move_to_weekday(const char *digit, Moment *moment) {
    if (digit[0] < '0' || digit[0] > '6' || digit[1] != '\0')
        return READ_UNMODELLED;
    moment->day += (digit[0] - '0' - calendar_weekday(moment->day) + 7) % 7;
    return READ_DONE;
}

/* N days, N months and so on. A day past the month's end runs on into the next. */
static Reading move_by_amount(const char *modifier, Moment *moment) {
    Numeral numeral = numeral_scan(value_text(modifier));
    const char *after = modifier + numeral.length;
    if (numeral.length == 0 || numeral.start != modifier || *modifier == '.' ||
        strpbrk(after, ":-\t\n\v\f\r"))
        return READ_UNMODELLED;
    const DateUnit *unit = date_unit_find(dialect_get(SQLITE), after + strspn(after, " "));
    if (!unit || *after != ' ')
        return READ_NULL;
    double amount = g_ascii_strtod(modifier, NULL);
    if (unit->months == 0)
        return moment_of_seconds((double)moment_seconds(*moment) + amount * unit->seconds, moment);
    if (amount != trunc(amount) || fabs(amount) > 1e6)
        return READ_UNMODELLED;
    int64_t months = (int64_t)amount * unit->months;
    moment->day = calendar_day(civil_add_months(calendar_civil(moment->day), months));
    return READ_DONE;
}

static Reading modify(const char *modifier, Moment *moment) {
    static const char *const UNMODELLED[] = {"localtime", "utc",     "auto",  "julianday",
                                             "unixepoch", "ceiling", "floor", "subsec"};
    if (starts_with_word(modifier, "start of "))
        return move_to_start(modifier + strlen("start of "), moment);
    if (starts_with_word(modifier, "weekday "))
        return move_to_weekday(modifier + strlen("weekday "), moment);
    if (TABLE_FIND(word, UNMODELLED, starts_with_word(modifier, *word)))
        return READ_UNMODELLED;
    return g_ascii_isalpha(*modifier) || *modifier == '\0' ? READ_NULL
                                                           : move_by_amount(modifier, moment);
}

static bool is_unixepoch(const char *modifier) {
    return g_ascii_strcasecmp(modifier, "unixepoch") == 0;
}

/* The moment that the arguments from `first` on describe. False if there is none. */
static bool described_moment(Call *call, int first, Moment *moment) {
    int next = first + 1;
    bool counts_seconds = next < call->count && is_unixepoch(text_argument(call, next));
    Reading reading = read_time(coerce_if_numeric(call, call->args[first]), counts_seconds, moment);
    for (next += counts_seconds; reading == READ_DONE; next++) {
        if (moment->day > CALENDAR_LAST_DAY && next == call->count)
            return false;
        if (!moment_in_range(*moment))
            break;
        if (next == call->count)
            return true;
        reading = modify(text_argument(call, next), moment);
    }
    if (reading != READ_NULL)
        call_unsure(call, N_("a time or its modifier is not modelled"));
    return false;
}

/* Tries the constant arguments. With none at all, the time is now. */
static SignatureStatus check_described(Signature *signature, int first, TypeKind result) {
    signature->result = result;
    if (signature->count <= first)
        return SIGNATURE_UNMODELLED;
    const char *time = signature_text(signature, first);
    if (time && g_ascii_strcasecmp(time, "now") == 0)
        return SIGNATURE_UNMODELLED;
    for (int i = first + 1; i < signature->count; i++) {
        const char *modifier = signature_text(signature, i);
        if (modifier && !(i == first + 1 && is_unixepoch(modifier)) &&
            modify(modifier, &(Moment){0}) == READ_UNMODELLED)
            return SIGNATURE_UNMODELLED;
    }
    signature->total = signature->count == first + 1 && type_is_calendar(signature->types[first]);
    return SIGNATURE_VALID;
}

static SignatureStatus check_date(Signature *signature) {
    return check_described(signature, 0, TYPE_DATE);
}

static SignatureStatus check_datetime(Signature *signature) {
    return check_described(signature, 0, TYPE_DATETIME);
}

static SignatureStatus check_time(Signature *signature) {
    return check_described(signature, 0, TYPE_TIME);
}

static SignatureStatus check_julian(Signature *signature) {
    return check_described(signature, 0, TYPE_REAL);
}

/* A modifier that is not a constant could be 'subsec', which makes the result a real. */
static SignatureStatus check_epoch(Signature *signature) {
    for (int i = 1; i < signature->count; i++)
        if (!signature_text(signature, i))
            return check_described(signature, 0, TYPE_NUMBER);
    return check_described(signature, 0, TYPE_INTEGER);
}

static SignatureStatus check_strftime(Signature *signature) {
    const char *format = signature_text(signature, 0);
    bool is_date = format && strcmp(format, "%Y-%m-%d") == 0;
    SignatureStatus status = check_described(signature, 1, is_date ? TYPE_DATE : TYPE_TEXT);
    g_autoptr(GString) out = g_string_new(NULL);
    if (!format || moment_format(out, signature->dialect, format, (Moment){0}) != FORMAT_DONE)
        signature->total = false;
    return signature_format_is_modelled(signature, 0) ? status : SIGNATURE_UNMODELLED;
}

/* SQLite counts milliseconds. */
static double julian_day(Moment moment) {
    double seconds = (double)moment_seconds(moment) + JULIAN_DAY_OF_1970 * SECONDS_A_DAY;
    return (seconds * 1000 + moment.micro / 1000.0) / (SECONDS_A_DAY * 1000.0);
}

/* The variant is the type to yield. */
static CallStatus apply_moment(Call *call) {
    Moment moment = {0};
    if (!described_moment(call, 0, &moment))
        return yield(call, value_null());
    switch (call->variant) {
    case TYPE_TIME:
        return yield(call, calendar_format_time(call->arena, (Moment){0, moment.second}));
    case TYPE_INTEGER:
        return yield_integer(call, moment_seconds(moment));
    case TYPE_REAL:
        return yield_real(call, julian_day(moment));
    default:
        return yield_moment(call, (Moment){moment.day, moment.second}, call->variant);
    }
}

static CallStatus apply_strftime(Call *call) {
    Moment moment = {0};
    if (!described_moment(call, 1, &moment))
        return yield(call, value_null());
    return yield_formatted(call, text_argument(call, 0), moment);
}

static const Function FUNCTIONS[] = {
    {"date", SQLITE, 0, MANY, PARTIAL, OPERATION_DATE, check_date, apply_moment, TYPE_DATE},
    {"time", SQLITE, 0, MANY, PARTIAL, OPERATION_OTHER, check_time, apply_moment, TYPE_TIME},
    {"datetime", SQLITE, 0, MANY, PARTIAL, OPERATION_OTHER, check_datetime, apply_moment,
     TYPE_DATETIME},
    {"julianday", SQLITE, 0, MANY, PARTIAL, OPERATION_DAY_NUMBER, check_julian, apply_moment,
     TYPE_REAL},
    {"unixepoch", SQLITE, 0, MANY, PARTIAL, OPERATION_OTHER, check_epoch, apply_moment,
     TYPE_INTEGER},
    {"strftime", SQLITE, 1, MANY, PARTIAL, OPERATION_OTHER, check_strftime, apply_strftime},
};

FUNCTION_TABLE(SQLITE_DATE_TABLE, FUNCTIONS);
