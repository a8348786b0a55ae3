/*
 * A plan's expressions in a sketch. A subquery that must have a row gets one, and one that must not
 * is left alone: rows that are made for other purposes seldom match it, as their values are new.
 */
#include "reason/datagen/sketch.h"

/* Of a longer list, as after IN, one member is drawn here, since a formula could not hold them. */
enum { MOST_OPERANDS = 100 };

static Expr *rebuilt(Sketch *sketch, const Expr *expr) {
    return formula_apply(sketch, expr, sketch_formulas(sketch, expr->args));
}

static Expr *scalar_formula(Sketch *sketch, const Expr *expr) {
    const Rel *rel = expr->rel;
    bool is_empty = sketch_chance(sketch, sketch->bias.padding_percent / 4);
    if (is_empty && !twist_lies_in(sketch->twist, expr))
        sketch_pad(sketch, rel);
    else if (expr->correlated || rel->sources.count > 1)
        sketch_unfold(sketch, rel);
    else
        sketch->records[rel->sources.items[0]->id] = sketch_unfold_once(sketch, rel);
    return sketch_formula(sketch, expr->args.items[0]);
}

/* A condition whose value is read, where that value must be settled now. */
static Expr *decided(Sketch *sketch, Expr *condition, bool truth) {
    sketch_require(sketch, condition, truth ? TRUTH_TRUE : TRUTH_FALSE);
    return formula_constant(sketch, value_integer(truth));
}

static Expr *untwisted_formula(Sketch *sketch, Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr;
    case EXPR_COLUMN: {
        Expr **record = sketch->records[expr->origin->id];
        return record ? record[expr->column] : formula_constant(sketch, value_null());
    }
    case EXPR_PARAMETER:
        return sketch->parameters[expr->column];
    case EXPR_FRESH:
        return formula_cell(sketch, expr, NULL, true);
    case EXPR_SCALAR:
        return scalar_formula(sketch, expr);
    case EXPR_EXISTS:
    case EXPR_ANY:
        return decided(sketch, expr, sketch_chance(sketch, 50));
    default:
        return rebuilt(sketch, expr);
    }
}

static bool is_twisted(const Sketch *sketch, const Expr *expr) {
    return sketch->twist && sketch->twist->path->node == expr;
}

Expr *sketch_formula(Sketch *sketch, Expr *expr) {
    if (is_twisted(sketch, expr) || (expr_is_condition(expr) && twist_lies_in(sketch->twist, expr)))
        return decided(sketch, expr, true);
    return untwisted_formula(sketch, expr);
}

ExprList sketch_formulas(Sketch *sketch, ExprList exprs) {
    ExprList formulas = {ARENA_ARRAY(sketch->arena, Expr *, exprs.count), exprs.count, exprs.count};
    for (int i = 0; i < exprs.count; i++)
        formulas.items[i] = sketch_formula(sketch, exprs.items[i]);
    return formulas;
}

static bool has_subquery(const Expr *expr) {
    return expr->rel || LIST_ANY(operand, expr->args, has_subquery(*operand));
}

/* A twist shows only if the other operands leave the outcome to its own. */
static void require_operands(Sketch *sketch, TruthClaim claim) {
    ExprList operands = claim.expr->args;
    Expr **twisted = LIST_FIND(operand, operands, twist_lies_in(sketch->twist, *operand));
    Expr **chosen = &operands.items[sketch_below(sketch, operands.count)];
    LIST_FOREACH (operand, operands) {
        if (claim_needs_all(claim) || operand == (twisted ?: chosen))
            sketch_require(sketch, *operand, claim.truths);
        else if (twisted || claim.truths == TRUTH_NULL)
            sketch_require(sketch, *operand, claim_neutral(claim));
    }
}

/* With a twist inside, a subquery that must have no row gets the one that it nearly has. */
static void require_subquery(Sketch *sketch, TruthClaim claim) {
    const Expr *expr = claim.expr;
    bool holds_twist = twist_lies_in(sketch->twist, expr) && !is_twisted(sketch, expr);
    bool misses = expr->kind == EXPR_ANY && sketch_chance(sketch, sketch->bias.padding_percent);
    if ((claim.truths & TRUTH_FALSE) && !holds_twist && !misses)
        return;
    sketch_unfold(sketch, expr->rel);
    if (expr->kind == EXPR_ANY)
        sketch_require(sketch, expr->args.items[0], holds_twist ? TRUTH_TRUE : claim.truths);
}

void sketch_require(Sketch *sketch, Expr *condition, Truths truths) {
    if (!condition)
        return;
    TruthClaim claim = claim_unwrapped((TruthClaim){condition, truths}, sketch->twist);
    Expr *expr = claim.expr;
    if (is_twisted(sketch, expr))
        claim.truths = sketch->twist->truths;
    if ((expr->kind == EXPR_AND || expr->kind == EXPR_OR) &&
        (expr->args.count > MOST_OPERANDS || has_subquery(expr) ||
         twist_lies_in(sketch->twist, expr))) {
        require_operands(sketch, claim);
    } else if (expr->kind == EXPR_EXISTS || expr->kind == EXPR_ANY) {
        require_subquery(sketch, claim);
    } else if (is_twisted(sketch, expr) && expr->kind == EXPR_COMPARE) {
        Expr turned = *expr;
        turned.op = sketch->twist->op;
        sketch_constrain(sketch, rebuilt(sketch, &turned), claim.truths);
    } else {
        sketch_constrain(sketch, untwisted_formula(sketch, expr), claim.truths);
    }
}
