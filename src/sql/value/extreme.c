/* The values at the edges of a type. */
#include "base/language.h"
#include "sql/value/calendar.h"
#include "sql/value/type.h"

enum { MOST_DIGITS = 18 /* that a Value always has room for */ };

/* Beyond these, few columns of real data go. */
static const double ORDINARY_SIZE = 1e9;
enum { FIRST_ORDINARY_YEAR = 1000, LAST_ORDINARY_YEAR = 9000 };

typedef struct {
    Arena *arena;
    const Type *type;
    ValueList values;
} Collector;

static void offer(Collector *collector, Value value) {
    if (type_adopt(collector->arena, collector->type, value, &value) &&
        !LIST_ANY(known, collector->values, value_identical(*known, value)))
        LIST_PUSH(collector->arena, &collector->values, value);
}

static void offer_integers(Collector *collector) {
    /* Past these a narrower type overflows, a product does, or a float loses the last digit. */
    static const int POWERS[] = {15, 16, 24, 31, 32, 53, 62};
    const Type *type = collector->type;
    for (int inward = 0; inward < 2; inward++) {
        offer(collector, value_whole(type_largest(type) - inward));
        offer(collector, value_integer(type->lowest + inward));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(POWERS); i++)
        for (int above = 0; above < 2; above++)
            offer(collector, value_integer((INT64_C(1) << POWERS[i]) + above));
}

static void offer_decimals(Collector *collector) {
    const Type *type = collector->type;
    int scale = CLAMP(type->scale, 0, MOST_DIGITS);
    int digits = type->length > 0 ? MIN(type->length, MOST_DIGITS) : MOST_DIGITS;
    int64_t nines = (int64_t)wide_power_of_ten(digits) - 1;
    offer(collector, value_decimal(nines, scale));
    offer(collector, value_decimal(nines - 1, scale));
    offer(collector, value_decimal(-nines, scale));
    offer(collector, value_decimal(1, type->scale < 0 ? MOST_DIGITS / 2 : scale));
}

static void offer_reals(Collector *collector) {
    /* The ends of each range, the edges of exactness, and fractions that binary does not hold. */
    static const double REALS[] = {1e308, 1e17, 0.1,  0.2,  -1e308, 1e-300, 3e38, 1e-37,
                                   -1e17, 1e8,  1e6,  1e-9, 0.3,    0.7,    0.07, 0.29,
                                   0.47,  0.57, 0.59, 1.15, 1.005,  19.99};
    for (size_t i = 0; i < G_N_ELEMENTS(REALS); i++)
        offer(collector, value_real(REALS[i]));
}

static void offer_moments(Collector *collector) {
    const Type *type = collector->type;
    Arena *arena = collector->arena;
    int usual = calendar_day((CivilDate){2024, 1, 1});
    Moment moments[] = {
        {(int)type->lowest, -1},
        {(int)type->highest, -1},
        {(int)type->highest, SECONDS_A_DAY - 1},
        {usual, 0, MICROS_A_SECOND / 10},
        {usual, 0, MICROS_A_SECOND / 5},
        {usual, SECONDS_A_DAY - 1, MICROS_A_SECOND / 2},
        {usual, 0, 1},
    };
    /* New York's clocks showed 01:30 at both. */
    if (type->zoned) {
        offer(collector, value_text("2024-11-03 05:30:00"));
        offer(collector, value_text("2024-11-03 06:30:00"));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++)
        offer(collector, (type->kind == TYPE_TIME ? calendar_format_time
                                                  : calendar_format)(arena, moments[i]));
}

Value type_zero_date(TypeKind kind) {
    return value_text(kind == TYPE_DATE ? "0000-00-00" : "0000-00-00 00:00:00");
}

bool value_is_zero_date(Value value) {
    return value_identical(value, type_zero_date(TYPE_DATE)) ||
           value_identical(value, type_zero_date(TYPE_DATETIME));
}

static void offer_specials(Collector *collector) {
    static const char *const DATES[] = {"infinity", "-infinity"};
    static const double NUMBERS[] = {NAN, INFINITY, -INFINITY};
    for (size_t i = 0; type_is_calendar(collector->type->kind) && i < G_N_ELEMENTS(DATES); i++)
        offer(collector, value_text(DATES[i]));
    if (collector->type->specials & HOLDS_ZERO_DATE)
        offer(collector, type_zero_date(collector->type->kind));
    for (size_t i = 0; type_is_number(collector->type->kind) && i < G_N_ELEMENTS(NUMBERS); i++)
        offer(collector, value_real(NUMBERS[i]));
}

ValueList type_extremes(Arena *arena, const Type *type) {
    Collector collector = {arena, type};
    TypeKind kind = type->kind;
    if (kind == TYPE_INTEGER || kind == TYPE_NUMBER || kind == TYPE_ANY)
        offer_integers(&collector);
    if (kind == TYPE_DECIMAL)
        offer_decimals(&collector);
    if (kind == TYPE_REAL || kind == TYPE_NUMBER || kind == TYPE_ANY)
        offer_reals(&collector);
    if (kind >= TYPE_DATE && kind <= TYPE_TIME)
        offer_moments(&collector);
    offer_specials(&collector);
    return collector.values;
}

static const char *describe_number(const Type *type, Value number) {
    double size = fabs(value_to_double(number));
    if (!isfinite(size))
        return isnan(size) ? N_("is NaN") : N_("is infinite");
    if (type->numeral == NUMERAL_YEAR)
        return size == 0 ? N_("is the zero year") : NULL;
    if (size > ORDINARY_SIZE || (type->kind == TYPE_INTEGER && size >= (double)type->highest - 1))
        return N_("is very large");
    return size != 0 && size < 1 / ORDINARY_SIZE ? N_("is very near zero") : NULL;
}

static const char *describe_moment(const Type *type, Value text) {
    Moment moment;
    if (!(type->kind == TYPE_TIME ? calendar_parse_time : calendar_parse)(text, &moment))
        return value_is_zero_date(text) ? N_("is the zero date") : N_("is infinite");
    int year = calendar_civil(moment.day).year;
    if (year < FIRST_ORDINARY_YEAR || year > LAST_ORDINARY_YEAR)
        return N_("is at an end of the calendar");
    return moment.micro != 0 ? N_("has a fraction of a second") : NULL;
}

const char *type_describe_extreme(const Type *type, Value value) {
    if (value_is_number(value))
        return describe_number(type, value);
    bool is_moment = type->kind >= TYPE_DATE && type->kind <= TYPE_TIME;
    return is_moment && value.kind == VALUE_TEXT ? describe_moment(type, value) : NULL;
}
