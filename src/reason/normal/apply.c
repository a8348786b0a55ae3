/* Functions of which little is known. Those of SQL are computed if their operands are constant. */
#include <assert.h>

#include "reason/normal/form.h"

/* The number as an operand of that type and spelling holds it. False if none does. */
static bool spell(Value *value, const Type *type, int64_t spelling) {
    if (!value_is_number(*value))
        return true;
    if (spelling == SPELT_AS_REAL) {
        *value = value_real(value_to_double(*value));
        return true;
    }
    if (value->kind == VALUE_REAL || value->scale > spelling)
        return false;
    Decimal number = decimal_of(*value);
    if (!decimal_rescale(&number, (int)spelling, ROUND_DOWN) || !wide_fits(number.digits))
        return false;
    if (type->kind == TYPE_DECIMAL || spelling > 0)
        *value = value_decimal((int64_t)number.digits, number.scale);
    return true;
}

/* NULL unless it has one value under all settings. */
static Form *compute(Algebra *algebra, const FormOperator *callee, FormList args) {
    const Expr *expr = callee->call;
    Value *values = ARENA_ARRAY(algebra->arena, Value, expr->args.count);
    for (int i = 0, at = 0; i < expr->args.count; i++, at += 2) {
        assert(at + 1 < args.count);
        values[i] = args.items[at]->value;
        if (!spell(&values[i], &expr->arg_types[i], args.items[at + 1]->value.integer))
            return NULL;
    }
    Call call = expr_call(algebra->arena, algebra->schema->dialect, (Settings){0}, expr, values);
    if (function_call(expr->function, &call) != CALL_DONE || !value_is_plain(call.result))
        return NULL;
    return (callee->gives_spelling ? form_spelling : form_constant)(algebra, call.result);
}

Form *form_apply(Algebra *algebra, const FormOperator *callee, FormList args) {
    if (callee->is_strict && LIST_HAS(args, algebra->null))
        return algebra->null;
    Form *constant = callee->call && LIST_ALL(arg, args, (*arg)->kind == FORM_CONSTANT)
                         ? compute(algebra, callee, args)
                         : NULL;
    if (constant)
        return constant;
    Form **arg = args.items;
    assert(!callee->commutes || args.count == 4);
    if (callee->commutes && arg[0]->id > arg[2]->id)
        return form_apply(algebra, callee, FORMS(arg[2], arg[3], arg[0], arg[1]));
    return form_intern(algebra, &(Form){FORM_APPLY, .applies = callee, .args = args});
}

Form *form_unknown(Algebra *algebra, const char *name, bool is_total, FormList args) {
    return form_apply(algebra,
                      algebra_operator(algebra, (FormOperator){name, .is_total = is_total}), args);
}

Form *form_choice(Algebra *algebra, int serial, Form *among, Form *row) {
    return form_unknown(algebra, arena_printf(algebra->arena, "choice %d", serial), false,
                        FORMS(among, row));
}

/* What a row that was looked up by this key has for it. NULL if the column is no part of that. */
static Form *key_looked_up(Algebra *algebra, Collation collation, const Form *column) {
    Form *row = column->args.items[0];
    for (int i = 0; row->kind == FORM_LOOKUP && i < row->args.count; i++)
        if (row->key->columns.items[i] == column->number &&
            row_key_collation(row->key, i) == collation)
            return form_if(algebra, form_is_null(algebra, row), algebra->null, row->args.items[i]);
    return NULL;
}

Form *form_key(Algebra *algebra, Collation collation, Form *value) {
    Form **arg = value->args.items;
    Form *known = value->kind == FORM_COLUMN ? key_looked_up(algebra, collation, value) : NULL;
    if (known)
        return known;
    if (collation == COLLATION_BINARY || value->range.is_whole ||
        (value->kind == FORM_CONSTANT && value->value.kind != VALUE_TEXT))
        return value;
    if (value->kind == FORM_IF && algebra_step(algebra))
        return form_if(algebra, arg[0], form_key(algebra, collation, arg[1]),
                       form_key(algebra, collation, arg[2]));
    if (value->kind == FORM_PICK && value->number == PICK_SPELLING &&
        (Collation)value->detail == collation)
        return arg[1];
    return form_intern(algebra, &(Form){FORM_KEY, .detail = (int)collation, .args = FORMS(value)});
}

bool form_is_strict(const Form *form) {
    return form->applies ? form->applies->is_strict
                         : form->kind == FORM_COLUMN || form->kind == FORM_LOOKUP;
}
