/*
 * Errors as outcomes.
 *
 * An engine may skip a value that nothing needs, or compute one sooner than the query says, so an
 * error is sure only if the result depends on the value that fails. To learn that, a run goes on
 * with a stand-in for the value, and is repeated with others; eval.c compares the results.
 */
#include "base/language.h"
#include "sql/evaluator/evaluator.h"

Value eval_fail(Evaluator *evaluator, const Expr *culprit, ErrorCode code, const char *message) {
    if (evaluator->failures.count++ == 0)
        evaluator->failures = (Failures){1, culprit, code, message};
    Value stand_in = value_null();
    if (evaluator->stand_in != STAND_IN_NULL)
        type_sample(evaluator->arena, &culprit->type, evaluator->stand_in == STAND_IN_TRUE,
                    &stand_in);
    return stand_in;
}

Value eval_called(Evaluator *evaluator, const Expr *expr, const Call *call) {
    evaluator->settings_read |= call->settings_read;
    if (call->status == CALL_FAILS)
        return eval_fail(evaluator, expr, call->failure, call->problem);
    if (call->status == CALL_UNSURE)
        eval_stop(evaluator, EVAL_UNSURE, call->problem);
    return call->result;
}

/* Evaluates it on each combination of rows from its scans, from that index on. */
static void try_rows(Evaluator *evaluator, const EarlyExpr *early, int index) {
    if (index == early->scans.count) {
        if (LIST_ALL(guard, early->guards, eval_holds(evaluator, *guard)))
            eval_expr(evaluator, early->expr);
        return;
    }
    const Rel *scan = early->scans.items[index];
    RowList rows = database_rows(evaluator->database, scan->table);
    for (int i = 0; i < rows.count && eval_step(evaluator); i++) {
        evaluator->current[scan->id] = rows.items[i];
        try_rows(evaluator, early, index + 1);
    }
}

void eval_early(Evaluator *evaluator, EarlyExprList early) {
    evaluator->failures = (Failures){0};
    evaluator->choices->len = evaluator->next_choice = 0;
    LIST_FOREACH (each, early)
        try_rows(evaluator, each, 0);
    if (evaluator->failures.count > 0)
        eval_stop(evaluator, EVAL_UNSURE,
                  N_("whether an error is raised depends on the query plan"));
}
