#include "reason/check/oracle.h"

#include "sql/plan/walk.h"
#include "sql/value/calendar.h"

#include <math.h>

/* How far apart two inexact numbers may be, relative to the larger of them and 1. */
static const double DOUBLE_TOLERANCE = 1e-9;
static const double FLOAT_TOLERANCE = 1e-5;

/* A larger result shows nothing that a smaller one does not, and is slow to fetch and compare. */
enum { MOST_ROWS = 2000 };

/* What the evaluator does in about a millisecond. */
enum { MOST_EASY_STEPS = 20000 };

static bool is_awkward_text(Value value) {
    if (value.kind != VALUE_TEXT || value.length == 0)
        return false;
    return value.bytes[value.length - 1] == ' ' ||
           ARRAY_ANY(byte, value.bytes, value.length, (guchar)*byte >= 0xF0);
}

static bool loses_places(const Expr *expr) {
    if (expr->kind != EXPR_CALL)
        return false;
    TypeKind operand = expr->args.count > 0 ? expr->args.items[0]->type.kind : TYPE_NULL;
    if (expr->function->operation == OPERATION_CAST)
        return expr->type.kind == TYPE_INTEGER && (operand == TYPE_DECIMAL || operand == TYPE_REAL);
    return expr->function->operation == OPERATION_DIVIDE && expr->type.kind == TYPE_DECIMAL;
}

static bool refuse(Error *error, const EngineTraits *traits, const char *habit) {
    return error_set(error, ERROR_UNMODELLED, "%s %s, which is not modelled", traits->name, habit);
}

static bool has_average(const Rel *rel) {
    return LIST_ANY(aggregate, rel->aggregates, aggregate->kind == AGGREGATE_AVG);
}

bool oracle_covers(const Schema *schema, const Query *query, const EngineTraits *traits,
                   Error *error) {
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (statement, (*table)->definition->statements)
            if ((*statement)->kind == DDL_TRIGGER && dialect_has(schema->dialect, IS_EMBEDDED))
                return error_set(error, ERROR_UNMODELLED,
                                 "a trigger on %s may change the rows, which is not modelled",
                                 (*table)->name);
    RelList rels = rel_operators(schema->arena, query->root);
    if (traits->truncates_quotients && LIST_ANY(rel, rels, has_average(*rel)))
        return refuse(error, traits, "cuts an average to the places of its operand");
    if (traits->totals_empty_rollup && LIST_ANY(rel, rels, (*rel)->sets.count > 1))
        return refuse(error, traits, "may give a ROLLUP of no rows a grand total");
    ExprList exprs = rel_all_expressions(schema->arena, query->root);
    LIST_FOREACH (expr, exprs) {
        if (traits->truncates_quotients && loses_places(*expr))
            return refuse(error, traits, "truncates quotients and casts");
        if (traits->pads_literals && (*expr)->kind == EXPR_CONSTANT &&
            is_awkward_text((*expr)->value))
            return refuse(error, traits, "has its own rules for trailing spaces and surrogates");
    }
    return true;
}

static const EngineTraits *traits_of(const CheckedQuery *checked) {
    return engine_traits(checked->engine);
}

static bool has_awkward_text(const Database *database) {
    LIST_FOREACH (table, database->schema->used)
        LIST_FOREACH (row, database->tables[(*table)->slot])
            if (ARRAY_ANY(cell, *row, (*table)->columns.count, is_awkward_text(*cell)))
                return true;
    return false;
}

bool oracle_expect(const CheckedQuery *checked, Arena *arena, const Database *database,
                   Expectation *expectation) {
    if (traits_of(checked)->pads_literals && has_awkward_text(database))
        return false;
    int64_t steps_before = evaluator_steps(checked->evaluator);
    EvalStatus status = eval_first(checked->evaluator, arena, database, checked->query,
                                   &expectation->result, &expectation->had_choice);
    expectation->is_easy = evaluator_steps(checked->evaluator) - steps_before <= MOST_EASY_STEPS;
    if (status != EVAL_FAILS)
        return status == EVAL_DONE && expectation->result.rows.count <= MOST_ROWS;
    if (!checked->expects_failures && !checked->query->write)
        return false;
    /* An engine may get around a value that fails, but not around a constraint. */
    Outcome outcome = eval_query(checked->evaluator, arena, database, checked->query);
    return outcome.status == EVAL_FAILS && (checked->expects_failures || !outcome.culprit);
}

typedef struct {
    double tolerance;
    bool blurs_types;
} Leniency;

static Leniency leniency_of(const CheckedQuery *checked) {
    Leniency leniency = {DOUBLE_TOLERANCE, traits_of(checked)->blurs_types};
    LIST_FOREACH (table, checked->schema->used)
        LIST_FOREACH (column, (*table)->columns)
            if (column->queried && type_is_single_float(&column->type))
                leniency.tolerance = FLOAT_TOLERANCE;
    return leniency;
}

/* Engines and drivers differ in the zeros that end a time, and in whether UTC's offset is shown. */
static bool are_one_time(Value expected, Value actual) {
    g_autoptr(Arena) arena = arena_new();
    return value_identical(calendar_trim(arena, expected), calendar_trim(arena, actual));
}

static bool cells_near(Value expected, Value actual, Leniency leniency) {
    if (value_is_fresh(expected))
        return !value_is_null(actual);
    if (result_compare_rows(&expected, &actual, 1) == 0)
        return true;
    if (leniency.blurs_types && expected.kind != actual.kind)
        return !value_is_null(expected) && !value_is_null(actual);
    if (expected.kind == VALUE_TEXT && actual.kind == VALUE_TEXT)
        return strchr(expected.bytes, ':') && are_one_time(expected, actual);
    if (!value_is_number(expected) || !value_is_number(actual) ||
        (expected.kind == VALUE_INTEGER && actual.kind == VALUE_INTEGER))
        return false;
    double a = value_to_double(value_settle(expected));
    double b = value_to_double(actual);
    return isfinite(a - b) && fabs(a - b) <= leniency.tolerance * fmax(1, fmax(fabs(a), fabs(b)));
}

static bool rows_near(const Value *expected, const Value *actual, int width, Leniency leniency) {
    for (int i = 0; i < width; i++)
        if (!cells_near(expected[i], actual[i], leniency))
            return false;
    return true;
}

static bool bags_near(Arena *arena, const Result *expected, const Result *actual,
                      Leniency leniency) {
    int count = expected->rows.count;
    if (expected->width != actual->width || count != actual->rows.count)
        return false;
    bool *taken = ARENA_ARRAY(arena, bool, count);
    LIST_FOREACH (row, expected->rows) {
        int i = 0;
        while (i < count &&
               (taken[i] || !rows_near(*row, actual->rows.items[i], actual->width, leniency)))
            i++;
        if (i == count)
            return false;
        taken[i] = true;
    }
    return true;
}

static bool outcomes_near(Arena *arena, const Result *expected, const Result *actual,
                          Leniency leniency) {
    LIST_FOREACH (change, expected->changes) {
        const TableChange *other = result_find_change(actual, change->name);
        if (!other || !bags_near(arena, change->after, other->after, leniency))
            return false;
    }
    return !result_fails(actual) && expected->changes.count == actual->changes.count &&
           bags_near(arena, expected, actual, leniency);
}

/* The rows are known to be right. Tied ones may stand in any order. */
static Discrepancy judge_order(const CheckedQuery *checked, Arena *arena, const Database *database,
                               Expectation *expectation, const Result *actual) {
    if (!checked->ordered || result_fails(actual) ||
        result_equal(&expectation->result, actual, COMPARE_LIST))
        return DISCREPANCY_NONE;
    Outcome sorted = eval_query(checked->evaluator, arena, database, checked->ordered);
    if (sorted.status != EVAL_DONE || outcome_allows(&sorted, actual, COMPARE_LIST))
        return DISCREPANCY_NONE;
    if (sorted.results.count > 1)
        return DISCREPANCY_UNDECIDED;
    expectation->result = sorted.results.items[0];
    return DISCREPANCY_ORDER;
}

Discrepancy oracle_judge(const CheckedQuery *checked, Arena *arena, const Database *database,
                         Expectation *expectation, const Result *actual) {
    if (result_equal(&expectation->result, actual, COMPARE_BAG))
        return judge_order(checked, arena, database, expectation, actual);
    if (result_fails(&expectation->result))
        return DISCREPANCY_ROWS;
    if (outcomes_near(arena, &expectation->result, actual, leniency_of(checked)))
        return DISCREPANCY_NONE;
    if (!expectation->had_choice)
        return DISCREPANCY_ROWS;
    Outcome outcome = eval_query(checked->evaluator, arena, database, checked->query);
    return outcome.status == EVAL_DONE && outcome.results.count == 1 ? DISCREPANCY_ROWS
                                                                     : DISCREPANCY_UNDECIDED;
}
