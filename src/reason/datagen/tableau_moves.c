/* The values that a cell is offered when a formula that reads it has the wrong truth. */
#include "reason/datagen/tableau.h"
#include "sql/value/array.h"

enum {
    FROM_APT_TIER = 48,
    FROM_OTHER_TIERS = 6,
    FRESH_SAMPLES = 40, /* a random one of so many is unlikely to be in use */
    CENTS = 100,
};

/* So that a condition still holds when other rows fall into a sum or an average. */
static const double MARGINS[] = {2, 10, 100, 0.5, 0.1};

static const double LARGEST_NUMBER = 1e15; /* its digits are all exact */

typedef struct {
    Tableau *tableau;
    const TableauCell *cell;
    ValueList values;
} Offers;

bool tableau_assign(Tableau *tableau, IntList members, Value value) {
    LIST_FOREACH (member, members) {
        const TableauCell *cell = &tableau->cells.items[*member];
        if ((value_is_null(value) && cell->not_null) ||
            !type_adopt(tableau->arena, cell->type, value, &tableau->values[*member]))
            return false;
    }
    return true;
}

/* A date or a moment counts in days. */
static bool position_of(Value value, double *position) {
    Moment moment = {0};
    if (value_is_number(value))
        *position = value_to_double(value);
    else if (value.kind == VALUE_TEXT && calendar_parse(value, &moment))
        *position = moment.day + (double)MAX(moment.second, 0) / SECONDS_A_DAY;
    else
        return false;
    return isfinite(*position);
}

bool formula_gap(Tableau *tableau, const Expr *comparison, double *gap) {
    double sides[2] = {0};
    for (int i = 0; i < 2; i++) {
        Value value = {0};
        if (comparison->kind != EXPR_COMPARE ||
            !formula_value(tableau, comparison->args.items[i], &value) ||
            !position_of(value, &sides[i]))
            return false;
    }
    *gap = sides[0] - sides[1];
    return true;
}

/* The value at a position, of the same sort as `like`. NULL if there is none. */
static Value value_at(Offers *offers, Value like, double position) {
    if (!(fabs(position) < LARGEST_NUMBER / SECONDS_A_DAY) && !value_is_number(like))
        return value_null();
    if (!value_is_number(like)) {
        Moment moment = position == floor(position)
                            ? (Moment){(int)CLAMP(position, G_MININT, G_MAXINT), -1}
                            : moment_at(llround(position * SECONDS_A_DAY));
        return moment_in_range(moment) ? calendar_format(offers->tableau->arena, moment)
                                       : value_null();
    }
    if (!(fabs(position) < LARGEST_NUMBER))
        return value_null();
    int64_t cents = llround(position * CENTS);
    return cents % CENTS == 0 ? value_integer(cents / CENTS) : value_decimal(cents, 2);
}

static void offer(Offers *offers, Value value) {
    if (!value_is_null(value))
        LIST_PUSH(offers->tableau->arena, &offers->values, value);
}

static void offer_around(Offers *offers, Value like, double position) {
    const double near[] = {position, round(position), ceil(position) - 1, floor(position) + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(near); i++)
        offer(offers, value_at(offers, like, near[i]));
    for (size_t i = 0; value_is_number(like) && i < G_N_ELEMENTS(MARGINS); i++)
        offer(offers, value_at(offers, like, round(position * MARGINS[i])));
}

/* Where the sides would meet if the gap changed at the rate of one step from here. */
static void offer_root(Offers *offers, const Expr *comparison, IntList members, Value now,
                       double position) {
    Tableau *tableau = offers->tableau;
    double gap = 0, next_gap = 0;
    bool has_slope = formula_gap(tableau, comparison, &gap) &&
                     tableau_assign(tableau, members, value_at(offers, now, position + 1)) &&
                     formula_gap(tableau, comparison, &next_gap) && next_gap != gap;
    tableau_assign(tableau, members, now);
    if (!has_slope)
        return;
    double root = position - gap / (next_gap - gap);
    offer_around(offers, now, root);
    for (int side = -1; side <= 1; side += 2)
        offer(offers,
              value_at(offers, now,
                       root + side * (value_is_number(now) ? 1.0 / CENTS : 1.0 / SECONDS_A_DAY)));
}

static Value joined(Arena *arena, const char *first, const char *second) {
    return value_text(arena_printf(arena, "%s%s", first, second));
}

/* What the other side of a comparison is, or another argument of a call. */
static void offer_operand(Offers *offers, const Expr *operand, bool orders) {
    Arena *arena = offers->tableau->arena;
    const Type *type = offers->cell->type;
    Value value = {0};
    ValueList elements = {0};
    double position = 0;
    if (!formula_value(offers->tableau, operand, &value) || value_is_null(value))
        return;
    offer(offers, value);
    if (type_is_array(type) && !type_is_array(&operand->type)) {
        const char *array = array_write(arena, type->element, (ValueList){&value, 1});
        offer(offers, array ? value_text(array) : value_null());
    } else if (value.kind == VALUE_TEXT && type_is_array(&operand->type)) {
        array_read(arena, operand->type.element, value.bytes, &elements);
    } else if (position_of(value, &position)) {
        offer_around(offers, value, position);
    } else if (value.kind == VALUE_TEXT && value.length > 0 && orders) {
        offer(offers, joined(arena, value.bytes, "x"));
        size_t shorter = (size_t)(g_utf8_prev_char(value.bytes + value.length) - value.bytes);
        offer(offers, value_text(arena_strndup(arena, value.bytes, shorter)));
    }
    LIST_FOREACH (element, elements)
        offer(offers, *element);
}

/* Text that matches one pattern goes on matching it with another's text beside it. */
static void offer_candidates(Offers *offers, Value now, bool is_pattern) {
    Tableau *tableau = offers->tableau;
    for (Tier tier = 0; offers->cell->family && tier < TIER_EXTREME; tier++) {
        ValueList values = offers->cell->family->tiers[tier];
        int first = values.count > 0 ? tableau_below(tableau, values.count) : 0;
        for (int i = 0; i < MIN(values.count, tier == TIER_APT ? FROM_APT_TIER : FROM_OTHER_TIERS);
             i++) {
            Value value = values.items[(first + i) % values.count];
            offer(offers, value);
            if (!is_pattern || tier != TIER_APT || now.kind != VALUE_TEXT ||
                value.kind != VALUE_TEXT)
                continue;
            offer(offers, joined(tableau->arena, now.bytes, value.bytes));
            offer(offers, joined(tableau->arena, value.bytes, now.bytes));
        }
    }
}

/* Shuffles the values from that position on. */
static void shuffle_from(Offers *offers, int from) {
    Value *values = offers->values.items;
    for (int i = offers->values.count - 1; i > from; i--) {
        int other = from + tableau_below(offers->tableau, i - from + 1);
        Value moved = values[i];
        values[i] = values[other];
        values[other] = moved;
    }
}

ValueList tableau_moves(Tableau *tableau, const Expr *formula, int leader, IntList members) {
    Offers offers = {tableau, &tableau->cells.items[leader]};
    Value now = tableau->values[leader], sample = {0};
    double position = 0;
    if (position_of(now, &position)) {
        offer_root(&offers, formula, members, now, position);
        offer_around(&offers, now, position);
    }
    for (int i = 0; formula->kind != EXPR_SCALAR && i < formula->args.count; i++)
        offer_operand(&offers, formula->args.items[i], compare_orders(formula->op));
    if (type_sample(tableau->arena, offers.cell->type, tableau_below(tableau, FRESH_SAMPLES),
                    &sample))
        offer(&offers, sample);
    shuffle_from(&offers, 0);
    int computed = offers.values.count;
    offer_candidates(&offers, now, formula->kind == EXPR_CALL);
    LIST_PUSH(tableau->arena, &offers.values, value_null());
    if (formula->kind != EXPR_CALL)
        shuffle_from(&offers, computed);
    return offers.values;
}
