#include "sql/plan/failure.h"

#include "sql/function/traits.h"
#include "sql/plan/walk.h"

static bool cast_can_fail(const Type *from, const Type *to) {
    if (from->kind == TYPE_TEXT || from->kind == TYPE_OPAQUE)
        return to->kind != TYPE_TEXT || to->labels.count > 0;
    if (to->kind == TYPE_INTEGER)
        return from->kind != TYPE_BOOLEAN && (from->kind != TYPE_INTEGER || from->bits > to->bits);
    return (to->kind == TYPE_DECIMAL && to->length > 0) ||
           (type_is_single_float(to) && from->kind > TYPE_INTEGER && !type_is_single_float(from));
}

bool expr_can_fail(const Dialect *dialect, const Expr *expr) {
    if (expr->kind == EXPR_SCALAR)
        return !dialect_has(dialect, SCALAR_TAKES_FIRST);
    if (expr->kind != EXPR_CALL)
        return false;
    Operation operation = expr->function->operation;
    TypeKind kind = expr->type.kind;
    if (operation == OPERATION_CAST)
        return dialect_has(dialect, OUT_OF_RANGE_FAILS) &&
               cast_can_fail(&expr->arg_types[0], expr->target);
    if (dialect_has(dialect, OVERFLOW_MAKES_REAL))
        return operation == OPERATION_ABS && kind != TYPE_REAL;
    bool overflows = operation_is_arithmetic(operation) &&
                     (kind == TYPE_INTEGER || (kind == TYPE_REAL && expr->args.count > 1));
    bool leaves_calendar =
        dialect_has(dialect, HAS_INFINITE_DATES) &&
        (operation == OPERATION_ADD_INTERVAL || operation == OPERATION_DAYS_BETWEEN);
    return expr->function->fallible || overflows || leaves_calendar;
}

static bool aggregate_can_fail(const Dialect *dialect, const Aggregate *aggregate) {
    if (aggregate->kind != AGGREGATE_SUM)
        return false;
    TypeKind kind = aggregate->args.items[0]->type.kind;
    return dialect_has(dialect, OVERFLOW_MAKES_REAL) ? kind != TYPE_REAL && kind != TYPE_BOOLEAN
                                                     : kind == TYPE_REAL;
}

bool rel_can_fail(Arena *arena, const Dialect *dialect, Rel *plan) {
    RelList operators = rel_operators(arena, plan);
    ExprList exprs = rel_all_expressions(arena, plan);
    return LIST_ANY(expr, exprs, expr_can_fail(dialect, *expr)) ||
           LIST_ANY(
               rel, operators,
               LIST_ANY(aggregate, (*rel)->aggregates, aggregate_can_fail(dialect, aggregate)));
}

typedef struct {
    const Dialect *dialect;
    int operations;
    bool can_fail;
} Survey;

static bool survey_node(Expr *expr, void *context) {
    Survey *survey = context;
    survey->operations += expr->args.count > 0;
    survey->can_fail = survey->can_fail || expr_can_fail(survey->dialect, expr);
    return true;
}

/* What is shared runs once, whatever reads it. */
static bool is_run_here(Rel *rel, G_GNUC_UNUSED void *context) {
    return rel->kind != REL_SHARED;
}

static Survey survey_of(const Dialect *dialect, Expr *expr) {
    Survey survey = {dialect};
    walk_expr(expr, &(Visitor){is_run_here, survey_node, &survey});
    return survey;
}

static RelList origins_of(Arena *arena, Expr *expr) {
    RelList origins = {0};
    ExprList columns = expr_free_columns(arena, expr);
    LIST_FOREACH (column, columns)
        if (!LIST_HAS(origins, (*column)->origin))
            LIST_PUSH(arena, &origins, (Rel *)(*column)->origin);
    return origins;
}

static bool reads_stored_rows(const Rel *rel) {
    return rel->kind == REL_SCAN || (rel->kind == REL_SHARED && rel->input->kind == REL_SCAN);
}

static bool reads_position(Arena *arena, Expr *expr) {
    ExprList columns = expr_free_columns(arena, expr);
    return LIST_ANY(column, columns,
                    (*column)->origin->kind == REL_SHARED &&
                        (*column)->column == (*column)->origin->columns.count - 1);
}

/* Engines keep the order of the conditions on one table, except that a cheaper one may go first. */
static void add_conditions(Arena *arena, const Dialect *dialect, Expr *condition,
                           EarlyExprList *list) {
    ExprList conjuncts = {0};
    expr_conjuncts(arena, condition, &conjuncts);
    LIST_FOREACH (conjunct, conjuncts) {
        Survey survey = survey_of(dialect, *conjunct);
        if (!survey.can_fail)
            continue;
        EarlyExpr early = {*conjunct, .scans = origins_of(arena, *conjunct)};
        for (Expr **earlier = conjuncts.items; earlier < conjunct; earlier++) {
            RelList read = origins_of(arena, *earlier);
            if (LIST_ALL(origin, read, LIST_HAS(early.scans, *origin)) &&
                survey_of(dialect, *earlier).operations <= survey.operations)
                LIST_PUSH(arena, &early.guards, *earlier);
        }
        if (LIST_ALL(scan, early.scans, reads_stored_rows(*scan)) &&
            !reads_position(arena, condition))
            LIST_PUSH(arena, list, early);
    }
}

static bool is_known_at_start(const Expr *expr) {
    bool computes = (expr->kind >= EXPR_NOT && expr->kind <= EXPR_CALL);
    return expr->kind == EXPR_CONSTANT || expr->kind == EXPR_PARAMETER ||
           (computes && LIST_ALL(argument, expr->args, is_known_at_start(*argument)));
}

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    ExprList guards;
    EarlyExprList *list;
} Folding;

static bool add_folded(Expr *expr, void *context);

static Folding guarded_by(Folding folding, Expr *guard) {
    LIST_KEEP(folding.arena, &folding.guards);
    LIST_PUSH(folding.arena, &folding.guards, guard);
    return folding;
}

static Expr *is_not_true(Arena *arena, Expr *condition) {
    Type truth = type_plain(TYPE_BOOLEAN);
    Expr *negation = ARENA_MAKE(arena, Expr, EXPR_CASE, truth);
    LIST_PUSH(arena, &negation->args, condition);
    for (int holds = 0; holds < 2; holds++)
        LIST_PUSH(arena, &negation->args,
                  ARENA_MAKE(arena, Expr, EXPR_CONSTANT, truth, .value = value_integer(holds)));
    return negation;
}

/* A planner drops the branches that a condition which it can compute rules out. */
static void add_folded_branches(Folding folding, const Expr *choice) {
    for (int i = 0; i < choice->args.count; i += 2) {
        Expr *condition = choice->args.items[i];
        walk_expr(condition, &(Visitor){NULL, add_folded, &folding});
        if (i + 1 == choice->args.count)
            return;
        bool is_known = is_known_at_start(condition);
        Folding taken = is_known ? guarded_by(folding, condition) : folding;
        walk_expr(choice->args.items[i + 1], &(Visitor){NULL, add_folded, &taken});
        if (is_known)
            folding = guarded_by(folding, is_not_true(folding.arena, condition));
    }
}

static bool add_folded(Expr *expr, void *context) {
    Folding *folding = context;
    if (expr->kind == EXPR_CASE)
        add_folded_branches(*folding, expr);
    else if (expr->kind == EXPR_CALL && expr_can_fail(folding->dialect, expr) &&
             is_known_at_start(expr))
        LIST_PUSH(folding->arena, folding->list, (EarlyExpr){expr, .guards = folding->guards});
    return expr->kind != EXPR_CASE;
}

EarlyExprList rel_early_expressions(Arena *arena, const Dialect *dialect, Rel *plan) {
    EarlyExprList list = {0};
    RelList operators = rel_operators(arena, plan);
    LIST_FOREACH (rel, operators)
        add_conditions(arena, dialect, (*rel)->condition, &list);
    walk_rel(plan, &(Visitor){NULL, add_folded, &(Folding){arena, dialect, .list = &list}});
    return list;
}
