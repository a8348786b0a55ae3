#include "sql/value/interval.h"

#include "base/words.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_YEARS = 90000, DAYS_A_MONTH = 30, LONGEST_AMOUNT = 9 };

#define SECONDS(count) \
    { .micros = (int64_t)(count)*MICROS_A_SECOND }

/* A time such as 03:04:05 stands for the units from UNIT_HOUR on. */
enum { UNIT_HOUR = 5, UNIT_MINUTE, UNIT_SECOND };

static const struct {
    const char *names;
    Interval size;
} UNITS[] = {
    {"decade decades", {.months = 120}},
    {"year years y yr yrs", {.months = 12}},
    {"month months mon mons", {.months = 1}},
    {"week weeks w", {.days = 7}},
    {"day days d", {.days = 1}},
    [UNIT_HOUR] = {"hour hours h hr hrs", SECONDS(3600)},
    [UNIT_MINUTE] = {"minute minutes m min mins", SECONDS(60)},
    [UNIT_SECOND] = {"second seconds s sec secs", SECONDS(1)},
    {"millisecond milliseconds ms", {.micros = 1000}},
    {"microsecond microseconds us", {.micros = 1}},
};

bool interval_in_range(Interval interval) {
    const int64_t most_days = (int64_t)MOST_YEARS * 365;
    return llabs(interval.months) <= (int64_t)MOST_YEARS * 12 &&
           llabs(interval.days) <= most_days && llabs(interval.micros) <= most_days * MICROS_A_DAY;
}

typedef struct {
    const char *at;
    Interval sum;
    unsigned units; /* those that it has met, which may not come again */
} IntervalReader;

/* -1 if there is none, or it has more than so many digits. */
static int64_t take_whole(IntervalReader *reader, size_t most) {
    size_t digits = strspn(reader->at, G_CSET_DIGITS);
    int64_t number = digits > 0 && digits <= most ? g_ascii_strtoll(reader->at, NULL, 10) : -1;
    reader->at += digits;
    return number;
}

static bool take_colon(IntervalReader *reader) {
    bool found = *reader->at == ':';
    reader->at += found;
    return found;
}

static bool claim_units(IntervalReader *reader, unsigned units) {
    bool is_free = !(reader->units & units);
    reader->units |= units;
    return is_free;
}

/* time: hours ':' minutes [':' seconds [fraction]] */
static bool take_time(IntervalReader *reader, int sign, int64_t hours) {
    int64_t minutes = take_whole(reader, 2);
    bool has_seconds = take_colon(reader);
    int64_t seconds = has_seconds ? take_whole(reader, 2) : 0;
    int micro = has_seconds ? calendar_take_fraction(&reader->at) : 0;
    reader->sum.micros +=
        sign * (((hours * 60 + minutes) * 60 + seconds) * MICROS_A_SECOND + micro);
    return minutes >= 0 && minutes < 60 && seconds >= 0 && seconds < 60 &&
           claim_units(reader, ~0U << UNIT_HOUR);
}

/* amount: whole [fraction] [unit], of which only one that is alone may lack the unit */
static bool take_amount(IntervalReader *reader, int sign, int64_t whole) {
    int64_t millionths = calendar_take_fraction(&reader->at);
    reader->at += strspn(reader->at, " ");
    size_t length = strspn(reader->at, G_CSET_a_2_z G_CSET_A_2_Z);
    const __typeof__(*UNITS) *unit =
        *reader->at == '\0' && !reader->units
            ? &UNITS[UNIT_SECOND]
            : TABLE_FIND(each, UNITS, keyword_n_in(reader->at, length, each->names));
    reader->at += length;
    if (!unit || (millionths && unit->size.micros < MICROS_A_SECOND))
        return false;
    reader->sum.months += sign * whole * unit->size.months;
    reader->sum.days += sign * whole * unit->size.days;
    reader->sum.micros +=
        sign * (whole * unit->size.micros + millionths * (unit->size.micros / MICROS_A_SECOND));
    /* Seconds with a fraction stand for the smaller units too. */
    int place = (int)(unit - UNITS);
    return claim_units(reader, (place == UNIT_SECOND && millionths ? ~0U : 1U) << place);
}

bool interval_parse(const char *text, Interval *interval) {
    IntervalReader reader = {text + strspn(text, " ")};
    do {
        int sign = *reader.at == '-' ? -1 : 1;
        reader.at += *reader.at == '-' || *reader.at == '+';
        int64_t whole = take_whole(&reader, LONGEST_AMOUNT);
        if (whole < 0 || !(take_colon(&reader) ? take_time : take_amount)(&reader, sign, whole) ||
            (*reader.at != ' ' && *reader.at != '\0') || !interval_in_range(reader.sum))
            return false;
        reader.at += strspn(reader.at, " ");
    } while (*reader.at);
    *interval = reader.sum;
    return true;
}

/* A part that follows a negative one says its sign. */
const char *interval_format(Arena *arena, Interval interval) {
    static const char *const NAMES[] = {"year", "mon", "day"};
    const int64_t amounts[] = {interval.months / 12, interval.months % 12, interval.days};
    TextList parts = {0};
    bool after_minus = false;
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++) {
        if (amounts[i] == 0)
            continue;
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s%" PRId64 " %s%s",
                               after_minus && amounts[i] > 0 ? "+" : "", amounts[i], NAMES[i],
                               amounts[i] == 1 ? "" : "s"));
        after_minus = amounts[i] < 0;
    }
    int64_t seconds = llabs(interval.micros) / MICROS_A_SECOND;
    Moment of_hour = {0, (int)(seconds % 3600), (int)(llabs(interval.micros) % MICROS_A_SECOND)};
    const char *sign = interval.micros < 0 ? "-" : after_minus ? "+" : "";
    if (interval.micros != 0 || parts.count == 0)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s%02" PRId64 "%s", sign, seconds / 3600,
                               calendar_format_time(arena, of_hour).bytes + strlen("00")));
    return text_list_join(arena, parts, " ");
}

int64_t interval_length(Interval interval) {
    return (interval.months * DAYS_A_MONTH + interval.days) * MICROS_A_DAY + interval.micros;
}

Interval interval_justified(Interval interval) {
    int64_t length = interval_length(interval);
    return (Interval){0, length / MICROS_A_DAY, length % MICROS_A_DAY};
}
