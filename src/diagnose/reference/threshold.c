#include "diagnose/reference/threshold.h"

#include "sql/value/calendar.h"

#include <math.h>

enum { HIGHEST_POWER = 15, LOWEST_POWER = -6 };

static int count_significant(const char *number) {
    const char *first = number + strspn(number, "-0.");
    int count = 1;
    for (int i = 0, digits = 0; first[i]; i++) {
        digits += first[i] != '.';
        count = first[i] > '0' ? digits : count;
    }
    return count;
}

/* A multiple of 1000, or else of 500, 100, 50, and so on. */
static Threshold between_numbers(Arena *arena, double low, double high) {
    for (int turn = 0; turn <= 2 * (HIGHEST_POWER - LOWEST_POWER); turn++) {
        int power = HIGHEST_POWER - (turn + 1) / 2;
        double step = pow(10, power) * (turn % 2 ? 5 : 1);
        /* The division may fall just short of a multiple that is `high` itself. */
        for (int up = 1; up >= 0; up--) {
            char text[G_ASCII_DTOSTR_BUF_SIZE];
            g_ascii_formatd(text, sizeof text, arena_printf(arena, "%%.%df", MAX(0, -power)),
                            (floor(high / step) + up) * step + 0.0);
            double number = g_ascii_strtod(text, NULL);
            if (low <= number && number <= high)
                return (Threshold){arena_strdup(arena, text), count_significant(text),
                                   number == low, number == high};
        }
    }
    return (Threshold){0};
}

/* The first day of a year or of a month, or else the later day. */
static Threshold between_dates(Arena *arena, Moment low, Moment high) {
    CivilDate last = calendar_civil(high.day);
    CivilDate starts[] = {{last.year, 1, 1}, {last.year, last.month, 1}, last};
    for (int i = 0; i < (int)G_N_ELEMENTS(starts); i++) {
        int day = calendar_day(starts[i]);
        if (day > low.day)
            return (Threshold){
                arena_printf(arena, "'%s'", calendar_format(arena, (Moment){day, -1}).bytes), i + 1,
                .is_high = true};
    }
    return (Threshold){0};
}

Threshold threshold_between(Arena *arena, Value low, Value high) {
    Moment early = {0};
    Moment late = {0};
    if (value_is_number(low) && value_is_number(high))
        return between_numbers(arena, value_to_double(low), value_to_double(high));
    return calendar_parse(low, &early) && calendar_parse(high, &late)
               ? between_dates(arena, early, late)
               : (Threshold){0};
}

const char *threshold_sign(Threshold threshold, bool keeps_high, const char *liked) {
    if (threshold.is_low)
        return keeps_high ? ">" : "<=";
    if (!threshold.is_high && liked)
        return liked;
    return keeps_high ? ">=" : "<";
}
