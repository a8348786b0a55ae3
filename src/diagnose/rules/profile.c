/* What a column really holds, which in SQLite its declared type says little about. */
#include "diagnose/rules/rule.h"

#include <stdlib.h>

/* A guess: enough to meet a day past the 12th, which tells the order of day and month. */
enum { SAMPLED_VALUES = 300, MONTHS = 12 };

/* Whether the text starts as the mask does, in which # is any digit. */
static bool text_fits_mask(const char *text, const char *mask) {
    for (; *mask; mask++, text++)
        if (*mask == '#' ? !g_ascii_isdigit(*text) : *text != *mask)
            return false;
    return true;
}

static ValueShape numeral_shape(const char *text) {
    text += *text == '-';
    size_t whole = strspn(text, "0123456789");
    size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, "0123456789") : 0;
    if (whole > 0 && !text[whole])
        return VALUES_INTEGER_TEXT;
    return fraction > 0 && !text[whole + 1 + fraction] ? VALUES_REAL_TEXT : VALUES_OTHER;
}

ValueShape text_shape(const char *text) {
    static const struct {
        const char *mask;
        ValueShape shape;
    } MASKS[] = {
        {"####-##-## ##:##", VALUES_TIMESTAMP},
        {"####-##-##T##:##", VALUES_TIMESTAMP_T},
        {"####-##-##", VALUES_DATE},
        {"####/##/##", VALUES_YEAR_FIRST},
        {"##/##/####", VALUES_MONTH_FIRST},
        {"##-##-####", VALUES_DAY_FIRST},
        {"##.##.####", VALUES_DAY_FIRST},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(MASKS); i++) {
        ValueShape shape = MASKS[i].shape;
        if (!text_fits_mask(text, MASKS[i].mask))
            continue;
        /* Where the numbers allow both orders, the separator decides. */
        if (shape >= VALUES_DAY_FIRST && strtol(text, NULL, 10) > MONTHS)
            return VALUES_DAY_FIRST;
        return shape >= VALUES_DAY_FIRST && strtol(text + 3, NULL, 10) > MONTHS ? VALUES_MONTH_FIRST
                                                                                : shape;
    }
    return numeral_shape(text);
}

/* The years 1973 to 2286, in each unit. */
static ValueShape moment_shape(double number) {
    static const double UNITS[] = {1, 1e3, 1e6};
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (number >= 1e8 * UNITS[i] && number < 1e10 * UNITS[i])
            return (ValueShape)(VALUES_SECONDS + i);
    return VALUES_OTHER;
}

static bool is_among(ValueShape a, ValueShape b, ValueShape first, ValueShape last) {
    return MIN(a, b) >= first && MAX(a, b) <= last;
}

static ValueShape shape_of_values(const Result *sample) {
    ValueShape all = VALUES_UNKNOWN;
    bool day_first = false;
    LIST_FOREACH (row, sample->rows) {
        Value value = (*row)[0];
        if (value.kind == VALUE_TEXT && value.length == 0)
            continue;
        ValueShape shape = value.kind == VALUE_TEXT ? text_shape(value.bytes)
                           : value_is_number(value) ? moment_shape(value_to_double(value))
                                                    : VALUES_OTHER;
        day_first |= shape == VALUES_DAY_FIRST && strtol(value.bytes, NULL, 10) > MONTHS;
        bool blends = all == VALUES_UNKNOWN || all == shape ||
                      is_among(all, shape, VALUES_INTEGER_TEXT, VALUES_REAL_TEXT) ||
                      is_among(all, shape, VALUES_DATE, VALUES_TIMESTAMP_T) ||
                      is_among(all, shape, VALUES_DAY_FIRST, VALUES_MONTH_FIRST);
        if (!blends)
            return VALUES_OTHER;
        all = MAX(all, shape);
    }
    return day_first ? VALUES_DAY_FIRST : all;
}

static Profile read_profile(const Review *review, const Field *field) {
    TypeKind type = field->column->type.kind;
    Profile profile = {field->column, type == TYPE_DATE       ? VALUES_DATE
                                      : type == TYPE_DATETIME ? VALUES_TIMESTAMP
                                                              : VALUES_UNKNOWN};
    const char *name = write_name(review, field->column->name);
    const char *sql = write_sql(review, "SELECT %s FROM %s WHERE %s IS NOT NULL LIMIT %d", name,
                                write_table(review, field->table), name, SAMPLED_VALUES);
    Result sample = {0};
    if (!analysis_ask(review->analysis, sql, &sample) || sample.rows.count == 0)
        return profile;
    return (Profile){field->column, shape_of_values(&sample),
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
