/* From a claim on a formula to constraints, with every negation pushed down to the comparisons. */
#include "reason/datagen/tableau.h"
#include "sql/plan/walk.h"

Truths truth_of(Value value) {
    return value_is_null(value) ? TRUTH_NULL : value_is_true(value) ? TRUTH_TRUE : TRUTH_FALSE;
}

static bool tests_truth(const Expr *expr) {
    if (expr->kind != EXPR_COMPARE || expr->op != COMPARE_SAME)
        return false;
    const Expr *tested = expr->args.items[0], *truth = expr->args.items[1];
    return expr_is_condition(tested) && truth->kind == EXPR_CONSTANT &&
           (value_is_null(truth->value) || truth->type.kind == TYPE_BOOLEAN);
}

TruthClaim claim_unwrapped(TruthClaim claim, const Twist *twist) {
    while ((claim.expr->kind == EXPR_NOT || tests_truth(claim.expr)) &&
           !(twist && twist->path->node == claim.expr)) {
        bool is_not = claim.expr->kind == EXPR_NOT;
        Truths if_true = is_not ? TRUTH_FALSE : truth_of(claim.expr->args.items[1]->value);
        Truths if_false = is_not ? TRUTH_TRUE : EVERY_TRUTH & ~if_true;
        claim = (TruthClaim){claim.expr->args.items[0],
                             (claim.truths & TRUTH_TRUE ? if_true : 0) |
                                 (claim.truths & TRUTH_FALSE ? if_false : 0) |
                                 (is_not ? claim.truths & TRUTH_NULL : 0)};
    }
    return claim;
}

Truths claim_neutral(TruthClaim claim) {
    return TRUTH_NULL | (claim.expr->kind == EXPR_AND ? TRUTH_TRUE : TRUTH_FALSE);
}

bool claim_needs_all(TruthClaim claim) {
    return claim.truths & claim_neutral(claim) & ~TRUTH_NULL;
}

/* With no parts, FORM_ALL always holds and FORM_ANY never does. */
static Constraint *connective(Tableau *tableau, bool is_all) {
    return ARENA_MAKE(tableau->arena, Constraint, is_all ? FORM_ALL : FORM_ANY);
}

static bool is_settled(const Constraint *constraint) {
    return constraint->kind != FORM_CLAIM && constraint->parts.count == 0;
}

/* Gives the whole, which the part may settle. */
static Constraint *with_part(Tableau *tableau, Constraint *whole, ConstraintForm kind,
                             Constraint *part) {
    if (whole->kind != kind)
        return whole;
    if (part->kind == kind)
        LIST_APPEND(tableau->arena, &whole->parts, part->parts);
    else if (is_settled(part))
        return part;
    else
        LIST_PUSH(tableau->arena, &whole->parts, part);
    LIST_APPEND(tableau->arena, &whole->cells, part->cells);
    return whole;
}

static Constraint *constraint_of(Tableau *tableau, TruthClaim claim);

static Constraint *over_operands(Tableau *tableau, ExprList operands, Truths truths, bool is_all) {
    Constraint *whole = connective(tableau, is_all);
    ConstraintForm kind = whole->kind;
    LIST_FOREACH (operand, operands)
        whole =
            with_part(tableau, whole, kind, constraint_of(tableau, (TruthClaim){*operand, truths}));
    return whole->parts.count == 1 ? whole->parts.items[0] : whole;
}

static Constraint *of_connective(Tableau *tableau, TruthClaim claim) {
    ExprList operands = claim.expr->args;
    Constraint *constraint = over_operands(tableau, operands, claim.truths, claim_needs_all(claim));
    if (claim.truths != TRUTH_NULL)
        return constraint;
    Constraint *whole = with_part(tableau, connective(tableau, true), FORM_ALL, constraint);
    return with_part(tableau, whole, FORM_ALL,
                     over_operands(tableau, operands, claim_neutral(claim), true));
}

static Constraint *some_operand_is_null(Tableau *tableau, const Expr *comparison) {
    ExprList tests = {0};
    LIST_FOREACH (operand, comparison->args)
        LIST_PUSH(tableau->arena, &tests,
                  formula_compare(tableau, COMPARE_SAME, *operand,
                                  formula_constant(tableau, value_null()), COLLATION_BINARY));
    return over_operands(tableau, tests, TRUTH_TRUE, false);
}

static bool is_false_null_test(const Tableau *tableau, const Expr *formula) {
    if (formula->kind != EXPR_COMPARE || !formula_is_null(formula->args.items[1]))
        return false;
    int cell = formula_as_cell(formula->args.items[0]);
    return cell >= 0 && tableau->cells.items[cell].not_null;
}

typedef struct {
    Tableau *tableau;
    IntList *cells;
} CellFinder;

static bool note_cell(Expr *expr, void *context) {
    CellFinder *finder = context;
    if (expr->origin == finder->tableau->all_cells->row)
        int_list_add(finder->tableau->arena, finder->cells, expr->column);
    return true;
}

static Constraint *constraint_of(Tableau *tableau, TruthClaim claim) {
    claim = claim_unwrapped(claim, NULL);
    Expr *formula = claim.expr;
    if (claim.truths == 0 || claim.truths == EVERY_TRUTH)
        return connective(tableau, claim.truths);
    if (formula->kind == EXPR_CONSTANT)
        return connective(tableau, claim.truths & truth_of(formula->value));
    if (is_false_null_test(tableau, formula))
        return connective(tableau, claim.truths & TRUTH_FALSE);
    if (formula->kind == EXPR_AND || formula->kind == EXPR_OR)
        return of_connective(tableau, claim);
    if (formula->kind == EXPR_COMPARE && claim.truths == TRUTH_NULL)
        return formula->op == COMPARE_SAME ? connective(tableau, false)
                                           : some_operand_is_null(tableau, formula);
    Constraint *constraint = ARENA_MAKE(tableau->arena, Constraint, FORM_CLAIM, claim);
    walk_expr(formula, &(Visitor){NULL, note_cell, &(CellFinder){tableau, &constraint->cells}});
    return constraint;
}

static void add_constraint(Tableau *tableau, Constraint *constraint) {
    if (constraint->kind == FORM_ALL)
        LIST_FOREACH (part, constraint->parts)
            add_constraint(tableau, *part);
    else if (is_settled(constraint))
        tableau->contradictions++;
    else
        LIST_PUSH(tableau->arena, &tableau->constraints, constraint);
}

void tableau_constrain(Tableau *tableau, Expr *formula, Truths truths) {
    add_constraint(tableau, constraint_of(tableau, (TruthClaim){formula, truths}));
}

void tableau_equate(Tableau *tableau, Expr *a, Expr *b) {
    if (a != b)
        tableau_constrain(tableau, formula_compare(tableau, COMPARE_SAME, a, b, COLLATION_BINARY),
                          TRUTH_TRUE);
}
