/* Expressions. A condition of SQL becomes two of ours: that it is true, and that it is false. */
#include "reason/normal/translator.h"

#include "sql/plan/walk.h"

#include <inttypes.h>

Datum datum_plain(Translator *translator, Form *value) {
    return (Datum){value, translator->algebra->zero};
}

Datum datum_if(Translator *translator, Form *condition, Datum then, Datum otherwise) {
    Algebra *algebra = translator->algebra;
    return (Datum){form_if(algebra, condition, then.value, otherwise.value),
                   then.value == algebra->null ? otherwise.spelling
                   : otherwise.value == algebra->null
                       ? then.spelling
                       : form_if(algebra, condition, then.spelling, otherwise.spelling),
                   .has_hidden = then.has_hidden || otherwise.has_hidden};
}

Datum datum_unless(Translator *translator, Datum datum, Form *fails) {
    Algebra *algebra = translator->algebra;
    if (fails) {
        const FormOperator *failure = algebra_operator(
            algebra, (FormOperator){"failure", .is_total = true, .can_fail = true});
        datum.value =
            form_if(algebra, fails, form_apply(algebra, failure, (FormList){0}), datum.value);
    }
    return datum;
}

static Form *with_digits(Translator *translator, const char *stage, Datum datum) {
    const FormOperator *digits = algebra_operator(
        translator->algebra, (FormOperator){stage, .is_strict = true, .is_total = true});
    Form *value = datum.value;
    return value->applies == digits
               ? value
               : form_apply(translator->algebra, digits, FORMS(value, datum.spelling));
}

Datum datum_doubtful(Translator *translator, Datum datum, const char *stage) {
    if (datum.has_hidden)
        datum.value = with_digits(translator, stage, datum);
    return datum;
}

Datum datum_settled(Translator *translator, Datum datum) {
    if (!datum.has_hidden)
        return datum;
    while (datum.value->applies && (strcmp(datum.value->applies->name, STAGE_MERGED) == 0 ||
                                    strcmp(datum.value->applies->name, STAGE_STORED) == 0))
        datum.value = datum.value->args.items[0];
    return (Datum){with_digits(translator, "as shown", datum), datum.spelling};
}

static Datum translate_constant(Translator *translator, const Expr *constant) {
    Algebra *algebra = translator->algebra;
    Value value = constant->value;
    if (value_is_plain(value))
        return (Datum){form_constant(algebra, value), form_spelling(algebra, value)};
    translator->has_given_up |= value.digits == DIGITS_ROUNDED;
    const char *name = arena_printf(translator->arena, "constant %" PRId64 " %d %d %d",
                                    value.integer, value.scale, value.hidden, value.digits);
    Datum datum = datum_applied(translator, (FormOperator){name, .is_total = true}, &constant->type,
                                (FormList){0});
    datum.has_hidden = value.hidden > 0;
    return datum;
}

static Datum translate_column(Translator *translator, const Expr *column) {
    const Datum *record = translator->current[column->origin->id];
    translator->has_given_up |= record && !record[column->column].value;
    return record && record[column->column].value
               ? record[column->column]
               : datum_plain(translator, translator->algebra->null);
}

static Datum translate_parameter(Translator *translator, const Expr *parameter) {
    const Column *column =
        &translator->algebra->schema->parameters->columns.items[parameter->column];
    const char *name = arena_printf(translator->arena, "parameter %d", parameter->column);
    return datum_applied(translator, (FormOperator){name, .is_total = column->not_null},
                         &column->type, (FormList){0});
}

/* Both statements are taken to draw the same value at the same place, for the same row. */
static Datum translate_fresh(Translator *translator, const Expr *fresh) {
    Algebra *algebra = translator->algebra;
    FormList args = {0};
    translator->has_given_up |= translator->depth_in_rows > 0;
    if (!fresh->only_stored) {
        if (!LIST_HAS(translator->draws, fresh))
            LIST_PUSH(translator->arena, &translator->draws, (Expr *)fresh);
        Expr **place = LIST_FIND(each, translator->draws, *each == fresh);
        args = forms_joined(
            algebra,
            FORMS(form_integer(algebra, place - translator->draws.items),
                  form_tuple(algebra, translator->row.branch, translator->row.variables)),
            args);
    }
    const char *name = arena_printf(translator->arena, "fresh %s", fresh->value.bytes);
    return datum_applied(translator, (FormOperator){name, .is_total = true, .draws = true},
                         &fresh->type, args);
}

/* From the last alternative to the first. */
static Datum translate_case(Translator *translator, const Expr *expr) {
    Expr **part = expr->args.items;
    Datum datum = translate_value(translator, part[expr->args.count - 1]);
    for (int i = expr->args.count - 3; i >= 0; i -= 2)
        datum = datum_if(translator, translate_truth(translator, part[i], true),
                         translate_value(translator, part[i + 1]), datum);
    return datum;
}

static Datum translate_coalesce(Translator *translator, const Expr *expr) {
    Datum datum = translate_value(translator, expr->args.items[expr->args.count - 1]);
    for (int i = expr->args.count - 2; i >= 0; i--) {
        Datum first = translate_value(translator, expr->args.items[i]);
        datum = datum_if(translator, form_is_null(translator->algebra, first.value), datum, first);
    }
    return datum;
}

/* A branch that is not taken guards no aggregate in it, since that was computed before. */
static Datum unless_aggregate_fails(Translator *translator, const Expr *conditional, Datum value) {
    if (!translator->has_failing_aggregate)
        return value;
    ExprList columns = conditional_guarded_aggregates(translator->arena, conditional);
    LIST_FOREACH (column, columns)
        value = datum_unless(translator, value, translate_column(translator, *column).fails);
    return value;
}

static Datum translate_scalar(Translator *translator, const Expr *expr) {
    Algebra *algebra = translator->algebra;
    RowIdentity row = translator->row;
    BranchList rows = branches_evaluated(translator, expr->rel,
                                         translate_for_each_row(translator, expr->rel), expr->args);
    translator->row = row;
    translator_load(translator, expr->rel, NULL);
    Datum none = translate_value(translator, expr->args.items[0]);
    if (rows.count == 1 && rows.items[0].variables.count == 0)
        return datum_if(translator, branches_exist(translator, rows), rows.items[0].values.items[0],
                        none);
    Datum only = {
        form_pick(algebra, PICK_ONLY, 0,
                  FORMS(branches_relation(translator, FORM_BAG, rows, 0, PART_VALUE))),
        branches_spelling(translator, rows, 0)
            ?: form_pick(algebra, PICK_ONLY, 0,
                         FORMS(branches_relation(translator, FORM_BAG, rows, 0, PART_SPELLING))),
        .has_hidden = branches_have_hidden(rows, 0)};
    return none.value == algebra->null
               ? only
               : datum_if(translator, branches_exist(translator, rows), only, none);
}

static Datum translate_boolean(Translator *translator, const Expr *condition) {
    Algebra *algebra = translator->algebra;
    Form *is_false = translate_truth(translator, condition, false);
    return datum_plain(translator,
                       form_if(algebra, translate_truth(translator, condition, true), algebra->one,
                               form_if(algebra, is_false, algebra->zero, algebra->null)));
}

Datum translate_value(Translator *translator, const Expr *expr) {
    translator->has_given_up |= !algebra_step(translator->algebra);
    if (translator->has_given_up)
        return datum_plain(translator, translator->algebra->null);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return translate_constant(translator, expr);
    case EXPR_COLUMN:
        return translate_column(translator, expr);
    case EXPR_PARAMETER:
        return translate_parameter(translator, expr);
    case EXPR_CASE:
        return unless_aggregate_fails(translator, expr, translate_case(translator, expr));
    case EXPR_COALESCE:
        return unless_aggregate_fails(translator, expr, translate_coalesce(translator, expr));
    case EXPR_CALL:
        return translate_call(translator, expr);
    case EXPR_SCALAR:
        return translate_scalar(translator, expr);
    case EXPR_FRESH:
        return translate_fresh(translator, expr);
    default:
        return translate_boolean(translator, expr);
    }
}

/* The date whose midnight this is; NULL if it is not plainly one. */
static Form *translate_as_date(Translator *translator, const Expr *moment) {
    static const char MIDNIGHT[] = " 00:00:00";
    if (moment->type.kind != TYPE_DATETIME || moment->type.zoned)
        return NULL;
    if (moment->kind == EXPR_CALL && moment->function->operation == OPERATION_CAST &&
        moment->arg_types[0].kind == TYPE_DATE)
        return translate_value(translator, moment->args.items[0]).value;
    Value text = moment->value;
    if (moment->kind != EXPR_CONSTANT || text.kind != VALUE_TEXT ||
        !g_str_has_suffix(text.bytes, MIDNIGHT))
        return NULL;
    return form_constant(translator->algebra,
                         value_text(arena_strndup(translator->arena, text.bytes,
                                                  (size_t)text.length - strlen(MIDNIGHT))));
}

static bool is_written_by_user(const Expr *expr) {
    return expr->source || LIST_ANY(argument, expr->args, is_written_by_user(*argument));
}

static Form *translate_comparison(Translator *translator, const Expr *expr, bool wanted) {
    static const CompareOp OPPOSITES[] = {
        [COMPARE_EQUAL] = COMPARE_UNEQUAL,   [COMPARE_UNEQUAL] = COMPARE_EQUAL,
        [COMPARE_LESS] = COMPARE_AT_LEAST,   [COMPARE_AT_MOST] = COMPARE_GREATER,
        [COMPARE_GREATER] = COMPARE_AT_MOST, [COMPARE_AT_LEAST] = COMPARE_LESS,
        [COMPARE_SAME] = COMPARE_SAME};
    Algebra *algebra = translator->algebra;
    Form *sides[] = {translate_as_date(translator, expr->args.items[0]), NULL};
    sides[1] = sides[0] ? translate_as_date(translator, expr->args.items[1]) : NULL;
    for (int i = 0, count = sides[1] ? 0 : 2; i < count; i++) {
        Datum side = translate_value(translator, expr->args.items[i]);
        sides[i] = form_key(algebra, expr->compares_by,
                            datum_doubtful(translator, side, "as compared").value);
    }
    /* Which row gets which fresh value is unknown. The binder's own tests ask only for clashes. */
    bool is_null_test = sides[0] == algebra->null || sides[1] == algebra->null;
    translator->has_given_up |= (sides[0]->draws || sides[1]->draws) && !is_null_test &&
                                (compare_orders(expr->op) || is_written_by_user(expr));
    Form *test = form_compare(algebra, wanted ? expr->op : OPPOSITES[expr->op], sides[0], sides[1]);
    return wanted || expr->op != COMPARE_SAME ? test : form_not(algebra, test);
}

/* It is true if it is for some row, and false if it is for all. */
static Form *translate_any(Translator *translator, const Expr *expr, bool wanted) {
    Algebra *algebra = translator->algebra;
    BranchList rows = translate_for_each_row(translator, expr->rel);
    LIST_FOREACH (row, rows) {
        if (expr->kind == EXPR_EXISTS)
            break;
        translator_load(translator, expr->rel, row);
        Form *test = translate_truth(translator, expr->args.items[0], wanted);
        *row = branch_where(translator, *row, wanted ? test : form_not(algebra, test));
    }
    Form *exists = branches_exist(translator, rows);
    return wanted ? exists : form_not(algebra, exists);
}

/* A long chain of ANDs or of ORs becomes one form, not one for each of its links. */
static void add_operands(Translator *translator, const Expr *chain, bool wanted, FormList *parts) {
    LIST_FOREACH (operand, chain->args) {
        if ((*operand)->kind == chain->kind)
            add_operands(translator, *operand, wanted, parts);
        else
            LIST_PUSH(translator->arena, parts, translate_truth(translator, *operand, wanted));
    }
}

Form *translate_truth(Translator *translator, const Expr *condition, bool wanted) {
    Algebra *algebra = translator->algebra;
    FormList parts = {0};
    if (!condition || translator->has_given_up)
        return form_bool(algebra, wanted);
    switch (condition->kind) {
    case EXPR_NOT:
        return translate_truth(translator, condition->args.items[0], !wanted);
    case EXPR_AND:
    case EXPR_OR:
        add_operands(translator, condition, wanted, &parts);
        return ((condition->kind == EXPR_AND) == wanted ? form_and : form_or)(algebra, parts);
    case EXPR_COMPARE:
        return translate_comparison(translator, condition, wanted);
    case EXPR_EXISTS:
    case EXPR_ANY:
        return translate_any(translator, condition, wanted);
    default:
        return form_compare(algebra, wanted ? COMPARE_UNEQUAL : COMPARE_EQUAL,
                            translate_value(translator, condition).value, algebra->zero);
    }
}
