/*
 * Calls. Exact arithmetic and the casts that change no value are taken for what they compute. Any
 * other call is an unknown function, named by all that its result depends on: so two floats are the
 * same only where both sides compute them alike.
 */
#include "reason/normal/translator.h"

#include "base/words.h"
#include "sql/function/traits.h"
#include "sql/plan/walk.h"

#include <inttypes.h>

/* The most that MySQL has. */
enum { FIXED_DECIMAL_DIGITS = 65, FIXED_DECIMAL_PLACES = 30 };

static bool is_exact(const Type *type) {
    return type->kind >= TYPE_BOOLEAN && type->kind <= TYPE_DECIMAL;
}

static bool has_fixed_places(const Translator *translator) {
    return dialect_has(translator->dialect, DECIMALS_HAVE_FIXED_PLACES);
}

Form *type_spelling(Translator *translator, const Type *type) {
    if (type->kind == TYPE_NUMBER || type->kind == TYPE_ANY ||
        (type->kind == TYPE_DECIMAL && type->scale < 0))
        return NULL;
    return form_integer(translator->algebra, type->kind == TYPE_REAL      ? SPELT_AS_REAL
                                             : type->kind == TYPE_DECIMAL ? type->scale
                                                                          : 0);
}

const char *type_signature(Translator *translator, const Type *type) {
    Arena *arena = translator->arena;
    bool has_length = type->padded || type->numeral != NUMERAL_PLAIN || type->structure;
    bool has_scale = type->kind != TYPE_DECIMAL || has_fixed_places(translator);
    return arena_printf(arena, "%d %d %d %d %d %d %d%d%d {%s} [%s]", type->kind, type->bits,
                        has_length ? type->length : 0, has_scale ? type->scale : 0, type->sign,
                        type->numeral, type->padded, type->zoned, type->structure,
                        type->labels.count > 0 ? text_list_join(arena, type->labels, "\n") : "",
                        type->element ? type_signature(translator, type->element) : "");
}

static const char *target_signature(Translator *translator, const Type *target) {
    return target ? arena_printf(translator->arena, "%s %d %d %d %" PRId64 " %" PRId64,
                                 type_signature(translator, target), target->length, target->scale,
                                 target->affinity, target->lowest, target->highest)
                  : "";
}

/* `is_loose` if an integer may turn out a real, or a decimal have any number of places. */
static Datum apply_loosely(Translator *translator, FormOperator model, const Type *type,
                           FormList args, bool is_loose) {
    Algebra *algebra = translator->algebra;
    model.range = is_loose ? (ValueRange){0} : range_of_type(type);
    Datum datum = {form_apply(algebra, algebra_operator(algebra, model), args),
                   is_loose ? NULL : type_spelling(translator, type)};
    if (!datum.spelling) {
        FormOperator spelling = {arena_printf(translator->arena, "spelling of %s", model.name),
                                 .is_total = true, .commutes = model.commutes, .call = model.call,
                                 .gives_spelling = true};
        datum.spelling = form_apply(algebra, algebra_operator(algebra, spelling), args);
    }
    return datum;
}

Datum datum_applied(Translator *translator, FormOperator model, const Type *type, FormList args) {
    return apply_loosely(translator, model, type, args,
                         (type->kind == TYPE_DECIMAL && !has_fixed_places(translator)) ||
                             (type->kind == TYPE_INTEGER && model.may_be_real));
}

Datum datum_quotient(Translator *translator, Datum dividend, Datum divisor, const Type *type) {
    bool may_be_zero =
        divisor.value->kind != FORM_CONSTANT || divisor.value == translator->algebra->zero;
    FormOperator model = {arena_printf(translator->arena, "quotient %d %d", may_be_zero,
                                       has_fixed_places(translator) ? type->scale : 0),
                          .is_strict = true, .is_total = !may_be_zero,
                          .can_fail =
                              may_be_zero && dialect_has(translator->dialect, ZERO_DIVISOR_FAILS)};
    Datum quotient =
        datum_applied(translator, model, type,
                      datums_spelt_out(translator, (DatumList){(Datum[]){dividend, divisor}, 2}));
    quotient.has_hidden = has_fixed_places(translator);
    return quotient;
}

static bool can_fail(const Translator *translator, const Expr *call, DatumList operands) {
    Operation operation = call->function->operation;
    bool divides_wholes = operands.count == 2 && operation >= OPERATION_DIVIDE &&
                          operation <= OPERATION_REMAINDER && call->type.kind == TYPE_INTEGER &&
                          dialect_has(translator->dialect, ZERO_DIVISOR_FAILS);
    if (divides_wholes && operands.items[1].value->range.is_bounded &&
        operands.items[1].value->range.low > 0)
        return false;
    return !translator->algebra->schema->lenient && expr_can_fail(translator->dialect, call);
}

/* The call with its two operands in the order of their types, if their order does not matter. */
static const Expr *with_sorted_operands(Translator *translator, const Expr *call,
                                        DatumList operands, bool *commutes) {
    Operation operation = call->function->operation;
    if (operands.count != 2 || (operation != OPERATION_ADD && operation != OPERATION_MULTIPLY))
        return call;
    int order = strcmp(type_signature(translator, &call->arg_types[0]),
                       type_signature(translator, &call->arg_types[1]));
    *commutes = order == 0;
    if (order <= 0)
        return call;
    Expr *swapped = arena_copy(translator->arena, call, sizeof *call);
    swapped->arg_types = arena_copy(
        translator->arena, (Type[]){call->arg_types[1], call->arg_types[0]}, 2 * sizeof(Type));
    Datum first = operands.items[0];
    operands.items[0] = operands.items[1];
    operands.items[1] = first;
    return swapped;
}

/* In SQLite an integer that overflows is a real, and so may be what is made of one. */
static bool may_be_real(const Translator *translator, Operation operation, DatumList operands) {
    return dialect_has(translator->dialect, OVERFLOW_MAKES_REAL) &&
           (operation_is_arithmetic(operation) ||
            (operation != OPERATION_CAST &&
             LIST_ANY(operand, operands, operand->spelling->kind != FORM_CONSTANT)));
}

/* There infinity less infinity is NULL, and so is infinity times zero. */
static bool may_be_no_number(const Translator *translator, Operation operation,
                             DatumList operands) {
    if (!dialect_has(translator->dialect, OVERFLOW_IS_INFINITE) ||
        !operation_is_arithmetic(operation) || operands.count < 2)
        return false;
    return !LIST_ALL(operand, operands, operand->value->range.is_whole) &&
           !LIST_ANY(operand, operands,
                     operand->value->kind == FORM_CONSTANT &&
                         operand->value != translator->algebra->zero &&
                         !value_is_outsize(operand->value->value));
}

/* The type rules know nothing of infinite dates and zero dates, which have no month. */
static bool is_total(const Translator *translator, const Expr *call, DatumList operands) {
    return call->function->strict && call->total &&
           !may_be_no_number(translator, call->function->operation, operands) &&
           !(dialect_has(translator->dialect, HAS_ZERO_DATES | HAS_INFINITE_DATES) &&
             ARRAY_ANY(type, call->arg_types, operands.count, type_is_calendar(type->kind)));
}

static const char *call_signature(Translator *translator, const Expr *call, FormOperator traits) {
    const Function *function = call->function;
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%s/%d %s %u %d%d%d: %s to %s", function->name, function->variant,
                    function->prototype ?: "", call->compares_by, traits.can_fail, traits.is_total,
                    traits.may_be_real, type_signature(translator, &call->type),
                    target_signature(translator, call->target));
    for (int i = 0; i < call->args.count; i++)
        g_string_append_printf(name, ", %s", type_signature(translator, &call->arg_types[i]));
    return arena_strdup(translator->arena, name->str);
}

static Datum translate_unknown_call(Translator *translator, const Expr *call, DatumList operands) {
    Operation operation = call->function->operation;
    FormOperator model = {.is_strict = call->function->strict,
                          .can_fail = can_fail(translator, call, operands),
                          .may_be_real = may_be_real(translator, operation, operands)};
    model.is_total = !model.can_fail && is_total(translator, call, operands);
    model.call = with_sorted_operands(translator, call, operands, &model.commutes);
    model.name = call_signature(translator, model.call, model);
    Datum result =
        datum_applied(translator, model, &call->type, datums_spelt_out(translator, operands));
    result.has_hidden =
        call->type.kind == TYPE_DECIMAL && has_fixed_places(translator) &&
        (operation == OPERATION_DIVIDE ||
         (operation != OPERATION_ROUND && LIST_ANY(operand, operands, operand->has_hidden)));
    return result;
}

/* An exact result, as its type holds it. False if that is not known. */
static bool fit(Translator *translator, const Type *type, Datum *exact) {
    if (type->kind == TYPE_DECIMAL) {
        exact->spelling = (has_fixed_places(translator) ? type_spelling(translator, type) : NULL)
                              ?: exact->spelling;
        return true;
    }
    ValueRange range = range_of_type(type);
    exact->spelling = translator->algebra->zero;
    if (translator->algebra->schema->lenient || range_is_within(exact->value->range, range))
        return true;
    if (!range.is_bounded || dialect_has(translator->dialect, OVERFLOW_MAKES_REAL))
        return false;
    exact->value = form_checked(translator->algebra, range, exact->value);
    return true;
}

/* At least as many as a value of it has before the point. */
static int whole_digits(Arena *arena, const Expr *expr) {
    enum { INTEGER_DIGITS = 20, COUNT_DIGITS = 16 };
    const Type *type = &expr->type;
    if (expr->kind == EXPR_CONSTANT && value_is_number(expr->value) && is_exact(type))
        return MAX(0, wide_length(decimal_of(expr->value).digits) - expr->value.scale);
    if (type->kind != TYPE_DECIMAL)
        return type->kind == TYPE_INTEGER && type->bits <= 32 ? INTEGER_DIGITS / 2 : INTEGER_DIGITS;
    bool is_column = expr->kind == EXPR_COLUMN;
    ExprList parts = is_column ? column_definitions(arena, expr) : expr->args;
    if (type->length > 0 || parts.count == 0)
        return (type->length ?: FIXED_DECIMAL_DIGITS) - MAX(type->scale, 0);
    Operation operation = expr->function ? expr->function->operation : OPERATION_OTHER;
    int most = 0, all = 0;
    LIST_FOREACH (part, parts) {
        int digits = whole_digits(arena, *part);
        most = MAX(most, digits);
        all += digits;
    }
    if (operation == OPERATION_DIVIDE)
        return most + MAX(parts.items[1]->type.scale, 0);
    const Aggregate *aggregate = is_column ? column_aggregate(expr) : NULL;
    return MIN(operation == OPERATION_MULTIPLY                 ? all
               : aggregate && aggregate->kind == AGGREGATE_SUM ? most + COUNT_DIGITS
                                                               : most + (expr->kind == EXPR_CALL),
               FIXED_DECIMAL_DIGITS + 1);
}

/* Where decimals have a greatest size, one that may outgrow it fails or loses places. */
static bool has_room(Translator *translator, const Expr *call) {
    return call->type.kind != TYPE_DECIMAL || !has_fixed_places(translator) ||
           (call->type.scale < FIXED_DECIMAL_PLACES &&
            whole_digits(translator->arena, call) + call->type.scale <= FIXED_DECIMAL_DIGITS);
}

static bool compute_exactly(Translator *translator, const Expr *call, DatumList operands,
                            Datum *result) {
    const Datum *operand = operands.items;
    Algebra *algebra = translator->algebra;
    Form *minus_one = form_integer(algebra, -1);
    Operation operation = call->function->operation;
    if (operation == OPERATION_NEGATE) {
        *result =
            (Datum){form_product(algebra, FORMS(minus_one, operand[0].value)), operand[0].spelling};
    } else if (operands.count != 2) {
        return false;
    } else if (operation == OPERATION_MULTIPLY) {
        *result = (Datum){form_product(algebra, FORMS(operand[0].value, operand[1].value)),
                          form_sum(algebra, FORMS(operand[0].spelling, operand[1].spelling))};
    } else if (operation == OPERATION_ADD || operation == OPERATION_SUBTRACT) {
        Form *second = operation == OPERATION_ADD
                           ? operand[1].value
                           : form_product(algebra, FORMS(minus_one, operand[1].value));
        Form *has_fewer = form_less(algebra, operand[0].spelling, operand[1].spelling);
        *result = (Datum){form_sum(algebra, FORMS(operand[0].value, second)),
                          form_if(algebra, has_fewer, operand[1].spelling, operand[0].spelling)};
    } else {
        return false;
    }
    return fit(translator, &call->type, result);
}

static bool is_plain_text(const Type *type) {
    return type->kind == TYPE_TEXT && !type->padded && type->labels.count == 0;
}

/* False unless the cast leaves the value as it is, or fails. */
static bool cast_exactly(Translator *translator, const Expr *cast, Datum *datum) {
    const Type *from = &cast->arg_types[0], *to = cast->target;
    if (is_plain_text(from) && is_plain_text(to))
        return to->length == 0;
    bool is_whole = is_exact(from) && from->kind != TYPE_DECIMAL &&
                    datum->spelling == translator->algebra->zero;
    if (to->kind == TYPE_INTEGER && is_whole)
        return (dialect_has(translator->dialect, OUT_OF_RANGE_FAILS) ||
                range_is_within(datum->value->range, range_of_type(to))) &&
               fit(translator, &cast->type, datum);
    if (to->kind == TYPE_REAL && is_whole && !type_is_single_float(to) &&
        range_is_within(datum->value->range,
                        (ValueRange){true, true, -MOST_COUNTED, MOST_COUNTED})) {
        datum->spelling = type_spelling(translator, to);
        return true;
    }
    return to->kind == TYPE_DECIMAL && is_exact(from) && to->length == 0 && to->scale < 0 &&
           fit(translator, &cast->type, datum);
}

static bool is_exact_operand(const Translator *translator, const Type *type, const Datum *datum) {
    return is_exact(type) && !datum->has_hidden &&
           (type->kind == TYPE_DECIMAL || datum->spelling == translator->algebra->zero);
}

/* Where the dialect has both, EXTRACT(YEAR FROM d) is YEAR(d). Times of day are not so alike. */
static const Expr *without_extract(Translator *translator, const Expr *call) {
    if (strcmp(call->function->name, "op extract") != 0 ||
        call->args.items[0]->value.kind != VALUE_TEXT || !type_is_calendar(call->arg_types[1].kind))
        return call;
    const char *field = call->args.items[0]->value.bytes;
    const Function *own = keyword_in(field, "year quarter month day")
                              ? function_find(translator->dialect, field, 1)
                              : NULL;
    if (!own)
        return call;
    Expr *short_call = arena_copy(translator->arena, call, sizeof *call);
    short_call->function = own;
    short_call->args = (ExprList){call->args.items + 1, 1};
    short_call->arg_types++;
    return short_call;
}

Datum translate_call(Translator *translator, const Expr *call) {
    call = without_extract(translator, call);
    DatumList operands = {0};
    bool are_exact = is_exact(&call->type);
    LIST_FOREACH (argument, call->args) {
        Datum operand = translate_value(translator, *argument);
        translator->has_given_up |=
            operand.value->draws && call->function->operation != OPERATION_CAST;
        are_exact &= is_exact_operand(translator, &call->arg_types[operands.count], &operand);
        LIST_PUSH(translator->arena, &operands, operand);
    }
    Operation operation = call->function->operation;
    if (operands.count == 0)
        return translate_unknown_call(translator, call, operands);
    Datum result = operands.items[0];
    if (operation == OPERATION_CAST && !result.has_hidden &&
        cast_exactly(translator, call, &result))
        return result;
    if (are_exact && has_room(translator, call) &&
        compute_exactly(translator, call, operands, &result))
        return result;
    if (are_exact && operation == OPERATION_DIVIDE && call->type.kind == TYPE_DECIMAL)
        return datum_quotient(translator, operands.items[0], operands.items[operands.count - 1],
                              &call->type);
    return translate_unknown_call(translator, call, operands);
}
