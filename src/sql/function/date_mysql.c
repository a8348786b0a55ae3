/* MySQL's date functions. Each yields NULL for an argument that is no date. */
#include "base/language.h"
#include "sql/function/builtin.h"
#include "sql/function/moment.h"

enum { DAY_NUMBER_OF_1970 = 719528 };

/* As signature_expect; the call is total if every date is known to be one. */
static SignatureStatus expect_dates(Signature *signature, const char *parameters, TypeKind result) {
    signature->total = true;
    for (int i = 0; i < signature->count; i++)
        if (parameters[i] == 'm' && signature_moment_type(signature, i) == TYPE_TEXT)
            signature->total = false;
    return signature_expect(signature, parameters, result);
}

static SignatureStatus check_integer_of_dates(Signature *signature) {
    return expect_dates(signature, "mm", TYPE_INTEGER);
}

static SignatureStatus check_date_of_date(Signature *signature) {
    return expect_dates(signature, "m", TYPE_DATE);
}

static SignatureStatus check_datetime_of_date(Signature *signature) {
    return expect_dates(signature, "m", TYPE_DATETIME);
}

static SignatureStatus check_text_of_date(Signature *signature) {
    return expect_dates(signature, "m", TYPE_TEXT);
}

static CallStatus yield_part(Call *call, int index, DatePart part) {
    Moment moment;
    if (part >= PART_HOUR && calendar_parse_time(call->args[index], &moment))
        return yield_integer(call, moment_part(moment, part));
    bool is_date = moment_argument(call, index, &moment);
    /* Where a time is wanted, '2024-03-05' is read as 00:20:24. */
    if (!type_is_calendar(call->types[index].kind) && moment.second < 0 &&
        (part >= PART_HOUR || (part == PART_DAY && index > 0 && !is_date)))
        return call_unsure(call, N_("a time is spelt in a way that is not modelled"));
    return yield(call, is_date ? value_integer(moment_part(moment, part)) : value_null());
}

static CallStatus apply_part(Call *call) {
    return yield_part(call, 0, call->variant);
}

static SignatureStatus check_time_part(Signature *signature) {
    SignatureStatus status = check_integer_of_dates(signature);
    return signature->types[0] == TYPE_TIME ? SIGNATURE_VALID : status;
}

static SignatureStatus check_extract(Signature *signature) {
    const char *name = signature_text(signature, 0);
    DatePart part;
    if (!name || !date_part_find(signature->dialect, name, &part))
        return SIGNATURE_UNMODELLED;
    SignatureStatus status = expect_dates(signature, "tm", TYPE_INTEGER);
    return signature->types[1] == TYPE_TIME && part >= PART_HOUR ? SIGNATURE_VALID : status;
}

static CallStatus apply_extract(Call *call) {
    DatePart part = PART_YEAR;
    date_part_find(call->dialect, text_argument(call, 0), &part);
    return yield_part(call, 1, part);
}

static SignatureStatus check_week(Signature *signature) {
    SignatureStatus status = expect_dates(signature, "mi", TYPE_INTEGER);
    /* A NULL mode is taken for 0. */
    const Value *mode =
        signature->count > 1 && signature->constants ? signature->constants[1] : NULL;
    return signature->count > 1 && (!mode || value_is_null(*mode)) ? SIGNATURE_UNMODELLED : status;
}

/* The first day of week 1, which is the first whole week or the first with four days. */
static int first_week_start(int year, int mode) {
    bool from_monday = mode & 1, is_whole = from_monday == !!(mode & 4);
    int anchor = calendar_day((CivilDate){year, 1, is_whole ? 7 : 4});
    return anchor - (calendar_weekday(anchor) + 7 - from_monday) % 7;
}

enum { WEEK_ALONE, WEEK_WITH_YEAR };

/* Bit 1 of the mode lets a week belong to the year before or after; else there is a week 0. */
static CallStatus apply_week(Call *call) {
    int mode = call->count > 1 ? (int)count_argument(call, 1) & 7 : 0;
    Moment moment;
    if (!moment_argument(call, 0, &moment))
        return yield(call, value_null());
    int year = calendar_civil(moment.day).year;
    if ((mode & 2) || call->variant == WEEK_WITH_YEAR)
        year += (moment.day >= first_week_start(year + 1, mode)) -
                (moment.day < first_week_start(year, mode));
    int week = (moment.day - first_week_start(year, mode) + 7) / 7;
    return yield_integer(call, call->variant == WEEK_WITH_YEAR ? year * 100 + week : week);
}

static CallStatus apply_last_day(Call *call) {
    Moment moment;
    if (!moment_argument(call, 0, &moment))
        return yield(call, value_null());
    CivilDate date = calendar_civil(moment.day);
    moment.day += calendar_month_length(date.year, date.month) - date.day;
    return yield_moment(call, moment, TYPE_DATE);
}

static CallStatus apply_to_days(Call *call) {
    Moment moment;
    if (!moment_argument(call, 0, &moment))
        return yield(call, value_null());
    return yield_integer(call, moment.day + DAY_NUMBER_OF_1970);
}

static CallStatus apply_from_days(Call *call) {
    int day = (int)count_argument(call, 0) - DAY_NUMBER_OF_1970;
    if (day > CALENDAR_LAST_DAY)
        return call_unsure(call, N_("a date is outside the years 1 to 9999"));
    return yield_moment(call, (Moment){day, -1}, TYPE_DATE);
}

static SignatureStatus check_difference(Signature *signature) {
    const char *unit = signature_text(signature, 0);
    if (!unit || !date_unit_find(signature->dialect, unit))
        return SIGNATURE_UNMODELLED;
    return expect_dates(signature, "tmm", TYPE_INTEGER);
}

static int whole_months(Moment from, Moment to) {
    if (moment_seconds(to) < moment_seconds(from))
        return -whole_months(to, from);
    CivilDate a = calendar_civil(from.day), b = calendar_civil(to.day);
    bool falls_short =
        moment_seconds((Moment){b.day, to.second}) < moment_seconds((Moment){a.day, from.second});
    return (b.year - a.year) * 12 + b.month - a.month - falls_short;
}

static CallStatus apply_difference(Call *call) {
    const DateUnit *unit = date_unit_find(call->dialect, text_argument(call, 0));
    Moment from, to;
    if (!moment_argument(call, 1, &from) || !moment_argument(call, 2, &to))
        return yield(call, value_null());
    /* Only whole seconds count. */
    if (to.micro != from.micro) {
        int64_t seconds = moment_seconds(to) - moment_seconds(from);
        to = moment_shifted(to, seconds > 0 ? -(to.micro < from.micro)
                                            : seconds < 0 && to.micro > from.micro);
    }
    if (unit->months > 0)
        return yield_integer(call, whole_months(from, to) / unit->months);
    return yield_integer(call, (moment_seconds(to) - moment_seconds(from)) / unit->seconds);
}

static SignatureStatus check_format(Signature *signature) {
    SignatureStatus status = expect_dates(signature, "mt", TYPE_TEXT);
    signature->total &= signature_text(signature, 1) != NULL;
    return signature_format_is_modelled(signature, 1) ? status : SIGNATURE_UNMODELLED;
}

/* The variant is the code of a name, or 0 if the format is an argument. */
static CallStatus apply_format(Call *call) {
    const char code[] = {'%', (char)call->variant, '\0'};
    Moment moment;
    if (!moment_argument(call, 0, &moment))
        return yield(call, value_null());
    return yield_formatted(call, call->variant ? code : text_argument(call, 1), moment);
}

static SignatureStatus check_str_to_date(Signature *signature) {
    if (g_strcmp0(signature_text(signature, 1), "%Y-%m-%d") != 0)
        return SIGNATURE_UNMODELLED;
    return signature_expect(signature, "t", TYPE_DATE);
}

#define DATE(name, least, most, operation, ...) \
    { name, MYSQL, least, most, PARTIAL, operation, __VA_ARGS__ }
#define PART(name, check, part) DATE(name, 1, 1, OPERATION_OTHER, check, apply_part, part)

static const Function FUNCTIONS[] = {
    DATE("op interval", 3, 3, OPERATION_ADD_INTERVAL, check_interval, apply_interval),
    DATE("op extract", 2, 2, OPERATION_OTHER, check_extract, apply_extract),
    DATE("datediff", 2, 2, OPERATION_DAYS_BETWEEN, check_integer_of_dates, apply_days_between),
    DATE("timestampdiff", 3, 3, OPERATION_OTHER, check_difference, apply_difference),
    DATE("date", 1, 1, OPERATION_DATE, check_date_of_date, apply_calendar, TYPE_DATE),
    DATE("timestamp", 1, 1, OPERATION_OTHER, check_datetime_of_date, apply_calendar, TYPE_DATETIME),
    DATE("last_day", 1, 1, OPERATION_OTHER, check_date_of_date, apply_last_day),
    DATE("to_days", 1, 1, OPERATION_DAY_NUMBER, check_integer_of_dates, apply_to_days),
    DATE("from_days", 1, 1, OPERATION_OTHER, check_date_of_integers, apply_from_days),
    DATE("week", 1, 2, OPERATION_OTHER, check_week, apply_week, WEEK_ALONE),
    DATE("yearweek", 1, 2, OPERATION_OTHER, check_week, apply_week, WEEK_WITH_YEAR),
    DATE("date_format", 2, 2, OPERATION_OTHER, check_format, apply_format),
    DATE("monthname", 1, 1, OPERATION_OTHER, check_text_of_date, apply_format, 'M'),
    DATE("dayname", 1, 1, OPERATION_OTHER, check_text_of_date, apply_format, 'W'),
    DATE("str_to_date", 2, 2, OPERATION_OTHER, check_str_to_date, apply_read_iso_date),
    PART("year", check_integer_of_dates, PART_YEAR),
    PART("quarter", check_integer_of_dates, PART_QUARTER),
    PART("month", check_integer_of_dates, PART_MONTH),
    PART("weekofyear", check_integer_of_dates, PART_ISO_WEEK),
    PART("day", check_integer_of_dates, PART_DAY),
    PART("dayofmonth", check_integer_of_dates, PART_DAY),
    PART("dayofyear", check_integer_of_dates, PART_DAY_OF_YEAR),
    PART("dayofweek", check_integer_of_dates, PART_SUNDAY_1),
    PART("weekday", check_integer_of_dates, PART_MONDAY_0),
    PART("hour", check_time_part, PART_HOUR),
    PART("minute", check_time_part, PART_MINUTE),
    PART("second", check_time_part, PART_SECOND),
};

FUNCTION_TABLE(MYSQL_DATE_TABLE, FUNCTIONS);
