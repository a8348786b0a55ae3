/* GROUP BY, DISTINCT and the aggregates. */
#include "base/language.h"
#include "sql/evaluator/evaluator.h"
#include "sql/value/structure.h"

#include <assert.h>

static bool key_equal(Evaluator *evaluator, Value a, Value b, const Expr *key) {
    if (key->type.kind == TYPE_OPAQUE && !value_identical(a, b)) {
        a = structure_key(evaluator->arena, &key->type, a);
        b = structure_key(evaluator->arena, &key->type, b);
    }
    return value_compare(a, b, eval_collation(evaluator, expr_collation(key))) == 0;
}

bool keys_equal(Evaluator *evaluator, const Value *a, const Value *b, ExprList exprs) {
    for (int i = 0; i < exprs.count; i++)
        if (!key_equal(evaluator, a[i], b[i], exprs.items[i]))
            return false;
    return true;
}

Groups group_rows(Evaluator *evaluator, const Rel *input, Rows rows, ExprList exprs) {
    Groups groups = {0};
    for (int i = 0; i < rows.count && eval_step(evaluator); i++) {
        eval_load(evaluator, input, rows.items[i]);
        const Value *keys = eval_exprs(evaluator, exprs);
        int found = 0;
        while (found < groups.count && eval_step(evaluator) &&
               !keys_equal(evaluator, groups.items[found].keys, keys, exprs))
            found++;
        if (found == groups.count)
            LIST_PUSH(evaluator->arena, &groups, (RowGroup){keys});
        LIST_PUSH(evaluator->arena, &groups.items[found].members, i);
    }
    return groups;
}

static Rows rows_at(Evaluator *evaluator, Rows rows, IntList indexes) {
    Rows picked = {0};
    LIST_FOREACH (index, indexes)
        LIST_PUSH(evaluator->arena, &picked, rows.items[*index]);
    return picked;
}

/* One of the rows, chosen among those that differ in what can be seen of them. */
static Row choose_row(Evaluator *evaluator, const Rel *input, Rows rows, ExprList visible) {
    assert(rows.count > 0);
    if (rows.count == 1 || visible.count == 0)
        return rows.items[0];
    const Value **looks = ARENA_ARRAY(evaluator->arena, const Value *, rows.count);
    for (int i = 0; i < rows.count; i++) {
        eval_load(evaluator, input, rows.items[i]);
        looks[i] = eval_exprs(evaluator, visible);
    }
    return rows.items[choose_among(evaluator, looks, rows.count, visible.count)];
}

/* The rows that an aggregate takes in: those that pass its filter and have no NULL argument. */
static Rows rows_taken(Evaluator *evaluator, const Aggregate *aggregate, const Rel *input,
                       Rows rows) {
    Rows taken = {0};
    for (int i = 0; i < rows.count && eval_step(evaluator); i++) {
        eval_load(evaluator, input, rows.items[i]);
        bool counts = eval_holds(evaluator, aggregate->filter);
        for (int a = 0; counts && a < aggregate->args.count; a++)
            counts = !value_is_null(eval_expr(evaluator, aggregate->args.items[a]));
        if (counts)
            LIST_PUSH(evaluator->arena, &taken, rows.items[i]);
    }
    if (!aggregate->distinct)
        return taken;
    Rows unlike = {0};
    Groups groups = group_rows(evaluator, input, taken, aggregate->args);
    ExprList visible = aggregate->kind == AGGREGATE_COUNT ? (ExprList){0} : aggregate->args;
    LIST_FOREACH (group, groups)
        LIST_PUSH(evaluator->arena, &unlike,
                  choose_row(evaluator, input, rows_at(evaluator, taken, group->members), visible));
    return unlike;
}

/* The rows whose argument is the least or the greatest. */
static Rows extreme_rows(Evaluator *evaluator, const Aggregate *aggregate, const Rel *input,
                         Rows taken) {
    const Expr *argument = aggregate->args.items[0];
    Rows best = {0};
    Value best_value = value_null();
    LIST_FOREACH (row, taken) {
        eval_load(evaluator, input, *row);
        Value value = value_settle(eval_known(evaluator, eval_expr(evaluator, argument)));
        int order = value_compare(value, best_value,
                                  eval_collation(evaluator, expr_sort_collation(argument)));
        if (best.count == 0 || (aggregate->kind == AGGREGATE_MIN ? order < 0 : order > 0)) {
            best.count = 0;
            best_value = value;
        } else if (order != 0) {
            continue;
        }
        LIST_PUSH(evaluator->arena, &best, *row);
    }
    return best;
}

/* The first argument of each row. For a concatenation, in an order that SQL allows. */
static Value *argument_values(Evaluator *evaluator, const Aggregate *aggregate, const Rel *input,
                              Rows taken, bool in_order) {
    Value *values = ARENA_ARRAY(evaluator->arena, Value, taken.count);
    Sorting sorting = {evaluator, .items = ARENA_ARRAY(evaluator->arena, Entry, taken.count),
                       .count = taken.count, .order = aggregate->order, .look_count = 1};
    for (int i = 0; i < taken.count; i++) {
        eval_load(evaluator, input, taken.items[i]);
        values[i] = eval_doubtful(
            evaluator, eval_known(evaluator, eval_expr(evaluator, aggregate->args.items[0])),
            DOUBT_AGGREGATING);
        /* The row was taken for having a value, which a choice in a subquery has now changed. */
        if (value_is_null(values[i]))
            eval_stop(evaluator, EVAL_UNSURE, N_("whether an aggregate takes a row is left open"));
        sorting.items[i] =
            (Entry){NULL, eval_sort_keys(evaluator, aggregate->order), &values[i], i};
    }
    if (aggregate->kind != AGGREGATE_CONCAT || in_order)
        return values;
    sorting_sort(&sorting);
    sorting_settle(evaluator, &sorting, 0, sorting.count);
    Value *sorted = ARENA_ARRAY(evaluator->arena, Value, taken.count);
    for (int i = 0; i < taken.count; i++)
        sorted[i] = *sorting.items[i].looks;
    return sorted;
}

Value eval_fold(Evaluator *evaluator, const Rel *rel, int index, Rows rows) {
    const Aggregate *aggregate = &rel->aggregates.items[index];
    const Rel *input = rel->input;
    bool in_order = rel->kind == REL_WINDOW;
    const Expr *column = rel->columns.items[in_order ? 0 : rel->exprs.count + index];
    Rows taken = rows_taken(evaluator, aggregate, input, rows);
    if (aggregate->kind == AGGREGATE_COUNT)
        return value_integer(taken.count);
    if (aggregate->kind == AGGREGATE_MIN || aggregate->kind == AGGREGATE_MAX) {
        Rows best = extreme_rows(evaluator, aggregate, input, taken);
        if (best.count == 0)
            return value_null();
        eval_load(evaluator, input, choose_row(evaluator, input, best, aggregate->args));
        return eval_doubtful(evaluator, eval_expr(evaluator, aggregate->args.items[0]),
                             DOUBT_AGGREGATING);
    }
    Call call = {.arena = evaluator->arena,
                 .dialect = evaluator->schema->dialect,
                 .args = argument_values(evaluator, aggregate, input, taken, in_order),
                 .types = &aggregate->args.items[0]->type,
                 .count = taken.count,
                 .type = &column->type,
                 .settings = evaluator->database->settings};
    if (evaluator->status != EVAL_DONE)
        return value_null();
    aggregate_fold(aggregate->kind, aggregate->separator, &call);
    return eval_called(evaluator, column, &call);
}

static ExprList keys_and_bare(Evaluator *evaluator, ExprList keys, ExprList bare) {
    ExprList visible = {0};
    LIST_APPEND(evaluator->arena, &visible, keys);
    LIST_APPEND(evaluator->arena, &visible, bare);
    return visible;
}

static Row group_row(Evaluator *evaluator, const Rel *rel, IntList set, ExprList visible,
                     Rows members) {
    Rows candidates = members;
    if (rel->deciding >= 0) {
        const Aggregate *extreme = &rel->aggregates.items[rel->deciding];
        Rows best = extreme_rows(evaluator, extreme, rel->input,
                                 rows_taken(evaluator, extreme, rel->input, members));
        candidates = best.count > 0 ? best : members;
    }
    Row standing =
        candidates.count > 0 ? choose_row(evaluator, rel->input, candidates, visible) : NULL;
    Value *record = ARENA_ARRAY(evaluator->arena, Value, rel->columns.count);
    eval_load(evaluator, rel->input, standing);
    LIST_FOREACH (key, set)
        record[*key] = eval_expr(evaluator, rel->exprs.items[*key]);
    for (int i = 0; i < rel->aggregates.count; i++) {
        const Aggregate *aggregate = &rel->aggregates.items[i];
        record[rel->exprs.count + i] = aggregate->kind == AGGREGATE_GROUPING
                                           ? aggregate_grouping_bits(aggregate, set)
                                           : eval_fold(evaluator, rel, i, members);
    }
    return row_extended(evaluator, rel, standing, record);
}

Rows eval_aggregate(Evaluator *evaluator, const Rel *rel) {
    Rows input = eval_rel(evaluator, rel->input);
    bool total_needs_no_rows =
        rel->sets.count == 1 || dialect_has(evaluator->schema->dialect, ROLLS_UP_EMPTY_INPUT);
    Rows rows = {0};
    LIST_FOREACH (set, rel->sets) {
        ExprList keys = {0};
        LIST_FOREACH (key, *set)
            LIST_PUSH(evaluator->arena, &keys, rel->exprs.items[*key]);
        Groups groups = group_rows(evaluator, rel->input, input, keys);
        if (groups.count == 0 && keys.count == 0 && total_needs_no_rows)
            LIST_PUSH(evaluator->arena, &groups, (RowGroup){0});
        else if (groups.count == 0 && keys.count == 0)
            eval_stop(evaluator, EVAL_UNSURE,
                      N_("servers differ on whether a ROLLUP of no rows has a total"));
        ExprList visible = keys_and_bare(evaluator, keys, rel->bare);
        LIST_FOREACH (group, groups)
            LIST_PUSH(evaluator->arena, &rows,
                      group_row(evaluator, rel, *set, visible,
                                rows_at(evaluator, input, group->members)));
    }
    return rows;
}

Rows eval_distinct(Evaluator *evaluator, const Rel *rel) {
    Rows input = eval_rel(evaluator, rel->input);
    Groups groups = group_rows(evaluator, rel->input, input, rel->exprs);
    ExprList visible = keys_and_bare(evaluator, rel->exprs, rel->bare);
    Rows rows = {0};
    LIST_FOREACH (group, groups)
        LIST_PUSH(
            evaluator->arena, &rows,
            choose_row(evaluator, rel->input, rows_at(evaluator, input, group->members), visible));
    return rows;
}
