/* PostgreSQL's date functions. */
#include "base/language.h"
#include "sql/function/builtin.h"
#include "sql/function/exact.h"
#include "sql/function/moment.h"

/* For the functions that are overloaded on the type of a date, which a literal does not have. */
static SignatureStatus expect_typed_date(Signature *signature, int index, const char *parameters,
                                         TypeKind result) {
    SignatureStatus status = signature_expect(signature, parameters, result);
    bool untyped = signature->types[index] == TYPE_NULL || signature->types[index] == TYPE_TEXT;
    return untyped ? SIGNATURE_UNMODELLED : status;
}

static SignatureStatus check_days_between(Signature *signature) {
    SignatureStatus status = signature_expect(signature, "m", TYPE_INTEGER);
    bool has_time = signature->types[0] == TYPE_DATETIME || signature->types[1] == TYPE_DATETIME;
    bool has_date = signature->types[0] == TYPE_DATE || signature->types[1] == TYPE_DATE;
    return has_date && !has_time && status == SIGNATURE_VALID ? status : SIGNATURE_UNMODELLED;
}

static SignatureStatus check_typed_interval(Signature *signature) {
    SignatureStatus status = check_interval(signature);
    return type_is_calendar(signature->types[0]) ? status : SIGNATURE_UNMODELLED;
}

static bool is_epoch(const char *name) {
    return g_ascii_strcasecmp(name, "epoch") == 0;
}

static SignatureStatus check_field(Signature *signature, TypeKind result) {
    const char *name = signature_text(signature, 0);
    DatePart part = PART_YEAR;
    if (!name || (!is_epoch(name) && !date_part_find(signature->dialect, name, &part)))
        return SIGNATURE_UNMODELLED;
    SignatureStatus status = expect_typed_date(signature, 1, "tm", result);
    return signature->types[1] == TYPE_TIME && part >= PART_HOUR ? SIGNATURE_VALID : status;
}

static SignatureStatus check_extract(Signature *signature) {
    return check_field(signature, TYPE_DECIMAL);
}

static SignatureStatus check_date_part(Signature *signature) {
    return check_field(signature, TYPE_REAL);
}

/* The variant is the type to yield. */
static CallStatus apply_field(Call *call) {
    const char *name = text_argument(call, 0);
    Moment moment;
    bool is_stored = calendar_parse_time(call->args[1], &moment) ||
                     (is_epoch(name) && calendar_parse(call->args[1], &moment));
    if (!is_stored)
        moment_argument(call, 1, &moment);
    DatePart part = PART_YEAR;
    int64_t number = date_part_find(call->dialect, name, &part) ? moment_part(moment, part)
                                                                : moment_seconds(moment);
    Decimal exact = {number, 0};
    if (moment.second >= 0 && (part == PART_SECOND || is_epoch(name)))
        exact = (Decimal){number * MICROS_A_SECOND + moment.micro, MICRO_DIGITS};
    if (call->variant == TYPE_REAL)
        return yield_real(call, value_to_double(value_decimal((int64_t)exact.digits, exact.scale)));
    if (moment.second < 0 && part >= PART_HOUR)
        return call_fails(call, ERROR_BAD_VALUE, N_("a date has no time of day"));
    return yield_exact(call, (Exact){exact, exact.scale});
}

static SignatureStatus check_truncate(Signature *signature) {
    const char *unit = signature_text(signature, 0);
    /* Unlike the other units, a quarter has no plural. */
    if (!unit || !date_unit_find(signature->dialect, unit) ||
        g_ascii_strcasecmp(unit, "quarters") == 0)
        return SIGNATURE_UNMODELLED;
    signature->zoned = signature->types[1] == TYPE_DATE;
    return expect_typed_date(signature, 1, "tm", TYPE_DATETIME);
}

static CallStatus apply_truncate(Call *call) {
    const DateUnit *unit = date_unit_find(call->dialect, text_argument(call, 0));
    Moment moment;
    moment_argument(call, 1, &moment);
    /* Below a day an instant keeps its offset, also where the clocks show that time twice. */
    Moment utc;
    if (call->types[1].zoned && unit->seconds % SECONDS_A_DAY != 0 &&
        calendar_parse(call->args[1], &utc))
        return yield(call, calendar_format(call->arena, moment_at(moment_seconds(utc) -
                                                                  moment.second % unit->seconds)));
    if (unit->months > 0) {
        CivilDate date = calendar_civil(moment.day);
        date = civil_add_months(date, -((date.year * 12 + date.month - 1) % unit->months));
        moment = (Moment){calendar_day((CivilDate){date.year, date.month, 1}), 0};
    } else if (unit->seconds > SECONDS_A_DAY) {
        moment = (Moment){moment.day - moment_part(moment, PART_MONDAY_0), 0};
    } else {
        moment = (Moment){moment.day, MAX(moment.second, 0) / unit->seconds * unit->seconds};
    }
    return yield_moment(call, moment, TYPE_DATETIME);
}

static SignatureStatus check_date(Signature *signature) {
    SignatureStatus status = signature_expect(signature, "m", TYPE_DATE);
    return signature->types[0] == TYPE_TEXT ? SIGNATURE_VALID : status;
}

static CallStatus apply_make_date(Call *call) {
    CivilDate date = {(int)count_argument(call, 0), (int)count_argument(call, 1),
                      (int)count_argument(call, 2)};
    if (date.year < 1 || date.year > 9999)
        return call_unsure(call, N_("a date is outside the years 1 to 9999"));
    if (date.month < 1 || date.month > 12 || date.day < 1 ||
        date.day > calendar_month_length(date.year, date.month))
        return call_fails(call, ERROR_BAD_VALUE, N_("there is no such date"));
    return yield_moment(call, (Moment){calendar_day(date), -1}, TYPE_DATE);
}

static SignatureStatus check_to_char(Signature *signature) {
    if (type_is_number(signature->types[0]) || !signature_format_is_modelled(signature, 1))
        return SIGNATURE_UNMODELLED;
    signature->total = signature_text(signature, 1) != NULL;
    return expect_typed_date(signature, 0, "mt", TYPE_TEXT);
}

static CallStatus apply_to_char(Call *call) {
    Moment moment;
    moment_argument(call, 0, &moment);
    return yield_formatted(call, text_argument(call, 1), moment);
}

static SignatureStatus check_to_date(Signature *signature) {
    const char *format = signature_text(signature, 1);
    if (g_strcmp0(format, "YYYY-MM-DD") != 0 && g_strcmp0(format, "yyyy-mm-dd") != 0)
        return SIGNATURE_UNMODELLED;
    return signature_expect(signature, "t", TYPE_DATE);
}

static const Function FUNCTIONS[] = {
    {"op interval", POSTGRES, 3, 3, TOTAL, OPERATION_ADD_INTERVAL, check_typed_interval,
     apply_interval},
    {"op days between", POSTGRES, 2, 2, TOTAL, OPERATION_DAYS_BETWEEN, check_days_between,
     apply_days_between},
    {"op extract", POSTGRES, 2, 2, TOTAL, OPERATION_OTHER, check_extract, apply_field,
     TYPE_DECIMAL},
    {"date_part", POSTGRES, 2, 2, TOTAL, OPERATION_OTHER, check_date_part, apply_field, TYPE_REAL},
    {"date_trunc", POSTGRES, 2, 2, TOTAL, OPERATION_OTHER, check_truncate, apply_truncate},
    {"date", POSTGRES, 1, 1, TOTAL, OPERATION_DATE, check_date, apply_calendar, TYPE_DATE},
    {"make_date", POSTGRES, 3, 3, FALLIBLE, OPERATION_OTHER, check_date_of_integers,
     apply_make_date},
    {"to_char", POSTGRES, 2, 2, PARTIAL, OPERATION_OTHER, check_to_char, apply_to_char},
    {"to_date", POSTGRES, 2, 2, FALLIBLE, OPERATION_OTHER, check_to_date, apply_read_iso_date},
};

FUNCTION_TABLE(POSTGRES_DATE_TABLE, FUNCTIONS);
