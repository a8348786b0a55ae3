/* What a column really holds, which in SQLite its declared type says little about. */
#include "rules/rule.h"

#include <stdlib.h>

enum { SAMPLED_VALUES = 300, MONTHS = 12 };

/* Whether the text starts as the shape does, in which # is any digit. */
static bool text_has_shape(const char *text, const char *shape) {
    for (; *shape; shape++, text++)
        if (*shape == '#' ? !g_ascii_isdigit(*text) : *text != *shape)
            return false;
    return true;
}

static Look numeral_look(const char *text) {
    text += *text == '-';
    size_t whole = strspn(text, "0123456789");
    size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, "0123456789") : 0;
    if (whole > 0 && !text[whole])
        return LOOK_INTEGER_TEXT;
    return fraction > 0 && !text[whole + 1 + fraction] ? LOOK_REAL_TEXT : LOOK_OTHER;
}

Look text_look(const char *text) {
    static const struct {
        const char *shape;
        Look look;
    } SHAPES[] = {
        {"####-##-## ##:##", LOOK_TIMESTAMP},
        {"####-##-##T##:##", LOOK_TIMESTAMP_T},
        {"####-##-##", LOOK_DATE},
        {"####/##/##", LOOK_YEAR_FIRST},
        {"##/##/####", LOOK_MONTH_FIRST},
        {"##-##-####", LOOK_DAY_FIRST},
        {"##.##.####", LOOK_DAY_FIRST},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        Look look = SHAPES[i].look;
        if (!text_has_shape(text, SHAPES[i].shape))
            continue;
        /* Where the numbers allow both orders, the separator decides. */
        if (look >= LOOK_DAY_FIRST && strtol(text, NULL, 10) > MONTHS)
            return LOOK_DAY_FIRST;
        return look >= LOOK_DAY_FIRST && strtol(text + 3, NULL, 10) > MONTHS ? LOOK_MONTH_FIRST
                                                                             : look;
    }
    return numeral_look(text);
}

/* The years 1973 to 2286, in each unit. */
static Look moment_look(double number) {
    static const double UNITS[] = {1, 1e3, 1e6};
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (number >= 1e8 * UNITS[i] && number < 1e10 * UNITS[i])
            return (Look)(LOOK_SECONDS + i);
    return LOOK_OTHER;
}

static bool is_among(Look a, Look b, Look first, Look last) {
    return MIN(a, b) >= first && MAX(a, b) <= last;
}

static Look look_of_values(const Result *sample) {
    Look all = LOOK_UNKNOWN;
    bool day_first = false;
    LIST_FOREACH (row, sample->rows) {
        Value value = (*row)[0];
        if (value.kind == VALUE_TEXT && value.length == 0)
            continue;
        Look look = value.kind == VALUE_TEXT ? text_look(value.bytes)
                    : value_is_number(value) ? moment_look(value_to_double(value))
                                             : LOOK_OTHER;
        day_first |= look == LOOK_DAY_FIRST && strtol(value.bytes, NULL, 10) > MONTHS;
        bool blends = all == LOOK_UNKNOWN || all == look ||
                      is_among(all, look, LOOK_INTEGER_TEXT, LOOK_REAL_TEXT) ||
                      is_among(all, look, LOOK_DATE, LOOK_TIMESTAMP_T) ||
                      is_among(all, look, LOOK_DAY_FIRST, LOOK_MONTH_FIRST);
        if (!blends)
            return LOOK_OTHER;
        all = MAX(all, look);
    }
    return day_first ? LOOK_DAY_FIRST : all;
}

static Profile read_profile(const Review *review, const Field *field) {
    TypeKind type = field->column->type.kind;
    Profile profile = {field->column, type == TYPE_DATE       ? LOOK_DATE
                                      : type == TYPE_DATETIME ? LOOK_TIMESTAMP
                                                              : LOOK_UNKNOWN};
    const char *name = write_name(review, field->column->name);
    const char *sql = write_sql(review, "SELECT %s FROM %s WHERE %s IS NOT NULL LIMIT %d", name,
                                write_table(review, field->table), name, SAMPLED_VALUES);
    Result sample = {0};
    if (!inquiry_ask(review->inquiry, sql, &sample) || sample.rows.count == 0)
        return profile;
    return (Profile){field->column, look_of_values(&sample),
                     value_show(review->arena, sample.rows.items[0][0])};
}

Profile node_profile(Review *review, const Node *node) {
    const Field *field = node->alias ? node->alias->field : node->field;
    if (!field || !field->column)
        return (Profile){0};
    LIST_FOREACH (known, review->profiles)
        if (known->column == field->column)
            return *known;
    Profile profile = read_profile(review, field);
    LIST_PUSH(review->arena, &review->profiles, profile);
    return profile;
}
