/* Aggregates. Counts and exact sums are totals, and MIN and MAX are picked from sets. */
#include "reason/normal/translator.h"

#include "sql/function/traits.h"
#include "sql/plan/failure.h"

/* Those that pass the filter and have no NULL argument. Their values are the keys of its order, and
 * then its arguments. */
static BranchList rows_taken(Translator *translator, const Rel *input, BranchList rows,
                             const Aggregate *aggregate, SortKeyList order) {
    ExprList exprs = sort_keys_exprs(translator, order);
    LIST_APPEND(translator->arena, &exprs, aggregate->args);
    BranchList evaluated = branches_evaluated(translator, input, rows, exprs), taken = {0};
    LIST_FOREACH (row, evaluated) {
        translator_load(translator, input, row);
        Branch own =
            branch_where(translator, *row, translate_truth(translator, aggregate->filter, true));
        for (int i = order.count; i < exprs.count; i++) {
            Datum *argument = &own.values.items[i];
            translator->has_given_up |=
                argument->value->draws && aggregate->kind != AGGREGATE_COUNT;
            own =
                branch_where(translator, own, form_not_null(translator->algebra, argument->value));
            *argument = datum_doubtful(translator, *argument, "as aggregated");
        }
        branches_add(translator, &taken, own);
    }
    return taken;
}

static BranchList without_repeats(Translator *translator, BranchList rows, ExprList arguments) {
    Grouping grouping = branches_grouped(translator, rows, arguments);
    BranchList distinct = {0};
    branches_add(translator, &distinct,
                 branch_where(translator, (Branch){grouping.variables, .values = grouping.keys},
                              branches_exist(translator, grouping.members)));
    return distinct;
}

static Datum translate_extreme(Translator *translator, BranchList rows,
                               const Aggregate *aggregate) {
    Algebra *algebra = translator->algebra;
    Collation collation = expr_sort_collation(aggregate->args.items[0]);
    Datum extreme = {
        form_pick(algebra, aggregate->kind == AGGREGATE_MIN ? PICK_LEAST : PICK_GREATEST,
                  (int)collation,
                  FORMS(branches_relation(translator, FORM_SET, rows, 0, PART_VALUE))),
        branches_spelling(translator, rows, 0), .has_hidden = branches_have_hidden(rows, 0)};
    if (extreme.spelling)
        return extreme;
    BranchList holders = {0};
    LIST_FOREACH (row, rows)
        branches_add(translator, &holders,
                     branch_where(translator, *row,
                                  form_same(algebra, row->values.items[0].value, extreme.value)));
    extreme.spelling = branches_chosen_spelling(translator, holders, 0, (FormList){0});
    return extreme;
}

static bool are_exact(const Translator *translator, BranchList rows, const Type *type) {
    return type->kind >= TYPE_BOOLEAN && type->kind <= TYPE_DECIMAL &&
           LIST_ALL(row, rows,
                    !row->values.items[0].has_hidden &&
                        (type->kind == TYPE_DECIMAL ||
                         row->values.items[0].spelling == translator->algebra->zero));
}

/* It has as many places as the addend that has most. */
static Datum exact_sum(Translator *translator, BranchList rows) {
    Algebra *algebra = translator->algebra;
    FormList totals = {0};
    LIST_FOREACH (row, rows)
        LIST_PUSH(translator->arena, &totals,
                  summand_total(algebra, &(Summand){row->variables, row->conditions,
                                                    FORMS(row->values.items[0].value)}));
    Datum sum = {form_sum(algebra, totals), branches_spelling(translator, rows, 0)};
    if (!sum.spelling)
        sum.spelling =
            form_pick(algebra, PICK_GREATEST, COLLATION_BINARY,
                      FORMS(branches_relation(translator, FORM_SET, rows, 0, PART_SPELLING)));
    if (dialect_has(translator->dialect, OVERFLOW_MAKES_REAL) && !algebra->schema->lenient)
        sum.value = form_checked(
            algebra,
            range_of_type(&(Type){TYPE_INTEGER, .lowest = INT64_MIN, .highest = INT64_MAX}),
            sum.value);
    return sum;
}

static Datum translate_unknown_fold(Translator *translator, BranchList rows,
                                    const Aggregate *aggregate, SortKeyList order,
                                    const Type *type) {
    Algebra *algebra = translator->algebra;
    const char *name =
        arena_printf(translator->arena, "fold %d of %s to %s, %s", aggregate->kind,
                     type_signature(translator, &aggregate->args.items[0]->type),
                     type_signature(translator, type), order_signature(translator, order));
    bool is_joined = aggregate->kind == AGGREGATE_CONCAT;
    /* A sum of reals may overflow, or in SQLite be no number. */
    bool is_total = is_joined || (aggregate->kind == AGGREGATE_AVG && rows.count > 0 &&
                                  LIST_ALL(row, rows, row->values.items[0].value->range.is_whole));
    Form *bag = branches_bag(translator, rows);
    Datum result = datum_applied(
        translator,
        (FormOperator){arena_printf(translator->arena, "%s %d", name, is_total),
                       .is_total = is_total,
                       .may_be_real = aggregate->kind == AGGREGATE_SUM &&
                                      dialect_has(translator->dialect, OVERFLOW_MAKES_REAL)},
        type, FORMS(bag, form_constant(algebra, aggregate->separator)));
    result.has_hidden =
        type->kind == TYPE_DECIMAL && dialect_has(translator->dialect, DECIMALS_HAVE_FIXED_PLACES);
    if (is_joined)
        result.value = translator_choice(translator, branches_have_ties(translator, rows, order),
                                         result.value, (FormList){0});
    return result;
}

static bool is_null_of_no_rows(const Translator *translator, AggregateKind kind) {
    bool folds_bits = kind >= AGGREGATE_BIT_AND && kind <= AGGREGATE_BIT_XOR;
    return kind != AGGREGATE_TOTAL &&
           !(folds_bits && dialect_has(translator->dialect, BIT_AGGREGATES_NEVER_NULL));
}

/* With DISTINCT, the one order that engines allow is by the argument. */
static BranchList distinct_rows(Translator *translator, BranchList rows, const Aggregate *aggregate,
                                SortKeyList order) {
    ExprList exprs = sort_keys_exprs(translator, order);
    LIST_FOREACH (key, exprs)
        translator->has_given_up |=
            !expr_equal(*key, aggregate->args.items[0]) ||
            expr_collation(*key) != expr_collation(aggregate->args.items[0]);
    LIST_APPEND(translator->arena, &exprs, aggregate->args);
    return without_repeats(translator, rows, exprs);
}

Datum translate_fold(Translator *translator, const Rel *input, BranchList rows,
                     const Aggregate *aggregate, const Type *type) {
    AggregateKind kind = aggregate->kind;
    SortKeyList order = kind == AGGREGATE_CONCAT ? aggregate->order : (SortKeyList){0};
    rows = rows_taken(translator, input, rows, aggregate, order);
    if (kind == AGGREGATE_MIN || kind == AGGREGATE_MAX)
        return translate_extreme(translator, rows, aggregate);
    Form *has_any = kind != AGGREGATE_COUNT && is_null_of_no_rows(translator, kind)
                        ? branches_exist(translator, rows)
                        : translator->algebra->yes;
    if (aggregate->distinct)
        rows = distinct_rows(translator, rows, aggregate, order);
    if (kind == AGGREGATE_COUNT)
        return datum_plain(translator, branches_count(translator, rows));
    bool is_exact = are_exact(translator, rows, &aggregate->args.items[0]->type);
    Datum result = {0};
    if (is_exact && kind == AGGREGATE_SUM)
        result = exact_sum(translator, rows);
    else if (is_exact && kind == AGGREGATE_AVG && type->kind == TYPE_DECIMAL)
        result = datum_quotient(translator, exact_sum(translator, rows),
                                datum_plain(translator, branches_count(translator, rows)), type);
    else
        result = translate_unknown_fold(translator, rows, aggregate, order, type);
    return datum_if(translator, has_any, result,
                    datum_plain(translator, translator->algebra->null));
}

static bool computes_what_can_fail(const Translator *translator, const Expr *expr) {
    return expr_can_fail(translator->dialect, expr) ||
           LIST_ANY(argument, expr->args, computes_what_can_fail(translator, *argument));
}

static Form *value_fails(Algebra *algebra, Form *value) {
    return value->can_fail ? form_is_null(algebra, form_unknown(algebra, "unless it fails", false,
                                                                FORMS(value)))
                           : algebra->no;
}

Form *translate_fold_failure(Translator *translator, const Rel *input, BranchList rows,
                             const Aggregate *aggregate, Datum result) {
    Algebra *algebra = translator->algebra;
    Form *sum = result.value->kind == FORM_IF ? result.value->args.items[1] : result.value;
    Form *fails = sum->kind == FORM_CHECKED ? value_fails(algebra, sum) : algebra->no;
    LIST_FOREACH (argument, aggregate->args) {
        if (!computes_what_can_fail(translator, *argument))
            continue;
        BranchList failing = branches_evaluated(translator, input, rows, (ExprList){argument, 1});
        LIST_FOREACH (row, failing) {
            translator_load(translator, input, row);
            Form *is_taken = translate_truth(translator, aggregate->filter, true);
            *row = branch_where(
                translator, *row,
                form_and(algebra,
                         FORMS(is_taken, value_fails(algebra, row->values.items[0].value))));
        }
        fails = form_or(algebra, FORMS(fails, branches_exist(translator, failing)));
    }
    translator->has_failing_aggregate |= fails != algebra->no;
    return fails == algebra->no ? NULL : fails;
}
