/* An index restricts rows even if it is not unique: one on which its expression fails is refused.
 */
#include "sql/plan/constraints.h"
#include "sql/plan/failure.h"
#include "sql/plan/walk.h"
#include "sql/syntax/parse.h"

typedef struct {
    const Dialect *dialect;
    bool found;
} FailureSearch;

static bool note_fallible(Expr *expr, void *context) {
    FailureSearch *search = context;
    search->found |= expr_can_fail(search->dialect, expr);
    return true;
}

/* The check holds wherever it can be computed, so it only keeps such rows from being shown. */
static void require_computable(Binder *binder, Table *table, Expr *expr, Expr *condition,
                               Span span) {
    Schema *schema = binder->schema;
    FailureSearch search = {binder->dialect};
    walk_expr(expr, &(Visitor){.expr = note_fallible, .context = &search});
    if (binder_failed(binder) || !search.found)
        return;
    Expr *is_null = expr_is_null(schema, expr);
    Expr *check = expr_connect(schema, EXPR_OR, is_null, expr_not(schema, is_null));
    if (condition)
        check = expr_connect(schema, EXPR_OR, expr_not(schema, condition), check);
    add_rule(schema, table, (RowRule){RULE_TRUSTED, span, .check = constrain(check)});
}

void bind_index_expressions(Binder *binder, Table *table, const AstConstraint *index) {
    Expr *condition = NULL;
    if (!span_is_empty(index->condition)) {
        condition = convert_to_condition(binder, bind_span(binder, index->condition));
        require_computable(binder, table, condition, NULL, index->span);
    }
    LIST_FOREACH (part, index->parts)
        if (!part->column.text)
            require_computable(binder, table, bind_key_part(binder, table, part), condition,
                               index->span);
    binder_forgive(binder);
}
