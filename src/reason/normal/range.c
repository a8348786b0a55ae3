/* Which values are whole, and between what bounds. */
#include "reason/normal/form.h"

/* Bounds beyond this are given up, so that a sum of two never overflows. */
#define LARGEST_BOUND ((Wide)1 << 120)

static ValueRange between(Wide low, Wide high) {
    return (ValueRange){true, low > -LARGEST_BOUND && high < LARGEST_BOUND, low, high};
}

ValueRange range_of_type(const Type *type) {
    if (type->kind != TYPE_BOOLEAN && type->kind != TYPE_INTEGER)
        return (ValueRange){0};
    return type->sign == SIGNED_OR_NOT
               ? (ValueRange){true}
               : between(type->numeral == NUMERAL_YEAR ? 0 : type->lowest, type_largest(type));
}

bool range_is_within(ValueRange inner, ValueRange outer) {
    return inner.is_bounded && outer.is_bounded && inner.low >= outer.low &&
           inner.high <= outer.high;
}

static ValueRange range_of_product(ValueRange a, ValueRange b) {
    Wide low = LARGEST_BOUND, high = -LARGEST_BOUND;
    for (int corner = 0; corner < 4; corner++) {
        Wide product = 0;
        if (__builtin_mul_overflow(corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low,
                                   &product))
            return (ValueRange){true};
        low = MIN(low, product);
        high = MAX(high, product);
    }
    return between(low, high);
}

/* Of a sum, of a product, or for any other kind of either one. */
static ValueRange range_of_both(FormKind kind, ValueRange a, ValueRange b) {
    if (!a.is_bounded || !b.is_bounded)
        return (ValueRange){a.is_whole && b.is_whole};
    if (kind == FORM_PRODUCT)
        return range_of_product(a, b);
    return kind == FORM_SUM ? between(a.low + b.low, a.high + b.high)
                            : between(MIN(a.low, b.low), MAX(a.high, b.high));
}

static ValueRange range_of_all(FormKind kind, FormList forms) {
    ValueRange range = {0};
    bool is_first = true;
    LIST_FOREACH (form, forms) {
        if ((*form)->kind == FORM_CONSTANT && value_is_null((*form)->value))
            continue;
        range = is_first ? (*form)->range : range_of_both(kind, range, (*form)->range);
        is_first = false;
    }
    return range;
}

ValueRange range_of_form(const Form *form) {
    switch (form->kind) {
    case FORM_CONSTANT:
        return form->value.kind == VALUE_INTEGER ? between(form->value.integer, form->value.integer)
                                                 : (ValueRange){0};
    case FORM_VARIABLE:
    case FORM_BOUND:
        return (ValueRange){form->is_integer};
    case FORM_COLUMN:
        return range_of_type(&form->table->columns.items[form->number].type);
    case FORM_IF:
        return range_of_all(form->kind, (FormList){form->args.items + 1, 2});
    case FORM_SUM:
    case FORM_PRODUCT:
    case FORM_BAG:
    case FORM_SET:
        return range_of_all(form->kind, form->args);
    case FORM_CHECKED:
    case FORM_APPLY:
        return form->applies->range;
    case FORM_TOTAL:
        return range_of_both(FORM_PRODUCT, form->args.items[0]->range, between(0, MOST_COUNTED));
    case FORM_PICK:
        return form->number == PICK_SPELLING ? (ValueRange){0} : form->args.items[0]->range;
    case FORM_TERM:
        return form_outputs(form).count > 0 ? form_outputs(form).items[0]->range : (ValueRange){0};
    default:
        return (ValueRange){0};
    }
}

bool form_is_count(const Form *form) {
    return form->kind == FORM_TOTAL && range_is_within(form->args.items[0]->range, between(1, 1));
}
