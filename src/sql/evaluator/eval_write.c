/* What only the plans of writes need: fresh values, and rows that are made once and read often. */
#include "base/language.h"
#include "sql/evaluator/evaluator.h"

/* A sequence may have skipped numbers, so one that is this near its end may be past it. */
enum { SEQUENCE_MARGIN = 100 };

enum { KEYS_GO_ON_BELOW_ZERO = SQLITE }; /* the next is the highest and one, whatever that is */

Value eval_fresh(Evaluator *evaluator, const Expr *expr) {
    if (expr->args.count == 0)
        return value_fresh(++evaluator->draws, INT64_MAX);
    Value highest = eval_expr(evaluator, expr->args.items[0]);
    int64_t floor = highest.kind == VALUE_INTEGER ? highest.integer : 0;
    if (!dialect_has(evaluator->schema->dialect, KEYS_GO_ON_BELOW_ZERO))
        floor = MAX(floor, 0);
    if (highest.digits == DIGITS_UNSIGNED || floor > expr->type.highest - SEQUENCE_MARGIN)
        eval_stop(evaluator, EVAL_UNSURE, N_("the table's keys may have run out"));
    return value_fresh(++evaluator->draws, floor);
}

bool eval_fresh_comparison(Evaluator *evaluator, CompareOp op, Value left, Value right) {
    Value fresh = value_is_fresh(left) ? left : right, other = value_is_fresh(left) ? right : left;
    if (compare_orders(op) ||
        (value_is_number(other) && value_to_double(other) > (double)fresh.integer))
        eval_known(evaluator, fresh);
    return compare_holds(op, !value_identical(left, right));
}

Value eval_known(Evaluator *evaluator, Value value) {
    if (!value_is_fresh(value))
        return value;
    eval_stop(evaluator, EVAL_UNSURE, N_("the outcome depends on a value that is drawn afresh"));
    return value_null();
}

Rows eval_shared(Evaluator *evaluator, const Rel *rel) {
    Memo *memo = &evaluator->memos[rel->input->id];
    if (memo->run == evaluator->run)
        return memo->rows;
    Rows input = eval_rel(evaluator, rel->input), rows = {0};
    int width = rel->columns.count - 1;
    for (int i = 0; i < input.count; i++) {
        Value *record = ARENA_ARRAY(evaluator->arena, Value, width + 1);
        for (int column = 0; column < width; column++)
            record[column] = input.items[i][0][column];
        record[width] = value_integer(i);
        LIST_PUSH(evaluator->arena, &rows, row_extended(evaluator, rel, NULL, record));
    }
    *memo = (Memo){evaluator->run, rows};
    return rows;
}
