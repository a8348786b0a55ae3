/* Expressions, in SQL's three-valued logic. */
#include "base/language.h"
#include "sql/evaluator/evaluator.h"

/* So many fit on the stack, which spares nearly every call an allocation. */
enum { FEW_ARGUMENTS = 4 };

static Value truth(bool holds) {
    return value_integer(holds);
}

/* AND stops at a false operand, OR at a true one. */
static Value eval_connective(Evaluator *evaluator, const Expr *expr) {
    bool decisive = expr->kind == EXPR_OR;
    Value otherwise = truth(!decisive);
    LIST_FOREACH (operand, expr->args) {
        Value value = eval_expr(evaluator, *operand);
        if (value_is_null(value))
            otherwise = value;
        else if (value_is_true(value) == decisive)
            return truth(decisive);
    }
    return otherwise;
}

static Value eval_comparison(Evaluator *evaluator, const Expr *expr) {
    int failures = evaluator->failures.count;
    Value left = eval_expr(evaluator, expr->args.items[0]);
    Value right = eval_expr(evaluator, expr->args.items[1]);
    if (expr->op != COMPARE_SAME && (value_is_null(left) || value_is_null(right)))
        return value_null();
    /* No two stand-ins could meet and miss every condition. */
    if (evaluator->failures.count > failures && evaluator->stand_in != STAND_IN_NULL &&
        !value_is_null(right))
        return truth(evaluator->stand_in == STAND_IN_TRUE);
    if (value_is_null(right) && (expr->args.items[0]->type.specials & HOLDS_ZERO_DATE) &&
        value_is_zero_date(left))
        eval_stop(evaluator, EVAL_UNSURE,
                  N_("whether a zero date is NULL depends on the query plan"));
    if ((value_is_fresh(left) || value_is_fresh(right)) && !value_is_null(left) &&
        !value_is_null(right))
        return truth(eval_fresh_comparison(evaluator, expr->op, left, right));
    if (left.hidden || right.hidden) {
        left = eval_doubtful(evaluator, left, DOUBT_COMPARISON);
        right = eval_doubtful(evaluator, right, DOUBT_COMPARISON);
    }
    int order = value_compare(eval_rounded(evaluator, left), eval_rounded(evaluator, right),
                              eval_collation(evaluator, expr->compares_by));
    return truth(compare_holds(expr->op, order));
}

static Value eval_case(Evaluator *evaluator, const Expr *expr) {
    int last = expr->args.count - 1;
    for (int i = 0; i < last; i += 2)
        if (eval_holds(evaluator, expr->args.items[i]))
            return eval_expr(evaluator, expr->args.items[i + 1]);
    return eval_expr(evaluator, expr->args.items[last]);
}

static Value eval_coalesce(Evaluator *evaluator, const Expr *expr) {
    LIST_FOREACH (argument, expr->args) {
        Value value = eval_expr(evaluator, *argument);
        if (!value_is_null(value))
            return value;
    }
    return value_null();
}

static Value eval_call(Evaluator *evaluator, const Expr *expr) {
    int count = expr->args.count;
    Value few[FEW_ARGUMENTS];
    Value *args = count <= FEW_ARGUMENTS ? few : ARENA_ARRAY(evaluator->arena, Value, count);
    for (int i = 0; i < count; i++)
        args[i] = eval_known(evaluator,
                             eval_rounded(evaluator, eval_expr(evaluator, expr->args.items[i])));
    if (evaluator->status != EVAL_DONE)
        return value_null();
    Call call = expr_call(evaluator->arena, evaluator->schema->dialect,
                          evaluator->database->settings, expr, args);
    function_call(expr->function, &call);
    Operation operation = expr->function->operation;
    bool divided_by_zero = operation >= OPERATION_DIVIDE && operation <= OPERATION_REMAINDER &&
                           value_is_null(call.result) &&
                           !ARRAY_ANY(arg, args, count, value_is_null(*arg));
    if (evaluator->stores && divided_by_zero && dialect_has(call.dialect, ZERO_DIVISOR_REFUSES_ROW))
        return eval_fail(evaluator, expr, ERROR_ZERO_DIVISOR, N_("division by zero"));
    return eval_called(evaluator, expr, &call);
}

/* An uncorrelated subquery runs once, so it makes its choices once, as in an engine. */
static Rows subquery_rows(Evaluator *evaluator, const Expr *expr) {
    if (expr->correlated)
        return eval_rel(evaluator, expr->rel);
    Memo *memo = &evaluator->memos[expr->rel->id];
    if (memo->run != evaluator->run) {
        Rows rows = eval_rel(evaluator, expr->rel);
        *memo = (Memo){evaluator->run, rows};
    }
    return memo->rows;
}

static Value eval_scalar(Evaluator *evaluator, const Expr *expr) {
    Rows rows = subquery_rows(evaluator, expr);
    if (rows.count > 1)
        return eval_fail(evaluator, expr, ERROR_SUBQUERY_ROWS,
                         N_("a subquery that stands for one value has several rows"));
    eval_load(evaluator, expr->rel, rows.count > 0 ? rows.items[0] : NULL);
    return eval_expr(evaluator, expr->args.items[0]);
}

static Value eval_any(Evaluator *evaluator, const Expr *expr) {
    Rows rows = subquery_rows(evaluator, expr);
    Value otherwise = truth(false);
    for (int i = 0; i < rows.count && eval_step(evaluator); i++) {
        eval_load(evaluator, expr->rel, rows.items[i]);
        Value value = eval_expr(evaluator, expr->args.items[0]);
        if (value_is_true(value))
            return value;
        if (value_is_null(value))
            otherwise = value;
    }
    return otherwise;
}

Value eval_expr(Evaluator *evaluator, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr->value;
    case EXPR_COLUMN: {
        const Value *record = evaluator->current[expr->origin->id];
        return record ? record[expr->column] : value_null();
    }
    case EXPR_PARAMETER:
        return database_rows(evaluator->database, evaluator->schema->parameters)
            .items[0][expr->column];
    case EXPR_NOT: {
        Value operand = eval_expr(evaluator, expr->args.items[0]);
        return value_is_null(operand) ? operand : truth(!value_is_true(operand));
    }
    case EXPR_AND:
    case EXPR_OR:
        return eval_connective(evaluator, expr);
    case EXPR_COMPARE:
        return eval_comparison(evaluator, expr);
    case EXPR_CASE:
        return eval_case(evaluator, expr);
    case EXPR_COALESCE:
        return eval_coalesce(evaluator, expr);
    case EXPR_CALL:
        return eval_call(evaluator, expr);
    case EXPR_EXISTS:
        return truth(subquery_rows(evaluator, expr).count > 0);
    case EXPR_SCALAR:
        return eval_scalar(evaluator, expr);
    case EXPR_ANY:
        return eval_any(evaluator, expr);
    case EXPR_FRESH:
        return eval_fresh(evaluator, expr);
    }
    g_assert_not_reached();
}

bool eval_holds(Evaluator *evaluator, const Expr *condition) {
    return !condition || value_is_true(eval_expr(evaluator, condition));
}

Value *eval_exprs(Evaluator *evaluator, ExprList exprs) {
    Value *values = ARENA_ARRAY(evaluator->arena, Value, exprs.count);
    for (int i = 0; i < exprs.count; i++) {
        Value value = eval_expr(evaluator, exprs.items[i]);
        values[i] = value.hidden ? value_settle(value) : eval_rounded(evaluator, value);
    }
    return values;
}
