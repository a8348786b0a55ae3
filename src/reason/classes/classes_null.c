/* The classes in which one argument of a function or an operator is NULL, and the others are not.
 */
#include "base/language.h"
#include "reason/classes/classifier.h"
#include "sql/plan/walk.h"

enum {
    MOST_ARGUMENTS = 6, /* later ones would only repeat the same classes */
    MOST_NODES = 200,   /* derived columns can share their parts many times over */
};

static bool is_padded_in(const Rel *rows, const Rel *source) {
    if (rows == source || !rel_has_source(rows, source))
        return false;
    bool on_right = rows->kind == REL_JOIN && rel_has_source(rows->right, source);
    return (rows->kind == REL_JOIN &&
            (rows->join == JOIN_FULL || rows->join == (on_right ? JOIN_LEFT : JOIN_RIGHT))) ||
           is_padded_in(on_right ? rows->right : rows->input, source);
}

/* It only spares the solver the classes that are plainly impossible. Parameters do not count. */
static bool may_be_null(Arena *arena, const Rel *rows, const Expr *expr, int *budget) {
    if (--*budget < 0)
        return false;
    if (expr->kind == EXPR_CONSTANT)
        return value_is_null(expr->value);
    if (expr->kind == EXPR_COALESCE)
        return LIST_ALL(part, expr->args, may_be_null(arena, rows, *part, budget));
    if (expr->kind != EXPR_COLUMN)
        return expr->kind == EXPR_SCALAR ||
               LIST_ANY(part, expr->args, may_be_null(arena, rows, *part, budget));
    const Rel *origin = expr->origin;
    const Aggregate *aggregate = column_aggregate(expr);
    if (rows && is_padded_in(rows, origin))
        return true;
    if (origin->kind == REL_SCAN)
        return !origin->table->columns.items[expr->column].not_null;
    if (aggregate && aggregate->kind == AGGREGATE_COUNT)
        return false;
    ExprList definitions = column_definitions(arena, expr);
    return (aggregate && definitions.count > 0 && origin->exprs.count == 0) ||
           LIST_ANY(part, definitions, may_be_null(arena, origin->input, *part, budget));
}

/* A strict call that is written out has classes for its own arguments. */
static bool passes_null_on(const Expr *argument) {
    return argument->function && argument->function->strict &&
           LIST_ALL(part, argument->args,
                    (*part)->span.start != argument->span.start ||
                        (*part)->span.end != argument->span.end);
}

static Expr *only_null_is(Schema *schema, ExprList arguments, const Expr *chosen) {
    Expr *condition = NULL;
    LIST_FOREACH (argument, arguments) {
        Expr *is_null = expr_is_null(schema, *argument);
        condition =
            expr_connect(schema, EXPR_AND, condition,
                         expr_equal(*argument, chosen) ? is_null : expr_not(schema, is_null));
    }
    return condition;
}

void classify_null_arguments(Classifier *classifier, Rel *rows, Expr *deciding, const Expr *expr) {
    Schema *schema = classifier->schema;
    ExprList nullable = {0};
    LIST_FOREACH (argument, expr->args)
        if ((*argument)->kind != EXPR_CONSTANT && nullable.count < MOST_ARGUMENTS &&
            may_be_null(classifier->arena, rows, *argument, &(int){MOST_NODES}))
            LIST_PUSH(classifier->arena, &nullable, *argument);
    /* A condition has a class for being NULL, which says it all unless there are two ways. */
    bool is_condition = expr->type.kind == TYPE_BOOLEAN;
    const char *whole = classifier_quote(classifier, expr);
    LIST_FOREACH (argument, nullable) {
        const char *text = classifier_quote(classifier, *argument);
        if (!whole || !text || strcmp(text, whole) == 0 || passes_null_on(*argument) ||
            (is_condition && nullable.count < 2))
            continue;
        Class *class =
            class_add(classifier,
                      rel_filter(schema, rows,
                                 expr_connect(schema, EXPR_AND,
                                              only_null_is(schema, nullable, *argument), deciding)),
                      nullable.count > 1 ? _("only %s is NULL in %s%s") : _("%s is NULL in %s%s"),
                      text, whole, deciding ? _(" and decides the outcome") : "");
        class_keep_visible(classifier, class);
    }
}
