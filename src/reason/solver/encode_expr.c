/* Expressions, in SQL's three-valued logic. */
#include "reason/solver/encoder.h"
#include "sql/plan/dependency.h"
#include "sql/plan/walk.h"

/* When a condition is true, and when it is false. It is NULL otherwise. */
typedef struct {
    Term yes;
    Term no;
} Truth;

static Truth encode_truth(Encoder *encoder, const Expr *expr);

static Truth truth_unless(Terms *terms, Term null, Term holds) {
    Term known = term_not(terms, null);
    return (Truth){term_and(terms, known, holds), term_and(terms, known, term_not(terms, holds))};
}

static Truth encode_comparison(Encoder *encoder, const Expr *expr) {
    Terms *terms = encoder->terms;
    Symbol a = encode_expr(encoder, expr->args.items[0]);
    Symbol b = encode_expr(encoder, expr->args.items[1]);
    Term null = term_or(terms, a.null, b.null);
    if (null != terms->yes) {
        a = symbol_collated(encoder, a, expr->compares_by);
        b = symbol_collated(encoder, b, expr->compares_by);
    }
    switch (expr->op) {
    case COMPARE_SAME:
        return truth_unless(terms, terms->no, symbol_same(encoder, a, b));
    case COMPARE_EQUAL:
        return truth_unless(terms, null, symbol_equal(encoder, a, b));
    case COMPARE_UNEQUAL:
        return truth_unless(terms, null, term_not(terms, symbol_equal(encoder, a, b)));
    case COMPARE_LESS:
        return truth_unless(terms, null, symbol_less(encoder, a, b));
    case COMPARE_GREATER:
        return truth_unless(terms, null, symbol_less(encoder, b, a));
    case COMPARE_AT_MOST:
        return truth_unless(terms, null, term_not(terms, symbol_less(encoder, b, a)));
    case COMPARE_AT_LEAST:
        return truth_unless(terms, null, term_not(terms, symbol_less(encoder, a, b)));
    }
    g_assert_not_reached();
}

static Truth encode_connective(Encoder *encoder, const Expr *expr) {
    TermList yeses = {0};
    TermList noes = {0};
    LIST_FOREACH (operand, expr->args) {
        Truth truth = encode_truth(encoder, *operand);
        LIST_PUSH(encoder->arena, &yeses, truth.yes);
        LIST_PUSH(encoder->arena, &noes, truth.no);
    }
    Terms *terms = encoder->terms;
    return expr->kind == EXPR_AND ? (Truth){term_all(terms, yeses), term_any(terms, noes)}
                                  : (Truth){term_any(terms, yeses), term_all(terms, noes)};
}

static SymbolicRelation encode_subquery(Encoder *encoder, const Expr *expr) {
    if (expr->correlated)
        return encode_rel(encoder, expr->rel);
    SymbolicRelation **memo = &encoder->memos[expr->rel->id];
    if (!*memo) {
        Term guard = encoder->guard;
        encoder->guard = encoder->terms->yes;
        SymbolicRelation relation = encode_rel(encoder, expr->rel);
        encoder->guard = guard;
        *memo = arena_copy(encoder->arena, &relation, sizeof relation);
    }
    return **memo;
}

static Truth encode_any(Encoder *encoder, const Expr *expr) {
    Terms *terms = encoder->terms;
    Term outer = encoder->guard;
    SymbolicRelation relation = encode_subquery(encoder, expr);
    TermList yeses = {0};
    TermList noes = {0};
    LIST_FOREACH (row, relation.rows) {
        relation_load(encoder, &relation, row, outer);
        Truth truth = encode_truth(encoder, expr->args.items[0]);
        LIST_PUSH(encoder->arena, &yeses, term_and(terms, row->present, truth.yes));
        LIST_PUSH(encoder->arena, &noes, term_implies(terms, row->present, truth.no));
    }
    encoder->guard = outer;
    return (Truth){term_any(terms, yeses), term_all(terms, noes)};
}

static Truth encode_truth(Encoder *encoder, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NOT: {
        Truth operand = encode_truth(encoder, expr->args.items[0]);
        return (Truth){operand.no, operand.yes};
    }
    case EXPR_AND:
    case EXPR_OR:
        return encode_connective(encoder, expr);
    case EXPR_COMPARE:
        return encode_comparison(encoder, expr);
    case EXPR_EXISTS: {
        SymbolicRelation relation = encode_subquery(encoder, expr);
        return truth_unless(encoder->terms, encoder->terms->no,
                            relation_has_row(encoder, &relation));
    }
    case EXPR_ANY:
        return encode_any(encoder, expr);
    default: {
        Symbol value = encode_expr(encoder, expr);
        return (Truth){symbol_is_true(encoder, value), symbol_is_false(encoder, value)};
    }
    }
}

static Symbol encode_scalar(Encoder *encoder, const Expr *expr) {
    Terms *terms = encoder->terms;
    SymbolicRelation relation = encode_subquery(encoder, expr);
    TermList present = {0};
    LIST_FOREACH (row, relation.rows)
        LIST_PUSH(encoder->arena, &present, row->present);
    MaybeRow only = {terms->yes, relation_pick(encoder, &relation, present.items, true)};
    relation_load(encoder, &relation, &only, encoder->guard);
    Symbol value = encode_expr(encoder, expr->args.items[0]);
    if (!expr_can_fail(encoder->schema->dialect, expr) || present.count < 2 ||
        rel_is_unique_on(encoder->arena, expr->rel, (ExprList){0}))
        return value;
    Term count = term_count(terms, present);
    TermList operands = {0};
    symbol_spell(encoder, value, true, &operands);
    LIST_PUSH(encoder->arena, &operands, count);
    return symbol_or_failure(encoder, value, term_less(terms, term_integer(terms, 1), count),
                             "several rows", operands);
}

/* What is noted of a branch counts only where it is taken. */
static Symbol encode_case(Encoder *encoder, const Expr *expr) {
    Terms *terms = encoder->terms;
    Term outer = encoder->guard;
    int count = expr->args.count / 2;
    Term *conditions = ARENA_ARRAY(encoder->arena, Term, count);
    Symbol *values = ARENA_ARRAY(encoder->arena, Symbol, count);
    for (int i = 0; i < count; i++) {
        Term reached = encoder->guard;
        conditions[i] = encode_holds(encoder, expr->args.items[2 * i]);
        encoder->guard = term_and(terms, reached, conditions[i]);
        values[i] = encode_expr(encoder, expr->args.items[2 * i + 1]);
        encoder->guard = term_and(terms, reached, term_not(terms, conditions[i]));
    }
    Symbol value = encode_expr(encoder, expr->args.items[2 * count]);
    encoder->guard = outer;
    for (int i = count - 1; i >= 0; i--)
        value = symbol_if(encoder, conditions[i], values[i], value);
    return value;
}

static Symbol encode_coalesce(Encoder *encoder, const Expr *expr) {
    Expr *const *args = expr->args.items;
    Symbol value = encode_expr(encoder, args[expr->args.count - 1]);
    for (int i = expr->args.count - 2; i >= 0; i--) {
        Symbol earlier = encode_expr(encoder, args[i]);
        Term null = earlier.null;
        earlier.null = encoder->terms->no;
        value = symbol_if(encoder, null, value, earlier);
    }
    return value;
}

/* A branch that is not taken guards no aggregate in it, since that was computed before. */
static Symbol or_failed_aggregate(Encoder *encoder, const Expr *conditional, Symbol value) {
    if (!encoder->strict)
        return value;
    ExprList columns = conditional_guarded_aggregates(encoder->arena, conditional);
    Term failed = encoder->terms->no;
    LIST_FOREACH (column, columns)
        failed =
            term_or(encoder->terms, failed, symbol_failed(encoder, encode_expr(encoder, *column)));
    return symbol_or_failure(encoder, value, failed, "an aggregate", (TermList){0});
}

Symbol encode_expr(Encoder *encoder, const Expr *expr) {
    Terms *terms = encoder->terms;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return symbol_constant(encoder, expr->value);
    case EXPR_COLUMN:
        return record_cell(encoder, encoder->current[expr->origin->id], expr->column);
    case EXPR_PARAMETER:
        return record_cell(
            encoder, encoder->tables[encoder->schema->parameters->slot].rows.items[0].records[0],
            expr->column);
    case EXPR_CASE:
        return or_failed_aggregate(encoder, expr, encode_case(encoder, expr));
    case EXPR_COALESCE:
        return or_failed_aggregate(encoder, expr, encode_coalesce(encoder, expr));
    case EXPR_CALL:
        return encode_call(encoder, expr, encode_exprs(encoder, expr->args));
    case EXPR_SCALAR:
        return encode_scalar(encoder, expr);
    case EXPR_FRESH:
        return encode_fresh(encoder, expr);
    default: {
        Truth truth = encode_truth(encoder, expr);
        bool two_valued = truth.no == term_not(terms, truth.yes);
        return symbol_condition(
            encoder, two_valued ? terms->no : term_not(terms, term_or(terms, truth.yes, truth.no)),
            truth.yes);
    }
    }
}

Term encode_holds(Encoder *encoder, const Expr *condition) {
    return condition ? encode_truth(encoder, condition).yes : encoder->terms->yes;
}

SymbolList encode_exprs(Encoder *encoder, ExprList exprs) {
    SymbolList values = {ARENA_ARRAY(encoder->arena, Symbol, exprs.count), exprs.count,
                         exprs.count};
    for (int i = 0; i < exprs.count; i++)
        values.items[i] = encode_expr(encoder, exprs.items[i]);
    return values;
}

static SymbolList encode_collated(Encoder *encoder, ExprList exprs,
                                  Collation (*collation_of)(const Expr *)) {
    SymbolList keys = encode_exprs(encoder, exprs);
    for (int i = 0; i < exprs.count; i++)
        keys.items[i] = symbol_collated(encoder, keys.items[i], collation_of(exprs.items[i]));
    return keys;
}

SymbolList encode_keys(Encoder *encoder, ExprList exprs) {
    return encode_collated(encoder, exprs, expr_collation);
}

SymbolList encode_sort_keys(Encoder *encoder, ExprList exprs) {
    return encode_collated(encoder, exprs, expr_sort_collation);
}
