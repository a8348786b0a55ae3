/* Relational operators, each by its definition. */
#include "base/language.h"
#include "sql/evaluator/evaluator.h"

/* Of a recursion, where MySQL's default limit also lies. */
enum { MAX_ROUNDS = 1000 };

static void add_record(Evaluator *evaluator, const Rel *rel, Rows *rows, const Value *record) {
    LIST_PUSH(evaluator->arena, rows, row_extended(evaluator, rel, NULL, record));
}

static Rows eval_scan(Evaluator *evaluator, const Rel *rel) {
    RowList stored = database_rows(evaluator->database, rel->table);
    Rows rows = {ARENA_ARRAY(evaluator->arena, Row, stored.count), stored.count, stored.count};
    for (int i = 0; i < stored.count; i++)
        rows.items[i] = (Row)&stored.items[i];
    return rows;
}

static Rows eval_values(Evaluator *evaluator, const Rel *rel) {
    Rows rows = {0};
    LIST_FOREACH (exprs, rel->rows)
        add_record(evaluator, rel, &rows, eval_exprs(evaluator, *exprs));
    return rows;
}

static Rows eval_series(Evaluator *evaluator, const Rel *rel) {
    int64_t length = 0;
    const Value *counts = eval_exprs(evaluator, rel->exprs);
    for (int i = 0; i < rel->exprs.count; i++)
        length = MAX(length, counts[i].integer);
    Rows rows = {0};
    for (int64_t position = 1; position <= length && eval_step(evaluator); position++)
        add_record(evaluator, rel, &rows,
                   ARENA_MAKE(evaluator->arena, Value, VALUE_INTEGER, .integer = position));
    return rows;
}

static const Value *projected_record(Evaluator *evaluator, const Rel *project) {
    if (project->stored)
        return eval_exprs(evaluator, project->exprs);
    Value *record = ARENA_ARRAY(evaluator->arena, Value, project->exprs.count);
    for (int i = 0; i < project->exprs.count; i++)
        record[i] =
            eval_doubtful(evaluator, eval_expr(evaluator, project->exprs.items[i]), DOUBT_STORING);
    return record;
}

/* A filter, or a projection. */
static Rows eval_row_by_row(Evaluator *evaluator, const Rel *rel) {
    Rows input = eval_rel(evaluator, rel->input);
    Rows rows = {0};
    for (int i = 0; i < input.count && eval_step(evaluator); i++) {
        eval_load(evaluator, rel->input, input.items[i]);
        if (rel->kind == REL_PROJECT)
            add_record(evaluator, rel, &rows, projected_record(evaluator, rel));
        else if (eval_holds(evaluator, rel->condition))
            LIST_PUSH(evaluator->arena, &rows, input.items[i]);
    }
    return rows;
}

void eval_add_loaded(Evaluator *evaluator, const Rel *rel, Rows *rows) {
    Row row = ARENA_ARRAY(evaluator->arena, const Value *, rel->sources.count);
    for (int i = 0; i < rel->sources.count; i++)
        row[i] = evaluator->current[rel->sources.items[i]->id];
    LIST_PUSH(evaluator->arena, rows, row);
}

static Rows eval_join(Evaluator *evaluator, const Rel *join) {
    Rows left = eval_rel(evaluator, join->input);
    Rows right = join->lateral ? (Rows){0} : eval_rel(evaluator, join->right);
    bool keeps_left = join->join == JOIN_LEFT || join->join == JOIN_FULL;
    bool keeps_right = join->join == JOIN_RIGHT || join->join == JOIN_FULL;
    bool *right_matched = keeps_right ? ARENA_ARRAY(evaluator->arena, bool, right.count) : NULL;
    Rows rows = {0};
    for (int i = 0; i < left.count && eval_step(evaluator); i++) {
        eval_load(evaluator, join->input, left.items[i]);
        if (join->lateral)
            right = eval_rel(evaluator, join->right);
        int before = rows.count;
        for (int j = 0; j < right.count && eval_step(evaluator); j++) {
            eval_load(evaluator, join->right, right.items[j]);
            if (!eval_holds(evaluator, join->condition))
                continue;
            eval_add_loaded(evaluator, join, &rows);
            if (right_matched)
                right_matched[j] = true;
        }
        if (keeps_left && rows.count == before) {
            eval_load(evaluator, join->right, NULL);
            eval_add_loaded(evaluator, join, &rows);
        }
    }
    eval_load(evaluator, join->input, NULL);
    for (int j = 0; right_matched && j < right.count; j++) {
        eval_load(evaluator, join->right, right.items[j]);
        if (!right_matched[j])
            eval_add_loaded(evaluator, join, &rows);
    }
    return rows;
}

static int copies_in_result(const Rel *set, int left, int right) {
    if (!set->all)
        return set->set == SET_UNION || (left > 0 && (right > 0) == (set->set == SET_INTERSECT));
    return set->set == SET_INTERSECT ? MIN(left, right) : MAX(0, left - right);
}

static Rows eval_set(Evaluator *evaluator, const Rel *set) {
    Rows left = eval_rel(evaluator, set->input);
    Rows right = eval_rel(evaluator, set->right);
    Rows both = {0};
    LIST_APPEND(evaluator->arena, &both, left);
    LIST_APPEND(evaluator->arena, &both, right);
    if (both.count == 0 || (set->set == SET_UNION && set->all))
        return both;

    Rows rows = {0};
    Groups groups = group_rows(evaluator, set, both, set->columns);
    LIST_FOREACH (group, groups) {
        const Value **equals = ARENA_ARRAY(evaluator->arena, const Value *, group->members.count);
        int from_left = 0;
        for (int i = 0; i < group->members.count; i++) {
            equals[i] = both.items[group->members.items[i]][0];
            from_left += group->members.items[i] < left.count;
        }
        for (int n = copies_in_result(set, from_left, group->members.count - from_left); n > 0; n--)
            add_record(
                evaluator, set, &rows,
                equals[choose_among(evaluator, equals, group->members.count, set->columns.count)]);
    }
    return rows;
}

static int64_t eval_count(Evaluator *evaluator, const Expr *expr, int64_t unlimited) {
    Value count =
        expr ? eval_known(evaluator, eval_expr(evaluator, expr)) : value_integer(unlimited);
    const Dialect *dialect = evaluator->schema->dialect;
    if (value_is_null(count)
            ? !dialect_has(dialect, NULL_LIMIT_IS_ALL)
            : value_to_double(count) < 0 && !dialect_has(dialect, NEGATIVE_LIMIT_IS_ALL))
        count = eval_fail(evaluator, expr, ERROR_BAD_VALUE,
                          N_("a LIMIT or OFFSET is NULL or negative"));
    if (count.kind == VALUE_REAL)
        eval_stop(evaluator, EVAL_UNSURE, N_("a LIMIT or OFFSET overflows"));
    if (count.digits == DIGITS_UNSIGNED)
        return INT64_MAX;
    return value_is_null(count) || count.integer < 0 ? unlimited : count.integer;
}

static Rows eval_order(Evaluator *evaluator, const Rel *rel) {
    Rows input = eval_rel(evaluator, rel->input);
    Sorting sorting = {evaluator, .items = ARENA_ARRAY(evaluator->arena, Entry, input.count),
                       .count = input.count, .order = rel->order, .look_count = rel->exprs.count};
    for (int i = 0; i < input.count; i++) {
        eval_load(evaluator, rel->input, input.items[i]);
        sorting.items[i] = (Entry){.keys = eval_sort_keys(evaluator, rel->order),
                                   .looks = eval_exprs(evaluator, rel->exprs),
                                   .index = i};
    }
    sorting_sort(&sorting);
    int64_t offset = eval_count(evaluator, rel->offset, 0);
    int64_t limit = eval_count(evaluator, rel->limit, input.count);
    int from = (int)MIN(offset, input.count);
    int to = from + (int)MIN(limit, input.count - from);
    while (rel->with_ties && to > from && to < input.count &&
           compare_by_keys(evaluator, sorting.items[to - 1].keys, sorting.items[to].keys,
                           rel->order) == 0)
        to++;
    sorting_cut(evaluator, &sorting, 0, from);
    sorting_cut(evaluator, &sorting, from, to);
    Rows rows = {0};
    for (int i = from; i < to; i++)
        add_record(evaluator, rel, &rows, sorting.items[i].looks);
    return rows;
}

static bool is_new_row(Evaluator *evaluator, const Rel *rel, Rows seen, const Value *record) {
    for (int i = 0; i < seen.count && eval_step(evaluator); i++)
        if (keys_equal(evaluator, seen.items[i][0], record, rel->columns))
            return false;
    return true;
}

static Rows eval_recursion(Evaluator *evaluator, const Rel *rel) {
    Rows all = {0};
    Rows found = eval_rel(evaluator, rel->input);
    for (int round = 0; found.count > 0 && evaluator->status == EVAL_DONE; round++) {
        if (round > MAX_ROUNDS)
            eval_stop(evaluator, EVAL_TOO_LARGE, N_("the recursion does not end in 1000 rounds"));
        int before = all.count;
        LIST_FOREACH (row, found)
            if (rel->all || is_new_row(evaluator, rel, all, (*row)[0]))
                LIST_PUSH(evaluator->arena, &all, *row);
        if (all.count == before)
            break;
        evaluator->memos[rel->id] = (Memo){.rows = {all.items + before, all.count - before}};
        found = eval_rel(evaluator, rel->right);
    }
    return all;
}

Rows eval_rel(Evaluator *evaluator, const Rel *rel) {
    if (!eval_step(evaluator))
        return (Rows){0};
    switch (rel->kind) {
    case REL_SCAN:
        return eval_scan(evaluator, rel);
    case REL_VALUES:
        return eval_values(evaluator, rel);
    case REL_SERIES:
        return eval_series(evaluator, rel);
    case REL_FILTER:
    case REL_PROJECT:
        return rel_filters_product(rel) ? eval_product(evaluator, rel, false)
                                        : eval_row_by_row(evaluator, rel);
    case REL_JOIN:
        return eval_join(evaluator, rel);
    case REL_AGGREGATE:
        return eval_aggregate(evaluator, rel);
    case REL_WINDOW:
        return eval_window(evaluator, rel);
    case REL_DISTINCT:
        return eval_distinct(evaluator, rel);
    case REL_SET:
        return eval_set(evaluator, rel);
    case REL_ORDER:
        return eval_order(evaluator, rel);
    case REL_RECURSION:
        return eval_recursion(evaluator, rel);
    case REL_SHARED:
        return eval_shared(evaluator, rel);
    case REL_WORK:
        return evaluator->memos[rel->recursion->id].rows;
    }
    g_assert_not_reached();
}
