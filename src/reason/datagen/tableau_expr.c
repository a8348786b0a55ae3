/*
 * A plan's expressions in a tableau. A subquery that must have a row gets one, and one that must
 * not is left alone: rows that are made for other purposes have new values, and seldom match it.
 */
#include "reason/datagen/tableau.h"
#include "sql/plan/walk.h"

/* Of a longer list, as after IN, one member is drawn here, since a formula could not hold them. */
enum { MOST_OPERANDS = 100 };

static Expr *rebuilt(Tableau *tableau, const Expr *expr) {
    return formula_apply(tableau, expr, tableau_formulas(tableau, expr->args));
}

static Expr *scalar_formula(Tableau *tableau, const Expr *expr) {
    const Rel *rel = expr->rel;
    bool is_empty = tableau_chance(tableau, tableau->bias.padding_percent / 4);
    if (is_empty && !twist_lies_in(tableau->twist, expr))
        tableau_pad(tableau, rel);
    else if (expr->correlated || rel->sources.count > 1)
        tableau_unfold(tableau, rel);
    else
        tableau->records[rel->sources.items[0]->id] = tableau_unfold_once(tableau, rel);
    return tableau_formula(tableau, expr->args.items[0]);
}

/* A condition whose value is read, where that value must be settled now. */
static Expr *decided(Tableau *tableau, Expr *condition, bool truth) {
    tableau_require(tableau, condition, truth ? TRUTH_TRUE : TRUTH_FALSE);
    return formula_constant(tableau, value_integer(truth));
}

static Expr *untwisted_formula(Tableau *tableau, Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr;
    case EXPR_COLUMN: {
        Expr **record = tableau->records[expr->origin->id];
        return record ? record[expr->column] : formula_constant(tableau, value_null());
    }
    case EXPR_PARAMETER:
        return tableau->parameters[expr->column];
    case EXPR_FRESH:
        return formula_cell(tableau, expr, NULL, true);
    case EXPR_SCALAR:
        return scalar_formula(tableau, expr);
    case EXPR_EXISTS:
    case EXPR_ANY:
        return decided(tableau, expr, tableau_chance(tableau, 50));
    default:
        return rebuilt(tableau, expr);
    }
}

static bool is_twisted(const Tableau *tableau, const Expr *expr) {
    return tableau->twist && tableau->twist->path->node == expr;
}

Expr *tableau_formula(Tableau *tableau, Expr *expr) {
    if (is_twisted(tableau, expr) ||
        (expr_is_condition(expr) && twist_lies_in(tableau->twist, expr)))
        return decided(tableau, expr, true);
    return untwisted_formula(tableau, expr);
}

ExprList tableau_formulas(Tableau *tableau, ExprList exprs) {
    ExprList formulas = {ARENA_ARRAY(tableau->arena, Expr *, exprs.count), exprs.count,
                         exprs.count};
    for (int i = 0; i < exprs.count; i++)
        formulas.items[i] = tableau_formula(tableau, exprs.items[i]);
    return formulas;
}

/* A twist shows only if the other operands leave the outcome to its own. */
static void require_operands(Tableau *tableau, TruthClaim claim) {
    ExprList operands = claim.expr->args;
    Expr **twisted = LIST_FIND(operand, operands, twist_lies_in(tableau->twist, *operand));
    Expr **chosen = &operands.items[tableau_below(tableau, operands.count)];
    LIST_FOREACH (operand, operands) {
        if (claim_needs_all(claim) || operand == (twisted ?: chosen))
            tableau_require(tableau, *operand, claim.truths);
        else if (twisted || claim.truths == TRUTH_NULL)
            tableau_require(tableau, *operand, claim_neutral(claim));
    }
}

/* With a twist inside, a subquery that must have no row gets the one that it nearly has. */
static void require_subquery(Tableau *tableau, TruthClaim claim) {
    const Expr *expr = claim.expr;
    bool holds_twist = twist_lies_in(tableau->twist, expr) && !is_twisted(tableau, expr);
    bool misses = expr->kind == EXPR_ANY && tableau_chance(tableau, tableau->bias.padding_percent);
    if ((claim.truths & TRUTH_FALSE) && !holds_twist && !misses)
        return;
    tableau_unfold(tableau, expr->rel);
    if (expr->kind == EXPR_ANY)
        tableau_require(tableau, expr->args.items[0], holds_twist ? TRUTH_TRUE : claim.truths);
}

void tableau_require(Tableau *tableau, Expr *condition, Truths truths) {
    if (!condition)
        return;
    TruthClaim claim = claim_unwrapped((TruthClaim){condition, truths}, tableau->twist);
    Expr *expr = claim.expr;
    if (is_twisted(tableau, expr))
        claim.truths = tableau->twist->truths;
    if ((expr->kind == EXPR_AND || expr->kind == EXPR_OR) &&
        (expr->args.count > MOST_OPERANDS || expr_has_subquery(expr) ||
         twist_lies_in(tableau->twist, expr))) {
        require_operands(tableau, claim);
    } else if (expr->kind == EXPR_EXISTS || expr->kind == EXPR_ANY) {
        require_subquery(tableau, claim);
    } else if (is_twisted(tableau, expr) && expr->kind == EXPR_COMPARE) {
        Expr turned = *expr;
        turned.op = tableau->twist->op;
        tableau_constrain(tableau, rebuilt(tableau, &turned), claim.truths);
    } else {
        tableau_constrain(tableau, untwisted_formula(tableau, expr), claim.truths);
    }
}
