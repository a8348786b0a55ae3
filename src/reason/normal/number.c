/*
 * Constants and exact arithmetic. A decimal may be NaN or infinite, so sums and products are only
 * reordered, and nothing cancels unless it is whole.
 */
#include "reason/normal/form.h"

#include <inttypes.h>

/* Squaring again and again would double the factors each time. */
enum { MOST_FLATTENED = 64 };

/* Below this a double that is whole is exactly an integer. */
static const double EXACT_DOUBLES = 0x1p53;

Form *form_constant(Algebra *algebra, Value value) {
    if (value.kind == VALUE_REAL && fabs(value.real) < EXACT_DOUBLES &&
        value.real == floor(value.real))
        value = value_integer((int64_t)value.real);
    while (value.kind == VALUE_DECIMAL && value.scale > 0 && value.integer % 10 == 0)
        value = value_decimal(value.integer / 10, value.scale - 1);
    if (value.kind == VALUE_DECIMAL && value.scale == 0)
        value = value_integer(value.integer);
    return form_intern(
        algebra, &(Form){FORM_CONSTANT, .value = value_is_null(value) ? value_null() : value});
}

Form *form_integer(Algebra *algebra, int64_t integer) {
    return form_constant(algebra, value_integer(integer));
}

Form *form_spelling(Algebra *algebra, Value value) {
    return form_integer(algebra, value.kind == VALUE_REAL      ? SPELT_AS_REAL
                                 : value.kind == VALUE_DECIMAL ? value.scale
                                                               : 0);
}

static bool is_exact_constant(const Form *form) {
    return form->kind == FORM_CONSTANT &&
           (form->value.kind == VALUE_INTEGER || form->value.kind == VALUE_DECIMAL);
}

/* Adds or multiplies into `total`. False unless `other` is a constant, and the result fits one. */
static bool fold(Algebra *algebra, FormKind kind, Form **total, const Form *other) {
    if (!is_exact_constant(other))
        return false;
    Decimal a = decimal_of((*total)->value), b = decimal_of(other->value);
    int scale = MAX(a.scale, b.scale);
    if (kind == FORM_SUM &&
        (!decimal_rescale(&a, scale, ROUND_DOWN) || !decimal_rescale(&b, scale, ROUND_DOWN) ||
         !wide_fits(a.digits) || !wide_fits(b.digits)))
        return false;
    Decimal result = kind == FORM_SUM ? (Decimal){a.digits + b.digits, scale}
                                      : (Decimal){a.digits * b.digits, a.scale + b.scale};
    if (!wide_fits(result.digits) || result.scale > DECIMAL_MOST_DIGITS)
        return false;
    *total = form_constant(algebra, value_decimal((int64_t)result.digits, result.scale));
    return true;
}

/* Flattens the operands, and folds their constants into `constant`. False if one is NULL. */
static bool gather(Algebra *algebra, FormKind kind, FormList operands, FormList *others,
                   Form **constant) {
    LIST_FOREACH (each, operands) {
        Form *operand = *each;
        if (operand == algebra->null)
            return false;
        if (operand->kind == kind && others->count + operand->args.count <= MOST_FLATTENED)
            gather(algebra, kind, operand->args, others, constant);
        else if (!fold(algebra, kind, constant, operand))
            LIST_PUSH(algebra->arena, others, operand);
    }
    return true;
}

/* The constant comes first, unless it changes nothing. */
static Form *combine(Algebra *algebra, FormKind kind, Form *constant, FormList others) {
    forms_sort(others);
    if (constant != (kind == FORM_SUM ? algebra->zero : algebra->one) || others.count == 0)
        others = forms_joined(algebra, FORMS(constant), others);
    return others.count == 1 ? others.items[0]
                             : form_intern(algebra, &(Form){kind, .args = others});
}

/* A sum or a product without its constant. */
static Form *split_constant(Algebra *algebra, FormKind kind, Form *form, Form **constant) {
    Form *neutral = *constant = kind == FORM_SUM ? algebra->zero : algebra->one;
    if (form->kind != kind || !is_exact_constant(form->args.items[0]))
        return form;
    *constant = form->args.items[0];
    FormList rest = {form->args.items + 1, form->args.count - 1};
    return combine(algebra, kind, neutral, forms_copy(algebra, rest));
}

/* The sum of two multiples of one whole value, or NULL. It stays if it alone may be NULL. */
static Form *add_multiples(Algebra *algebra, Form *a, Form *b) {
    Form *times = NULL, *more = NULL;
    Form *base = split_constant(algebra, FORM_PRODUCT, a, &times);
    if (!base->range.is_whole || base != split_constant(algebra, FORM_PRODUCT, b, &more) ||
        !fold(algebra, FORM_SUM, &times, more))
        return NULL;
    return form_product(algebra, FORMS(times, base));
}

Form *form_sum(Algebra *algebra, FormList addends) {
    FormList others = {0};
    Form *constant = algebra->zero;
    if (!gather(algebra, FORM_SUM, addends, &others, &constant))
        return algebra->null;
    for (int i = 0; i < others.count && algebra_step(algebra); i++) {
        for (int j = 0; j < i; j++) {
            Form *both = add_multiples(algebra, others.items[i], others.items[j]);
            if (both) {
                others.items[i] = both;
                others.items[j] = constant;
                return form_sum(algebra, others);
            }
        }
    }
    return combine(algebra, FORM_SUM, constant, others);
}

Form *form_product(Algebra *algebra, FormList factors) {
    FormList others = {0}, addends = {0};
    Form *constant = algebra->one;
    if (!gather(algebra, FORM_PRODUCT, factors, &others, &constant))
        return algebra->null;
    if (constant == algebra->zero &&
        LIST_ALL(factor, others,
                 (*factor)->range.is_whole && form_is_null(algebra, *factor) == algebra->no))
        return constant;
    if (others.count != 1 || others.items[0]->kind != FORM_SUM || constant == algebra->zero)
        return combine(algebra, FORM_PRODUCT, constant, others);
    LIST_FOREACH (addend, others.items[0]->args)
        LIST_PUSH(algebra->arena, &addends, form_product(algebra, FORMS(constant, *addend)));
    return form_sum(algebra, addends);
}

Form *form_split_offset(Algebra *algebra, Form *value, Wide *offset) {
    *offset = 0;
    if (!value->range.is_whole)
        return value;
    Form *constant = value;
    Form *rest = value->kind == FORM_CONSTANT ? algebra->zero
                                              : split_constant(algebra, FORM_SUM, value, &constant);
    *offset = constant->value.integer;
    return rest;
}

/* (x + 1) + 2 overflows just where x + 3 does. Gives that for the first, and else `whole`. */
static Form *without_inner_check(Algebra *algebra, const FormOperator *check, Form *whole) {
    Wide outer = 0, inner = 0;
    Form *rest = form_split_offset(algebra, whole, &outer);
    if (rest->kind != FORM_CHECKED || rest->applies != check)
        return whole;
    Form *start = form_split_offset(algebra, rest->args.items[0], &inner);
    if ((outer > 0) != (inner > 0) || !range_is_within(start->range, check->range))
        return whole;
    return form_sum(algebra, FORMS(rest->args.items[0], form_integer(algebra, (int64_t)outer)));
}

Form *form_checked(Algebra *algebra, ValueRange range, Form *whole) {
    if (whole == algebra->null || range_is_within(whole->range, range))
        return whole;
    const FormOperator *check = algebra_operator(
        algebra, (FormOperator){arena_printf(algebra->arena, "from %" PRId64 " to %" PRIu64,
                                             (int64_t)range.low, (uint64_t)range.high),
                                .is_strict = true, .can_fail = true, .range = range});
    return form_intern(algebra, &(Form){FORM_CHECKED, .applies = check,
                                        .args = FORMS(without_inner_check(algebra, check, whole))});
}
