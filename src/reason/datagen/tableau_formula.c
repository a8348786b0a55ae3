/* Building formulas. What reads no cell is computed at once, so a contradiction shows early. */
#include "reason/datagen/tableau.h"

/* Nodes, a shared one counted at each use. Past it, a formula gives way to a free cell. */
enum { HEAVIEST_FORMULA = 3000 };

static Expr *column_like(Tableau *tableau, const Expr *prototype, const Rel *origin, int column) {
    return ARENA_MAKE(tableau->arena, Expr, EXPR_COLUMN, prototype->type, .origin = origin,
                      .column = column, .claim = prototype->claim, .weight = 1);
}

Expr *formula_cell(Tableau *tableau, const Expr *prototype, const Family *family, bool not_null) {
    int index = tableau->cells.count;
    Expr *cell = column_like(tableau, prototype, tableau->all_cells->row, index);
    LIST_PUSH(tableau->arena, &tableau->cells, (TableauCell){&cell->type, family, index, not_null});
    return cell;
}

Expr *formula_constant(Tableau *tableau, Value value) {
    return ARENA_MAKE(tableau->arena, Expr, EXPR_CONSTANT, type_plain(type_of_value(value)),
                      .value = value);
}

bool formula_value(Tableau *tableau, const Expr *formula, Value *value) {
    tableau->work += 1 + formula->weight;
    return eval_on_row(tableau->evaluator, tableau->arena, &tableau->database, tableau->all_cells,
                       tableau->values, formula, value) == EVAL_DONE;
}

static Expr *simplified(Tableau *tableau, Expr *formula, ExprList operands) {
    formula->weight = 1;
    LIST_FOREACH (operand, operands)
        formula->weight += (*operand)->weight;
    if (formula->weight > HEAVIEST_FORMULA)
        return formula_cell(tableau, formula, NULL, false);
    bool is_strict = formula->kind == EXPR_COMPARE ? formula->op != COMPARE_SAME
                                                   : formula->function && formula->function->strict;
    Value value = value_null();
    if ((is_strict && LIST_ANY(operand, operands, formula_is_null(*operand))) ||
        (LIST_ALL(operand, operands, (*operand)->kind == EXPR_CONSTANT) &&
         formula_value(tableau, formula, &value)))
        *formula = (Expr){EXPR_CONSTANT, formula->type, .value = value};
    return formula;
}

Expr *formula_apply(Tableau *tableau, const Expr *expr, ExprList args) {
    Expr *formula = arena_copy(tableau->arena, expr, sizeof *expr);
    formula->args = args;
    return simplified(tableau, formula, args);
}

Expr *formula_compare(Tableau *tableau, CompareOp op, Expr *left, Expr *right,
                      Collation collation) {
    Expr comparison = {EXPR_COMPARE, type_plain(TYPE_BOOLEAN), .op = op, .compares_by = collation};
    ExprList args = {(Expr *[]){left, right}, 2};
    LIST_KEEP(tableau->arena, &args);
    return formula_apply(tableau, &comparison, args);
}

int formula_as_cell(const Expr *formula) {
    while (formula->function && formula->function->operation >= OPERATION_CAST &&
           formula->function->operation <= OPERATION_TEXT_AFFINITY)
        formula = formula->args.items[0];
    return formula->kind == EXPR_COLUMN ? formula->column : -1;
}

ExprList fold_operands(Arena *arena, const Rel *rel, int index) {
    const Aggregate *aggregate = &rel->aggregates.items[index];
    ExprList operands = {0};
    LIST_APPEND(arena, &operands, aggregate->args);
    if (aggregate->filter)
        LIST_PUSH(arena, &operands, aggregate->filter);
    LIST_FOREACH (key, aggregate->order)
        LIST_PUSH(arena, &operands, key->expr);
    LIST_FOREACH (key, rel->order)
        LIST_PUSH(arena, &operands, key->expr);
    return operands;
}

/* VALUES with a row for each member: its operands, and then whether it is the last. */
static Rel *members_table(Tableau *tableau, ExprList operands, const ExprList *members, int count) {
    Arena *arena = tableau->arena;
    Rel *table = ARENA_MAKE(arena, Rel, REL_VALUES, tableau->members->id);
    LIST_PUSH(arena, &table->sources, table);
    for (int i = 0; i < count; i++) {
        ExprList row = members[i];
        LIST_PUSH(arena, &row, formula_constant(tableau, value_integer(i == count - 1)));
        LIST_PUSH(arena, &table->rows, row);
    }
    for (int i = 0; i <= operands.count; i++) {
        const Expr *like = i < operands.count ? operands.items[i] : &(Expr){0};
        LIST_PUSH(arena, &table->columns, column_like(tableau, like, table, i));
    }
    return table;
}

/* The same call, which reads its operands from the columns of `table`. */
static Rel *fold_over(Tableau *tableau, const Rel *rel, int index, Rel *table) {
    Arena *arena = tableau->arena;
    Rel *fold = ARENA_MAKE(arena, Rel, rel->kind, tableau->fold->id, .input = table, .deciding = -1,
                           .order = rel->order, .frame = rel->frame);
    Aggregate call = rel->aggregates.items[index];
    LIST_KEEP(arena, &call.args);
    LIST_KEEP(arena, &call.order);
    LIST_KEEP(arena, &fold->order);
    Expr **column = table->columns.items;
    LIST_FOREACH (argument, call.args) {
        *argument = (*argument)->kind == EXPR_CONSTANT ? *argument : *column;
        column++;
    }
    call.filter = call.filter ? *column++ : NULL;
    LIST_FOREACH (key, call.order)
        key->expr = *column++;
    LIST_FOREACH (key, fold->order)
        key->expr = *column++;
    const Expr *result = rel->columns.items[rel->kind == REL_WINDOW ? 0 : rel->exprs.count + index];
    LIST_PUSH(arena, &fold->aggregates, call);
    LIST_PUSH(arena, &fold->sets, (IntList){0});
    LIST_PUSH(arena, &fold->columns, column_like(tableau, result, fold, 0));
    LIST_PUSH(arena, &fold->sources, table);
    LIST_PUSH(arena, &fold->sources, fold);
    return fold;
}

/* It is a scalar subquery over the members. */
Expr *formula_fold(Tableau *tableau, const Rel *rel, int index, const ExprList *members,
                   int count) {
    Arena *arena = tableau->arena;
    Rel *table = members_table(tableau, fold_operands(arena, rel, index), members, count);
    Rel *fold = fold_over(tableau, rel, index, table);
    Expr *formula = ARENA_MAKE(arena, Expr, EXPR_SCALAR, fold->columns.items[0]->type,
                               .args = fold->columns, .rel = fold, .correlated = true);
    if (rel->kind == REL_WINDOW)
        formula->rel = ARENA_MAKE(arena, Rel, REL_FILTER, .input = fold, .sources = fold->sources,
                                  .condition = table->columns.items[table->columns.count - 1]);
    ExprList operands = {0};
    for (int i = 0; i < count; i++)
        LIST_APPEND(arena, &operands, members[i]);
    return simplified(tableau, formula, operands);
}
