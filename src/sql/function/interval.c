/* PostgreSQL's intervals as values, its time zones, and the series that it generates. */
#include "base/language.h"
#include "base/words.h"
#include "sql/function/exact.h"
#include "sql/function/moment.h"
#include "sql/function/structured.h"

enum { LONGEST_SERIES = 2000 };

static const int64_t MICROS_A_MINUTE = INT64_C(60) * MICROS_A_SECOND;

static Interval scaled(Interval interval, int64_t factor) {
    return (Interval){interval.months * factor, interval.days * factor, interval.micros * factor};
}

/* A timestamp as it is stored, which for an instant is in UTC. */
static Moment stored_argument(Call *call, int index) {
    Moment moment = {0};
    if (!calendar_parse(call->args[index], &moment))
        call_unsure(call, N_("an infinite date is not modelled here"));
    return moment;
}

static int64_t micros_of(Moment moment) {
    return moment_seconds(moment) * MICROS_A_SECOND + moment.micro;
}

static Moment moment_of(Call *call, int64_t micros) {
    int64_t seconds = (int64_t)wide_divide(micros, MICROS_A_SECOND, ROUND_DOWN);
    Moment moment = moment_at(seconds);
    moment.micro = (int)(micros - seconds * MICROS_A_SECOND);
    if (moment_in_range(moment))
        return moment;
    call_unsure(call, N_("a date is outside the years 1 to 9999"));
    return (Moment){0};
}

static Moment on_calendar(Call *call, bool zoned, Moment moment, int64_t months, int64_t days) {
    moment = zoned ? moment_in_session(call, moment) : moment;
    CivilDate date = civil_add_months(calendar_civil(moment.day), months);
    date.day = MIN(date.day, calendar_month_length(date.year, date.month));
    moment.day = calendar_day(date) + (int)days;
    moment = moment_of(call, micros_of(moment));
    return zoned ? instant_in_session(call, moment) : moment;
}

/* Months and then days go by the session's clocks, and the rest by the time that passes. */
static Moment moved(Call *call, bool zoned, Moment moment, Interval interval) {
    if (interval.months != 0)
        moment = on_calendar(call, zoned, moment, interval.months, 0);
    if (interval.days != 0)
        moment = on_calendar(call, zoned, moment, 0, interval.days);
    return moment_of(call, micros_of(moment) + interval.micros);
}

/* The variant is the sign of the interval, which may be either argument. */
static CallStatus apply_shift(Call *call) {
    int at = call->types[0].structure == STRUCTURE_INTERVAL;
    Interval interval = scaled(interval_argument(call, !at), call->variant);
    if (word_in(call->args[at].bytes, "infinity -infinity"))
        return yield(call, call->args[at]);
    Moment moment = moved(call, call->type->zoned, stored_argument(call, at), interval);
    return yield(call, calendar_format(call->arena, moment));
}

static CallStatus apply_difference(Call *call) {
    int64_t micros = micros_of(stored_argument(call, 0)) - micros_of(stored_argument(call, 1));
    return yield_interval(call, interval_justified((Interval){.micros = micros}));
}

/* The variant is the sign of the last argument. */
static CallStatus apply_sum(Call *call) {
    Interval a = call->count > 1 ? interval_argument(call, 0) : (Interval){0};
    Interval b = scaled(interval_argument(call, call->count - 1), call->variant);
    return yield_interval(call,
                          (Interval){a.months + b.months, a.days + b.days, a.micros + b.micros});
}

/* How a fraction of a month or a day spills into the smaller units is not modelled. */
static CallStatus yield_rounded(Call *call, double months, double days, double micros) {
    if (months != trunc(months) || days != trunc(days) || !(fabs(months) + fabs(days) < 0x1p31) ||
        !(fabs(micros) < 0x1p53))
        return call_unsure(call, N_("this multiple of an interval is not modelled"));
    return yield_interval(call, (Interval){(int64_t)months, (int64_t)days, (int64_t)rint(micros)});
}

static CallStatus apply_product(Call *call) {
    int at = call->types[1].structure == STRUCTURE_INTERVAL;
    Interval span = interval_argument(call, at);
    double factor = real_argument(call, !at);
    return yield_rounded(call, (double)span.months * factor, (double)span.days * factor,
                         (double)span.micros * factor);
}

static CallStatus apply_quotient(Call *call) {
    Interval span = interval_argument(call, 0);
    double divisor = real_argument(call, 1);
    if (divisor == 0)
        return call_fails(call, ERROR_ZERO_DIVISOR, N_("division by zero"));
    return yield_rounded(call, (double)span.months / divisor, (double)span.days / divisor,
                         (double)span.micros / divisor);
}

/* (years, months, weeks, days, hours, minutes, seconds) */
static CallStatus apply_make_interval(Call *call) {
    double parts[7] = {0};
    for (int i = 0; i < call->count; i++)
        parts[i] = real_argument(call, i);
    return yield_rounded(call, parts[0] * 12 + parts[1], parts[2] * 7 + parts[3],
                         (parts[4] * 60 + parts[5]) * (double)MICROS_A_MINUTE +
                             rint(parts[6] * MICROS_A_SECOND));
}

static CallStatus apply_length(Call *call) {
    return yield_integer(call, interval_length(interval_argument(call, 0)));
}

static SignatureStatus check_field(Signature *signature) {
    const char *field = signature_text(signature, 0);
    return field && keyword_in(field, "epoch year month day hour minute second")
               ? check_typed(signature)
               : SIGNATURE_UNMODELLED;
}

/* In an epoch, a year has 365.25 days. */
static Decimal field_of(Interval span, const char *field) {
    if (keyword_in(field, "epoch"))
        return (Decimal){interval_length(span) + span.months / 12 * (MICROS_A_DAY * 21 / 4),
                         MICRO_DIGITS};
    if (keyword_in(field, "second"))
        return (Decimal){span.micros % MICROS_A_MINUTE, MICRO_DIGITS};
    int64_t minutes = span.micros / MICROS_A_MINUTE;
    return (Decimal){keyword_in(field, "year")    ? span.months / 12
                     : keyword_in(field, "month") ? span.months % 12
                     : keyword_in(field, "day")   ? span.days
                     : keyword_in(field, "hour")  ? minutes / 60
                                                  : minutes % 60};
}

static CallStatus apply_field(Call *call) {
    Decimal exact = field_of(interval_argument(call, 1), text_argument(call, 0));
    if (call->type->kind == TYPE_REAL)
        return yield_real(call, value_to_double(value_decimal((int64_t)exact.digits, exact.scale)));
    return yield_exact(call, (Exact){exact, exact.scale});
}

/* A name without a slash may be an abbreviation, which is a fixed offset. */
static const char *zone_named(const char *name) {
    return keyword_in(name, "utc gmt") ? "UTC" : strchr(name, '/') ? name : NULL;
}

static SignatureStatus check_zone(Signature *signature) {
    const char *name = signature_text(signature, 0);
    const char *zone = name ? zone_named(name) : NULL;
    return name && !(zone && zone_offset_at_instant(zone, (Moment){1, 0}, &(int){0}))
               ? SIGNATURE_UNMODELLED
               : check_typed(signature);
}

/* (zone, time): an instant on that zone's clocks, or the instant at which they show the time. */
static CallStatus apply_zone(Call *call) {
    const char *zone = zone_named(text_argument(call, 0));
    bool is_instant = call->types[1].zoned;
    if (word_in(call->args[1].bytes, "infinity -infinity") && g_strcmp0(zone, "UTC") == 0)
        return yield(call, call->args[1]);
    Moment moment = stored_argument(call, 1);
    int offset = 0;
    if (!zone ||
        !(is_instant ? zone_offset_at_instant : zone_offset_at_local)(zone, moment, &offset))
        return call_unsure(call, N_("the offset of this time zone is not known"));
    int64_t shift = (int64_t)(is_instant ? offset : -offset) * MICROS_A_SECOND;
    return yield(call, calendar_format(call->arena, moment_of(call, micros_of(moment) + shift)));
}

static CallStatus apply_from_epoch(Call *call) {
    double seconds = real_argument(call, 0);
    if (!(fabs(seconds) < 1e12) || seconds * 64 != trunc(seconds * 64))
        return call_unsure(call, N_("so many seconds are not modelled"));
    return yield(call, calendar_format(call->arena, moment_of(call, (int64_t)(seconds * 64) *
                                                                        (MICROS_A_SECOND / 64))));
}

/* generate_series: (start, stop, step) for its length, and with a position for a value. */

static CallStatus apply_integer_series(Call *call) {
    Wide start = integer_argument(call, 0), step = integer_argument(call, 2);
    if (step == 0)
        return call_unsure(call, N_("the step of a series is zero"));
    Wide length = MAX(wide_divide(integer_argument(call, 1) - start, step, ROUND_DOWN) + 1, 0);
    if (length > LONGEST_SERIES)
        return call_unsure(call, N_("a series is too long"));
    if (call->count < 4)
        return yield_integer(call, length);
    int64_t position = integer_argument(call, 3);
    return position >= 1 && position <= length ? yield_integer(call, start + (position - 1) * step)
                                               : yield(call, value_null());
}

/* Each value is a step after the one before, so a month's end is not found again. */
static CallStatus apply_moment_series(Call *call) {
    Interval step = interval_argument(call, 2);
    int64_t sign = CLAMP(interval_length(step), -1, 1), length = 0;
    int64_t wanted = call->count < 4 ? -1 : integer_argument(call, 3);
    int64_t stop = micros_of(stored_argument(call, 1));
    if (sign == 0)
        return call_unsure(call, N_("the step of a series is zero"));
    Moment moment = stored_argument(call, 0);
    while (call->status == CALL_DONE && (stop - micros_of(moment)) * sign >= 0 &&
           ++length != wanted) {
        if (length > LONGEST_SERIES)
            call_unsure(call, N_("a series is too long"));
        moment = moved(call, call->types[0].zoned, moment, step);
    }
    if (call->count < 4)
        return yield_integer(call, length);
    return yield(call, length == wanted && wanted > 0 ? calendar_format(call->arena, moment)
                                                      : value_null());
}

#define TIME(name, count, prototype, nulls, ...) \
    TYPED(name, POSTGRES, count, count, prototype, nulls, OPERATION_OTHER, check_typed, __VA_ARGS__)
#define CHECKED(name, prototype, nulls, check, apply) \
    TYPED(name, POSTGRES, 2, 2, prototype, nulls, OPERATION_OTHER, check, apply)

/* A literal or a parameter is first taken for the type of the other operand. */
static const Function FUNCTIONS[] = {
    TIME("op +", 2, "vv:v", FALLIBLE, apply_sum, 1),
    TIME("op +", 2, "sv:s", FALLIBLE, apply_shift, 1),
    TIME("op +", 2, "zv:z", FALLIBLE, apply_shift, 1),
    TIME("op +", 2, "vs:s", FALLIBLE, apply_shift, 1),
    TIME("op +", 2, "vz:z", FALLIBLE, apply_shift, 1),
    TIME("op -", 1, "v:v", FALLIBLE, apply_sum, -1),
    TIME("op -", 2, "vv:v", FALLIBLE, apply_sum, -1),
    TIME("op -", 2, "ss:v", FALLIBLE, apply_difference),
    TIME("op -", 2, "zz:v", FALLIBLE, apply_difference),
    TIME("op -", 2, "sv:s", FALLIBLE, apply_shift, -1),
    TIME("op -", 2, "zv:z", FALLIBLE, apply_shift, -1),
    TIME("op *", 2, "vf:v", FALLIBLE, apply_product),
    TIME("op *", 2, "fv:v", FALLIBLE, apply_product),
    TIME("op /", 2, "vf:v", FALLIBLE, apply_quotient),
    TYPED("make_interval", POSTGRES, 0, 7, "iiiiiif:v", FALLIBLE, OPERATION_OTHER, check_typed,
          apply_make_interval),
    TIME("op length of interval", 1, "v:l", TOTAL, apply_length),
    CHECKED("op extract", "tv:n", TOTAL, check_field, apply_field),
    CHECKED("date_part", "tv:f", TOTAL, check_field, apply_field),
    CHECKED("timezone", "tZ:s", FALLIBLE, check_zone, apply_zone),
    CHECKED("timezone", "ts:z", FALLIBLE, check_zone, apply_zone),
    TIME("to_timestamp", 1, "f:z", FALLIBLE, apply_from_epoch),
    TIME("op length of series", 3, "l:l", FALLIBLE, apply_integer_series),
    TIME("op length of series", 3, "ssv:l", FALLIBLE, apply_moment_series),
    TIME("op length of series", 3, "zzv:l", FALLIBLE, apply_moment_series),
    TIME("op value of series", 4, "iiil:i", PARTIAL, apply_integer_series),
    TIME("op value of series", 4, "l:l", PARTIAL, apply_integer_series),
    TIME("op value of series", 4, "ssvl:s", PARTIAL, apply_moment_series),
    TIME("op value of series", 4, "zzvl:z", PARTIAL, apply_moment_series),
};

FUNCTION_TABLE(INTERVAL_TABLE, FUNCTIONS);
