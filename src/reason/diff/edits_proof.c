/*
 * Asking the solver about an edit alone. The columns that it reads become parameters of two queries
 * with no table, so a proof for one row is one for every database, whatever lies around the edit.
 */
#include "reason/diff/edits.h"
#include "reason/solver/solver.h"
#include "sql/evaluator/eval.h"
#include "sql/plan/walk.h"

/* The schema of one question. */
typedef struct {
    const Schema *whole;
    const PlanEdits *edits;
    const PlanEdit *edit;
    Schema *schema;
    PremiseList relied;
} Excerpt;

/* The type that bounds the values of a column; NULL for a computed one, which may leave its own. */
static const Type *type_held(Arena *arena, const Expr *column) {
    if (column->origin->kind == REL_SCAN)
        return &column->origin->table->columns.items[column->column].type;
    const Aggregate *aggregate = column_aggregate(column);
    if (aggregate && aggregate->kind == AGGREGATE_COUNT)
        return &column->type;
    ExprList definitions = column_definitions(arena, column);
    bool is_passed_on = definitions.count == 1 && definitions.items[0]->kind == EXPR_COLUMN &&
                        column->origin->kind != REL_WORK &&
                        (!aggregate || aggregate_picks(aggregate->kind));
    return is_passed_on ? type_held(arena, definitions.items[0]) : NULL;
}

/* Whether each row of `rel` has a record of the scan. */
static bool is_never_padded(const Rel *rel, const Rel *scan) {
    bool passes_rows =
        rel && (rel->kind == REL_FILTER || (rel->kind == REL_JOIN && rel->join == JOIN_INNER));
    return rel == scan || (passes_rows && (is_never_padded(rel->input, scan) ||
                                           is_never_padded(rel->right, scan)));
}

static int add_parameter(Excerpt *excerpt, const char *name, const Type *type, bool not_null) {
    int index = schema_parameter(excerpt->schema, name, *type);
    Column *parameter = &excerpt->schema->parameters->columns.items[index];
    parameter->type = *type;
    parameter->not_null = not_null;
    return index;
}

/* -1 if its values are not known. */
static int parameter_for(Excerpt *excerpt, const Expr *expr) {
    Arena *arena = excerpt->schema->arena;
    if (expr->kind == EXPR_PARAMETER) {
        const Column *own = &excerpt->whole->parameters->columns.items[expr->column];
        return add_parameter(excerpt, own->name, &own->type, own->not_null);
    }
    const Rel *origin = excerpt->edits->counterparts[expr->origin->id];
    const Type *type = origin ? type_held(arena, origin->columns.items[expr->column]) : NULL;
    if (!type)
        return -1;
    Premise not_null = {PREMISE_NOT_NULL, origin->table, expr->column};
    bool has_value = origin->kind == REL_SCAN && is_never_padded(excerpt->edit->input, origin) &&
                     origin->table->columns.items[expr->column].not_null;
    if (has_value && !premises_have(excerpt->relied, not_null))
        LIST_PUSH(excerpt->whole->arena, &excerpt->relied, not_null);
    return add_parameter(excerpt, arena_printf(arena, "%d.%d", origin->id, expr->column), type,
                         has_value);
}

static bool make_parameters(Excerpt *excerpt, Expr *expr) {
    if (expr->kind != EXPR_COLUMN && expr->kind != EXPR_PARAMETER)
        return LIST_ALL(argument, expr->args, make_parameters(excerpt, *argument));
    expr->column = parameter_for(excerpt, expr);
    expr->kind = EXPR_PARAMETER;
    expr->origin = NULL;
    return expr->column >= 0;
}

/* NULL if one of them reads a column whose values are not known. */
static Expr *excerpted(Excerpt *excerpt, ExprList conditions) {
    Expr *all = NULL;
    LIST_FOREACH (condition, conditions) {
        Expr *copy = expr_copy(excerpt->schema, *condition);
        if (!make_parameters(excerpt, copy))
            return NULL;
        all = expr_connect(excerpt->schema, EXPR_AND, all, copy);
    }
    return all ?: expr_boolean(excerpt->schema, true);
}

static bool reads_edited_column(Arena *arena, const PlanEdits *edits, const PlanEdit *edit,
                                const Expr *column) {
    for (int side = 0; side < 2; side++) {
        LIST_FOREACH (expr, edit->sides[side]) {
            ExprList read = expr_free_columns(arena, *expr);
            if (LIST_ANY(own, read,
                         edits->counterparts[(*own)->origin->id] == column->origin &&
                             (*own)->column == column->column))
                return true;
        }
    }
    return false;
}

/* The shared conditions on nothing but the columns that the edit reads. */
static ExprList context_of(Arena *arena, const PlanEdits *edits, const PlanEdit *edit) {
    ExprList context = {0};
    LIST_FOREACH (condition, edit->shared) {
        ExprList read = expr_free_columns(arena, *condition);
        if (LIST_ALL(column, read, reads_edited_column(arena, edits, edit, *column)))
            LIST_PUSH(arena, &context, *condition);
    }
    return context;
}

static Query *query_of_side(Excerpt *excerpt, int side) {
    Schema *schema = excerpt->schema;
    const PlanEdit *edit = excerpt->edit;
    ExprList exprs = context_of(schema->arena, excerpt->edits, edit), shown = {0};
    LIST_APPEND(schema->arena, &exprs, edit->sides[side]);
    Expr *expr = excerpted(excerpt, exprs);
    if (!expr)
        return NULL;
    Rel *row = rel_attach(schema, rel_new(schema, REL_VALUES), NULL, NULL);
    LIST_PUSH(schema->arena, &row->rows, (ExprList){0});
    LIST_PUSH(schema->arena, &shown, edit->are_conditions ? expr_boolean(schema, true) : expr);
    Rel *root =
        rel_project(schema, rel_filter(schema, row, edit->are_conditions ? expr : NULL), shown);
    static const char *NAMES[] = {"edit"};
    return ARENA_MAKE(schema->arena, Query, .root = root, .names = NAMES, .width = 1);
}

typedef struct {
    Evaluator *evaluator;
    const Question *question;
} Replay;

static bool shows_difference(Database *database, void *context) {
    const Replay *replay = context;
    g_autoptr(Arena) arena = arena_new();
    Outcome left = eval_query(replay->evaluator, arena, database, replay->question->left);
    Outcome right = eval_query(replay->evaluator, arena, database, replay->question->right);
    return left.results.count > 0 && right.results.count > 0 &&
           !outcome_may_agree(&left, right.results.items, COMPARE_BAG);
}

static bool is_idle(Excerpt *excerpt, ValueList pool, Deadline deadline) {
    g_autoptr(Arena) arena = arena_new();
    Schema *schema = excerpt->schema = schema_new(arena, excerpt->whole->catalog);
    schema->settings = excerpt->whole->settings;
    schema->lenient = excerpt->whole->lenient;
    schema->reads_clock = excerpt->whole->reads_clock;
    Question question = {SEEK_ANY_DIFFERENCE, 1, .left = query_of_side(excerpt, 0),
                         .right = query_of_side(excerpt, 1), .strict = !schema->lenient};
    if (!question.left || !question.right || !schema_close(schema, &(Error){0}))
        return false;
    question.accept = shows_difference;
    question.context = &(Replay){evaluator_new(schema), &question};
    g_autoptr(Solver) solver = solver_new(schema, pool, &(Error){0});
    return solver && solver_ask(solver, arena, &question, deadline).status == SOLVE_IMPOSSIBLE;
}

bool edits_are_idle(const Schema *schema, const PlanEdits *edits, ValueList pool, Deadline deadline,
                    PremiseList *relied) {
    Excerpt excerpt = {schema, edits, .relied = *relied};
    for (int i = 0; i < edits->edits.count; i++) {
        excerpt.edit = &edits->edits.items[i];
        if (!is_idle(&excerpt, pool, deadline))
            return false;
    }
    *relied = excerpt.relied;
    return true;
}
