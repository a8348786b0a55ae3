#include "sql/function/moment.h"

#include "base/language.h"
#include "base/words.h"
#include "sql/function/builtin.h"

#include <stdlib.h>

/* Steps over `least` to `most` digits; -1 if there are too few. */
static int take_number(const char **at, int least, int most) {
    int number = 0, count = 0;
    for (; count < most && g_ascii_isdigit(**at); count++, ++*at)
        number = number * 10 + (**at - '0');
    return count >= least ? number : -1;
}

static bool take(const char **at, char wanted) {
    bool found = **at == wanted;
    *at += found;
    return found;
}

static bool take_date(const char **at, int *day) {
    CivilDate date = {.year = take_number(at, 4, 4)};
    char separator = **at;
    bool is_separated = take(at, '-') || take(at, '/');
    date.month = take_number(at, is_separated ? 1 : 2, 2);
    if (is_separated && !take(at, separator))
        return false;
    date.day = take_number(at, is_separated ? 1 : 2, 2);
    if (date.year < 1 || date.month < 1 || date.month > 12 || date.day < 1 ||
        date.day > calendar_month_length(date.year, date.month))
        return false;
    *day = calendar_day(date);
    return is_separated || **at == '\0';
}

static bool take_time(const char **at, Moment *moment) {
    int hours = take_number(at, 1, 2);
    int minutes = take(at, ':') ? take_number(at, 2, 2) : -1;
    bool has_seconds = take(at, ':');
    int seconds = has_seconds ? take_number(at, 2, 2) : 0;
    moment->second = hours * 3600 + minutes * 60 + seconds;
    moment->micro = has_seconds ? calendar_take_fraction(at) : 0;
    return hours >= 0 && hours < 24 && minutes >= 0 && minutes < 60 && seconds >= 0 && seconds < 60;
}

static bool take_moment(const char **at, Moment *moment) {
    *moment = (Moment){0, -1};
    return take_date(at, &moment->day) &&
           (!(take(at, ' ') || take(at, 'T')) || take_time(at, moment));
}

/* Z, UTC, +02, -0330 or +05:30, as seconds ahead of UTC. */
static bool take_offset(const char **at, int *offset) {
    *offset = 0;
    take(at, ' ');
    if (keyword_in(*at, "z utc gmt")) {
        *at += strlen(*at);
        return true;
    }
    int sign = take(at, '+') ? 1 : take(at, '-') ? -1 : 0;
    int hours = take_number(at, 2, 2);
    int minutes = take(at, ':') || **at != '\0' ? take_number(at, 2, 2) : 0;
    *offset = sign * (hours * 3600 + minutes * 60);
    return sign != 0 && hours >= 0 && hours < 16 && minutes >= 0 && minutes < 60;
}

bool moment_read(Value text, Moment *moment) {
    const char *at = text.bytes;
    return text.kind == VALUE_TEXT && take_moment(&at, moment) && at == text.bytes + text.length;
}

static bool read_with_offset(Value text, Moment *moment, int *offset) {
    const char *at = text.bytes;
    if (text.kind != VALUE_TEXT)
        return false;
    if (take_moment(&at, moment) && moment->second >= 0)
        return take_offset(&at, offset) && *at == '\0';
    /* A date alone is its midnight. */
    at = text.bytes;
    *moment = (Moment){0};
    return take_date(&at, &moment->day) && *at == ' ' && take_offset(&at, offset) && *at == '\0';
}

static int session_offset(Call *call, bool (*find)(const char *, Moment, int *), Moment moment) {
    int offset = 0;
    call->settings_read |= SETTING_TIME_ZONE;
    const char *zone = call->settings.time_zone;
    if (zone && dialect_has(call->dialect, OFFSET_ZONES_POINT_EAST) &&
        zone_fixed_offset(zone, &offset))
        return offset;
    if (!zone || !find(zone, moment, &offset))
        call_unsure(call, N_("the offset of the session's time zone is not known"));
    return offset;
}

Moment moment_in_session(Call *call, Moment instant) {
    return moment_shifted(instant, session_offset(call, zone_offset_at_instant, instant));
}

Moment instant_in_session(Call *call, Moment local) {
    return moment_shifted(local, -session_offset(call, zone_offset_at_local, local));
}

Value instant_to_text(Call *call, Value instant) {
    Moment moment;
    if (!calendar_parse(instant, &moment))
        return instant;
    int offset = session_offset(call, zone_offset_at_instant, moment);
    moment = moment_shifted(moment, offset);
    if (!moment_in_range(moment) || offset % 60 != 0) {
        call_unsure(call, N_("a date is outside the years 1 to 9999"));
        return instant;
    }
    int minutes = abs(offset) / 60;
    const char *text =
        arena_printf(call->arena, "%s%c%02d", calendar_format(call->arena, moment).bytes,
                     offset < 0 ? '-' : '+', minutes / 60);
    return value_text(minutes % 60 ? arena_printf(call->arena, "%s:%02d", text, minutes % 60)
                                   : text);
}

bool moment_argument(Call *call, int index, Moment *moment) {
    Value value = call->args[index];
    if (value.kind == VALUE_INTEGER)
        value = value_text(value_show(call->arena, value));
    if (moment_read(value, moment)) {
        if (call->types[index].zoned)
            *moment = moment_in_session(call, *moment);
        return true;
    }
    *moment = (Moment){0, -1};
    bool is_wordy = value.kind == VALUE_TEXT && !strpbrk(value.bytes, "0123456789");
    if (!dialect_has(call->dialect, WORD_AS_DATE_IS_NULL) || !is_wordy)
        call_unsure(call, N_("a date is spelt in a way that is not modelled"));
    return false;
}

TypeKind signature_moment_type(const Signature *signature, int index) {
    Moment moment;
    if (type_is_calendar(signature->types[index]))
        return signature->types[index];
    if (signature_text(signature, index) && moment_read(*signature->constants[index], &moment))
        return moment.second < 0 ? TYPE_DATE : TYPE_DATETIME;
    return TYPE_TEXT;
}

Moment moment_to_places(Call *call, Moment moment) {
    int places = call->type->kind == TYPE_TEXT ? 0 : call->type->scale;
    if (places < 0 || moment_places(moment) <= places)
        return moment;
    if (!dialect_has(call->dialect, ROUNDS_SECONDS))
        call_unsure(call, N_("versions round a fraction of a second in different ways"));
    /* PostgreSQL counts from the year 2000, and rounds a tie away from it. */
    bool tie_falls = call->type->kind != TYPE_TIME && calendar_civil(moment.day).year < 2000;
    int unit = (int)wide_power_of_ten(MICRO_DIGITS - places);
    int micro = (moment.micro + unit / 2 - tie_falls) / unit * unit;
    moment.micro = micro % MICROS_A_SECOND;
    return moment_shifted(moment, micro / MICROS_A_SECOND);
}

/* For an instant, the moment is in UTC. */
static CallStatus yield_stored_moment(Call *call, Moment moment, TypeKind type) {
    moment.second = MAX(moment.second, 0);
    moment = type == TYPE_DATE ? (Moment){moment.day, -1} : moment_to_places(call, moment);
    if (!moment_in_range(moment))
        return call_unsure(call, N_("a date is outside the years 1 to 9999"));
    return yield(call, calendar_format(call->arena, moment));
}

CallStatus yield_moment(Call *call, Moment moment, TypeKind type) {
    if (call->type->zoned)
        moment = instant_in_session(call, moment);
    if (moment.day > CALENDAR_LAST_DAY && dialect_has(call->dialect, DATE_PAST_THE_END_IS_NULL))
        return yield(call, value_null());
    return yield_stored_moment(call, moment, type);
}

/* From 0. */
static int day_of_year(int day) {
    return day - calendar_day((CivilDate){calendar_civil(day).year, 1, 1});
}

static int days_since_monday(int day) {
    return (calendar_weekday(day) + 6) % 7;
}

/* An ISO week belongs to the year of its Thursday. */
static int thursday_of(int day) {
    return day - days_since_monday(day) + 3;
}

int moment_part(Moment moment, DatePart part) {
    CivilDate date = calendar_civil(moment.day);
    int second = MAX(moment.second, 0);
    switch (part) {
    case PART_CENTURY:
        return (date.year + 99) / 100;
    case PART_DECADE:
        return date.year / 10;
    case PART_YEAR:
        return date.year;
    case PART_SHORT_YEAR:
        return date.year % 100;
    case PART_YEAR_MONTH:
        return date.year * 100 + date.month;
    case PART_QUARTER:
        return (date.month + 2) / 3;
    case PART_MONTH:
        return date.month;
    case PART_DAY:
        return date.day;
    case PART_DAY_OF_YEAR:
        return day_of_year(moment.day) + 1;
    case PART_SUNDAY_0:
    case PART_SUNDAY_1:
        return calendar_weekday(moment.day) + (part == PART_SUNDAY_1);
    case PART_MONDAY_0:
    case PART_MONDAY_1:
        return days_since_monday(moment.day) + (part == PART_MONDAY_1);
    case PART_SUNDAY_WEEK:
        return (day_of_year(moment.day) + 7 - calendar_weekday(moment.day)) / 7;
    case PART_MONDAY_WEEK:
        return (day_of_year(moment.day) + 7 - days_since_monday(moment.day)) / 7;
    case PART_ISO_WEEK:
        return day_of_year(thursday_of(moment.day)) / 7 + 1;
    case PART_ISO_YEAR:
        return calendar_civil(thursday_of(moment.day)).year;
    case PART_HOUR:
        return second / 3600;
    case PART_HOUR_12:
        return (second / 3600 + 11) % 12 + 1;
    case PART_MINUTE:
        return second / 60 % 60;
    case PART_SECOND:
        return second % 60;
    }
    g_assert_not_reached();
}

bool date_part_find(const Dialect *dialect, const char *name, DatePart *part) {
    static const struct {
        const char *name;
        unsigned dialects;
        DatePart part;
    } PARTS[] = {
        {"year", SERVERS, PART_YEAR},           {"quarter", SERVERS, PART_QUARTER},
        {"month", SERVERS, PART_MONTH},         {"day", SERVERS, PART_DAY},
        {"hour", SERVERS, PART_HOUR},           {"minute", SERVERS, PART_MINUTE},
        {"second", SERVERS, PART_SECOND},       {"week", MYSQL, PART_SUNDAY_WEEK},
        {"year_month", MYSQL, PART_YEAR_MONTH}, {"week", POSTGRES, PART_ISO_WEEK},
        {"isoyear", POSTGRES, PART_ISO_YEAR},   {"dow", POSTGRES, PART_SUNDAY_0},
        {"isodow", POSTGRES, PART_MONDAY_1},    {"doy", POSTGRES, PART_DAY_OF_YEAR},
        {"decade", POSTGRES, PART_DECADE},      {"century", POSTGRES, PART_CENTURY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        if ((PARTS[i].dialects & dialect->id) && g_ascii_strcasecmp(PARTS[i].name, name) == 0) {
            *part = PARTS[i].part;
            return true;
        }
    }
    return false;
}

const DateUnit *date_unit_find(const Dialect *dialect, const char *name) {
    static const DateUnit UNITS[] = {
        {"day", ANY_DIALECT, .seconds = SECONDS_A_DAY},
        {"month", ANY_DIALECT, .months = 1},
        {"year", ANY_DIALECT, .months = 12},
        {"week", SERVERS, .seconds = 7 * SECONDS_A_DAY},
        {"quarter", SERVERS, .months = 3},
        {"hour", ANY_DIALECT, .seconds = 3600},
        {"minute", ANY_DIALECT, .seconds = 60},
        {"second", ANY_DIALECT, .seconds = 1},
        {"decade", POSTGRES, .months = 120},
        {"mon", POSTGRES, .months = 1},
        {"min", POSTGRES, .seconds = 60},
        {"sec", POSTGRES, .seconds = 1},
    };
    size_t length = strlen(name);
    length -= length > 0 && g_ascii_tolower(name[length - 1]) == 's';
    return TABLE_FIND(unit, UNITS,
                      (unit->dialects & dialect->id) && strlen(unit->name) == length &&
                          g_ascii_strncasecmp(unit->name, name, length) == 0);
}

CivilDate civil_add_months(CivilDate date, int64_t months) {
    int64_t total = (int64_t)date.year * 12 + date.month - 1 + months;
    total = CLAMP(total, 0, 10001 * 12);
    return (CivilDate){(int)(total / 12), (int)(total % 12) + 1, date.day};
}

static bool keeps_date(const Dialect *dialect, const DateUnit *unit) {
    return dialect_has(dialect, ADDING_DAYS_KEEPS_DATE) && unit->seconds % SECONDS_A_DAY == 0;
}

SignatureStatus check_interval(Signature *signature) {
    const char *name = signature_text(signature, 2);
    const DateUnit *unit = name ? date_unit_find(signature->dialect, name) : NULL;
    TypeKind type = signature_moment_type(signature, 0);
    if (!unit || (!dialect_has(signature->dialect, QUARTER_INTERVALS) && unit->months == 3))
        return SIGNATURE_UNMODELLED;
    bool is_plain = keeps_date(signature->dialect, unit) ||
                    (type == TYPE_TEXT && signature->dialect->typing == TYPING_COERCING);
    return signature_expect(signature, "mnt", is_plain ? type : TYPE_DATETIME);
}

static bool is_plain_integer(Value text) {
    return strspn(text.bytes, "-0123456789") == (size_t)text.length && numeral_scan(text).is_all;
}

static int64_t amount_argument(Call *call, const DateUnit *unit) {
    Value written = call->args[1];
    double amount = real_argument(call, 1);
    /* Seconds that could have a fraction give MySQL's result one. */
    bool adds_fraction = call->dialect->typing == TYPING_COERCING && unit->seconds == 1 &&
                         written.kind != VALUE_INTEGER;
    if (!(amount > INT32_MIN && amount < INT32_MAX) || amount != (int)amount || adds_fraction ||
        (written.kind == VALUE_TEXT && !is_plain_integer(written))) {
        call_unsure(call, N_("an interval is not a plain whole number"));
        return 0;
    }
    return (int)amount;
}

static bool is_infinite_date(const Call *call) {
    return dialect_has(call->dialect, HAS_INFINITE_DATES) && call->args[0].kind == VALUE_TEXT &&
           word_in(call->args[0].bytes, "infinity -infinity");
}

CallStatus apply_interval(Call *call) {
    const DateUnit *unit = date_unit_find(call->dialect, text_argument(call, 2));
    int64_t amount = amount_argument(call, unit);
    Moment moment;
    if (is_infinite_date(call))
        return yield(call, call->args[0]);
    /* Days go by the session's clocks, and shorter units by the time that passes. */
    if (call->types[0].zoned && unit->seconds % SECONDS_A_DAY != 0 &&
        calendar_parse(call->args[0], &moment))
        return yield_stored_moment(call, moment_shifted(moment, amount * unit->seconds),
                                   TYPE_DATETIME);
    if (!moment_argument(call, 0, &moment))
        return yield(call, value_null());
    bool is_date = moment.second < 0 && keeps_date(call->dialect, unit);
    if (unit->months > 0) {
        CivilDate date = civil_add_months(calendar_civil(moment.day), amount * unit->months);
        date.day = MIN(date.day, calendar_month_length(date.year, date.month));
        moment.day = calendar_day(date);
    } else {
        moment = moment_shifted(moment, amount * unit->seconds);
    }
    return yield_moment(call, moment, is_date ? TYPE_DATE : TYPE_DATETIME);
}

CallStatus yield_as_calendar(Call *call, TypeKind type) {
    if (is_infinite_date(call))
        return yield(call, call->args[0]);
    if (dialect_has(call->dialect, HAS_ZERO_DATES) && value_is_zero_date(call->args[0]))
        return yield(call, type_zero_date(type));
    Moment moment;
    int offset = 0;
    if (call->type->zoned && call->types[0].zoned && calendar_parse(call->args[0], &moment))
        return yield_stored_moment(call, moment, type);
    /* PostgreSQL ignores the offset unless it reads an instant. */
    if (dialect_has(call->dialect, READS_OFFSETS) &&
        read_with_offset(call->args[0], &moment, &offset))
        return yield_stored_moment(call, moment_shifted(moment, call->type->zoned ? -offset : 0),
                                   type);
    return moment_argument(call, 0, &moment) ? yield_moment(call, moment, type)
                                             : yield(call, value_null());
}

CallStatus apply_calendar(Call *call) {
    return yield_as_calendar(call, call->variant);
}

CallStatus apply_days_between(Call *call) {
    Moment a, b;
    if (dialect_has(call->dialect, HAS_INFINITE_DATES) &&
        ARRAY_ANY(arg, call->args, call->count, g_str_has_suffix(arg->bytes, "infinity")))
        return call_fails(call, ERROR_OVERFLOW, N_("infinite dates cannot be subtracted"));
    if (!moment_argument(call, 0, &a) || !moment_argument(call, 1, &b))
        return yield(call, value_null());
    return yield_integer(call, a.day - b.day);
}

CallStatus apply_read_iso_date(Call *call) {
    Moment moment;
    if (!calendar_parse(call->args[0], &moment))
        return call_unsure(call, N_("a date is spelt in a way that is not modelled"));
    return yield_moment(call, moment, TYPE_DATE);
}
