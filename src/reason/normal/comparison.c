/* The atoms of conditions. Whatever compares a whole number with a constant gets one spelling. */
#include "reason/normal/form.h"

typedef Form *(*Relate)(Algebra *algebra, Form *a, Form *b);

static Form *atom(Algebra *algebra, FormKind kind, FormList args) {
    return form_intern(algebra, &(Form){kind, .args = args});
}

static Form *either(Algebra *algebra, Form *condition, Form *then, Form *otherwise) {
    if (then == otherwise)
        return then;
    Form *denial = form_not(algebra, condition);
    if (then == algebra->yes || otherwise == algebra->yes)
        return form_or(algebra,
                       then == algebra->yes ? FORMS(condition, otherwise) : FORMS(denial, then));
    return form_or(algebra, FORMS(form_and(algebra, FORMS(condition, then)),
                                  form_and(algebra, FORMS(denial, otherwise))));
}

static Form *any_is_null(Algebra *algebra, FormList values) {
    FormList tests = {0};
    LIST_FOREACH (value, values)
        LIST_PUSH(algebra->arena, &tests, form_is_null(algebra, *value));
    return form_or(algebra, tests);
}

/* NULL if nothing simpler says it. */
static Form *nullness_by_parts(Algebra *algebra, Form *value) {
    Form **arg = value->args.items;
    switch (value->kind) {
    case FORM_CONSTANT:
        return form_bool(algebra, value == algebra->null);
    case FORM_TUPLE:
    case FORM_TOTAL:
    case FORM_BAG:
    case FORM_SET:
        return algebra->no;
    case FORM_COLUMN:
        return premises_use_not_null(algebra->premises, value->table, value->number)
                   ? form_is_null(algebra, arg[0])
                   : NULL;
    case FORM_IF:
        return either(algebra, arg[0], form_is_null(algebra, arg[1]),
                      form_is_null(algebra, arg[2]));
    case FORM_SUM:
    case FORM_PRODUCT:
    case FORM_KEY:
        return any_is_null(algebra, value->args);
    case FORM_APPLY:
        return !value->applies->is_total   ? NULL
               : value->applies->is_strict ? any_is_null(algebra, value->args)
                                           : algebra->no;
    case FORM_PICK:
        return value->number <= PICK_GREATEST   ? form_not(algebra, form_exists(algebra, arg[0]))
               : value->number == PICK_SPELLING ? form_is_null(algebra, arg[1])
                                                : NULL;
    default:
        return NULL;
    }
}

Form *form_is_null(Algebra *algebra, Form *value) {
    if (!value->nullness)
        value->nullness =
            nullness_by_parts(algebra, value) ?: atom(algebra, FORM_IS_NULL, FORMS(value));
    return value->nullness;
}

Form *form_not_null(Algebra *algebra, Form *value) {
    return form_not(algebra, form_is_null(algebra, value));
}

bool form_is_fixed(const Form *form) {
    return (form->kind == FORM_KEY ? form->args.items[0] : form)->kind == FORM_CONSTANT;
}

static unsigned lie_of(int order) {
    return order < 0 ? LIES_BELOW : order == 0 ? LIES_AT : LIES_ABOVE;
}

unsigned forms_order(const Algebra *algebra, const Form *a, const Form *b) {
    const unsigned any = LIES_BELOW | LIES_AT | LIES_ABOVE;
    if (!form_is_fixed(a) || !form_is_fixed(b) || a->kind != b->kind || a->detail != b->detail)
        return any;
    if (a->kind == FORM_CONSTANT)
        return lie_of(value_compare(a->value, b->value, COLLATION_BINARY));
    SettingsRange settings = algebra->schema->settings;
    unsigned lies = 0;
    for (int i = 0; i < MAX(settings.collation_count, 1); i++) {
        Collation collation = (Collation)a->detail;
        if (settings.collation_count > 0)
            collation = collation_resolve(collation, settings.collations[i].collation);
        lies |=
            collation_is_available(collation)
                ? lie_of(value_compare(a->args.items[0]->value, b->args.items[0]->value, collation))
                : any;
    }
    return lies;
}

/* Relates each branch of a conditional to a fixed value. NULL for any other two. */
static Form *relate_branches(Algebra *algebra, Relate relate, Form *a, Form *b) {
    Form **left = a->args.items, **right = b->args.items;
    if (a->kind == FORM_IF && form_is_fixed(b) && algebra_step(algebra))
        return either(algebra, left[0], relate(algebra, left[1], b), relate(algebra, left[2], b));
    if (b->kind == FORM_IF && form_is_fixed(a) && algebra_step(algebra))
        return either(algebra, right[0], relate(algebra, a, right[1]),
                      relate(algebra, a, right[2]));
    return NULL;
}

/* The integer next to an exact constant. False for any other form. */
static bool round_constant(const Form *form, Rounding rounding, Wide *whole) {
    if (form->kind != FORM_CONSTANT ||
        (form->value.kind != VALUE_INTEGER && form->value.kind != VALUE_DECIMAL))
        return false;
    Decimal number = decimal_of(form->value);
    bool fits = decimal_rescale(&number, 0, rounding);
    *whole = number.digits;
    return fits;
}

/* The atom for a whole value and a number, with any constant of the value moved to the number. */
static Form *relate_to_whole(Algebra *algebra, FormKind kind, Wide number, Form *value) {
    ValueRange range = value->range;
    if (range.is_bounded && number < range.low)
        return kind == FORM_LESS ? form_not_null(algebra, value) : algebra->no;
    if (range.is_bounded && number + (kind == FORM_LESS) > range.high)
        return algebra->no;
    if (form_is_count(value) && number == 0) {
        Form *exists = form_exists(algebra, value->args.items[0]);
        return kind == FORM_LESS ? exists : form_not(algebra, exists);
    }
    bool has_two_values = range.is_bounded && range.high == range.low + 1 && wide_fits(range.low);
    if (has_two_values && (kind == FORM_LESS || number == range.high)) {
        Form *is_low = form_same(algebra, value, form_integer(algebra, (int64_t)range.low));
        return form_and(algebra, FORMS(form_not_null(algebra, value), form_not(algebra, is_low)));
    }
    Wide offset = 0;
    Form *rest = form_split_offset(algebra, value, &offset);
    if (!wide_fits(number - offset))
        return NULL;
    Form *constant = form_integer(algebra, (int64_t)(number - offset));
    return offset == 0 ? atom(algebra, kind, FORMS(constant, value))
                       : (kind == FORM_LESS ? form_less : form_same)(algebra, constant, rest);
}

static Form *same_tuples(Algebra *algebra, const Form *a, const Form *b) {
    if (a->number != b->number || a->args.count != b->args.count)
        return algebra->no;
    FormList parts = {0};
    for (int i = 0; i < a->args.count; i++)
        LIST_PUSH(algebra->arena, &parts, form_same(algebra, a->args.items[i], b->args.items[i]));
    return form_and(algebra, parts);
}

Form *form_same(Algebra *algebra, Form *a, Form *b) {
    if (a == b)
        return algebra->yes;
    if (a == algebra->null || b == algebra->null)
        return form_is_null(algebra, a == algebra->null ? b : a);
    if (form_is_fixed(a) == form_is_fixed(b) ? a->id > b->id : form_is_fixed(b))
        return form_same(algebra, b, a);
    if (a->kind == FORM_TUPLE && b->kind == FORM_TUPLE)
        return same_tuples(algebra, a, b);
    Collation equality = collation_of_equality((Collation)a->detail);
    if (a->kind == FORM_KEY && b->kind == FORM_KEY && a->detail == b->detail &&
        equality != (Collation)a->detail)
        return form_same(algebra, form_key(algebra, equality, a->args.items[0]),
                         form_key(algebra, equality, b->args.items[0]));
    unsigned lies = forms_order(algebra, a, b);
    if (lies == LIES_AT || !(lies & LIES_AT))
        return form_bool(algebra, lies == LIES_AT);
    Wide number = 0;
    Form *simpler = relate_branches(algebra, form_same, a, b);
    if (!simpler && b->range.is_whole && round_constant(a, ROUND_DOWN, &number))
        simpler = a->range.is_whole ? relate_to_whole(algebra, FORM_SAME, number, b) : algebra->no;
    return simpler ?: atom(algebra, FORM_SAME, FORMS(a, b));
}

Form *form_less(Algebra *algebra, Form *a, Form *b) {
    if (a == b || a == algebra->null || b == algebra->null)
        return algebra->no;
    if (a->kind == FORM_TUPLE && b->kind == FORM_TUPLE && a->number != b->number)
        return form_bool(algebra, a->number < b->number);
    unsigned lies = forms_order(algebra, a, b);
    if (lies == LIES_BELOW || !(lies & LIES_BELOW))
        return form_bool(algebra, lies == LIES_BELOW);
    Wide number = 0;
    Form *simpler = relate_branches(algebra, form_less, a, b);
    if (!simpler && b->range.is_whole && round_constant(a, ROUND_DOWN, &number))
        simpler = relate_to_whole(algebra, FORM_LESS, number, b);
    if (!simpler && a->range.is_whole && round_constant(b, ROUND_UP, &number)) {
        Form *is_above = relate_to_whole(algebra, FORM_LESS, number - 1, a);
        if (is_above)
            return form_and(algebra, FORMS(form_not_null(algebra, a), form_not(algebra, is_above)));
    }
    return simpler ?: atom(algebra, FORM_LESS, FORMS(a, b));
}

/* `condition`, where neither value is NULL. */
static Form *of_values(Algebra *algebra, Form *a, Form *b, Form *condition) {
    return form_and(algebra,
                    FORMS(form_not_null(algebra, a), form_not_null(algebra, b), condition));
}

/*
 * `1 / x > 0 AND 1 / x < 0` is never true, and yet fails. So a comparison of what may fail is an
 * atom that no other one contradicts.
 */
static Form *compare_fallible(Algebra *algebra, CompareOp op, Form *a, Form *b) {
    if (op == COMPARE_GREATER || op == COMPARE_AT_LEAST)
        return compare_fallible(algebra, op == COMPARE_GREATER ? COMPARE_LESS : COMPARE_AT_MOST, b,
                                a);
    bool swaps = !compare_orders(op) && a->id > b->id;
    Form *test =
        form_intern(algebra, &(Form){FORM_COMPARE, op, .args = swaps ? FORMS(b, a) : FORMS(a, b)});
    return op == COMPARE_SAME ? test : of_values(algebra, a, b, test);
}

Form *form_compare(Algebra *algebra, CompareOp op, Form *a, Form *b) {
    if ((a->can_fail || b->can_fail) && a != algebra->null && b != algebra->null) {
        bool lifts_left = a->kind == FORM_IF && form_is_fixed(b);
        Form *choice = lifts_left ? a : b, **arg = choice->args.items;
        if (!(lifts_left || (b->kind == FORM_IF && form_is_fixed(a))) || !algebra_step(algebra))
            return compare_fallible(algebra, op, a, b);
        return either(algebra, arg[0],
                      form_compare(algebra, op, lifts_left ? arg[1] : a, lifts_left ? b : arg[1]),
                      form_compare(algebra, op, lifts_left ? arg[2] : a, lifts_left ? b : arg[2]));
    }
    switch (op) {
    case COMPARE_SAME:
        return form_same(algebra, a, b);
    case COMPARE_EQUAL:
        return form_is_null(algebra, a) == algebra->no || form_is_null(algebra, b) == algebra->no
                   ? form_same(algebra, a, b)
                   : of_values(algebra, a, b, form_same(algebra, a, b));
    case COMPARE_UNEQUAL:
        return of_values(algebra, a, b, form_not(algebra, form_same(algebra, a, b)));
    case COMPARE_LESS:
        return form_less(algebra, a, b);
    case COMPARE_GREATER:
        return form_less(algebra, b, a);
    case COMPARE_AT_MOST:
        return of_values(algebra, a, b, form_not(algebra, form_less(algebra, b, a)));
    case COMPARE_AT_LEAST:
        return of_values(algebra, a, b, form_not(algebra, form_less(algebra, a, b)));
    }
    g_assert_not_reached();
}

Form *form_up_to(Algebra *algebra, Form *number, Form *last) {
    if (number == algebra->null || last == algebra->null)
        return algebra->no;
    if (last->range.is_bounded && (number == algebra->one || last->range.high <= 1))
        return form_and(algebra, FORMS(form_same(algebra, number, algebra->one),
                                       form_less(algebra, algebra->zero, last)));
    return atom(algebra, FORM_UP_TO, FORMS(number, last));
}
