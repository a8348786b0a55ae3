#include "reason/solver/text_line.h"

#include "sql/value/calendar.h"

#include <stdlib.h>

enum { FIRST_DAY = -719528 }; /* 0000-01-01 */

static const int64_t MOMENTS_A_DAY =
    (int64_t)SECONDS_A_DAY * MICROS_A_SECOND + 1; /* and its date */

/* Beyond every date's point, and small enough that doubles still tell midpoints apart. */
static const double LINE_END = 0x1p40;

/* Rounded, for a fraction of a second that is centuries from 1970. */
static double point_of_moment(Moment moment) {
    return moment.day + (moment.second + 1 + (double)moment.micro / STEPS_A_TICK) / TICKS_A_DAY;
}

/* Dates and moments, numbered in the order of their text. */
static Moment nth_moment(int64_t n) {
    int64_t of_day = n % MOMENTS_A_DAY - 1;
    return (Moment){FIRST_DAY + (int)(n / MOMENTS_A_DAY),
                    of_day < 0 ? -1 : (int)(of_day / MICROS_A_SECOND),
                    of_day < 0 ? 0 : (int)(of_day % MICROS_A_SECOND)};
}

static int compare_text(Value a, Value b) {
    return value_compare(a, b, COLLATION_BINARY);
}

/* Narrows an interval to the dates and moments on either side of the text. */
static void narrow_by_calendar(Arena *arena, Value text, double *low, double *high) {
    const int64_t count = (int64_t)(CALENDAR_LAST_DAY - FIRST_DAY + 1) * MOMENTS_A_DAY;
    int64_t below = text.kind == VALUE_BLOB || (unsigned char)text.bytes[0] > '9' ? count : 0;
    for (int64_t above = count; below < above;) {
        int64_t middle = (below + above) / 2;
        if (compare_text(calendar_format(arena, nth_moment(middle)), text) < 0)
            below = middle + 1;
        else
            above = middle;
    }
    if (below > 0)
        *low = MAX(*low, point_of_moment(nth_moment(below - 1)));
    if (below < count)
        *high = MIN(*high, point_of_moment(nth_moment(below)));
}

TextLine text_line_new(Arena *arena) {
    TextLine line = {arena};
    LIST_PUSH(arena, &line.marks, (Mark){-LINE_END, value_text("")});
    LIST_PUSH(arena, &line.marks, (Mark){LINE_END, value_blob("", 0)});
    return line;
}

static Moment moment_near(double point) {
    double day = floor(point);
    double ticks = (point - day) * TICKS_A_DAY;
    int micro = (int)MIN(ceil((ticks - floor(ticks)) * STEPS_A_TICK), MICROS_A_SECOND - 1);
    return (Moment){(int)day, (int)ticks - 1, micro};
}

bool text_line_place(TextLine *line, Value text, double *point) {
    int at = 0;
    for (int end = line->marks.count; at < end;) {
        int middle = (at + end) / 2;
        int order = compare_text(line->marks.items[middle].text, text);
        if (order == 0) {
            *point = line->marks.items[middle].point;
            return true;
        }
        if (order < 0)
            at = middle + 1;
        else
            end = middle;
    }
    Moment moment = {0};
    if (text.kind == VALUE_TEXT && calendar_parse(text, &moment)) {
        *point = point_of_moment(moment);
        if (moment_near(*point).micro != moment.micro)
            return false;
    } else {
        double low = line->marks.items[at - 1].point;
        double high = at < line->marks.count ? line->marks.items[at].point : 2 * LINE_END;
        narrow_by_calendar(line->arena, text, &low, &high);
        *point = high - low > 4 ? floor((low + high) / 2) : (low + high) / 2;
        if (*point <= low || *point >= high)
            return false;
    }
    LIST_PUSH(line->arena, &line->marks, (Mark){0});
    Mark *marks = line->marks.items;
    memmove(marks + at + 1, marks + at, sizeof(Mark) * (size_t)(line->marks.count - 1 - at));
    marks[at] = (Mark){*point, value_copy(line->arena, text)};
    return true;
}

static int compare_values(const void *a, const void *b) {
    return compare_text(*(const Value *)a, *(const Value *)b);
}

static void place_middle_first(TextLine *line, const Value *sorted, int count) {
    if (count == 0)
        return;
    int middle = count / 2;
    if (sorted[middle].kind >= VALUE_TEXT)
        text_line_place(line, sorted[middle], &(double){0});
    place_middle_first(line, sorted, middle);
    place_middle_first(line, sorted + middle + 1, count - middle - 1);
}

void text_line_place_all(TextLine *line, ValueList values) {
    Value *sorted = arena_copy(line->arena, values.items, sizeof(Value) * (size_t)values.count);
    qsort(sorted, (size_t)values.count, sizeof(Value), compare_values);
    place_middle_first(line, sorted, values.count);
}

Value text_line_at(const TextLine *line, double point) {
    LIST_FOREACH (mark, line->marks)
        if (mark->point == point)
            return mark->text;
    if (point < FIRST_DAY || point >= CALENDAR_LAST_DAY + 1)
        return value_null();
    Moment moment = moment_near(point);
    if (moment.second >= SECONDS_A_DAY || (moment.second < 0 && moment.micro != 0))
        return value_null();
    return calendar_format(line->arena, moment);
}

Value text_line_guess_at(const TextLine *line, double point) {
    const Mark *guess = LIST_FIND(mark, line->guesses, mark->point == point);
    return guess ? guess->text : value_null();
}

/* A text above `low` and below `high`, which may be NULL; as plain as can be found. */
static Value text_between(Arena *arena, Value low, Value high) {
    static const char *const ENDINGS[] = {"a", "A", "0", "!"};
    enum { LETTERS = 26 };
    for (int i = 0; i < LETTERS + (int)G_N_ELEMENTS(ENDINGS); i++) {
        Value text =
            value_text(i < LETTERS ? arena_printf(arena, "%c", 'a' + i)
                                   : arena_printf(arena, "%s%s", low.bytes, ENDINGS[i - LETTERS]));
        text.kind = low.kind;
        if (compare_text(low, text) < 0 && (value_is_null(high) || compare_text(text, high) < 0))
            return text;
    }
    return value_null();
}

static int compare_marks(const void *a, const void *b) {
    const Mark *x = *(Mark *const *)a;
    const Mark *y = *(Mark *const *)b;
    return x->point != y->point ? (x->point < y->point ? -1 : 1) : y->text.kind - x->text.kind;
}

bool text_line_invent(const TextLine *line, Mark *marks, int count) {
    int total = line->marks.count + count;
    g_autofree Mark **all = g_new(Mark *, total);
    for (int i = 0; i < total; i++)
        all[i] = i < count ? &marks[i] : &line->marks.items[i - count];
    qsort((void *)all, (size_t)total, sizeof(Mark *), compare_marks);
    for (int i = 0; i < total; i++) {
        if (!value_is_null(all[i]->text))
            continue;
        if (i == 0)
            return false;
        int next = i + 1;
        while (next < total && value_is_null(all[next]->text))
            next++;
        all[i]->text = all[i]->point == all[i - 1]->point
                           ? all[i - 1]->text
                           : text_between(line->arena, all[i - 1]->text,
                                          next < total ? all[next]->text : value_null());
        if (value_is_null(all[i]->text))
            return false;
    }
    return true;
}
