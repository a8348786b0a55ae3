#include "sql/plan/product.h"

#include "sql/plan/walk.h"

enum { MOST_INPUTS = 64 }; /* the bits of an InputSet */

static void add_inputs(Arena *arena, Rel *rel, int room, RelList *inputs) {
    if (room < 2 || !rel_is_cross_join(rel)) {
        LIST_PUSH(arena, inputs, rel);
        return;
    }
    int before = inputs->count;
    add_inputs(arena, rel->input, room - 1, inputs);
    add_inputs(arena, rel->right, room - (inputs->count - before), inputs);
}

/* `(a AND b) IS TRUE` keeps the rows that `a AND b` does. */
static bool asks_if_true(const Expr *expr) {
    return expr->kind == EXPR_COMPARE && expr->op == COMPARE_SAME &&
           expr_is_condition(expr->args.items[0]) && expr->args.items[1]->kind == EXPR_CONSTANT &&
           value_identical(expr->args.items[1]->value, value_integer(1));
}

static void add_conjuncts(Arena *arena, Expr *condition, Product *product) {
    while (asks_if_true(condition))
        condition = condition->args.items[0];
    if (condition->kind == EXPR_AND) {
        LIST_FOREACH (operand, condition->args)
            add_conjuncts(arena, *operand, product);
        return;
    }
    Conjunct conjunct = {condition};
    ExprList columns = expr_free_columns(arena, condition);
    for (int i = 0; i < product->inputs.count; i++)
        if (LIST_ANY(column, columns, rel_has_source(product->inputs.items[i], (*column)->origin)))
            conjunct.reads |= input_bit(i);
    LIST_PUSH(arena, &product->conjuncts, conjunct);
}

Product filter_product(Arena *arena, const Rel *filter) {
    Product product = {0};
    add_inputs(arena, filter->input, MOST_INPUTS, &product.inputs);
    add_conjuncts(arena, filter->condition, &product);
    return product;
}
