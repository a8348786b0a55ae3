#include "reason/datagen/twist.h"

#include "sql/plan/walk.h"

enum { MOST_TWISTS = 4000 }; /* no search gets further */

typedef struct {
    Arena *arena;
    TwistList twists;
    RelList shared;
} Finder;

static void find_in_rel(Finder *finder, const Rel *rel, const PlanPath *outer);

static void add(Finder *finder, const PlanPath *path, Truths truths, CompareOp op) {
    LIST_PUSH(finder->arena, &finder->twists, (Twist){path, truths, op});
}

static bool is_atom(const Expr *expr) {
    return expr->kind == EXPR_COMPARE || expr->kind == EXPR_EXISTS || expr->kind == EXPR_ANY ||
           ((expr->kind == EXPR_CALL || expr->kind == EXPR_COLUMN) &&
            expr->type.kind == TYPE_BOOLEAN);
}

/* The first member of an IN list stands for the values that are in none. */
static void add_twists(Finder *finder, const Expr *atom, const PlanPath *path, bool is_listed) {
    if (atom->kind != EXPR_COMPARE || atom->op == COMPARE_SAME) {
        add(finder, path, TRUTH_TRUE, atom->op);
        add(finder, path, TRUTH_FALSE, atom->op);
    } else {
        add(finder, path, TRUTH_TRUE, COMPARE_EQUAL);
        if (is_listed)
            return;
        add(finder, path, TRUTH_TRUE, COMPARE_LESS);
        add(finder, path, TRUTH_TRUE, COMPARE_GREATER);
    }
    if (atom->kind != EXPR_EXISTS && atom->op != COMPARE_SAME)
        add(finder, path, TRUTH_NULL, atom->op);
}

static void find_in_expr(Finder *finder, const Expr *expr, const PlanPath *outer, bool is_listed) {
    if (finder->twists.count >= MOST_TWISTS)
        return;
    const PlanPath *path = ARENA_MAKE(finder->arena, PlanPath, expr, outer);
    if (is_atom(expr))
        add_twists(finder, expr, path, is_listed);
    find_in_rel(finder, expr->rel, path);
    for (int i = 0; i < expr->args.count; i++)
        find_in_expr(finder, expr->args.items[i], path,
                     expr->kind == EXPR_OR && i > 0 && !expr->args.items[i]->source);
}

static void find_in_rel(Finder *finder, const Rel *rel, const PlanPath *outer) {
    if (!rel || LIST_HAS(finder->shared, rel))
        return;
    const PlanPath *path = ARENA_MAKE(finder->arena, PlanPath, rel, outer);
    ExprList exprs = rel_expressions(finder->arena, rel);
    LIST_FOREACH (expr, exprs)
        find_in_expr(finder, *expr, path, false);
    find_in_rel(finder, rel->input, path);
    find_in_rel(finder, rel->right, path);
    if (rel->kind == REL_SHARED)
        LIST_PUSH(finder->arena, &finder->shared, rel->input);
}

TwistList twists_of(Arena *arena, const Rel *plan) {
    Finder finder = {arena};
    find_in_rel(&finder, plan, NULL);
    return finder.twists;
}

bool twist_lies_in(const Twist *twist, const void *node) {
    for (const PlanPath *path = twist ? twist->path : NULL; path; path = path->outer)
        if (path->node == node)
            return true;
    return false;
}
