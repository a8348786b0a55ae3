/*
 * PostgreSQL's types are finer than the kinds by which the binder converts values: an enum is no
 * text, and a uuid no json. These checks go over the finished plan.
 */
#include "base/language.h"
#include "base/words.h"
#include "sql/plan/binder.h"
#include "sql/plan/walk.h"
#include "sql/syntax/parse.h"

static void refuse(Binder *binder, ErrorCode code, const Expr *expr, const char *message) {
    if (expr->source == binder->source)
        binder_fail(binder, code, expr->span, "%s", message);
}

/* A quoted literal is converted as the statement is read, even if no row will need it. */
static void check_literal(Binder *binder, Expr *cast, const Expr *literal) {
    if (type_is_calendar(cast->type.kind) && text_is_no_date(literal->value.bytes))
        refuse(
            binder, ERROR_BAD_VALUE, literal,
            arena_printf(binder->arena, _("this is not a valid %s"), type_name(cast->type.kind)));
}

static bool gives_bare_null(const Rel *rel, int column);

static bool is_bare_null(const Expr *expr) {
    if (expr->type.kind != TYPE_NULL)
        return false;
    if (expr->kind == EXPR_COLUMN)
        return gives_bare_null(expr->origin, expr->column);
    return expr->source && expr->span.end - expr->span.start == (int)strlen("null") &&
           g_ascii_strncasecmp(expr->source->text + expr->span.start, "null", strlen("null")) == 0;
}

/* Whether a query's column is a bare NULL, which is text to whatever reads the query. */
static bool gives_bare_null(const Rel *rel, int column) {
    if (rel->kind == REL_SET)
        return gives_bare_null(rel->input, column) && gives_bare_null(rel->right, column);
    if (rel->kind == REL_VALUES)
        return LIST_ALL(row, rel->rows, is_bare_null(row->items[column]));
    return rel->kind == REL_PROJECT && is_bare_null(rel->exprs.items[column]);
}

static void check_null_meeting(Binder *binder, const Rel *rel, int column, const Expr *other) {
    if (other->type.kind == TYPE_NULL || other->type.kind == TYPE_TEXT ||
        !gives_bare_null(rel, column))
        return;
    refuse(binder, ERROR_TYPE_CLASH, other,
           _("this meets a query's bare NULL, which is text unless it is cast"));
}

void refuse_bigint(Binder *binder, const Expr *count) {
    if (count->type.kind == TYPE_INTEGER && count->type.bits > 32 && count->kind != EXPR_CONSTANT &&
        count->kind != EXPR_PARAMETER)
        refuse(binder, ERROR_TYPE_CLASH, count,
               _("this is a bigint, where PostgreSQL takes only an int; cast it"));
}

static void check_call(Binder *binder, Expr *call) {
    const Function *function = call->function;
    if (function->operation == OPERATION_CAST) {
        if (call->args.items[0]->adaptable)
            check_literal(binder, call, call->args.items[0]);
        return;
    }
    if (word_in(function->name,
                "round trunc substr substring left right lpad rpad repeat split_part"))
        for (int i = 1; i < call->args.count; i++)
            refuse_bigint(binder, call->args.items[i]);
    if (call->target || strcmp(function->name, "||") == 0 ||
        g_str_has_prefix(function->name, "concat") || g_str_has_prefix(function->name, "num_"))
        return;
    LIST_FOREACH (argument, call->args)
        if ((*argument)->type.labels.count)
            refuse(binder, ERROR_TYPE_CLASH, *argument, _("an enum is not text until it is cast"));
}

static bool same_labels(TextList a, TextList b) {
    return a.count == b.count && LIST_ALL(label, a, text_list_has(b, *label));
}

void refuse_other_enum(Binder *binder, const Expr *a, const Expr *b) {
    if (a->type.kind == b->type.kind && !a->adaptable && !b->adaptable &&
        !same_labels(a->type.labels, b->type.labels))
        refuse(binder, ERROR_TYPE_CLASH, b, _("an enum goes only with values of its own type"));
}

static void check_meeting(Binder *binder, const Expr *a, const Expr *b) {
    if (a->kind == EXPR_COLUMN)
        check_null_meeting(binder, a->origin, a->column, b);
    if (b->kind == EXPR_COLUMN)
        check_null_meeting(binder, b->origin, b->column, a);
    refuse_other_enum(binder, a, b);
}

static bool check_expr(Expr *expr, void *context) {
    Binder *binder = context;
    bool computes = expr->kind == EXPR_CALL && expr->function->operation >= OPERATION_ADD &&
                    expr->function->operation <= OPERATION_REMAINDER;
    if (expr->kind == EXPR_CALL)
        check_call(binder, expr);
    for (int i = 1; i < expr->args.count; i++)
        if (computes || expr->kind == EXPR_COMPARE || expr->kind == EXPR_COALESCE)
            check_meeting(binder, expr->args.items[0], expr->args.items[i]);
    for (int i = 3; expr->kind == EXPR_CASE && i <= expr->args.count; i += 2)
        check_meeting(binder, expr->args.items[1], expr->args.items[MIN(i, expr->args.count - 1)]);
    return true;
}

static void check_set(Binder *binder, const Rel *set) {
    for (int i = 0; i < set->columns.count && set->right->kind == REL_PROJECT; i++) {
        if (set->input->kind == REL_SET)
            check_null_meeting(binder, set->input, i, set->right->exprs.items[i]);
        else if (set->input->kind == REL_PROJECT && !is_bare_null(set->input->exprs.items[i]) &&
                 !is_bare_null(set->right->exprs.items[i]))
            check_meeting(binder, set->input->exprs.items[i], set->right->exprs.items[i]);
    }
}

/* The start of a recursion fixes each type, down to its width. */
static void check_recursion(Binder *binder, const Rel *recursion) {
    for (int i = 0; i < recursion->columns.count && recursion->right->kind == REL_PROJECT; i++) {
        const Type *start = &rel_output(recursion->input).items[i]->type;
        const Expr *step = recursion->right->exprs.items[i];
        bool joins = step->kind == EXPR_CALL && strcmp(step->function->name, "||") == 0;
        bool computes = start->kind == TYPE_DECIMAL && step->kind == EXPR_CALL && !step->target;
        if (start->kind == TYPE_INTEGER ? step->type.bits > start->bits
                                        : (joins || computes) && start->length)
            refuse(binder, ERROR_TYPE_CLASH, step,
                   _("this is wider than the same column of the recursion's start; cast that one"));
    }
}

static bool check_rel(Rel *rel, void *context) {
    Binder *binder = context;
    if (rel->kind == REL_SET)
        check_set(binder, rel);
    else if (rel->kind == REL_RECURSION)
        check_recursion(binder, rel);
    bool merges = rel->kind == REL_SET ? rel->set != SET_UNION || !rel->all
                                       : rel->kind == REL_DISTINCT || rel->kind == REL_AGGREGATE;
    ExprList keys = rel->kind == REL_SET ? rel->columns : rel->exprs;
    LIST_FOREACH (key, keys)
        if (merges && (*key)->type.structure == STRUCTURE_JSON)
            refuse(binder, ERROR_TYPE_CLASH, *key, _("json has no equality; cast it to jsonb"));
    LIST_FOREACH (aggregate, rel->aggregates)
        LIST_FOREACH (key, aggregate->order)
            if (aggregate->distinct && !aggregate->collects && key->expr->kind == EXPR_COLUMN &&
                !LIST_ANY(argument, aggregate->args, expr_equal(*argument, key->expr)))
                refuse(binder, ERROR_NO_OUTPUT_COLUMN, key->expr,
                       _("an aggregate with DISTINCT sorts only by its arguments"));
    return true;
}

void check_strict_types(Binder *binder, Rel *root) {
    if (binder->dialect->typing == TYPING_STRICT && !binder_failed(binder))
        walk_rel(root, &(Visitor){check_rel, check_expr, binder});
}
