#include "check/oracle.h"

#include "plan/walk.h"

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
    for (int i = 0; i < value.length; i++)
        if ((guchar)value.bytes[i] >= 0xF0)
            return true;
    return value.bytes[value.length - 1] == ' ';
}

static bool loses_places(const Expr *expr) {
    if (expr->kind != EXPR_CALL)
        return false;
    TypeKind operand = expr->args.count > 0 ? expr->args.items[0]->type : TYPE_NULL;
    if (expr->function->operation == OPERATION_CAST)
        return expr->type == TYPE_INTEGER && (operand == TYPE_DECIMAL || operand == TYPE_REAL);
    return expr->function->operation == OPERATION_DIVIDE && expr->type == TYPE_DECIMAL;
}

static bool refuse(Error *error, const EngineTraits *traits, const char *habit) {
    return error_set(error, ERROR_UNMODELLED, "%s %s, which is not modelled", traits->name, habit);
}

static bool has_average(const Schema *schema, const Query *query) {
    RelList rels = rel_operators(schema->arena, query->root);
    LIST_FOREACH (rel, rels)
        LIST_FOREACH (aggregate, (*rel)->aggregates)
            if (aggregate->kind == AGGREGATE_AVG)
                return true;
    return false;
}

static bool has_rollup(const Schema *schema, const Query *query) {
    RelList rels = rel_operators(schema->arena, query->root);
    LIST_FOREACH (rel, rels)
        if ((*rel)->sets.count > 1)
            return true;
    return false;
}

bool oracle_covers(const Schema *schema, const Query *query, const EngineTraits *traits,
                   Error *error) {
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (statement, (*table)->statements)
            if ((*statement)->kind == DDL_TRIGGER && schema->dialect->id == SQLITE)
                return error_set(error, ERROR_UNMODELLED,
                                 "a trigger on %s may change the rows, which is not modelled",
                                 (*table)->name);
    if (traits->truncates_quotients && has_average(schema, query))
        return refuse(error, traits, "cuts an average to the places of its operand");
    if (traits->totals_empty_rollup && has_rollup(schema, query))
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

static const EngineTraits *traits_of(const Specimen *specimen) {
    return engine_traits(stage_engine(specimen->stage));
}

static bool has_awkward_text(const Database *database) {
    LIST_FOREACH (table, database->schema->used)
        LIST_FOREACH (row, database->tables[(*table)->slot])
            for (int i = 0; i < (*table)->columns.count; i++)
                if (is_awkward_text((*row)[i]))
                    return true;
    return false;
}

bool oracle_expect(const Specimen *specimen, Arena *arena, const Database *database,
                   Expectation *expectation) {
    if (traits_of(specimen)->pads_literals && has_awkward_text(database))
        return false;
    int64_t steps_before = evaluator_steps(specimen->evaluator);
    EvalStatus status = eval_first(specimen->evaluator, arena, database, specimen->query,
                                   &expectation->result, &expectation->had_choice);
    expectation->is_easy = evaluator_steps(specimen->evaluator) - steps_before <= MOST_EASY_STEPS;
    return status == EVAL_DONE && expectation->result.rows.count <= MOST_ROWS;
}

typedef struct {
    double tolerance;
    bool blurs_types;
} Leniency;

static Leniency leniency_of(const Specimen *specimen) {
    Leniency leniency = {DOUBLE_TOLERANCE, traits_of(specimen)->blurs_types};
    LIST_FOREACH (table, specimen->schema->used)
        LIST_FOREACH (column, (*table)->columns)
            if (column->queried && column->type.single)
                leniency.tolerance = FLOAT_TOLERANCE;
    return leniency;
}

static bool cells_near(Value expected, Value actual, Leniency leniency) {
    if (result_compare_rows(&expected, &actual, 1) == 0)
        return true;
    if (leniency.blurs_types && expected.kind != actual.kind)
        return !value_is_null(expected) && !value_is_null(actual);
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

/* The rows are known to be right. Where some are tied, any order passes. */
static Symptom judge_order(const Specimen *specimen, Arena *arena, const Database *database,
                           Expectation *expectation, const Result *actual) {
    Expectation sorted = {0};
    if (!specimen->ordered || result_equal(&expectation->result, actual, COMPARE_LIST) ||
        eval_first(specimen->evaluator, arena, database, specimen->ordered, &sorted.result,
                   &sorted.had_choice) != EVAL_DONE ||
        sorted.had_choice)
        return SYMPTOM_NONE;
    for (int i = 0; i < actual->rows.count; i++) {
        if (!rows_near(sorted.result.rows.items[i], actual->rows.items[i], actual->width,
                       leniency_of(specimen))) {
            *expectation = sorted;
            return SYMPTOM_ORDER;
        }
    }
    return SYMPTOM_NONE;
}

Symptom oracle_judge(const Specimen *specimen, Arena *arena, const Database *database,
                     Expectation *expectation, const Result *actual) {
    if (result_equal(&expectation->result, actual, COMPARE_BAG))
        return judge_order(specimen, arena, database, expectation, actual);
    if (bags_near(arena, &expectation->result, actual, leniency_of(specimen)))
        return SYMPTOM_NONE;
    if (!expectation->had_choice)
        return SYMPTOM_ROWS;
    Outcome outcome = eval_query(specimen->evaluator, arena, database, specimen->query);
    return outcome.status == EVAL_DONE && outcome.results.count == 1 ? SYMPTOM_ROWS
                                                                     : SYMPTOM_UNDECIDED;
}
