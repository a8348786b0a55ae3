/*
 * The class in which one row has several rows in each of two other tables. A query that joined
 * both at once would multiply them, and no smaller database shows that.
 */
#include "base/language.h"
#include "reason/classes/classifier.h"
#include "sql/plan/walk.h"

/* The rows that belong to one row of a parent: those of `rel` that meet the conditions. */
typedef struct {
    Rel *rel;
    ExprList conditions;
} Child;

/* The expression on the input of `rel`. NULL if it reads an aggregate. */
static Expr *pushed_below(Schema *schema, const Rel *rel, Expr *expr) {
    if (expr->kind == EXPR_COLUMN && expr->origin == rel)
        return expr->column < rel->exprs.count && !column_aggregate(expr)
                   ? rel->exprs.items[expr->column]
                   : NULL;
    if (expr->rel)
        return NULL;
    Expr *copy = arena_copy(schema->arena, expr, sizeof *expr);
    LIST_KEEP(schema->arena, &copy->args);
    LIST_FOREACH (argument, copy->args)
        if (!(*argument = pushed_below(schema, rel, *argument)))
            return NULL;
    return copy;
}

/* Goes down to the rows from which a subquery makes its result, before it groups or cuts them. */
static Child child_rows(Schema *schema, Rel *rel, ExprList conditions) {
    if (!rel->input || rel->right || rel->kind == REL_SHARED)
        return (Child){rel, conditions};
    ExprList below = {0};
    LIST_FOREACH (condition, conditions) {
        Expr *pushed = pushed_below(schema, rel, *condition);
        if (pushed)
            LIST_PUSH(schema->arena, &below, pushed);
    }
    if (rel->kind == REL_FILTER)
        expr_conjuncts(schema->arena, rel->condition, &below);
    return child_rows(schema, rel->input, below);
}

static bool reads(Arena *arena, Expr *expr, const Rel *rel) {
    ExprList columns = expr_free_columns(arena, expr);
    return LIST_ANY(column, columns, rel_has_source(rel, (*column)->origin));
}

static bool fixes_column(Arena *arena, const Expr *condition, const Rel *scan, int column) {
    for (int side = 0; side < 2 && condition->kind == EXPR_COMPARE; side++) {
        const Expr *own = condition->args.items[side];
        if (condition->op == COMPARE_EQUAL && own->origin == scan && own->column == column &&
            !reads(arena, condition->args.items[!side], scan))
            return true;
    }
    return false;
}

/* Whether the rows depend on the parent's, and no key keeps them to one. */
static bool may_be_several(Arena *arena, Child child, const Rel *parent) {
    if (!LIST_ANY(condition, child.conditions, reads(arena, *condition, parent)))
        return false;
    return child.rel->kind != REL_SCAN ||
           !LIST_ANY(key, child.rel->table->keys,
                     key->columns.count > 0 &&
                         LIST_ALL(column, key->columns,
                                  LIST_ANY(condition, child.conditions,
                                           fixes_column(arena, *condition, child.rel, *column))));
}

static Expr *has_several(Classifier *classifier, Child child) {
    Schema *schema = classifier->schema;
    Expr *all = NULL;
    LIST_FOREACH (condition, child.conditions)
        all = expr_connect(schema, EXPR_AND, all, *condition);
    Rel *probe =
        probe_row_count(classifier, rel_filter(schema, child.rel, all), COMPARE_GREATER, 1);
    return expr_subquery(schema, EXPR_EXISTS, probe, NULL);
}

static void add_class(Classifier *classifier, Rel *parent, Child first, Child second) {
    Schema *schema = classifier->schema;
    Expr *both = expr_connect(schema, EXPR_AND, has_several(classifier, first),
                              has_several(classifier, second));
    class_add(classifier, rel_filter(schema, parent, both),
              _("one row has several matches both in %s and in %s"),
              classifier_name(classifier, first.rel), classifier_name(classifier, second.rel));
}

/* One side of a join, under those of the conditions that read nothing of `apart`. */
static Child side_of(Classifier *classifier, Rel *side, ExprList conditions, const Rel *apart) {
    ExprList own = {0};
    LIST_FOREACH (condition, conditions)
        if (!reads(classifier->arena, *condition, apart))
            LIST_PUSH(classifier->arena, &own, *condition);
    return child_rows(classifier->schema, side, own);
}

static bool reads_beyond(Arena *arena, Expr *condition, const Rel *join, const Rel *whole) {
    ExprList columns = expr_free_columns(arena, condition);
    return LIST_ANY(column, columns,
                    rel_has_source(whole, (*column)->origin) &&
                        !rel_has_source(join, (*column)->origin));
}

static ExprList conditions_of(Arena *arena, const Rel *join, const Rel *whole, ExprList where) {
    ExprList conditions = {0};
    expr_conjuncts(arena, join->condition, &conditions);
    LIST_FOREACH (condition, where)
        if (!reads_beyond(arena, *condition, join, whole))
            LIST_PUSH(arena, &conditions, *condition);
    return conditions;
}

static bool depends_on(Arena *arena, Rel *rel, const Rel *other) {
    ExprList columns = rel_free_columns(arena, rel);
    return LIST_ANY(column, columns, rel_has_source(other, (*column)->origin));
}

/* Pairs the right side of `later` with one side of `earlier`, whose other side is the parent. */
static bool pair_sides(Classifier *classifier, const Rel *whole, ExprList where, const Rel *later,
                       const Rel *earlier, Rel *side) {
    Arena *arena = classifier->arena;
    Rel *parent = side == earlier->right ? earlier->input : earlier->right;
    ExprList conditions = conditions_of(arena, later, whole, where);
    LIST_REMOVE_IF(condition, &conditions, reads_beyond(arena, *condition, earlier, later->input));
    Child second = side_of(classifier, later->right, conditions, side);
    Child first = child_rows(classifier->schema, side, conditions_of(arena, earlier, whole, where));
    ExprList outside = rel_free_columns(arena, second.rel);
    LIST_FOREACH (condition, second.conditions) {
        ExprList columns = expr_free_columns(arena, *condition);
        LIST_APPEND(arena, &outside, columns);
    }
    if (depends_on(arena, parent, side) || !may_be_several(arena, first, parent) ||
        !may_be_several(arena, second, parent) ||
        LIST_ANY(column, outside,
                 rel_has_source(later->input, (*column)->origin) &&
                     !rel_has_source(parent, (*column)->origin)))
        return false;
    add_class(classifier, parent, first, second);
    return true;
}

void classify_joined_children(Classifier *classifier, Rel *whole, ExprList where) {
    for (const Rel *later = whole; later->kind == REL_JOIN; later = later->input)
        for (const Rel *earlier = later->input; earlier->kind == REL_JOIN; earlier = earlier->input)
            if (pair_sides(classifier, whole, where, later, earlier, earlier->right) ||
                (earlier->input->kind != REL_JOIN &&
                 pair_sides(classifier, whole, where, later, earlier, earlier->input)))
                break;
}

typedef struct {
    Classifier *classifier;
    Rel *rows;
    Child last;
} Subqueries;

static bool visit_subquery(Expr *expr, void *context) {
    Subqueries *subqueries = context;
    Classifier *classifier = subqueries->classifier;
    if (expr->kind != EXPR_SCALAR)
        return !expr->rel;
    Child child = child_rows(classifier->schema, expr->rel, (ExprList){0});
    if (child.rel == subqueries->last.rel ||
        !may_be_several(classifier->arena, child, subqueries->rows))
        return false;
    if (subqueries->last.rel)
        add_class(classifier, subqueries->rows, subqueries->last, child);
    subqueries->last = child;
    return false;
}

void classify_queried_children(Classifier *classifier, Rel *rows, ExprList exprs) {
    Subqueries subqueries = {classifier, rows};
    LIST_FOREACH (expr, exprs)
        walk_expr(*expr, &(Visitor){.expr = visit_subquery, .context = &subqueries});
}
