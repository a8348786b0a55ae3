#include "reason/datagen/candidates.h"

#include "reason/datagen/literals.h"
#include "reason/datagen/near_miss.h"
#include "sql/function/moment.h"

#include <stdlib.h>

enum {
    PLAIN_COUNT = 4,    /* one more than the usual bound, so that all rows can differ */
    MOST_IN_TIER = 200, /* a huge IN list must not make each offer slow */
    USUAL_YEAR = 2024,  /* a leap year */
};

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    Family *family;
    bool has_dates;
    bool has_moments;
} Grower;

/* Keeps the value if some column of the family can hold it. */
static void offer(Grower *grower, Tier tier, Value value) {
    ValueList *values = &grower->family->tiers[tier];
    if (values->count >= MOST_IN_TIER || (tier != TIER_EXTREME && value_is_zero_date(value)))
        return;
    LIST_FOREACH (member, grower->family->members) {
        Value adopted = {0};
        if (!type_adopt(grower->arena, &column_at(*member)->type, value, &adopted) ||
            value_is_null(adopted))
            continue;
        if (!LIST_ANY(known, *values, value_identical(*known, adopted)))
            LIST_PUSH(grower->arena, values, adopted);
        return;
    }
}

G_GNUC_PRINTF(3, 4)
static void offer_text(Grower *grower, Tier tier, const char *format, ...) {
    offer(grower, tier, value_text(arena_take(grower->arena, FORMAT_ARGUMENTS(format))));
}

static void offer_number(Grower *grower, Tier tier, double number) {
    if (fabs(number) > 1e15) {
        if (isfinite(number))
            offer(grower, tier, value_real(number));
        return;
    }
    /* Twelve digits drop the noise of the sum that made it. */
    g_autofree char *digits = g_strdup_printf(number == floor(number) ? "%.0f" : "%.12g", number);
    Value value = {0};
    if (value_parse_number(digits, grower->dialect, &value))
        offer(grower, tier, value);
}

/* How apt a value is that lies on this side of the seed. */
static Tier tier_of(const Seed *seed, int side) {
    return compare_holds(seed->op, side) || (side == 0 && seed->op == COMPARE_UNEQUAL) ? TIER_APT
                                                                                       : TIER_NEAR;
}

static void offer_day(Grower *grower, Tier tier, int day, int second) {
    if (day < CALENDAR_FIRST_DAY || day > CALENDAR_LAST_DAY)
        return;
    offer(grower, tier, calendar_format(grower->arena, (Moment){day, -1}));
    if (grower->has_moments)
        offer(grower, tier, calendar_format(grower->arena, (Moment){day, second}));
}

static void offer_half_second(Grower *grower, Moment after) {
    after.micro = MICROS_A_SECOND / 2;
    if (grower->has_moments && moment_in_range(after))
        offer(grower, TIER_EXTREME, calendar_format(grower->arena, after));
}

/* The days from `first` to `last` are what the seed stands for, as a year or a month does. */
static void offer_period(Grower *grower, const Seed *seed, int first, int last) {
    offer_day(grower, tier_of(seed, 0), first, 0);
    offer_day(grower, tier_of(seed, 0), last, SECONDS_A_DAY / 2);
    offer_day(grower, tier_of(seed, -1), first - 1, SECONDS_A_DAY - 1);
    offer_day(grower, tier_of(seed, 1), last + 1, 0);
    offer_day(grower, TIER_NEAR, first + 1, 0);
    offer_half_second(grower, (Moment){first - 1, SECONDS_A_DAY - 1});
    offer_half_second(grower, (Moment){first, 0});
    offer_half_second(grower, (Moment){last, SECONDS_A_DAY - 1});
    offer_day(grower, TIER_NEAR, last + 366, 0);
}

static void offer_month(Grower *grower, const Seed *seed, int year, int month) {
    int first = calendar_day((CivilDate){year, month, 1});
    offer_period(grower, seed, first, first + calendar_month_length(year, month) - 1);
}

/* A number may be a year, a month, or a distance in days. */
static void grow_dates_from_number(Grower *grower, const Seed *seed, double number) {
    int usual = calendar_day((CivilDate){USUAL_YEAR, 1, 1});
    int whole = fabs(number) < 1e5 ? abs((int)number) : 0;
    if (whole >= 1000 && whole <= 9999)
        offer_period(grower, seed, calendar_day((CivilDate){whole, 1, 1}),
                     calendar_day((CivilDate){whole, 12, 31}));
    else if (whole >= 1 && whole <= 12)
        offer_month(grower, seed, USUAL_YEAR, whole);
    if (whole >= 1 && whole < 1000) {
        offer_day(grower, TIER_APT, usual, 0);
        offer_period(grower, seed, usual + whole, usual + whole);
    }
}

static void grow_from_number(Grower *grower, const Seed *seed, Value value) {
    double number = value_to_double(value);
    offer(grower, tier_of(seed, 0), value);
    offer_number(grower, tier_of(seed, -1), ceil(number) - 1);
    offer_number(grower, tier_of(seed, 1), floor(number) + 1);
    for (int side = -1; side <= 1; side += 2) {
        offer_number(grower, TIER_NEAR, number + side * 0.5);
        offer_number(grower, TIER_ODD, number + side * 0.01);
    }
    offer_number(grower, TIER_NEAR, floor(number / 2));
    offer_number(grower, TIER_NEAR, ceil(number / 2));
    offer_number(grower, TIER_ODD, number * 10);
    offer_number(grower, TIER_ODD, -number);
    for (int side = -1; side <= 1 && number != 0; side += 2)
        offer(grower, TIER_EXTREME, value_real(nextafter(number, side * INFINITY)));
    if (grower->has_dates)
        grow_dates_from_number(grower, seed, number);
}

/* Text that starts as a date does: 2024-03, 2024-03-05 or 2024-03-05 14:30:00. */
static void grow_from_date(Grower *grower, const Seed *seed, const char *text) {
    char *rest = NULL;
    long year = strtol(text, &rest, 10);
    if (rest != text + 4 || year < 1000 || (*rest != '-' && *rest != '/'))
        return;
    long month = strtol(rest + 1, &rest, 10);
    long day = *rest == '-' || *rest == '/' ? strtol(rest + 1, NULL, 10) : 0;
    Moment moment = {0};
    if (month < 1 || month > 12 || day < 0 || day > 31) {
        grow_dates_from_number(grower, seed, (double)year);
    } else if (day == 0) {
        offer_month(grower, seed, (int)year, (int)month);
    } else {
        int at = calendar_day((CivilDate){(int)year, (int)month, (int)day});
        offer_period(grower, seed, at, at);
    }
    if (!moment_read(value_text(text), &moment) || moment.second < 0)
        return;
    for (int side = -1; side <= 1; side++) {
        Moment next = moment_shifted(moment, side);
        if (moment_in_range(next))
            offer(grower, tier_of(seed, side), calendar_format(grower->arena, next));
        offer_half_second(grower, next);
    }
}

static void grow_from_text(Grower *grower, const Seed *seed, const char *text) {
    offer_text(grower, tier_of(seed, 0), "%s", text);
    offer_text(grower, tier_of(seed, 1), "%sx", text);
    offer_text(grower, TIER_NEAR, "%c%s", g_ascii_tolower(text[0]) == 'x' ? 'y' : 'x', text);
    g_autofree char *upper = g_utf8_strup(text, -1);
    g_autofree char *lower = g_utf8_strdown(text, -1);
    offer_text(grower, TIER_NEAR, "%s", strcmp(text, lower) == 0 ? upper : lower);
    offer_text(grower, TIER_ODD, "%s ", text);
    if (text[0]) {
        int shorter = (int)(g_utf8_prev_char(text + strlen(text)) - text);
        offer_text(grower, tier_of(seed, -1), "%.*s", shorter, text);
        offer_text(grower, TIER_NEAR, "%sx", strcmp(text, lower) == 0 ? upper : lower);
    }
    grow_from_date(grower, seed, text);
    /* Also reads the amount out of a modifier such as '+30 days'. */
    char *rest = NULL;
    double number = g_ascii_strtod(text, &rest);
    if (rest != text && isfinite(number) && (!*rest || *rest == ' '))
        grow_from_number(grower, seed, value_real(number));
}

/* Text that the pattern matches, with `run` for each % and `one` for each _. */
static char *instance_of(Arena *arena, const char *pattern, const char *run, const char *one) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *p = pattern; *p; p++) {
        const char *class_end = *p == '[' && p[1] ? strchr(p + 2, ']') : NULL;
        if (*p == '%' || *p == '*') {
            g_string_append(text, run);
        } else if (*p == '_' || *p == '?') {
            g_string_append(text, one);
        } else if (class_end) {
            g_string_append_unichar(text, g_utf8_get_char(p + 1));
            p = class_end;
        } else {
            p += (*p == '\\' || *p == '!') && p[1] && strchr("%_", p[1]);
            g_string_append_c(text, *p);
        }
    }
    return arena_strdup(arena, text->str);
}

/* Text that has a chance of matching two patterns at once. */
static void offer_both(Grower *grower, const char *first, const char *second) {
    static const char *const RUNS[] = {"", "x"};
    for (size_t i = 0; i < G_N_ELEMENTS(RUNS); i++)
        offer_text(grower, TIER_NEAR, "%s%s", instance_of(grower->arena, first, RUNS[i], "x"),
                   instance_of(grower->arena, second, RUNS[i], "x"));
}

static void offer_near_misses(Grower *grower, const char *text) {
    Pattern pattern = {0};
    if (!pattern_parse(grower->arena, text, (PatternSyntax){.escape = '\\'}, &pattern))
        return;
    PatternMissList misses = near_misses_of(grower->arena, pattern);
    LIST_FOREACH (miss, misses)
        offer(grower, TIER_NEAR, value_text(miss->sample));
}

static void grow_from_pattern(Grower *grower, const Seed *seed, SeedList all) {
    const char *pattern = seed->value.bytes;
    const char *least = instance_of(grower->arena, pattern, "", "x");
    /* Text that has no plan may also be a regular expression, or a document. */
    if (seed->is_loose) {
        TextList samples =
            regex_samples(grower->arena, pattern, strpbrk(pattern, "^$+*\\") ? PLAIN_COUNT : 0);
        LIST_FOREACH (sample, samples)
            offer(grower, TIER_APT, value_text(*sample));
        offer(grower, TIER_APT, seed->value);
        if (*pattern == '{' || *pattern == '[')
            return;
    }
    grow_from_text(grower, seed, least);
    offer_text(grower, TIER_APT, "%s", instance_of(grower->arena, pattern, "x", "y"));
    offer_text(grower, TIER_NEAR, "%s", instance_of(grower->arena, pattern, "", "_"));
    offer_text(grower, TIER_NEAR, "%s", pattern);
    if (!seed->is_loose || strchr(pattern, '%'))
        offer_near_misses(grower, pattern);
    LIST_FOREACH (other, all)
        if (other != seed && other->is_pattern && other->value.kind == VALUE_TEXT &&
            (!other->is_loose || strchr(other->value.bytes, '%')))
            offer_both(grower, pattern, other->value.bytes);
}

static void grow_odd_values(Grower *grower, const Type *type) {
    static const double NUMBERS[] = {0, -1, -2, 0.5, 1.25, 2.125, 7, 10, 100};
    static const char *const TEXTS[] = {"",  "a",  "A",  "b",   "ab", "bc", "abc", "c", "1",
                                        "2", "10", "01", "1.5", " a", "a ", "B",   "_"};
    static const CivilDate DAYS[] = {{2023, 12, 31}, {2024, 1, 31}, {2024, 2, 1},
                                     {2024, 2, 29},  {2024, 3, 1},  {2025, 1, 1}};
    bool any = type->kind == TYPE_ANY;
    for (size_t i = 0; (any || type_is_number(type->kind)) && i < G_N_ELEMENTS(NUMBERS); i++)
        offer_number(grower, TIER_ODD, NUMBERS[i]);
    for (size_t i = 0; (any || type->kind == TYPE_TEXT) && i < G_N_ELEMENTS(TEXTS); i++)
        offer(grower, TIER_ODD, value_text(TEXTS[i]));
    if (any)
        offer(grower, TIER_ODD, value_blob("a", 1));
    bool wants_dates =
        type_is_calendar(type->kind) || (type->kind == TYPE_TEXT && grower->family->computed);
    for (size_t i = 0; wants_dates && i < G_N_ELEMENTS(DAYS); i++)
        offer_day(grower, TIER_ODD, calendar_day(DAYS[i]), SECONDS_A_DAY / 2);
}

void family_grow_candidates(Arena *arena, const Dialect *dialect, Family *family, SeedList seeds) {
    Grower grower = {arena, dialect, family};
    LIST_FOREACH (member, family->members) {
        TypeKind kind = column_at(*member)->type.kind;
        grower.has_dates =
            grower.has_dates || type_is_calendar(kind) || (kind == TYPE_TEXT && family->computed);
        grower.has_moments = grower.has_moments || kind == TYPE_DATETIME;
    }
    LIST_FOREACH (seed, seeds) {
        if (seed->is_pattern && seed->value.kind == VALUE_TEXT)
            grow_from_pattern(&grower, seed, seeds);
        else if (seed->value.kind == VALUE_TEXT)
            grow_from_text(&grower, seed, seed->value.bytes);
        else if (value_is_number(seed->value))
            grow_from_number(&grower, seed, seed->value);
        else
            offer(&grower, TIER_APT, seed->value);
    }
    LIST_FOREACH (member, family->members) {
        const Type *type = &column_at(*member)->type;
        Value sample = {0};
        for (int n = 0;
             n < MAX(PLAIN_COUNT, type->labels.count) && type_sample(arena, type, n, &sample); n++)
            offer(&grower, TIER_PLAIN, sample);
        grow_odd_values(&grower, type);
    }
}

void family_grow_extremes(Arena *arena, const Dialect *dialect, Family *family, ValueList edges) {
    Grower grower = {arena, dialect, family};
    LIST_FOREACH (member, family->members) {
        ValueList extremes = type_extremes(arena, &column_at(*member)->type);
        LIST_APPEND(arena, &extremes, edges);
        LIST_FOREACH (value, extremes)
            if (column_at(*member)->queried)
                offer(&grower, TIER_EXTREME, *value);
    }
}
